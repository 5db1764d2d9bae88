"""One composition for each genre.

Each paints all three of its symbols, whatever they are, so the list of objects never betrays the composition.
"""

from collections.abc import Callable

from .canvas import Canvas
from .plan import pick
from .scenery import bough, cloud, dish, garden_stone, grass, ground, mountains, panels, rock, sprig, water
from .traced import hanja

VIRTUES = "孝悌忠信禮義廉恥"


def _pair_under_a_branch(canvas: Canvas, bloom: str, bird: str, insect: str) -> None:
    rng = canvas.rng
    canvas.backdrop(water(rng, 86, 4) if rng.random() < 0.4 else ground(rng, 88))
    canvas.backdrop(bough(rng, [18, 52, 42, 47, 66, 49, 92, 42], 3))
    canvas.backdrop(bough(rng, [14, 90, 22, 66, 15, 44, 34, 24, 72, 10], 8))
    for x, y, turn in ((0.14, 0.28, -30), (0.5, 0.12, 20), (0.74, 0.2, 110), (0.3, 0.58, 70)):
        canvas.scenery(sprig, x, y, 0.3, turn=turn)
    canvas.scenery(rock, 0.2, 0.86, 0.55)
    for x, y in [(0.3, 0.25), (0.62, 0.14), (0.2, 0.5)][: rng.integers(2, 4)]:
        canvas.symbol(bloom, x, y, 0.4, turn=rng.normal(0, 15))
    canvas.symbol(bird, 0.7, pick(rng, (0.41, 0.62)), 0.48)
    canvas.symbol(bird, 0.56, 0.8, 0.5, flip=True)
    canvas.symbol(insect, 0.86, 0.27, 0.17, turn=-30)


def _great_letter(canvas: Canvas, bloom: str, bird: str, insect: str) -> None:
    rng = canvas.rng
    high = rng.random() < 0.35
    pigment = pick(rng, ("soot", "soot", "soot", "blue"))
    canvas.scenery(sprig, 0.16, 0.82 if high else 0.2, 0.34, turn=-20)
    letter = hanja(pick(rng, VIRTUES), pigment, pick(rng, (4, 6, 8)))
    canvas.scenery(sprig, 0.52, 0.84 if high else 0.17, 0.34, turn=15)
    canvas.scenery(cloud, pick(rng, (0.2, 0.8)), 0.1 if high else 0.9, 0.34)
    canvas.lettering(letter, 0.5, 0.36 if high else 0.58, rng.uniform(0.78, 0.92))
    canvas.symbol(bloom, 0.3, 0.76 if high else 0.25, 0.52)
    canvas.symbol(bird, 0.68, 0.72 if high else 0.26, 0.52)
    canvas.symbol(insect, rng.uniform(0.2, 0.8), 0.08 if high else 0.9, 0.22, turn=rng.normal(0, 30))


def _rising_blooms(canvas: Canvas, bloom: str, bird: str, insect: str) -> None:
    rng = canvas.rng
    canvas.backdrop(ground(rng, 90))
    canvas.backdrop(bough(rng, [50, 92, 46, 64, 54, 40, 48, 12], 5))
    for x, y in ((0.24, 0.66), (0.76, 0.5), (0.24, 0.36), (0.72, 0.2)):
        canvas.scenery(sprig, x, y, 0.36, turn=(x - 0.5) * 200)
    canvas.scenery(rock, 0.45, 0.87, 0.6)
    for x, y in [(0.42, 0.16), (0.68, 0.34), (0.3, 0.5), (0.66, 0.65), (0.24, 0.3)][: rng.integers(4, 6)]:
        canvas.symbol(bloom, x, y, 0.47, turn=rng.normal(0, 20))
    canvas.symbol(bird, 0.84, 0.9, 0.24)
    canvas.symbol(insect, 0.82, 0.08, 0.18, turn=-30)


def _album_leaves(canvas: Canvas, bloom: str, bird: str, insect: str) -> None:
    rng = canvas.rng
    top, middle = rng.uniform(28, 36), rng.uniform(62, 70)
    left, divider, right = rng.uniform((2, 44, 92), (8, 56, 98))
    cells = [(left, 3.0, divider - 1, top), (divider + 1, 3.0, right, top)]
    cells += [(left, top + 1, right, middle), (left, middle + 1, right, 97.0)]
    canvas.backdrop(panels(rng, cells, pick(rng, ("red", "blue", "green")), ["paper", "blush", "paper"]))
    canvas.lettering(hanja(pick(rng, VIRTUES)), 0.27, 0.18, 0.3)
    canvas.symbol(insect, 0.73, 0.18, 0.28)
    canvas.scenery(mountains, 0.36, 0.84, 0.5)
    canvas.scenery(sprig, 0.2, 0.5, 0.3, turn=-40)
    canvas.scenery(sprig, 0.78, 0.5, 0.3, turn=40)
    canvas.symbol(bloom, 0.5, 0.5, 0.5)
    canvas.symbol(bird, 0.7, 0.83, 0.36)


