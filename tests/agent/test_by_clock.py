import json
import shutil
from datetime import datetime

import pytest

import agent
from agent.builtin.answering import decide
from agent.by_clock import about_folder
from agent.cli import main
from earwitness.folder import HeardFile
from earwitness.survey import Coverage, survey
from soundscene.answers import Answer
from soundscene.errors import InputError
from soundscene.queries import parse
from soundscene.records import Clock
from tests.folders import recordings, stand_in
from tests.tracks import bouts, scene, track

HOUR_S = 3600
SUNDAY, MONDAY, TUESDAY = "20260301_220000.json", "20260302_220000.json", "20260303_120000.json"


def save(path, *tracks, hours=8):
    path.write_text(scene(*tracks, duration_s=hours * HOUR_S).model_dump_json())


def ask(source, question, *choices, **options):
    return agent.ask(source, question, choices, reasoner="builtin", **options)


@pytest.fixture
def porch(tmp_path):
    """Two nights from 22:00 to 06:00, and an hour at noon."""
    (folder := tmp_path / "porch").mkdir()
    save(folder / SUNDAY, bouts("dog", (10, 12), (4000, 4002), azimuth=60), bouts("knock", (20, 21), (30, 31)))
    save(folder / MONDAY, bouts("knock", (20, 21), (9000, 9001), (9100, 9101)), bouts("cat", (50, 52), azimuth=-60))
    save(folder / TUESDAY, bouts("knock", (0, 1), (10, 11), (20, 21), (30, 31)), hours=1)
    return folder


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Did the dog bark after 11 pm?", "Yes"),
        ("was there a cat after 11 pm?", "No"),
        ("did the dog bark between 1 and 3 am?", "No"),
        ("was there a dog and a cat in any file?", "Yes"),
        ("was there a knock but no siren?", "Yes"),
        ("was there a cat on the left?", "No"),
        ("how many knocks were there?", "9"),
        ("how many knocks were there after midnight?", "2"),
        ("how many times did the dog bark on Sunday?", "at least 2"),
        ("were there more than 8 knocks?", "Yes"),
        ("were there more than 9 knocks?", "No"),
        ("how long did the dog bark?", "about 4.0 s"),
        ("when did the dog bark?", "at 2026-03-01 22:00:10 and at 2026-03-01 23:06:40"),
        ("when was the first knock?", "at 2026-03-01 22:00:20"),
        ("when was the last knock?", "at 2026-03-03 12:00:30"),
        ("which night had the most knocks?", "the night of Monday 2026-03-02"),
        ("which night had the fewest knocks?", "the night of Sunday 2026-03-01"),
        ("which day had the most knocks?", "Tuesday 2026-03-03"),
        ("how many nights did the dog bark?", "1 of 2"),
        ("where was the cat?", "on the right"),
    ],
)
def test_a_folder_is_one_recording(porch, question, expected):
    assert ask(porch, question).answer == expected


def test_answers_name_the_file_and_the_clock(porch):
    answer = ask(porch, "did the dog bark after 11 pm?")
    assert [(item.file, item.start_s, item.clock) for item in answer.evidence] == [
        (str(porch / SUNDAY), 4000, datetime(2026, 3, 1, 23, 6, 40))
    ]
    assert SUNDAY in answer.explanation
    assert "Clock from the file's name" in answer.explanation
    assert ask(porch, "which file had the most knocks?").answer == str(porch / TUESDAY)
    assert [item.start_s for item in ask(porch, "did the dog bark after the knock?").evidence] == [4000]


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("did the dog bark between 2 and 4 pm?", "No file covers that time"),
        ("did the dog bark on Monday night?", "No file covers 2026-03-02 18:00:00 to 2026-03-02 22:00:00"),
        ("how many times did the dog bark on Monday night?", "No file covers"),
        ("were there fewer than 9 knocks at night?", "No file covers"),
        ("did the cat meow after the dog?", "within each file"),
        ("did the dog bark in every file?", '"every file"'),
        ("did the dog bark angrily after 11 pm?", '"angrily"'),
        ("did the dog bark in the first 5 seconds?", "one file"),
        ("did the dog bark after 11?", "add am or pm"),
        ("did the dog bark all the time?", "one file"),
        ("which night was the quietest?", "how often"),
        ("how many dogs were there?", "same source"),
        ("what did she say?", "one file"),
        ("was there a theremin?", "--labels"),
    ],
)
def test_what_was_not_checked_is_no_denial(porch, question, reason):
    answer = ask(porch, question)
    assert (answer.answer, reason in answer.explanation) == ("Cannot tell", True)
    assert (answer.probability or 0) < 0.8


