import json

import pytest

from agent.benchmark.scoring import score

CLOSER = {"clip_id": "walk_up", "type": "boolean", "prompt": "Did the man move closer?", "answer": "Yes"}
AWAY = CLOSER | {"prompt": "Did the man move away?", "answer": "No", "category": "distance", "explanation": ["kept"]}


@pytest.fixture
def batch(cli, tmp_path, walk_up_csv):
    def run(questions, *words, out="answers.jsonl", clips=walk_up_csv.parent):
        (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, questions)))
        return cli("batch", tmp_path / "q.jsonl", "--clips", clips, "--out", tmp_path / out, *words)

    return run


def rows_in(folder):
    return [json.loads(line) for line in (folder / "answers.jsonl").read_text().splitlines()]


def test_questions_come_back_in_order_and_a_failure_is_marked(batch, tmp_path):
    run = batch([CLOSER, CLOSER | {"clip_id": "../q"}, AWAY], "--reasoner", "builtin")
    rows = rows_in(tmp_path)
    assert [row["predicted"] for row in rows] == ["Yes", None, "No"]
    assert rows[2].items() >= (AWAY | {"best_guess": "No", "probability": 1}).items()
    assert "no audio, scene or label file" in rows[1]["error"]
    assert run.status == 1
    assert "66.7%" in run.out.splitlines()[1]


def test_audio_is_preferred_to_labels_and_heard_once(batch, heard, record, tmp_path):
    record("clips/stereo_dev/dev-test-tau/walk_up.wav")
    (tmp_path / "clips" / "walk_up.mp4").touch()
    assert batch([CLOSER, AWAY], "--reasoner", "builtin").status == 0
    assert len(heard) == 1
    assert {row["clip_file"] for row in rows_in(tmp_path)} == {"stereo_dev/dev-test-tau/walk_up.wav"}
    assert not list(tmp_path.glob("*.partial"))


def test_two_recordings_with_one_stem_need_their_paths(batch, heard, record, tmp_path):
    record("clips/foa/walk_up.wav")
    record("clips/mic/walk_up.wav")
    batch([CLOSER, CLOSER | {"clip_id": "mic/walk_up"}], "--reasoner", "builtin")
    ambiguous, named = rows_in(tmp_path)
    assert "both" in ambiguous["error"]
    assert named["clip_file"] == "mic/walk_up.wav"


def test_a_server_that_dies_costs_only_the_unanswered_questions(batch, server, tmp_path):
    server.answers("No")
    assert batch([CLOSER, AWAY], "--reasoner", "ollama").status == 1
    assert [row["predicted"] for row in rows_in(tmp_path)] == ["Yes", None]
    server.answers("No")
    run = batch([CLOSER, AWAY], "--reasoner", "ollama")
    assert (run.status, len(server.chats)) == (0, 3)
    assert [row["predicted"] for row in rows_in(tmp_path)] == ["Yes", "No"]
    assert "on 1 of 2 questions" in run.out
    assert "accuracy was 50.0%" in run.out


@pytest.mark.parametrize("change", ["question", "clip", "reasoner", "model"])
def test_nothing_stale_is_resumed(batch, server, walk_up_csv, tmp_path, change):
    server.answers("Yes")
    batch([CLOSER, AWAY], "--reasoner", "ollama")
    (tmp_path / "answers.jsonl").unlink()  # As if it had been interrupted.
    server.chats.clear()
    server.answers("Yes")
    if change == "clip":
        walk_up_csv.write_text(walk_up_csv.read_text() + "\n")
    if change == "model":
        server.details["modified_at"] = "later"
    question = CLOSER | {"prompt": "Did he come closer?"} if change == "question" else CLOSER
    batch([question], "--reasoner", "paper" if change == "reasoner" else "ollama")
    assert len(server.chats) == 1


def test_auto_gives_up_on_a_dead_server_once(batch, server, tmp_path):
    server.answers("Cannot tell")
    run = batch([CLOSER | {"prompt": "他走近了吗" * times} for times in (1, 2, 3)])
    assert [row["reasoner"] for row in rows_in(tmp_path)] == ["ollama", "builtin", "builtin"]
    assert (run.status, len(server.chats), run.err.count("Using the built-in")) == (0, 2, 1)


@pytest.mark.parametrize("out", ["q.jsonl", "clips/walk_up.csv", "clips"])
def test_out_never_replaces_an_input(batch, walk_up_csv, out):
    before = walk_up_csv.read_text()
    run = batch([CLOSER], out=out)
    assert (run.status, walk_up_csv.read_text()) == (1, before)
    assert "name of a new file" in run.err


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        ("another folder", "Check --clips"),
        ("other questions", "Check the questions file"),
        ("fewer questions", "Check the questions file"),
        ("a damaged clip", "failed this time"),
        ("no server", "Ollama"),
    ],
)
def test_a_slip_never_costs_finished_answers(batch, walk_up_csv, tmp_path, slip, advice):
    batch([CLOSER, AWAY], "--reasoner", "builtin")
    before = rows_in(tmp_path)
    (tmp_path / "empty").mkdir()
    if slip == "a damaged clip":
        walk_up_csv.write_text("damaged")
    questions = {"other questions": [CLOSER, AWAY | {"prompt": "Did he leave?"}], "fewer questions": [CLOSER]}
    run = batch(
        questions.get(slip, [CLOSER, AWAY]),
        *("--reasoner", "ollama" if slip == "no server" else "builtin"),
        clips=tmp_path / ("empty" if slip == "another folder" else "clips"),
    )
    assert (run.status, rows_in(tmp_path), list(tmp_path.glob("*.partial"))) == (1, before, [])
    assert advice in run.err


