"""The filter: which tokens a model may change."""

import re
from collections.abc import Sequence

from stream_norm.text.grammar import CLIPPED_WORDS, SLASHED_WORDS
from stream_norm.text.tokenizer import Piece

# Letters of the English alphabet, with apostrophes and single digits among them (`gr8`, not `A320`).
_PLAIN_WORD = re.compile(r"(?!.*[0-9]{2})[a-z0-9]++(?:'[a-z0-9]++)*+")
_OTHER_WORDS = frozenset([*SLASHED_WORDS.split("|"), *(f"'{word}" for word in CLIPPED_WORDS.split("|"))])
_DIGITS = frozenset("0123456789")

# Marks that part words wherever they stand, and marks that do so only with no word on their other side.
_SEPARATOR = re.compile(r'[,;!?"“”„«»…—–¡¿。、，！？]+|\.{2,}|-{2,}|&quot;')
_OPENER = re.compile(r"[(\[{'‘’*~>]+|&gt;")
_CLOSER = re.compile(r"[.:)\]}'’*~]+")
_SENTENCE_END = re.compile(r"[.,!?]+")


def is_plain_word(word: str) -> bool:
    """Whether a folded token of the kind `word` is one that an English model can judge."""
    if word.isalpha():
        return word.isascii()
    return word in _OTHER_WORDS or _PLAIN_WORD.fullmatch(word) is not None


def is_lone_digit(pieces: Sequence[Piece], index: int) -> bool:
    """Whether a number may stand for a word, as in `want 2 go` and `me 2!`."""
    if index > 0 or pieces[0][0] not in _DIGITS:
        return False
    return all(_SENTENCE_END.fullmatch(token) for token, _ in pieces[1:])


def is_glued(pieces: Sequence[Piece], index: int) -> bool:
    """Whether a token is a piece of something bigger, like the `u` of `u/them`, `f(u)` or `/u`."""
    is_inner_letter = 0 < index < len(pieces) - 1 and len(pieces[index][0]) == 1
    if is_inner_letter and pieces[index - 1][0] in "([" and pieces[index + 1][0] in ")]":
        return True
    return _holds_on_left(pieces, index) or _holds_on_right(pieces, index)


def _holds_on_left(pieces: Sequence[Piece], index: int) -> bool:
    if index == 0:
        return False
    mark, kind = pieces[index - 1]
    if kind != "symbol":
        return kind != "emoticon"
    if _SEPARATOR.fullmatch(mark):
        return False
    if mark == ":":  # `@sam:pls`, but not the shortcode `:thx:`
        return not _is_text(pieces, index - 2)
    return not _OPENER.fullmatch(mark) or _is_text(pieces, index - 2)


def _holds_on_right(pieces: Sequence[Piece], index: int) -> bool:
    if index == len(pieces) - 1:
        return False
    mark, kind = pieces[index + 1]
    if kind != "symbol":
        return kind not in ("emoticon", "hashtag")
    if _SEPARATOR.fullmatch(mark):
        return False
    if mark in "'’" and pieces[index][0].lower().endswith("in"):  # `goin'` must not become `going'`
        return True
    runs_on = _is_text(pieces, index + 2) and pieces[index + 2][1] in ("word", "number")
    return not _CLOSER.fullmatch(mark) or runs_on


def _is_text(pieces: Sequence[Piece], index: int) -> bool:
    return 0 <= index < len(pieces) and pieces[index][1] not in ("symbol", "emoticon")
