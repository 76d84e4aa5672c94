"""How much likelier each post's words are in another language than in English."""

import numpy as np
import torch

from stream_norm.model.bundle import Arrays

ADVANTAGE_STEP = 0.1  # advantages are stored in a byte each
_FOREIGN_MARGIN = 2.0  # a post is left alone once another language makes it 100 times likelier


class Languages:
    def __init__(self, arrays: Arrays, foreign_margin: float = _FOREIGN_MARGIN) -> None:
        self.foreign_margin = foreign_margin
        self._rows = arrays["rows"]  # by word id; many words share a row
        self._advantages = torch.from_numpy(arrays["advantages"] * np.float32(ADVANTAGE_STEP))

    def margins(self, ids: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """By post, the log10 likelihood ratio of the best other language to English."""
        margins: np.ndarray = sum_by_post(self._advantages, self._rows[ids], bounds).max(axis=1)
        return margins


def sum_by_post(table: torch.Tensor, rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Adds up each post's rows of `table`, without a copy of them all."""
    starts = torch.from_numpy(bounds[:-1].astype(np.int64, copy=False))
    return torch.embedding_bag(table, torch.from_numpy(rows.astype(np.int64)), starts)[0].numpy()
