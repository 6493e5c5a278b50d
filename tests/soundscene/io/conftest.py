import pytest

from soundscene.audio import read_audio


@pytest.fixture(scope="session")
def clips(examples):
    """The example recordings at 16 kHz, with headroom."""
    names = {"xy": "two_talkers", "head": "walk_up", "spaced": "speak_up", "foa": "behind"}
    names |= {"man": "sounds/man", "woman": "sounds/woman"}
    return {key: read_audio(examples / f"{name}.flac").samples / 2 for key, name in names.items()}
