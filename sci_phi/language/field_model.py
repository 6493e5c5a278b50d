"""Sci-Phi's `dsast` preset: a few tokens a source from frozen ears, into an LLM that writes one token a field."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache

from audionn.weights import save_weights
from sci_phi import LANGUAGE_FILE_NAME
from sci_phi.language.adapters import drop_frozen, load_trained, with_spatial_lora
from sci_phi.language.backbones import SMOL_LM, load_llm
from sci_phi.language.ears import CUES
from sci_phi.language.fields import END, MAX_SOURCES, ROOM, SOURCE, SUBJECTS, Grammar, Vocabulary, zones_of
from sci_phi.language.percepts import Percept, SourcePercept
from sci_phi.language.questions import DESCRIBE, WORDINGS, Question
from soundscene.zones import zone_of

PRESET = "dsast"
LORA_TARGETS = r".*\.(q|k|v|o)_proj"
CUE_WIDTH = 16
TRACE = 0.4
BLUR_DEG = (-4, -1.3, 1.3, 4)
"""A direction near a zone's edge lies partly in the next."""
SPAN_S = 3
"""A source that sounds this long weighs as much as one of its fields."""


@dataclass(frozen=True)
class Config:
    labels: list[str]
    """Of sources and backgrounds."""
    llm: str = SMOL_LM
    lora_rank: int = 12
    preset: str = PRESET


class Exchange(NamedTuple):
    question: Question | None
    """None asks for the description."""
    reply: list[int]


class Projector(nn.Module):
    """Each token is a learned mix of its source's fields, plus what a perceptron makes of the cues."""

    def __init__(self, mix: torch.Tensor, width: int) -> None:
        super().__init__()
        self.mix = nn.Parameter(mix)
        self.cues = nn.Sequential(nn.Linear(CUES, CUE_WIDTH), nn.GELU(), nn.Linear(CUE_WIDTH, len(mix) * width))
        for weight in self.cues[-1].parameters():
            nn.init.zeros_(weight)

    def forward(self, fields: torch.Tensor, cues: torch.Tensor) -> torch.Tensor:
        """(source, field, width) and (source, cue) to (token, width)."""
        mixed = self.mix @ fields
        return (mixed + self.cues(cues).view_as(mixed) / CUE_WIDTH).flatten(0, 1)


