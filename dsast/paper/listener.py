"""The way from audio to a Scene through the paper's DSAST."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional as F

from audionn.devices import device_of, resolve_device, run_on_device
from dsast.paper.decoding import decode_tracks
from dsast.paper.features import CLIP_SAMPLES, stereo_features, whole_clip
from dsast.paper.model import FILE_NAME, GROUNDING_FILE_NAME, PaperDSAST
from dsast.windows import Progress, no_progress
from grounding.paper.grounders import Grounder, load_grounder
from soundscene.audio import FRAME_SAMPLES, Audio
from soundscene.errors import InputError
from soundscene.records import Scene

NO_POSITIONS = {"azimuth_deg": None, "distance_m": None, "azimuth_noise_deg": 0, "distance_noise": 0}


class PaperListener:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.model = PaperDSAST.load(folder / FILE_NAME).to(resolve_device(device))
        kind = self.model.config.grounding
        self.grounder = load_grounder(kind, folder / GROUNDING_FILE_NAME).to(device_of(self.model)) if kind else None

    @torch.inference_mode()
    def listen(self, audio: Audio, asked: Sequence[str], progress: Progress = no_progress) -> Scene:
        trained, warnings = self.model.config.labels, list(audio.warnings)
        labels = _label_axis(trained, asked, self.grounder)
        warnings += [
            f'This model has a fixed number of labels, so "{new}" took the place of "{old}".'
            for old, new in zip(trained, labels, strict=True)
            if old != new
        ]
        if audio.layout == "foa":
            warnings.append("This model hears two channels, so front and back are folded and there is no elevation.")
        tracks = decode_tracks(self._outputs(audio, labels, progress), labels) if audio.swing.any() else []
        mono, limited = audio.layout == "mono", [audio.limits.applied_to(track) for track in tracks]
        return Scene(
            duration_s=round(audio.duration_s, 3),
            layout="mono" if mono else "stereo",
            warnings=warnings,
            tracks=[track.model_copy(update=NO_POSITIONS) for track in tracks] if mono else limited,
            listened_for=labels,
        )

    def _outputs(self, audio: Audio, labels: Sequence[str], progress: Progress) -> np.ndarray:
        """Clips do not overlap: the order of tracks is free in each, so their outputs cannot be averaged."""
        embeddings = self.grounder.embed(labels) if self.grounder else None
        outputs = []
        frames = CLIP_SAMPLES // FRAME_SAMPLES
        for number, span in enumerate(audio.spans(frames)):
            progress(number * frames / audio.frames)
            clip = whole_clip(_two_channels(torch.from_numpy(span)))
            probabilities = (
                run_on_device(self.grounder, self.grounder.prepare(clip)[None], embeddings) if self.grounder else None
            )
            outputs.append(run_on_device(self.model, stereo_features(clip)[None], probabilities, embeddings)[0])
        return torch.cat(outputs)[: audio.frames].numpy()


def _two_channels(samples: torch.Tensor) -> torch.Tensor:
    if len(samples) == 4:  # DCASE's own conversion.
        return torch.stack([samples[0] + samples[1], samples[0] - samples[1]])
    return samples.expand(2, -1)


def _label_axis(trained: Sequence[str], asked: Sequence[str], grounder: Grounder | None) -> list[str]:
    """The axis has a fixed length, so each new text takes the place of the trained label that is most like it."""
    labels = list(trained)
    new = [label for label in dict.fromkeys(asked) if label not in trained]
    if not new:
        return labels
    if not grounder:
        raise InputError(f"This model has no gate, so it hears only its own labels: {', '.join(trained)}.")
    free = [label for label in trained if label not in asked]
    if len(new) > len(free):
        raise InputError(f"This model listens for at most {len(trained)} labels at once; name fewer.")
    from scipy.optimize import linear_sum_assignment  # Slow to import, and every listener imports this file.

    similarity = F.normalize(grounder.embed(new)) @ F.normalize(grounder.embed(free)).T
    for text, place in zip(*linear_sum_assignment(similarity.cpu().numpy(), maximize=True), strict=True):
        labels[trained.index(free[place])] = new[text]
    return labels
