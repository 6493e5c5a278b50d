"""The allowed folders against the system's own reading of a path, in random trees of links."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from earwitness.tools.folders import AllowedFolders
from soundscene.errors import InputError

FOLDERS = ("in", "in/sub", "out", "out/sub")
LINKS = ("x", "y", "z.json")

steps = st.sampled_from(["..", "..", "in", "out", "sub", "absent", "a.json", *LINKS])
ways = st.builds(
    lambda start, middle, end: "/".join([*start, *middle, end]),
    st.sampled_from([[], [], [".."], ["{root}", "in"], ["{root}", "out"]]),
    st.lists(steps, max_size=3),
    st.just("a.json") | steps,
)
trees = st.dictionaries(st.sampled_from([f"{folder}/{link}" for folder in FOLDERS for link in LINKS]), ways)


def plant(root, links):
    for folder in FOLDERS:
        (root / folder).mkdir()
        (root / folder / "a.json").touch()
    for name, target in links.items():
        (root / name).symlink_to(target.format(root=root))


def outcome(allowed, name):
    try:
        return allowed.find(name)
    except InputError as error:
        return str(error)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(trees, st.lists(ways, min_size=1, max_size=20))
@example({"in/x": "x", "in/z.json": "../out/a.json"}, ["x/../z.json", "x/../a.json", "absent/../a.json"])
@example({"in/x": "y", "in/y": "x/../../out"}, ["x/a.json", "y/../in/a.json"])
def test_a_name_gives_the_file_inside_that_the_system_would_open_or_is_refused(links, names):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        plant(root, links)
        allowed, inside = AllowedFolders([root / "in"]), [root / "in/a.json", root / "in/sub/a.json"]
        for name in (name.format(root=root) for name in names):
            path, found = root / "in" / name, outcome(allowed, name)
            opened = next((file for file in inside if os.path.exists(path) and path.samefile(file)), None)
            if isinstance(found, Path) or (opened and ".." not in name):
                assert found == opened


def test_a_way_out_and_back_tells_nothing_of_what_is_there(tmp_path):
    plant(tmp_path, {})
    allowed = AllowedFolders([tmp_path / "in"])
    (refusal,) = {outcome(allowed, f"../{name}/../in/a.json") for name in ("out", "absent")}
    assert "outside the allowed folders" in refusal
    assert allowed.find("../in/sub/../a.json") == tmp_path / "in" / "a.json"


def test_a_folder_behind_a_loop_cannot_be_allowed(tmp_path):
    plant(tmp_path, {"in/x": "x"})
    with pytest.raises(InputError, match="no such folder"):
        AllowedFolders([tmp_path / "in/x/../../out"])
