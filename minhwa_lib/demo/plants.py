"""Flowers, trees and fruit."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from .plan import pick
from .sketch import Point, Sketch, curve, towards


def _foliage(sketch: Sketch, rng: Generator, centre: Point, count: int, reach: float) -> None:
    for bearing in np.linspace(50, 310, count) + rng.normal(0, 12, count):
        base, green = towards(centre, bearing, reach), pick(rng, ("green", "jade"))
        for spread, length in ((-38, 19), (38, 19), (0, 26)):
            sketch.leaf(base, bearing + spread, length, 11, green, vein=spread == 0)


def peony(sketch: Sketch, rng: Generator) -> None:
    """Draw a full bloom in a ruff of leaves."""
    _foliage(sketch, rng, (50, 50), 5, 26)
    pigments = pick(rng, (("red", "red", "pink"), ("pink", "pink", "red"), ("white", "pink", "red")))
    for pigment, count, length, y in zip(pigments, (9, 7, 5), (34, 25, 15), (48, 45, 42), strict=True):
        for bearing in np.arange(count) * 360 / count + rng.uniform(0, 40):
            sketch.petal((50, y), bearing, length * rng.uniform(0.88, 1.08), length * 0.75, pigment)
    sketch.oval((50, 42), 4, "yellow")


def lotus(sketch: Sketch, rng: Generator) -> None:
    """Draw an open flower above its broad leaf."""
    rim = [towards((0, 0), bearing, rng.uniform(36, 46)) * (1, 0.45) + (46, 74) for bearing in range(0, 360, 30)]
    sketch.blob(np.array(rim), pick(rng, ("green", "jade")))
    for edge in rim:
        sketch.line(np.array([(46, 74), edge]), weight=0.5)
    sketch.limb([58, 72, 56, 60, 52, 48], 3, 3, "jade")
    for bearing in (-95, 95, -14, 14, -68, 68, -40, 40, 0):
        sketch.leaf((52, 52), bearing + rng.normal(0, 5), 44 - abs(bearing) / 9, 19, "pink")


def plum_blossom(sketch: Sketch, rng: Generator) -> None:
    """Draw a crooked twig in flower."""
    pigment = pick(rng, ("pink", "white", "red"))
    twigs = [[30, 98, 46, 70, 40, 45, 58, 5], [45, 72, 68, 60, 92, 34], [41, 50, 22, 40, 8, 16]]
    paths = [twig + rng.normal(0, 2.5, len(twig)) for twig in twigs]
    for path in paths:
        sketch.limb(path, 6, 1.5, "brown")
    for path in paths:
        for centre in curve(path)[4::3][:4]:
            centre = centre + rng.normal(0, 3.5, 2)
            for bearing in np.arange(5) * 72 + rng.uniform(0, 72):
                sketch.oval(towards(centre, bearing, 5), 4.2, pigment, weight=0.5)
            sketch.oval(centre, 2.2, "yellow", weight=0)


def chrysanthemum(sketch: Sketch, rng: Generator) -> None:
    """Draw two many-petalled heads."""
    _foliage(sketch, rng, (50, 56), 4, 20)
    for centre, radius in (((70, 28), 21), ((42, 50), 29)):
        pigment = pick(rng, ("yellow", "yellow", "orange", "white"))
        for count, length in ((17, radius), (10, radius * 0.6)):
            for bearing in np.arange(count) * 360 / count + rng.uniform(0, 20):
                sketch.leaf(centre, bearing, length * rng.uniform(0.9, 1.1), radius * 0.28, pigment)
        sketch.oval(centre, 3.5, "green")


def pine(sketch: Sketch, rng: Generator) -> None:
    """Draw a red, twisting trunk under cushions of needles."""
    trunk = np.array([44, 100, 50, 78, 40, 56, 54, 34, 48, 12]) + rng.normal(0, 2.5, 10)
    crowns = np.array([(22, 52), (74, 56), (72, 32), (28, 28), (50, 12)]) + rng.normal(0, 3.5, (5, 2))
    spine = curve(trunk)
    for crown in crowns[:4]:
        fork = spine[np.abs(spine[:, 1] - crown[1] - 12).argmin()]
        sketch.limb(np.array([fork, (fork + crown) / 2 + (0, 3), crown]), 4, 2, "rust")
    sketch.limb(trunk, 12, 4, "rust")
    for knot in spine[1:12:2]:
        sketch.oval(knot + rng.normal(0, 1, 2), 1.6, "brown", 1.4, 0.5)
    for crown in crowns:
        for offset in ((0, -4), (-9, 1), (9, 2)):
            x, y = crown + offset
            sketch.blob([x - 11, y + 2, x - 7, y - 5, x, y - 7, x + 7, y - 5, x + 11, y + 2, x, y + 3], "green", 0.6)
            needles = [(towards((x, y + 2), bearing, 10), (x, y + 2)) for bearing in range(-75, 76, 25)]
            sketch.polygon(np.array(needles), "green", 0.5)


def willow(sketch: Sketch, rng: Generator) -> None:
    """Draw a leaning trunk with hanging shoots."""
    sketch.limb([40, 100, 48, 76, 42, 50, 50, 22], 13, 4, "brown")
    for reach in np.linspace(-38, 42, 11) + rng.normal(0, 2, 11):
        top, end = 4 + abs(reach) * 0.25 + rng.uniform(0, 8), rng.uniform(58, 84)
        shoot = [49, 28, 50 + reach * 0.45, top, 50 + reach * 0.9, top + 16, 50 + reach, end]
        sketch.line(shoot, "green", 0.8)
        for index, node in enumerate(curve(shoot)[8:]):
            sketch.leaf(node, 180 + (-1) ** index * 24, 10, 3.2, "jade")


def bamboo(sketch: Sketch, rng: Generator) -> None:
    """Draw two jointed stalks with sprays of leaves."""
    for x, lean in ((40, -4), (56, 7)):
        joints = [towards((x, 100), lean, height) for height in range(0, 101, 19)]
        for lower, upper in pairwise(joints):
            sketch.limb(np.array([lower, np.add(upper, (0, 1))]), 5.5, 5, "jade")
        for joint in joints[2:]:
            bearing = pick(rng, (-1, 1)) * rng.uniform(80, 125)
            for spread in (-36, 0, 32, 64):
                sketch.leaf(joint, bearing + spread, rng.uniform(20, 30), 5.5, "green")


def peach(sketch: Sketch, rng: Generator) -> None:
    """Draw two peaches with blushing tips."""
    for bearing in (-100, -60, 70, 110, 170):
        sketch.leaf((50, 66), bearing + rng.normal(0, 10), 50, 13, "green", vein=True)
    for centre in ((66, 44), (38, 56)):
        outline = np.array([(3, -29), (9, -20), (22, -4), (18, 16), (0, 22), (-19, 15), (-22, -5), (-7, -21)])
        sketch.blob(outline + centre, "blush")
        sketch.blob((outline - outline[0]) * 0.5 + outline[0] + centre, "red", 0)
        sketch.line(np.array([(3, -28), (-7, -4), (-2, 21)]) + centre, weight=0.7)


def grape(sketch: Sketch, rng: Generator) -> None:
    """Draw a bunch under vine leaves."""
    sketch.limb([8, 22, 34, 10, 62, 16, 92, 6], 4, 2, "brown")
    for centre in ((26, 24), (74, 22)):
        for bearing in (70, 290, 125, 235, 180):
            sketch.leaf(centre, bearing + rng.normal(0, 8), 23, 16, "green", vein=True)
    for row, count in reversed(list(enumerate((3, 4, 4, 3, 2, 1)))):
        for column in range(count):
            berry = rng.normal((50 + (column - (count - 1) / 2) * 11, 34 + row * 10), 1.4)
            sketch.oval(berry, 7, pick(rng, ("purple", "purple", "blue")))


def watermelon(sketch: Sketch, rng: Generator) -> None:
    """Draw a melon with its top cut off to show the seeds."""
    sketch.leaf((40, 76), -100, 42, 20, "jade", vein=True)
    sketch.blob([22, 34, 50, 28, 78, 34, 90, 60, 76, 84, 50, 90, 24, 84, 10, 60], "jade")
    for x in np.linspace(-30, 30, 5):
        sketch.limb([50 + x * 0.85, 36, 50 + x * 1.15, 60, 50 + x * 0.7, 85], 7, 3, "green", 0)
    sketch.oval((50, 34), 30, "white", 0.42)
    sketch.oval((50, 34), 26, "red", 0.4, 0)
    for _ in range(14):
        sketch.oval((rng.uniform(31, 69), rng.uniform(28, 40)), 1.3, "ink", weight=0)
