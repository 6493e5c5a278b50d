import os

import pytest

from earwitness import cache
from earwitness.cache import SceneCache
from tests.tracks import scene, track

DOG = scene(track("dog"))


def test_only_the_owner_has_access(cache_folder, monkeypatch):
    cache_folder.mkdir(mode=0o755)
    SceneCache().put("key", DOG)
    assert [path.stat().st_mode & 0o077 for path in (cache_folder, *cache_folder.iterdir())] == [0, 0]
    monkeypatch.setattr(os, "getuid", lambda: cache_folder.stat().st_uid + 1)
    SceneCache().put("other", DOG)
    assert (SceneCache().get("key"), len(SceneCache().sizes())) == (None, 1)


@pytest.mark.parametrize("limit", ["MAX_SCENES", "MAX_BYTES"])
def test_the_least_recently_used_goes_first(monkeypatch, limit):
    scenes = SceneCache()
    for moment, key in enumerate(("used", "idle")):
        scenes.put(key, DOG)
        os.utime(next(scenes.folder.glob(f"{key}*")), (moment, moment))
    monkeypatch.setattr(cache, limit, 2 if limit == "MAX_SCENES" else sum(scenes.sizes().values()))
    scenes.get("used")
    scenes.put("new", DOG)
    assert [scenes.get(key) for key in ("used", "idle", "new")] == [DOG, None, DOG]
