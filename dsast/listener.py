"""The loaded models, and the way through them from audio to a Scene."""

from collections.abc import Sequence
from pathlib import Path

import torch

import dsast.paper.model
import grounding.model
import grounding.paper.wstag
import grounding.recogniser
from audionn.devices import cast_to_bf16, resolve_device
from dsast import panning
from dsast.binding import Binder
from dsast.model import FILE_NAME, CompactDSAST
from dsast.mono import label_probabilities, label_tracks
from dsast.naming import Namer
from dsast.paper.listener import PaperListener
from dsast.tracker import find_tracks
from dsast.windows import Progress, Windows, no_progress
from soundscene.audio import Audio
from soundscene.errors import ModelError
from soundscene.records import Scene, Track

SHIPPED = {
    FILE_NAME: Path(__file__).with_name(FILE_NAME),
    grounding.model.FILE_NAME: Path(grounding.model.__file__).with_name(grounding.model.FILE_NAME),
    grounding.recogniser.FILE_NAME: Path(grounding.model.__file__).with_name(grounding.recogniser.FILE_NAME),
}


def load_listener(folder: Path | None, device: str = "cpu") -> Listener | PaperListener:
    """The models in a folder that `train` wrote. The paper's preset replaces all the shipped models."""
    stored = {file.name for file in folder.glob("*.safetensors")} if folder else set()
    if stored == {grounding.paper.wstag.FILE_NAME}:
        raise ModelError(f"{folder} holds only WSTAG, which feeds the paper's gate; pass it to `train --grounding`.")
    if folder is None or dsast.paper.model.FILE_NAME not in stored:
        return Listener(folder, device)
    if FILE_NAME in stored:
        raise ModelError(f"{folder} holds both presets of DSAST; move {FILE_NAME} to a folder of its own.")
    return PaperListener(folder, device)


class Listener:
    def __init__(self, folder: Path | None = None, device: str = "cpu") -> None:
        """`folder` holds any of the models, as `train` wrote them; the shipped ones stand in for the rest."""
        own = {name: folder / name for name in SHIPPED if folder and (folder / name).exists()}
        if folder and not own:
            raise ModelError(f"{folder} holds none of {', '.join(SHIPPED)}; name a folder that `train` wrote.")
        files = SHIPPED | own
        self.dsast = CompactDSAST.load(files[FILE_NAME])
        self.grounding = grounding.model.Grounding.load(files[grounding.model.FILE_NAME])
        self.recogniser = None
        # The shipped recogniser was not trained on the sounds of a user's own grounding.
        if grounding.recogniser.FILE_NAME in own or grounding.model.FILE_NAME not in own:
            self.recogniser = grounding.recogniser.Recogniser.load(files[grounding.recogniser.FILE_NAME])
            if self.recogniser.config.labels != self.grounding.labels:
                raise ModelError(
                    f"{folder}: the recogniser has other labels than grounding; train both on one manifest."
                )
        self.device = resolve_device(device)
        self.dsast.to(self.device)
        cast_to_bf16(self.grounding.to(self.device).encoder)
        if self.recogniser:
            cast_to_bf16(self.recogniser.to(self.device).encoder)

    @torch.inference_mode()
    def listen(self, audio: Audio, asked: Sequence[str] = (), progress: Progress = no_progress) -> Scene:
        labels = list(dict.fromkeys([*self.grounding.labels, *asked]))
        sounds = bool(audio.swing.any())
        panned = not audio.limits.has_room
        tracks = self._tracks(panning.with_hiss(audio) if panned else audio, labels, asked, progress) if sounds else []
        blanks = {} if audio.has_elevation else {"elevation_deg": None}
        return Scene(
            duration_s=round(audio.duration_s, 3),
            layout=audio.layout,
            warnings=list(audio.warnings),
            tracks=[audio.limits.applied_to(track).model_copy(update=blanks) for track in tracks],
            listened_for=labels,
        )

    def _tracks(self, audio: Audio, labels: list[str], asked: Sequence[str], progress: Progress) -> list[Track]:
        embeddings, namer = self.grounding.embed(labels), Namer(labels, asked)
        if audio.channels == 1:
            return label_tracks(label_probabilities(audio, self.grounding, embeddings, progress), namer)
        binder = Binder(audio, self.grounding, self.recogniser, self.dsast.gate, embeddings)
        return find_tracks(Windows(audio, self.dsast), binder, namer, progress)
