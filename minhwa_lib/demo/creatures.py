"""Birds, insects, fish and people. Each faces left."""

import numpy as np
from numpy.random import Generator

from .plan import pick
from .sketch import Point, Sketch, curve, towards


def _head(sketch: Sketch, centre: Point, radius: float, pigment: str, beak: float, beak_pigment: str) -> None:
    x, y = centre
    sketch.polygon([x - radius + 1, y - 2, x - radius - beak, y + 2, x - radius + 1, y + 2.5], beak_pigment, 0.7)
    sketch.oval(centre, radius, pigment)
    sketch.oval((x - 1.5, y - 0.5), radius * 0.3, "white", weight=0.5)
    sketch.oval((x - 1.7, y - 0.5), radius * 0.13, "ink", weight=0)


def _wing(sketch: Sketch, shoulder: Point, bearing: float, length: float, pigments: tuple[str, str]) -> None:
    for scale, pigment in zip((1, 0.6), pigments, strict=True):
        for spread in (20, 10, 0, -10):
            sketch.leaf(shoulder, bearing + spread, length * scale * (1 - spread / 90), length * 0.2, pigment)


def _legs(sketch: Sketch, x: float, top: float, bottom: float) -> None:
    for hip in (x, x + 7):
        sketch.line([hip, top, hip + 2, (top + bottom) / 2, hip - 1, bottom], weight=1.2)
        sketch.line([hip - 6, bottom + 1, hip - 1, bottom, hip + 3, bottom + 2])


def magpie(sketch: Sketch, rng: Generator) -> None:
    """Draw a black and white bird with a long tail."""
    tail = rng.uniform(60, 115)
    _legs(sketch, 36, 58, 74)
    for spread in (-7, 7, 0):
        sketch.leaf((54, 52), tail + spread, 50 - abs(spread), 7, "blue")
    sketch.blob([18, 30, 30, 28, 46, 38, 62, 53, 42, 62, 23, 51], "black")
    sketch.blob([24, 46, 36, 45, 54, 56, 41, 61, 29, 56], "white", 0.6)
    _wing(sketch, (30, 37), 108, 38, ("black", "white"))
    _head(sketch, (21, 27), 8, "black", 8, "ink")


def pheasant(sketch: Sketch, rng: Generator) -> None:
    """Draw a ring-necked cock with barred tail feathers."""
    _legs(sketch, 32, 60, 78)
    for lift in rng.uniform(0, 12) + np.array([0, 10, 20]):
        feather = [50, 52, 74, 44 - lift * 0.7, 104 - lift * 0.4, 46 - lift * 1.2]
        sketch.limb(feather, 7, 1, "ochre", 0.7)
        for x, y in curve(feather)[2:-1]:
            sketch.line([x - 1, y - 1.6, x + 1, y + 1.6])
    sketch.blob([15, 38, 26, 36, 44, 42, 57, 52, 38, 64, 18, 56], "red")
    _wing(sketch, (26, 46), 96, 32, ("brown", "yellow"))
    sketch.limb([20, 41, 19, 32, 17, 24], 12, 8, "blue")
    sketch.oval((20, 39), 7, "white", 0.3)
    _head(sketch, (16, 22), 6, "green", 5, "yellow")


def duck(sketch: Sketch, rng: Generator) -> None:
    """Draw a mandarin duck afloat."""
    sketch.blob([16, 48, 34, 44, 62, 45, 90, 38, 80, 60, 52, 70, 22, 66], "ochre")
    sketch.blob([16, 48, 32, 46, 36, 58, 32, 67, 19, 63], "purple", 0.6)
    sketch.leaf((58, 52), rng.uniform(10, 30), 26, 16, "orange", vein=True)
    _wing(sketch, (38, 52), 86, 42, ("blue", "jade"))
    for bearing in (175, 155, 135):
        sketch.leaf((24, 30), bearing, 22, 8, "orange")
    sketch.leaf((20, 24), 105, 28, 10, "green")
    _head(sketch, (23, 30), 9.5, "green", 9, "red")
    sketch.line([6, 70, 22, 73, 44, 71, 66, 74, 88, 68], "blue")


