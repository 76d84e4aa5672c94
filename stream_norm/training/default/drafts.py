"""A made example while it is being changed, token by token."""

import random
from typing import NamedTuple

from stream_norm.training.corpus import LabelledPost


class DraftToken(NamedTuple):
    typed: str
    form: str
    known: bool  # whether the form is surely the right one


Draft = list[DraftToken]


def finish(draft: Draft) -> LabelledPost:
    return LabelledPost(*map(list, zip(*draft, strict=True)))


def in_case_of(typed: str, word: str) -> str:
    if typed.isupper() and len(typed) > 1:
        return word.upper()
    return word.capitalize() if typed[0].isupper() else word


def respelled(draft: Draft, place: int, word: str, form: str) -> Draft:
    return [*draft[:place], DraftToken(in_case_of(draft[place].typed, word), form, True), *draft[place + 1 :]]


def type_casually(draft: Draft, chance: random.Random) -> Draft:
    """Often without capitals and the full stop; now and then shouted, or as a headline."""
    if chance.random() < 0.4:
        return draft
    recase = chance.choices([str.lower, str.upper, str.capitalize], [87, 8, 5])[0]
    kept = draft[:-1] if draft[-1].typed == "." else draft
    return [token._replace(typed=recase(token.typed)) for token in kept]
