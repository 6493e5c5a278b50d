"""A language model's answer is passed on only where a measurement bears it out."""

from collections.abc import Sequence
from dataclasses import replace

from agent.builtin import Attempt, parser, words
from agent.builtin.answering import Verdict, decide, without_grounds
from soundscene.answers import CANNOT_TELL, NO, YES, Answer
from soundscene.queries import Finding, Node, naming, run
from soundscene.queries.engine import cannot_tell
from soundscene.records import Scene
from soundscene.thresholds import SURE_ENOUGH

REASONER = "ollama"
READ_RIGHTLY = 0.8
"""The chance that is granted to a model's reading of a question, which nothing else can check."""


class CheckedAnswer(Answer):
    llm_answer: str
    """What the model said, before the check."""


def checked(
    scene: Scene, question: str, choices: Sequence[str], parsed: Attempt, claim: str, tree: Node | None
) -> CheckedAnswer:
    """The parser's answer where it read every word, and else that of the model's last query."""
    result, warnings = parsed.answer, []
    if tree and not parsed.understood:
        result = _borne_out(scene, tree, claim, choices, words.options_of(question, choices)).as_answer(scene, REASONER)
        warnings.append(f"The language model read the question as {tree}.")
    # Two wordings of an open answer may well agree, so only a closed answer can be said to be contradicted.
    if claim not in (result.answer, CANNOT_TELL) and (choices or result.answer in (YES, NO, CANNOT_TELL)):
        warnings.append(f'The language model said "{claim}", which the measurements do not bear out.')
    fields = {"reasoner": REASONER, "warnings": [*result.warnings, *warnings]}
    return CheckedAnswer(**dict(result) | fields, llm_answer=claim)


def _borne_out(scene: Scene, tree: Node, claim: str, choices: Sequence[str], options: Sequence[str]) -> Verdict:
    """Where the model disagrees with its own query, either may be the mistake, so neither is trusted."""
    verdict = decide(scene, tree, choices, parser.typed_names(scene))
    # Chances that differ come from choices that were read, and the tracks' doubt about them must stand.
    if choices and len(set(verdict.chances.values())) == 1:
        finding = run(scene, tree)
        verdict = without_grounds(finding.model_copy(update={"answer": _nearest(finding, choices)}), choices, tree)
    if options and not verdict.chances:
        return without_grounds(cannot_tell(scene, "the language model's query gives no yes or no"), options, tree)
    agrees = claim != CANNOT_TELL and (not verdict.chances or claim == verdict.finding.answer)
    verdict = verdict.doubted(READ_RIGHTLY if agrees else READ_RIGHTLY / 2)
    if not agrees or verdict.chances.get(claim, 1) < SURE_ENOUGH:
        return replace(verdict, finding=verdict.finding.model_copy(update={"answer": CANNOT_TELL}))
    return verdict


def _nearest(finding: Finding, choices: Sequence[str]) -> str:
    """For choices that the parser cannot read: the one that is most nearly the result, word for word."""
    found = _meanings(finding.answer)
    scores = [len(found & (own := _meanings(choice))) / max(len(found | own), 1) for choice in choices]
    best = [choice for choice, score in zip(choices, scores, strict=True) if score == max(scores) > 0]
    return best[0] if len(best) == 1 and finding.answer != CANNOT_TELL else CANNOT_TELL


def _meanings(text: str) -> set[object]:
    tokens = (
        token for token in words.tokens(text) if token not in words.FUNCTION_WORDS and token not in ("about", "s", "m")
    )
    return {
        round(value) if (value := words.number_in(token)) is not None else naming.kinds_named(naming.stem(token))
        for token in tokens
    }
