"""Between a work's map and its scan: the boxes that a map shows, and the cells that a box covers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.special import expit

from minhwa_lib.corpus.images import Box
from minhwa_lib.motifs.regions import resample

# Parts of the way down from a peak to the background. Evidence above the first is the occurrence's centre, a valley
# below the second parts it from its neighbours, and evidence above the third gives its size.
CORE, VALLEY, EXTENT = 0.15, 0.35, 0.55
NEIGHBOURS = np.ones((3, 3), bool)


class Occurrence(NamedTuple):
    """One place where a motif may be, in pixels of the upright scan, and its score from 0 to 1."""

    box: Box
    score: float


def coverage(box: Box, frame: Box, shape: tuple[int, int]) -> np.ndarray:
    """The share of each cell, row by row, that a box covers. The cells divide `frame` into `shape`."""

    def along(axis: int, cells: int) -> np.ndarray:
        start, end = (np.array([box[axis], box[axis] + box[axis + 2]]) - frame[axis]) * cells / frame[axis + 2]
        return (np.minimum(end, np.arange(cells) + 1) - np.maximum(start, np.arange(cells))).clip(0)

    return np.outer(along(1, shape[0]), along(0, shape[1])).ravel()


def _hill(logits: np.ndarray, cell: int, drop: float) -> np.ndarray:
    """How far each cell rises above the level `drop` under a peak, if it joins that peak above the level."""
    above = logits - (logits.flat[cell] - drop)
    parts, _ = ndimage.label(above > 0, NEIGHBOURS)
    return np.where(parts == parts.flat[cell], above, 0)


def _span(core: np.ndarray, extent: np.ndarray, start: float, length: float) -> tuple[float, float]:
    """Along one side, the start and length of a bar that is centred on the core and spread like the extent."""
    centres = (np.arange(len(core)) + 0.5) / len(core)
    centre = np.average(centres, weights=core)
    spread = np.average((centres - centre) ** 2, weights=extent)
    half = min(np.sqrt(3 * spread) + 0.5 / len(core), centre, 1 - centre)
    return float(start + (centre - half) * length), float(2 * half * length)


def occurrences(logits: np.ndarray, frame: Box, background: float) -> Iterator[Occurrence]:
    """The best place in a map, then every other that is likely and that a valley parts from all better ones."""
    background = min(background, float(np.median(logits)))
    is_peak = (logits == ndimage.maximum_filter(logits, 3)) & (logits >= min(logits.max(), 0))
    peaks = np.flatnonzero(is_peak)
    found: dict[int, float] = {}
    for cell in peaks[np.argsort(-logits.flat[peaks], kind="stable")]:
        height = max(logits.flat[cell] - background, 1)
        if not _hill(logits, cell, VALLEY * height).flat[list(found)].any():
            found[cell] = height
    for cell, height in found.items():
        extent = _hill(logits, cell, EXTENT * height)
        if np.count_nonzero(extent.flat[list(found)]) > 1:  # the box would take in a neighbour
            extent = _hill(logits, cell, VALLEY * height)
        core = _hill(logits, cell, CORE * height)
        x, width = _span(core.sum(0), extent.sum(0), *frame[::2])
        y, tall = _span(core.sum(1), extent.sum(1), *frame[1::2])
        yield Occurrence((x, y, width, tall), float(expit(float(logits.flat[cell]))))


def on_grid(maps: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Maps (rows, columns, motifs) on another grid. A much coarser one keeps each peak, where a mean would lose it."""
    for axis, wanted in enumerate(shape):
        if maps.shape[axis] >= 2 * wanted:
            maps = np.maximum.reduceat(
                maps, np.linspace(0, maps.shape[axis], wanted + 1)[:-1].round().astype(int), axis
            )
    return resample(maps, shape)
