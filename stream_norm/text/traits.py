"""All that can be known of a token from its chunk (the run of text between two spaces), worked out once."""

import re
from enum import IntEnum

from stream_norm.result import KINDS, Kind
from stream_norm.text.entities import ENTITY, decode_entities
from stream_norm.text.filter import is_glued, is_lone_digit, is_plain_word
from stream_norm.text.grammar import APOSTROPHES
from stream_norm.text.tokenizer import cut_chunk, kind_of

# Three items a token: as typed, folded, and its traits. One flat tuple is the cheapest thing to append.
Row = tuple[str | int, ...]

# A token's traits are one byte: its access, then its shape, then the index of its kind.
SHAPE_SHIFT, ACCESS_SHIFT = 4, 6
NO_CAPITALS, CAPITALISED, ALL_CAPITALS, MIXED = range(4)


class Access(IntEnum):
    EDITABLE = 0
    CLOSED = 1  # to the model, though not to the user's lexicon
    GLUED = 2
    ENTITY = 3


_KIND_INDEX = {kind: index for index, kind in enumerate(KINDS)}
_OTHER_APOSTROPHE = re.compile(f"[{APOSTROPHES[1:]}]")


def fold(token: str) -> str:
    """Lowercase, with straight apostrophes."""
    return _OTHER_APOSTROPHE.sub("'", token.lower())


def shape_of(token: str) -> int:
    if token == token.lower():
        return NO_CAPITALS
    letters = token if token.isalpha() else "".join(filter(str.isalpha, token))
    rest = letters[1:]
    if rest == rest.lower():
        return CAPITALISED
    return ALL_CAPITALS if letters.isupper() else MIXED


def describe_chunk(chunk: str, entities: bool) -> Row:
    pieces = cut_chunk(chunk, entities)
    row: list[str | int] = []
    for index, (token, kind) in enumerate(pieces):
        word, access = fold(token), Access.CLOSED
        if kind in ("word", "number"):
            if is_glued(pieces, index):
                access = Access.GLUED
            elif is_plain_word(word) if kind == "word" else is_lone_digit(pieces, index):
                access = Access.EDITABLE
        elif entities and kind in ("symbol", "emoticon") and ENTITY.search(token):
            word, access = fold(decode_entities(token)), Access.ENTITY
        row += token, word, _pack(token, kind, access)
    return tuple(row)


def describe_token(token: str, entities: bool) -> Row:
    """For a token from another tokenizer, which stays one token even where ours would cut it."""
    if token.split() == [token] and len(row := describe_chunk(token, entities)) == 3:
        return row
    return token, fold(token), _pack(token, kind_of(token), Access.CLOSED)


def _pack(token: str, kind: Kind, access: Access) -> int:
    return access << ACCESS_SHIFT | shape_of(token) << SHAPE_SHIFT | _KIND_INDEX[kind]
