import json

import pytest

from soundscene.errors import InputError
from soundscene.io.question_files import read_questions

QUESTIONS = [
    {"clip_id": "7", "type": "boolean", "prompt": "Did it move?", "answer": "Yes", "Author": "me"},
    {"clip_id": "b", "type": "mcq-single", "prompt": "Where is the café?", "choices": ["Left", "Right"]},
]
LINES = "".join(json.dumps(question, ensure_ascii=False) + "\n" for question in QUESTIONS)


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        json.dumps(QUESTIONS, indent=2),
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        LINES.replace("prompt", "Prompt").replace("boolean", "Boolean").replace('"Yes"', "true").replace('"7"', "7"),
    ],
)
def test_questions_as_people_save_them(tmp_path, text):
    (tmp_path / "q.jsonl").write_bytes(text.encode())
    assert [question.model_dump(exclude_unset=True) for question in read_questions(tmp_path / "q.jsonl")] == QUESTIONS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LINES + '{"clip_id": "c", "ty', "line 3 is not valid JSON"),
        (LINES + '\n{"clip_id": "c", "type": "boolean"}', "line 4: prompt"),
        (LINES.replace("Did it move?", " "), "line 1: the prompt is empty"),
        (LINES.replace(', "Right"', ""), "line 2.*two choices"),
        ('"Did it move?"', "line 1 is not a JSON object"),
        ("[]", "no questions"),
    ],
)
def test_bad_questions_name_the_line(tmp_path, text, message):
    (tmp_path / "q.jsonl").write_bytes(text.encode())
    with pytest.raises(InputError, match=message):
        read_questions(tmp_path / "q.jsonl")
