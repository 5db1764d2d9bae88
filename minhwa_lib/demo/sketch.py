"""Shapes as outlines and pigment names, which any painter can then render in their own manner."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Path = Sequence[float] | Points
Point = tuple[float, float] | Points

_CIRCLE = np.stack([np.cos(np.arange(18) * np.pi / 9), np.sin(np.arange(18) * np.pi / 9)], axis=1)


class Mark(NamedTuple):
    """A filled area or a line. ``weight`` scales the painter's line; an area of weight 0 has no outline.

    Only a roughly convex area is ``shaded``, since shading paints smaller copies of it inside it.
    """

    points: Points
    pigment: str
    filled: bool
    weight: float
    shaded: bool = False


@cache
def _spline_basis(count: int, closed: bool, steps: int = 5) -> Points:
    """Return the matrix that turns control points into a Catmull-Rom curve through them."""
    rows = []
    for segment in range(count if closed else count - 1):
        for t in np.linspace(0, 1, steps, endpoint=not closed and segment == count - 2):
            row = np.zeros(count)
            weights = (-(t**3) + 2 * t**2 - t, 3 * t**3 - 5 * t**2 + 2, -3 * t**3 + 4 * t**2 + t, t**3 - t**2)
            for index, weight in enumerate(weights, start=segment - 1):
                row[index % count if closed else min(max(index, 0), count - 1)] += weight / 2
            rows.append(row)
    return np.array(rows)


def corners(path: Path) -> Points:
    """Read ``x0, y0, x1, y1, ...`` as points."""
    return np.asarray(path, dtype=np.float64).reshape(-1, 2)


def curve(path: Path, closed: bool = False) -> Points:
    """Return a smooth curve through the points of a path."""
    points = corners(path)
    return _spline_basis(len(points), closed) @ points


def towards(origin: Point, degrees: float, length: float) -> Points:
    """Return the point at a bearing from another: 0 is up and 90 is right."""
    angle = np.radians(degrees)
    return np.array([origin[0] + length * np.sin(angle), origin[1] - length * np.cos(angle)])


class Sketch:
    """Marks in painting order, on a square of about 100 units with y pointing down.

    The marks of a ``stencil`` are filled together, so that one inside another leaves a hole.
    """

    def __init__(self, stencil: bool = False) -> None:
        self.stencil = stencil
        self.marks: list[Mark] = []

    @cached_property
    def points(self) -> Points:
        """Every point of a finished sketch, so that it can be transformed in one step."""
        return np.concatenate([mark.points for mark in self.marks])

    def polygon(self, path: Path, pigment: str, weight: float = 1, shaded: bool = False) -> None:
        """Fill a straight-sided area."""
        self.marks.append(Mark(corners(path), pigment, True, weight, shaded))

    def blob(self, path: Path, pigment: str, weight: float = 1) -> None:
        """Fill a rounded area."""
        self.polygon(curve(path, closed=True), pigment, weight, shaded=True)

    def box(self, left: float, top: float, right: float, bottom: float, pigment: str, weight: float = 1) -> None:
        """Fill a rectangle."""
        self.polygon([left, top, right, top, right, bottom, left, bottom], pigment, weight)

    def oval(self, centre: Point, radius: float, pigment: str, squash: float = 1, weight: float = 1) -> None:
        """Fill a circle, or an ellipse whose height is ``squash`` times its width."""
        self.polygon(_CIRCLE * (radius, radius * squash) + centre, pigment, weight, shaded=radius > 6)

    def line(self, path: Path, pigment: str = "ink", weight: float = 1) -> None:
        """Draw a smooth line."""
        self.marks.append(Mark(curve(path), pigment, False, weight))

    def trace(self, path: Path, pigment: str = "ink", weight: float = 1) -> None:
        """Draw straight strokes from point to point."""
        self.marks.append(Mark(corners(path), pigment, False, weight))

    def leaf(self, base: Point, degrees: float, length: float, width: float, pigment: str, vein: bool = False) -> None:
        """Fill a pointed leaf, petal or feather growing from ``base``."""
        along, across = towards((0, 0), degrees, length), towards((0, 0), degrees + 90, width / 2)
        self.polygon(_LEAF @ np.array([along, across]) + base, pigment, 0.7, shaded=width > 8)
        if vein:
            self.line(np.array([base, base + along * 0.8]), weight=0.5)

    def petal(self, base: Point, degrees: float, length: float, width: float, pigment: str) -> None:
        """Fill a blunt, ruffled petal growing from ``base``."""
        along, across = towards((0, 0), degrees, length), towards((0, 0), degrees + 90, width / 2)
        self.polygon(_PETAL @ np.array([along, across]) + base, pigment, 0.7, shaded=width > 8)

    def limb(self, path: Path, start: float, end: float, pigment: str, weight: float = 1) -> None:
        """Fill a trunk, neck or tail whose width runs from ``start`` to ``end``."""
        spine = curve(path)
        tangent = np.gradient(spine, axis=0)
        normal = tangent[:, ::-1] * (1, -1) / (np.hypot(*tangent.T)[:, None] + 1e-9)
        offset = normal * np.linspace(start, end, len(spine))[:, None] / 2
        self.polygon(np.concatenate([spine + offset, (spine - offset)[::-1]]), pigment, weight)


_LEAF = np.concatenate([curve([0, 0, 0.3, 0.95, 0.65, 0.8, 1, 0]), curve([1, 0, 0.65, -0.7, 0.3, -0.95, 0, 0])])
_PETAL = curve([0, 0, 0.45, 0.85, 0.85, 0.9, 0.9, 0.4, 1, 0, 0.9, -0.4, 0.85, -0.9, 0.45, -0.85], closed=True)
