"""One recording that questions are asked about: decoded and listened to only where the cache lacks its scene."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from earwitness.cache import CachedFile, SceneCache
from earwitness.options import ListenOptions
from earwitness.transcribing import DEFAULT_WHISPER, transcribe
from soundscene.answers import Answer
from soundscene.audio import Audio
from soundscene.descriptions import Description
from soundscene.errors import ModelError
from soundscene.io.clocks import TimeTags, clock_of, read_time_tags
from soundscene.periods import start_of
from soundscene.records import Clock, Scene
from soundscene.transcripts import Transcript


class Recording:
    def __init__(
        self,
        source: str | Path | Audio | Scene,
        listen_options: ListenOptions,
        cache: SceneCache | None = None,
        start: datetime | str | None = None,
        whisper: str | Path = DEFAULT_WHISPER,
    ) -> None:
        """A file that cannot be used is refused here, before any listening. `start` replaces its own clock."""
        self._start = None if start is None else start_of(start)
        self.name = str(source) if isinstance(source, str | Path) else None
        self._source, self._listen_options, self._whisper = source, listen_options, whisper
        self._file = CachedFile.of(source, cache) if cache else None
        self._cached = self._look_up(listen_options)
        self._heard_again: dict[tuple[str, ...], Scene] = {}
        self._descriptions: dict[tuple[int, bool], Description] = {}
        self._transcripts: dict[int, Transcript | ModelError] = {}
        self.has_audio = self._cached is not None or isinstance(self._content, Audio)

    @cached_property
    def scene(self) -> Scene:
        return self._cached or self._listen(self._listen_options)

    @cached_property
    def clock(self) -> Clock:
        if self._start:
            return Clock(start=self._start, source="given")
        if self.scene.clock or self.name is None:
            return self.scene.clock or Clock()
        return clock_of(Path(self.name), read_time_tags(Path(self.name)) if self.has_audio else TimeTags())

    @property
    def audio(self) -> Audio | None:
        return self._content if isinstance(self._content, Audio) else None

    def describe(self, transcribe: bool = True, scene: Scene | None = None) -> Description:
        """Never cached on disk, since it holds what was said. `scene` is one that this recording gave."""
        scene = scene or self.scene
        if (key := (id(scene), transcribe)) not in self._descriptions:
            transcript = self.transcript(scene) if transcribe else None
            self._descriptions[key] = self._listen_options.description_of(self._content, scene, transcribe, transcript)
        return self._descriptions[key]

    def transcript(self, scene: Scene) -> Transcript | None:
        """As `words`, but without Whisper it holds only the reason."""
        try:
            return self.words(scene)
        except ModelError as error:
            return Transcript(turns=[], warnings=[str(error)])

    def words(self, scene: Scene) -> Transcript | None:
        """Made once for each scene that this recording gave. A Whisper that cannot be loaded is tried once."""
        if self.audio and id(scene) not in self._transcripts:
            try:
                self._transcripts[id(scene)] = transcribe(
                    self.audio, whisper=self._whisper, scene=scene, **self._listen_options.of_models
                )
            except ModelError as error:
                self._transcripts[id(scene)] = error
        if isinstance(made := self._transcripts.get(id(scene)), ModelError):
            raise made
        return made

    def scene_behind(self, answer: Answer) -> Scene:
        """The one whose tracks it cites, which after listening again is not the first."""
        cited = {(item.track_id, item.label) for item in answer.evidence}
        scenes = (self.scene, *self._heard_again.values())
        return next((each for each in scenes if cited <= {(t.id, t.label) for t in each.tracks}), self.scene)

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
