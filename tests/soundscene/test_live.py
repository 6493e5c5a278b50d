import gzip
import io
import os
import struct
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile

from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE, read_audio
from soundscene.errors import InputError
from soundscene.io.channel_check import Verdict
from soundscene.io.channels import Selection
from soundscene.live import live_audio
from tests.media import chunk, ixml, mux, piped, wav


@pytest.fixture(scope="module")
def pair():
    """Five seconds."""
    return np.array([[1, 0.5], [0.5, 1]]) @ np.random.default_rng(0).normal(0, 0.05, (2, 5 * SAMPLE_RATE))


def stretches(file, wait_s=0, stop=None):
    with live_audio(file, Selection(), wait_s, stop or threading.Event()) as live:
        yield from live.stretches(150, 50)


def assert_same_sound(recent, path):
    whole = read_audio(path)
    assert (recent.is_last, recent.stop, recent.audio.layout) == (True, whole.frames, whole.layout)
    assert np.allclose(recent.audio.samples, whole.span(0, whole.frames), atol=1e-3)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.wav", "pcm_s16le"),
        ("a.flac", "flac"),
        ("a.ogg", "flac"),
        ("a.mka", "pcm_s16le"),
        ("a.ts", "mp2"),
        ("a.aac", "aac"),
        ("a.aiff", "pcm_s16be"),
        ("a.avi", "pcm_s16le"),
    ],
)
def test_a_pipe_is_heard_as_its_file_is(pair, tmp_path, name, codec):
    path = mux(tmp_path / name, (pair, "stereo"), codec=codec, rate=32_000)
    assert_same_sound(list(stretches(piped(path.read_bytes())))[-1], path)
    assert np.array_equal(read_audio(piped(path.read_bytes())).samples, read_audio(path).samples)


def test_a_whole_stream_is_read_though_its_index_comes_last(pair, tmp_path):
    path = mux(tmp_path / "a.m4a", (np.tile(pair, 3), "stereo"), codec="alac")
    assert np.array_equal(read_audio(piped(path.read_bytes())).samples, read_audio(path).samples)
    with pytest.raises(InputError, match="index"):
        list(stretches(piped(path.read_bytes())))


def test_a_file_object_is_read_from_where_it_stands_and_left_open(pair, tmp_path):
    content = wav(tmp_path / "a.wav", pair).read_bytes()
    after_a_prefix = io.BytesIO(b"prefix" + content)
    after_a_prefix.seek(6)
    for file in (after_a_prefix, gzip.open(io.BytesIO(gzip.compress(content, 1)))):  # noqa: SIM115
        assert (read_audio(file).duration_s, file.closed) == (5, False)


@pytest.mark.parametrize("trailer", [b"", chunk(b"LIST", b"loud" * 4000), chunk(b"smpl", b"loud" * 4000)])
def test_chunks_after_the_samples_are_not_sound_and_a_joined_wav_is(pair, tmp_path, trailer):
    path = wav(tmp_path / "a.wav", pair, after=trailer)
    path.write_bytes(path.read_bytes() * 2)
    assert_same_sound(list(stretches(piped(path.read_bytes())))[-1], path)


def test_track_names_are_heeded_in_a_pipe(pair, tmp_path):
    path = wav(tmp_path / "a.wav", pair, before=ixml("MixR", "MixL"))
    assert_same_sound(list(stretches(piped(path.read_bytes())))[-1], path)


@pytest.mark.parametrize("declared", [0, 6000])
def test_a_growing_wav_is_followed_past_its_stale_header_up_to_its_last_chunk(pair, tmp_path, declared):
    whole = wav(tmp_path / "whole.wav", pair, after=chunk(b"LIST", b"loud" * 4000))
    content = whole.read_bytes()
    content = content[:40] + struct.pack("<I", declared) + content[44:]
    stop, half = threading.Event(), len(content) * 3 // 4 + 1
    with (tmp_path / "a.wav").open("wb", buffering=0) as recorder, (tmp_path / "a.wav").open("rb") as file:
        threading.Timer(0.2, recorder.write, [content[:half]]).start()
        growing = stretches(file, 60, stop)
        assert 19 <= next(growing).stop < 30
        recorder.write(content[half:])
        assert next(growing).stop >= 38
        stop.set()
        assert_same_sound(list(growing)[-1], whole)


def test_a_file_that_was_finished_long_ago_is_not_waited_for(pair, tmp_path):
    os.utime(path := mux(tmp_path / "a.m4a", (pair, "stereo"), codec="alac"), (0, 0))
    with path.open("rb") as file:
        assert_same_sound(list(stretches(file, wait_s=1e6))[-1], path)


def test_stopping_ends_a_pipe_that_is_still_open_with_all_that_has_come(pair, tmp_path):
    content, stop = wav(tmp_path / "a.wav", np.tile(pair, 2)).read_bytes(), threading.Event()
    out, into = os.pipe()
    with open(out, "rb") as reader, open(into, "wb", buffering=0) as writer, ThreadPoolExecutor() as pool:
        pool.submit(writer.write, content[: len(content) // 2])
        live = stretches(reader, stop=stop)
        heard = [next(live), next(live)]
        stop.set()
        (last,) = live
    assert last.is_last
    assert heard[-1].stop <= last.stop <= 50


def test_digital_silence_gives_nothing_to_hear_even_after_an_offset(pair, tmp_path):
    path = wav(tmp_path / "a.wav", np.pad(pair[:, :48_000] + 0.01, ((0, 0), (0, 20 * 48_000))), rate=48_000)
    heard = list(stretches(piped(path.read_bytes())))
    assert heard[0].audio
    assert not any(recent.audio for recent in heard[3:])
    assert (heard[-1].start, heard[-1].stop) in ((59, 209), (60, 210))


def test_a_channel_that_dies_is_timed_from_the_start_of_the_stream(pair, tmp_path):
    samples = np.tile(pair, 5)
    samples[1, 20 * SAMPLE_RATE :] = 0
    last = list(stretches(piped(wav(tmp_path / "a.wav", samples).read_bytes())))[-1]
    assert last.audio.limits.faulty_s == ((19, 25),)


def test_one_good_check_does_not_outvote_the_bad_ones_before_it(pair, tmp_path, monkeypatch):
    bad, good = Verdict(np.eye(1, 2), "mono"), Verdict(np.eye(2), "stereo")
    verdicts, layouts = iter([bad, bad, good, good, good]), []
    monkeypatch.setattr("soundscene.live.check_channels", lambda *_: next(verdicts))
    content = wav(tmp_path / "a.wav", np.tile(pair, 2)).read_bytes()
    with live_audio(piped(content), Selection(), 0, threading.Event()) as live:
        for recent in live.stretches(150, 50):
            live.count_check()
            layouts.append(recent.audio.layout)
    assert layouts == ["mono"] * 4 + ["stereo"]


def test_what_came_before_a_fault_is_given_before_the_error(pair):
    samples = pair.copy()
    samples[0, -FRAME_SAMPLES] = np.nan
    soundfile.write(file := io.BytesIO(), samples.T, SAMPLE_RATE, "FLOAT", format="WAV")
    heard = []
    with pytest.raises(InputError, match="NaN"):
        heard.extend(stretches(piped(file.getvalue())))
    assert heard[-1].is_last
    assert heard[-1].stop >= 39


def test_separate_streams_in_a_pipe_are_refused_with_a_way_out(pair, tmp_path):
    path = mux(tmp_path / "a.mka", (pair[:1], "mono"), (pair[1:], "mono"))
    with pytest.raises(InputError, match="amerge"):
        list(stretches(piped(path.read_bytes())))
