"""The options for listening, applied to whatever the user names: audio, a saved scene or a label file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypedDict

import earwitness
from earwitness.fingerprints import content_key, digest, settings_key
from earwitness.inputs import read_input
from earwitness.transcribing import DEFAULT_WHISPER
from sci_phi import Narrator
from soundscene.audio import Audio
from soundscene.descriptions import NO_AUDIO, Description
from soundscene.errors import InputError
from soundscene.io.channels import LayoutOption, Numbers, Selection
from soundscene.io.sources import STDIN
from soundscene.records import Scene
from soundscene.transcripts import Transcript


class ModelKeywords(TypedDict):
    labels: Sequence[str]
    model: Path | None
    device: str


class ChannelKeywords(TypedDict):
    layout: LayoutOption
    channels: Numbers
    stream: Numbers


@dataclass(frozen=True)
class ListenOptions:
    """How audio is listened to."""

    labels: Sequence[str] = ()
    model: Path | None = None
    layout: LayoutOption = "auto"
    device: str = "auto"
    channels: Numbers = None
    stream: Numbers = None

    def __post_init__(self) -> None:
        if isinstance(self.labels, str) or not all(label.strip() for label in self.labels):
            raise InputError('Labels must be a list of texts that are not empty, such as --labels "a dog barking".')
        if self.model is not None and not self.model.exists():
            raise InputError(f"{self.model}: no such folder of weights. To name a language model, use --llm.")
        self._selection()

    @property
    def of_models(self) -> ModelKeywords:
        return {"labels": self.labels, "model": self.model, "device": self.device}

    @property
    def of_channels(self) -> ChannelKeywords:
        return {"layout": self.layout, "channels": self.channels, "stream": self.stream}

    def read(self, source: str | Path | Audio | Scene) -> Audio | Scene:
        """What a file holds, without listening to it yet."""
        if isinstance(source, Audio | Scene):
            return source
        if not isinstance(source, str | Path):
            raise InputError("Give a path, a Scene, or an Audio such as Audio.from_array(samples, rate).")
        return read_input(source, **self.of_channels)

    def scene_of(self, source: str | Path | Audio | Scene) -> Scene:
        source = self.read(source)
        if isinstance(source, Audio):
            return earwitness.listen(source, **self.of_models)
        if self.labels or self.model or self._selection() != Selection():
            ignored = (
                "--labels, --model and the choice of channels were ignored: they apply to audio, not to a saved scene."
            )
            return source.model_copy(update={"warnings": [*source.warnings, ignored]})
        return source

    def description_of(
        self,
        source: str | Path | Audio | Scene,
        scene: Scene | None = None,
        transcribe: bool = True,
        transcript: Transcript | None = None,
        whisper: str = DEFAULT_WHISPER,
        narrator: Narrator | None = None,
    ) -> Description:
        """`scene` and `transcript` are this audio's, where they are known."""
        if not isinstance(audio := self.read(source), Audio):
            raise InputError(f"{source}: {NO_AUDIO}" if isinstance(source, str | Path) else NO_AUDIO)
        return earwitness.describe(
            audio,
            **self.of_models,
            transcribe=transcribe,
            scene=scene,
            transcript=transcript,
            whisper=whisper,
            narrator=narrator,
        )

    def fingerprint(self, path: Path) -> str:
        """Changes whenever the file, these options, the weights or the program do."""
        return digest(self.key, os.urandom(16) if path == STDIN else content_key(path))

    @cached_property
    def key(self) -> str:
        return settings_key(self.labels, self.model, self._selection())

    def _selection(self) -> Selection:
        return Selection.of(self.layout, self.channels, self.stream)
