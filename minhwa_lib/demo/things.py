"""Buildings, the scholar's belongings, and the lights of the sky."""

import numpy as np
from numpy.random import Generator

from .plan import pick
from .sketch import Sketch, curve, towards


def _roof(sketch: Sketch, top: float, reach: float, height: float) -> None:
    eave, ridge = top + height, reach * 0.5
    slope = curve([ridge, top, reach * 0.7, top + height * 0.55, reach, eave - height * 0.3])
    edge = curve([reach, eave - height * 0.3, reach * 0.6, eave, -reach * 0.6, eave, -reach, eave - height * 0.3])
    sketch.polygon(np.add(np.concatenate([slope, edge, slope[::-1] * (-1, 1)]), (50, 0)), "slate")
    for x in np.linspace(-ridge, ridge, 9):
        sketch.line([50 + x, top, 50 + x * 1.15, top + height * 0.6, 50 + x * 1.45, eave], weight=0.5)
    sketch.line([48 - ridge, top - 1.5, 50, top + 0.5, 52 + ridge, top - 1.5], weight=1.8)


def pavilion(sketch: Sketch, rng: Generator) -> None:
    """Draw an open hall with red pillars and a tiled roof."""
    sketch.box(14, 76, 86, 85, "mist")
    sketch.box(22, 42, 78, 50, "jade")
    for x in np.linspace(24, 76, pick(rng, (3, 4))):
        sketch.box(x - 1.8, 44, x + 1.8, 76, "red", 0.7)
    for left in range(20, 80, 10):
        sketch.box(left, 68, left + 10, 75, "ochre", 0.6)
    _roof(sketch, rng.uniform(17, 22), 50, 25)


def pagoda(sketch: Sketch, rng: Generator) -> None:
    """Draw a tower of three or four storeys."""
    storeys = pick(rng, (3, 4))
    height = 80 / storeys
    sketch.box(26, 94, 74, 100, "mist")
    for storey in range(storeys):
        floor, half = 94 - storey * height, 17 - storey * 2.6
        sketch.box(50 - half, floor - height, 50 + half, floor, "white")
        sketch.box(46, floor - height * 0.5, 54, floor, "red", 0.6)
        _roof(sketch, floor - height, half * 2, height * 0.48)
    sketch.leaf((50, 15), 0, 16, 4, "yellow")


def boat(sketch: Sketch, rng: Generator) -> None:
    """Draw a boat under a battened sail."""
    belly = rng.uniform(2, 7)
    sketch.line([50, 72, 50, 6], weight=1.5)
    sketch.polygon([34, 14, 66, 9, 68 + belly, 36, 70, 60, 32, 62, 31 + belly, 38], pick(rng, ("white", "ochre")))
    for y in range(21, 58, 8):
        sketch.line([34, y + 2, 52, y + 1, 69, y - 2], weight=0.6)
    sketch.blob([68, 72, 71, 62, 82, 61, 86, 70], "yellow")
    sketch.polygon(np.concatenate([curve([2, 62, 30, 71, 70, 71, 98, 64]), curve([88, 80, 50, 84, 16, 79])]), "brown")
    sketch.line([4, 84, 26, 87, 50, 85, 74, 88, 98, 83], "blue")


def vase(sketch: Sketch, rng: Generator) -> None:
    """Draw a painted porcelain bottle."""
    belly = rng.uniform(24, 31)
    side = curve([12, 4, 7, 14, 9, 32, belly, 56, belly - 3, 80, 14, 96])
    sketch.polygon(np.concatenate([side, side[::-1] * (-1, 1)]), pick(rng, ("white", "jade", "white")))
    sketch.oval((0, 4), 12, "mist", 0.25)
    sketch.box(-15, 95, 15, 100, "blue")
    for y, half in ((26, 7), (30, 8), (86, 19)):
        sketch.line([-half, y, 0, y + 1.5, half, y], "blue", 1.4)
    for bearing in np.arange(8) * 45 + rng.uniform(0, 45):
        sketch.leaf((0, 63), bearing, 17, 8, "blue")


def book(sketch: Sketch, rng: Generator) -> None:
    """Draw a stack of cased books in the reversed perspective of bookshelf screens."""
    for top in (66, 46, 26):
        x, cover = rng.uniform(8, 18), pick(rng, ("blue", "red", "green", "yellow"))
        sketch.polygon([x, top, x + 12, top - 15, x + 80, top - 15, x + 58, top], cover)
        sketch.polygon([x + 58, top, x + 80, top - 15, x + 80, top + 7, x + 58, top + 20], cover)
        sketch.box(x, top, x + 58, top + 20, "white")
        for y in range(top + 4, top + 20, 4):
            sketch.line([x, y, x + 58, y], weight=0.5)
    sketch.polygon([x + 12, 23, x + 20, 13, x + 30, 13, x + 21, 23], "white", 0.6)


def fan(sketch: Sketch, rng: Generator) -> None:
    """Draw an open folding fan with a tassel."""
    pivot, pigments = (50, 70), pick(rng, (("white", "blush"), ("yellow", "ochre"), ("red", "pink")))
    for fold, bearing in enumerate(range(-66, 66, 11)):
        sketch.line(np.array([pivot, towards(pivot, bearing + 5, 26)]), "brown", 1.2)
        panel = [towards(pivot, bearing + turn, reach) for turn, reach in ((0, 24), (0, 56), (11, 56), (11, 24))]
        sketch.polygon(np.array(panel), pigments[fold % 2], 0.7)
    sketch.leaf(pivot, rng.uniform(160, 200), 22, 6, "red")


def _orb(sketch: Sketch, rng: Generator, pigment: str) -> None:
    sketch.oval((50, 45), 32, pigment)
    for x, y in ((rng.uniform(4, 16), 66), (rng.uniform(34, 44), 76)):
        sketch.blob([x, y, x + 16, y - 6, x + 34, y - 4, x + 56, y, x + 28, y + 4], "mist", 0.6)


def sun(sketch: Sketch, rng: Generator) -> None:
    """Draw a red disc behind wisps of cloud."""
    _orb(sketch, rng, "red")


def moon(sketch: Sketch, rng: Generator) -> None:
    """Draw a white disc behind wisps of cloud."""
    _orb(sketch, rng, "white")
