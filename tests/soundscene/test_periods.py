from datetime import date, datetime, time, timedelta

import pytest

from soundscene.errors import InputError
from soundscene.occurrences import Event
from soundscene.periods import Period, moment_of, start_of


def event(clock=None):
    """From 10 s to 12 s."""
    return Event(track=0, label="dog", confidence=1, onset_s=10, offset_s=12, clock=clock)


@pytest.mark.parametrize(
    ("when", "moment"),
    [
        ("90", 90),
        ("1.5 s", 1.5),
        ("1h30m", 5400),
        ("5 min", 300),
        (timedelta(minutes=2), 120),
        ("7:05", time(7, 5)),
        ("11 PM", time(23)),
        ("12.30 a.m.", time(0, 30)),
        ("noon", time(12)),
        (date(2026, 3, 1), datetime(2026, 3, 1)),
        ("2026-03-01 11pm", datetime(2026, 3, 1, 23)),
        ("2026-03-01T23:00Z", datetime.fromisoformat("2026-03-01T23:00+00:00")),
    ],
)
def test_times_as_people_type_them(when, moment):
    assert moment_of(when) == moment


@pytest.mark.parametrize("when", ["", "soon", "-3", -3, float("nan"), "25:00", "13pm", "23h30", "01/03/2026", [1]])
def test_what_is_no_time_is_refused(when):
    with pytest.raises(InputError, match="is not a time"):
        moment_of(when)


@pytest.mark.parametrize("when", ["23:00", "2026-03-01", "90", date(2026, 3, 1), "9999-12-31 23:59"])
def test_a_start_needs_a_date_and_a_time(when):
    with pytest.raises(InputError, match="a date and a time"):
        start_of(when)


@pytest.mark.parametrize(
    ("after", "before", "clock", "holds"),
    [
        (11.9, None, None, True),
        (12, None, None, False),
        (None, 10, None, False),
        (0, 10.1, None, True),
        ("11pm", None, "2026-03-02T01:00", True),
        ("11pm", None, "2026-03-02T06:00", False),
        ("11pm", None, "2026-03-01T22:59:59", True),
        ("11pm", None, "2026-03-01T22:59:58", False),
        ("11pm", None, "2026-03-01T23:30-08:00", True),
        ("11pm", None, None, False),
        ("9:00", None, "2026-03-01T23:59", True),
        ("9:00", None, "2026-03-02T01:00", False),
        (None, "6am", "2026-03-02T01:00", True),
        (None, "6am", "2026-03-01T23:00", False),
        ("2026-03-01 23:00", "7:00", "2026-03-02T06:30", True),
        ("2026-03-01 23:00", "7:00", "2026-03-03T06:30", False),
        ("23:00", "2026-03-02 07:00", "2026-03-01T23:30+01:00", True),
        ("2026-03-01T23:00Z", None, "2026-03-01T23:30+01:00", False),
        (None, "2026-03-01", None, False),
    ],
)
def test_an_event_counts_if_any_of_it_is_within(after, before, clock, holds):
    assert Period.of(after, before).holds(event(clock)) == holds


@pytest.mark.parametrize(
    ("after", "before"), [(5, 5), ("2026-03-02", "2026-03-01"), ("23:00", 90), ("23:00+01:00", None)]
)
def test_periods_that_mean_nothing_are_refused(after, before):
    with pytest.raises(InputError):
        Period.of(after, before)
