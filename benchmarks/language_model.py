"""What a language model makes of questions on saved scenes: as the agent with the parser off, and as `paper`.

python benchmarks/language_model.py QUESTIONS.jsonl CLIPS [--llm NAME] [--reasoner agent|paper] [--no-think]
"""

import logging
import time
from pathlib import Path
from random import Random
from typing import Literal

import typer

from agent.benchmark.batch import Clips
from agent.benchmark.scoring import score
from agent.builtin import Attempt
from agent.llm import agent, paper
from agent.llm.chat import Chat
from agent.llm.server import DEFAULT_CONTEXT_TOKENS, DEFAULT_LLM, Ollama
from earwitness.options import ListenOptions
from earwitness.recording import Recording
from earwitness.tools.definitions import Analysis
from soundscene.answers import CANNOT_TELL, Answer
from soundscene.descriptions import undescribed
from soundscene.errors import ModelError
from soundscene.io.question_files import read_questions

TIMEOUT_S = 3600  # So that a slow machine does not count against the model.
UNREAD = Attempt(Answer(answer=CANNOT_TELL, explanation="The parser is off.", reasoner="builtin"), understood=False)


def main(
    questions: Path,
    clips: Path,
    llm: str = DEFAULT_LLM,
    reasoner: Literal["agent", "paper"] = "agent",
    count: int = 30,
    think: bool = True,
    context_tokens: int = DEFAULT_CONTEXT_TOKENS,
    show_reasoning: bool = False,
) -> None:
    logging.basicConfig(format="    %(message)s")
    logging.getLogger("agent.llm").setLevel(logging.DEBUG if show_reasoning else logging.WARNING)
    settings = Ollama(llm, timeout_s=TIMEOUT_S, context_tokens=context_tokens, think=think)
    chat, folder = Chat(settings.find_model(), greedy=reasoner == "paper"), Clips(clips)
    answerable = [question for question in read_questions(questions) if question.answer not in (None, CANNOT_TELL)]
    drawn = Random(0).sample(answerable, min(count, len(answerable)))
    rows = []
    # In this order the server reads each scene once.
    for question in sorted(drawn, key=lambda question: question.clip_id):
        scene = Recording(folder.find(question.clip_id)[0], ListenOptions(), None).scene
        asked, began = (question.prompt, question.choices or ()), time.monotonic()
        try:
            if reasoner == "paper":
                answer = paper.answer(chat, scene, *asked)
            else:
                answer = agent.answer(chat, Analysis(scene, undescribed), *asked, UNREAD)
            predicted, detail = answer.answer, answer.query or answer.explanation
        except ModelError as error:
            predicted, detail = None, str(error)
        rows.append(question.model_dump() | {"predicted": predicted})
        result = score(rows)[0]
        wrong = result.committed - result.right_when_committed
        print(
            f"{question.prompt} | key: {question.answer} | got: {predicted} | {detail} | "
            f"{time.monotonic() - began:.0f} s | {result.right} of {result.count} right, {wrong} confidently wrong",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
