"""Answering a file of questions about a folder of clips."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from agent.asking import answer_about
from agent.benchmark.answers_file import Row, check_answers_kept, what_is_asked, write_answers
from agent.reasoners import Reasoner
from earwitness.cache import SceneCache
from earwitness.fingerprints import digest
from earwitness.inputs import AUDIO_SUFFIXES, VIDEO_SUFFIXES, files_in
from earwitness.options import ListenOptions
from earwitness.recording import Recording
from soundscene.answers import NO, YES, Question
from soundscene.errors import EarwitnessError, InputError
from soundscene.io.journal import Journal

# Best first: DCASE keeps a clip's audio, video and labels under one stem, and the labels would give the answers away.
_KINDS = {"audio": AUDIO_SUFFIXES, "video": VIDEO_SUFFIXES, "saved scene": {".json"}, "label file": {".csv"}}
_RESULT_FIELDS = (
    "predicted", "best_guess", "probability", "predicted_because", "query", "reasoner", "warnings", "llm_answer",
    "clip_file", "error",
)  # fmt: skip

log = logging.getLogger(__name__)


class Clips:
    """The files below a folder, by the clip_ids that can name them."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder; give --clips the folder that holds the recordings")
        self.folder = folder
        self._paths: dict[str, list[Path]] = defaultdict(list)
        for path in files_in(folder):
            relative = path.relative_to(folder)
            for name in {path.stem, path.name, relative.as_posix(), relative.with_suffix("").as_posix()}:
                self._paths[name].append(path)

    def has(self, clip_id: str) -> bool:
        try:
            self.find(clip_id)
        except InputError:
            return False
        return True

    def find(self, clip_id: str) -> tuple[Path, str]:
        """The clip's file, and its kind."""
        for kind, suffixes in _KINDS.items():
            paths = [path for path in self._paths.get(clip_id, ()) if path.suffix.lower() in suffixes]
            if len(paths) > 1:
                raise InputError(f"both {paths[0]} and {paths[1]} fit; narrow --clips, or put the path in clip_id")
            if paths:
                return paths[0], kind
        raise InputError(f"no audio, scene or label file of that name is in {self.folder}")


def answer_batch(
    questions: Sequence[Question],
    clips: Clips,
    listen_options: ListenOptions,
    reasoner: Reasoner,
    out: Path,
    on_progress: Callable[[], object] = lambda: None,
    cache: SceneCache | None = None,
) -> list[Row]:
    """Answer every question and write the rows to `out`, in order. A question that fails gets `error`.

    Answers are journalled beside `out` until all have succeeded, so the same call picks up where this one stopped.
    """
    check_answers_kept(out, questions, "that are not asked now", "Check the questions file")
    findable = [question for question in questions if clips.has(question.clip_id)]
    check_answers_kept(out, findable, f"that have no single clip in {clips.folder}", "Check --clips")
    journal = Journal(out.with_name(f"{out.name}.partial"))
    by_clip = defaultdict(list)
    for index, question in enumerate(questions):
        by_clip[question.clip_id].append(index)

    results: dict[int, Row] = {}
    kinds: Counter[str] = Counter()
    for clip_id, indices in by_clip.items():
        try:
            path, kind = clips.find(clip_id)
            kinds[kind] += 1
            clip_state = listen_options.fingerprint(path)
            recording = None
            for index in indices:
                question = questions[index]
                result = journal.entries.get(_key(question, clip_state, reasoner.identity))
                if result is None:
                    recording = recording or Recording(path, listen_options, cache)
                    result = _answer(reasoner, recording, question)
                    if "error" not in result:
                        journal.record(_key(question, clip_state, reasoner.identity), result)
                results[index] = {**result, "clip_file": path.relative_to(clips.folder).as_posix()}
                on_progress()
        except InputError as error:
            failure = _failure(clip_id, error)
            for index in set(indices) - set(results):
                results[index] = failure
                on_progress()
    if kinds:
        log.info("Clips read from: %s.", ", ".join(f"{kind} ({count})" for kind, count in kinds.items()))

    rows = [_own_fields(question) | results[index] for index, question in enumerate(questions)]
    if not journal.entries:
        journal.path.unlink()
    write_answers(out, questions, rows)
    # Entries for other questions are all that is left of another run that was interrupted.
    journalled = {key.rpartition(" ")[0] for key in journal.entries if " " in key}
    if not any("error" in row for row in rows) and journalled <= {digest(what_is_asked(q)) for q in questions}:
        journal.path.unlink(missing_ok=True)
    return rows


def _key(question: Question, *circumstances: object) -> str:
    return f"{digest(what_is_asked(question))} {digest(*circumstances)}"


def _answer(reasoner: Reasoner, recording: Recording, question: Question) -> Row:
    _ = recording.scene  # A failure to listen is the whole clip's, not this question's.
    # Its wording alone does not show that "did the dog or the cat move?" takes a yes or a no.
    is_ambiguous = question.type == "boolean" and "or" in question.prompt.lower().split()
    try:
        answer = answer_about(recording, reasoner, question.prompt, question.choices or (YES, NO) * is_ambiguous)
    except EarwitnessError as error:
        return _failure(question.clip_id, error)
    # Not "explanation": question files often have a field of that name already.
    details = answer.model_dump(include=set(_RESULT_FIELDS))
    if question.type == "boolean" and not question.choices and answer.best_guess not in (YES, NO):
        details |= {"best_guess": NO, "probability": 0.5}  # It was not read as the yes-or-no question that it is.
    return {"predicted": answer.answer, "predicted_because": answer.explanation, **details}


def _failure(clip_id: str, error: EarwitnessError) -> Row:
    log.error("%s: %s", clip_id, error)
    return {"predicted": None, "best_guess": None, "probability": None, "error": str(error)}


def _own_fields(question: Question) -> Row:
    """Without an earlier run's results, as when an answers file is asked again."""
    fields = question.model_dump(exclude_unset=True)
    stale = _RESULT_FIELDS if "predicted" in fields else ("error",)
    return {name: value for name, value in fields.items() if name not in stale}
