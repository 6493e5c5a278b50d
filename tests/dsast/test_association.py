import numpy as np

from dsast.association import associate, same_source_evidence
from dsast.presence import presence_evidence


def by_voice(candidates, later):
    return [same_source_evidence(earlier, later)["voice"] for earlier in candidates]


def starts(sources):
    return [[event.start for event in source.events] for source in sources]


def test_talkers_who_take_turns_get_their_turns_back(event):
    events = [event(40 * turn, 40 * turn + 30, voice=turn % 3) for turn in range(7)]
    assert starts(associate(events, by_voice)) == [[0, 120, 240], [40, 160], [80, 200]]


def test_a_voice_is_never_joined_to_another_kind_of_sound(event):
    events = [event(0, 10), event(10, 20, voice=0), event(20, 30)]
    assert starts(associate(events, lambda candidates, later: [1] * len(candidates))) == [[0, 20], [10]]


def test_a_whole_turn_is_compared_across_a_pause(event):
    compared = []

    def noting(candidates, later):
        compared.append((candidates[0].frames, later.frames))
        return by_voice(candidates, later)

    associate([event(start, start + 10, voice=0) for start in (0, 10, 100, 110, 120)], noting)
    assert compared[-1] == (20, 30)


def test_a_talker_is_found_again_after_many_others(event):
    others = [event(20 * turn, 20 * turn + 10, voice=1) for turn in range(1, 30)]
    for number, other in enumerate(others):
        other.voice_embedding = np.array([0, np.cos(number), np.sin(number)]) * 1e-12
    sources = associate([event(0, 10, voice=0), *others, event(900, 910, voice=0)], by_voice)
    assert starts(sources)[0] == [0, 900]


def test_evidence_is_the_same_in_a_mirror_and_across_the_back(event):
    def evidence(side, turn_deg):
        course = (side * np.linspace(-30, 30, 20) + turn_deg + 180) % 360 - 180
        pair = associate([event(0, 10, course[:10]), event(12, 22, course[10:])], lambda *_: [0])
        return same_source_evidence(*pair)

    plain = evidence(1, 0)
    np.testing.assert_allclose(list(evidence(-1, 0).values()), list(plain.values()), atol=1e-9)
    np.testing.assert_allclose([evidence(1, 180)[name] for name in ("jump", "apart")], [plain["jump"], plain["apart"]])


def test_an_echo_is_told_of_its_louder_twin(event):
    faint = np.full((10, 64), 0.1)
    events = [event(0, 10, 30), event(0, 10, -60, stream=1, band_power=faint), event(50, 60, stream=2)]
    _, echo, lone = presence_evidence(events)
    np.testing.assert_allclose([echo["twin"], echo["twin_louder"], lone["twin"]], [1, 10, 0], atol=1e-6)
