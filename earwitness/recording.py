"""One recording that questions are asked about: decoded and listened to only where the cache lacks its scene."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from earwitness.cache import CachedFile, SceneCache
from earwitness.options import ListenOptions
from soundscene.audio import Audio
from soundscene.descriptions import Description
from soundscene.records import Scene


class Recording:
    def __init__(
        self, source: str | Path | Audio | Scene, listen_options: ListenOptions, cache: SceneCache | None = None
    ) -> None:
        """A file that cannot be used is refused here, before any listening."""
        self._source, self._listen_options = source, listen_options
        self._file = CachedFile.of(source, cache) if cache else None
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

    def _look_up(self, listen_options: ListenOptions) -> Scene | None:
        return self._file.get(listen_options.key) if self._file else None

    def _listen(self, listen_options: ListenOptions) -> Scene:
        scene = listen_options.scene_of(self._content)
        if self._file:
            self._file.put(listen_options.key, scene)
        return scene
