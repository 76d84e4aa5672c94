"""`python -m tests.cli.normalize.stand_in ...` is `stream-norm normalize ...` with a model of four words."""

import sys

from stream_norm.cli.main import main
from stream_norm.normalizer import Normalizer
from stream_norm.text.proposal import Proposal, Weighing

FORMS = {"u": ("you", 0.9), "r": ("are", 0.6), "gr8": ("great", 0.99), "idk": ("i don't know", 0.99)}


class FourWords:
    def propose(self, batch, min_confidence):
        return [
            Proposal(position, 1, form, "model", confidence)
            for position, (form, confidence) in self._known(batch)
            if confidence >= min_confidence
        ]

    def weigh(self, batch):
        return {
            position: Weighing("model", [(form, confidence), (batch.words[position], 1 - confidence)])
            for position, (form, confidence) in self._known(batch)
        }

    def _known(self, batch):
        words = enumerate(batch.words)
        return [
            (position, FORMS[word]) for position, word in words if word in FORMS and batch.editable[position]
        ]


def load(model="default", *, device="auto", threads=None, min_confidence=None, **options):
    return Normalizer(FourWords(), model_id=f"{model}@0", min_confidence=min_confidence or 0.5, **options)


if __name__ == "__main__":
    Normalizer.load = load
    sys.exit(main(["normalize", *sys.argv[1:]]))