def crane(sketch: Sketch, rng: Generator) -> None:
    """Draw a standing red-crowned crane."""
    _legs(sketch, 50, 58, 100)
    for bearing in (100, 115, 130, 145):
        sketch.leaf((62, 50), bearing, 25, 8, "black")
    sketch.blob([32, 44, 46, 36, 64, 40, 74, 54, 54, 62, 37, 56], "white")
    _wing(sketch, (42, 44), 100, 32, ("white", "white"))
    x = rng.uniform(26, 36)
    sketch.limb([37, 46, 29, 35, x + 5, 20, x + 1, 8], 8, 4, "black")
    _head(sketch, (x, 7), 4.5, "white", 13, "ochre")
    sketch.oval((x + 0.5, 3), 3, "red", 0.6, 0)


def butterfly(sketch: Sketch, rng: Generator) -> None:
    """Draw a swallowtail with open wings."""
    fore, hind = pick(rng, (("yellow", "orange"), ("black", "blue"), ("white", "yellow"), ("blue", "jade")))
    for side in (-1, 1):
        mirror = np.array([side, 1])
        sketch.blob(np.array([(1, 0), (26, 4), (30, 20), (22, 27), (24, 42), (15, 28), (5, 20)]) * mirror, hind)
        sketch.blob(np.array([(1, -3), (18, -24), (45, -31), (41, -10), (29, 4)]) * mirror, fore)
        for spot in ((36, -22), (32, -10), (20, 16)):
            sketch.line(np.array([(2, -1), spot]) * mirror, weight=0.5)
            sketch.oval(mirror * spot, 3.4, "red", weight=0.5)
        sketch.line(np.array([(0, -10), (5, -26), (13, -33)]) * mirror, weight=0.7)
    sketch.oval((0, 4), 3, "black", 5.5)


def dragonfly(sketch: Sketch, rng: Generator) -> None:
    """Draw a dragonfly from above."""
    for bearing in (-72, 72, -104, 104):
        sketch.leaf((50, 30), bearing + rng.normal(0, 4), 46, 12, "mist", vein=True)
    body, pigment = [50, 24, 50, 56, 50 + rng.normal(0, 5), 90], pick(rng, ("red", "blue"))
    sketch.limb(body, 8, 3, pigment)
    for x, y in curve(body)[2:-1]:
        sketch.line([x - 2.5, y, x + 2.5, y], weight=0.6)
    for x in (46.5, 53.5):
        sketch.oval((x, 20), 4, "green")


def carp(sketch: Sketch, rng: Generator) -> None:
    """Draw a scaled carp flicking its tail."""
    body, fins = pick(rng, (("orange", "red"), ("slate", "ochre"), ("ochre", "rust")))
    flick = rng.uniform(-12, 4)
    for spread in (-32, -16, 16, 32):
        sketch.leaf((78, 48 + flick), 85 + spread, 27, 10, fins, vein=True)
    for base, bearing in (((38, 37), 70), ((47, 38), 75), ((52, 58), 125), ((28, 60), 140)):
        sketch.leaf(base, bearing, 21, 11, fins, vein=True)
    sketch.blob([2, 52, 14, 40, 36, 33, 60, 39 + flick / 3, 83, 46 + flick, 62, 56 + flick / 3, 38, 64, 15, 61], body)
    for column, x in enumerate(range(25, 66, 6)):
        for y in np.arange(39 + max(0, column - 3) * 1.3 + column % 2 * 2, 60 - max(0, column - 2) * 2.2, 5.5):
            sketch.line([x, y - 2.6, x + 3, y, x, y + 2.6], weight=0.5)
    sketch.line([19, 39, 24, 50, 19, 61])
    sketch.line([3, 53, 0, 60, 5, 66], weight=0.7)
    sketch.oval((12, 48), 3, "white")
    sketch.oval((12, 48), 1.4, "ink", weight=0)


