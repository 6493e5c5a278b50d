from datetime import datetime

from soundscene.occurrences import Event, events_of
from soundscene.records import Scene, Track


def track(id, label, time_s, azimuth_deg=None, distance_m=None):
    return Track(id=id, label=label, confidence=0.9, time_s=time_s, azimuth_deg=azimuth_deg, distance_m=distance_m)


def scene(*tracks):
    return Scene(duration_s=20, layout="foa", tracks=list(tracks))


def test_a_long_silence_parts_occurrences_and_each_has_its_own_place():
    dog = track(0, "dog", [1.0, 1.1, 2.0, 9.0, 9.1], [30, 30, 30, -60, -60], [2, 2, 2, 5, 5])
    events = events_of(scene(dog, track(1, "knock", [4.0], [0], [1])))
    assert [(e.label, e.onset_s, e.offset_s, e.azimuth_deg, e.distance_m) for e in events] == [
        ("dog", 1.0, 2.1, 30, 2),
        ("knock", 4.0, 4.1, 0, 1),
        ("dog", 9.0, 9.2, -60, 5),
    ]


def test_a_sound_that_wavers_behind_is_not_put_in_front():
    (event,) = events_of(scene(track(0, "dog", [0.0, 0.1], [178, -174])))
    assert event.azimuth_deg == -178


def test_mono_has_no_place_and_no_start_gives_no_clock():
    (event,) = events_of(scene(track(0, "dog", [0.0])))
    assert (event.file, event.azimuth_deg, event.distance_m, event.clock) == (None, None, None, None)


def test_the_clock_runs_on_past_midnight_and_survives_json():
    (event,) = events_of(scene(track(0, "dog", [2.5])), "night.wav", datetime(2026, 3, 1, 23, 59, 59))
    assert event.clock == datetime(2026, 3, 2, 0, 0, 1, 500_000)
    assert '"clock":"2026-03-02T00:00:01.5' in event.model_dump_json()
    assert Event.model_validate_json(event.model_dump_json()) == event
