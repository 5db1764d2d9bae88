"""The long straight edges of a photograph, and the rectangles that they close.

Everything is written for horizontal edges. Vertical ones are the horizontal edges of the transposed picture.
"""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.signal import find_peaks

STRETCH = 25  # pixels over which an edge must keep its direction and its colours
STEADINESS = 0.55  # share of the contrast along a stretch that must be one and the same step
FAINTEST_STEP = 1.5  # in CIELAB units
ABRUPT = 15  # how many times the squared contrast beside it a changing step must have
ECHO = 0.01  # share of a nearby edge's squared contrast
ECHO_REACH = 14  # pixels; about one JPEG block of colour
PRESENT = 0.03  # share of its stretch's squared contrast that a pixel must have itself
WAVER = 2  # pixels by which an edge cut by hand may stray from a straight line
TILTS = sorted(np.linspace(-3, 3, 25), key=abs)  # degrees; the smallest wins a tie
LINES_PER_SIDE = 8
SHORTEST_SIDE = 0.2  # share of the picture's side
SHOWN = 0.75  # share of a rectangle's side along which an edge must show
RUNS_ON = 0.6  # the same share, for the edges that carry a rectangle on past one of its sides
ONE_RUNS_ON = 0.9  # or for one of the two alone
FLANKS = (-12, -6, 6, 12)  # rows beside an edge that tell it from ribbing
DIVIDES = 0.7  # the same share, for a line between two panels
PANEL = 0.15  # the narrowest panel, as a share of the rectangle


class Window(NamedTuple):
    """A rectangle of pixels. `bottom` and `right` are the first row and column past it."""

    top: int
    bottom: int
    left: int
    right: int

    def cut(self, picture: np.ndarray) -> np.ndarray:
        """The part of a picture that the window covers."""
        return picture[self.top : self.bottom, self.left : self.right]

    def transposed(self) -> "Window":
        """The same window on the transposed picture."""
        return Window(self.left, self.right, self.top, self.bottom)

    def moved(self, down: int, across: int) -> "Window":
        """The same window, shifted."""
        return Window(self.top + down, self.bottom + down, self.left + across, self.right + across)

    @property
    def size(self) -> tuple[int, int]:
        """Height and width."""
        return self.bottom - self.top, self.right - self.left

    @property
    def area(self) -> int:
        """In pixels."""
        return (self.bottom - self.top) * (self.right - self.left)


class Rectangle(NamedTuple):
    """A window closed by edges, the share of its faintest side that shows, and whether it is ruled into panels."""

    window: Window
    shown: float
    divided: bool


def energy(colours: np.ndarray) -> np.ndarray:
    """The squared length of each pixel's colour."""
    return cv2.transform(colours * colours, np.ones((1, 3), np.float32))


def level_edges(lab: np.ndarray) -> np.ndarray:
    """A mask of the nearly horizontal edges. Brushwork and weave change too quickly along their length to pass."""
    step = cv2.Sobel(lab, cv2.CV_32F, 0, 1, scale=1 / 4)
    steady = energy(cv2.blur(step, (STRETCH, 1)))
    step_energy = energy(step)
    total = cv2.blur(step_energy, (STRETCH, 1))
    one_step = (steady > STEADINESS * total) & _is_crest(steady)
    # Where busy paint meets a plain mount the step keeps changing, but nothing at all happens just beside it.
    calmest = cv2.erode(total, np.ones((7, 1), np.uint8))
    abrupt = (total > ABRUPT * (calmest + FAINTEST_STEP**2)) & _is_crest(total)
    # Averaging along the row would carry an edge on past its corner.
    return (one_step | abrupt) & (step_energy > PRESENT * total)


def _is_crest(contrast: np.ndarray) -> np.ndarray:
    """Where contrast peaks down a column, but for the faint echoes that JPEG leaves beside a strong edge."""
    peak = contrast >= cv2.dilate(contrast, np.ones((3, 1), np.uint8))
    echo = contrast < ECHO * cv2.dilate(contrast, np.ones((2 * ECHO_REACH + 1, 1), np.uint8))
    return peak & ~echo & (contrast > FAINTEST_STEP**2)


def find_tilt(level: np.ndarray, upright: np.ndarray) -> float:
    """The anticlockwise turn, in degrees, that best lines the edges up with the picture's sides.

    Parameters
    ----------
    level, upright
        `level_edges` of the picture, and of its transpose.
    """
    level_y, level_x = np.nonzero(level)
    upright_x, upright_y = np.nonzero(upright)

    def bunching(positions: np.ndarray) -> int:
        counts = np.bincount(np.rint(positions + sum(level.shape)).astype(int))
        return int(counts @ counts)

    def alignment(angle: float) -> int:
        slope = np.tan(np.radians(angle))
        return bunching(level_y - slope * level_x) + bunching(upright_x + slope * upright_y)

    return float(max(TILTS, key=alignment))


