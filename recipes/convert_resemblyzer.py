"""Write the speaker encoder of Resemblyzer's wheel as a voice encoder, for `train --start`.

python -m recipes.convert_resemblyzer WHEEL FOLDER
"""

import pickle
import sys
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any

import torch

from grounding import voice

HEADER_PICKLES = 3


class _TensorsOnly(pickle.Unpickler):
    """torch.load reads a checkpoint this old only by running whatever code it names."""

    def find_class(self, module: str, name: str) -> Any:
        return {"OrderedDict": OrderedDict, "FloatStorage": None, "_rebuild_tensor_v2": lambda *view: view[:4]}[name]

    def persistent_load(self, storage: Any) -> Any:
        return storage[2]


def read_checkpoint(file: IO[bytes]) -> dict[str, torch.Tensor]:
    *_, checkpoint, keys = (_TensorsOnly(file).load() for _ in range(HEADER_PICKLES + 2))
    storages = {
        key: torch.frombuffer(bytearray(file.read(4 * int.from_bytes(file.read(8), "little"))), dtype=torch.float32)
        for key in keys
    }
    return {
        name: storages[key].as_strided(shape, strides, offset)
        for name, (key, offset, shape, strides) in checkpoint["model_state"].items()
    }


if __name__ == "__main__":
    wheel, folder = map(Path, sys.argv[1:])
    with zipfile.ZipFile(wheel) as archive, archive.open("resemblyzer/pretrained.pt") as stored:
        pretrained = read_checkpoint(stored)
    model = voice.VoiceEncoder(voice.Config())
    model.load_state_dict({name: pretrained.get(name, own) for name, own in model.state_dict().items()})
    model.save(folder / voice.FILE_NAME)
