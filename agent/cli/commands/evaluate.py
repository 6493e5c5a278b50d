"""`evaluate`: DCASE's scores for a folder of tracks, or Sci-Phi's for a folder of descriptions."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from agent.cli.terminal import print_table
from earwitness.inputs import files_in
from soundscene.descriptions import Description
from soundscene.errors import InputError
from soundscene.io.dcase import read_rows
from soundscene.io.files import read_description

if TYPE_CHECKING:
    from soundscene.metrics import Scores

log = logging.getLogger(__name__)


def evaluate(
    predictions: Annotated[Path, Argument(help="A folder from `listen --format dcase`, or from `describe`.")],
    references: Annotated[Path, Argument(help="A folder of true labels with the same stems.")],
    official: Annotated[bool, Option("--official", help="Copy the challenge scorer's omissions.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the scores as JSON.")] = False,
    similarity: Annotated[
        Literal["clap", "minilm"], Option(help="For descriptions: the text embedding that compares labels.")
    ] = "clap",
) -> None:
    """Score DCASE files (F, direction and distance error) or descriptions (Sci-Phi's 15 metrics)."""
    suffixes = {path.suffix.lower() for path in files_in(references)}
    suffix = ".json" if ".json" in suffixes and ".csv" not in suffixes else ".csv"
    if official and suffix == ".json":
        raise InputError(f"--official is for DCASE files, and {references} holds none.")
    said, true = _label_files(predictions, suffix), _label_files(references, suffix)
    if not said.keys() & true.keys():
        raise InputError(f"No file in {predictions} has the name of one in {references}; check both folders.")
    if missing := true.keys() - said.keys():
        log.warning(
            "%d clips have no prediction and %s.", len(missing), "are skipped" if official else "count as misses"
        )
    if surplus := said.keys() - true.keys():
        log.warning("%d predictions have no reference and are not scored.", len(surplus))
    if suffix == ".json":
        from agent.cli.description_scores import print_scores

        nothing = Description(sources=[])
        pairs = [
            (read_description(true[stem]), read_description(said[stem]) if stem in said else nothing) for stem in true
        ]
        print_scores(pairs, similarity, as_json)
        return
    scores = _score_labels(true, said, official)
    if as_json:
        print(scores.model_dump_json())
        return
    rows = [
        (
            label,
            f"{score.f:.3f}",
            _shown(score.direction_error_deg, ".1f"),
            _shown(score.relative_distance_error, ".3f"),
        )
        for label, score in {**scores.labels, "macro": scores.macro}.items()
    ]
    print_table(("Label", "F", "Direction error (deg)", "Relative distance error"), rows)


def _score_labels(true: dict[str, Path], said: dict[str, Path], official: bool) -> Scores:
    from soundscene import metrics  # SciPy is slow to import.

    paired = [said[stem] for stem in true if stem in said]
    true_all_round, said_all_round = (
        any(metrics.is_all_round(read_rows(path)) for path in paths) for paths in (true.values(), paired)
    )
    if true_all_round and not said_all_round and any(map(read_rows, paired)):
        log.warning(
            "The predictions have no back or elevation, so the references are folded onto the front. "
            "To score Ambisonics on the sphere, use `listen --format starss`."
        )
    errors_deg = metrics.spherical_errors_deg if true_all_round and said_all_round else metrics.folded_errors_deg
    clips = ((read_rows(path), read_rows(said[stem]) if stem in said else None) for stem, path in true.items())
    return metrics.score_clips(clips, official, errors_deg=errors_deg)


def _label_files(folder: Path, suffix: str) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in files_in(folder):
        if path.suffix.lower() == suffix and found.setdefault(path.stem, path) != path:
            raise InputError(f"{found[path.stem]} and {path} have one name; name a folder that holds only one of them.")
    if not found:
        raise InputError(f"{folder} is not a folder with {suffix[1:].upper()} files in it; check the path.")
    return found


def _shown(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)
