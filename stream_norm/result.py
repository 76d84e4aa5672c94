"""What the library returns: a result for each post, and an edit for each change."""

from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

Stage = Literal["lexicon", "dictionary", "model", "entity", "lowercase"]
Kind = Literal[
    "word", "number", "mention", "hashtag", "cashtag", "url", "email", "emoji", "emoticon", "symbol"
]
Span = tuple[int, int]

STAGES: tuple[Stage, ...] = get_args(Stage)
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(slots=True)
class Edit:
    """`raw`, which is `text[start:end]` in code points, becomes `norm`."""

    start: int
    end: int
    raw: str
    norm: str
    stage: Stage
    confidence: float


@dataclass(slots=True, eq=False)
class Result:
    """A normalized post. `spans` and `kinds` run parallel to `tokens`, and a span points into `text`."""

    text: str
    normalized: str
    tokens: list[str]
    spans: list[Span]
    kinds: list[Kind]
    edits: list[Edit]
    model: str

    # Both go by value, so that a result that fills its fields on demand equals, and pickles as, a plain one.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self._values() == other._values()

    def __reduce__(self) -> tuple[type["Result"], tuple[Any, ...]]:
        return Result, self._values()

    def _values(self) -> tuple[Any, ...]:
        return tuple(getattr(self, field.name) for field in fields(Result))
