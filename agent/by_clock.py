"""Questions about a folder or a time of day. The parser reads what is left once the words of time are taken out."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from agent import builtin
from agent.builtin.answering import Verdict, without_grounds
from agent.builtin.narration import topic_of
from agent.builtin.words import options_of
from earwitness.evidence import query_of
from earwitness.folder import HeardFile, about_files
from earwitness.survey import Coverage, NeedsOneFile, survey, unsure
from earwitness.survey.coverage import Part
from earwitness.survey.gaps import finds_nothing, is_witnessed
from soundscene.answers import CANNOT_TELL, NO, YES, Answer
from soundscene.motion import warnings_for
from soundscene.queries import Finding, Node, naming
from soundscene.records import Scene
from soundscene.thresholds import SURE_ENOUGH
from soundscene.time_phrases import Grouping, TimedQuestion, Times, bare_times, timed

type AskOne = Callable[[HeardFile, str], Answer]
"""Answers a question about one file, in which times are seconds."""

_NO_CLOCK = "No clock time is known, so that time of day cannot be found; give the start with --start."
_ONE_FILE = "That can be asked only of one file; name the file, or a time that lies within one."
_SOURCES_APART = "Nothing shows whether two files hold the same source; ask how many times it was heard."
_EITHER = '"{}" may be a time of day or a time into the recording; add am or pm, or give it in seconds.'
_ANYWHERE = re.compile(
    r" (?:in|across) (?:any (?:file|recording|clip)|(?:any of )?the(?:se)? (?:file|recording|clip)s"
    r"|th(?:e|is) folder)\b",
    re.IGNORECASE,
)
_SOME_FILES = re.compile(r"(?:\w+ )?(?:file|(?<!the )recording|clip|folder)s?\b|\brecordings\b", re.IGNORECASE)
_BARE_HOUR = re.compile(r"\b(?:after|before|until|since|around|at) \d\d?(?: o.?clock)?(?=\W*$)", re.IGNORECASE)
_WHAT_TIME = re.compile(r"\bwhat time\b", re.IGNORECASE)


def about_recording(file: Callable[[], HeardFile], question: str, choices: Sequence[str], ask: AskOne) -> Answer | None:
    """None for a question that has no need of the clock."""
    asked, bare = _timed(question, bare_is_clock=False), bare_times(question)
    is_timed = asked.times is not None or (asked.grouping is not None and asked.grouping.unit != "file")
    if not (is_timed or bare or _WHAT_TIME.search(question)):
        return None
    heard = file()
    if not is_timed and not heard.clock.start:
        return None
    if bare and not is_timed:
        asked = _timed(question, bare_is_clock=True)
        offsets_s = [sum(int(n) * 60**at for at, n in enumerate(reversed(text.split(":")))) for text in bare]
        if min(offsets_s) <= heard.scene.duration_s:
            spans_s = [span for part in Coverage([heard], (), asked.times).parts for span in part.spans_s]
            is_within = bare[0].index(":") == 2 and any(span != (0, heard.scene.duration_s) for span in spans_s)
            return _declined(_EITHER.format(bare[0]), question, choices) if is_within else None
    return _answer([heard], (), asked, choices, ask)


def about_folder(
    files: Sequence[HeardFile], unread: Sequence[str], question: str, choices: Sequence[str], ask: AskOne
) -> Answer:
    asked = _timed(_ANYWHERE.sub("", question), bare_is_clock=True)
    if len(files) > 1 and not topic_of(asked.rest) and (hour := _BARE_HOUR.search(asked.rest)):
        return _declined(f'"{hour[0]}" could be morning or evening; add am or pm.', question, choices)
    if len(files) > 1 and (some := _SOME_FILES.search(asked.rest)):  # The parser would pass over these words.
        asked = replace(asked, unread=asked.unread or some[0])
    return _answer(files, unread, asked, choices, ask)


def vocabulary_of(scenes: Sequence[Scene]) -> Scene:
    """A scene with no tracks, from which the parser learns the labels."""
    labels = dict.fromkeys(label for scene in scenes for label in scene.listened_for)
    labels |= dict.fromkeys(track.label for scene in scenes for track in scene.tracks)
    return Scene(duration_s=0, layout="mono", tracks=[], listened_for=list(labels))


def _timed(question: str, bare_is_clock: bool) -> TimedQuestion:
    """In "who said see you on Monday?", Monday is only a word."""
    topic = topic_of(question)
    return TimedQuestion(question) if topic and "words" in topic[1] else timed(question, date.today(), bare_is_clock)


def _answer(
    files: Sequence[HeardFile], unread: Sequence[str], asked: TimedQuestion, choices: Sequence[str], ask: AskOne
) -> Answer:
    times, grouping = asked.times, asked.grouping
    if grouping and grouping.unit == "night" and not (times and (times.part or times.after or times.before)):
        times = replace(times or Times(), part="night")
    by_clock = grouping is not None and grouping.unit != "file"
    coverage = Coverage(files, unread, times, by_clock)
    question = "" if grouping else asked.rest
    if asked.unread:
        return _declined(f'"{asked.unread}" was not understood, and may matter to the answer.', question, choices)
    if (times or by_clock) and not coverage.has_clock:
        return _declined(f"{_NO_CLOCK} {coverage.checked}", question, choices)
    if not coverage.parts:
        return _declined(" ".join([*coverage.gaps, coverage.checked]), question, choices)
    topic = topic_of(asked.rest)
    try:
        if topic:
            raise NeedsOneFile
        answer = _surveyed(coverage, asked, choices)
    except NeedsOneFile as needs:
        tree = needs.args[0] if needs.args else None
        is_described = tree and tree.name == "Describe"
        parts = _parts_with(coverage, tree if is_described else _talk_in(coverage, *topic) if topic else None)
        if len(parts) == 1 and len(parts[0].spans_s) == 1 and not grouping:
            answer = _within(parts[0], coverage, asked.rest, ask)
        else:
            answer = _declined(_why_one_file(tree, grouping, parts, coverage), question, choices)
    warnings = defaultdict[str, list[str | None]](list)
    cited = {item.file for item in answer.evidence}
    for file in (part.file for part in coverage.parts):
        for warning in warnings_for(file.scene) if file.name in cited else file.scene.warnings:
            warnings[warning].append(file.name)
    own = [warning for warning in answer.warnings if warning not in warnings]
    return answer.model_copy(update={"warnings": [*(about_files(warnings) if len(files) > 1 else warnings), *own]})


def _surveyed(coverage: Coverage, asked: TimedQuestion, choices: Sequence[str]) -> Answer:
    """Raises NeedsOneFile, with the query, where the likeliest reading does."""
    is_first, is_one_file = True, len(coverage.files) == 1

    def decide(tree: Node) -> Verdict:
        nonlocal is_first
        was_first, is_first = is_first, False
        try:
            return _verdict(survey(coverage, tree, asked.grouping), tree, choices, asked.grouping, is_one_file)
        except NeedsOneFile:
            if was_first:
                raise NeedsOneFile(tree) from None
            return Verdict(Finding(answer=CANNOT_TELL, remark=_ONE_FILE), {}, tree)

    attempt = builtin.attempt(
        vocabulary_of([file.scene for file in coverage.files]), asked.rest, choices, decide=decide
    )
    answer = attempt.answer
    if asked.grouping and not choices:
        return answer.model_copy(update={"best_guess": None, "probability": None})
    if answer.answer == CANNOT_TELL and (attempt.unheard or not attempt.understood) and is_one_file:
        raise NeedsOneFile  # There it can be listened for, or read by the language model.
    if answer.answer == CANNOT_TELL and attempt.unheard:
        return answer.model_copy(update={"explanation": f"{answer.explanation} Listen for it with --labels."})
    return answer


def _verdict(
    finding: Finding, tree: Node, choices: Sequence[str], grouping: Grouping | None, is_one_file: bool
) -> Verdict:
    """A choice must be the answer itself, or a part of a night's, a day's or a file's name."""
    if finding.probability is not None:
        chances = {YES: finding.probability, NO: 1 - finding.probability}
        meant = {choice.strip(" .").title(): choice for choice in choices or chances}
        if meant.keys() != chances.keys():
            raise NeedsOneFile
        finding = finding.model_copy(update={"answer": meant.get(finding.answer, finding.answer)})
        return Verdict(finding, {meant[word]: chance for word, chance in chances.items()}, tree)
    if not choices or finding.answer == CANNOT_TELL:
        return without_grounds(finding, choices, tree)
    is_name = grouping is not None and grouping.wanted in ("most", "fewest") and ", equally" not in finding.answer
    find = re.search if is_name else re.fullmatch
    fitting = [text for text in choices if find(rf"(?<![\w-]){re.escape(text.strip())}(?![\w-])", finding.answer, re.I)]
    if len(fitting) != 1 and is_one_file and not grouping:
        raise NeedsOneFile
    if len(fitting) != 1:
        remark = f"No one choice matches what was found: {finding.answer}. {finding.remark}"
        return without_grounds(finding.model_copy(update={"answer": CANNOT_TELL, "remark": remark}), choices, tree)
    return without_grounds(finding.model_copy(update={"answer": fitting[0]}), choices, tree, SURE_ENOUGH)


