"""Scenes as files for other programs, in a folder where no result overwrites another file."""

import logging
from pathlib import Path
from typing import Literal

from agent.cli.terminal import one_line
from earwitness.fingerprints import digest
from soundscene.geometry import FRAMES_PER_S
from soundscene.io.dcase import fits_labels, format_labels
from soundscene.io.journal import Journal
from soundscene.io.writing import free_path, write_file
from soundscene.records import Scene

Format = Literal["json", "dcase", "starss", "audacity"]

SUFFIXES = {"json": ".json", "dcase": ".csv", "starss": ".csv", "audacity": ".txt"}

log = logging.getLogger(__name__)


def format_scene(scene: Scene, output_format: Format) -> str:
    if output_format == "json":
        return scene.model_dump_json() + "\n"
    if output_format == "audacity":
        # The id comes first, so that a spreadsheet never takes a label for a formula.
        return "".join(
            f"{track.time_s[0]:.1f}\t{track.time_s[-1] + 1 / FRAMES_PER_S:.1f}\t"
            f"track {track.id}: {one_line(track.label)}\n"
            for track in scene.tracks
        )
    if left_out := [track.label for track in scene.tracks if not fits_labels(track)]:
        log.warning("Left out for want of a DCASE class or a direction (JSON keeps them): %s.", ", ".join(left_out))
    return format_labels(scene, all_round=output_format == "starss")


class ResultFolder:
    """Remembers which input each result came from, so that only that input's next result replaces it."""

    def __init__(self, folder: Path, suffix: str, kind: str = "") -> None:
        """Results of different `kind`s never replace each other."""
        self._folder, self._suffix, self._kind = folder, suffix, kind
        self._journal = Journal(folder / ".earwitness")
        self._names: dict[str, list[str]] = {}
        for name, entry in self._journal.entries.items():
            self._names.setdefault(entry["input"], []).append(name)

    def finished(self, source: Path, fingerprint: str) -> Path | None:
        """The result of this very input and fingerprint, if there is one."""
        entries = self._journal.entries
        return next(
            (path for path in self._results_of(source) if entries[path.name]["fingerprint"] == fingerprint), None
        )

    def save(self, source: Path, fingerprint: str, text: str) -> Path:
        replaceable = [path for path in self._results_of(source) if not self._was_edited(path)]
        path = replaceable[0] if replaceable else free_path(self._folder, source.stem, self._suffix)
        owner = self._owner(source)
        write_file(path, text)
        self._names.setdefault(owner, []).append(path.name)
        self._journal.record(path.name, {"input": owner, "fingerprint": fingerprint, "content": digest(text.encode())})
        return path

    def _results_of(self, source: Path) -> list[Path]:
        owner = self._owner(source)
        names = [name for name in self._names.get(owner, []) if self._journal.entries[name]["input"] == owner]
        return [self._folder / name for name in names if name.endswith(self._suffix) and (self._folder / name).exists()]

    def _was_edited(self, path: Path) -> bool:
        """People correct labels in place. A journal with no record of the content cannot show that."""
        written = self._journal.entries[path.name].get("content")
        return written is not None and written != digest(path.read_bytes())

    def _owner(self, source: Path) -> str:
        return self._kind + digest(str(source.resolve()))
