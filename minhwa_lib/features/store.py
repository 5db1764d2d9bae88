"""A content-addressed store of arrays. Writes are atomic and reads are checksummed, so any file may be lost."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from minhwa_lib._util.files import write_bytes
from minhwa_lib._util.keys import NoKeyError, fingerprint, package_versions
from minhwa_lib._util.resources import cache_folder

Arrays = dict[str, np.ndarray]


def unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays that `nested` filed under a prefix."""
    return {name.removeprefix(f"{prefix}/"): array for name, array in arrays.items() if name.startswith(f"{prefix}/")}


def nested(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def checksum(array: np.ndarray) -> str:
    return f"{array.dtype}{array.shape}{zlib.crc32(array.data)}"


@dataclass(frozen=True)
class Store:
    """One shelf of the cache. A key must cover everything that its arrays depend on."""

    shelf: str
    root: Path = field(default_factory=cache_folder)

    def path(self, key: str) -> Path:
        return self.root / self.shelf / key[:2] / f"{key}.safetensors"

    def __contains__(self, key: str) -> bool:
        return self.path(key).is_file()

    def put(self, key: str, arrays: Mapping[str, np.ndarray]) -> None:
        packed = {name: np.require(array, requirements="C") for name, array in arrays.items()}
        checksums = {name: checksum(array) for name, array in packed.items()}
        write_bytes(self.path(key), save(packed, checksums))

    def get(self, key: str, *names: str, verify: bool = True) -> Arrays | None:
        """The named arrays, or all of them. None if the entry is absent or damaged."""
        try:
            with safe_open(self.path(key), "numpy") as file:
                checksums = file.metadata() or {}
                arrays = {name: file.get_tensor(name) for name in names or sorted(checksums)}
        except (OSError, SafetensorError):
            return None
        damaged = verify and any(checksums.get(name) != checksum(array) for name, array in arrays.items())
        return arrays if arrays and not damaged else None


def feature_shelf(*makers: object) -> Store:
    """The shelf for what these encoders and functions make of pictures or texts."""
    return Store(f"features/{fingerprint(makers, package_versions())}")


def cached(function: Callable[..., Arrays], *arguments: object, shelf: str = "results") -> Arrays:
    """`function(*arguments)`, from the cache if the same code has met the same arguments before.

    The function gets nothing but what the key covers. Arguments whose content cannot be told are never cached.
    """
    try:
        key = fingerprint(function, arguments, package_versions())
    except NoKeyError:
        return function(*arguments)
    store = Store(shelf)
    arrays = store.get(key)
    if arrays is None:
        # Laid out as the store gives them back, since the order in memory changes how sums are rounded.
        arrays = {name: np.require(array, requirements="C") for name, array in function(*arguments).items()}
        store.put(key, arrays)
    return arrays