def crab(sketch: Sketch, rng: Generator) -> None:
    """Draw a river crab from above."""
    pigment = pick(rng, ("slate", "rust"))
    for side in (-1, 1):
        for bearing in (70, 92, 114, 136):
            knee = towards((0, 0), side * (bearing + rng.normal(0, 4)), 36)
            sketch.limb(np.array([(0, 0), knee]), 6, 4, pigment, 0.7)
            sketch.leaf(knee, side * (bearing + 55), 19, 4, pigment)
        sketch.limb([side * 10, -8, side * 23, -20, side * 21, -30], 6, 7, pigment)
        for bearing in (-12, -55):
            sketch.leaf((side * 22, -27), side * bearing, 19, 8, pigment)
        sketch.oval((side * 5, -17), 2, "ink")
    sketch.blob([-12, -14, 12, -14, 20, -2, 13, 16, -13, 16, -20, -2], pigment)
    sketch.line([-9, -5, -4, 3, 4, 3, 9, -5], weight=0.7)


def shrimp(sketch: Sketch, rng: Generator) -> None:
    """Draw an arched shrimp with long feelers."""
    pigment = pick(rng, ("blush", "orange", "slate"))
    back = curve([34, 44, 62, 36, 82, 54])
    for bearing in (150, 180, 210):
        sketch.leaf((82, 58), bearing, 18, 7, "orange")
    for index, (x, y) in reversed(list(enumerate(back))):
        sketch.line([x, y, x - 6, y + 13, x - 11, y + 16], weight=0.7)
        sketch.oval((x, y), 8.5 - index * 0.4, pigment, weight=0.7)
    sketch.leaf((44, 41), 258, 38, 18, pigment)
    for height in rng.uniform(6, 26, 3):
        sketch.line([14, 46, 4, height + 12, 30, height, 76, height + 2], "red", 0.7)
    sketch.oval((19, 42), 2, "ink")


def _robed_person(sketch: Sketch, robe: str) -> None:
    for x in (43, 56):
        sketch.oval((x, 98), 5, "black", 0.45)
    sketch.polygon(curve([46, 26, 38, 34, 35, 64, 30, 95, 50, 97, 70, 95, 64, 62, 62, 34, 54, 26]), robe)
    for x in (42, 50, 58):
        sketch.line([x * 0.5 + 25, 56, x, 78, x * 1.3 - 15, 95], weight=0.5)
    sketch.line([47, 50, 45, 66, 47, 80], "red", 1.5)
    sketch.blob([40, 30, 31, 44, 29, 64, 42, 62, 50, 47, 43, 43], robe)
    sketch.blob([60, 30, 68, 44, 70, 66, 56, 63, 47, 47, 57, 43], robe)
    sketch.line([45, 27, 50, 38, 56, 27], "white", 2)
    sketch.oval((49, 20), 6.5, "blush", 1.2, 0.7)
    for eye in (44.5, 50):
        sketch.line([eye, 19.6, eye + 2.4, 19.2], weight=0.6)


def scholar(sketch: Sketch, rng: Generator) -> None:
    """Draw a man in a long coat and a broad horsehair hat."""
    _robed_person(sketch, pick(rng, ("white", "blue", "jade")))
    sketch.leaf((48, 25), 185, 8, 3, "black")
    sketch.oval((49, 14), 17, "black", 0.16)
    sketch.polygon([44, 14, 45, 3, 53, 3, 54, 14], "black")


def immortal(sketch: Sketch, rng: Generator) -> None:
    """Draw a white-bearded sage with a staff and a gourd."""
    sketch.oval((49, 18), 15, "yellow", weight=0.6)
    _robed_person(sketch, pick(rng, ("red", "ochre", "purple")))
    sketch.leaf((48, 23), 183, 22, 10, "white")
    sketch.oval((50, 11), 3.2, "white")
    sketch.limb([24, 99, 28, 56, 23, 24, 28, 12], 2, 3.5, "brown", 0.7)
    for y, radius in ((26, 2.6), (32, 4.2)):
        sketch.oval((18, y), radius, "orange")
