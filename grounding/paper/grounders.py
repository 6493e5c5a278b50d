"""The three grounding models behind one frozen interface, for the paper's gate."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import nn

from audionn.weights import WEIGHTS
from grounding import model
from grounding.encoders import clap, whisper
from grounding.paper import wstag
from soundscene.errors import InputError

CLAP_PREFIX = "clap:"


class Grounder(nn.Module):
    def __init__(
        self,
        kind: str,
        network: model.Grounding | wstag.WSTAG | clap.Clap,
        prepare: Callable[[torch.Tensor], torch.Tensor],
        file: Path | None = None,
    ) -> None:
        """`prepare` turns one clip (channel, sample) into the network's input, on the CPU."""
        super().__init__()
        self.kind, self.network, self.prepare = kind, network, prepare
        self.stored = file.read_bytes() if file else b""  # The file may be replaced while a long training runs.
        self.requires_grad_(False).eval()

    def embed(self, labels: Sequence[str]) -> torch.Tensor:
        """E: (label, width)."""
        return self.network.embed(labels)

    def forward(self, prepared: torch.Tensor, embeddings: torch.Tensor) -> torch.Tensor:
        """P: a batch from `prepare`, and E, to (clip, frame, label)."""
        return self.network(prepared, embeddings)

    def fingerprint(self) -> str:
        return hashlib.sha256(self.stored).hexdigest()

    def keep_copy(self, file: Path) -> None:
        """Write what `load_grounder` needs. For CLAP that is nothing, as `kind` says where it is."""
        if self.stored:
            WEIGHTS.write(file, self.stored)


def load_grounder(kind: str, file: Path) -> Grounder:
    """`kind` is "default" or "wstag", with its weights in `file`, or "clap:" and a name or folder."""
    if kind.startswith(CLAP_PREFIX):
        return _clap_grounder(kind.removeprefix(CLAP_PREFIX))
    if kind == "wstag":
        return Grounder(kind, wstag.WSTAG.load(file), wstag.log_mel, file)
    return Grounder(kind, model.Grounding.load(file), whisper.mel_power, file)


def choose_grounder(choice: str) -> Grounder:
    """From a user's words: "default", "clap", "clap:" and a name or folder, or a folder that `train` wrote."""
    if choice == "clap" or choice.startswith(CLAP_PREFIX):
        return _clap_grounder(choice.partition(":")[2] or clap.SOURCE_MODEL)
    folder = Path(model.__file__).parent if choice == "default" else Path(choice)
    for kind, name in (("wstag", wstag.FILE_NAME), ("default", model.FILE_NAME)):
        if (folder / name).exists():
            return load_grounder(kind, folder / name)
    raise InputError(
        f"{folder} holds neither {wstag.FILE_NAME} nor {model.FILE_NAME}; "
        "--grounding takes default, clap, clap:NAME or a folder that `train` wrote."
    )


def _clap_grounder(source: str) -> Grounder:
    source = str(Path(source).resolve()) if Path(source).is_dir() else source
    network = clap.Clap(source)
    return Grounder(CLAP_PREFIX + source, network, network.features)
