import struct

import numpy as np
import pytest

from soundscene.audio import SAMPLE_RATE, Audio, read_audio
from soundscene.errors import InputError
from tests.media import bext, chunk, ixml, mux, wav


@pytest.fixture(scope="module")
def tracks(clips):
    (left, right), (w, y, z, x) = clips["xy"], clips["foa"]
    return {
        **{"L": left, "R": right, "M": (left + right) / 2, "S": (left - right) / 2, "l": w + y / 2, "r": w - y / 2},
        **{"W": w, "Y": y, "Z": z, "X": x, "w": w * 0.5**0.5, "a": clips["man"][0], "b": clips["woman"][0]},
    }


def assert_same(audio, samples):
    np.testing.assert_allclose(audio.samples, samples, atol=2e-4)


@pytest.mark.parametrize(
    ("stored", "tags", "expected"),
    [
        ("abLR", ixml("Boom", "Lav 1", "MixL", "MixR"), "xy"),
        ("RaL", ixml("Right", "Anna", "Left"), "xy"),
        ("aLR", ixml("Lav L", "MIXL", "MIXR"), "xy"),
        ("RLa", ixml("Rmix", "Lmix", "Boom"), "xy"),
        ("LRab", ixml("A=L-MIX", "B=R-MIX", "C", "D"), "xy"),
        ("lrLR", ixml("Mix L", "Mix R", "ORTF_L", "ORTF_R"), "xy"),
        ("aLR", ixml("Boom", "X", "Y"), "xy"),
        ("LR", ixml("Tr1", "Tr2"), "xy"),
        ("LR", ixml("MKH 8040 A", "MKH 8040 B"), "xy"),
        ("LR", ixml("Boom", "Lav", "Lav 2"), "xy"),
        ("LR", chunk(b"iXML", b"\xff<TRACK_LIST"), "xy"),
        ("SM", ixml("Side", "Mid"), "xy"),
        ("aMS", ixml("Lav", "Boom=M-MID_SIDE", "Fig 8=S-MID_SIDE"), "xy"),
        ("MSa", bext("sTRK3=M/S Mid\r\nsTRK4=M/S Side\r\nsTRK7=Lav\r\n"), "xy"),
        ("LRab", bext("zTAKE=1\r\nzTRK1=TrL\r\nzTRK2=TrR\r\nzTRK3=Tr1\r\nzTRK4=Tr2"), "xy"),
        ("WYZXlr", ixml("Amb W", "Amb Y", "Amb Z", "Amb X", "L", "R"), "foa"),
        ("awXYZ", bext("TR1=Boom TR2=W TR3=X TR4=Y TR5=Z"), "foa"),
        ("XYZW", ixml(*"XYZW"), "foa"),
        ("WXYZ", ixml("AmbiX W", "AmbiX X", "AmbiX Y", "AmbiX Z"), "foa"),
        ("aXZYW", ixml("Lav", "ACN3", "ACN2", "ACN1", "ACN0"), "foa"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("place", ["before", "after"])
def test_named_tracks_are_found_and_decoded(tmp_path, clips, tracks, stored, tags, expected, place):
    audio = read_audio(wav(tmp_path / "a.wav", [tracks[letter] for letter in stored], **{place: tags}))
    assert_same(audio, clips[expected])
    assert bool(audio.warnings) == (stored != "LR")


@pytest.mark.parametrize(
    ("stored", "names", "cause"),
    [
        ("LR", ("Boom", "Lav"), "separate microphones (Boom, Lav)"),
        ("LR", ("Lav L", "Lav R"), "separate microphones"),
        ("LR", ("Boom=LEFT", "Radio 1=RIGHT"), "separate microphones"),
        ("LR", ("Anna", "Björn"), "separate microphones (Anna, Björn)"),
        ("WYZX", ("FLU", "FRD", "BLD", "BRU"), "A-format"),
        ("LRaMSb", ("L", "R", "C", "LFE", "Ls", "Rs"), "surround"),
    ],
)
def test_tracks_named_as_something_else_get_no_positions(tmp_path, tracks, stored, names, cause):
    samples = [tracks[letter] for letter in stored]
    audio = read_audio(wav(tmp_path / "a.wav", samples, ixml(*names)))
    assert_same(audio, [np.mean(samples, 0)])
    assert cause in audio.warnings[0]


@pytest.mark.parametrize("mask", [0b11, 0b1011])
def test_a_channel_mask_marks_a_pair_among_other_channels(tmp_path, clips, tracks, mask):
    assert_same(read_audio(wav(tmp_path / "a.wav", [tracks[letter] for letter in "LRa"], mask=mask)), clips["xy"])


def test_the_mask_of_quad_does_not_hide_ambix(tmp_path, clips):
    assert_same(read_audio(wav(tmp_path / "a.wav", clips["foa"], mask=0x33)), clips["foa"])


def test_options_overrule_the_names(tmp_path, clips, tracks):
    path = wav(tmp_path / "a.wav", [tracks[letter] for letter in "LRwXYZ"], ixml("Boom", "Lav", *"WXYZ"))
    assert read_audio(path).warnings == ("Heard channels 3, 4, 5, 6 (W, X, Y, Z) as FuMa.",)
    assert_same(read_audio(path, channels="1,2"), clips["xy"])
    assert_same(read_audio(path, channels=["lav", "Boom"]), clips["xy"][::-1])
    assert_same(read_audio(path, "stereo"), clips["xy"])
    assert_same(read_audio(path, channels="3-6"), clips["foa"])
    assert_same(read_audio(path, channels=2), clips["xy"][1:])
    assert_same(read_audio(path, "ambix"), [tracks[letter] for letter in "wXYZ"])


def test_n3d_by_option(clips):
    assert_same(Audio.from_array(clips["foa"] * [[1], *[[3**0.5]] * 3], SAMPLE_RATE, "n3d"), clips["foa"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"channels": "1,3"}, r"no one channel '3'; --channels can be 1 \(L\), 2 \(R\)"),
        ({"channels": "0"}, "no one channel"),
        ({"channels": "1,"}, "list each once"),
        ({"channels": "2-1"}, "list each once"),
        ({"channels": "1,L"}, "twice"),
        ({"channels": "1", "layout": "ms"}, "needs 2 channels but --channels gives 1"),
        ({"stream": 2}, "no audio stream 2 .* can be 1"),
        ({"stream": "first"}, "numbers from 1"),
    ],
)
def test_a_choice_that_the_file_cannot_meet(tmp_path, clips, options, message):
    with pytest.raises(InputError, match=message):
        read_audio(wav(tmp_path / "a.wav", clips["xy"], ixml("L", "R")), **options)


def streams(path, *tracks):
    return mux(path, *tracks, rate=SAMPLE_RATE, video=True)


def test_a_stream_marked_as_ambisonic_comes_before_other_streams(tmp_path, clips):
    path = streams(tmp_path / "a.mov", (clips["xy"], "stereo"), (clips["foa"][::-1], "quad"), (clips["foa"], "quad"))
    # Google's spatial audio box, in place of the last stream's list of loudspeakers.
    data, box = bytearray(path.read_bytes()), struct.pack(">I4sBBIBB5I", 36, b"SA3D", 0, 0, 1, 0, 0, 4, 0, 1, 2, 3)
    at = data.rindex(b"chan") - 4
    old = int.from_bytes(data[at : at + 4])
    for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"lpcm"):
        size_at = data.rindex(name) - 4
        data[size_at : size_at + 4] = (int.from_bytes(data[size_at : size_at + 4]) + len(box) - old).to_bytes(4)
    path.write_bytes(data[:at] + box + data[at + old :])
    assert_same(audio := read_audio(path), clips["foa"])
    assert audio.warnings == ("Heard audio stream 3 as AmbiX.",)
    assert_same(read_audio(path, stream=1), clips["xy"])
    assert_same(read_audio(path, "stereo"), clips["xy"])


