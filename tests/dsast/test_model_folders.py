import json
import shutil

import pytest
import torch
from safetensors.torch import save_file

import earwitness
from audionn.weights import read_weights
from dsast.features import Features, spatial_features
from dsast.listener import SHIPPED, Listener
from dsast.model import CompactDSAST
from grounding.model import Config, Grounding
from soundscene.errors import ModelError


def save_in_format_1(name, folder):
    tensors, settings = read_weights(SHIPPED[name])
    later = ("steered_in.", "refiner.", "refined.", "map_detail_in.")
    kept = {key: tensor.half() for key, tensor in tensors.items() if not key.startswith(later)}
    save_file(kept, folder / name, {"earwitness": json.dumps(settings | {"format_version": 1})})


def test_a_dsast_in_the_first_format_ignores_the_maps_that_it_never_had(tmp_path):
    save_in_format_1("dsast.safetensors", tmp_path)
    model = CompactDSAST.load(tmp_path / "dsast.safetensors")
    features = Features.stack([spatial_features(torch.randn(2, 8000))])

    def outputs(features):
        localization = model.localize(features)
        estimates = model.estimate(localization, torch.tensor([0]), torch.zeros(1, 5), torch.ones(1, 5))
        return localization.direction_logits, estimates.log_distance

    torch.testing.assert_close(outputs(features), outputs(features._replace(srp=torch.rand_like(features.srp))))


def test_a_grounding_in_the_first_format_names_tracks_by_itself(tmp_path, examples):
    save_in_format_1("grounding.safetensors", tmp_path)
    assert Listener(tmp_path).recogniser is None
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


def test_the_shipped_weights_fit_in_30_mb(examples):
    files = [*SHIPPED.values(), examples.parent / "agent" / "builtin" / "parser.safetensors"]
    assert sum(file.stat().st_size for file in files) < 30e6
