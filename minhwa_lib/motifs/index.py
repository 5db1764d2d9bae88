"""The regions of a whole collection, small enough to keep in a run and to read through for every query."""

import math
import mmap
import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import replacing
from minhwa_lib._util.keys import fingerprint
from minhwa_lib._util.progress import CORES, run_all
from minhwa_lib._util.resources import cache_folder
from minhwa_lib.corpus.images import Box, Picture
from minhwa_lib.features.extraction import Features, extract
from minhwa_lib.features.siglip import Siglip
from minhwa_lib.features.store import checksum
from minhwa_lib.motifs import places
from minhwa_lib.motifs.files import read_arrays, unreadable, write_arrays
from minhwa_lib.motifs.glossary import shipped_glossary
from minhwa_lib.motifs.regions import Regions
from minhwa_lib.motifs.space import Space
from minhwa_lib.motifs.tiling import grid
from minhwa_lib.motifs.words import common_directions, phrase_directions

SAMPLED_WORKS = 500
SAMPLED_CELLS = 20_000
WORKS_PER_TASK = 256
MAX_RESIDENT_BYTES = 1 << 29
Result = TypeVar("Result")
_thread_pools = cache(ThreadpoolController)


def single_threaded() -> AbstractContextManager[object]:
    """Products this small are slowed by BLAS's own threads."""
    return _thread_pools().limit(limits=1)


def _fit_space(regions: Callable[[int], np.ndarray], works: int, encoder: Siglip) -> Space:
    random = np.random.default_rng(0)
    rows = random.permutation(works)[:SAMPLED_WORKS]
    flat = (each.reshape(-1, each.shape[2]) for each in map(regions, rows.tolist()))
    sample = np.concatenate([random.permutation(each)[: SAMPLED_CELLS // len(rows)].copy() for each in flat])
    phrases = phrase_directions([motif.phrase or motif.name for motif in shipped_glossary()], encoder.text)
    return Space.fit(sample, np.r_[common_directions(encoder.text), phrases], encoder.name)


@dataclass(frozen=True, eq=False)
class MotifIndex:
    """A code for each cell of each work. Works are addressed by row, in the order of the pictures.

    Attributes
    ----------
    space
        What the codes mean. Queries are made for it.
    frames
        For each work, the x, y, width and height of the part of its upright scan that the cells divide.
    shapes
        For each work, its rows and columns of cells.
    codes
        One row of bytes per cell, work after work. It is mapped from disk.
    """

    space: Space
    frames: np.ndarray
    shapes: np.ndarray
    codes: np.ndarray

    @classmethod
    def build(cls, pictures: Sequence[Picture], encoder: Siglip, space: Space | None = None) -> Self:
        """Index some pictures, encoding those whose regions the store lacks.

        Parameters
        ----------
        pictures
            Whole scans, or the boxes of them to search.
        encoder
            A SigLIP model.
        space
            That of another index, whose queries are to work here too. By default one is fitted to these pictures.
        """
        if not pictures:
            raise InputError("there are no pictures to search")
        if space:
            space.check_encoder(encoder)
        view = Regions(encoder)
        if failures := extract([(view, pictures)]):
            raise InputError("\n".join(f"{picture.file}: {cause}" for picture, cause in failures.items()))
        regions = Features(view, pictures, "regions").one
        space = space or _fit_space(regions, len(pictures), encoder)
        return cls.of_regions(regions, Features(view, pictures, "box")[:], space)

    @classmethod
    def of_regions(cls, regions: Callable[[int], np.ndarray], frames: np.ndarray, space: Space) -> Self:
        """Index regions that are already computed.

        Parameters
        ----------
        regions
            From a row to its array of rows by columns by features.
        frames, space
            As in the attributes.
        """
        shapes = np.array([grid(*frame[2:]) for frame in frames])
        cache_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=cache_folder()) as scratch:  # a large collection's codes need not fit in memory
            codes = np.memmap(scratch, np.int8, "w+", shape=(shapes.prod(1).sum(), space.width))
        index = cls(space, frames, shapes, codes)

        def fill(rows: range) -> None:
            for row in rows:
                index.codes_of(row)[:] = space.encode(regions(row))

        index.in_blocks(fill)
        return index

    def save(self, folder: Path) -> None:
        """Write the index.

        Parameters
        ----------
        folder
            It is made if need be. `Space.load(folder / "space.safetensors")` reads the space alone.
        """
        with replacing(folder / "codes.npy") as scratch, scratch.open("wb") as file:
            np.save(file, self.codes)
        self.space.save(folder / "space.safetensors")
        works = {"frames": self.frames, "shapes": self.shapes}
        write_arrays(folder / "works.safetensors", works, {"space": self.space.key})

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Open a stored index. Its codes stay on disk.

        Parameters
        ----------
        folder
            Where `save` wrote it.
        """
        works, notes = read_arrays(folder / "works.safetensors")
        space = Space.load(folder / "space.safetensors")
        try:
            codes = np.lib.format.open_memmap(folder / "codes.npy", "r")
        except (OSError, ValueError) as error:
            raise unreadable(folder / "codes.npy", error) from None
        if notes["space"] != space.key or codes.shape != (works["shapes"].prod(1).sum(), space.width):
            raise unreadable(folder, "its files belong to different indexes")
        return cls(space, works["frames"], works["shapes"], codes)

    def __len__(self) -> int:
        return len(self.frames)

    @cached_property
    def key(self) -> str:
        """Stands for the index in a cache key."""
        return fingerprint(self.space.key, self.frames, self.shapes, checksum(self.codes))

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each work's codes begin, and where the last one's end."""
        return np.r_[0, self.shapes.prod(1).cumsum()]

    def codes_of(self, row: int) -> np.ndarray:
        """One work's codes, cell by cell."""
        return np.asarray(self.codes)[self.starts[row] : self.starts[row + 1]]

    def coverage(self, row: int, box: Box) -> np.ndarray:
        """The share of each of a work's cells that a box on its scan covers."""
        return places.coverage(box, tuple(self.frames[row]), tuple(self.shapes[row]))

    def in_blocks(self, work: Callable[[range], Result]) -> list[Result]:
        """Call a function on runs of rows, side by side, without the whole index coming to rest in memory."""

        def task(rows: range) -> Result:
            result = work(rows)
            mapping = self.codes.base
            if isinstance(mapping, mmap.mmap) and len(mapping) > MAX_RESIDENT_BYTES and hasattr(mmap, "MADV_DONTNEED"):
                mapping.madvise(mmap.MADV_DONTNEED)
            return result

        size = min(WORKS_PER_TASK, math.ceil(len(self) / CORES))
        with single_threaded():
            return run_all(task, [range(len(self))[first : first + size] for first in range(0, len(self), size)])