def _meadow(canvas: Canvas, bloom: str, bird: str, insect: str) -> None:
    rng = canvas.rng
    canvas.backdrop(ground(rng, 82, "jade"))
    for x in (0.15, 0.85, 0.5):
        canvas.scenery(grass, x, 0.68, rng.uniform(0.55, 0.8))
    canvas.scenery(sprig, 0.48, 0.74, 0.4)
    canvas.symbol(bloom, 0.48, 0.58, 0.42)
    canvas.symbol(bird, 0.2, 0.9, 0.22, flip=True)
    for x, y in ((0.26, 0.16), (0.72, 0.24), (0.24, 0.4), (0.72, 0.86)):
        canvas.symbol(insect, x, y, 0.32, turn=rng.normal(0, 30))


def _peaks_over_water(canvas: Canvas, fish: str, structure: str, tree: str) -> None:
    rng = canvas.rng
    canvas.scenery(mountains, rng.uniform(0.45, 0.7), 0.24, 1.0)
    canvas.scenery(mountains, rng.uniform(0.15, 0.4), 0.46, 0.95)
    canvas.backdrop(water(rng, rng.uniform(68, 75), 7))
    canvas.scenery(rock, 0.82, 0.68, 0.45)
    canvas.symbol(structure, 0.68, 0.6, 0.32)
    canvas.scenery(rock, 0.14, 0.92, 0.55)
    canvas.symbol(tree, 0.2, 0.72, 0.48)
    canvas.symbol(fish, 0.7, 0.9, 0.18)


def _under_water(canvas: Canvas, fish: str, structure: str, tree: str) -> None:
    rng = canvas.rng
    canvas.backdrop(water(rng, rng.uniform(26, 32), 9))
    canvas.scenery(rock, 0.14, 0.28, 0.42)
    canvas.symbol(tree, 0.2, 0.14, 0.38)
    canvas.symbol(structure, 0.76, 0.21, 0.22)
    for x in (0.1, 0.88):
        canvas.scenery(grass, x, 0.88, 0.5)
    for x, y in [(0.6, 0.45), (0.38, 0.65), (0.62, 0.85)][: rng.integers(2, 4)]:
        canvas.symbol(fish, x, y, 0.58, turn=rng.normal(10, 22), flip=x < 0.5)


def _walled_courts(canvas: Canvas, fish: str, structure: str, tree: str) -> None:
    rng = canvas.rng
    canvas.scenery(mountains, 0.5, 0.14, 0.8)
    canvas.backdrop(water(rng, 88, 3))
    courts = ["mist"] if structure == "boat" else ["sand", "paper"]
    canvas.backdrop(panels(rng, [(4, 26, 96, 56), (4, 56, 96, 84)], "slate", courts))
    canvas.symbol(structure, 0.5, 0.36, 0.58)
    for x in (0.27, 0.73):
        canvas.symbol(structure, x, 0.69, 0.4)
    canvas.symbol(tree, 0.12, 0.42, 0.3)
    canvas.symbol(fish, 0.5, 0.94, 0.17)


def _shelves(canvas: Canvas, vessel: str, fruit: str, bloom: str) -> None:
    rng = canvas.rng
    cells = []
    for top in (2.0, 34.0, 66.0):
        divider = rng.uniform(42, 58)
        cells += [(3.0, top, divider, top + 32), (divider, top, 97.0, top + 32)]
    canvas.backdrop(panels(rng, cells, "rust", [pick(rng, ("blue", "ochre", "slate")), "blush"]))
    contents = rng.permutation([vessel] * 4 + [fruit, bloom]).tolist()
    for name, (left, top, right, _) in zip(contents, cells, strict=True):
        canvas.symbol(name, (left + right) / 200, (top + 19) / 100, 0.36)


def _heaped_dish(canvas: Canvas, vessel: str, fruit: str, bloom: str) -> None:
    canvas.backdrop(panels(canvas.rng, [(4, 76, 96, 84), (10, 84, 20, 99), (80, 84, 90, 99)], "rust", ["red"]))
    canvas.backdrop(bough(canvas.rng, [104, 26, 84, 18, 60, 15, 30, 6], 4))
    for x, y, turn in ((0.42, 0.12, -80), (0.26, 0.4, -40), (0.76, 0.4, 40)):
        canvas.scenery(sprig, x, y, 0.32, turn=turn)
    canvas.symbol(bloom, 0.72, 0.16, 0.34)
    canvas.symbol(vessel, 0.5, 0.92, 0.26)
    for x, y in ((0.5, 0.42), (0.3, 0.56), (0.7, 0.56)):
        canvas.symbol(fruit, x, y, 0.45, turn=(x - 0.5) * 60)
    canvas.scenery(dish, 0.5, 0.7, 0.8)


