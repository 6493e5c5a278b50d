"""What some talkers said within some time, by the times of the words."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from soundscene.motion import Motion
from soundscene.queries.engine import premises, run
from soundscene.queries.evaluation import Evaluation
from soundscene.queries.language import Node
from soundscene.queries.schema import Finding, Unknowable
from soundscene.queries.stretches import INSTANT_S, Span
from soundscene.queries.worlds import Heard, World
from soundscene.records import Scene
from soundscene.transcripts import DOUBT_MARK, Transcript, Word, marked_text
from soundscene.wording import evidence, name_of, times

MAY_BE_MISHEARD = "The words are a machine's transcript, and may be misheard."


@dataclass(frozen=True)
class Talk:
    """Whose words are meant, and when. None stands for every talker, or for all the time."""

    ids: Collection[int] | None = None
    spans_s: Sequence[Span] | None = None
    remark: str = ""
    """What was assumed in finding them."""


def talk_meant(scene: Scene, tree: Node, mention: str, when: str) -> Talk:
    """`tree` asks when the talkers were heard, in the words `mention` and `when`."""
    test = tree[1]
    if when and not (test.name == "During" and test[0].name == "heard"):
        raise Unknowable(f'"{when.strip()}" was not understood')
    finding = run(scene, tree)
    if not finding.track_ids:
        raise Unknowable(f'nothing that was heard{when} is plainly "{mention}". {finding.remark}'.strip())
    evaluation = Evaluation(World(Heard(scene, premises(tree))))
    return Talk(finding.track_ids, evaluation.spans(evaluation.time(test[1])) if when else None, finding.remark)


def quoted(scene: Scene, transcript: Transcript, talk: Talk) -> Finding:
    """A word is where its middle is."""
    ids, spans_s = talk.ids, talk.spans_s
    reach_s = [(a, b) if a < b else (a - INSTANT_S, b + INSTANT_S) for a, b in spans_s or ()]
    said, languages = defaultdict[int, list[Word]](list), {}
    for turn in (turn for turn in transcript.turns if ids is None or turn.track in ids):
        for word in turn.words:
            if spans_s is None or any(a <= (word.onset_s + word.offset_s) / 2 < b for a, b in reach_s):
                said[turn.track].append(word)
                languages[turn.track] = turn.language
    tracks = [track for id in said for track in scene.tracks if track.id == id]
    if not tracks:
        raise Unknowable("no words could be made out" + " in that time" * (spans_s is not None))
    texts = [f'"{marked_text(said[track.id], languages[track.id])}"' for track in tracks]
    each = "; ".join(f"{name_of(track, scene)}: {text}" for track, text in zip(tracks, texts, strict=True))
    remarks = [talk.remark, MAY_BE_MISHEARD]
    if any(word.doubtful for words in said.values() for word in words):
        remarks.append(f"{DOUBT_MARK} marks a doubtful word.")
    looked_s = [(start_s, min(end_s, scene.duration_s)) for start_s, end_s in spans_s or ()]
    spoken = [(Motion.of(track), said[track.id]) for track in tracks]
    cited = [(spans_s and motion.between(words[0].onset_s, words[-1].offset_s)) or motion for motion, words in spoken]
    return Finding(
        answer=texts[0] if len(texts) == 1 else each,
        remark=" ".join(remarks).strip(),
        evidence=[evidence(motion, scene, only_times=bool(spans_s)) for motion in cited],
        track_ids=[track.id for track in tracks],
        checked=f"Checked the words {times(looked_s)}." if looked_s else "",
    )
