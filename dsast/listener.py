"""The loaded models, and the way through them from audio to a Scene."""

import weakref
from collections.abc import Sequence
from pathlib import Path

import torch

import dsast.judges
import dsast.model
import dsast.paper.model
import grounding.model
import grounding.paper.wstag
import grounding.recogniser
import grounding.voice
from audionn.devices import cast_to_bf16, resolve_device
from dsast.association import Source
from dsast.hiss import with_hiss
from dsast.model import FILE_NAME, CompactDSAST
from dsast.paper.listener import PaperListener
from dsast.tracker import find_sources, hear_events
from dsast.tracklets import Tracklet
from dsast.tracks import to_tracks
from dsast.turns import place_alone, turn_takers
from dsast.windows import Progress, no_progress
from grounding.tagger import Tagger
from soundscene.audio import Audio
from soundscene.errors import ModelError
from soundscene.geometry import to_frames
from soundscene.io.limits import Limits
from soundscene.records import Scene, Track

SHIPPED = {
    model.FILE_NAME: Path(str(model.__file__)).with_name(model.FILE_NAME)
    for model in (dsast.model, dsast.judges, grounding.model, grounding.recogniser, grounding.voice)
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
        if folder and not any((folder / name).exists() for name in SHIPPED):
            raise ModelError(f"{folder} holds none of {', '.join(SHIPPED)}; name a folder that `train` wrote.")
        self.dsast = CompactDSAST.load(model_file(folder, FILE_NAME))
        self.judges = dsast.judges.Judges.load(model_file(folder, dsast.judges.FILE_NAME))
        self.device = resolve_device(device)
        self.tagger = load_tagger(folder, self.device)
        self.dsast.to(self.device)
        self._heard: weakref.WeakKeyDictionary[Audio, list[Source]] = weakref.WeakKeyDictionary()

    @torch.inference_mode()
    def listen(self, audio: Audio, asked: Sequence[str] = (), progress: Progress = no_progress) -> Scene:
        """Listening to the same `Audio` again, as for other labels, runs no net over it."""
        tracks = to_tracks(self.sources_of(audio, progress), audio.layout, self.tagger, self.judges, asked)
        return Scene(
            duration_s=round(audio.duration_s, 3),
            layout=audio.layout,
            warnings=list(audio.warnings),
            tracks=[as_far_as_shown(track, audio.limits, audio.has_elevation) for track in tracks],
            listened_for=list(dict.fromkeys([*self.tagger.labels, *asked])),
        )

    @torch.inference_mode()
    def sources_of(self, audio: Audio, progress: Progress = no_progress) -> list[Source]:
        """What the tracks are made of, in their order."""
        if audio not in self._heard:
            self._heard[audio] = self._hear(audio, progress)
        return self._heard[audio]

    def tracklet_of(self, audio: Audio, track: Track) -> Tracklet | None:
        """What DSAST said along a track and just beside it, if this listener made that track of this `Audio`."""
        sources = self._heard.get(audio, [])
        events = sources[track.id].events if 0 <= track.id < len(sources) else []
        frames = sorted({frame for event in events for frame in range(event.start, event.stop)})
        if frames != to_frames(track.time_s).tolist():
            return None
        return Tracklet.of_all([*(event.tracklet for event in events), *(event.surroundings for event in events)])

    def _hear(self, audio: Audio, progress: Progress) -> list[Source]:
        if not audio.swing.any():
            return []
        heard = as_heard(audio)
        sources = find_sources(hear_events(heard, self.dsast, self.tagger, progress), self.judges)
        for source in turn_takers(sources) if audio.channels > 1 else ():
            place_alone(source, heard, self.dsast)
        return sources


def as_heard(audio: Audio) -> Audio:
    return audio if audio.limits.has_room else with_hiss(audio)


def as_far_as_shown(track: Track, limits: Limits, has_elevation: bool) -> Track:
    """Without what the channels cannot show."""
    return limits.applied_to(track).model_copy(update={} if has_elevation else {"elevation_deg": None})


def model_file(folder: Path | None, name: str) -> Path:
    """The folder's own, or else the shipped one."""
    return folder / name if folder and (folder / name).exists() else SHIPPED[name]


def load_tagger(folder: Path | None, device: torch.device) -> Tagger:
    files = [model_file(folder, model.FILE_NAME) for model in (grounding.model, grounding.recogniser, grounding.voice)]
    gate, recogniser = grounding.model.Grounding.load(files[0]).to(device), None
    cast_to_bf16(gate.encoder)
    # The shipped recogniser was not trained on the sounds of a user's own grounding.
    if files[0].parent != folder or files[1].parent == folder:
        recogniser = grounding.recogniser.Recogniser.load(files[1]).to(device)
        if recogniser.config.labels != gate.labels:
            raise ModelError(f"{folder}: the recogniser has other labels than grounding; train both on one manifest.")
        cast_to_bf16(recogniser.encoder)
    return Tagger(gate, recogniser, grounding.voice.VoiceEncoder.load(files[2]).to(device))