class _Lines:
    """The rows at which a rectangle could start or end: the strongest edges, and the picture's own borders."""

    def __init__(self, edges: np.ndarray) -> None:
        self.height = len(edges)
        near_edge = cv2.dilate(edges.astype(np.uint8), np.ones((2 * WAVER + 1, 1), np.uint8))
        self._running_count = np.pad(near_edge.cumsum(axis=1, dtype=int), ((0, 1), (1, 0)))
        strength = np.convolve(edges.sum(axis=1), [1, 2, 3, 2, 1], "same")
        rows = find_peaks(strength, distance=3)[0]
        rows = rows[(rows >= WAVER) & (rows < self.height - WAVER)]
        self.by_strength = rows[np.argsort(-strength[rows], kind="stable")]
        upper = self.by_strength < self.height / 2
        self.starts = np.r_[0, self.by_strength[upper][:LINES_PER_SIDE]]
        self.ends = np.r_[self.height, self.by_strength[~upper][:LINES_PER_SIDE]]

    def is_border(self, row: np.ndarray) -> np.ndarray:
        return (row == 0) | (row == self.height)

    def shown(self, row: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The share of a stretch of a row along which an edge shows. A border always shows."""
        count = self._running_count[row, end] - self._running_count[row, start]
        return np.where(self.is_border(row), 1, count / np.maximum(abs(end - start), 1) * np.sign(end - start))

    def stands_out(self, row: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """`shown`, but 0 amid ribbed silk or moiré, where an edge shows on any row."""
        flanks = [(row + offset).clip(1, self.height - 1) for offset in FLANKS]
        ribbed = np.min([self.shown(flank, start, end) for flank in flanks], axis=0) >= RUNS_ON
        return np.where(ribbed & ~self.is_border(row), 0, self.shown(row, start, end))


def _is_compartment(rows: _Lines, columns: _Lines, sides: np.ndarray) -> np.ndarray:
    """Whether the left and right edges run on past the top or the bottom, to close a larger rectangle.

    That side is then a horizon, a table's edge or the fold between two panels, and no painting ends at it.
    """
    top, bottom, left, right = sides[:, :, None]
    found = np.zeros(sides.shape[1], bool)
    for side, further, outward in ((top, rows.starts, -1), (bottom, rows.ends, 1)):
        beyond = (further - side) * outward > 2 * WAVER
        closes = rows.shown(further, left, right) >= SHOWN
        onward = np.array([columns.stands_out(edge, side, further) for edge in (left, right)])
        runs_on = (onward.mean(axis=0) >= RUNS_ON) | (onward.max(axis=0) >= ONE_RUNS_ON)
        found |= (beyond & closes & runs_on).any(axis=1)
    return found & ~(columns.is_border(left) & columns.is_border(right))[:, 0]


def _is_divided(rows: _Lines, sides: np.ndarray) -> np.ndarray:
    """Whether lines well apart run right across a rectangle, as those of shelves or ruled panels do."""
    top, bottom, left, right = sides[:, :, None]
    lines = rows.by_strength[: 4 * LINES_PER_SIDE]
    place = (lines - top) / (bottom - top)
    divides = (rows.shown(lines, left, right) >= DIVIDES) & (place > PANEL) & (place < 1 - PANEL)
    return place.max(axis=1, where=divides, initial=0) - place.min(axis=1, where=divides, initial=1) > PANEL


def find_rectangles(level: np.ndarray, upright: np.ndarray) -> list[Rectangle]:
    """The rectangles whose sides are edges or the picture's borders, and that are not part of a larger one.

    Parameters
    ----------
    level, upright
        `level_edges` of the picture, and of its transpose.
    """
    rows, columns = _Lines(level), _Lines(upright)
    sides = np.reshape(np.meshgrid(rows.starts, rows.ends, columns.starts, columns.ends), (4, -1))
    top, bottom, left, right = sides
    shown = np.minimum(rows.shown(sides[:2], left, right), columns.shown(sides[2:], top, bottom)).min(axis=0)
    large = (bottom - top >= SHORTEST_SIDE * rows.height) & (right - left >= SHORTEST_SIDE * columns.height)
    closed = large & (shown >= SHOWN)
    sides, shown = sides[:, closed], shown[closed]
    turned = sides[[2, 3, 0, 1]]
    compartment = _is_compartment(rows, columns, sides) | _is_compartment(columns, rows, turned)
    divided = _is_divided(rows, sides) | _is_divided(columns, turned)
    return [
        Rectangle(Window(*sides[:, number].tolist()), float(shown[number]), bool(divided[number]))
        for number in np.flatnonzero(~compartment)
    ]
