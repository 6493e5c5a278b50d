from datetime import date, datetime

import pytest

from soundscene.time_phrases import Grouping, timed

TODAY = date(2026, 3, 3)
SUNDAY_TO_TUESDAY = datetime(2026, 3, 1, 12), datetime(2026, 3, 3, 12)


def windows(phrase, extent=SUNDAY_TO_TUESDAY):
    asked = timed(f"Did the dog bark {phrase}?", TODAY)
    assert (asked.rest, asked.unread) == ("did the dog bark?", "")
    return ", ".join(f"{opens:%a %H:%M} {closes:%a %H:%M}" for opens, closes in asked.times.windows(*extent))


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("after 11 pm", "Sun 23:00 Mon 06:00, Mon 23:00 Tue 06:00"),
        ("before 7 a.m.", "Mon 00:00 Mon 07:00, Tue 00:00 Tue 07:00"),
        ("before midnight", "Sun 18:00 Mon 00:00, Mon 18:00 Tue 00:00"),
        ("between 11 and 2 am on Sunday", "Sun 23:00 Mon 02:00"),
        ("between 2 and 4pm on 2 March", "Mon 14:00 Mon 16:00"),
        ("on March 2nd, 2026 from 22:00 to 23:30", "Mon 22:00 Mon 23:30"),
        ("after 11 pm but before 1 am on 2026-03-01", "Sun 23:00 Mon 01:00"),
        ("on Sunday night after 2 am", "Mon 02:00 Mon 06:00"),
        ("on the night of March 1", "Sun 18:00 Mon 06:00"),
        ("last night", "Mon 18:00 Tue 06:00"),
        ("yesterday afternoon", "Mon 12:00 Mon 18:00"),
        ("around noon yesterday", "Mon 11:45 Mon 12:15"),
        ("in the morning", "Mon 06:00 Mon 12:00, Tue 06:00 Tue 12:00"),
        ("after 11 at night on Sunday", "Sun 23:00 Mon 06:00"),
        ("between 2 and 7 in the morning on Monday", "Mon 02:00 Mon 07:00"),
        ("on Friday", ""),
    ],
)
def test_a_phrase_gives_its_windows(phrase, expected):
    assert windows(phrase) == expected


def test_within_one_night_the_small_hours_come_after_the_evening():
    night = datetime(2026, 3, 1, 22), datetime(2026, 3, 2, 8)
    assert windows("before 11 pm", night) == "Sun 00:00 Sun 23:00"
    assert windows("after 7 am", night) == "Mon 07:00 Tue 00:00"


@pytest.mark.parametrize(
    "phrase",
    [
        "only after 11 pm",
        "before 7 am or after 11 pm",
        "more on Monday than on Tuesday",
        "except at night",
        "every night",
        "again after midnight",
        "after 11 last night",
        "since Monday",
        "after 25:00",
        "two days ago",
        "between 11 pm on Sunday and 2 am on Tuesday",
    ],
)
def test_other_words_of_time_stay_unread(phrase):
    assert timed(f"did the dog bark {phrase}?", TODAY).unread


@pytest.mark.parametrize(
    ("question", "rest", "grouping"),
    [
        ("Which night had the most knocks?", "how many knocks were there?", Grouping("night", "most")),
        ("on what day did the dog bark least?", "how many times did the dog bark?", Grouping("day", "fewest")),
        ("which recordings have a siren", "was there a siren?", Grouping("file", "any")),
        ("how many nights did the dog bark?", "did the dog bark?", Grouping("night", "tally")),
        ("how many knocks per hour?", "how many knocks?", Grouping("hour", "each")),
    ],
)
def test_a_grouping_leaves_an_ordinary_question(question, rest, grouping):
    asked = timed(question, TODAY)
    assert (asked.rest, asked.grouping, asked.unread) == (rest, grouping, "")
