"""From whatever the user names (audio, a saved scene, a label file, a folder) to scenes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import earwitness
from earwitness.inputs import AUDIO_SUFFIXES, VIDEO_SUFFIXES, content_key, file_state, read_input
from soundscene.audio import Audio
from soundscene.descriptions import NO_AUDIO, Description
from soundscene.errors import InputError
from soundscene.io.channels import LayoutOption
from soundscene.records import Scene

_PACKAGES = ("agent", "prompts", "earwitness", "sci_phi", "dsast", "grounding", "audionn", "soundscene")


@dataclass(frozen=True)
class ListenOptions:
    """How audio is listened to."""

    labels: Sequence[str] = ()
    model: Path | None = None
    layout: LayoutOption = "auto"
    device: str = "auto"

    def __post_init__(self) -> None:
        if isinstance(self.labels, str) or not all(label.strip() for label in self.labels):
            raise InputError('Labels must be a list of texts that are not empty, such as --labels "a dog barking".')
        if self.model is not None and not self.model.exists():
            raise InputError(f"{self.model}: no such folder of weights. To name a language model, use --llm.")

    def read(self, source: str | Path | Audio | Scene) -> Audio | Scene:
        """What a file holds, without listening to it yet."""
        if isinstance(source, Audio | Scene):
            return source
        if not isinstance(source, str | Path):
            raise InputError("Give a path, a Scene, or an Audio such as Audio.from_array(samples, rate).")
        return read_input(source, self.layout)

    def scene_of(self, source: str | Path | Audio | Scene) -> Scene:
        source = self.read(source)
        if isinstance(source, Audio):
            return earwitness.listen(source, labels=self.labels, model=self.model, device=self.device)
        if self.labels or self.model or self.layout != "auto":
            ignored = "--labels, --model and --layout were ignored: they apply to audio, not to a saved scene."
            return source.model_copy(update={"warnings": [*source.warnings, ignored]})
        return source

    def description_of(
        self, source: str | Path | Audio | Scene, scene: Scene | None = None, transcribe: bool = True
    ) -> Description:
        """`scene` is this audio's, where it is known."""
        if not isinstance(audio := self.read(source), Audio):
            raise InputError(f"{source}: {NO_AUDIO}" if isinstance(source, str | Path) else NO_AUDIO)
        return earwitness.describe(
            audio, labels=self.labels, model=self.model, device=self.device, transcribe=transcribe, scene=scene
        )

    def fingerprint(self, path: Path) -> str:
        """Changes whenever the file, these options, the weights or the program do."""
        return digest(self.identity, content_key(path))

    @cached_property
    def identity(self) -> str:
        """All that a scene depends on besides the audio: these options, the weights and the program."""
        folders = [Path(__file__).parents[1] / package for package in _PACKAGES]
        files = [file for folder in folders for file in files_in(folder) if file.suffix != ".pyc"]
        if self.model:
            files += [self.model, *files_in(self.model)]
        weights = sorted(self.model.glob("*.safetensors")) if self.model else []
        return digest(list(self.labels), self.layout, *map(file_state, files), *map(content_key, weights))


def files_in(folder: Path) -> list[Path]:
    """Every file below a folder, except hidden ones such as the "._clip.wav" that macOS leaves on memory cards."""
    found = (path for path in folder.rglob("*") if not any(p.startswith(".") for p in path.relative_to(folder).parts))
    return sorted(path for path in found if not path.is_dir())


def recordings_in(inputs: Sequence[Path]) -> list[Path]:
    """Named files as they are, and the audio and video below each folder; each once."""
    found: dict[Path, Path] = {}
    for given in inputs:
        paths = [given]
        if given.is_dir():
            paths = [path for path in files_in(given) if path.suffix.lower() in AUDIO_SUFFIXES | VIDEO_SUFFIXES]
            if not paths:
                raise InputError(f"{given}: there is no audio or video in this folder; check the path")
        for path in paths:
            found.setdefault(path.resolve(), path)
    return list(found.values())


def digest(*values: object) -> str:
    """A short name for these values that is the same in every run."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]
