from itertools import permutations

import numpy as np
import pytest
import soundfile
import torch

from audionn.training.plan import Plan
from grounding.paper.grounders import choose_grounder
from grounding.paper.training.captions import CaptionedClips, read_clip_texts, split_caption
from grounding.paper.training.run import train_wstag
from soundscene.errors import InputError

PITCHES_HZ = {"hum": 300, "beep": 1200, "whistle": 3000}


def tones(*names):
    """Each named tone for 0.2 s in turn, over faint noise."""
    clock = np.arange(3200) / 16_000
    sound = np.concatenate([0.3 * np.sin(2 * np.pi * PITCHES_HZ.get(name, 0) * clock) for name in names])
    return (sound + np.random.default_rng(0).normal(0, 0.003, len(sound))).astype(np.float32)


def test_captions_without_times_teach_when_each_sound_is_heard(tmp_path, monkeypatch):
    monkeypatch.setattr("audionn.training.fit.WARM_UP_STEPS", 5)
    monkeypatch.setattr("grounding.paper.training.run.PEAK_LR", 8e-3)
    lines = ["path,caption,split"]
    for number, names in enumerate(permutations(["", *PITCHES_HZ], 2)):
        soundfile.write(tmp_path / f"{number}.wav", tones(*names), 16_000)
        lines += [f"{number}.wav,{' and '.join(sorted(names))},{split}" for split in ("train", "valid")]
    (tmp_path / "captions.csv").write_text("\n".join(lines))
    train_wstag(tmp_path / "captions.csv", tmp_path, Plan(steps=90, batch_size=6), width=32)

    grounder = choose_grounder(str(tmp_path))
    embeddings = grounder.embed([f"a {name}" for name in PITCHES_HZ])
    for order in (list(PITCHES_HZ), list(PITCHES_HZ)[::-1]):
        probabilities = grounder(grounder.prepare(torch.from_numpy(tones(*order))[None])[None], embeddings)[0]
        assert [order[frame // 2] for frame in probabilities.argmax(0)] == list(PITCHES_HZ)
        assert (probabilities.amax(0) - probabilities.amin(0) > 0.4).all()
    with pytest.raises(InputError, match='no word of "a dog"'):
        grounder.embed(["a dog"])


def test_a_caption_splits_into_its_events():
    assert split_caption("A man speaks, followed by a dog barking and wind.") == [
        "a man speaks",
        "a dog barking",
        "wind",
    ]


def test_a_parent_or_child_label_is_never_a_negative(tmp_path):
    labels = ["acoustic guitar", "music", "dog"]
    for label in labels:
        soundfile.write(tmp_path / f"{label}.wav", tones("hum"), 16_000)
    (tmp_path / "sounds.csv").write_text("path,label,split\n" + "".join(f"{x}.wav,{x},train\n" for x in labels))
    clips = read_clip_texts(tmp_path / "sounds.csv", "train")
    phrases = {phrase: label for clip in clips.values() for phrase, label in clip.phrases().items()}
    for index in (0, 1):
        _, true, false = CaptionedClips(clips, phrases, fixed=True)[index]
        assert {phrases[phrase] for phrase in true} <= {"acoustic guitar", "musical instrument", "music"}
        assert "dog" in {phrases[phrase] for phrase in false} <= {"dog", "animal"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,split\na.wav,train", "caption or label"),
        ("path,caption,split\nlost.wav,a dog,train", "lost.wav is missing"),
        ("path,caption,split\na.wav,,train", "line 2 has no caption"),
        ("path,caption,split\na.wav,a dog,test", "no clip in the split train"),
    ],
)
def test_a_bad_manifest_is_one_clear_error(tmp_path, text, message):
    soundfile.write(tmp_path / "a.wav", tones("hum"), 16_000)
    (tmp_path / "captions.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_clip_texts(tmp_path / "captions.csv", "train")