def _standing_stone(canvas: Canvas, vessel: str, fruit: str, bloom: str) -> None:
    canvas.backdrop(ground(canvas.rng, 82))
    canvas.scenery(grass, 0.24, 0.72, 0.45)
    canvas.backdrop(bough(canvas.rng, [56, 84, 70, 62, 76, 34], 3))
    canvas.symbol(bloom, 0.76, 0.34, 0.36)
    canvas.scenery(garden_stone, 0.44, 0.5, 1.2)
    canvas.symbol(vessel, 0.8, 0.82, 0.3)
    canvas.symbol(fruit, 0.2, 0.9, 0.26)


def _portrait(canvas: Canvas, person: str, beast: str, tree: str) -> None:
    canvas.backdrop(ground(canvas.rng, 56))
    canvas.symbol(tree, 0.24, 0.3, 0.84)
    canvas.scenery(rock, 0.16, 0.56, 0.5)
    canvas.symbol(person, 0.64, 0.62, 1.0)
    canvas.symbol(beast, 0.2, 0.88, 0.3, flip=True)


def _episodes(canvas: Canvas, person: str, beast: str, tree: str) -> None:
    rng = canvas.rng
    canvas.scenery(mountains, 0.6, 0.14, 0.8)
    for level, pigment in ((34, "jade"), (60, "blush"), (86, "ochre")):
        canvas.backdrop(ground(rng, level, pigment))
    canvas.symbol(tree, 0.15, 0.24, 0.42)
    for x, y in ((0.55, 0.3), (0.22, 0.56), (0.46, 0.56), (0.6, 0.83), (0.84, 0.83)):
        canvas.symbol(person, x, y, 0.36, flip=bool(rng.random() < 0.5))
    canvas.symbol(beast, 0.78, 0.58, 0.3)


def _among_clouds(canvas: Canvas, person: str, beast: str, tree: str) -> None:
    canvas.backdrop(water(canvas.rng, 84, 4))
    for x, y in ((0.25, 0.1), (0.78, 0.2), (0.2, 0.62), (0.75, 0.68)):
        canvas.scenery(cloud, x, y, 0.52)
    canvas.symbol(beast, 0.5, 0.42, 0.88, turn=15)
    canvas.scenery(rock, 0.2, 0.95, 0.45)
    canvas.symbol(tree, 0.14, 0.83, 0.3)
    canvas.symbol(person, 0.36, 0.88, 0.24)


def _beasts_under_a_tree(canvas: Canvas, person: str, beast: str, tree: str) -> None:
    canvas.backdrop(ground(canvas.rng, 58))
    canvas.symbol(tree, 0.36, 0.3, 0.98)
    canvas.symbol(person, 0.86, 0.46, 0.24)
    canvas.symbol(beast, 0.66, 0.66, 0.5)
    canvas.symbol(beast, 0.38, 0.84, 0.62, flip=True)


def _crossing_the_sea(canvas: Canvas, person: str, beast: str, tree: str) -> None:
    canvas.backdrop(water(canvas.rng, 70, 7))
    canvas.symbol(tree, 0.84, 0.14, 0.4)
    canvas.scenery(cloud, 0.84, 0.26, 0.36)
    canvas.scenery(cloud, 0.24, 0.12, 0.45)
    for x, y in ((0.3, 0.42), (0.7, 0.52)):
        canvas.scenery(cloud, x, y + 0.19, 0.55)
        canvas.symbol(person, x, y, 0.66)
    canvas.symbol(beast, 0.36, 0.87, 0.32)


COMPOSITIONS: dict[str, Callable[[Canvas, str, str, str], None]] = {
    "Bird-and-flower": _pair_under_a_branch,
    "Character": _great_letter,
    "Landscape": _peaks_over_water,
    "Fish-and-crab": _under_water,
    "Composite": _album_leaves,
    "Flower": _rising_blooms,
    "Vessels-and-implements": _shelves,
    "Figure": _portrait,
    "Narrative": _episodes,
    "Auspicious-animal": _among_clouds,
    "Fruit-and-vegetable": _heaped_dish,
    "Animal": _beasts_under_a_tree,
    "Scholar-stone": _standing_stone,
    "Grass-and-insect": _meadow,
    "Daoist-figure": _crossing_the_sea,
    "Architecture": _walled_courts,
}
