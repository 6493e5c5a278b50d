"""Marks a "Cannot tell" that is due to the wording and not to the tracks, so that another reader may try."""

from collections.abc import Sequence

from soundscene.queries import Finding
from soundscene.queries.engine import cannot_tell
from soundscene.queries.schema import Unknowable
from soundscene.records import Scene, Track


class NotUnderstood(Unknowable):
    def __init__(self, detail: str = "ask where a sound is, how it moves or when it is heard") -> None:
        super().__init__(f"the question was not understood; {detail}")


class Unread(Finding):
    """What `NotUnderstood` comes to."""


def declined(scene: Scene, reason: Unknowable, tracks: Sequence[Track] = ()) -> Finding:
    finding = cannot_tell(scene, str(reason), tracks)
    return Unread(**dict(finding)) if isinstance(reason, NotUnderstood) else finding
