"""Trains the LSTM ensemble that ranks a word's candidates without context."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import torch

from stream_norm.model.bundle import Arrays
from stream_norm.model.default.networks import Ranker, export_weights, order_by_length
from stream_norm.model.default.pairs import Pairs, describe_pairs, spell
from stream_norm.model.default.spelling_keys import shorten_runs
from stream_norm.model.default.transfer import to_device
from stream_norm.training.default.folds import Fold
from stream_norm.training.default.optimizing import Groups, choice_loss, member_weights, optimize
from stream_norm.training.default.settings import Settings
from stream_norm.training.job import TrainingJob


def fit_ranker(job: TrainingJob, settings: Settings, folds: Sequence[Fold]) -> Arrays:
    pairs, shares, totals = zip(*(_examples(fold, settings) for fold in folds), strict=True)
    firsts = np.cumsum([0, *(len(part.words) for part in pairs)])
    groups = Groups(np.concatenate([part.owners + first for part, first in zip(pairs, firsts, strict=False)]))
    features = np.concatenate([part.features for part in pairs])
    words = spell([word for part in pairs for word in part.words])
    forms = spell([form for part in pairs for form in part.forms])
    chosen = np.concatenate(shares)
    # The root keeps a few common words from drowning out the rare ones, which are the hard ones.
    weights = member_weights(
        np.sqrt(np.concatenate(totals)), np.arange(len(folds)).repeat(np.diff(firsts)), len(folds)
    )

    torch.manual_seed(job.seed)
    ranker = Ranker(len(folds))
    ranker.standardize.fit(torch.from_numpy(features))
    if not settings.lstm:
        ranker.from_spellings.requires_grad_(False).weight.zero_()
        ranker.lstm.requires_grad_(False)
    ranker.to(job.device)

    def loss_of(batch: np.ndarray) -> torch.Tensor:
        rows, owners = groups.pick(batch)
        characters, moved, active = order_by_length(np.concatenate((words[batch], forms[rows])))
        strings = np.array([moved[owners], moved[len(batch) :]])
        odds = ranker(*to_device(job.device, features[rows], strings, characters), active)
        return choice_loss(odds, *to_device(job.device, owners, chosen[rows], weights[:, batch]))

    optimize(
        job,
        "ranker",
        ranker,
        loss_of,
        examples=len(words),
        batch_size=128,
        epochs=settings.ranker_epochs,
        learning_rate=6e-3,
        weight_decay=0.05,
    )
    return export_weights(ranker)


def _examples(fold: Fold, settings: Settings) -> tuple[Pairs, np.ndarray, np.ndarray]:
    """Each distinct word once, with each candidate's share of its labels, and their weight in all."""
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    weights = fold.weights(settings.ranker_made_weight)
    for position in (fold.batch.editable * weights).nonzero()[0].tolist():
        labels[shorten_runs(fold.batch.words[position])][fold.forms[position]] += weights.item(position)
    pairs = describe_pairs(fold.finder, [*labels])
    totals = np.array([labels[word].total() for word in pairs.words], np.float32)
    counts = [labels[pairs.words[owner]][form] for owner, form in zip(pairs.owners, pairs.forms, strict=True)]
    return pairs, np.array(counts, np.float32) / totals[pairs.owners], totals
