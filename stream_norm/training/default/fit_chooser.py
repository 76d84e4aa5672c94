"""Trains the ensemble that chooses among a token's shortlist in its context."""

from collections.abc import Sequence

import numpy as np
import torch

from stream_norm.model.bundle import Arrays
from stream_norm.model.default.choices import FORM_FEATURES, TOKEN_FEATURES, Choices
from stream_norm.model.default.model import chooser_inputs
from stream_norm.model.default.networks import Chooser, ContextReader, export_weights
from stream_norm.model.default.transfer import to_device
from stream_norm.training.default.folds import Fold
from stream_norm.training.default.optimizing import Groups, choice_loss, member_weights, optimize
from stream_norm.training.default.settings import Settings
from stream_norm.training.job import TrainingJob


def fit_chooser(
    job: TrainingJob,
    settings: Settings,
    reader: ContextReader,
    folds: Sequence[Fold],
    choices: Sequence[Choices],
) -> Arrays:
    """`choices` holds each fold's tokens, shortlisted by the ranker that never saw that fold."""
    firsts = np.cumsum([0, *(len(part.positions) for part in choices)])
    groups = Groups(
        np.concatenate([part.owners + first for part, first in zip(choices, firsts, strict=False)])
    )
    inputs = [chooser_inputs(reader, part, job.device) for part in choices]
    token, form, _, gap, word, filler = (torch.cat(parts) for parts in zip(*inputs, strict=True))
    chosen = np.concatenate(
        [
            part.options["form"] == np.array(fold.forms, object)[part.positions[part.owners]]
            for fold, part in zip(folds, choices, strict=True)
        ],
        dtype=np.float32,
    )
    token_weights = np.concatenate(
        [
            fold.weights(settings.chooser_made_weight)[part.positions]
            for fold, part in zip(folds, choices, strict=True)
        ]
    )
    weights = member_weights(token_weights, np.arange(len(folds)).repeat(np.diff(firsts)), len(folds))
    scored = token_weights.nonzero()[0]

    torch.manual_seed(job.seed)
    chooser = Chooser(len(folds), TOKEN_FEATURES, FORM_FEATURES).to(job.device)
    chooser.standardize_token.fit(token)
    chooser.standardize_form.fit(form)
    if not settings.context:
        chooser.output.weight.data.zero_()
        return export_weights(chooser)

    def loss_of(batch: np.ndarray) -> torch.Tensor:
        picked = scored[batch]
        picked_rows, picked_owners = groups.pick(picked)
        tokens, rows, owners = to_device(job.device, picked, picked_rows, picked_owners)
        odds = chooser(token[tokens], form[rows], owners, gap[tokens], word[tokens], filler[rows])
        return choice_loss(odds, owners, *to_device(job.device, chosen[picked_rows], weights[:, picked]))

    optimize(
        job,
        "chooser",
        chooser,
        loss_of,
        examples=len(scored),
        batch_size=256,
        epochs=settings.chooser_epochs,
        learning_rate=5e-3,
        weight_decay=0.1,
    )
    return export_weights(chooser)
