"""From a tree to an answer with its probability. The parser's trees and a language model's both come here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.builtin.choices import MultipleChoice
from soundscene.answers import CANNOT_TELL, NO, YES, Answer
from soundscene.motion import warnings_for
from soundscene.queries import Finding, Node, run
from soundscene.queries.engine import because, leaning
from soundscene.queries.evaluation import Evaluation
from soundscene.queries.explaining import explained
from soundscene.queries.polls import odds
from soundscene.queries.schema import Unknowable
from soundscene.queries.worlds import Heard, World
from soundscene.records import Scene
from soundscene.thresholds import SURE_ENOUGH
from soundscene.wording import listed


@dataclass(frozen=True)
class Verdict:
    finding: Finding
    chances: dict[str, float]
    """Of Yes and No, or of each choice. Empty for an open question."""
    tree: Node | None = None

    def doubted(self, trust: float) -> Verdict:
        """Its chances hold with the probability `trust`. Otherwise any option is as likely as another."""
        chances = {option: trust * chance + (1 - trust) / len(self.chances) for option, chance in self.chances.items()}
        return replace(self, chances=chances)

    def as_answer(self, scene: Scene, reasoner: str) -> Answer:
        # With nothing to go on, "No" is the safer guess, and the first choice is as good as any.
        guess = max(self.chances, key=lambda option: (self.chances[option], option == NO), default=None)
        return Answer(
            answer=self.finding.answer,
            best_guess=guess,
            probability=round(self.chances[guess], 3) if guess else None,
            explanation=self.finding.explanation,
            query=self.tree and str(self.tree),
            evidence=self.finding.evidence,
            reasoner=reasoner,
            warnings=warnings_for(scene),
        )


def without_grounds(finding: Finding, options: Sequence[str], tree: Node | None = None, trust: float = 1) -> Verdict:
    """For a finding that comes with no probability. One that is none of the options is no guide to them."""
    chances = {option: float(option == finding.answer) for option in options}
    return Verdict(finding, chances, tree).doubted(trust if finding.answer in options else 0)


def decide(scene: Scene, tree: Node, choices: Sequence[str] = (), names: frozenset[str] = frozenset()) -> Verdict:
    if choices:
        return _choose(scene, tree, choices, names)
    finding = run(scene, tree)
    chances = {} if finding.probability is None else {YES: finding.probability, NO: 1 - finding.probability}
    return Verdict(finding, chances, tree)


def _choose(scene: Scene, tree: Node, texts: Sequence[str], names: frozenset[str]) -> Verdict:
    question = MultipleChoice(tree, texts, names)
    heard = Heard(scene, question.premises)
    evaluation, reason, winners = Evaluation(World(heard)), None, []
    try:
        winners = question.winners(evaluation)
    except Unknowable as doubt:
        reason = str(doubt)
    each, _ = odds(heard, lambda world: question.winners(Evaluation(world)), range(len(texts)), question.trees)
    chances = dict.fromkeys(texts, 0.0)
    for text, chance in zip(texts, each, strict=True):
        chances[text] += chance
    guess = max(chances, key=chances.__getitem__)
    answer, remark = guess, ""
    if chances[guess] < SURE_ENOUGH:
        answer = CANNOT_TELL
        remark = _why_not(question, texts, winners, reason) or leaning(evaluation, guess, chances[guess])
        undecidable = [text for text, choice in zip(texts, question.choices, strict=True) if choice.says("undecidable")]
        if undecidable and reason is not None:
            answer, chances = undecidable[0], {text: float(text == undecidable[0]) for text in texts}
    chosen = question.choices[texts.index(guess)].tree
    shown = chosen if chosen and chosen.kind == "truth" and answer == guess and tree.kind == "words" else tree
    if answer == guess and tree.kind in ("number", "time"):
        found = run(scene, tree).answer
        remark = "" if found == answer else f"Found: {found}."
    return Verdict(explained(evaluation, shown, answer, remark), chances, tree)


def _why_not(question: MultipleChoice, texts: Sequence[str], winners: list[int], reason: str | None) -> str:
    if reason is not None:
        return because(reason) or "So no choice can be checked."
    pairs = zip(texts, question.choices, strict=True)
    unread = [f'"{text}"' for text, choice in pairs if not choice.tree and choice.verdict is None]
    if not winners:
        return f"No choice fits the tracks{f', and {listed(unread)} was not understood' if unread else ''}."
    return f"{listed([f'"{texts[at]}"' for at in winners])} fit equally well." if len(winners) > 1 else ""
