"""Words with their candidates, as the ranker's input. Training and serving share it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from rapidfuzz.distance import OSA, JaroWinkler, LCSseq, Postfix, Prefix

from stream_norm.model.default.candidates import LONGEST_WORD, SOURCE_COUNT, CandidateFinder
from stream_norm.model.default.spelling_keys import is_stretched, squeeze
from stream_norm.model.default.vocabulary import CLUSTER_BITS, Trait, Vocabulary

SOURCE_BITS = (np.arange(1 << SOURCE_COUNT)[:, None] >> np.arange(SOURCE_COUNT) & 1).astype(np.float32)
_MEASURES = 19
PAIR_FEATURES = SOURCE_COUNT + _MEASURES + 2 * len(Trait) + 3
CHARACTERS = 128  # ASCII, with 0 as padding

_INFLECTION = re.compile(r"(?<=...)(?:s|(?<=(.))\1?(?:ed|ing|ers?))$")

_Row = tuple[float, ...]


@dataclass(frozen=True)
class Pairs:
    """One row for each word and candidate, grouped by word."""

    words: list[str]  # only those that have a candidate
    owners: np.ndarray  # [pairs], the index of each row's word
    forms: list[str]
    form_ids: np.ndarray  # of a phrase, its rarest word
    sources: np.ndarray
    features: np.ndarray  # [pairs, PAIR_FEATURES]


def describe_pairs(finder: CandidateFinder, words: Sequence[str]) -> Pairs:
    found = {word: candidates for word in words if (candidates := finder.find(word))}
    forms = list(chain.from_iterable(found.values()))
    owners = np.repeat(np.arange(len(found)), [len(candidates) for candidates in found.values()])
    sources = np.array([bits for candidates in found.values() for bits in candidates.values()], np.intp)
    measures = [row for word, candidates in found.items() for row in _measure(finder, word, [*candidates])]

    vocabulary = finder.vocabulary
    word_ids = vocabulary.look_up([*found])[owners]
    form_ids = vocabulary.look_up([_rarest_word(finder, form) if " " in form else form for form in forms])
    word_clusters, form_clusters = vocabulary.clusters[word_ids], vocabulary.clusters[form_ids]
    shared_bits = np.maximum(CLUSTER_BITS - np.frexp(word_clusters ^ form_clusters)[1], 0) * (
        word_clusters > 0
    )
    word_traits, form_traits = vocabulary.traits[word_ids], vocabulary.traits[form_ids]
    frequencies = form_traits[:, Trait.FREQUENCY]
    commonest = np.zeros(len(found), np.float32)
    np.maximum.at(commonest, owners, frequencies)
    columns = (
        SOURCE_BITS[sources],
        np.array(measures, np.float32).reshape(-1, _MEASURES),
        word_traits,
        form_traits,
        np.array([shared_bits, shared_bits == CLUSTER_BITS, commonest[owners] - frequencies], np.float32).T,
    )
    return Pairs([*found], owners, forms, form_ids, sources, np.concatenate(columns, axis=1))


def spell(strings: Sequence[str]) -> np.ndarray:
    """Character codes, [strings, LONGEST_WORD]."""
    encoded = [string.encode("ascii", "replace") for string in strings]
    return np.array(encoded, f"S{LONGEST_WORD}").view(np.uint8).reshape(-1, LONGEST_WORD)


def _rarest_word(finder: CandidateFinder, phrase: str) -> str:
    return min(phrase.split(), key=lambda word: finder.vocabulary.trait(word, Trait.FREQUENCY))


def _stem(vocabulary: Vocabulary, word: str) -> tuple[str, float]:
    """What the word may be a regular inflection of, as `vlogging` is of `vlog`, and how common that is."""
    if not (ending := _INFLECTION.search(word)):
        return word, 0
    stem = word[: ending.start()]
    return stem, max(vocabulary.trait(base, Trait.FREQUENCY) for base in (stem, stem + "e"))


def _measure(finder: CandidateFinder, word: str, forms: list[str]) -> list[_Row]:
    counts = finder.dictionary.forms(word)
    total, kept = sum(counts.values()), counts.get(word, 0)
    distances = [min(OSA.distance(word, form), 6) for form in forms]
    nearest = min(distances)
    of_word = (
        len(word),
        len(word) - len(squeeze(word)),
        is_stretched(word),
        len(forms),
        distances.count(nearest),
    )
    stem, stem_frequency = _stem(finder.vocabulary, word)
    of_labels = (total / (total + 2), kept / (total + 0.5))
    return [
        (
            *of_word,
            *of_labels,
            stem_frequency,
            form.startswith(stem),
            counts.get(form, 0) / (total + 0.5),
            distance,
            distance - nearest,
            JaroWinkler.similarity(word, form),
            min(len(word) - (common := LCSseq.similarity(word, form)), 4),
            min(len(form) - common, 4),
            min(Prefix.similarity(word, form), 3),
            min(Postfix.similarity(word, form), 3),
            " " in form,
            form in finder.dictionary.counts,
        )
        for form, distance in zip(forms, distances, strict=True)
    ]
