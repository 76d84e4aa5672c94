"""The members' LSTMs, run together.

The recurrent product is taken in whole numbers, on scales that the weights alone fix. Whole numbers add up
exactly in any order, so a sequence gets the same result in any batch, and CPUs multiply them fastest.

The sigmoid is several times faster than tanh, and tanh(x) = 2 (sigmoid(2x) - 1/2). So the candidate gate and
the cell are kept at twice their value, and the hidden state at half.
"""

from collections.abc import Sequence

import numpy as np
import torch

from stream_norm.model.bundle import Arrays
from stream_norm.model.paper.encoding import Symbols

_LEVELS = 127  # of int8, on either side of zero
_CPU_ROWS = 96  # sequences at a time: their gates stay in the cache
_GPU_ROWS = 8192


class Ensemble:
    """Takes each member's weights under the names of `nn.Embedding`, `nn.LSTM` and `nn.Linear`."""

    def __init__(self, members: Sequence[Arrays], device: torch.device) -> None:
        def stacked(name: str) -> torch.Tensor:
            return torch.from_numpy(np.stack([member[name] for member in members])).double()

        def gates(name: str) -> torch.Tensor:
            enter, forget, candidate, leave = stacked(f"lstm.{name}_l0").chunk(4, dim=1)
            return torch.cat([enter, forget, 2 * candidate, leave], dim=1)

        self._device = device
        self._has_int8 = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_vnni"))
        # A symbol's whole contribution to the gates is one row of this table: (member, symbol, gate).
        inputs = stacked("embedding.weight") @ gates("weight_ih").mT
        self._inputs = (inputs + (gates("bias_ih") + gates("bias_hh"))[:, None]).to(device, torch.float32)

        recurrent = gates("weight_hh").mT  # (member, hidden, gate)
        scales = recurrent.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / _LEVELS  # (member, 1, gate)
        whole = (recurrent / scales).round().contiguous()
        self._recurrent = whole.to(device, torch.int8 if self._has_int8 else torch.float32)
        self._scales = (scales / _LEVELS).to(device, torch.float32)

        # To multiply distributions is to add logits. The mean picks the same label, with less overconfidence.
        self._output = (stacked("output.weight").mT / len(members)).flatten(0, 1).to(device)
        self._output_bias = stacked("output.bias").mean(dim=0).to(device)

    @torch.inference_mode()
    def rank(self, sequences: Sequence[Symbols], count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each sequence's `count` likeliest labels, and their probabilities."""
        count = min(count, len(self._output_bias))
        lengths = np.array([len(sequence) for sequence in sequences])
        order = np.argsort(-lengths, kind="stable")
        table = np.zeros((len(sequences), 1 + lengths.max()), dtype=np.int32)  # a length, then the symbols
        for row, sequence in zip(table, sequences, strict=True):
            row[: 1 + len(sequence)] = (len(sequence), *sequence)
        columns = torch.from_numpy(table[order].T.copy()).to(self._device)

        rows = _CPU_ROWS if self._device.type == "cpu" else _GPU_ROWS
        ranked = []
        for start in range(0, len(order), rows):
            part = columns[:, start : start + rows]
            sums = self._summed_states(part[1:], lengths[order[start : start + rows]])
            pooled = (
                sums.transpose(0, 1).flatten(1).double() / part[0, :, None]
            )  # (sequence, member × hidden)
            best = torch.addmm(self._output_bias, pooled, self._output).softmax(dim=1).topk(count)
            ranked.append(torch.stack([best.indices.double(), best.values]))
        labels, probabilities = torch.cat(ranked, dim=1).cpu().numpy()[:, np.argsort(order)]
        return labels.astype(np.int64), probabilities

    def _summed_states(self, symbols: torch.Tensor, lengths: np.ndarray) -> torch.Tensor:
        """From (step, sequence), longest first, to (member, sequence, hidden)."""
        members, hidden, _ = self._recurrent.shape
        sums = torch.zeros(members, len(lengths), hidden, device=self._device)
        cell = torch.zeros_like(sums)
        running = sums
        state: torch.Tensor | None = None
        for step in range(lengths[0]):
            active = int(np.count_nonzero(lengths > step))
            gates = self._inputs.index_select(1, symbols[step, :active])  # (member, sequence, gate)
            if state is not None:
                gates.addcmul_(self._recur(state[:, :active]), self._scales)
            enter, forget, candidate, leave = gates.sigmoid_().chunk(4, dim=2)
            cell = cell[:, :active].mul_(forget).addcmul_(enter, candidate.sub_(0.5), value=4)
            state = cell.sigmoid().sub_(0.5).mul_(leave)
            running = running[:, :active].add_(state)
        return 2 * sums

    def _recur(self, state: torch.Tensor) -> torch.Tensor:
        whole = state.mul(2 * _LEVELS).round_()
        if not self._has_int8:
            return whole @ self._recurrent  # the same numbers: float32 holds every sum exactly
        product = torch.empty(*state.shape[:2], self._recurrent.shape[2], dtype=torch.int32)
        for left, right, out in zip(whole.to(torch.int8), self._recurrent, product, strict=True):
            torch._int_mm(left, right, out=out)
        return product
