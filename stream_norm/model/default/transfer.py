"""Moves a pass's inputs to the device in one copy."""

from collections.abc import Sequence

import numpy as np
import torch


def to_device(device: torch.device, *arrays: np.ndarray) -> list[torch.Tensor]:
    return [*map(torch.from_numpy, arrays)] if device.type == "cpu" else copy_together(device, arrays)


def copy_together(device: torch.device, arrays: Sequence[np.ndarray]) -> list[torch.Tensor]:
    # The widest types go first, so that each part starts on a multiple of its own width.
    order = sorted(range(len(arrays)), key=lambda index: -arrays[index].itemsize)
    packed = torch.from_numpy(np.concatenate([arrays[index].flatten().view(np.uint8) for index in order]))
    parts = dict(
        zip(order, torch.split(packed.to(device), [arrays[index].nbytes for index in order]), strict=True)
    )
    return [
        parts[index].view(torch.from_numpy(array).dtype).view(array.shape)
        for index, array in enumerate(arrays)
    ]
