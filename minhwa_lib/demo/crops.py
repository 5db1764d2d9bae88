"""Choose the details that a curator would cut out."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from .canvas import Box

# A smaller crop has too few keypoints to be found again in its painting.
_SHORTEST_SIDE = 96
_VISIBLE_SHARE = 0.6


class Crop(NamedTuple):
    """A window on one painting, named for the symbol it frames, with every symbol that mostly lies inside it."""

    painting: int
    window: Box
    objects: list[str]


def choose_crops(boxes: list[list[Box]], sizes: list[tuple[int, int]], count: int, rng: Generator) -> list[Crop]:
    """Return up to ``count`` crops in painting order, favouring large symbols and rare kinds."""
    candidates = [(painting, box) for painting, symbols in enumerate(boxes) for box in symbols]
    weights = np.array([min(max(box.width, box.height), 130) ** 2 for _, box in candidates], dtype=float)
    totals: dict[str, float] = defaultdict(float)
    for (_, box), weight in zip(candidates, weights, strict=True):
        totals[box.name] += weight
    weights /= np.array([totals[box.name] for _, box in candidates]) ** 0.8
    chosen = rng.choice(len(candidates), min(count, len(candidates)), replace=False, p=weights / weights.sum())
    crops = []
    for index in sorted(chosen):
        painting, box = candidates[index]
        x, width = _widen(box.x, box.width, sizes[painting][0], rng)
        y, height = _widen(box.y, box.height, sizes[painting][1], rng)
        window = Box(box.name, x, y, width, height)
        objects = {other.name for other in boxes[painting] if _share_inside(other, window) >= _VISIBLE_SHARE}
        crops.append(Crop(painting, window, sorted(objects)))
    return crops


def _widen(start: int, length: int, limit: int, rng: Generator) -> tuple[int, int]:
    widened = min(max(round(length * rng.uniform(1.08, 1.25)), _SHORTEST_SIDE), limit)
    start -= round((widened - length) * rng.uniform(0.3, 0.7))
    return min(max(start, 0), limit - widened), widened


def _share_inside(box: Box, window: Box) -> float:
    width = min(box.x + box.width, window.x + window.width) - max(box.x, window.x)
    height = min(box.y + box.height, window.y + window.height) - max(box.y, window.y)
    return max(width, 0) * max(height, 0) / (box.width * box.height)
