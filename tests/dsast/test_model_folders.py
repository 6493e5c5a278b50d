import shutil

import pytest

import earwitness
from dsast.listener import SHIPPED, Listener
from grounding.model import Config, Grounding
from soundscene.errors import ModelError


def test_a_grounding_without_a_recogniser_names_tracks_by_itself(tmp_path, examples):
    shutil.copy(SHIPPED["grounding.safetensors"], tmp_path)
    assert Listener(tmp_path).tagger.recogniser is None
    assert [track.label for track in earwitness.listen(examples / "walk_up.flac", model=tmp_path).tracks] == [
        "male speech"
    ]


@pytest.mark.parametrize("name", ["grounding.safetensors", "recogniser.safetensors"])
def test_another_kind_of_model_under_the_name_is_refused(tmp_path, name):
    shutil.copy(SHIPPED["dsast.safetensors"], tmp_path / name)
    with pytest.raises(ModelError, match="another kind of model"):
        Listener(tmp_path)


def test_a_recogniser_must_share_its_labels_with_grounding(tmp_path):
    Grounding(Config(["dog"])).save(tmp_path / "grounding.safetensors")
    shutil.copy(SHIPPED["recogniser.safetensors"], tmp_path)
    with pytest.raises(ModelError, match="one manifest"):
        Listener(tmp_path)


def test_the_shipped_weights_fit_in_80_mb(examples):
    files = [
        *SHIPPED.values(),
        *(file for package in ("agent", "sci_phi") for file in (examples.parent / package).rglob("*.safetensors")),
    ]
    assert sum(file.stat().st_size for file in files) < 80e6
