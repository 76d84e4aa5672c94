"""Cuts text into tokens, which together hold everything but its whitespace."""

from typing import cast

from stream_norm.result import Kind
from stream_norm.text import grammar

Piece = tuple[str, Kind]


def tokenize(text: str, entities: bool = True) -> list[str]:
    """With `entities`, each of `&amp;`, `&lt;`, `&gt;` and `&quot;` is a token or part of an emoticon."""
    return [token for chunk in text.split() for token, _ in cut_chunk(chunk, entities)]


def kind_of(token: str) -> Kind:
    """The kind of one token. Another tokenizer's may be several of ours: the first that is no symbol decides."""
    kinds = (kind for chunk in token.split() for _, kind in cut_chunk(chunk, True))
    return next((kind for kind in kinds if kind != "symbol"), "symbol")


def cut_chunk(chunk: str, entities: bool) -> list[Piece]:
    """The tokens, with their kinds, of a run of text without whitespace."""
    mainland = grammar.mainland(entities).finditer
    matches = []
    start = 0
    for island in grammar.islands(entities).finditer(chunk):
        matches += [*mainland(chunk[start : island.start()]), island]
        start = island.end()
    matches += mainland(chunk[start:])
    return cast(list[Piece], [(match[0], match.lastgroup) for match in matches])
