"""The recipe's settings. `stream-norm train --set NAME=VALUE` changes one."""

from dataclasses import dataclass

from stream_norm.errors import OptionError


@dataclass(frozen=True)
class Settings:
    members: int = 5
    threshold: float = 0.4  # the best in cross-validation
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

    def __post_init__(self) -> None:
        if self.members < 2:
            raise OptionError("the setting members must be at least 2, since each leaves one fold out")
        if not 0 <= self.threshold <= 1:
            raise OptionError("the setting threshold must be from 0 to 1")
        for name, value in vars(self).items():
            least = 1 if name.endswith("epochs") or name in ("targets", "words_per_language") else 0
            if value < least:
                raise OptionError(f"the setting {name} must be at least {least}")
