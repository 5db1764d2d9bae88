"""Keeping costly results between chapters and between builds."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import version

import numpy as np

from minhwa_lib._util.resources import LIBRARY, fingerprint, source_hash
from minhwa_lib.features.store import Arrays, Store

FITTING = ("protocols", "models")
EVERYTHING = ("corpus", "features", *FITTING, "analysis", "study")


@cache
def _versions() -> list[str]:
    return [version(package) for package in ("numpy", "scipy", "scikit-learn", "torch", "opencv-python-headless")]


def _content(value: object) -> object:
    if isinstance(value, np.ndarray) and value.dtype != object:
        return value.dtype.str, value.shape, hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
    if isinstance(value, Mapping):
        return [(name, _content(item)) for name, item in value.items()]
    if isinstance(value, list | tuple | np.ndarray):
        return [_content(item) for item in value]
    return getattr(value, "key", value)


def remember(compute: Callable[[], Arrays], *given: object, code: tuple[str, ...] = EVERYTHING) -> Arrays:
    """What `compute` returns, from the cache unless anything `given`, or the `code` in those packages, has changed."""
    sources = source_hash(*(LIBRARY / package for package in code))
    return Store("results").remember(fingerprint(sources, _versions(), compute.__qualname__, _content(given)), compute)
