"""A model chooses the paths, so only recordings and saved scenes below the allowed folders are read."""

import os
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from soundscene.errors import InputError
from soundscene.inputs import AUDIO_SUFFIXES, SCENE_READERS, VIDEO_SUFFIXES

RECORDING_SUFFIXES = AUDIO_SUFFIXES | VIDEO_SUFFIXES
MOST_SUGGESTED = 10


class AllowedFolders:
    def __init__(self, folders: Sequence[str | Path] = ()) -> None:
        """Without any, the working directory, unless it is or holds the home folder, where some hosts start servers."""
        self.folders = [Path(folder).expanduser().resolve() for folder in folders]
        if missing := [
            given for given, path in zip(folders, self.folders, strict=True) if not (given and path.is_dir())
        ]:
            raise InputError(f"{missing[0] or 'An empty name'}: no such folder to allow; check the path")
        here = Path.cwd().resolve()
        if not folders and here != here.parent and not Path.home().resolve().is_relative_to(here):
            self.folders = [here]

    def find(self, name: str) -> Path:
        """The real file that a name leads to. A relative name is tried in each folder."""
        if not self.folders:
            raise InputError("No folder is allowed. Ask the user to allow one, with --allow DIR or allow=[DIR].")
        if "://" in name or "\0" in name or name.startswith(("\\\\", "//")):
            raise InputError(f"Only local files can be read; give a path in {self._listed()}.")
        paths = [Path(os.path.realpath(folder / os.path.expanduser(name))) for folder in self.folders]
        # The same words whether or not it exists, so that nothing is learnt about other places.
        if not (inside := [path for path in paths if self._holds(path)]):
            raise InputError(f"That is outside the allowed folders; give a bare name, or a path in {self._listed()}.")
        if not (path := next((path for path in inside if os.path.isfile(path)), None)):
            raise InputError(f"There is no such file in {self._listed()}.{self._suggestions(inside[0])}")
        if path.suffix.lower() not in RECORDING_SUFFIXES | SCENE_READERS.keys():
            raise InputError("Only audio, video, scene JSON and DCASE CSV files can be read.")
        return path

    def _holds(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self.folders)

    def _listed(self) -> str:
        return " or ".join(map(str, self.folders))

    def _suggestions(self, near: Path) -> str:
        folder = next(path for path in (near, *near.parents) if os.path.isdir(path))
        if not self._holds(folder):
            return ""
        found = (path.name for path in folder.glob("[!.]*") if path.suffix.lower() in RECORDING_SUFFIXES)
        names = sorted(islice(found, MOST_SUGGESTED))
        return f" Recordings in {folder} include: {', '.join(names)}." if names else ""
