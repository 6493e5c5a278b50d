import pytest

from soundscene.motion import TURNED_TOGETHER, Motion, warnings_for
from soundscene.wording import summarise, zone
from tests.tracks import scene, track


@pytest.mark.parametrize(
    ("moving", "words"),
    [
        (
            track(azimuth=30, distance=(3.4, 1.2), span=(0.3, 4.8)),
            "came from about 3.4 m to about 1.2 m between 0.3 s and 4.8 s, staying slightly left",
        ),
        (
            track(azimuth=(40, -40)),
            "moved rightwards from 40° left to 40° right between 0.0 s and 5.0 s, about 2.0 m away",
        ),
        (
            track(azimuth=(170, 200), distance=None),
            "moved anticlockwise from 170° left to 160° right between 0.0 s and 5.0 s",
        ),
        (track(azimuth=None, distance=None), "was heard between 0.0 s and 5.0 s"),
        (
            track(azimuth=None, distance=None, level=(-40, -25)),
            "was heard between 0.0 s and 5.0 s, and got 10 dB louder; cannot tell whether closer",
        ),
    ],
)
def test_summaries(moving, words):
    assert summarise(moving) == words


@pytest.mark.parametrize(
    ("azimuth_deg", "words"),
    [
        (15, "in front"),
        (16, "slightly left"),
        (-45, "slightly right"),
        (135, "on the left"),
        (-136, "behind"),
        (350, "in front"),
    ],
)
def test_zones(azimuth_deg, words):
    assert zone(azimuth_deg) == words


def test_a_change_counts_only_above_the_floor_and_the_noise():
    assert Motion.of(track(distance=(2, 2.2))).log_distance.trend == 0
    assert Motion.of(track(distance=(2, 2.6))).log_distance.trend == 1
    assert Motion.of(track(distance=(2, 2.6), distance_noise=0.15)).log_distance.trend == 0


@pytest.mark.parametrize("frame", [0, 20, 49])
def test_one_wild_frame_is_no_movement(frame):
    azimuths = [10.0] * 50
    azimuths[frame] = 80.0
    assert not Motion.of(track(azimuth=azimuths)).azimuth.changes


def test_jitter_behind_the_recorder_is_no_movement():
    assert not Motion.of(track(azimuth=[178, 182] * 10)).azimuth.changes


def test_a_window_takes_the_frames_that_overlap_it():
    motion = Motion.of(track(span=(1, 4)))
    assert motion.between(2, 2.3).time_s.tolist() == [2.0, 2.1, 2.2]
    assert motion.between(2.05, 2.05).time_s.tolist() == [2.0]
    assert motion.between(0, 1) is None
    assert motion.between(4, 5) is None


def test_sources_that_turn_together_raise_a_warning():
    assert warnings_for(scene(track(azimuth=(0, 40)), track("dog", azimuth=(-60, -22)))) == [TURNED_TOGETHER]
    assert warnings_for(scene(track(azimuth=(0, 40)), track("dog", azimuth=-60))) == []
    assert warnings_for(scene(track(azimuth=(0, 40)), warnings=["Clipped."])) == ["Clipped."]


@pytest.mark.parametrize(("changed", "trend", "sharp"), [(None, 0, True), (0.05, 0, True), (0.95, -1, False)])
def test_the_trackers_chance_of_a_change_replaces_the_prior(changed, trend, sharp):
    hint = track(distance=(2.4, 2), distance_noise=0.25, distance_change_probability=changed)
    course = Motion.of(hint).log_distance
    assert (course.trend, course.sharp) == (trend, sharp)
