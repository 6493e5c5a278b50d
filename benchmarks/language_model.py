"""What a language model makes of questions on saved scenes: as the agent with the parser off, and as `paper`.

python benchmarks/language_model.py QUESTIONS.jsonl CLIPS [--llm NAME] [--count 30]
"""

from functools import partial
from pathlib import Path
from random import Random

import typer

from agent.benchmark.batch import Clips
from agent.benchmark.scoring import score
from agent.builtin import Attempt
from agent.llm import agent, paper
from agent.llm.chat import Chat
from agent.llm.server import DEFAULT_LLM, Ollama
from earwitness.options import ListenOptions
from earwitness.recording import Recording
from earwitness.tools.definitions import Analysis
from soundscene.answers import CANNOT_TELL, Answer
from soundscene.descriptions import undescribed
from soundscene.errors import ModelError
from soundscene.io.question_files import read_questions

UNREAD = Attempt(Answer(answer=CANNOT_TELL, explanation="The parser is off.", reasoner="builtin"), understood=False)


def main(questions: Path, clips: Path, llm: str = DEFAULT_LLM, count: int = 30) -> None:
    answerable = [question for question in read_questions(questions) if question.answer not in (None, CANNOT_TELL)]
    served, folder = Ollama(llm).find_model(), Clips(clips)
    rows: dict[str, list[dict[str, object]]] = {"agent": [], "paper": []}
    for question in Random(0).sample(answerable, min(count, len(answerable))):
        scene = Recording(folder.find(question.clip_id)[0], ListenOptions(), None).scene
        asked = question.prompt, question.choices or ()
        reasoners = {
            "agent": partial(agent.answer, Chat(served), Analysis(scene, undescribed), *asked, UNREAD),
            "paper": partial(paper.answer, Chat(served, greedy=True), scene, *asked),
        }
        for name, answer in reasoners.items():
            try:
                predicted = answer().answer
            except ModelError:
                predicted = None
            rows[name].append(question.model_dump() | {"predicted": predicted})
    for name, answered in rows.items():
        result = score(answered)[0]
        wrong = result.committed - result.right_when_committed
        print(f"{name}: {result.right} of {result.count} right, {wrong} confidently wrong")


if __name__ == "__main__":
    typer.run(main)
