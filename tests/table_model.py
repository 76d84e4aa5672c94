"""A model that answers from a table, for testing all that surrounds a model."""

from itertools import pairwise

from stream_norm import Normalizer
from stream_norm.model.word_counter import WordCounter
from stream_norm.text.proposal import Proposal, Weighing

TABLE = {
    "u": "you",
    "r": "are",
    "c": "see",
    "2": "to",
    "b4": "before",
    "gr8": "great",
    "pls": "please",
    "lol": "laughing out loud",
    "idk": "i don't know",
    "istg": "i swear to god",
    "im": "i'm",
    "dont": "don't",
    "mcdonalds": "mcdonald's",
    "gonna": "going to",
    "w/": "with",
    "l o v e": "love",
    "head ache": "headache",
    "cause": ("because", 0.6),
    "wit": ("with", 0.2),
}


class TableModel:
    """Keys are words, with spaces for a merge. Values are forms, or forms with their probability."""

    def __init__(self, table):
        self.table = {
            tuple(words.split()): form if isinstance(form, tuple) else (form, 0.98765)
            for words, form in table.items()
        }
        self.lengths = sorted(set(map(len, self.table)), reverse=True)

    @property
    def word_counter(self):
        return WordCounter()

    def propose(self, batch, min_confidence):
        return [proposal for proposal in self._find(batch) if proposal.confidence >= min_confidence]

    def weigh(self, batch):
        return {
            at: Weighing(stage, [(batch.words[at], 1 - probability), (form, probability)])
            for at, _, form, stage, probability in self._find(batch)
        }

    def _find(self, batch):
        editable = batch.editable.tolist()
        for at, stop in pairwise(batch.bounds.tolist()):
            while at < stop:
                for length in self.lengths:
                    entry = self.table.get(tuple(batch.words[at : at + length]))
                    if entry and at + length <= stop and all(editable[at : at + length]):
                        yield Proposal(at, length, entry[0], "model", entry[1])
                        at += length - 1
                        break
                at += 1


def table_normalizer(table=TABLE, min_confidence=0.5, **options):
    return Normalizer(TableModel(table), model_id="table@0", min_confidence=min_confidence, **options)
