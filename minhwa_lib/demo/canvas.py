"""Paint sketches in one painter's manner, and remember where each symbol fell."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from . import creatures, plants, things, traced
from .pigments import Colour, Manner, mix_palette
from .sketch import Points, Sketch
from .vocabulary import SYMBOLS

Pixels = NDArray[np.uint8]
Drawing = Callable[[Sketch, Generator], None]

_OVERSAMPLING = 2
_VARIANTS = 40
_DRAWINGS: dict[str, Drawing] = {
    name: getattr(module, name.replace(" ", "_"))
    for module in (plants, creatures, things)
    for name in SYMBOLS
    if hasattr(module, name.replace(" ", "_"))
}


class Box(NamedTuple):
    """A symbol and its bounds in pixels."""

    name: str
    x: int
    y: int
    width: int
    height: int


@cache
def _variant(drawing: Drawing, number: int) -> Sketch:
    sketch = Sketch()
    drawing(sketch, np.random.default_rng(number))
    return sketch


class Canvas:
    """A sheet of paper. Positions are fractions of its width and height; a size of 1 is about a scroll's width."""

    def __init__(self, size: tuple[int, int], paper: Colour, manner: Manner, technique: str, rng: Generator) -> None:
        self.rng = rng
        self.boxes: list[Box] = []
        self._extent = np.array(size, dtype=float)
        self._unit = 0.76 * float(np.sqrt(size[0] * size[1]))
        self._manner, self._paper = manner, paper
        self._palette = mix_palette(manner, technique, paper)
        self._mirrored = bool(rng.random() < 0.5)
        self._pixels = np.empty((size[1] * _OVERSAMPLING, size[0] * _OVERSAMPLING, 3), np.uint8)
        cv2.rectangle(self._pixels, (0, 0), self._pixels.shape[1::-1], paper, cv2.FILLED)

    def symbol(self, name: str, x: float, y: float, size: float, *, turn: float = 0, flip: bool = False) -> None:
        """Paint a symbol near a position, wholly on the sheet, and record its box."""
        sketch = traced.animal(name) if name in traced.TRACED_ANIMALS else self._choose(_DRAWINGS[name])
        x, y = self.rng.normal((x, y), (0.025, 0.015))
        turn += self.rng.normal(0, 5)
        points = self._pose(sketch, x, y, size * self.rng.uniform(0.88, 1.1), turn, flip != self._mirrored)
        low, high = points.min(axis=0), points.max(axis=0)
        points = (points - (low + high) / 2) * min(1, ((self._extent - 10) / (high - low)).min()) + (low + high) / 2
        points += np.maximum(4 - points.min(axis=0), 0) - np.maximum(points.max(axis=0) + 4 - self._extent, 0)
        self._paint(sketch, points)
        (left, top), (right, bottom) = np.floor(points.min(axis=0)), np.ceil(points.max(axis=0))
        self.boxes.append(Box(name, int(left), int(top), int(right - left), int(bottom - top)))

    def scenery(self, drawing: Drawing, x: float, y: float, size: float, *, turn: float = 0) -> None:
        """Paint something that is no symbol. It may run off the sheet."""
        sketch = self._choose(drawing)
        x, y = self.rng.normal((x, y), (0.025, 0.012))
        self._paint(sketch, self._pose(sketch, x, y, size * self.rng.uniform(0.9, 1.1), turn, self._mirrored))

    def lettering(self, sketch: Sketch, x: float, y: float, size: float) -> None:
        """Paint a character or a seal, which is never mirrored."""
        self._paint(sketch, self._pose(sketch, x, y, size, self.rng.normal(0, 2), False))

    def backdrop(self, sketch: Sketch) -> None:
        """Paint a sketch whose 100 units span the whole sheet."""
        points = sketch.points / 100
        self._paint(sketch, (np.add(points * (-1, 1), (1, 0)) if self._mirrored else points) * self._extent)

    def finish(self) -> Pixels:
        """Return the picture, with the painter's hatching or dotting over its painted areas."""
        width, height = (int(side) for side in self._extent)
        picture = cv2.resize(self._pixels, (width, height), interpolation=cv2.INTER_AREA)
        if self._manner.finish in ("hatched", "dotted"):
            texture = np.zeros((height, width), np.uint8)
            if self._manner.finish == "hatched":
                for x in np.arange(-height, width, 5) + self.rng.integers(0, 2, len(range(-height, width, 5))):
                    cv2.line(texture, (int(x), 0), (int(x) + height, height), 255)
            else:
                texture[self.rng.random((height, width), dtype=np.float32) < 0.03] = 255
                cv2.dilate(texture, np.ones((2, 2), np.uint8), texture)
            painted = cv2.bitwise_not(cv2.inRange(picture, np.array(self._paper) - 14, np.array(self._paper) + 14))
            cv2.copyTo(cv2.convertScaleAbs(picture, alpha=0.62), texture & painted, picture)
        return np.asarray(picture, dtype=np.uint8)

    def _choose(self, drawing: Drawing) -> Sketch:
        return _variant(drawing, int(self.rng.integers(_VARIANTS)))

    def _pose(self, sketch: Sketch, x: float, y: float, size: float, turn: float, flip: bool) -> Points:
        """Bend, stretch and place a sketch. The bend keeps two uses of it from matching as duplicates."""
        low, high = sketch.points.min(axis=0), sketch.points.max(axis=0)
        points = (sketch.points - (low + high) / 2) / (high - low).max()
        points = points + 0.025 * np.sin(points[:, ::-1] * self.rng.uniform(4, 9, 2) + self.rng.uniform(0, 7, 2))
        cosine, sine = np.cos(np.radians(turn)), np.sin(np.radians(turn))
        points = (points * self.rng.uniform(0.92, 1.08, 2)) @ np.array([[cosine, sine], [-sine, cosine]])
        centre = self._extent * (1 - x if self._mirrored else x, y)
        points = points * (-1 if flip else 1, 1) * size * self._unit + centre
        return np.asarray(points + self._manner.wobble * np.sin(points[:, ::-1] * 0.45 + self.rng.uniform(0, 7, 2)))

    def _paint(self, sketch: Sketch, points: Points) -> None:
        grid = np.rint(points * _OVERSAMPLING).astype(np.int32)
        paths, start = [], 0
        for mark in sketch.marks:
            paths.append(grid[start : start + len(mark.points)])
            start += len(mark.points)
        if sketch.stencil:
            cv2.fillPoly(self._pixels, paths, self._palette[sketch.marks[0].pigment][0])
            return
        line_width, shaded = self._manner.line_width * _OVERSAMPLING, self._manner.finish == "shaded"
        for mark, path in zip(sketch.marks, paths, strict=True):
            tones = self._palette[mark.pigment]
            if mark.filled:
                cv2.fillPoly(self._pixels, [path], tones[0])
                if shaded and mark.weight and mark.shaded:
                    heart = (path[0] + path[len(path) // 2]) // 2
                    for tone, scale in zip(tones[1:], (0.78, 0.5), strict=True):
                        cv2.fillPoly(self._pixels, [((path - heart) * scale + heart).astype(np.int32)], tone)
            if mark.weight:
                colour = self._palette["ink"][0] if mark.filled else tones[0]
                cv2.polylines(self._pixels, [path], mark.filled, colour, max(1, round(line_width * mark.weight)))
