import json
import os
import subprocess
import sys

import pytest

import agent
from agent.apart import reply_to
from earwitness import ask
from soundscene.errors import InputError, ModelError
from soundscene.io.files import write_scene
from tests.tracks import scene, track

WALK = scene(track("male speech", 40, (4, 1)))
QUESTION = "did the speaker move closer?"
PROJECT = f"""
import sys, agent, prompts, earwitness
answer = earwitness.ask("walk.json", {QUESTION!r}, reasoner="builtin")
assert agent.is_mine and prompts.is_mine and "torch" not in sys.modules
print(answer.model_dump_json())
"""


def test_a_project_with_its_own_agent_and_prompts_gets_the_same_answer(tmp_path):
    write_scene(WALK, tmp_path / "walk.json")
    for name in ("agent", "prompts"):
        (tmp_path / f"{name}.py").write_text("is_mine = True")
    path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    printed = subprocess.check_output(
        [sys.executable, "-c", PROJECT], cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}
    )
    expected = agent.ask(WALK, QUESTION, reasoner="builtin")
    assert expected.answer == "Yes"
    assert json.loads(printed) == expected.model_dump(mode="json")


def test_an_error_keeps_its_kind_and_words():
    with pytest.raises(ModelError, match=f"No Ollama server answers at {os.environ['OLLAMA_HOST']}"):
        ask(WALK, QUESTION, reasoner="ollama", llm="any", timeout_s=5)


def test_what_cannot_be_passed_on_is_refused():
    with pytest.raises(InputError, match="name of an Ollama model"):
        ask(WALK, QUESTION, llm=object())
    with open(__file__, "rb") as file, pytest.raises(InputError, match="Give a path"):
        ask(file, QUESTION)
    assert "no keyword reasner" in reply_to((WALK, QUESTION), {"reasner": "builtin"})["message"]
