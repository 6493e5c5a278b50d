"""Scenes kept on disk, so that a second question does not listen again. No failure here may cost an answer."""

import gzip
import logging
import os
import zlib
from contextlib import suppress
from pathlib import Path

from earwitness.fingerprints import content_key, digest, file_state
from earwitness.inputs import SCENE_READERS
from soundscene.io.writing import DRAFT_SUFFIX, replace_file
from soundscene.records import Scene

MAX_BYTES = 100_000_000
MAX_SCENES = 2000

_SUFFIX = ".scene.gz"  # gzip's checksum catches damage that would still parse.
_OTHERS_ACCESS = 0o077

log = logging.getLogger(__name__)


class SceneCache:
    """Scenes by key, in a folder that only its owner can open. The least recently used go first."""

    def __init__(self) -> None:
        user_caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        self.folder = Path(os.environ.get("EARWITNESS_CACHE") or Path(user_caches, "earwitness"), "scenes")
        self._has_failed = False

    def get(self, key: str) -> Scene | None:
        path = self.folder / f"{key}{_SUFFIX}"
        try:
            self._keep_private()
            scene = Scene.model_validate_json(gzip.decompress(path.read_bytes()))
        except OSError, EOFError, ValueError, zlib.error:
            return None
        with suppress(OSError):
            os.utime(path)
        return scene

    def put(self, key: str, scene: Scene) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._keep_private()
            replace_file(self.folder / f"{key}{_SUFFIX}", gzip.compress(scene.model_dump_json().encode()), 0o600)
            self._evict()
        except OSError as error:
            if not self._has_failed:
                log.warning("Cannot cache in %s (%s); set EARWITNESS_CACHE elsewhere.", self.folder, error.strerror)
            self._has_failed = True

    def sizes(self) -> dict[Path, int]:
        """Each scene's file and its bytes, the most recently used first."""
        found = {}
        # A draft that a crash left behind is evicted and cleared like any scene.
        for path in (*self.folder.glob(f"*{_SUFFIX}"), *self.folder.glob(f"*{DRAFT_SUFFIX}")):
            with suppress(FileNotFoundError):  # Another process evicted it.
                found[path] = path.stat()
        return {path: found[path].st_size for path in sorted(found, key=lambda path: -found[path].st_mtime_ns)}

    def clear(self) -> None:
        for path in self.sizes():
            path.unlink(missing_ok=True)

    def _keep_private(self) -> None:
        """In another user's folder, scenes could be read or planted."""
        status = self.folder.stat()
        if os.name == "posix" and status.st_uid != os.getuid():
            raise PermissionError(0, "it belongs to another user")
        if self.folder.is_dir() and status.st_mode & _OTHERS_ACCESS:
            self.folder.chmod(0o700)

    def _evict(self) -> None:
        kept_bytes = kept = 0
        for path, size in self.sizes().items():
            if kept < MAX_SCENES and kept_bytes + size <= MAX_BYTES:
                kept_bytes, kept = kept_bytes + size, kept + 1
            else:
                path.unlink(missing_ok=True)


class CachedFile:
    """One audio file's scenes in a cache, each under the `settings_key` that it was listened to with."""

    def __init__(self, path: Path, cache: SceneCache) -> None:
        self._path, self._cache = path, cache
        self._state, self._content_key = file_state(path), content_key(path)

    @classmethod
    def of(cls, source: object, cache: SceneCache) -> CachedFile | None:
        """None for anything but an audio file. Never a pipe, which hashing would use up."""
        path = Path(source) if isinstance(source, str | Path) else None
        return cls(path, cache) if path and os.path.isfile(path) and path.suffix.lower() not in SCENE_READERS else None

    def get(self, settings: str) -> Scene | None:
        return self._cache.get(digest(self._content_key, settings))

    def put(self, settings: str, scene: Scene) -> None:
        # A file that changed since it was hashed, as one still being recorded does, is not what the key names.
        if file_state(self._path) == self._state:
            self._cache.put(digest(self._content_key, settings), scene)
