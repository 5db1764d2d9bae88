"""The one cross-validation routine."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from minhwa_lib._util.progress import run_all
from minhwa_lib.features.store import Arrays
from minhwa_lib.protocols.splits import Split

Inputs = Mapping[str, Any]
"""Named arrays, or stored `Features` that index like them, with one entry per row. NaN marks what a row lacks."""


class Model(Protocol):
    def fit(self, inputs: Inputs, targets: np.ndarray, split: Split) -> None:
        """Learn from `split.train`, choosing settings on `split.validation`."""

    def predict(self, inputs: Inputs, rows: np.ndarray) -> Arrays:
        """`probabilities`, and anything else worth reporting per row."""


Fitted = TypeVar("Fitted", bound=Model)
Result = TypeVar("Result")


@contextmanager
def _cpu_settings(side_by_side: bool) -> Iterator[None]:
    """Multiply in bfloat16 where the CPU can. Small models gain more from a core each than from sharing cores."""
    matmul = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    precision, threads = matmul.fp32_precision, torch.get_num_threads()
    matmul.fp32_precision = "bf16"
    torch.set_num_threads(1 if side_by_side else threads)
    try:
        with threadpool_limits(1 if side_by_side else None, "blas"):
            yield
    finally:
        matmul.fp32_precision = precision
        torch.set_num_threads(threads)


def each_fold(work: Callable[[int], Result], folds: int, side_by_side: bool = True) -> list[Result]:
    with _cpu_settings(side_by_side):
        return run_all(work, range(folds)) if side_by_side else [work(fold) for fold in range(folds)]


def cross_validate(
    make_model: Callable[[], Fitted],
    data: Sequence[tuple[Inputs, np.ndarray]],
    splits: Sequence[Split],
    side_by_side: bool = True,
) -> list[tuple[Fitted, Arrays]]:
    """For each split, a fitted model and its predictions for the test rows.

    `data` holds each fold's inputs and targets, since a vocabulary or a detector differs from fold to fold.
    """

    def run(fold: int) -> tuple[Fitted, Arrays]:
        (inputs, targets), model, split = data[fold], make_model(), splits[fold]
        model.fit(inputs, targets, split._replace(test=split.test[:0]))
        return model, model.predict(inputs, split.test) if len(split.test) else {}

    return each_fold(run, len(splits), side_by_side)


def gather(splits: Sequence[Split], outputs: Sequence[Arrays]) -> Arrays:
    """Join the folds' outputs in row order, adding `rows` and `folds`."""
    parts = [
        {"rows": split.test, "folds": np.full(len(split.test), fold), **output}
        for fold, (split, output) in enumerate(zip(splits, outputs, strict=True))
        if len(split.test)
    ]
    order = np.argsort(np.concatenate([part["rows"] for part in parts]))
    return {name: np.concatenate([part[name] for part in parts])[order] for name in parts[0]}
