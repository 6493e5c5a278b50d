"""The report that `evaluate` prints for descriptions."""

import json
from collections.abc import Sequence

from agent.cli.terminal import print_table
from sci_phi.metrics import METRICS, Matching, score_descriptions
from sci_phi.similarity import SOURCE_MODELS, Embedding, label_similarity
from soundscene.descriptions import Description

MATCHINGS: dict[Matching, str] = {"tuple": "once, by TupleScore", "separate": "anew for each metric"}


def print_scores(pairs: Sequence[tuple[Description, Description]], embedding: Embedding, as_json: bool) -> None:
    similarity = label_similarity(embedding)
    scores = {matching: score_descriptions(pairs, similarity, matching) for matching in MATCHINGS}
    if as_json:
        plain = {matching: {name: one.model_dump() for name, one in own.items()} for matching, own in scores.items()}
        print(json.dumps({"similarity": SOURCE_MODELS[embedding], **plain}))
        return
    print(f"Label similarity: {SOURCE_MODELS[embedding]}")
    for matching, groups in scores.items():
        print(f"\nSources matched {MATCHINGS[matching]}")
        rows = [("scenes", "", *(str(group.scenes) for group in groups.values()))]
        for name in METRICS:
            means = (group.means[name] for group in groups.values())
            rows.append((name, str(groups["all"].compared[name]), *("-" if x is None else f"{x:.3f}" for x in means)))
        print_table(("Metric", "Compared", *groups), rows)
