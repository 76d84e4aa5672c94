"""Moves a pass's inputs to the device in one copy."""

from collections.abc import Sequence

import numpy as np
import torch


def to_device(device: torch.device, *arrays: np.ndarray) -> list[torch.Tensor]:
    tensors = [torch.from_numpy(array) for array in arrays]
    return tensors if device.type == "cpu" else copy_together(device, tensors)


def copy_together(device: torch.device, tensors: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    # The widest types go first, so that each part starts on a multiple of its own width.
    order = sorted(range(len(tensors)), key=lambda index: -tensors[index].element_size())
    packed = torch.cat([tensors[index].contiguous().view(-1).view(torch.uint8) for index in order])
    parts = dict(
        zip(order, torch.split(packed.to(device), [tensors[index].nbytes for index in order]), strict=True)
    )
    return [parts[index].view(tensor.dtype).view(tensor.shape) for index, tensor in enumerate(tensors)]
