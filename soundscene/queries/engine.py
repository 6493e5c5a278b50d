"""Runs a query on a scene, and says how sure the result is and what it rests on."""

from collections.abc import Callable, Hashable, Sequence

from soundscene import thresholds
from soundscene.answers import CANNOT_TELL, NO, YES
from soundscene.motion import Motion
from soundscene.queries import shorthand
from soundscene.queries.describing import GAP_TRENDS, MAX_LISTED, words
from soundscene.queries.evaluation import Evaluation
from soundscene.queries.explaining import MAX_EVIDENCE, explained, names_of
from soundscene.queries.language import LITERAL, Node, parse
from soundscene.queries.pairs import gap_trend, read_pair
from soundscene.queries.polls import odds, poll
from soundscene.queries.schema import Finding, Moment, PairQuantity, Query, Unknowable, Window
from soundscene.queries.worlds import Heard, World
from soundscene.records import Scene, Track
from soundscene.wording import evidence, listed, name_of, sentence, times

TOO_NOISY = "the tracks' noise leaves that open"

_PRESENCE = frozenset({"heard", "Not", "And", "Or", "During", "Among"})


def run(scene: Scene, query: Query | Node | str) -> Finding:
    """Answer one query: a tree, its text, or a record. What the tracks cannot decide comes back as "Cannot tell"."""
    tree = query if isinstance(query, Node) else parse(query) if isinstance(query, str) else shorthand.tree_of(query)
    heard = Heard(scene, premises(tree))
    evaluation = Evaluation(World(heard))
    if tree.kind == "truth":
        return _truth(heard, evaluation, tree)
    try:
        finding = _OPEN[tree.kind](evaluation, tree)
    except Unknowable as reason:
        return explained(evaluation, tree, CANNOT_TELL, because(reason))
    if tree.kind in ("sounds", "words") and not _is_settled(
        heard, lambda drawn: _outcome(drawn, tree), _outcome(evaluation, tree)
    ):
        return explained(evaluation, tree, CANNOT_TELL, sentence(f"{TOO_NOISY}; the likeliest is: {finding.answer}"))
    return finding


def holds(scene: Scene, tree: Node) -> bool | None:
    """A yes-or-no query on the tracks as they stand, with no probability and no words."""
    try:
        return Evaluation(World(Heard(scene))).truth(tree)
    except Unknowable:
        return None


def chance_of(heard: Heard, tree: Node) -> tuple[float, str]:
    """That a yes-or-no query holds, and why some draws could not say."""
    (chance, _), why_not = odds(heard, lambda world: [Evaluation(world).truth(tree)], (True, False), [tree])
    return chance, why_not


def premises(tree: Node) -> set[str]:
    """The names that a query takes for granted. "Did the dog move?" does so, and "did a dog bark?" does not."""
    asks_if_there = tree.name in ("Any", "Both", "Where", "When", "Only") and _asks_presence(tree.arguments[-1])
    if asks_if_there or tree.name in ("Count", "Among"):
        anchors = (node for node in tree.walk() if node.kind == "time" and node is not tree)
        return {name for anchor in anchors for name in anchor.names}
    if tree.name == LITERAL:
        return set(tree.names) if tree.kind == "sounds" else set()
    return {name for argument in tree.arguments for name in premises(argument)}


def because(reason: Exception | str) -> str:
    return sentence(str(reason)) if str(reason) else ""


def cannot_tell(scene: Scene, reason: str, tracks: Sequence[Track] = ()) -> Finding:
    """Give the reason, then what is known of `tracks`."""
    cited = [evidence(Motion.of(track), scene) for track in tracks[:MAX_EVIDENCE]]
    return Finding(answer=CANNOT_TELL, remark=sentence(reason), evidence=cited)


def measure_pair(scene: Scene, ids: tuple[int, int], quantity: PairQuantity, window: Window, moment: Moment) -> Finding:
    """A number that lies between two tracks, such as the seconds for which they overlap."""
    finding = run(scene, f"Gap({shorthand.during(f'[{ids[0]}]', window, moment)}, [{ids[1]}], {quantity})")
    return finding.model_copy(update={"track_ids": [] if finding.number is None else list(ids)})


def trend_of_pair(scene: Scene, ids: tuple[int, int], quantity: PairQuantity, window: Window) -> Finding:
    """Whether the separation or angle between two tracks shrinks (-1), stays (0) or grows (1)."""
    tree = parse(f"Describe({shorthand.during(f'And([{ids[0]}], [{ids[1]}])', window, 'overall')}, spacing)")
    evaluation = Evaluation(World(heard := Heard(scene)))

    def pair(drawn: Evaluation) -> tuple[Motion, Motion]:
        if len(sounds := drawn.sounds(tree[0])) < 2:
            raise Unknowable("they were not heard at the same time")
        return sounds[0].motion, sounds[1].motion

    try:
        trend = gap_trend(*pair(evaluation), quantity)
        if not _is_settled(heard, lambda drawn: gap_trend(*pair(drawn), quantity), trend, thresholds.SURE_ENOUGH):
            raise Unknowable(TOO_NOISY)
    except Unknowable as reason:
        return explained(evaluation, tree, CANNOT_TELL, because(reason))
    before, after = (read_pair(*pair(evaluation), quantity, moment).text for moment in ("start", "end"))
    remark = f"The {quantity} between them goes from {before} to {after}."
    finding = explained(evaluation, tree, GAP_TRENDS[trend], remark, evaluation.sounds(tree[0]))
    return finding.model_copy(update={"number": trend})


