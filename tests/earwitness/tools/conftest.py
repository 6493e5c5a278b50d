import pytest

from earwitness.tools import make_tools
from tests.tracks import bouts, scene


@pytest.fixture
def allowed(tmp_path):
    (tmp_path / "allowed").mkdir()
    return tmp_path / "allowed"


@pytest.fixture
def tools(allowed):
    """Makes the tools with some options, and gives the function that calls one by name."""

    def make(*more_folders, **options):
        by_name = {tool.name: tool for tool in make_tools([allowed, *more_folders], **options)}
        return lambda name, **arguments: by_name[name].invoke(arguments)

    return make


@pytest.fixture
def listened(monkeypatch):
    """In place of the models: two barks, a knock and each label that is asked for. Gives each file's name."""
    names = []

    def listen(path, *, labels, **_):
        names.append(path.name)
        asked = (bouts(label, (50, 51)) for label in labels)
        return scene(bouts("dog", (1, 2), (40, 41), azimuth=60), bouts("knock", (20, 21)), *asked, duration_s=60)

    monkeypatch.setattr("earwitness.tools.analyses.listen", listen)
    return names
