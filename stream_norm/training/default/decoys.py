"""Puts spellings that are often noise where only a real word, a name or an acronym can stand."""

import random

from stream_norm.model.default.candidates import CONTRACTION
from stream_norm.model.default.vocabulary import Trait, Vocabulary
from stream_norm.training.default.drafts import Draft, DraftToken, in_case_of
from stream_norm.training.default.lexicons import Lexicons
from stream_norm.training.default.typos import mistype

# Posts cannot be trusted to use these words rightly, so each borrows the places of words that are used alike.
STAND_INS = {
    "bout": "fight match round episode",
    "cause": "reason source result purpose goal create prevent bring avoid",
    "hell": "heck heaven",
    "id": "card license ticket phone",
    "ill": "sick tired poor dead",
    "its": "their his our",
    "lets": "helps makes allows gives",
    "rite": "tradition ceremony sign",
    "shed": "house room lost cut",
    "shell": "box wall piece",
    "sum": "amount number total",
    "wit": "humor courage talent intelligence style",
}
_COMMON_DECOYS = {stand_in: word for word in ("its", "lets") for stand_in in STAND_INS[word].split()}
_GRAMMAR_WORD = 5.5  # on the Zipf scale: a commoner word marks no slot for a noun, verb or adjective


class DecoyPlanter:
    def __init__(self, lexicons: Lexicons, vocabulary: Vocabulary, chance: random.Random) -> None:
        self._spellings = lexicons.spellings
        self._vocabulary = vocabulary
        self._chance = chance
        self._short_words = [
            word
            for word, forms in lexicons.spellings.items()
            if word.isalpha() and len(word) <= 4 and not any(bits & CONTRACTION for bits in forms.values())
        ]
        # The more often one is seen capitalised inside a sentence, the likelier it is a name.
        traits = vocabulary.traits[vocabulary.look_up(self._short_words)]
        self._name_weights = (0.02 + traits[:, Trait.CAPITALISED]) * 4 ** traits[:, Trait.TWITTER_FREQUENCY]

    def plant_some(self, draft: Draft) -> None:
        for place, (typed, word, known) in enumerate(draft):
            if word in _COMMON_DECOYS and self._chance.random() < 0.4:
                _put(draft, place, _COMMON_DECOYS[word])
            elif known and self._is_name(draft[place]):
                opens_name = self._opens_name(draft, place)
                if self._chance.random() < (0.3 if opens_name else 0.1):
                    _put(draft, place, self._name_like(typed, opens_name))

    def plant_as_word(self, draft: Draft, word: str) -> int | None:
        """Returns its place, if there was one."""
        places = [
            place
            for place, token in enumerate(draft)
            if token.typed.islower()
            and 3 < self._vocabulary.trait(token.form, Trait.FREQUENCY) < _GRAMMAR_WORD
        ]
        return _put(draft, self._chance.choice(places), word) if places else None

    def plant_as_first_name(self, draft: Draft) -> int | None:
        places = [
            place
            for place in range(len(draft))
            if self._is_name(draft[place]) and self._opens_name(draft, place)
        ]
        if not places:
            return None
        place = self._chance.choice(places)
        return _put(draft, place, self._name_like(draft[place].typed, opens_name=True))

    def _is_name(self, token: DraftToken) -> bool:
        capitalised = token.typed.isalpha() and not token.typed.islower() and len(token.typed) > 1
        return capitalised and self._vocabulary.trait(token.form, Trait.CAPITALISED) > 0.6

    def _opens_name(self, draft: Draft, place: int) -> bool:
        return draft[place].typed.istitle() and place + 1 < len(draft) and draft[place + 1].typed.istitle()

    def _name_like(self, typed: str, opens_name: bool) -> str:
        if opens_name or typed.isupper():
            word = self._chance.choices(self._short_words, self._name_weights)[0]
            # An abbreviated phrase may be an acronym too, but is nobody's first name.
            if typed.isupper() or not any(" " in form for form in self._spellings[word]):
                return word
        slip = mistype(typed.lower(), self._chance)
        return typed.lower() if slip in self._spellings else slip


def _put(draft: Draft, place: int, word: str) -> int:
    draft[place] = DraftToken(in_case_of(draft[place].typed, word), word, True)
    return place