def test_four_unmarked_channels_are_heard_only_if_they_are_a_sound_field(tmp_path, clips):
    pair, others = (clips["xy"], "stereo"), np.vstack([clips["head"], clips["man"], clips["woman"]])
    assert_same(read_audio(streams(tmp_path / "a.mkv", pair, (clips["foa"], "quad"))), clips["foa"])
    assert_same(read_audio(streams(tmp_path / "b.mkv", (others, "quad"), pair)), clips["xy"])


def test_a_pair_comes_before_a_mono_stream(tmp_path, clips):
    assert_same(read_audio(streams(tmp_path / "a.mkv", (clips["man"], "mono"), (clips["xy"], "stereo"))), clips["xy"])


def test_mono_streams_are_joined_by_their_labels(tmp_path, clips):
    left, right = clips["xy"][:1], clips["xy"][1:]
    by_layout = streams(tmp_path / "a.mov", (clips["man"], "mono"), (right, "FR"), (left, "FL"))
    by_title = streams(tmp_path / "a.mkv", (right, "mono", "Right"), (left, "mono", "Left"))
    by_handler = streams(tmp_path / "b.mov", (right, "mono"), (left, "mono"))
    named = (
        by_handler.read_bytes().replace(b"SoundHandler", b"Right       ", 1).replace(b"SoundHandler", b"Left        ")
    )
    by_handler.write_bytes(named)
    for path in (by_layout, by_title, by_handler, streams(tmp_path / "b.mkv", (left, "mono"), (right, "mono"))):
        assert_same(read_audio(path), clips["xy"])
    assert read_audio(by_layout).warnings == ("Heard audio streams 3, 2 as left and right.",)
    assert_same(read_audio(by_title, stream="1,2"), clips["xy"][::-1])
