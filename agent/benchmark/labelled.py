"""The labelled scenes below a folder."""

import logging
from collections import Counter, defaultdict
from pathlib import Path

from earwitness.inputs import SCENE_READERS, files_in
from soundscene.errors import InputError
from soundscene.records import Scene

log = logging.getLogger(__name__)


def read_labelled(folder: Path) -> dict[str, Scene]:
    """Scenes by clip_id: the file's stem, or its path where the stem is shared. Other files are named and left out."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder; name one that holds DCASE label files or scene JSON")
    by_stem: dict[str, list[Path]] = defaultdict(list)
    for path in files_in(folder):
        if path.suffix.lower() in SCENE_READERS:
            by_stem[path.stem].append(path)

    scenes, problems = {}, []
    kinds: Counter[str] = Counter()
    for stem, paths in by_stem.items():
        # `simulate` writes both; its scene has every sound, and its label file only those with a DCASE class.
        paths = [path for path in paths if path.suffix.lower() == ".json"] or paths
        for path in paths:
            clip_id = stem if len(paths) == 1 else path.relative_to(folder).with_suffix("").as_posix()
            try:
                scenes[clip_id] = SCENE_READERS[path.suffix.lower()](path)
                kinds[path.suffix.lower()] += 1
            except InputError as error:
                problems.append(error)
    if not scenes:
        example = f" ({problems[0]})" if problems else ""
        raise InputError(f"{folder} holds no DCASE label file or scene JSON that can be read{example}")
    for problem in problems:
        log.warning("Left out %s", problem)
    log.info("Labels read from: %s.", ", ".join(f"{suffix} ({count})" for suffix, count in kinds.items()))
    return scenes
