"""One fold's examples, with the candidates that the other folds' labels would give them."""

from dataclasses import dataclass

import numpy as np

from stream_norm.model.default.candidates import CandidateFinder
from stream_norm.text.batch import TokenBatch
from stream_norm.training.corpus import LabelledPost


@dataclass(frozen=True)
class Fold:
    finder: CandidateFinder  # with a dictionary from the other folds, or the networks would trust it blindly
    batch: TokenBatch  # the labelled posts, then the made ones
    forms: list[str]  # by token
    weights: np.ndarray  # by token; 0 where the right form is unknown

    @classmethod
    def of(
        cls,
        finder: CandidateFinder,
        labelled: list[LabelledPost],
        made: list[LabelledPost],
        made_weight: float,
    ) -> "Fold":
        posts = labelled + made
        weights = [
            scored * weight
            for group, weight in ((labelled, 1.0), (made, made_weight))
            for post in group
            for scored in post.scored
        ]
        batch = TokenBatch.from_tokens([post.tokens for post in posts])
        return cls(
            finder, batch, [form for post in posts for form in post.forms], np.array(weights, np.float32)
        )