class FieldModel(nn.Module):
    """Its state dict holds only what is trained. The rest is fetched by name."""

    basis: torch.Tensor
    centre: torch.Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, self.vocabulary = config, Vocabulary(config.labels)
        llm, self.tokenizer = load_llm(config.llm)
        self.llm = with_spatial_lora(llm, config.lora_rank, LORA_TARGETS)
        self.register_buffer("basis", torch.tensor(self.vocabulary.basis()).float(), persistent=False)
        self.register_buffer("centre", llm.get_input_embeddings().weight.mean(0), persistent=False)
        # Tokens that lie among its own words are ones that the model can already copy.
        start = torch.stack([self._centred(words) for words in self.vocabulary.words()])
        self.reading, self.writing = nn.Parameter(start), nn.Parameter(start.clone())
        # A question finds one field and wants another, so each token starts with a trace of what is asked for.
        traces = torch.zeros(len(SOURCE), len(SOURCE) + 1)
        traces[:, [SOURCE.index("label"), SOURCE.index("zone")]] = traces[0, -1] = TRACE
        mix = torch.eye(*traces.shape).maximum(traces)
        self.room_projector = Projector(torch.eye(len(ROOM)), len(self.centre))
        self.source_projector = Projector(mix, len(self.centre))
        self.register_state_dict_post_hook(drop_frozen)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return load_trained(lambda settings: cls(Config(**settings)), folder)

    def save(self, folder: Path) -> None:
        save_weights(self, asdict(self.config), folder / LANGUAGE_FILE_NAME)

    def loss(self, clips: Sequence[tuple[Percept, Sequence[Exchange]]]) -> torch.Tensor:
        """Next-token loss over the replies, among the tokens that the grammar allows.

        All is packed into one sequence, in which an exchange sees only itself and its own clip's audio.
        """
        table, device = self.basis @ self.reading, self.centre.device
        inputs, places, allowed, targets = [], [], [], []
        scored: list[int] = []
        for clip, (percept, exchanges) in enumerate(clips):
            inputs.append(audio := self._audio(percept, table))
            places += [(clip, 0, position) for position in range(len(audio))]
            for turn, (question, reply) in enumerate(exchanges, 1):
                inputs.append(text := torch.cat([self._prompt(question, table), table[reply[:-1]] + self.centre]))
                places += [(clip, turn, len(audio) + position) for position in range(len(text))]
                scored += range(len(places) - len(reply), len(places))
                grammar = self._grammar(percept, question)
                allowed += [grammar(reply[:done]) for done in range(len(reply))]
                targets += reply
        clips_of, turns, positions = torch.tensor(places, device=device).T
        sees = (clips_of[:, None] == clips_of) & ((turns[:, None] == turns) | (turns == 0))
        hidden = self.llm.model(
            inputs_embeds=torch.cat(inputs)[None],
            attention_mask=sees.tril()[None, None],
            position_ids=positions[None],
            use_cache=False,
        ).last_hidden_state
        return F.cross_entropy(self._logits(hidden[0, scored], allowed), torch.tensor(targets, device=device))

    @torch.inference_mode()
    def reply(self, asked: Sequence[tuple[Percept, Question | None]], zeroed: bool = False) -> list[list[int]]:
        """Greedily, within the grammar. `zeroed` makes every audio token zero, to measure what hearing adds."""
        table = self.basis @ self.reading
        rows = [
            torch.cat([self._audio(percept, table) * (not zeroed), self._prompt(question, table)])
            for percept, question in asked
        ]
        inputs = pad_sequence(rows, True, padding_side="left")
        real = pad_sequence([row.new_ones(len(row), dtype=torch.long) for row in rows], True, padding_side="left")
        grammars, cache = [self._grammar(*each) for each in asked], DynamicCache()
        replies: list[list[int]] = [[] for _ in asked]
        while any(allowed := [grammar(reply) for grammar, reply in zip(grammars, replies, strict=True)]):
            positions = (real.cumsum(1) - 1).clamp_min(0)[:, -inputs.shape[1] :]
            hidden = self.llm.model(
                inputs_embeds=inputs, attention_mask=real, position_ids=positions, past_key_values=cache
            ).last_hidden_state
            tokens = self._logits(hidden[:, -1], [each or [END] for each in allowed]).argmax(1)
            for reply, token, goes_on in zip(replies, tokens.tolist(), allowed, strict=True):
                reply += [token] if goes_on else []
            inputs, real = table[tokens, None] + self.centre, F.pad(real, (0, 1), value=1)
        return replies

    def _grammar(self, percept: Percept, question: Question | None) -> Grammar:
        zones = zones_of(percept.all_round, percept.sources[0].elevation_deg is not None)
        if question:
            return self.vocabulary.answer_grammar(question, zones)
        return self.vocabulary.description_grammar(percept.duration_s, zones)

    def _logits(self, hidden: torch.Tensor, allowed: Sequence[Sequence[int]]) -> torch.Tensor:
        barred = np.ones((len(allowed), len(self.basis)), bool)
        for row, tokens in zip(barred, allowed, strict=True):
            row[tokens] = False
        logits = (hidden @ self.writing.T @ self.basis.T).float()
        return logits.masked_fill(torch.from_numpy(barred).to(logits.device), -torch.inf)

    def _audio(self, percept: Percept, table: torch.Tensor) -> torch.Tensor:
        """(token, width): the room's, then each source's, loudest first."""
        sources = sorted(percept.sources, key=lambda source: -source.loudness_db)[:MAX_SOURCES]
        values = (percept.volume_m3, percept.rt60_s, percept.background, percept.background_db, {str(len(sources)): 1})
        room = np.stack([self.vocabulary.spread(*pair) for pair in zip(ROOM, values, strict=True)])
        fields = np.stack([self._spreads(source) for source in sources])
        cues = table.new_tensor(np.stack([source.cues for source in sources]))
        tokens = [
            self.room_projector(table.new_tensor(room[None]) @ table, cues.mean(0, keepdim=True)),
            self.source_projector(table.new_tensor(fields) @ table, cues),
        ]
        return torch.cat(tokens) + self.centre

    def _spreads(self, one: SourcePercept) -> np.ndarray:
        """(field, token), and a last row of all the times at which it sounds."""
        zones = Counter(
            zone_of(one.azimuth_deg + left, None if one.elevation_deg is None else one.elevation_deg + up)
            for left, up in product(BLUR_DEG, repeat=2)
        )
        chances = {zone: count / zones.total() for zone, count in zones.items()}
        values = (one.labels, one.onset_s, one.offset_s, chances, one.distance_m, one.loudness_db, one.c50_db)
        rows = [self.vocabulary.spread(*pair) for pair in zip(SOURCE, values, strict=True)]
        return np.stack([*rows, (rows[1] - rows[2]).cumsum() / (10 * SPAN_S)])

    def _prompt(self, question: Question | None, table: torch.Tensor) -> torch.Tensor:
        """A question stops at its subject, which is a field's token."""
        if not question:
            return self._embedded(f"{DESCRIBE}\n")
        subject = table[self.vocabulary.token(SUBJECTS[question.kind], question.subject), None] + self.centre
        return torch.cat([self._embedded(WORDINGS[question.kind].partition(" {")[0]), subject])

    def _embedded(self, text: str) -> torch.Tensor:
        return self.llm.get_input_embeddings().weight[self.tokenizer(text, add_special_tokens=False).input_ids]

    def _centred(self, words: str | None) -> torch.Tensor:
        """One vector for all these words, as long as each of theirs. For None, that of a word drawn at random."""
        known = self.llm.get_input_embeddings().weight
        each = (self._embedded(f" {words}") if words else known[torch.randint(len(known), (1,))]) - self.centre
        return F.normalize(each.sum(0), dim=0) * each.norm(dim=1).mean()
