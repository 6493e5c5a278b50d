"""One recording that questions are asked about: decoded and listened to only where the cache lacks its scene."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from earwitness.cache import SceneCache
from earwitness.inputs import SCENE_READERS, content_key, file_state
from earwitness.options import ListenOptions, digest
from soundscene.audio import Audio
from soundscene.descriptions import Description
from soundscene.records import Scene


class Recording:
    def __init__(
        self, source: str | Path | Audio | Scene, listen_options: ListenOptions, cache: SceneCache | None = None
    ) -> None:
        """A file that cannot be used is refused here, before any listening."""
        self._source, self._listen_options = source, listen_options
        self._path = _audio_file(source) if cache else None
        self._cache = cache if self._path else None
        self._state = self._path and file_state(self._path)
        self._content_key = self._path and content_key(self._path)
        self._cached = self._look_up(listen_options)
        self._heard_again: dict[tuple[str, ...], Scene] = {}
        self._descriptions: dict[bool, Description] = {}
        self.has_audio = self._cached is not None or isinstance(self._content, Audio)

    @cached_property
    def scene(self) -> Scene:
        return self._cached or self._listen(self._listen_options)

    @property
    def audio(self) -> Audio | None:
        return self._content if isinstance(self._content, Audio) else None

    def describe(self, transcribe: bool = True) -> Description:
        """Never cached on disk, since it holds what was said."""
        if transcribe not in self._descriptions:
            self._descriptions[transcribe] = self._listen_options.description_of(self._content, self.scene, transcribe)
        return self._descriptions[transcribe]

    def scene_with(self, labels: Sequence[str]) -> Scene:
        """The scene when these are listened for as well."""
        if (key := tuple(labels)) not in self._heard_again:
            listen_options = replace(self._listen_options, labels=[*self._listen_options.labels, *labels])
            self._heard_again[key] = self._look_up(listen_options) or self._listen(listen_options)
        return self._heard_again[key]

    @cached_property
    def _content(self) -> Audio | Scene:
        return self._listen_options.read(self._source)

    def _key(self, listen_options: ListenOptions) -> str:
        return digest(self._content_key, listen_options.identity)

    def _look_up(self, listen_options: ListenOptions) -> Scene | None:
        return self._cache.get(self._key(listen_options)) if self._cache else None

    def _listen(self, listen_options: ListenOptions) -> Scene:
        scene = listen_options.scene_of(self._content)
        # A file that changed since it was hashed, as one still being recorded does, is not what the key names.
        if self._cache and self._path and file_state(self._path) == self._state:
            self._cache.put(self._key(listen_options), scene)
        return scene


def _audio_file(source: object) -> Path | None:
    """Never a pipe, which hashing would use up."""
    path = Path(source) if isinstance(source, str | Path) else None
    return path if path and os.path.isfile(path) and path.suffix.lower() not in SCENE_READERS else None
