"""How a picture is cut into tiles for the encoder, and into the cells that its regions are centred on."""

from dataclasses import dataclass

import numpy as np

OVERLAP = 0.25  # of a tile, shared with each neighbour
STRETCH = 1.25  # tiles are this much longer than wide, as the encoder is used to squashed pictures
CELLS_ACROSS = 24
MAX_ASPECT = 128  # a longer picture gets the tiles and cells of one this long
# Tiles across the short side, the pixels across that they need, and their weight in a region.
SCALES = ((1, 0, 1.0), (2, 112, 2.0), (3, 2000, 1.0))
MAX_TILES = 800


@dataclass(frozen=True)
class Scale:
    """Rows and columns of equal, overlapping tiles that cover a picture."""

    rows: int
    columns: int
    weight: float

    def __len__(self) -> int:
        return self.rows * self.columns


def spans(count: int) -> np.ndarray:
    """The start and end of each of `count` overlapping tiles along a side of length 1."""
    length = 1 / _reach(count)
    return np.c_[np.linspace(0, 1 - length, count), np.linspace(length, 1, count)]


def _reach(count: int) -> float:
    """How many tile lengths some overlapping tiles cover."""
    return count - (count - 1) * OVERLAP


def _elongation(width: float, height: float) -> float:
    aspect = min(max(width, height) / min(width, height), MAX_ASPECT)
    return max(aspect / STRETCH, 1)


def scales(width: float, height: float) -> list[Scale]:
    """The scales at which a picture of this size in pixels is seen, coarsest first."""
    chosen: list[Scale] = []
    for across, least_pixels, weight in SCALES:
        along = round((_elongation(width, height) * _reach(across) - OVERLAP) / (1 - OVERLAP))
        scale = Scale(across, along, weight) if width >= height else Scale(along, across, weight)
        if min(width, height) >= least_pixels and sum(map(len, chosen)) + len(scale) <= MAX_TILES:
            chosen.append(scale)
    return chosen


def grid(width: float, height: float) -> tuple[int, int]:
    """The rows and columns of cells for a picture of this shape."""
    along = round(CELLS_ACROSS * _elongation(width, height))
    return (CELLS_ACROSS, along) if width >= height else (along, CELLS_ACROSS)
