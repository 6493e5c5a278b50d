"""A model chooses the paths, so only recordings and saved scenes below the allowed folders are read."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from earwitness.folder import Folder
from earwitness.inputs import AUDIO_SUFFIXES, SCENE_READERS, VIDEO_SUFFIXES
from soundscene.errors import InputError

RECORDING_SUFFIXES = AUDIO_SUFFIXES | VIDEO_SUFFIXES
MAX_SUGGESTED = 10


def real_folder(given: str | Path, purpose: str = "to allow") -> Path:
    with suppress(OSError):
        if given and (folder := Path(given).expanduser().resolve(strict=True)).is_dir():
            return folder
    raise InputError(f"{given or 'An empty name'}: no such folder {purpose}; check the path")


def _is_readable_kind(path: Path) -> bool:
    return path.suffix.lower() in RECORDING_SUFFIXES or path.suffix.lower() in SCENE_READERS


class AllowedFolders:
    def __init__(self, folders: Sequence[str | Path] = ()) -> None:
        """Without any, the working directory, unless it is or holds the home folder, where some hosts start servers."""
        self.folders = [real_folder(folder) for folder in folders]
        here = Path.cwd().resolve()
        if not folders and here != here.parent and not Path.home().resolve().is_relative_to(here):
            self.folders = [here]

    def find(self, name: str, may_be_folder: bool = False) -> Path:
        """The real file that a name leads to. A relative name is tried in each folder."""
        if not self.folders:
            raise InputError("No folder is allowed. Ask the user to allow one, with --allow DIR or allow=[DIR].")
        if "://" in name or "\0" in name or name.startswith(("\\\\", "//")):
            raise InputError(f"Only local files can be read; give a path in {self._listed()}.")
        given = [folder / os.path.expanduser(name) for folder in self.folders]
        # The same words whether or not it exists, so that nothing is learnt about other places.
        if not (inside := {path: place for path in given if (place := self._place_of(path))}):
            raise InputError(f"That is outside the allowed folders; give a bare name, or a path in {self._listed()}.")
        if not (path := next(filter(None, (self._real(path, may_be_folder) for path in inside)), None)):
            near, kind = next(iter(inside.values())), "file or folder" if may_be_folder else "file"
            raise InputError(f"There is no such {kind} in {self._listed()}.{self._suggestions(near)}")
        if not (path.is_dir() or _is_readable_kind(path)):
            raise InputError("Only audio, video, scene JSON and DCASE CSV files can be read.")
        return path

    def recordings(self, name: str) -> list[Path]:
        """The real files that a file or a folder stands for. No name stands for every allowed folder."""
        named = self.find(name or ".", may_be_folder=True)
        found: list[Path] = []
        for place in [named] if name else self.folders:
            with suppress(InputError):  # It holds none, though another may.
                found += Folder(place, cache=False).paths
        # Listing also finds links that lead out, or to other kinds of file.
        if not (paths := [real for path in found if (real := self._real(path)) and _is_readable_kind(real)]):
            raise InputError(f"There is no recording in {named if name else self._listed()}.")
        return list(dict.fromkeys(paths))

    def name_of(self, path: Path) -> str:
        """A short name by which `find` gives this real file."""
        for name in (str(path.relative_to(folder)) for folder in self.folders if path.is_relative_to(folder)):
            with suppress(InputError):
                if self.find(name, may_be_folder=True) == path:
                    return name
        return str(path)

    def _place_of(self, path: Path) -> Path | None:
        """Where in the allowed folders a path leads, whether or not a file is there. A loop of links leads nowhere."""
        turns = [step.parent for step in (path, *path.parents) if step.name == ".."]
        try:
            place, *turned_at = (Path(os.path.realpath(step, strict=os.path.ALLOW_MISSING)) for step in (path, *turns))
        except OSError, ValueError:
            return None
        # Whether a way out and back in works would tell what exists out there.
        if all(self._holds(turn) or any(turn in folder.parents for folder in self.folders) for turn in turned_at):
            return place if self._holds(place) else None
        return None

    def _real(self, path: Path, may_be_folder: bool = False) -> Path | None:
        try:
            real = path.resolve(strict=True)
        except OSError:
            return None
        return real if self._holds(real) and (real.is_file() or (may_be_folder and real.is_dir())) else None

    def _holds(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self.folders)

    def _listed(self) -> str:
        return " or ".join(map(str, self.folders))

    def _suggestions(self, near: Path) -> str:
        folder = next(path for path in (near, *near.parents) if os.path.isdir(path))
        if not self._holds(folder):
            return ""
        found = (path.name for path in folder.glob("[!.]*") if path.suffix.lower() in RECORDING_SUFFIXES)
        names = sorted(islice(found, MAX_SUGGESTED))
        return f" Recordings in {folder} include: {', '.join(names)}." if names else ""
