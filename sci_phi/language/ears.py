"""The `dsast` preset's frozen encoder: what DSAST, the tagger and the acoustics estimator make of one clip."""

import numpy as np
import torch

from dsast.listener import Listener
from sci_phi.language.percepts import Percept, SourcePercept
from sci_phi.levels import decibels
from sci_phi.measured.acoustics import SHIPPED, Acoustics
from sci_phi.measured.background import ambience_shares
from sci_phi.measured.features import SUMMARY_SCALARS, acoustic_features
from sci_phi.measured.following import Follower
from soundscene.audio import Audio
from soundscene.descriptions import STEADY_NOISE
from soundscene.geometry import FRAMES_PER_S

CUES = SUMMARY_SCALARS + 3


class Ears:
    def __init__(self, listener: Listener) -> None:
        self.listener, self.acoustics = listener, Acoustics.load(SHIPPED)

    @torch.inference_mode()
    def hear(self, audio: Audio) -> Percept | None:
        """None if no source is heard. The audio is one window long, and holds directions throughout."""
        if not (tracks := self.listener.listen(audio).tracks):
            return None
        window = Follower(audio, tracks, self.listener).window(np.arange(audio.frames))
        features, guesses = acoustic_features(window)
        estimate, heard = self.acoustics.estimate(features), self.listener.sources_of(audio)
        log_rt60, log_volume, background_shift_db, spread = map(float, estimate[:4])
        each = zip(tracks, guesses, features.summaries.numpy(), torch.cat(estimate[4:]).T.tolist(), strict=True)
        sources = []
        for track, guess, summary, (c50_db, farther, louder_db, left_deg, higher_deg) in each:
            source = heard[track.id]
            scores, real = source.sums["scores"], max(event.probability for event in source.events)
            sources.append(
                SourcePercept(
                    labels=dict(zip(self.listener.tagger.labels, (scores / scores.sum()).tolist(), strict=True)),
                    onset_s=track.time_s[0],
                    offset_s=track.time_s[-1] + 1 / FRAMES_PER_S,
                    azimuth_deg=guess.azimuth_deg + left_deg * (audio.layout == "foa"),
                    elevation_deg=np.clip(guess.elevation_deg + higher_deg, -90, 90) if audio.has_elevation else None,
                    distance_m=float(np.exp(guess.log_distance + farther)),
                    loudness_db=guess.loudness_db + louder_db,
                    c50_db=c50_db,
                    cues=np.r_[summary[-SUMMARY_SCALARS:], 8 * real - 7, 4 * source.weakest_join - 3, 4 * spread],
                )
            )
        ambiences = ambience_shares(window, self.listener.tagger)
        return Percept(
            volume_m3=float(np.exp(log_volume)),
            rt60_s=float(np.exp(log_rt60)),
            background={**ambiences, STEADY_NOISE: 1 - sum(ambiences.values())},
            background_db=decibels(window.background_power) + background_shift_db,
            sources=sources,
            duration_s=audio.duration_s,
            all_round=audio.layout == "foa",
            has_room=any(track.distance_m for track in tracks),
        )
