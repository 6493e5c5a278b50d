from soundscene.transcripts import Transcript


def test_each_talker_has_their_own_words_and_place(cli, examples):
    run = cli("transcribe", examples / "two_talkers.flac", "--format", "json", "--whisper", "tiny")
    turns = Transcript.model_validate_json(run.out).turns
    man, woman = ([turn for turn in turns if turn.label == label] for label in ("male speech", "female speech"))
    assert "kitchen table" in man[0].text
    assert "quarter past nine" in woman[0].text
    assert man[0].azimuth_deg > 30 > woman[0].azimuth_deg


def test_saved_tracks_hold_no_words(cli, walk_up_csv):
    run = cli("transcribe", walk_up_csv)
    assert (run.status, run.out, "name the recording itself" in run.err) == (1, "", True)
