from collections import Counter, defaultdict
from itertools import product

import pytest

from agent.benchmark.cases import Case, nameable_tracks
from agent.benchmark.templates import CATEGORIES
from soundscene.io.dcase import write_labels
from soundscene.io.files import write_scene
from soundscene.io.question_files import read_questions
from tests.tracks import scene, track

TEMPLATES = {template.name: template for templates in CATEGORIES.values() for template in templates}
AZIMUTHS = {"left": 60, "right": -60, "front": 0, "leftward": (-50, 50), "rightward": (50, -50)}
DISTANCES = {"near": 1, "far": 5, "closer": (5, 1), "away": (1, 5), "passes": (5, 1, 5)}


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    """Each clip's name says what the man does. A telephone stays where it is."""
    folder = tmp_path_factory.mktemp("labels")
    for (way, azimuth), (reach, distance) in product(AZIMUTHS.items(), DISTANCES.items()):
        tracks = track("male speech", azimuth, distance), track("telephone", 30, 2.5)
        write_labels(scene(*tracks), folder / "metadata_dev" / "dev-test" / f"{way}_{reach}.csv")
    return folder


@pytest.fixture
def make(cli, labels, tmp_path):
    return lambda *words, folder=labels, out="q.jsonl": cli("make-benchmark", folder, "--out", tmp_path / out, *words)


def test_categories_are_equal_and_batch_takes_the_file(make, cli, labels, tmp_path):
    assert make("--questions", 40).status == 0
    assert Counter(q.category for q in read_questions(tmp_path / "q.jsonl")) == dict.fromkeys(CATEGORIES, 10)
    run = cli("batch", tmp_path / "q.jsonl", "--clips", labels, "--out", tmp_path / "a.jsonl", "--reasoner", "builtin")
    assert run.status == 0
    assert float(run.out.splitlines()[1].split()[2].rstrip("%")) > 80


def test_answers_are_true_and_balanced_even_when_cases_run_out(make, tmp_path):
    assert "of 1000 questions" in make().err
    questions = read_questions(tmp_path / "q.jsonl")
    places = defaultdict(Counter)
    for question in questions:
        places[question.template][(question.choices or ["Yes", "No"]).index(question.answer)] += 1
    assert set(places) == set(TEMPLATES)
    for name, counts in places.items():
        assert (len(counts), len(set(counts.values()))) == (len(TEMPLATES[name].answers), 1)
    assert len({(q.clip_id, q.template, frozenset(q.sounds)) for q in questions}) == len(questions)

    for question in questions:
        way, reach = question.clip_id.split("_") if "male speech" in question.sounds else ("left", "near")
        turns, ranges = way.endswith("ward"), reach not in ("near", "far")
        said_yes = {
            "leftward": way == "leftward",
            "rightward": way == "rightward",
            "crosses": turns,
            "approaches": reach == "closer",
            "recedes": reach == "away",
            "passes": reach == "passes",
            "both change": turns and ranges,
            "only direction": turns and not ranges,
        }
        if question.template in said_yes:
            assert (question.answer == "Yes") == said_yes[question.template]
        if question.template == "closer":
            assert question.answer == {"near": "The male speech", "far": "The telephone"}[reach]


def test_the_seed_fixes_the_file(make, tmp_path):
    for out, seed in (("a", 1), ("b", 1), ("c", 2)):
        make("--questions", 12, "--seed", seed, out=out)
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text() != (tmp_path / "c").read_text()


@pytest.mark.parametrize(
    ("template", "tracks"),
    [
        ("leftward", [track(azimuth=(0, 12))]),
        ("leftward", [track(azimuth=(0, 8))]),
        ("approaches", [track(distance=(4, 1, 4))]),
        ("first side", [track(azimuth=18)]),
        ("mostly direction", [track(azimuth=(0, 70), distance=(1, 3))]),
        ("closer", [track(distance=2), track("dog", distance=2.3)]),
    ],
)
def test_borderline_cases_are_not_asked(template, tracks):
    case = Case("clip", scene(*tracks), tracks)
    answer = case.answer(TEMPLATES[template])
    assert answer is None or not case.is_clear_cut(TEMPLATES[template], answer)


def test_only_sounds_that_a_name_singles_out_are_asked_about():
    labels = ("male speech", "male speech", "music", "cello", "unknown sound", "dog")
    crowded = scene(*map(track, labels), track("knock", span=(0, 0.4)))
    assert [one.label for one in nameable_tracks(crowded)] == ["dog"]


def test_a_scene_is_preferred_to_its_label_file_and_other_files_are_named(make, tmp_path):
    for name, distance in (("a", (5, 1)), ("b", (1, 5))):
        write_scene(scene(track("dog", distance=distance)), tmp_path / "set" / "scenes_dev" / f"{name}.json")
        write_labels(scene(track(distance=distance)), tmp_path / "set" / "metadata_dev" / f"{name}.csv")
    (tmp_path / "set" / "index.csv").write_text("path,label")
    run = make(folder=tmp_path / "set")
    assert (run.status, run.err.count("index.csv")) == (0, 1)
    assert {tuple(question.sounds) for question in read_questions(tmp_path / "q.jsonl")} == {("dog",)}


@pytest.mark.parametrize(
    ("folder", "words", "message"),
    [("missing", [], "no such folder"), ("empty", [], "holds no DCASE"), ("empty", ["--reword"], "ollama serve")],
)
def test_errors_are_one_line(make, tmp_path, folder, words, message):
    (tmp_path / "empty").mkdir()
    run = make(*words, folder=tmp_path / folder)
    assert (run.status, run.err.count("\n"), (tmp_path / "q.jsonl").exists()) == (1, 1, False)
    assert message in run.err


def test_out_never_replaces_a_file(make, tmp_path):
    (tmp_path / "q.jsonl").write_text("mine")
    assert (make().status, (tmp_path / "q.jsonl").read_text()) == (1, "mine")


def test_only_faithful_rewordings_are_kept_and_they_outlive_the_server(make, server, tmp_path):
    make("--questions", 4, out="plain.jsonl")
    plain = read_questions(tmp_path / "plain.jsonl")
    server.says({"question": f"Tell me: {plain[0].prompt}"})
    server.says({"question": f"Is it not so: {plain[1].prompt}"}, {"question": "Did the cat move?"})
    run = make("--questions", 4, "--reword")
    first, *rest = read_questions(tmp_path / "q.jsonl")
    assert (first.prompt, first.original_prompt) == (f"Tell me: {plain[0].prompt}", plain[0].prompt)
    assert (first.answer, first.choices, rest) == (plain[0].answer, plain[0].choices, plain[1:])
    assert (run.status, len(server.chats)) == (1, 4)
    assert "1 of the 4 questions" in run.err
