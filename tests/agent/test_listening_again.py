import json

import pytest

import agent
from soundscene.errors import ModelError
from soundscene.records import UNKNOWN_LABEL
from tests.tracks import scene, track

MAN = track("male speech", azimuth=-60)
WHERE = "where is the elephant?"


@pytest.fixture
def hears(monkeypatch):
    """Sets what the first and the second listening give. Returns the labels of each listening."""

    def script(first, second):
        asked = []

        def listen(audio, *, labels, model, device):
            asked.append(list(labels))
            if labels and isinstance(second, Exception):
                raise second
            heard = scene(MAN, *(second if labels else first))
            return heard.model_copy(update={"listened_for": [*heard.listened_for, *labels]})

        monkeypatch.setattr("earwitness.listen", listen)
        return asked

    return script


@pytest.fixture
def ask(record):
    path = record("a.wav")
    return lambda question: agent.ask(path, question, reasoner="builtin")


@pytest.mark.parametrize("name", ["elephant", "red tractor", "theremin"])
@pytest.mark.parametrize("first", [track(UNKNOWN_LABEL, 60, confidence=0.9), track("cow", 60, confidence=0.3)])
def test_a_sound_is_found_in_the_questions_words_and_cached(hears, ask, name, first):
    asked = hears([first], [track(name, 60, confidence=0.8)])
    answer = ask(f"where is the {name}?")
    assert (answer.answer, [item.label for item in answer.evidence]) == ("on the left", [name])
    assert f"in place of the {first.label}" in answer.warnings[0]
    assert ask(f"is there a {name}?").answer == "Yes"
    assert asked == [[], [name]]
    assert ask("how many sounds are there?").warnings == []


@pytest.mark.parametrize("question", [WHERE, "is there an elephant?", "is the man left of the elephant?"])
@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ([], [], "found nothing"),
        ([track("cow", 60, confidence=0.7)], [track("elephant", 60, confidence=0.8)], "resembles the cow"),
        ([track(UNKNOWN_LABEL, 60)], [track("elephant", 60, confidence=0.2)], "weak likeness"),
        ([], ModelError("MiniLM is out of reach."), "failed: MiniLM is out of reach."),
    ],
)
def test_doubt_is_neither_a_position_nor_a_no(hears, ask, question, first, second, reason):
    hears(first, second)
    answer = ask(question)
    assert answer.answer == "Cannot tell"
    assert reason in answer.explanation
    assert "elephant" not in [item.label for item in answer.evidence]


@pytest.mark.parametrize(
    "question",
    [
        "is there a dog?",
        "where is the dog?",
        "what colour is the elephant?",
        "where is track 4?",
        "did anything move in the soundscape?",
        "where is the man in the spectrogram?",
    ],
)
def test_other_questions_listen_once(hears, ask, question):
    asked = hears([], [])
    ask(question)
    assert asked == [[]]


@pytest.mark.parametrize("name", ["elephant", "theremin", "actress"])
def test_the_shipped_models_place_no_new_name_among_two_talkers(examples, name):
    answer = agent.ask(examples / "two_talkers.flac", f"where is the {name}?", reasoner="builtin")
    assert answer.answer == "Cannot tell"
    assert f'"{name}"' in answer.explanation and "failed" not in answer.explanation


@pytest.mark.parametrize("question", [WHERE, "where is the theremin?"])
def test_a_saved_scene_cannot_be_heard_again(hears, question):
    asked = hears([], [])
    assert (agent.ask(scene(MAN), question, reasoner="builtin").answer, asked) == ("Cannot tell", [])


def test_batch_listens_again_once_for_a_name_and_guards_as_ask_does(hears, cli, record, tmp_path):
    asked = hears([track(UNKNOWN_LABEL, 60)], [track("elephant", 60, confidence=0.8)])
    prompts = ["is the elephant on the left?", "is there an elephant?", "is the theremin on the left?"]
    questions, out = tmp_path / "questions.jsonl", tmp_path / "answers.jsonl"
    questions.write_text("\n".join(json.dumps({"clip_id": "a", "type": "boolean", "prompt": p}) for p in prompts))
    cli("batch", questions, "--clips", record("clips/a.wav").parent, "--out", out, "--no-cache", "--reasoner=builtin")
    assert [json.loads(line)["predicted"] for line in out.read_text().splitlines()] == ["Yes", "Yes", "Cannot tell"]
    assert asked == [[], ["elephant"], ["theremin"]]
