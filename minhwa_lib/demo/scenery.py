"""Rocks, mountains, water and furniture: what a composition is made of, apart from its symbols."""

import numpy as np
from numpy.random import Generator

from .plan import pick
from .sketch import Sketch, curve, towards


def rock(sketch: Sketch, rng: Generator) -> None:
    """Draw a heap of blue and green boulders dotted with moss."""
    for x, top, half in ((48, 34, 22), (24, 56, 20), (74, 58, 22), (48, 72, 24)):
        outline = np.array([-1, 1, -1.05, 0.5, -0.7, 0.35, -0.5, 0, 0.3, 0, 0.6, 0.3, 1, 0.45, 1, 1]).reshape(-1, 2)
        outline = outline * (half, 92 - top) + (x, top) + rng.normal(0, 2, (8, 2))
        sketch.blob(outline, pick(rng, ("blue", "green", "slate", "jade")), 1.3)
        sketch.line((outline[1:5] - (x, 92)) * 0.7 + (x, 92), weight=0.6)
        for moss in outline[2:6]:
            sketch.oval(moss, 1.4, "ink", weight=0)


def garden_stone(sketch: Sketch, rng: Generator) -> None:
    """Draw a tall stone worn through with holes."""
    pigments = pick(rng, (("slate", "blue"), ("green", "jade"), ("slate", "mist"), ("blue", "green")))
    for index, y in enumerate(np.linspace(14, 86, 7)):
        centre = np.array([50 + (-1) ** index * rng.uniform(2, 10), y])
        crag = np.array([towards((0, 0), bearing, rng.uniform(10, 19)) for bearing in range(0, 360, 30)])
        sketch.blob(crag * (1 + index / 18, 0.9) + centre, pick(rng, pigments), 1.4)
        sketch.line(crag[7:] * 0.75 + centre, weight=0.6)
        sketch.blob(crag[::2] * rng.uniform(0.18, 0.36) + centre - (0, 3), "paper")
        for moss in crag[2:11:4]:
            sketch.oval(moss + centre, 0.9, "jade", weight=0.6)


def mountains(sketch: Sketch, rng: Generator) -> None:
    """Draw a range of layered peaks that fade into mist at the foot."""
    for x, top in rng.normal([(50, 14), (28, 28), (72, 30), (14, 48), (86, 50), (48, 44)], 4.5):
        half = rng.uniform(14, 23)
        ridge = np.array([-1, 1, -0.75, 0.55, -0.5, 0.42, -0.3, 0.08, 0.1, 0, 0.4, 0.3, 0.68, 0.45, 1, 1])
        ridge = curve(ridge + rng.normal(0, 0.03, 16)) * (half, 76 - top) + (x, top)
        foot = (x, 77)
        for scale, pigment in ((1, pick(rng, ("blue", "green"))), (0.8, "jade"), (0.55, "ochre"), (0.3, "paper")):
            layer = (ridge - foot) * (scale**0.5, scale) + foot
            sketch.polygon(layer, pigment, 0)
            sketch.line(layer[::3], weight=1 if scale == 1 else 0.5)
        for tuft in ridge[6:30:5]:
            sketch.oval(tuft, 1.1, "ink", 0.6, 0)
    for x in range(0, 101, 20):
        sketch.oval((x, 78), 16, "paper", rng.uniform(0.25, 0.5), 0)


def cloud(sketch: Sketch, rng: Generator) -> None:
    """Draw an auspicious cloud of curled lobes."""
    pigment = pick(rng, ("white", "blush", "mist", "yellow"))
    sketch.limb([50, 56, 78, 60, 104, 52], 14, 1, pigment, 0.7)
    for centre, radius in (((44, 40), 14), ((22, 50), 12), ((64, 49), 12), ((42, 57), 12)):
        sketch.oval(centre, radius * 1.15, pigment, 0.8, 0.7)
        curl = [towards(centre, turn * 80, radius * (0.7 - turn * 0.09)) for turn in range(7)]
        sketch.line(np.array(curl), weight=0.5)


