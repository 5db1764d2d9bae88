"""A query, once it is made: a linear function of a region's code, which is all that needs storing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from minhwa_lib._util.errors import InputError
from minhwa_lib.motifs.files import read_arrays, write_arrays
from minhwa_lib.motifs.space import Space


@dataclass(frozen=True, eq=False)
class Query:
    """`codes @ weights + bias` is the evidence for a motif in each region, as a logit. From 0 up, it is likely.

    Attributes
    ----------
    weights, bias
        One weight for each byte of a code, and a constant.
    space
        The key of the space whose codes it reads.
    """

    weights: np.ndarray
    bias: float
    space: str

    @classmethod
    def of_whitened(cls, space: Space, direction: np.ndarray, bias: float) -> Self:
        """The query that gives `space.whiten(codes) @ direction + bias`."""
        weights = (space.whitening @ direction).astype(np.float32)
        return cls(weights, float(bias - weights @ space.code_mean), space.key)

    def __add__(self, other: Self) -> Self:
        other.check_space(self.space)
        return replace(self, weights=self.weights + other.weights, bias=self.bias + other.bias)

    def __mul__(self, factor: float) -> Self:
        return replace(self, weights=self.weights * np.float32(factor), bias=self.bias * float(factor))

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        return codes.astype(np.float32) @ self.weights + np.float32(self.bias)

    def check_space(self, key: str) -> None:
        if key != self.space:
            raise InputError("this query was made for another index; ask or learn it again")


def blend(queries: Sequence[Query]) -> Query:
    """One query whose evidence is the mean of several, such as a word and a detail.

    Parameters
    ----------
    queries
        All for the same space.
    """
    return sum(queries[1:], queries[0]) * (1 / len(queries))


def save_queries(queries: Mapping[str, Query], path: Path) -> None:
    """Write some queries to one safetensors file.

    Parameters
    ----------
    queries
        By name.
    path
        The file to write.
    """
    arrays = {str(number): np.r_[query.weights, query.bias] for number, query in enumerate(queries.values())}
    write_arrays(path, arrays, {"names": list(queries), "spaces": [query.space for query in queries.values()]})


def load_queries(path: Path) -> dict[str, Query]:
    """What `save_queries` wrote, in the same order.

    Parameters
    ----------
    path
        The file to read.
    """
    arrays, notes = read_arrays(path)
    if "names" not in notes:
        raise InputError(f"{path}: this file holds no queries")
    forms = [arrays[str(number)] for number in range(len(arrays))]
    stored = zip(notes["names"], forms, notes["spaces"], strict=True)
    return {name: Query(form[:-1].astype(np.float32), float(form[-1]), space) for name, form, space in stored}
