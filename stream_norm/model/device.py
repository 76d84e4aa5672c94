"""Chooses where a model runs."""

import torch

from stream_norm.errors import OptionError
from stream_norm.options import Options


def choose_device(name: str, *, gains_from_gpu: bool = True) -> torch.device:
    """`auto` takes a GPU if there is one and the work gains from it. A GPU asked for by name must exist."""
    Options(device=name)
    if name == "auto":
        return torch.device("cuda" if gains_from_gpu and torch.cuda.is_available() else "cpu")
    kind, _, number = name.partition(":")
    if kind == "cuda" and int(number or 0) >= (count := torch.cuda.device_count()):
        found = f"only {count}, numbered from 0" if count else "none"
        raise OptionError(f"device {name} needs a CUDA GPU, and torch finds {found}: use auto or cpu")
    return torch.device(kind, int(number)) if number else torch.device(kind)