def grass(sketch: Sketch, rng: Generator) -> None:
    """Draw a tuft of long blades."""
    for lean in np.linspace(-38, 38, 7) + rng.normal(0, 5, 7):
        top = rng.uniform(0, 40) + abs(lean) / 2
        blade = [50, 100, 50 + lean * 0.3, 50 + top / 2, 50 + lean, top]
        sketch.limb(blade, 3.6, 0.4, pick(rng, ("green", "jade")), 0.4)


def sprig(sketch: Sketch, rng: Generator) -> None:
    """Draw a leafy shoot."""
    stem = [50, 100, 50 + rng.normal(0, 7), 60, 50 + rng.normal(0, 7), 22]
    sketch.line(stem, "brown", 1.4)
    for index, node in enumerate(curve(stem)[3:]):
        bearing = (-1) ** index * rng.uniform(35, 70)
        sketch.leaf(node, bearing, rng.uniform(24, 32), 13, pick(rng, ("green", "jade")), vein=True)


def dish(sketch: Sketch, rng: Generator) -> None:
    """Draw a footed bowl."""
    sketch.polygon([38, 62, 62, 62, 68, 76, 32, 76], "blue")
    sketch.polygon(curve([0, 40, 16, 58, 50, 67, 84, 58, 100, 40]), pick(rng, ("white", "mist")))
    for x in range(20, 81, 12):
        sketch.leaf((x, 57), (x - 50) / 2, 13, 6, "blue")


def water(rng: Generator, level: float, rows: int) -> Sketch:
    """Return a backdrop of scalloped waves from ``level`` to the foot of the sheet."""
    sketch = Sketch()
    step, period = (104 - level) / rows, rng.uniform(13, 22)
    x = np.linspace(-2, 102, 120)
    for row in range(rows):
        phase = x / period + rng.random() + 0.2 * np.sin(x / 14 + rng.uniform(0, 7))
        y = level + row * step - np.abs(np.sin(phase * np.pi)) * min(step * 0.5, 2.6)
        crest = np.stack([x, y], axis=1)
        if row == 0:
            sketch.polygon(np.concatenate([crest, [(102, 102), (-2, 102)]]), "mist", 0)
        sketch.trace(crest, "slate", 0.7)
        sketch.trace(np.add(crest, (0, step * 0.25)), "white", 0.6)
    return sketch


def ground(rng: Generator, level: float, pigment: str = "sand") -> Sketch:
    """Return a backdrop of a sloping bank, with tufts."""
    sketch = Sketch()
    edge = curve(np.stack([np.linspace(-4, 104, 5), level + rng.normal(0, 1.8, 5)], axis=1))
    sketch.polygon(np.concatenate([edge, [(104, 104), (-4, 104)]]), pigment)
    for x, y in zip(rng.uniform(0, 100, 14), rng.uniform(level + 3, 100, 14), strict=True):
        sketch.trace([x - 2, y - 1.2, x, y, x, y - 1.8, x, y, x + 2, y - 1.2], "green", 0.8)
    return sketch


def bough(rng: Generator, path: list[float], width: float) -> Sketch:
    """Return a backdrop of one tapering, knotted branch."""
    sketch = Sketch()
    spine = np.array(path) + rng.normal(0, 1.5, len(path))
    sketch.limb(spine, width, 0.8, "brown")
    for knot in curve(spine)[1:-4:2]:
        sketch.oval(knot + rng.normal(0, 0.8, 2), 0.8, "jade", 0.6, 0.5)
    return sketch


def panels(rng: Generator, cells: list[tuple[float, float, float, float]], frame: str, fills: list[str]) -> Sketch:
    """Return a backdrop of framed compartments: shelves, walls or the leaves of an album."""
    sketch = Sketch()
    for left, top, right, bottom in cells:
        sketch.box(left, top, right, bottom, frame)
        sketch.box(left + 2, top + 1.3, right - 2, bottom - 1.3, pick(rng, fills), 0.7)
    return sketch
