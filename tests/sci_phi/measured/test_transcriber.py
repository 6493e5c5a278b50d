"""The steps around Whisper, without it."""

import numpy as np
import pytest
import torch

from earwitness.following import masking_listener
from sci_phi.measured.alignment import first_steps
from sci_phi.measured.following import Follower
from sci_phi.measured.speech import MAX_SAMPLES, HeardWord, looped_tokens
from sci_phi.measured.transcriber import Passage, passages
from sci_phi.measured.turns import Said, turns_of
from soundscene.audio import Audio
from soundscene.transcripts import Word
from tests.tracks import scene, track


def said(*onsets_s):
    return [Said(Word(text="a", onset_s=s, offset_s=s + 0.3, probability=1, doubtful=False), "en") for s in onsets_s]


def test_tokens_begin_where_the_decoder_looks():
    owners = torch.repeat_interleave(torch.tensor([10, 25, 8, 17]))
    attention = (owners == torch.arange(4)[:, None]) + torch.rand(3, 4, 60, generator=torch.manual_seed(0)) / 3
    assert first_steps(attention).tolist() == [0, 10, 35, 43]


def test_a_loop_is_cut_but_a_repeated_word_is_not():
    assert looped_tokens([9, *[1, 2] * 8]) == 14
    assert looped_tokens([9, *[1, 2] * 4]) == 0


def test_a_word_is_timed_on_the_recording_and_never_spans_a_cut():
    passage, samples = Passage(), np.zeros(6 * 1600, np.float32)
    samples[4000:4800], samples[4800:8000] = 0.1, 1
    passage.add(np.array([0, 1, 2, 70, 71, 72]), samples)
    word = passage.timed(HeardWord("here", 4000, len(samples), 0.2))
    assert (word.onset_s, word.offset_s, word.doubtful) == (7, pytest.approx(7.2, abs=0.02), True)


def test_a_turn_ends_at_a_long_pause_or_a_reply_but_not_at_an_overlap():
    walker, other = scene(track(azimuth=[0, 90], span=(0, 9)), track(azimuth=-40, span=(0, 9))).tracks
    turns = turns_of([(walker, said(0, 0.5, 1, 2.5, 4, 8)), (other, said(0.35, 1.6))])
    assert [(turn.track, turn.onset_s) for turn in turns] == [(0, 0), (1, 0.35), (1, 1.6), (0, 2.5), (0, 8)]
    assert (turns[0].azimuth_deg, turns[-1].azimuth_deg) == pytest.approx((6, 82), abs=2)


def test_a_long_talk_is_heard_once_and_in_passages_that_whisper_takes():
    tracks = scene(track(azimuth=None, distance=None, span=(0, 100)), track("music", None, None, (100, 120))).tracks
    audio = Audio(np.ones((1, 120 * 16_000), np.float32), "mono")
    ids, heard = zip(*passages(Follower(audio, tracks, masking_listener(None, "auto"))), strict=True)
    assert set(ids) == {0}
    assert max(len(passage.samples) for passage in heard) <= MAX_SAMPLES
    assert [frame for passage in heard for frame in passage.frames] == list(range(1003))