def _talk_in(coverage: Coverage, topic: str, phrases: dict[str, str]) -> Node | None:
    """For a question about words, a query that names its talker and the sounds that set its time."""
    if topic != "words" or len(coverage.parts) < 2:
        return None
    question = f"when is {phrases.get('who', 'the speaker')} heard{phrases.get('when', '')}?"
    return query_of(builtin.answer(vocabulary_of([file.scene for file in coverage.files]), question))


def _parts_with(coverage: Coverage, tree: Node | None) -> list[Part]:
    """Those in the time asked that have any sound which the query is about, and all that set its time."""
    if len(coverage.parts) < 2 or not tree or not tree.names:
        return coverage.parts
    anchors = {name for node in tree.walk() if node.kind == "time" for name in node.names if node is not tree}

    def has_them(part: Part) -> bool:
        heard = {name for name in tree.names if naming.match(part.scene, name).tracks}
        return anchors <= heard and bool(heard - anchors or anchors == set(tree.names))

    return list(filter(has_them, coverage.parts))


def _why_one_file(tree: Node | None, grouping: Grouping | None, parts: Sequence[Part], coverage: Coverage) -> str:
    if grouping:
        return f"Only how often a sound occurs can be compared by {grouping.unit}."
    if tree and tree.name == "Count" and not any(node.name == "Events" for node in tree.walk()):
        return _SOURCES_APART
    if 0 < len(parts) < len(coverage.parts):
        return " ".join([_ONE_FILE, *about_files({"each has what is named.": [part.file.name for part in parts]})])
    return _ONE_FILE


