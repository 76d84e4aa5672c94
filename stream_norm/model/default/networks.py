"""The networks. An ensemble's members are stacked along the first axis, and run as one."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from stream_norm.errors import BundleError
from stream_norm.model.bundle import Arrays
from stream_norm.model.default.pairs import CHARACTERS, PAIR_FEATURES

REACH = 3  # tokens of context on each side
WORD_WIDTH = 40
_LSTM_WIDTH = 24
_READER_WIDTH = 192
_RANKER_WIDTH = 64
_CHOOSER_WIDTH = 48


class StackedLinear(nn.Module):
    def __init__(self, members: int, inputs: int, outputs: int) -> None:
        super().__init__()
        bound = inputs**-0.5
        self.weight = nn.Parameter(torch.empty(members, inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(members, 1, outputs))

    def forward(self, inputs: Tensor) -> Tensor:
        """[rows, inputs] or [members, rows, inputs] to [members, rows, outputs]."""
        return torch.baddbmm(self.bias, inputs.expand(len(self.bias), -1, -1), self.weight)


class Standardizer(nn.Module):
    center: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("center", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def fit(self, features: Tensor) -> None:
        self.center.copy_(features.mean(0))
        self.scale.copy_(1 / features.std(0, correction=0).clamp(min=0.2))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.center) * self.scale


class CharacterLstm(nn.Module):
    """Mean-pooled. A character's embedding is its share of the gates, so reading it is a lookup."""

    def __init__(self, members: int) -> None:
        super().__init__()
        self.gates = nn.Parameter(torch.randn(members, CHARACTERS, 4 * _LSTM_WIDTH) * 0.3)
        self.recurrence = nn.Parameter(torch.randn(members, _LSTM_WIDTH, 4 * _LSTM_WIDTH) * 0.1)

    def forward(self, characters: Tensor, active: Sequence[int]) -> Tensor:
        """`characters` is [strings, steps], longest first; `active[step]` strings reach that step."""
        total = self.gates.new_zeros(len(self.gates), len(characters), _LSTM_WIDTH)
        hidden = cell = torch.zeros_like(total)
        for step, count in enumerate(active):
            read = self.gates.index_select(1, characters[:count, step])  # [members, count, 4 * width]
            gates = torch.baddbmm(read, hidden[:, :count], self.recurrence).sigmoid()
            keep, write, show, value = gates.chunk(4, dim=2)
            # tanh(x) is 2 * sigmoid(2x) - 1, and one call on all four gates is the quickest way.
            cell = torch.addcmul(keep * cell[:, :count] - write, write, value, value=2)
            hidden = show * cell.tanh()
            total[:, :count] += hidden
        return total / (characters > 0).sum(1, keepdim=True)  # [members, strings, width]


class Ranker(nn.Module):
    """The log-odds of a candidate against the word as typed, without context."""

    def __init__(self, members: int) -> None:
        super().__init__()
        self.lstm = CharacterLstm(members)
        self.standardize = Standardizer(PAIR_FEATURES)
        self.from_features = StackedLinear(members, PAIR_FEATURES, _RANKER_WIDTH)
        self.from_spellings = StackedLinear(members, 3 * _LSTM_WIDTH, _RANKER_WIDTH)
        self.middle = StackedLinear(members, _RANKER_WIDTH, _RANKER_WIDTH // 2)
        self.output = StackedLinear(members, _RANKER_WIDTH // 2, 1)

    def forward(self, features: Tensor, strings: Tensor, characters: Tensor, active: Sequence[int]) -> Tensor:
        """`strings` is [2, pairs]: the rows of `characters` that spell each word and its candidate."""
        spellings = self.lstm(characters, active)
        word, form = (spellings.index_select(1, rows) for rows in strings)  # [members, pairs, width]
        hidden = self.from_features(self.standardize(features))
        hidden = (hidden + self.from_spellings(torch.cat((word, form, word * form), dim=2))).relu()
        odds: Tensor = self.output(self.middle(hidden).relu())
        return odds.squeeze(2)  # [members, pairs]


class ContextReader(nn.Module):
    """Learns from unlabelled text which words fit a gap. The members share it."""

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.as_neighbour = nn.Parameter(torch.randn(rows, WORD_WIDTH) * 0.1)
        self.as_filler = nn.Parameter(torch.zeros(rows, WORD_WIDTH))
        self.hidden = nn.Linear(2 * REACH * WORD_WIDTH, _READER_WIDTH)
        self.output = nn.Linear(_READER_WIDTH, WORD_WIDTH)

    def forward(self, neighbours: Tensor) -> Tensor:
        """[gaps, 2 * REACH, width] to a vector whose product with a filler is their mutual information."""
        gap: Tensor = self.output(self.hidden(neighbours.flatten(1)).relu())
        return gap


class Chooser(nn.Module):
    """The log-odds of each shortlisted form against the word as typed, in its context."""

    def __init__(self, members: int, token_features: int, form_features: int) -> None:
        super().__init__()
        self.standardize_token = Standardizer(token_features)
        self.standardize_form = Standardizer(form_features)
        self.from_token = StackedLinear(members, token_features + 2 * WORD_WIDTH, _CHOOSER_WIDTH)
        self.from_form = StackedLinear(members, form_features + 2 + WORD_WIDTH, _CHOOSER_WIDTH)
        self.output = StackedLinear(members, _CHOOSER_WIDTH, 1)
        self.dropout = nn.Dropout(0.2)

    def forward(
        self, token: Tensor, form: Tensor, owners: Tensor, gap: Tensor, word: Tensor, filler: Tensor
    ) -> Tensor:
        """`token`, `gap` and `word` go by token. The rest go by form, and `owners` gives each its token."""
        form_gap = gap.index_select(0, owners)
        fits = torch.stack(
            ((form_gap * filler).sum(1), (form_gap * word.index_select(0, owners)).sum(1)), dim=1
        )
        if self.training:
            gap, word, filler = self.dropout(gap), self.dropout(word), self.dropout(filler)
        of_token = self.from_token(torch.cat((self.standardize_token(token), gap, word), dim=1))
        of_form = self.from_form(torch.cat((self.standardize_form(form), fits, filler), dim=1))
        shift: Tensor = self.output((of_token.index_select(1, owners) + of_form).relu())
        return shift.squeeze(2) + form[:, 0]  # [members, forms]; the first feature is the ranker's log-odds


def order_by_length(characters: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """The strings longest first, the row that each moved to, and how many reach each step."""
    present = characters > 0
    order = np.argsort(-present.sum(1), kind="stable")
    active = [count for count in present.sum(0).tolist() if count]
    return characters[order, : len(active)].astype(np.intp), np.argsort(order), active


def export_weights(network: nn.Module) -> Arrays:
    return {
        name: value.detach().cpu().numpy().astype(np.float16) for name, value in network.state_dict().items()
    }


def load_weights(network: nn.Module, arrays: Arrays, device: torch.device) -> None:
    try:
        network.load_state_dict({name: torch.from_numpy(value).float() for name, value in arrays.items()})
    except RuntimeError as error:
        raise BundleError("the bundle is damaged: its weights do not fit its settings") from error
    network.to(device).eval().requires_grad_(False)
