"""The shipped weights on two talkers who speak in turn from one direction."""

import numpy as np
import pytest

import earwitness
from soundscene.audio import FRAME_SAMPLES, read_audio
from soundscene.geometry import unit_vectors
from soundscene.motion import Motion
from soundscene.simulator import dsp
from soundscene.simulator.recipe import Recipe
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.sounds import SoundBank


@pytest.mark.parametrize(("change_frame", "distances_m"), [(15, (1, 3)), (24, (3, 1)), (34, (1, 3))])
def test_the_change_of_talker_parts_the_tracks_and_is_no_walk(examples, change_frame, distances_m):
    recipe = Recipe({}, {"spaced": 1}, rt60_range_s=(0.4, 0.6), outdoor_share=0)
    simulator, direction = Simulator(SoundBank({}, []), [], recipe, 0), unit_vectors(np.full(50, 20.0), 0)
    while (stage := simulator.draw_stage()).room.reach_m(direction).min() < max(distances_m):
        pass
    mix = stage.background * dsp.from_db(-30)
    for turn, (name, distance_m) in enumerate(zip(("man", "woman"), distances_m, strict=True)):
        (speech,) = read_audio(examples / "sounds" / f"{name}.flac").samples
        speech = speech * ((np.arange(len(speech)) >= change_frame * FRAME_SAMPLES) == turn)
        stem, *_ = simulator.render_source(stage, speech, direction * distance_m, "stand")
        mix = mix + stem / dsp.rms(stem)
    man, woman = map(Motion.of, earwitness.listen(earwitness.Audio(mix / np.abs(mix).max(), "stereo")).tracks)
    assert (man.track.label, woman.track.label) == ("male speech", "female speech")
    assert woman.start_s == pytest.approx(change_frame / 10, abs=0.35)
    assert not (man.log_distance.changes or woman.log_distance.changes)
