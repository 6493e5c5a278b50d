"""Scenes kept in memory, so that a folder is listened to once even where nothing may be cached on disk."""

import threading
import zlib
from collections.abc import Callable

from earwitness.cache import MAX_BYTES
from soundscene.records import Scene


class SceneMemory:
    """Compressed, since a week of tracks would take gigabytes. The least recently used go first."""

    def __init__(self) -> None:
        self._packed: dict[object, bytes] = {}
        self._lock = threading.Lock()

    def scene(self, key: object, listen: Callable[[], Scene]) -> Scene:
        packed = self._packed.get(key)
        scene = Scene.model_validate_json(zlib.decompress(packed)) if packed else listen()
        packed = packed or zlib.compress(scene.model_dump_json().encode())
        with self._lock:
            self._packed.pop(key, None)
            self._packed[key] = packed
            while sum(map(len, self._packed.values())) > MAX_BYTES:
                del self._packed[next(iter(self._packed))]
        return scene
