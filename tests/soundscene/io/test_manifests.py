import shutil

import pytest

from grounding.paper.training.captions import read_clip_texts
from soundscene.errors import InputError
from soundscene.io.manifests import manifest_rows
from soundscene.simulator.sounds import COLUMNS, read_bank

HEADER = "path,kind,label,split\n"
CLEAN = HEADER + "man.flac,event,male speech,train\nwoman.flac,event,female speech,train\nman.flac,background,hum,train"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("woman.flac", ".\\woman.flac"),
        "sep=;\r" + CLEAN.replace(",", ";").replace("\n", "\r"),
        CLEAN.replace("woman", HEADER + "woman"),
        CLEAN.replace("female speech,train", "female speech,Train"),
        CLEAN.replace("female speech,train", "female speech,train\N{NO-BREAK SPACE}"),
        CLEAN.replace("background", " Background "),
        CLEAN.replace("female speech", "Female  Speech"),
        CLEAN.replace(HEADER, HEADER.upper()),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";"),
        f"```csv\n{CLEAN}\n```\n",
        CLEAN.replace("event", "Event.").replace("hum,train", "hum,train."),
        "Sounds, by split\n\n" + CLEAN.replace(",", "\t").replace("\n", "\r\n\t\t\r\n"),
    ],
)
def test_every_reader_keeps_every_row_however_it_is_typed(manifest, tmp_path, text, encoding):
    shutil.copytree(manifest.parent, tmp_path, dirs_exist_ok=True)
    (tmp_path / "index.csv").write_text(text, encoding=encoding, newline="")
    bank, clips = read_bank(tmp_path / "index.csv", "train"), read_clip_texts(tmp_path / "index.csv", "train")
    assert (list(bank.events), bank.background_labels) == (["male speech", "female speech"], ["hum"])
    assert [clip.labels for clip in clips.values()] == [{"male speech"}, {"female speech"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "\na.wav,event,dog,training", "line 3 has the split 'training'"),
        (HEADER + "a.wav,event,dog,train,a, b", "line 2 has more cells"),
        (HEADER + 'a.wav,event,"dog,train\nb.wav,event,dog,train', "line 2 is not CSV"),
        ("Split," + HEADER, "more than one column 'split'"),
    ],
)
def test_a_row_that_cannot_be_read_is_never_dropped(text, message):
    with pytest.raises(InputError, match=message):
        list(manifest_rows(text, COLUMNS))
