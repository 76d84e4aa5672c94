import numpy as np
import torch

from stream_norm.model.default.networks import CharacterLstm, order_by_length
from stream_norm.model.default.pairs import spell
from stream_norm.model.default.transfer import copy_together


def test_each_stacked_member_equals_torchs_own_lstm():
    stacked = CharacterLstm(members=2).requires_grad_(False)
    words = ["to", "tomorrow", "gr8"]
    characters, rows, active = order_by_length(spell(words))
    pooled = stacked(torch.from_numpy(characters), active)

    def in_torchs_order(weights):
        keep, write, show, value = weights.chunk(4, dim=1)
        return torch.cat((write, keep, value / 2, show), dim=1).T

    for member in range(2):
        plain = torch.nn.LSTM(128, pooled.shape[2], bias=False).requires_grad_(False)
        plain.weight_ih_l0.copy_(in_torchs_order(stacked.gates[member]))
        plain.weight_hh_l0.copy_(in_torchs_order(stacked.recurrence[member]))
        for word, row in zip(words, rows, strict=True):
            expected = plain(torch.eye(128)[list(word.encode())])[0].mean(0)
            torch.testing.assert_close(pooled[member, row], expected)


def test_inputs_of_mixed_types_survive_being_copied_as_one():
    arrays = [
        np.ones((3, 1), np.float32),
        np.arange(6).reshape(2, 3).T,
        np.arange(5, dtype=np.int32),
        np.ones((1, 3)).nonzero()[0][:1],
    ]
    tensors = [torch.from_numpy(array) for array in arrays]
    torch.testing.assert_close(copy_together(torch.device("cpu"), arrays), tensors)
