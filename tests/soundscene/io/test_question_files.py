import json
import re

import pytest

from soundscene.errors import InputError
from soundscene.io.question_files import read_questions

QUESTIONS = [
    {"clip_id": "7", "type": "boolean", "prompt": "Did it move?", "answer": "Yes", "author": "me"},
    {"clip_id": "b", "type": "mcq-single", "prompt": "Where is the café?", "choices": ["Left", "Right"]},
]
LINES = "".join(json.dumps(question, ensure_ascii=False) + "\n" for question in QUESTIONS)
TABLE = """clip_id,type,prompt,choices,answer,author
7,boolean,Did it move?,,Yes,me
b,mcq-single,Where is the café?,Left|Right,,
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        LINES,
        json.dumps(QUESTIONS, indent=2),
        json.dumps({"questions": QUESTIONS}),
        "".join(f"{question!r}\n" for question in QUESTIONS),
        "# My questions\n" + LINES.replace("}", ",}").replace('"Yes"', "true"),
        re.sub('"(.*?)"', "\u201c\\1\u201d", LINES),
        LINES.replace('"Left"', '" Left"').replace("mcq-single", "MCQ").replace('"7"', '"7 "') + "\x1a",
        LINES.replace('["Left", "Right"]', '{"A": "Left", "B": "Right"}'),
        TABLE,
        TABLE.replace("\n", "\r"),
        "sep=;\r\n" + TABLE.replace(",", ";").replace("\n", ";;\r\n;;;\r\n"),
        TABLE.replace(",", "\t").replace("|", ", ").replace("clip_id", "Clip ID").replace("prompt", "Question"),
        TABLE.replace("Left|Right", '"[""Left"", ""Right""]"'),
        TABLE.replace("Left|Right", "\"['Left', 'Right']\""),
        TABLE.replace("Left|Right", '"Left\nRight"'),
        TABLE.replace("choices", "A,B").replace("|", ",").replace(",,Yes", ",,,Yes"),
        TABLE.replace("type,", "").replace("boolean,", "").replace("mcq-single,", ""),
        LINES.replace("\n", "\r\n\r\n"),
        f"```jsonl\n{LINES}```",
        f"Sure, here they are:\r\n\r\n``` json\r\n{json.dumps(QUESTIONS, indent=2)}\r\n```\r\n",
        f"Sure, here they are:\n~~~csv\n{TABLE}~~~\n",
        TABLE.replace("boolean", "Boolean."),
        LINES.replace("prompt", "Prompt").replace("boolean", "Boolean").replace('"Yes"', "true").replace('"7"', "7"),
    ],
)
def test_questions_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "q.jsonl").write_bytes(text.encode(encoding))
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
        (f"Here:\n```\n{LINES}```\nAnything else?", "line 6 is not valid JSON"),
        (TABLE.replace("boolean", "open"), "line 2 has the type 'open'; use boolean"),
        (TABLE.replace("prompt", "text"), "no column 'prompt'"),
        (TABLE.replace("Left|Right,,", "Left,Right,,me"), "line 3 has more cells"),
        (TABLE.replace("|Right", ""), "line 3.*two choices"),
    ],
)
def test_bad_questions_name_the_line(tmp_path, text, message):
    (tmp_path / "q.jsonl").write_bytes(text.encode())
    with pytest.raises(InputError, match=message):
        read_questions(tmp_path / "q.jsonl")
