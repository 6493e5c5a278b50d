"""What an answer rests on, in words."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from soundscene.queries import naming
from soundscene.queries.evaluation import TIMINGS, Evaluation
from soundscene.queries.language import LITERAL, Node
from soundscene.queries.naming import NOT_LISTENED_FOR
from soundscene.queries.phrases import agreeing, is_own_sound, noun, say
from soundscene.queries.quantities import title
from soundscene.queries.schema import MAX_CITED, Finding, Unknowable
from soundscene.queries.stretches import Stretch
from soundscene.wording import evidence, listed, name_of, sentence

MAX_EVIDENCE = 50

_OF_TIME = frozenset(
    {*TIMINGS, "heard", "starts", "stops", "pauses", "alone", "overlaps", "ends_before", "starts_after", "inside",
     "covers", "followed_by", "preceded_by", "overlap", "silence", "lag", "timing"}
)  # fmt: skip


def explained(
    evaluation: Evaluation, query: Node, answer: str, remark: str = "", found: Iterable[Stretch] | None = None
) -> Finding:
    """After `evaluation` has run the query. `found` are the sounds that are the answer, if not those that passed."""
    scene, notes = evaluation.scene, evaluation.world.notes
    passed = {one.id: one for one in (evaluation.found.values() if found is None else found)}
    cited = {**passed, **evaluation.cited} if found is None else {**evaluation.cited, **passed}
    cited = dict(sorted(cited.items(), key=lambda item: item[0] not in passed))
    if not cited and not notes and not query.names:
        cited = {motion.track.id: Stretch(motion) for motion in evaluation.world.sources()}
    words = (
        node
        for node in query.walk()
        if not node.arguments and node.kind in ("test", "quantity", "relation", "gap", "aspect")
    )
    only_times = all(node.name in _OF_TIME for node in words)
    remarks = [*_names(evaluation), *_disowned(evaluation, query), remark, _figures(evaluation)]
    if not scene.tracks and not notes:
        remarks.append("No sound was heard.")
    if query.name == "Any" and 0 < len(passed) < len(evaluation.cited) and not only_times and len(query.names) == 1:
        remarks.append(f"That holds for {names_of(evaluation, passed.values())} only.")
    return Finding(
        answer=answer,
        remark=" ".join(filter(None, remarks)),
        track_ids=list(passed),
        evidence=[evidence(one.motion, scene, only_times) for one in list(cited.values())[:MAX_EVIDENCE]],
        checked="" if NOT_LISTENED_FOR in remark else _checked(query),
    )


def names_of(evaluation: Evaluation, sounds: Iterable[Stretch], most: int = MAX_EVIDENCE) -> str:
    tracks = list({one.id: one.motion.track for one in sounds}.values())
    more = [f"{len(tracks) - most} more"] if len(tracks) > most else []
    return listed([*(name_of(track, evaluation.scene) for track in tracks[:most]), *more])


def _names(evaluation: Evaluation) -> list[str]:
    """What became of the names that have no track of their own."""
    world, remarks = evaluation.world, []
    # "Baby" and "crying baby" are one absence.
    by_kind = {naming.kinds_named(name): noun(name) for name, note in reversed(world.notes.items()) if note == "absent"}
    absent = list(reversed(by_kind.values()))
    if absent:
        remarks.append(sentence(agreeing(f"no {' or '.join(absent[:MAX_CITED])}", "was heard")))
    for name in (name for name, note in world.notes.items() if note == "taken"):
        remarks.append(f'Taking "{name}" to mean {name_of(world.named(name)[0].track, world.scene)}.')
    return remarks


def _disowned(evaluation: Evaluation, query: Node) -> list[str]:
    """The man did not laugh, though somebody did."""
    remarks = []
    for by in dict.fromkeys(node for node in query.walk() if node.name == "By" and not is_own_sound(node)):
        heard = naming.match(evaluation.scene, str(by[0].value))
        with suppress(Unknowable):
            if heard.certain and evaluation.sounds(by[1]) and not evaluation.sounds(by):
                made = name_of(heard.tracks[0], evaluation.scene if len(heard.tracks) == 1 else None)
                remarks.append(sentence(f"{made} did not come from {names_of(evaluation, evaluation.sounds(by[1]))}"))
    return remarks


def _figures(evaluation: Evaluation) -> str:
    """The numbers that were compared."""
    quantities = list(dict.fromkeys(quantity for _, quantity in evaluation.compared))
    tracks = {track.id: track for track in evaluation.scene.tracks}
    if len(quantities) != 1 or quantities[0] in ("onset", "offset") or len(evaluation.compared) > MAX_CITED:
        return ""
    each = [
        f"{value.text} for {name_of(tracks[id], evaluation.scene)}" for (id, _), value in evaluation.compared.items()
    ]
    return sentence(f"{title(quantities[0])}: {listed(each)}")


def _checked(query: Node) -> str:
    """Nothing for a query so plain that its evidence restates it."""
    if query.arguments and is_own_sound(query[0]):
        query = replace(query, arguments=(query[0][1], *query.arguments[1:]))
    is_plain = query.arguments and query[0].name == LITERAL and naming.normalise(str(query[0].value)) != ""
    is_plain = is_plain or query.name == "Describe"
    if not query.arguments or (is_plain and not any(argument.arguments for argument in query.arguments)):
        return ""
    if query.name == "Where" and query[0].name in ("anything", "And"):
        which = "sound" if query[0].name == "anything" else f"of {say(query[0])}"
        return f"Checked which {which} {say(query[1])}."
    if query.name == "Top":
        return f"Checked {say(query).replace('the sound that', 'which sound', 1).replace('whichever', 'which', 1)}."
    return f"Checked {'whether ' if query.kind == 'truth' else ''}{say(query)}."