@pytest.mark.parametrize(("name", "is_readable"), [("20260304_010000.json", False), ("shed.json", True)])
def test_a_file_that_is_left_out_spoils_only_a_denial(porch, name, is_readable):
    (porch / name).write_text((porch / MONDAY).read_text() if is_readable else "{")
    denial = ask(porch, "was there a cat after 11 pm?")
    assert (denial.answer, denial.best_guess, name in denial.explanation) == ("Cannot tell", "No", True)
    assert ask(porch, "was there no cat after 11 pm?").answer == "Cannot tell"
    assert ask(porch, "did the dog bark after 11 pm?").answer == "Yes"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('Any("dog", Than(azimuth, ">", "Top hat"))', "Yes"),
        ('Not(Any("dog", Is(events, ">", 1)))', "No"),
        ('Any("dog", Is(events, "=", 2))', "Cannot tell"),
        ('Any(Nth(Events("dog"), -1), left)', "Cannot tell"),
        ('Any("dog", right)', "Cannot tell"),
        ('When("dog", right)', "Cannot tell"),
        ('Measure("dog", events)', "2, in what could be checked"),
        ('Measure("Top hat", onset)', "about 0.0 s, in what could be checked"),
        ("Count(Where(anything, right))", "Cannot tell"),
    ],
)
def test_only_what_was_witnessed_outlasts_a_gap(query, expected):
    heard = scene(bouts("dog", (10, 12), (40, 42), azimuth=60), bouts("Top hat", (0, 1)), duration_s=60)
    file = HeardFile("a.wav", Clock(), heard)
    own = decide(heard, parse(query)).as_answer(heard, "builtin")
    assert about_folder([file], ["b.wav"], "how big is the room?", (), lambda *_: own).answer == expected


def test_words_are_sought_in_the_one_file_that_has_the_talker_and_the_anchor():
    def file(name, *labels):
        return HeardFile(name, Clock(), scene(*map(track, labels)))

    def ask_one(file, question):
        return Answer(answer=file.name, explanation="", reasoner="builtin")

    files = [file("a", "female speech"), file("b", "knock", "female speech"), file("c", "knock", "dog")]
    assert about_folder(files, [], "what did she say after the knock?", (), ask_one).answer == "b"
    several = about_folder(files, [], "what did she say?", (), ask_one)
    assert (several.answer, "a and b: each has" in several.explanation) == ("Cannot tell", True)


def test_choices_must_be_the_answer(porch):
    assert ask(porch, "which night had the most knocks?", "Sunday", "Monday").answer == "Monday"
    assert ask(porch, "how many knocks were there?", "9", "19").answer == "9"
    assert ask(porch, "how many knocks were there?", "8", "19").answer == "Cannot tell"
    assert ask(porch, "was there a siren?", "yes", "no").answer == "no"


def test_one_file_answers_by_its_clock(porch):
    file = porch / SUNDAY
    assert ask(file, "was there a knock after 11 pm?").answer == "No"
    assert ask(file, "where was the dog after 11 pm?").answer == "on the left"
    assert ask(file, "what time was the first knock?").answer == "at 2026-03-01 22:00:20"
    assert ask(file, "did the dog bark between 0:05 and 0:20?").answer == "Yes"
    assert "may be a time of day" in ask(file, "was there a knock after 23:00?").explanation

    unnamed = shutil.copy(file, porch / "shed.json")
    assert "No clock time is known" in ask(unnamed, "was there a knock after 11 pm?").explanation
    assert ask(unnamed, "was there a knock after 11 pm?", start="2026-03-01 23:00").answer == "Yes"


def test_slight_doubts_do_not_add_up_over_many_files():
    def chance(label, confidence, **fields):
        heard = scene(track(label, confidence=confidence, **fields))
        files = [HeardFile(f"{number}.wav", Clock(), heard) for number in range(300)]
        return survey(Coverage(files), parse('Any("dog", heard)')).probability

    assert chance("cat", 0.9, other_labels=["dog"]) < 0.2
    assert 0.2 < chance("dog", 0.3) < 0.5
    assert 0.9 < chance("dog", 0.9) < 1


def test_the_command_listens_once_and_takes_a_start(tmp_path, monkeypatch, capsys):
    calls, folder = stand_in(monkeypatch), recordings(tmp_path / "door", "a.wav", "b.wav")
    for question in ("did the dog bark?", "how many knocks between 23:00 and 23:01?"):
        with pytest.raises(SystemExit, match="0"):
            main(["ask", str(folder), question, "--start", "2026-03-01 22:59", "--json"])
    answer = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert (answer["answer"], len(calls)) == ("1", 2)
    assert [(item["file"], item["clock"]) for item in answer["evidence"]] == [
        (str(folder / "b.wav"), "2026-03-01T23:00:20")
    ]


def test_a_language_model_reads_no_folder(porch):
    with pytest.raises(InputError, match="one recording"):
        agent.ask(porch, "did the dog bark?", reasoner="ollama")
