"""The Sci-Phi language model as a narrator."""

from collections.abc import Sequence
from pathlib import Path

from audionn.devices import cast_to_bf16, resolve_device, run_on_device
from sci_phi.language.model import CLIP_S, AudioInputs, SciPhi
from sci_phi.language.strings import parse
from sci_phi.prose import with_text
from soundscene.audio import SAMPLE_RATE, Audio
from soundscene.descriptions import Description
from soundscene.errors import InputError, ModelError

UNCHECKED = "A language model wrote this description, and nothing in it was checked against a measurement."
SLACK_S = 0.1


class LanguageNarrator:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.model = SciPhi.load(folder).to(resolve_device(device))
        cast_to_bf16(self.model)

    def replies(self, clips: Sequence[Audio]) -> list[str]:
        """The model's own strings."""
        return run_on_device(self.model.reply, AudioInputs.stack([self._audio_inputs(audio) for audio in clips]))

    def _audio_inputs(self, audio: Audio) -> AudioInputs:
        if audio.layout != "foa" or audio.duration_s > CLIP_S + SLACK_S:
            raise InputError(
                f"The Sci-Phi language model takes up to {CLIP_S} s of Ambisonics, not {audio.duration_s:.1f} s of "
                f"{audio.layout}; leave --model out."
            )
        return AudioInputs.of(audio.samples[:, : CLIP_S * SAMPLE_RATE], self.model.backbone.features)

    def describe(self, audio: Audio) -> Description:
        (reply,) = self.replies([audio])
        description, unread = parse(reply)
        if description == Description(sources=[]):
            raise ModelError("The language model wrote no description that can be read; train it for longer.")
        skipped = [f"{unread} lines of its reply could not be read."] if unread else []
        return with_text(
            description.model_copy(update={"layout": "foa", "warnings": [*audio.warnings, UNCHECKED, *skipped]})
        )
