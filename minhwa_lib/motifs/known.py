"""What is known of a motif, and the bags of cells that it comes down to."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.images import Box
from minhwa_lib.motifs.index import MotifIndex

MAX_WORKS = 300  # of each kind, which bounds the time
ENOUGH_ABSENT = 20  # for each work short of this that is known to lack the motif, random cells stand in
STAND_INS, STAND_IN_CELLS = 5, 12
OUTSIDE = 0.3  # boxes are seldom exhaustive, so the rest of a boxed work is only weak evidence

Place = tuple[int, Box]
"""The row of a work, and a box in pixels of its upright scan."""


@dataclass(frozen=True)
class Known:
    """What is known of one motif. Works are rows of the index.

    Attributes
    ----------
    present, absent
        Works that show it somewhere, and works that do not. A work with a box is present, whatever `absent` says.
    boxes
        (row, box) where it is: drawn by a person, or a confirmed hit. They need not be exhaustive.
    rejected
        (row, box) where it is not. The work may still show it elsewhere.
    """

    present: Collection[int] = ()
    absent: Collection[int] = ()
    boxes: Sequence[Place] = ()
    rejected: Sequence[Place] = ()

    def among(self, rows: Collection[int]) -> Self:
        """Only what is known of some works.

        Parameters
        ----------
        rows
            Such as a training fold.
        """
        kept = set(rows)
        return type(self)(
            [row for row in self.present if row in kept],
            [row for row in self.absent if row in kept],
            [(row, box) for row, box in self.boxes if row in kept],
            [(row, box) for row, box in self.rejected if row in kept],
        )


class Bag(NamedTuple):
    """Cells of which at least one shows the motif, or of which none does."""

    codes: np.ndarray
    shows: bool
    weight: float = 1.0


def _some(rows: Collection[int]) -> list[int]:
    return np.random.default_rng(0).permutation(sorted(rows))[:MAX_WORKS].tolist()


def _coverages(index: MotifIndex, places: Sequence[Place]) -> dict[int, list[np.ndarray]]:
    """For each work, the cells under each of its boxes. A box on a mount that was cut away teaches nothing."""
    boxes = defaultdict(list)
    for row, box in places:
        boxes[row].append(box)
    found = {row: [index.coverage(row, box) for box in boxes[row]] for row in _some(boxes)}
    return {row: kept for row, each in found.items() if (kept := [shares for shares in each if shares.max() > 0])}


def _core(shares: np.ndarray) -> np.ndarray:
    return shares >= shares.max() / 2


class Lessons:
    """What is known, as cells of an index."""

    def __init__(self, index: MotifIndex, known: Known) -> None:
        boxed = {row for row, _ in known.boxes}
        rows = {*known.present, *known.absent, *boxed, *(row for row, _ in known.rejected)}
        if strangers := rows - set(range(len(index))):
            raise InputError(f"work {min(strangers)} is not in this index of {len(index):,} works")
        self._index = index
        self.boxes, self.rejected = _coverages(index, known.boxes), _coverages(index, known.rejected)
        self.present = _some(set(known.present) - set(self.boxes))
        self.absent = _some(set(known.absent) - set(known.present) - boxed)

    def __bool__(self) -> bool:
        return bool(self.boxes or self.present or self.absent or self.rejected)

    def bags(self) -> list[Bag]:
        codes_of = self._index.codes_of
        bags = [Bag(codes_of(row), False) for row in self.absent]
        bags += [Bag(self._unrejected(row), True) for row in self.present]
        for row, boxes in self.boxes.items():
            bags += [Bag(codes_of(row)[_core(shares)], True, 1 / len(boxes)) for shares in boxes]
            bags.append(Bag(codes_of(row)[np.sum(boxes, 0) == 0], False, OUTSIDE))
        for row, boxes in self.rejected.items():
            bags += [Bag(codes_of(row)[_core(shares)], False) for shares in boxes]
        return [bag for bag in bags + self._stand_ins() if len(bag.codes)]

    def _unrejected(self, row: int) -> np.ndarray:
        codes = self._index.codes_of(row)
        return codes[~np.any(list(map(_core, self.rejected[row])), 0)] if row in self.rejected else codes

    def _stand_ins(self) -> list[Bag]:
        """Most cells of a collection do not show any one motif."""
        codes, count = self._index.codes, STAND_INS * max(ENOUGH_ABSENT - len(self.absent), 0)
        drawn = np.random.default_rng(0).integers(len(codes), size=(count, STAND_IN_CELLS))
        return [Bag(codes[cells], False, 1 / STAND_INS) for cells in drawn]

    def box_contrasts(self) -> list[np.ndarray]:
        """For each boxed work, the mean code in its boxes less that of the whole work."""
        works = ((self._index.codes_of(row), np.max(boxes, 0)) for row, boxes in self.boxes.items())
        return [np.average(codes, 0, shares) - codes.mean(0) for codes, shares in works]

    def mean_of_present(self) -> np.ndarray:
        """The mean code of the works that show the motif, or of all works if none is known to."""
        means = [self._index.codes_of(row).mean(0) for row in [*self.present, *self.boxes]]
        return np.mean(means or [self._index.space.code_mean], 0)
