"""The published baseline: the raw numbers and the question, with no facts, tools or check."""

from collections.abc import Sequence
from functools import partial

import prompts
from agent.llm.chat import Chat
from agent.llm.prompting import scene_message
from agent.llm.replies import answer_schema, object_schema, parse_conclusion
from soundscene.answers import CANNOT_TELL, NO, YES, Answer
from soundscene.motion import Motion
from soundscene.records import Scene
from soundscene.wording import evidence

UNCHECKED = "The paper reasoner is a baseline: its answer was not checked against the measurements."


def answer(chat: Chat, scene: Scene, question: str, choices: Sequence[str] = ()) -> Answer:
    cited = [evidence(Motion.of(track), scene) for track in scene.tracks]
    if all(track.azimuth_deg is None for track in scene.tracks):
        reason = "The paper's prompt is made of positions, and none was measured in this recording."
        return Answer(answer=CANNOT_TELL, explanation=reason, evidence=cited, reasoner="paper")
    system = prompts.load("paper")
    message = scene_message(scene, question, choices, chat.room_after(system))
    schema = object_schema(analysis={"type": "string", "maxLength": 300}, answer=answer_schema(question, choices))
    reply = chat.ask(system, message, schema, partial(parse_conclusion, choices=choices))
    return Answer(
        answer=reply.answer,
        best_guess=reply.answer if reply.answer in (choices or (YES, NO)) else None,
        explanation=reply.analysis,
        evidence=cited,
        reasoner="paper",
        warnings=[UNCHECKED],
    )
