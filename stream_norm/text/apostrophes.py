"""An apostrophe after a changed word goes with the word (`goin'`), unless it closes a quote or possesses."""

from stream_norm.text.batch import TokenBatch
from stream_norm.text.traits import GLUED, fold


def takes_apostrophe(form: str) -> bool:
    """False for a plural, which needs it still: `boyz'` becomes `boys'`."""
    word = fold(form)
    return not word.endswith("s") or word.endswith("'s")


def closing_quotes(batch: TokenBatch, post: range) -> set[int]:
    """The positions of the trailing apostrophes that answer an opening one."""
    words = batch.words
    quotes: list[list[int]] = []
    for position in post:
        if words[position] != "'":
            continue
        if batch.access[position] != GLUED:
            is_year = position + 1 in post and words[position + 1].removesuffix("s").isdigit()  # `'90s`
            if not is_year:
                quotes.append([])
        elif quotes:
            quotes[-1].append(position)
    # Inside a quote, one after `-in` is a dropped g if another can close.
    return {
        next((mark for mark in marks if not words[mark - 1].endswith("in")), marks[-1])
        for marks in quotes
        if marks
    }
