"""What every model shares: settings in the constructor, and arrays in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from minhwa_lib.features.store import Arrays
from minhwa_lib.protocols.splits import Split

Inputs = Mapping[str, Any]
"""Named arrays, or stored `Features` that index like them, with one entry per row. NaN marks what a row lacks."""


@dataclass(kw_only=True, eq=False)
class Model:
    """A model's settings. Each fold trains a copy, so the object that you hold is never changed.

    A subclass gives `fit` and `predict`.

    Parameters
    ----------
    name
        What its results are filed under.
    reads
        The features that `Study.classify` hands it: any of `image` (CLIP), `canvas` and `patches` (the patch
        encoder's embedding and mean token), `text` (the mean caption) and `fields` (each caption field).
    seed
        Added to the study's seed.
    device
        Set by the study.

    Examples
    --------
    >>> class Commonest(Model):
    ...     def fit(self, inputs, targets, split):
    ...         self.shares = np.bincount(targets[split.train]) / len(split.train)
    ...
    ...     def predict(self, inputs, rows):
    ...         return {"probabilities": np.tile(self.shares, (len(rows), 1))}
    >>> study.classify(Commonest(name="commonest")).score().value < 0.25
    True
    """

    name: str = field(default="model", compare=False)
    reads: tuple[str, ...] = ("image",)
    seed: int = 0
    device: str = field(default="cpu", repr=False)

    def __post_init__(self) -> None:
        self.reads = (self.reads,) if isinstance(self.reads, str) else tuple(self.reads)

    @property
    def side_by_side(self) -> bool:
        """Whether its folds should train at the same time, on one core each."""
        return self.device == "cpu"

    @property
    def repeatable(self) -> bool:
        """Whether its results may be cached. Only our own models are known to depend on nothing but their inputs."""
        return type(self).__module__.startswith("minhwa_lib.")

    def changed(self, **settings: Any) -> Self:
        """An untrained copy with other settings."""
        return replace(self, **settings)

    def fit(self, inputs: Inputs, targets: np.ndarray, split: Split) -> None:
        """Learn from the rows `split.train`, choosing settings on `split.validation`."""
        raise NotImplementedError

    def predict(self, inputs: Inputs, rows: np.ndarray) -> Arrays:
        """`probabilities`, as rows by classes, and anything else worth reporting per row."""
        raise NotImplementedError


@dataclass(kw_only=True, eq=False)
class OwnClass(Model):
    """Any class with `fit` and `predict`, made as `kind(classes, seed, device, **options)`."""

    kind: type
    options: dict[str, Any]

    @property
    def repeatable(self) -> bool:
        return False

    def fit(self, inputs: Inputs, targets: np.ndarray, split: Split) -> None:
        self._own = self.kind(int(targets.max()) + 1, self.seed, self.device, **self.options)
        self._own.fit(inputs, targets, split)

    def predict(self, inputs: Inputs, rows: np.ndarray) -> Arrays:
        return self._own.predict(inputs, rows)
