"""Events as a table for people, and as text for other programs."""

import csv
import sys
from collections.abc import Callable, Sequence
from typing import Literal

from agent.cli.terminal import one_line, print_table
from soundscene.occurrences import Event
from soundscene.wording import bearing, zone

EventFormat = Literal["text", "json", "csv", "audacity"]

_FORMULA_STARTS = ("=", "+", "-", "@")


def print_events(events: Sequence[Event], output_format: EventFormat, several_files: bool) -> None:
    if output_format == "text":
        _print_table(events, several_files)
    elif output_format == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(Event.model_fields)
        writer.writerows(map(_csv_row, events))
    elif output_format == "json":
        sys.stdout.writelines(f"{event.model_dump_json(ensure_ascii=True)}\n" for event in events)
    else:
        sys.stdout.writelines(map(_audacity_label, events))


def _print_table(events: Sequence[Event], several_files: bool) -> None:
    if not events:
        return
    columns: dict[str, Callable[[Event], object]] = {
        "Clock": lambda event: f"{event.clock:%Y-%m-%d %H:%M:%S}" if event.clock else "",
        "File": lambda event: event.file if several_files else "",
        "From": lambda event: f"{event.onset_s:.1f} s",
        "To": lambda event: f"{event.offset_s:.1f} s",
        "Sound": lambda event: event.label,
        "Track": lambda event: str(event.track),
        "Sure": lambda event: f"{event.confidence:.0%}",
        "Place": _place,
    }
    filled = {heading: cell for heading, cell in columns.items() if any(map(cell, events))}
    print_table(list(filled), ([cell(event) for cell in filled.values()] for event in events))


def _place(event: Event) -> str:
    direction = "" if event.azimuth_deg is None else f"{zone(event.azimuth_deg)} ({bearing(event.azimuth_deg)})"
    distance = "" if event.distance_m is None else f"about {event.distance_m:.1f} m"
    return ", ".join(filter(None, (direction, distance)))


def _csv_row(event: Event) -> list[object]:
    # Spreadsheets read a date and time only with a space between them.
    cells = dict(event) | {"clock": event.clock and event.clock.isoformat(" ", "milliseconds")}
    return [_never_a_formula(cell) if isinstance(cell, str) else cell for cell in cells.values()]


def _never_a_formula(text: str) -> str:
    return f"'{plain}" if (plain := one_line(text)).startswith(_FORMULA_STARTS) else plain


def _audacity_label(event: Event) -> str:
    """The track comes first, so that a spreadsheet never takes a label for a formula."""
    text = ", ".join(filter(None, (one_line(event.label), _place(event))))
    return f"{event.onset_s:.1f}\t{event.offset_s:.1f}\ttrack {event.track}: {text}\n"
