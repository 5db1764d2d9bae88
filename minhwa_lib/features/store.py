"""A content-addressed store of arrays. Writes are atomic and reads are checksummed, so any file may be lost."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from minhwa_lib._util.files import replacing
from minhwa_lib._util.resources import cache_folder

Arrays = dict[str, np.ndarray]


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
        with replacing(self.path(key)) as scratch:
            scratch.write_bytes(save(packed, {name: checksum(array) for name, array in packed.items()}))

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

    def remember(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        arrays = self.get(key)
        if arrays is None:
            self.put(key, arrays := compute())
        return arrays
