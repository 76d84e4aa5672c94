"""A change that one stage wants to make, before it is written into the post."""

from typing import NamedTuple

from stream_norm.result import Stage


class Proposal(NamedTuple):
    position: int  # of the first token, in the flat batch
    length: int  # in tokens: more than one for a merge
    form: str  # in lowercase; an expansion holds spaces
    stage: Stage
    confidence: float


class Weighing(NamedTuple):
    """What a model considered for one token."""

    stage: Stage
    candidates: list[tuple[str, float]]  # forms with their probabilities, the word itself among them
    other_language: bool = False  # the model took the post for another language, and weighed nothing
