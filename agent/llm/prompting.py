"""A scene and a question as one JSON message that fits a token budget."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from agent.llm.chat import DOES_NOT_FIT, estimate_tokens
from soundscene.errors import ModelError
from soundscene.records import Scene, Track
from soundscene.wording import name_of, summarise

_MAX_LABEL_CHARACTERS = 80
_MIN_POINTS = 3
_MIN_RESULT_CHARACTERS = 100
_MIN_TOKENS_A_TRACK = 50
_MIN_TOKENS_A_POINT = 4
_TAG_START = re.compile(r"""<(?!=?["'])""")


def scene_message(
    scene: Scene,
    question: str,
    choices: Sequence[str],
    budget_tokens: int,
    *,
    max_points: int | None = None,
    with_facts: bool = False,
    first_ids: Collection[int] = (),
    results: Sequence[Mapping[str, Any]] = (),
) -> str:
    """Thin the tracks until the message fits; then leave out the shortest, sparing those in `first_ids`.

    As a last resort the longest results lose their ends.
    """
    ranked = sorted(scene.tracks, key=lambda track: (track.id not in first_ids, -len(track.time_s)))
    count = min(len(ranked), max(budget_tokens, 0) // _MIN_TOKENS_A_TRACK)
    longest = max((len(track.time_s) for track in ranked), default=0)
    points = max(min(max_points or longest, budget_tokens // _MIN_TOKENS_A_POINT), _MIN_POINTS)
    facts = [
        f"{name_of(track, scene)[-2 * _MAX_LABEL_CHARACTERS :]} {summarise(track)}"
        for track in ranked[:count]
        if with_facts
    ]
    characters = max((len(step["result"]) for step in results), default=0)
    while True:
        fields: dict[str, Any] = {"events": [_event(track, points) for track in ranked[:count]]}
        if count < len(ranked):
            fields["tracks_not_shown"] = len(ranked) - count
        if with_facts:
            fields |= {"facts": facts[:count], "layout": scene.layout, "duration_s": round(scene.duration_s, 1)}
        # What changes from step to step comes last, so that the server can reuse its work on the rest.
        fields["question"] = question
        steps = [{**step, "result": step["result"][:characters]} for step in results]
        fields |= {name: value for name, value in {"choices": list(choices), "results": steps}.items() if value}
        message = quoted(fields)
        if estimate_tokens(message) <= budget_tokens:
            return message
        if points > _MIN_POINTS:
            points = max(points * 2 // 3, _MIN_POINTS)
        elif count > 1:
            count = count * 3 // 4
        elif characters > _MIN_RESULT_CHARACTERS:
            characters = characters * 3 // 4
        else:
            raise ModelError(DOES_NOT_FIT)


def quoted(data: object) -> str:
    """As JSON, in which a label such as "<|im_end|>" cannot pose as the end of a turn. A query's "<" stays legible."""
    text = _TAG_START.sub(r"\\u003c", json.dumps(data, ensure_ascii=False, separators=(",", ":")))
    return text.encode(errors="replace").decode()  # A terminal in another encoding leaves surrogates.


def _event(track: Track, points: int) -> dict[str, Any]:
    """In the paper's terms, at no more than `points` evenly spread frames."""
    frames = np.linspace(0, len(track.time_s) - 1, min(points, len(track.time_s))).round().astype(int)

    def sampled(values: list[float] | None, digits: int | None) -> list[float] | None:
        return values and [round(values[frame], digits) for frame in frames]

    return {
        "Event": track.label[:_MAX_LABEL_CHARACTERS],
        "DoA": sampled(track.azimuth_deg, None),
        "Source distance": sampled(track.distance_m, 2),
        "Time frames": sampled(track.time_s, 1),
    }