def test_answers_give_way_to_new_answers_to_the_same_questions(batch, tmp_path):
    batch([CLOSER, CLOSER | {"clip_id": "mistyped"}], "--reasoner", "builtin")
    assert batch([AWAY, CLOSER | {"answer": "No"}], "--reasoner", "builtin").status == 0
    assert [(row["predicted"], row["answer"]) for row in rows_in(tmp_path)] == [("No", "No"), ("Yes", "No")]


def test_other_questions_leave_an_interrupted_runs_answers(batch, server, tmp_path):
    server.answers("Yes")
    batch([CLOSER, AWAY], "--reasoner", "ollama")
    (tmp_path / "answers.jsonl").unlink()
    assert batch([AWAY], "--reasoner", "builtin").status == 0
    server.chats.clear()
    server.answers("No")
    assert (batch([CLOSER, AWAY], "--reasoner", "ollama").status, len(server.chats)) == (0, 1)


def test_a_file_with_the_journals_name_is_left_alone(batch, tmp_path):
    (tmp_path / "answers.jsonl.partial").write_text("my notes")
    run = batch([CLOSER], "--reasoner", "builtin")
    assert (run.status, (tmp_path / "answers.jsonl.partial").read_text()) == (1, "my notes")


def test_a_second_run_takes_its_scenes_from_the_cache(batch, heard, record):
    record("clips/walk_up.wav")
    runs = [batch(questions, "--reasoner", "builtin") for questions in ([CLOSER], [CLOSER, AWAY])]
    assert ([run.status for run in runs], len(heard)) == ([0, 0], 1)


def test_the_chart_shows_each_group(batch, tmp_path):
    odd = AWAY | {"category": "$a^$", "answer": "Yes"}
    assert batch([CLOSER, odd], "--reasoner", "builtin", "--chart", tmp_path / "new" / "bars.svg").status == 0
    drawing = (tmp_path / "new" / "bars.svg").read_text()
    assert all(text in drawing for text in ("all (1 of 2)", "category: $a^$ (0 of 1)", "Blind guess"))


@pytest.mark.parametrize("problem", ["ends in", "no question comes with an answer"])
def test_a_chart_that_cannot_be_drawn_is_refused_before_the_run(batch, tmp_path, problem):
    question = CLOSER | {"answer": None} if "answer" in problem else CLOSER
    run = batch([question], "--chart", tmp_path / ("q.jsonl" if problem == "ends in" else "bars.png"))
    assert (run.status, run.err.count("\n"), (tmp_path / "answers.jsonl").exists()) == (1, 1, False)
    assert problem in run.err


def test_scores():
    rows = [CLOSER | {"predicted": "Yes"}] * 7 + [AWAY | {"predicted": "No"}, AWAY | {"predicted": "Cannot tell"}]
    rows += [AWAY | {"predicted": None}, CLOSER | {"answer": None, "predicted": "Yes"}]
    overall, distance, boolean = score(rows)
    assert (overall.count, overall.accuracy, overall.blind_accuracy, overall.cannot_tell) == (10, 0.8, 0.7, 1)
    assert overall.interval == pytest.approx((0.490, 0.943), abs=0.001)
    assert (distance.group, distance.right, boolean.group) == ("category: distance", 1, "type: boolean")


@pytest.mark.parametrize("key", ["Left", "left.", "B", "b", "(b)", "B) Left"])
def test_a_choice_may_be_keyed_by_its_letter(key):
    row = CLOSER | {"choices": ["Right", "Left"], "answer": key}
    assert [score([row | {"predicted": choice}])[0].right for choice in row["choices"]] == [0, 1]


@pytest.mark.parametrize("key", ["yes", "True", "TRUE", "y", "1"])
def test_yes_may_be_keyed_in_other_words(key):
    assert [score([CLOSER | {"answer": key, "predicted": word}])[0].right for word in ("No", "Yes")] == [0, 1]


def test_forced_choice_and_calibration():
    sure = CLOSER | {"predicted": "Yes", "best_guess": "Yes", "probability": 0.95}
    unsure = sure | {"predicted": "Cannot tell", "probability": 0.55}
    overall = score([sure, sure, sure, sure | {"answer": "No"}, unsure])[0]
    assert (overall.right_when_forced, overall.committed, overall.right_when_committed) == (4, 4, 3)
    assert overall.calibration_error == pytest.approx((4 * 0.2 + 0.45) / 5)


def test_a_boolean_question_with_alternatives_gets_a_yes_or_a_no(batch, tmp_path):
    batch([CLOSER | {"prompt": "Did the man come closer or move away?"}], "--reasoner", "builtin")
    assert [(row["predicted"], row["probability"]) for row in rows_in(tmp_path)] == [("Yes", 1)]
