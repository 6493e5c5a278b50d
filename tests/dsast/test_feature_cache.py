import pytest
import torch

from dsast import feature_cache
from dsast.model import Localization


@pytest.mark.parametrize(("most_bytes", "kept"), [(10**6, 8), (0, feature_cache.IN_MEMORY + 1)])
def test_windows_come_back_as_they_were_until_the_file_is_full(monkeypatch, most_bytes, kept):
    monkeypatch.setattr(feature_cache, "MAX_BYTES", most_bytes)
    store = feature_cache.FeatureCache()
    for start in range(8):
        store.put(
            start, Localization(*(torch.full((2, 3), start + part / 8) for part in range(len(Localization._fields))))
        )
    found = [store.get(start) for start in reversed(range(8))][::-1]
    assert [one.tokens[0, 0].item() for one in found[:kept]] == [start + 3 / 8 for start in range(kept)]
    assert found[kept:] == [None] * (8 - kept)
