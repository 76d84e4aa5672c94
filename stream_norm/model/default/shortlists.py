"""Each word's few likely forms. They depend on the word alone, so known words' are made in training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from stream_norm.model.default.candidates import AMBIGUOUS, LABELLED, LONGEST_WORD, CandidateFinder
from stream_norm.model.default.networks import Ranker, order_by_length
from stream_norm.model.default.pairs import Pairs, describe_pairs, spell
from stream_norm.model.default.spelling_keys import shorten_runs
from stream_norm.model.default.transfer import to_device
from stream_norm.model.default.vocabulary import UNKNOWN_WORD

SLOTS = 3
OPTION = np.dtype([("form", object), ("form_id", np.int32), ("sources", np.int32), ("odds", np.float32)])
_LEAST, _LEAST_IF_LABELLED = 0.02, 0.005  # probabilities that the context could still lift
_ODDS_LIMIT = 6.0
_WORDS_A_PASS = 2048
_CACHED_WORDS = 100_000
MOST_ODDS = 30  # log-odds are cut here before a softmax, where they would overflow

_Option = tuple[str, int, int, float]
_NO_OPTION: _Option = ("", 0, 0, -np.inf)
_NO_OPTIONS = [_NO_OPTION] * SLOTS
NOTHING, UNSETTLED = 0, -1  # in place of a row of the table


class ShortlistTable(NamedTuple):
    rows: np.ndarray  # by word id
    options: np.ndarray  # [rows, SLOTS] of OPTION; an empty slot has no sources

    @classmethod
    def empty(cls, ids: int) -> "ShortlistTable":
        return cls(np.full(ids, UNSETTLED, np.int32), np.array([_NO_OPTIONS], OPTION))


class Shortlister:
    def __init__(self, finder: CandidateFinder, ranker: Ranker, table: ShortlistTable) -> None:
        self._finder = finder
        self._ranker = ranker
        self._table = table
        self._recent: dict[str, list[_Option]] = {}

    def look_up(
        self, words: Sequence[str], ids: np.ndarray, wanted: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the wanted words that have any options, and those options."""
        rows = self._table.rows[ids] * wanted
        unsettled = (rows == UNSETTLED).nonzero()[0]
        fresh = (
            self._shortlist([words[position] for position in unsettled.tolist()]) if len(unsettled) else []
        )
        if fresh:
            rows[unsettled] *= [options is not _NO_OPTIONS for options in fresh]
        positions = rows.nonzero()[0]
        rows = rows[positions]
        options = self._table.options.take(rows, axis=0)
        if fresh := [options for options in fresh if options is not _NO_OPTIONS]:
            options[rows == UNSETTLED] = np.array(fresh, OPTION)
        return positions, options

    def tabulate(self) -> ShortlistTable:
        """Settle every word of the vocabulary."""
        vocabulary = self._finder.vocabulary
        words = [word for word in vocabulary.words if word.isascii()]
        ranked = {
            word: options
            for word, options in zip(words, self._shortlist(words), strict=True)
            if options is not _NO_OPTIONS
        }
        rows = np.full(len(vocabulary), NOTHING, np.int32)
        rows[vocabulary.look_up([*ranked])] = np.arange(1, len(ranked) + 1)
        rows[UNKNOWN_WORD] = UNSETTLED
        return ShortlistTable(rows, np.array([_NO_OPTIONS, *ranked.values()], OPTION))

    def _shortlist(self, words: list[str]) -> list[list[_Option]]:
        shortened = [shorten_runs(word) for word in words]
        # Replaced when full and never emptied, so that another thread's lookups stay valid.
        recent = self._recent
        found = {word: recent.get(word) or self._settled(word) for word in shortened}
        new = [word for word, options in found.items() if options is None]
        ranked = self._rank(new)
        recent.update({word: ranked.get(word, _NO_OPTIONS) for word in new if len(word) <= LONGEST_WORD})
        if len(recent) > _CACHED_WORDS:
            self._recent = {}
        return [found[word] or ranked.get(word, _NO_OPTIONS) for word in shortened]

    def _settled(self, word: str) -> list[_Option] | None:
        """`thoooooo` is unknown, but it shortens to `thooo`, which training has settled."""
        row = self._table.rows.item(self._finder.vocabulary.ids.get(word, UNKNOWN_WORD))
        if row == UNSETTLED:
            return None
        return _NO_OPTIONS if row == NOTHING else list(self._table.options[row].tolist())

    def _rank(self, words: list[str]) -> dict[str, list[_Option]]:
        ranked: dict[str, list[_Option]] = {}
        for first in range(0, len(words), _WORDS_A_PASS):
            pairs = describe_pairs(self._finder, words[first : first + _WORDS_A_PASS])
            if pairs.words:
                ranked |= _likeliest(pairs, self._odds(pairs))
        return ranked

    def _odds(self, pairs: Pairs) -> np.ndarray:
        characters, rows, active = order_by_length(spell([*pairs.words, *pairs.forms]))
        strings = np.array([rows[pairs.owners], rows[len(pairs.words) :]])
        inputs = to_device(self._ranker.output.bias.device, pairs.features, strings, characters)
        with torch.inference_mode():
            # The mean of the members' log-odds multiplies their probabilities.
            odds: np.ndarray = self._ranker(*inputs, active).mean(0).cpu().numpy()
        return odds


def probabilities(odds: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """A softmax over each word's forms and the word itself, whose log-odds are 0."""
    weights = np.exp(np.minimum(odds, MOST_ODDS))
    shares: np.ndarray = weights / (1 + np.bincount(owners, weights))[owners]
    return shares


def _likeliest(pairs: Pairs, odds: np.ndarray) -> dict[str, list[_Option]]:
    likely = probabilities(odds, pairs.owners) >= np.where(
        pairs.sources & LABELLED, _LEAST_IF_LABELLED, _LEAST
    )
    kept = (likely | (pairs.sources & AMBIGUOUS > 0)).nonzero()[0]
    kept = kept[np.argsort(-odds[kept], kind="stable")]
    # Far past the limit the ranker is no surer, but its forms keep their distances.
    excess = np.zeros(len(pairs.words), np.float32)
    np.maximum.at(excess, pairs.owners, odds - _ODDS_LIMIT)
    odds = np.maximum(odds - excess[pairs.owners], -_ODDS_LIMIT)
    options: dict[str, list[_Option]] = {}
    columns = (kept, pairs.owners[kept], pairs.form_ids[kept], pairs.sources[kept], odds[kept])
    for pair, owner, *numbers in zip(*(column.tolist() for column in columns), strict=True):
        options.setdefault(pairs.words[owner], []).append((pairs.forms[pair], *numbers))
    return {word: (found + _NO_OPTIONS)[:SLOTS] for word, found in options.items()}
