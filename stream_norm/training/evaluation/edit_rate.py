"""Edits per 10,000 words of unlabelled text. On text that was right, nearly every edit is harm."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from stream_norm.errors import InputError
from stream_norm.normalizer import Normalizer
from stream_norm.options import MAX_POST_CHARS
from stream_norm.training.evaluation.systems import BATCH_POSTS
from stream_norm.training.text_files import read_text

_LANGUAGE_COLUMN = re.compile(r"[a-z]{2,3}(-\w+)?\t")


class EditRate(NamedTuple):
    words: int  # separated by whitespace
    edits: Counter[tuple[str, str]]  # by the text as typed and its replacement

    @property
    def per_10_000_words(self) -> float:
        return 10_000 * self.edits.total() / self.words


def read_unlabelled(path: Path) -> list[str]:
    """One post a line. A language code that opens every line, before a tab, is dropped."""
    lines = read_text(path).split("\n")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_POST_CHARS:
            raise InputError(f"{path}: line {number} is longer than a post's {MAX_POST_CHARS:,} characters")
    posts = [line for line in lines if line.strip()]
    if all(map(_LANGUAGE_COLUMN.match, posts)):
        posts = [post.partition("\t")[2] for post in posts]
    if not any(map(str.strip, posts)):
        raise InputError(f"{path} holds no text")
    return posts


def count_edits(normalizer: Normalizer, posts: Sequence[str]) -> EditRate:
    edits: Counter[tuple[str, str]] = Counter()
    for start in range(0, len(posts), BATCH_POSTS):
        results = normalizer.normalize_batch(posts[start : start + BATCH_POSTS])
        edits.update((edit.raw, edit.norm) for result in results for edit in result.edits)
    return EditRate(sum(len(post.split()) for post in posts), edits)
