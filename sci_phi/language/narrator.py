"""The Sci-Phi language model as a narrator, in each of its presets."""

from collections.abc import Callable
from pathlib import Path

from audionn.devices import cast_to_bf16, resolve_device, run_on_device
from audionn.weights import read_weights
from dsast.listener import Listener
from sci_phi import LANGUAGE_FILE_NAME
from sci_phi.language import field_model
from sci_phi.language.ears import Ears
from sci_phi.language.fields import CLIP_S, MAX_SOURCES
from sci_phi.language.model import AudioInputs, SciPhi
from sci_phi.language.strings import parse
from sci_phi.measured.acoustics import MIN_FRAMES
from sci_phi.prose import FOLDED, with_text
from soundscene.audio import SAMPLE_RATE, Audio
from soundscene.descriptions import Description, Room
from soundscene.errors import InputError, ModelError
from soundscene.geometry import FRAMES_PER_S

SHIPPED = Path(__file__).parents[1]
"""The folder of the shipped adapter."""
UNCHECKED = "A language model wrote this description, and nothing in it was checked against a measurement."
SLACK_S = 0.1


def load_narrator(folder: Path, device: str, listener: Callable[[], Listener]) -> FieldNarrator | StringNarrator:
    if read_weights(folder / LANGUAGE_FILE_NAME)[1].get("preset") == field_model.PRESET:
        return FieldNarrator(folder, listener(), device)
    return StringNarrator(folder, device)


class FieldNarrator:
    """The `dsast` preset."""

    def __init__(self, folder: Path, listener: Listener, device: str = "cpu") -> None:
        self.model, self.ears = field_model.FieldModel.load(folder).to(resolve_device(device)), Ears(listener)

    def describe(self, audio: Audio) -> Description:
        if audio.layout == "mono" or audio.frames < MIN_FRAMES or audio.duration_s > CLIP_S + SLACK_S:
            raise _refusal(audio, f"{MIN_FRAMES // FRAMES_PER_S} to {CLIP_S} s of stereo or Ambisonics")
        if audio.limits.faulty_s:
            raise InputError("The channels hold no direction in part of this recording; use the measured narrator.")
        notes = [*audio.warnings, *[FOLDED] * (audio.layout == "stereo")]
        if not (percept := self.ears.hear(audio)):
            return _finished(Description(sources=[]), audio, notes)
        description = self.model.vocabulary.decode(self.model.reply([(percept, None)])[0])
        if not percept.has_room:
            unplaced = [one.model_copy(update={"distance_m": None, "c50_db": None}) for one in description.sources]
            description = description.model_copy(update={"room": Room(), "sources": unplaced})
        if len(percept.sources) > MAX_SOURCES:
            notes.append(
                f"The language model was given only the loudest {MAX_SOURCES} of {len(percept.sources)} sounds."
            )
        return _finished(description, audio, [UNCHECKED, *notes])


class StringNarrator:
    """The presets that hear through SELDnet and write free text."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.model = SciPhi.load(folder).to(resolve_device(device))
        cast_to_bf16(self.model)

    def describe(self, audio: Audio) -> Description:
        if audio.layout != "foa" or audio.duration_s > CLIP_S + SLACK_S:
            raise _refusal(audio, f"up to {CLIP_S} s of Ambisonics")
        inputs = AudioInputs.of(audio.samples[:, : CLIP_S * SAMPLE_RATE], self.model.backbone.features)
        (reply,) = run_on_device(self.model.reply, AudioInputs.stack([inputs]))
        description, unread = parse(reply)
        if description == Description(sources=[]):
            raise ModelError("The language model wrote no description that can be read; train it for longer.")
        skipped = [f"{unread} lines of its reply could not be read."] if unread else []
        return _finished(description, audio, [*audio.warnings, UNCHECKED, *skipped])


def _refusal(audio: Audio, taken: str) -> InputError:
    return InputError(
        f"The Sci-Phi language model takes {taken}, not {audio.duration_s:.1f} s of {audio.layout}; "
        "use the measured narrator."
    )


def _finished(description: Description, audio: Audio, warnings: list[str]) -> Description:
    return with_text(description.model_copy(update={"layout": audio.layout, "warnings": warnings}))
