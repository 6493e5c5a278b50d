"""`events`: every occurrence in one recording or many, by sound and by time."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from math import inf
from pathlib import Path

from earwitness.folder import Folder, HeardFile, about_files
from earwitness.options import ListenOptions
from soundscene.audio import Audio
from soundscene.errors import InputError
from soundscene.io.channels import LayoutOption, Numbers
from soundscene.io.clocks import clock_in_words, with_clock
from soundscene.motion import warnings_for
from soundscene.occurrences import Event, events_of
from soundscene.periods import Period, When, start_of
from soundscene.queries.naming import ANY_SOUND, Fit, fit, labels_doing, normalise, why_not_ruled_out
from soundscene.records import UNKNOWN_LABEL, Clock, Scene
from soundscene.vocabulary import LABELS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Listing:
    events: list[Event]
    clocks: list[str]
    """Where the clock times come from, and which files have none."""
    warnings: list[str]


@dataclass(frozen=True)
class EventFilter:
    """Which occurrences are wanted. Without `sounds`, those of any sound."""

    sounds: Sequence[str] = ()
    period: Period = field(default_factory=Period)
    min_confidence: float = 0

    @classmethod
    def of(
        cls,
        sound: str | Sequence[str] | None = None,
        after: When | None = None,
        before: When | None = None,
        min_confidence: float = 0,
    ) -> EventFilter:
        sounds = [sound] if isinstance(sound, str) else list(sound or ())
        if not all(isinstance(name, str) and normalise(name) for name in sounds):
            raise InputError('A sound has no name; give one such as "dog".')
        if not 0 <= min_confidence <= 1:
            raise InputError(f"A confidence is from 0 to 1, not {min_confidence}.")
        is_any = any(normalise(name) in ANY_SOUND for name in sounds)
        names = () if is_any else [meant for name in sounds for meant in _meanings(name.strip())]
        return cls(list(dict.fromkeys(names)), Period.of(after, before), min_confidence)

    def new_labels(self, labels: Sequence[str] = ()) -> list[str]:
        """The sounds that must be listened for, since neither the built-in labels nor these cover them."""
        return [
            name for name in self.sounds if not any(fit(label, name) for label in (*LABELS, UNKNOWN_LABEL, *labels))
        ]

    def listing(self, files: Iterable[HeardFile]) -> Listing:
        """Events with a clock come first, in its order; then the others, file by file."""
        found: list[Event] = []
        clocks, warnings = defaultdict[str, list[str | None]](list), defaultdict[str, list[str | None]](list)
        has_clock = False
        for file in files:
            has_clock |= file.clock.start is not None
            tracks = [track for track in file.scene.tracks if self._wants(track.label, track.confidence)]
            own = events_of(file.scene.model_copy(update={"tracks": tracks}), file.name)
            found += (own := list(filter(self.period.holds, own)))
            clocks[clock_in_words(file.clock)].append(file.name)
            for warning in dict.fromkeys((*warnings_for(file.scene), *self._doubts(file, own))):
                warnings[warning].append(file.name)
        if self.period.needs_clock and not has_clock:
            raise InputError(f"{about_files(clocks)[0]}. Give the time in seconds, or the start with --start.")
        found.sort(key=lambda event: event.clock.timestamp() if event.clock else inf)
        return Listing(found, about_files(clocks), about_files(warnings))

    def _wants(self, label: str, confidence: float) -> bool:
        return confidence >= self.min_confidence and (not self.sounds or any(fit(label, name) for name in self.sounds))

    def _doubts(self, file: HeardFile, found: Sequence[Event]) -> Iterable[str]:
        """Why the list may hold too much or too little."""
        if self.period.needs_clock and file.clock.start is None:
            yield "Left out, since there is no clock to find those times by."
        labels = dict.fromkeys(event.label for event in found)
        for name in self.sounds:
            yield from (f'"{label}" may or may not be "{name}".' for label in labels if fit(label, name) == Fit.MAY_BE)
            if not any(fit(label, name) for label in labels) and (reason := why_not_ruled_out(file.scene, name)):
                yield f"Not ruled out: {reason}."
            elif name in file.scene.listened_for and name not in LABELS:
                yield f'"{name}" is not a built-in sound. Such a name is less sure, and is often missed.'


def events(
    source: str | Path | Sequence[str | Path] | Audio | Scene,
    sound: str | Sequence[str] | None = None,
    *,
    after: When | None = None,
    before: When | None = None,
    min_confidence: float = 0,
    start: datetime | str | None = None,
    labels: Sequence[str] = (),
    model: str | Path | None = None,
    layout: LayoutOption = "auto",
    channels: Numbers = None,
    stream: Numbers = None,
    device: str = "auto",
    cache: bool = True,
) -> list[Event]:
    """Every occurrence, in time order, in a file, a folder, a list of them, an `Audio` or a `Scene`.

    `sound` is one name or several, such as "dog" or "animal"; one that is not built in is listened for.
    `after` and `before` are seconds into each recording, times of day, or dates with times; as objects or as text.
    `start` is when the first recording began, in place of its own clock. The rest say how audio is listened to.
    A file that cannot be read is logged and passed over, unless no file can be. Warnings are logged too.
    """
    wanted = EventFilter.of(sound, after, before, min_confidence)
    options = ListenOptions(labels, Path(model) if model else None, layout, device, channels, stream)
    new_labels = wanted.new_labels(labels)
    problems: Iterable[object] = ()
    if isinstance(source, Audio | Scene):
        clock = None if start is None else Clock(start=start_of(start), source="given")
        if isinstance(source, Audio):
            options = ListenOptions([*labels, *new_labels], options.model, device=device)
        scene = options.scene_of(source)
        clock = clock or scene.clock or Clock()
        listing = wanted.listing([HeardFile(None, clock, with_clock(scene, clock))])
    else:
        folder = Folder(source, options, cache=cache, start=start)
        listing = wanted.listing(folder.heard(new_labels))
        problems = folder.failures.values()
    for problem in (*problems, *listing.warnings):
        log.warning("%s", problem)
    for origin in listing.clocks:
        log.info("%s", origin)
    return listing.events


def _meanings(name: str) -> Sequence[str]:
    """A phrase that the vocabulary has in other words, such as "a barking dog", stands for its labels."""
    is_known = any(fit(label, name) for label in LABELS)
    return (not is_known and " " in normalise(name) and labels_doing(name, "")) or [name]
