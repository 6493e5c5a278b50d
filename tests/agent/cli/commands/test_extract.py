import soundfile
import soxr


def test_only_an_earlier_extract_is_replaced(cli, examples, tmp_path):
    voice, rate = soundfile.read(examples / "sounds" / "man.flac", 24_000)
    clip, other, link, out = (tmp_path / name for name in ("clip.wav", "other.wav", "link.wav", "out.flac"))
    for path in (clip, other):
        soundfile.write(path, soxr.resample(voice, rate, 48_000), 48_000)
    link.symlink_to(clip)
    before = clip.read_bytes()
    assert [cli("extract", clip, "--source", 0, "--out", out).status for _ in range(2)] == [0, 0]
    assert (soundfile.info(out).samplerate, soundfile.info(out).frames) == (48_000, soundfile.info(clip).frames)
    for recording, taken in [(clip, clip), (clip, link), (clip, other), (out, out), (clip, tmp_path / "a.mp3")]:
        run = cli("extract", recording, "--source", 0, "--out", taken)
        assert (run.status, len(run.err.splitlines())) == (1, 1)
    assert clip.read_bytes() == other.read_bytes() == before
