"""The recipe's settings. `stream-norm train --set NAME=VALUE` changes one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    members: int = 5
    threshold: float = 0.5
    targets: int = 25_000  # the commonest right words, to which a misspelling may be corrected
    rarest_word: float = 1.5  # on the Zipf scale; a rarer word of wordfreq's is left out of the vocabulary
    words_per_language: int = 8_000
    made_sentences: int = 30_000
    # The weight of a made example, where a labelled one has 1.
    ranker_made_weight: float = 0.1
    chooser_made_weight: float = 0.25
    ranker_epochs: int = 6
    reader_epochs: int = 4
    chooser_epochs: int = 6
    # Off, these show what each part contributes.
    lstm: bool = True
    context: bool = True
