"""Questions, and answers with the measurements behind them."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, PlainSerializer, model_validator

from soundscene.records import Record

CANNOT_TELL = "Cannot tell"
YES = "Yes"
NO = "No"


class Evidence(Record):
    """What one track did in the span of time that an answer rests on. Pairs are (at the start, at the end)."""

    track_id: int
    label: str
    start_s: float
    end_s: float
    azimuth_deg: tuple[float, float] | None = None
    distance_m: tuple[float, float] | None = None
    summary: str = Field("", description="The same in words.")
    moments_s: list[tuple[float, float]] = Field(
        [], exclude_if=lambda spans: not spans, description="The parts that decide the answer, each (start, end)."
    )
    file: str | None = Field(None, exclude_if=lambda file: file is None, description="For a folder or a time of day.")
    clock: Annotated[datetime, PlainSerializer(datetime.isoformat, return_type=str)] | None = Field(
        None, exclude_if=lambda clock: clock is None, description="The same as `start_s`, by the clock."
    )


class Answer(Record):
    answer: str = Field(description='"Yes", "No", a choice\'s exact text, a short phrase, or "Cannot tell".')
    best_guess: str | None = Field(None, description='"Yes", "No" or a choice, never "Cannot tell". Null if open.')
    probability: float | None = Field(None, ge=0, le=1, description="That the best guess is right.")
    explanation: str
    query: str | None = Field(None, description="What the question was read as, in the query language.")
    evidence: list[Evidence] = Field([], description="The tracks that the answer rests on.")
    reasoner: str
    warnings: list[str] = Field([], description="The scene's warnings, which qualify any answer about it.")

    @property
    def text(self) -> str:
        """The answer as one line for people."""
        stop = "" if self.answer.endswith(('."', '?"', '!"')) else "."
        return f"{self.answer[:1].upper()}{self.answer[1:].rstrip('.')}{stop} {self.explanation}".strip()


class Question(Record):
    """One line of a benchmark. Fields that are not named here are kept, so that they can be written back."""

    model_config = ConfigDict(extra="allow")

    clip_id: str
    type: Literal["boolean", "mcq-single"]
    prompt: str
    choices: list[str] | None = None
    answer: str | None = None
    scoring: Any = None
    category: str | None = None

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        if self.type == "mcq-single" and len(self.choices or ()) < 2:
            raise ValueError("a question of type mcq-single needs at least two choices")
        return self
