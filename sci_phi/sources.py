"""From a scene's tracks to the sources that a description counts."""

from soundscene.audio import Audio
from soundscene.queries.naming import without_fragments
from soundscene.records import Scene, Track


def whole_sources(audio: Audio, scene: Scene) -> list[Track]:
    return without_fragments(scene.tracks)
