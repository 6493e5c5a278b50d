import io

import av
import pytest

from soundscene.subtitles import MAX_CUE_S, formatted
from soundscene.transcripts import Transcript, Turn, Word


def turn(text, onset_s=0.0, track=0, label="male speech", azimuth_deg=40):
    """Two words a second. "keys" is doubtful."""
    words = [
        Word(
            text=word, onset_s=onset_s + at / 2, offset_s=onset_s + at / 2 + 0.4, probability=1, doubtful=word == "keys"
        )
        for at, word in enumerate(text.split(" "))
    ]
    span = {"onset_s": onset_s, "offset_s": words[-1].offset_s}
    return Turn(track=track, label=label, azimuth_deg=azimuth_deg, text=text, words=words, **span)


def played(turns, output_format):
    """Each cue's onset, length and text, as FFmpeg reads them."""
    with av.open(io.BytesIO(formatted(Transcript(turns=turns), output_format).encode())) as file:
        packets = [packet for packet in file.demux() if packet.size]
        return [(float(p.pts * p.time_base), float(p.duration * p.time_base), bytes(p).decode()) for p in packets]


def test_text_says_when_who_where_and_what_is_doubtful():
    turns = [turn("my keys are here"), turn("good", 3, 1, "female speech", None)]
    assert formatted(Transcript(turns=turns), "text").splitlines() == [
        "0.0 to 1.9 s, Man (track 0), 40° left: my keys(?) are here",
        "3.0 to 3.4 s, Woman (track 1): good",
    ]


@pytest.mark.parametrize("output_format", ["srt", "vtt"])
def test_a_long_turn_becomes_short_cues_in_order_of_time(output_format):
    cues = played([turn(" ".join(["word"] * 60), 3661.25), turn("no", 3663, 1)], output_format)
    assert [onset_s for onset_s, *_ in cues[:2]] == [3661.25, 3663]
    assert max(length_s for _, length_s, _ in cues) <= MAX_CUE_S
    assert sum(text.count("word") for *_, text in cues) == 60


@pytest.mark.parametrize("output_format", ["srt", "vtt"])
def test_speech_never_becomes_markup_or_another_cue(output_format):
    sly = turn("<i>a</i> b\n\n2\n00:00:01,000 --> 00:00:02,000", label="a >\n\n<b>voice")
    ((_, _, text),) = played([sly], output_format)
    assert not any(mark in text for mark in ("<i>", "<b>", "-->", "\n"))
    assert "00:00:02,000" in text


def test_no_words_make_a_valid_empty_file():
    assert [formatted(Transcript(turns=[]), each) for each in ("text", "srt", "vtt")] == ["", "", "WEBVTT\n\n"]