def _asks_presence(test: Node) -> bool:
    return test.name in _PRESENCE and all(_asks_presence(part) for part in test.arguments if part.kind == "test")


def _truth(heard: Heard, evaluation: Evaluation, tree: Node) -> Finding:
    reason = ""
    try:
        evaluation.truth(tree)
    except Unknowable as doubt:
        reason = str(doubt)
    chance, why_not = chance_of(heard, tree)
    if max(chance, 1 - chance) >= thresholds.SURE_ENOUGH:
        finding = explained(evaluation, tree, YES if chance > 0.5 else NO)
        return finding.model_copy(update={"holds": chance > 0.5, "probability": chance})
    remark = because(reason or why_not) or leaning(evaluation, YES if chance > 0.5 else NO, max(chance, 1 - chance))
    return explained(evaluation, tree, CANNOT_TELL, remark).model_copy(update={"probability": chance})


def leaning(evaluation: Evaluation, guess: str, chance: float) -> str:
    """Why a guess is no answer."""
    is_unheard = "absent" in evaluation.world.notes.values()
    doubt = "It may have been missed" if is_unheard else "The tracks' noise or their labels leave that open"
    return f'{doubt}: "{guess}" has a chance of about {chance:.0%}.'


def _is_settled(
    heard: Heard, outcome: Callable[[Evaluation], Hashable], likeliest: Hashable, least: float = 0.5
) -> bool:
    """An open question is about the sounds as they were named, so only their places are in doubt."""
    result = poll(heard, lambda world: [outcome(Evaluation(world))], names_in_doubt=False)
    return result.votes[likeliest] >= least * result.draws


def _outcome(evaluation: Evaluation, tree: Node) -> Hashable:
    if tree.kind == "sounds":
        return frozenset(one.id for one in evaluation.sounds(tree))
    # A place near the edge of its zone, or a path with many parts, is still worth telling.
    return tree.name == "Order" or tree[1].name in ("place", "motion", "comparison") or words(evaluation, tree)


def _sounds(evaluation: Evaluation, tree: Node) -> Finding:
    found = evaluation.sounds(tree)
    answer = names_of(evaluation, found) or {"Top": "none", "Makers": "nobody"}.get(tree.name, "nothing")
    number = float(len(found))
    if tree.name == "Top" and found:
        answer += ", about equally" if len({one.id for one in found}) > 1 else ""
        number = found[0].read(tree[1].name).value  # type: ignore[arg-type]
    return explained(evaluation, tree, answer, found=found).model_copy(update={"holds": bool(found), "number": number})


def _number(evaluation: Evaluation, tree: Node) -> Finding:
    if not (readings := evaluation.number(tree)):
        raise Unknowable("")
    found = [one for _, one in readings if one]
    if len(readings) > 1:
        each = [
            (value.text, one and name_of(one.motion.track, evaluation.scene)) for value, one in readings[:MAX_LISTED]
        ]
        return explained(evaluation, tree, listed([f"{text} for {name}" for text, name in each]), found=found)
    value = readings[0][0]
    if tree.name == "Count" and not any(node.name == "Events" for node in tree.walk()):
        found = evaluation.sounds(tree[0])
    finding = explained(evaluation, tree, f"about {value.text}" if value.unit else value.text, found=found)
    return finding.model_copy(update={"number": value.value})


def _time(evaluation: Evaluation, tree: Node) -> Finding:
    spans = evaluation.spans(evaluation.time(tree))
    group = evaluation.sounds(tree[0]) if tree.name == "When" else []
    finding = explained(
        evaluation, tree, times(spans) or "never", found=[one for one in group if evaluation.when(tree[1], one, group)]
    )
    if not spans:
        return finding.model_copy(update={"holds": False})
    start_s, end_s = max(spans, key=lambda span: span[1] - span[0])
    end_s = min(end_s, evaluation.scene.duration_s)
    return finding.model_copy(update={"holds": True, "span_s": (start_s, end_s), "number": (start_s + end_s) / 2})


def _words(evaluation: Evaluation, tree: Node) -> Finding:
    return explained(evaluation, tree, words(evaluation, tree), found=evaluation.sounds(tree[0]))


_OPEN: dict[str, Callable[[Evaluation, Node], Finding]] = {
    "sounds": _sounds,
    "number": _number,
    "time": _time,
    "words": _words,
}
