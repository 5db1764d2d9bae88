"""Turn a planned work into a picture: compose it, seal it, mount it and age it."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from .canvas import Box, Canvas, Pixels
from .compositions import COMPOSITIONS
from .pigments import MANNERS, Colour
from .plan import PlannedWork, pick
from .traced import hanja, seal

_LONG_SIDE = (500, 561)
_WIDE_FORMAT_SHARE = 0.14
_MOUNT_WIDTH = (11, 21)
_GRAIN_SIDE = 1024


class Picture(NamedTuple):
    """RGB pixels and the true box of every symbol."""

    pixels: Pixels
    boxes: list[Box]


@dataclass(frozen=True)
class Look:
    """What passes for age: the tone of the paper, the silk around it, and its blemishes."""

    paper: Colour
    mount: Colour
    stains: int
    creases: int


# The three are about equally saturated, so that a look alone makes no trend in saturation.
LOOKS = (
    Look(paper=(204, 182, 150), mount=(92, 70, 56), stains=9, creases=0),
    Look(paper=(226, 208, 166), mount=(66, 82, 110), stains=2, creases=6),
    Look(paper=(248, 225, 181), mount=(94, 148, 128), stains=0, creases=0),
)


def paint(work: PlannedWork, rng: Generator) -> Picture:
    """Paint an original work."""
    look = LOOKS[work.look]
    margin = int(rng.integers(*_MOUNT_WIDTH))
    long_side = int(rng.integers(*_LONG_SIDE)) - 2 * margin
    if rng.random() < _WIDE_FORMAT_SHARE:
        size = (long_side, int(long_side * rng.uniform(0.74, 0.84)))
    else:
        size = (int(long_side * rng.uniform(0.5, 0.64)), long_side)
    canvas = Canvas(size, look.paper, MANNERS[work.painter], work.technique, rng)
    COMPOSITIONS[work.arrangement](canvas, *work.symbols)
    _sign(canvas)
    pixels = _age(_mount(canvas.finish(), look, margin), look, work.saturation, rng)
    return Picture(pixels, [box._replace(x=box.x + margin, y=box.y + margin) for box in canvas.boxes])


def rephotograph(picture: Picture, rng: Generator) -> Picture:
    """Return the same picture as another museum might hold it: slightly trimmed, smaller and brighter or darker."""
    left, top, right, bottom = rng.integers(2, 7, 4).tolist()
    scale = rng.uniform(0.88, 0.96)
    pixels = cv2.resize(
        picture.pixels[top:-bottom, left:-right], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
    )
    boxes = [
        Box(name, *(round(value * scale) for value in (x - left, y - top, width, height)))
        for name, x, y, width, height in picture.boxes
    ]
    return Picture(np.asarray(cv2.convertScaleAbs(pixels, alpha=rng.uniform(0.95, 1.03)), dtype=np.uint8), boxes)


def _sign(canvas: Canvas) -> None:
    """Add a red seal in an upper corner, at times under a short inscription."""
    rng = canvas.rng
    x, y = pick(rng, (0.06, 0.94)), 0.04
    for character in pick(rng, ("", "", "壽福康寧", "富貴", "吉祥", "春風")):
        canvas.lettering(hanja(character, "soot", 3), x, y, 0.055)
        y += 0.042
    canvas.lettering(seal(pick(rng, "壽福吉民")), x, y + 0.005, 0.07)


def _mount(picture: Pixels, look: Look, margin: int) -> Pixels:
    for width, colour in ((3, (236, 226, 204)), (margin - 3, look.mount)):
        framed = cv2.copyMakeBorder(picture, width, width, width, width, cv2.BORDER_CONSTANT, value=colour)
        picture = np.asarray(framed, dtype=np.uint8)
    return picture


@cache
def _grain() -> Pixels:
    """Return a large sheet of mulberry paper as brightness around 128. Each painting uses a part of it."""
    rng = np.random.default_rng(0)
    noise = rng.normal(128, 3.2, (_GRAIN_SIDE, _GRAIN_SIDE)).astype(np.float32)
    sheet = cv2.GaussianBlur(noise, (3, 3), 0.6).astype(np.uint8)
    for start in rng.integers(0, _GRAIN_SIDE, (2500, 2)):
        fibre = (start + np.cumsum(rng.normal(rng.normal(0, 3, 2), 2, (4, 2)), axis=0)).astype(np.int32)
        cv2.polylines(sheet, [fibre], False, int(rng.integers(123, 133)))
    return sheet


def _age(picture: Pixels, look: Look, saturation: float, rng: Generator) -> Pixels:
    height, width = picture.shape[:2]
    shade = np.clip(rng.normal(126, 2 + look.stains / 4, (12, 8)), 0, 255).astype(np.uint8)
    shade = np.asarray(cv2.resize(shade, (width, height), interpolation=cv2.INTER_CUBIC), dtype=np.uint8)
    for _ in range(look.stains):
        centre, radii = rng.integers(0, (width, height)).tolist(), rng.integers(5, 38, 2).tolist()
        cv2.ellipse(shade, centre, radii, rng.uniform(0, 180), 0, 360, int(rng.integers(112, 121)), cv2.FILLED)
    shade = np.asarray(cv2.blur(shade, (9, 9)), dtype=np.uint8)
    for y in rng.integers(0, height, look.creases).tolist():
        cv2.line(shade, (0, y), (width, y + int(rng.integers(-4, 5))), 110, 1, cv2.LINE_AA)
    top, left = rng.integers(0, (_GRAIN_SIDE - height, _GRAIN_SIDE - width))
    light = cv2.multiply(shade, _grain()[top : top + height, left : left + width], scale=1 / 128)
    fading = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    aged = cv2.multiply(cv2.transform(picture, fading), cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 128)
    return np.asarray(aged, dtype=np.uint8)
