"""The forms that each word was given in the labelled posts, with their counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

TABLE = "dictionary"  # every bundle holds `Dictionary.counts` under this name


@dataclass(frozen=True)
class Dictionary:
    """Words and forms are folded. A word's forms run from the commonest to the rarest."""

    counts: dict[str, dict[str, int]]

    @classmethod
    def count(cls, pairs: Iterable[tuple[str, str]]) -> "Dictionary":
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        for word, form in pairs:
            seen[word][form] += 1
        return cls({word: _ranked(word, seen[word]) for word in sorted(seen)})

    def forms(self, word: str) -> dict[str, int]:
        return self.counts.get(word, {})

    def commonest(self, word: str) -> str:
        """The word itself if it was never seen."""
        return next(iter(self.forms(word)), word)

    def normal_forms(self) -> set[str]:
        """Each word's commonest, since a slip in the labels (`soo`, once left as it was) makes no norm."""
        return set(map(self.commonest, self.counts))


def _ranked(word: str, forms: Counter[str]) -> dict[str, int]:
    # A tie goes to leaving the word alone and then to the alphabet, never to the order of the posts.
    return dict(sorted(forms.items(), key=lambda entry: (-entry[1], entry[0] != word, entry[0])))
