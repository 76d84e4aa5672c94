"""What a recipe is given. A recipe is `training/NAME/recipe.py`, with `train(job) -> Bundle`."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import orjson
import safetensors.numpy
import torch

from stream_norm.errors import InputError, OptionError
from stream_norm.model.bundle import Arrays, Manifest
from stream_norm.training.corpus import LabelledPost

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_Settings = TypeVar("_Settings", bound="DataclassInstance")

CHECKPOINT_SUFFIX = ".checkpoint.safetensors"


@dataclass(kw_only=True)
class TrainingJob:
    posts: Sequence[LabelledPost]
    public_data: Path  # the folder that `stream-norm data fetch` filled
    work_folder: Path  # for checkpoints
    seed: int = 0
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    overrides: Mapping[str, Any] = field(default_factory=dict)  # of the recipe's settings, by name
    hashes: dict[str, str] = field(default_factory=dict)  # of the training files; `public_file` adds to it
    report: Callable[[str], None] = lambda line: None  # takes one line of progress

    def settings(self, defaults: _Settings) -> _Settings:
        """A recipe's dataclass of settings, with the user's overrides."""
        names = [entry.name for entry in fields(defaults)]
        for name, value in self.overrides.items():
            if name not in names:
                raise OptionError(f"this recipe has no setting {name}: it has {', '.join(names)}")
            kind = type(getattr(defaults, name))
            if type(value) is not kind and (type(value), kind) != (int, float):
                raise OptionError(f"the setting {name} takes a value like {getattr(defaults, name)!r}")
        return replace(defaults, **self.overrides)

    def public_file(self, name: str) -> Path:
        """Call this before any `checkpoint`, so that the file's hash counts in a resumed run too."""
        path = self.public_data / name
        if not path.is_file():
            raise InputError(f"{path} is missing: run `stream-norm data fetch {self.public_data}`")
        self.hashes[name] = hash_file(path)
        return path

    def checkpoint(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        """The arrays that an earlier run of this same job saved under `name`, or else `compute()`, saved."""
        identity = [
            list(map(list, self.posts)),
            self.seed,
            dict(self.overrides),
            sorted(self.hashes.values()),
        ]
        digest = hashlib.sha256(orjson.dumps(identity, option=orjson.OPT_SORT_KEYS)).hexdigest()
        path = self.work_folder / f"{name}-{digest[:12]}{CHECKPOINT_SUFFIX}"
        if path.is_file():
            self.report(f"{name}: taken from an earlier run")
        else:
            self.work_folder.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_suffix(".part")
            unfinished.write_bytes(safetensors.numpy.save(compute()))
            unfinished.replace(path)
        return safetensors.numpy.load(path.read_bytes())

    def manifest(
        self, recipe: str, settings: "DataclassInstance", *, threshold: float, scores: dict[str, Any]
    ) -> Manifest:
        return Manifest(
            recipe=recipe,
            settings=asdict(settings),
            seed=self.seed,
            threshold=threshold,
            data=dict(sorted(self.hashes.items())),
            scores=scores,
        )


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