def _within(part: Part, coverage: Coverage, question: str, ask: AskOne) -> Answer:
    """The same question with its times in seconds."""
    [(start_s, end_s)], file = part.spans_s, part.file
    if (start_s, end_s) != (0, file.scene.duration_s):
        question = f"{question.rstrip('?')} between {start_s:.1f} s and {end_s:.1f} s?"
    answer = ask(file, question)
    cited = [
        item.model_copy(update={"file": file.name, "clock": file.clock_at(item.start_s)}) for item in answer.evidence
    ]
    only = [f"Only {file.name} has what is named."] * (len(coverage.parts) > 1)
    update = {"evidence": cited, "explanation": " ".join([*only, answer.explanation, *coverage.gaps, coverage.checked])}
    return answer.model_copy(update=update | (_despite_gaps(answer, file.scene, coverage) if coverage.gaps else {}))


def _despite_gaps(answer: Answer, scene: Scene, coverage: Coverage) -> dict[str, object]:
    """What changes in an answer that the unchecked time could overturn."""
    tree, verdict = query_of(answer), answer.answer.strip(" .").title()
    if answer.probability is not None:
        if tree and verdict in (YES, NO) and is_witnessed(tree, verdict == YES):
            return {}
        return {"answer": CANNOT_TELL, "probability": round(unsure(answer.probability, coverage), 3)}
    if answer.answer == CANNOT_TELL or (tree and finds_nothing(scene, tree)):
        return {"answer": CANNOT_TELL}
    return {"answer": f"{answer.answer}, in what could be checked"}


def _declined(reason: str, question: str, choices: Sequence[str]) -> Answer:
    verdict = without_grounds(Finding(answer=CANNOT_TELL, remark=reason), options_of(question, choices))
    return verdict.as_answer(vocabulary_of(()), "builtin")
