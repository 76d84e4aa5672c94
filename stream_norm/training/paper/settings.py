"""The settings of the `paper` recipe."""

from dataclasses import dataclass

from stream_norm.errors import OptionError


@dataclass(frozen=True)
class Settings:
    folds: int = 5
    embedding: int = 256
    hidden: int = 256
    dropout: float = 0.25
    batch_size: int = 16
    patience: int = 10  # epochs without progress on the validation posts
    max_epochs: int = 100
    dictionary: bool = True  # False sends every word to the LSTMs
    neighbours: bool = True  # False shows the LSTMs the word alone

    def __post_init__(self) -> None:
        sizes = self.embedding, self.hidden, self.batch_size, self.patience, self.max_epochs
        if self.folds < 2 or min(sizes) < 1 or not 0 <= self.dropout < 1:
            raise OptionError(
                "the recipe needs 2 folds or more, sizes of 1 or more, and a dropout from 0 up to 1"
            )
