import numpy as np

from dsast.linking import link
from dsast.srp import AZIMUTH_BINS, BIN_DEG
from soundscene.geometry import wrap_deg


def map_of(*sources):
    """Each source is an azimuth a frame, NaN where silent."""
    offsets = wrap_deg(np.arange(AZIMUTH_BINS) * BIN_DEG - 180 - np.array(sources)[..., None])
    return np.nan_to_num(0.9 * np.exp(-0.5 * (offsets / 7) ** 2)).max(0)


def test_a_source_keeps_one_path_through_a_pause_while_another_sounds():
    talker = np.r_[np.full(15, 42.0), np.full(20, np.nan), np.full(15, 47.0)]
    trajectories = sorted(link(map_of(talker, np.full(50, -30.0))), key=lambda trajectory: trajectory.azimuth_deg[0])
    assert [len(trajectory.frames) for trajectory in trajectories] == [50, 30]
    np.testing.assert_allclose(trajectories[1].azimuth_deg, talker[~np.isnan(talker)], atol=1)


def test_a_path_continues_behind_the_recorder():
    walk = np.linspace(140, 220, 50)
    (trajectory,) = link(map_of(walk))
    assert np.abs(wrap_deg(trajectory.azimuth_deg - walk)).max() < 1


def test_a_walker_who_passes_a_standing_source_walks_on():
    trajectories = link(map_of(np.linspace(-70, 70, 50), np.zeros(50)))
    assert sorted(
        (round(trajectory.azimuth_deg[0]), round(trajectory.azimuth_deg[-1])) for trajectory in trajectories
    ) == [(-70, 70), (0, 0)]


def test_a_faint_blip_is_no_path():
    assert link(0.5 * map_of(np.r_[np.full(5, np.nan), 10, np.full(5, np.nan)])) == []


def test_a_walker_who_is_drowned_by_another_source_is_picked_up_beyond_it():
    walk = np.r_[np.linspace(-110, -70, 30), np.full(18, np.nan), np.linspace(30, 100, 30)]
    assert sorted(len(trajectory.frames) for trajectory in link(map_of(walk, np.full(78, -25.0)))) == [60, 78]
    assert len(link(map_of(walk))) == 2
    two_standing = np.r_[np.full(30, -70.0), np.full(18, np.nan), np.full(30, 30.0)]
    assert len(link(map_of(two_standing, np.full(78, -25.0)))) == 3
