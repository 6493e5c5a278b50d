"""Scenes kept on disk, so that a second question does not listen again. No failure here may cost an answer."""

import gzip
import logging
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path

from earwitness.fingerprints import content_key, digest, file_state
from earwitness.inputs import SCENE_READERS
from soundscene.io.clocks import TimeTags
from soundscene.io.sources import STDIN
from soundscene.io.writing import DRAFT_SUFFIX, replace_file
from soundscene.records import Record, Scene

MAX_BYTES = 100_000_000
MAX_SCENES = 2000
HOLD_S = 7 * 24 * 3600
"""How long a folder's scenes stay after their last use, whatever the limits."""

_OTHERS_ACCESS = 0o077

log = logging.getLogger(__name__)


class KnownFile(Record):
    """What takes long to read from a file in a folder."""

    content_key: str
    time_tags: TimeTags


class Shelf[Kind: Record]:
    """Records by key, in a folder that only its owner can open. The least recently used go first.

    An entry's modification time is its last use. One that is held has a time in the future, which every process sees
    and which runs out by itself, so that a crash leaves no lock behind.
    """

    def __init__(self, name: str, kind: type[Kind], holding: bool) -> None:
        user_caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        self.folder = Path(os.environ.get("EARWITNESS_CACHE") or Path(user_caches, "earwitness"), f"{name}s")
        self._suffix = f".{name}.gz"  # gzip's checksum catches damage that would still parse.
        self._kind, self._holding = kind, holding

    def get(self, key: str) -> Kind | None:
        try:
            self._keep_private()
            record = self._kind.model_validate_json(gzip.decompress(self._path(key).read_bytes()))
        except OSError, EOFError, ValueError, zlib.error:
            return None
        self.use(key)
        return record

    def use(self, key: str) -> bool:
        """Count the entry as just used, without reading it. False if there is none."""
        path = self._path(key)
        with suppress(OSError):
            if self._holding:
                os.utime(path, (time.time() + HOLD_S,) * 2)
            elif path.stat().st_mtime <= time.time():
                os.utime(path)
        return os.path.exists(path)

    def put(self, key: str, record: Kind) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._keep_private()
            replace_file(self._path(key), gzip.compress(record.model_dump_json().encode()), 0o600)
        except OSError as error:
            self._report(error)
            return
        if self._holding:
            self.use(key)
        else:
            self.evict()

    def sizes(self) -> dict[Path, int]:
        """Each entry's file and its bytes, the most recently used first."""
        return {path: status.st_size for path, status in self._entries()}

    def clear(self) -> None:
        for path in self.sizes():
            path.unlink(missing_ok=True)

    def evict(self) -> None:
        """Held entries stay, and take no room from the others."""
        kept_bytes = kept = 0
        with suppress(OSError):
            self._keep_private()
            entries, now = self._entries(), time.time()
            for path, status in entries:
                if status.st_mtime > now:
                    continue
                if kept < MAX_SCENES and kept_bytes + status.st_size <= MAX_BYTES:
                    kept_bytes, kept = kept_bytes + status.st_size, kept + 1
                else:
                    path.unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}{self._suffix}"

    def _entries(self) -> list[tuple[Path, os.stat_result]]:
        found = []
        # A draft that a crash left behind is evicted and cleared like any entry.
        for path in (*self.folder.glob(f"*{self._suffix}"), *self.folder.glob(f"*{DRAFT_SUFFIX}")):
            with suppress(FileNotFoundError):  # Another process evicted it.
                found.append((path, path.stat()))
        return sorted(found, key=lambda entry: -entry[1].st_mtime_ns)

    def _report(self, error: OSError) -> None:
        """Without a notice, a failure costs only speed."""

    def _keep_private(self) -> None:
        """In another user's folder, scenes could be read or planted."""
        status = self.folder.stat()
        if os.name == "posix" and status.st_uid != os.getuid():
            raise PermissionError(0, "it belongs to another user")
        if self.folder.is_dir() and status.st_mode & _OTHERS_ACCESS:
            self.folder.chmod(0o700)


class SceneCache(Shelf[Scene]):
    def __init__(self, holding: bool = False) -> None:
        """With `holding`, every scene that is used stays for `HOLD_S`."""
        super().__init__("scene", Scene, holding)
        self.files = Shelf("file", KnownFile, holding)
        self._has_failed = False

    def clear(self) -> None:
        super().clear()
        self.files.clear()

    def evict(self) -> None:
        super().evict()
        self.files.evict()

    def _report(self, error: OSError) -> None:
        if not self._has_failed:
            log.warning("Cannot cache in %s (%s); set EARWITNESS_CACHE elsewhere.", self.folder, error.strerror)
        self._has_failed = True


class CachedFile:
    """One audio file's scenes in a cache, each under the `settings_key` that it was listened to with."""

    def __init__(self, path: Path, cache: SceneCache, known_content_key: str | None = None) -> None:
        self._path, self._cache = path, cache
        self._state, self.content_key = file_state(path), known_content_key or content_key(path)

    @classmethod
    def of(cls, source: object, cache: SceneCache) -> CachedFile | None:
        """None for anything but an audio file."""
        path = Path(source) if isinstance(source, str | Path) and Path(source) != STDIN else None
        return cls(path, cache) if path and is_cacheable(path) else None

    def has(self, settings: str) -> bool:
        return self._cache.use(digest(self.content_key, settings))

    def get(self, settings: str) -> Scene | None:
        return self._cache.get(digest(self.content_key, settings))

    def put(self, settings: str, scene: Scene) -> None:
        # A file that changed since it was hashed, as one still being recorded does, is not what the key names.
        if file_state(self._path) == self._state:
            self._cache.put(digest(self.content_key, settings), scene)


def is_cacheable(path: Path) -> bool:
    """Never a pipe, which hashing would use up."""
    return os.path.isfile(path) and path.suffix.lower() not in SCENE_READERS
