import io
from datetime import datetime

import numpy as np
import pytest
import soundfile

from earwitness import EarwitnessError, describe, listen
from earwitness.watching import watch
from soundscene.audio import SAMPLE_RATE, read_audio
from soundscene.occurrences import events_of
from tests.media import piped, wav


@pytest.fixture(scope="module")
def voice(examples):
    """A man who speaks for five seconds."""
    return read_audio(examples / "speak_up.flac").samples


def silence(seconds):
    return np.zeros((2, seconds * SAMPLE_RATE))


@pytest.fixture
def stream(tmp_path):
    return lambda *parts: piped(wav(tmp_path / "stream.wav", np.hstack(parts)).read_bytes())


def test_a_sound_that_spans_several_steps_is_the_one_event_that_listen_finds(voice, stream):
    (live,) = watch(stream(voice), start=datetime(2026, 3, 1, 22))
    (listed,) = events_of(listen(stream(voice)), start=datetime(2026, 3, 1, 22))
    assert (live.label, live.file, live.track) == (listed.label, None, 0)
    assert (live.onset_s, live.offset_s) == pytest.approx((listed.onset_s, listed.offset_s), abs=0.3)
    assert live.azimuth_deg == pytest.approx(listed.azimuth_deg, abs=5)
    assert abs(live.clock - listed.clock).total_seconds() <= 0.3


def test_an_event_comes_before_the_stream_goes_on_and_its_source_keeps_its_number(voice, stream, monkeypatch):
    from dsast.live_events import LiveEvents

    steps, hear = [], LiveEvents.hear

    def note(self, audio, start, stop, is_last):
        steps.append((stop / 10, audio is not None))
        return hear(self, audio, start, stop, is_last)

    monkeypatch.setattr(LiveEvents, "hear", note)
    part = voice[:, : 2 * SAMPLE_RATE]
    events = watch(stream(part, silence(100), part))
    first = next(events)
    assert steps[-1][0] - first.offset_s <= 5
    (second,) = events
    assert (second.track, second.onset_s) == (first.track, pytest.approx(first.onset_s + 102, abs=0.5))
    assert not any(is_heard for at_s, is_heard in steps if 8 < at_s < 102)


def test_a_sound_that_never_pauses_comes_in_parts(voice, stream, monkeypatch):
    monkeypatch.setattr("dsast.live_tracks.LONGEST_FRAMES", 30)
    first, second = watch(stream(voice[:1], voice[:1, : 2 * SAMPLE_RATE]))
    assert first.track == second.track
    assert 0 <= second.onset_s - first.offset_s < 1


@pytest.mark.parametrize(("gains", "warning"), [([1, 0], "right channel is silent"), ([1, 1], "identical")])
def test_channels_without_direction_give_no_place_and_one_warning(voice, stream, caplog, gains, warning):
    (event,) = watch(stream(np.outer(gains, voice[0])))
    assert (event.label, event.azimuth_deg, event.distance_m) == ("male speech", None, None)
    assert caplog.text.count(warning) == 1


def test_unmarked_fuma_gives_no_direction(examples, stream):
    w, y, z, x = read_audio(examples / "behind.flac").span(0, 30)
    assert {event.azimuth_deg for event in watch(stream(np.stack([w / 2**0.5, x, y, z])))} == {None}


def test_a_source_that_fails_loses_no_event(voice, stream):
    class Unplugged:
        def read(self, size):
            if content := whole.read(size):
                return content
            raise OSError(5, "Input/output error")

    whole, heard = stream(voice[:1, :SAMPLE_RATE]), []
    with pytest.raises(EarwitnessError, match=r"the stream: cannot be read \(Input/output error\)"):
        heard.extend(watch(Unplugged()))
    assert [event.label for event in heard] == ["male speech"]


@pytest.mark.parametrize("verb", [listen, describe, lambda source: list(watch(source))])
@pytest.mark.parametrize(
    ("source", "message"),
    [
        (lambda: io.StringIO("RIFF"), '"rb"'),
        (lambda: piped(b""), "empty|nothing came"),
        (lambda: piped(b"not a sound" * 1000), "not audio"),
    ],
)
def test_a_bad_stream_gets_one_clear_error(verb, source, message):
    with pytest.raises(EarwitnessError, match=message):
        verb(source())


def test_watch_refuses_an_array_before_it_is_iterated():
    with pytest.raises(EarwitnessError, match="binary file object"):
        watch(silence(1))


def test_a_finished_file_names_itself(voice, tmp_path):
    soundfile.write(path := tmp_path / "door.flac", voice[0, :SAMPLE_RATE], SAMPLE_RATE)
    assert [event.file for event in watch(path, wait_s=0)] == [str(path)]
