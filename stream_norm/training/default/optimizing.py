"""The training loop that the three networks share."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from stream_norm.model.default.shortlists import MOST_ODDS
from stream_norm.training.job import TrainingJob


def optimize(
    job: TrainingJob,
    name: str,
    network: nn.Module,
    loss_of: Callable[[np.ndarray], Tensor],
    *,
    examples: int,
    batch_size: int,
    epochs: int,
    learning_rate: float,
    weight_decay: float,
) -> None:
    """AdamW on one cycle. `loss_of` takes the indices of a batch of examples."""
    random = np.random.default_rng(job.seed)
    batches = -(-examples // batch_size)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, learning_rate, total_steps=epochs * batches + 10, pct_start=0.2
    )
    network.train()
    for epoch in range(epochs):
        total = torch.zeros((), device=job.device)
        for batch in np.array_split(random.permutation(examples), batches):
            loss = loss_of(batch)
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            schedule.step()
            total += loss.detach()
        job.report(f"{name}: epoch {epoch + 1} of {epochs}, loss {total.item() / batches:.4f}")
    network.eval()


class Groups:
    """Rows that belong together, such as a word's candidates, picked a batch of groups at a time."""

    def __init__(self, owners: np.ndarray) -> None:
        self._sizes = np.bincount(owners)
        self._starts = np.cumsum(self._sizes) - self._sizes

    def pick(self, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their rows, and for each row the index of its group in `groups`."""
        sizes = self._sizes[groups]
        owners = np.repeat(np.arange(len(groups)), sizes)
        return np.arange(len(owners)) + (self._starts[groups] - np.cumsum(sizes) + sizes)[owners], owners


def choice_loss(odds: Tensor, owners: Tensor, chosen: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy of a softmax over each group's rows and the word as typed, whose log-odds are 0.

    `odds` is [members, rows]. `chosen` is each row's share of its group's labels, and `weights` is
    [members, groups], with 0 where a member leaves a group's fold out.
    """
    normalizers = torch.ones_like(weights).index_add(1, owners, odds.clamp(max=MOST_ODDS).exp()).log()
    losses = normalizers.index_add(1, owners, -odds * chosen)
    return (losses * weights).mean()


def member_weights(weights: np.ndarray, folds: np.ndarray, members: int) -> np.ndarray:
    left_out: np.ndarray = folds == np.arange(members)[:, None]
    return np.where(left_out, 0, weights).astype(np.float32)
