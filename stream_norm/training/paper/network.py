"""One member of the ensemble, as it is trained."""

import torch
from torch import nn

from stream_norm.model.paper.encoding import Symbols


class Member(nn.Module):
    def __init__(self, symbols: int, labels: int, *, embedding: int, hidden: int, dropout: float = 0) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, embedding)
        self.lstm = nn.LSTM(embedding, hidden)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(hidden, labels)
        # Adadelta's first steps are tiny, so start from weights that let a signal through.
        weights = self.lstm.state_dict()
        for gate in (*weights["weight_ih_l0"].chunk(4), *weights["weight_hh_l0"].chunk(4)):
            nn.init.orthogonal_(gate)
        weights["bias_hh_l0"][hidden : 2 * hidden] += 1  # the forget gate
        nn.init.uniform_(self.output.weight, -0.5, 0.5)

    def forward(self, symbols: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """Logits, from sequences that are padded at the end."""
        states, _ = self.lstm(self.embedding(symbols))  # (step, sequence) -> (step, sequence, hidden)
        real = torch.arange(len(symbols), device=symbols.device)[:, None] < lengths  # (step, sequence)
        pooled = (states * (real / lengths)[:, :, None]).sum(dim=0)  # (sequence, hidden)
        logits: torch.Tensor = self.output(self.dropout(pooled))  # (sequence, label)
        return logits


def pad(sequences: list[Symbols], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """The arguments of `Member.forward`."""
    lengths = [len(sequence) for sequence in sequences]
    longest = max(lengths)
    rows = [sequence + (0,) * (longest - len(sequence)) for sequence in sequences]
    return torch.tensor(rows, device=device).T, torch.tensor(lengths, device=device)
