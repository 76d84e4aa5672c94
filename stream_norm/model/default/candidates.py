"""The real words that a written word might stand for."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import TypedDict

from rapidfuzz import process
from rapidfuzz.distance import OSA

from stream_norm.model.default import spelling_keys as keys
from stream_norm.model.default.vocabulary import Trait, Vocabulary
from stream_norm.model.dictionary import Dictionary

# Where a candidate came from, as bits.
LABELLED = 1 << 0
LISTED = 1 << 1
AMBIGUOUS = 1 << 2  # the word may well be right as typed
CONTRACTION = 1 << 3
SAME_LETTERS = 1 << 4  # once repeats are squeezed
SPELLED_OUT = 1 << 5  # with its dropped g, or its digit as letters
TYPO = 1 << 6
CONSONANTS = 1 << 7
SOUND = 1 << 8
SPLIT = 1 << 9
MINED = 1 << 10
CLUSTER = 1 << 11
SOURCE_COUNT = 12

LONGEST_WORD = 24
_SHORTEST_GUESS = 3  # anything is one typo away from a shorter word
_LABELS_TO_OVERRULE = 3  # a right spelling is not changed on one or two labels
_OBSCURE = 3.5  # on the Zipf scale
_TYPOS, _LOOKALIKES = 4, 2  # candidates kept from each index

_CLITICS = ("'s", "'d", "'ll", "'re", "'ve")  # any word may take one
_GRAMMAR = "a and are at be but can for have i if in is it me my not of on so that the this to up was we you"
_GRAMMAR_WORDS = frozenset(_GRAMMAR.split())

Candidates = dict[str, int]  # the source bits of each form
_Index = dict[str, str]  # words joined by spaces: the garbage collector never visits a dict of strings


class WordLists(TypedDict):
    targets: list[str]  # what a misspelling may be corrected to, commonest first
    spellings: dict[str, Candidates]  # listed abbreviations, and contractions without their apostrophe


class CandidateFinder:
    def __init__(
        self,
        vocabulary: Vocabulary,
        lists: WordLists,
        dictionary: Dictionary,
        hints: Mapping[str, Candidates] | None = None,
    ) -> None:
        """`hints` concern known words alone, which training settles, so a bundle need not hold them."""
        self.vocabulary = vocabulary
        self.dictionary = dictionary
        self._spellings = lists["spellings"]
        self._hints = hints or {}
        targets = lists["targets"]
        self._ranks = dict(zip(targets, range(len(targets)), strict=True))
        noisy = [word for word in dictionary.counts if dictionary.commonest(word) != word]
        self._by_squeezed = _index([*targets, *self._spellings, *noisy], lambda word: [keys.squeeze(word)])
        self._by_consonants = _index(targets, lambda word: [keys.consonants(keys.squeeze(word))])
        self._by_sound = _index(targets, lambda word: [keys.sound(keys.squeeze(word))])
        self._by_deletion = _index(targets, lambda word: keys.deletions(word.replace("'", "")))

    def find(self, word: str) -> Candidates:
        found = self._known_forms(word)
        if not self._is_right(word):
            for form, source in chain(self._hints.get(word, {}).items(), self._guesses(word)):
                found[form] = found.get(form, 0) | source
        found.pop(word, None)
        return found

    def _is_right(self, word: str) -> bool:
        """Not so an obscure word that Twitter uses far more than other text does: `takin` is no antelope."""
        if not self.vocabulary.is_standard(word):
            return word.startswith("'") or word.endswith(_CLITICS)
        frequency = self.vocabulary.trait(word, Trait.FREQUENCY)
        return (
            frequency > _OBSCURE
            or self.vocabulary.trait(word, Trait.TWITTER_FREQUENCY) < max(frequency, 2) + 1
        )

    def _known_forms(self, word: str) -> Candidates:
        found = dict(self._spellings.get(word, ()))
        if "'" in word and not self.vocabulary.is_standard(word):  # misplaced, as in `did'nt`
            bare = self._spellings.get(word.replace("'", ""), {})
            found = {form: CONTRACTION for form in bare if "'" in form} | found
        for form, count in self.dictionary.forms(word).items():
            if form in found or count >= _LABELS_TO_OVERRULE or not self._is_right(word):
                found[form] = found.get(form, 0) | LABELLED
        return found

    def _guesses(self, word: str) -> Iterable[tuple[str, int]]:
        spoken = keys.speak_digits(word)
        if not _SHORTEST_GUESS <= len(word) <= LONGEST_WORD or not spoken.replace("'", "").isalpha():
            return
        squeezed = keys.squeeze(spoken)
        for form in _closest(spoken, self._by_sound.get(keys.sound(squeezed), "").split(), _LOOKALIKES):
            yield form, SOUND
        if spoken != word:
            if spoken in self._ranks:
                yield spoken, SPELLED_OUT
            elif word[0] in "24" and word[1:] in self._ranks and len(word) > 3:
                yield f"{keys.speak_digits(word[0])} {word[1:]}", SPLIT
            return
        for plain in _closest(word, self._by_squeezed.get(squeezed, "").split(), _TYPOS):
            if plain in self._ranks:
                yield plain, SAME_LETTERS
            if len(plain) < len(word) and not self.vocabulary.is_standard(plain):
                yield from ((form, SAME_LETTERS) for form in self._known_forms(plain) if form != plain)
        for form in _closest(
            word, self._by_consonants.get(keys.consonants(squeezed), "").split(), _LOOKALIKES
        ):
            yield form, CONSONANTS
        near = {*" ".join(filter(None, map(self._by_deletion.get, keys.deletions(word)))).split()}
        for form in _closest(word, sorted(near, key=self._ranks.__getitem__), _TYPOS):
            yield form, TYPO
        yield from self._endings(word)
        yield from self._splits(word)

    def _endings(self, word: str) -> Iterable[tuple[str, int]]:
        stem = word.removesuffix("'")
        if stem.endswith("in") and self.vocabulary.is_standard(stem + "g"):
            yield stem + "g", SPELLED_OUT

    def _splits(self, word: str) -> Iterable[tuple[str, int]]:
        """Beside a grammar word only: two other words make a compound, which is likely meant."""
        for cut in range(1, min(len(word) - 1, 5)):
            if word[:cut] in _GRAMMAR_WORDS and word[cut:] in self._ranks:
                yield f"{word[:cut]} {word[cut:]}", SPLIT
            if word[-cut:] in _GRAMMAR_WORDS and word[:-cut] in self._ranks and cut > 1:
                yield f"{word[:-cut]} {word[-cut:]}", SPLIT


def _index(words: Iterable[str], keys_of: Callable[[str], list[str]]) -> _Index:
    index: _Index = {}
    for word in dict.fromkeys(words):
        for key in keys_of(word):
            index[key] = f"{index[key]} {word}" if key in index else word
    return index


def _closest(word: str, forms: list[str], limit: int) -> Iterable[str]:
    """Ties keep their order, which is by frequency."""
    if len(forms) <= limit:
        return forms
    return [match[0] for match in process.extract(word, forms, scorer=OSA.distance, limit=limit)]
