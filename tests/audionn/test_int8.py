import numpy as np

from audionn.int8 import dequantise, quantise


def test_each_row_keeps_its_own_precision():
    weight = (np.random.default_rng(0).normal(size=(3, 4, 5)) * np.reshape([0, 1e-4, 50], (3, 1, 1))).astype(np.float32)
    stored = quantise("weight", weight, ".scale") | {"bias": np.ones(3, np.float16)}
    restored = dequantise(stored, ".scale")
    assert stored["weight"].dtype == np.int8
    assert {name: values.dtype for name, values in restored.items()} == {"weight": np.float32, "bias": np.float32}
    assert (np.abs(restored["weight"] - weight).max((1, 2)) <= np.abs(weight).max((1, 2)) / 250).all()
