"""The one cross-validation routine."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from minhwa_lib._util.progress import run_all
from minhwa_lib.features.store import Arrays
from minhwa_lib.models.base import Inputs, Model
from minhwa_lib.protocols.splits import Split

Fitted = TypeVar("Fitted", bound=Model)
Result = TypeVar("Result")
FoldData = Sequence[tuple[Inputs, np.ndarray]]
"""Each fold's inputs and targets, since a vocabulary or a detector differs from fold to fold."""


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


def cross_validate(model: Fitted, data: FoldData, splits: Sequence[Split]) -> list[tuple[Fitted, Arrays]]:
    """For each split, a fitted copy of the model and its predictions for the test rows."""

    def run(fold: int) -> tuple[Fitted, Arrays]:
        inputs, targets = data[fold]
        split, copy = splits[fold], model.changed()
        copy.fit(inputs, targets, split._replace(test=split.test[:0]))
        return copy, copy.predict(inputs, split.test) if len(split.test) else {}

    return each_fold(run, len(splits), model.side_by_side)


def concatenate(parts: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def gather(splits: Sequence[Split], outputs: Sequence[Arrays]) -> Arrays:
    """Join the folds' outputs in row order, adding `rows` and `folds`."""
    parts = [
        {"rows": split.test, "folds": np.full(len(split.test), fold), **output}
        for fold, (split, output) in enumerate(zip(splits, outputs, strict=True))
        if len(split.test)
    ]
    joined = concatenate(parts)
    order = np.argsort(joined["rows"])
    return {name: values[order] for name, values in joined.items()}


def out_of_fold(model: Model, data: FoldData, splits: Sequence[Split]) -> Arrays:
    return gather(splits, [outputs for _, outputs in cross_validate(model, data, splits)])
