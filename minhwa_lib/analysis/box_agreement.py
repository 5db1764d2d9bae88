"""Do the highest patches of a map fall where a curator drew the box? Boxes are fractions of the painting."""

import numpy as np

from minhwa_lib.features.encoders import Grid
from minhwa_lib.features.store import Arrays

TOP_SHARE = 20 / 196  # the paper's twenty patches


def centres(grid: Grid) -> np.ndarray:
    """x and y of each patch. The encoder squashes the painting, so the grid covers all of it, whatever its shape."""
    edges = (np.linspace(0, 1, count + 1) for count in grid)
    down, across = ((each[1:] + each[:-1]) / 2 for each in edges)
    return np.stack(np.meshgrid(across, down), -1)


def coverage(boxes: np.ndarray, grid: Grid) -> np.ndarray:
    """The share of each patch that lies inside each box (x, y, width, height)."""

    def overlap(start: np.ndarray, length: np.ndarray, count: int) -> np.ndarray:
        edges = np.linspace(0, 1, count + 1)
        inside = np.minimum((start + length)[:, None], edges[1:]) - np.maximum(start[:, None], edges[:-1])
        return inside.clip(0) * count

    x, y, width, height = boxes.T
    return overlap(y, height, grid[0])[:, :, None] * overlap(x, width, grid[1])[:, None, :]


def centre_of_canvas(grid: Grid) -> np.ndarray:
    return -np.linalg.norm(centres(grid) - 0.5, axis=-1)


def flat(maps: np.ndarray) -> np.ndarray:
    """Maps as lists of patches, row by row."""
    count, rows, columns, *rest = maps.shape
    return maps.reshape(count, rows * columns, *rest)


def shuffled(maps: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return random.permuted(flat(maps), axis=1).reshape(maps.shape)


def agreement(maps: np.ndarray, boxes: np.ndarray, kinds: np.ndarray) -> Arrays:
    """For each map and box: the IoU of the top tenth of the patches, and whether the top one points at the object.

    For `pointing` that patch must overlap the box, and for `strict_pointing` its centre must lie inside.
    Boxes of one `kind` mark the same object in the same painting, and pointing at any of them is a hit.
    """
    _, rows, columns = maps.shape
    top = max(1, round(TOP_SHARE * rows * columns))
    order = np.argsort(-flat(maps), axis=1, kind="stable")[:, :top]
    covered = flat(coverage(boxes, (rows, columns)))
    shared = np.take_along_axis(covered, order, 1).sum(1)
    iou = shared / (top + covered.sum(1) - shared)
    kind = np.unique(kinds, return_inverse=True)[1]

    def points_at(targets: np.ndarray) -> np.ndarray:
        of_kind = np.zeros((kind.max(initial=0) + 1, rows * columns), bool)
        np.logical_or.at(of_kind, kind, targets)
        return of_kind[kind, order[:, 0]]

    points = centres((rows, columns)).reshape(-1, 2)
    start, size = boxes[:, None, :2], boxes[:, None, 2:]
    inside = ((start <= points) & (points <= start + size)).all(2)
    return {
        "iou": iou,
        "iou_above_0.1": iou > 0.1,
        "pointing": points_at(covered > 1e-6),
        "strict_pointing": points_at(inside),
    }


def layout(maps: np.ndarray) -> np.ndarray:
    """Where each object's evidence lies and how far it spreads: x, y, width and height, from maps of logits."""
    points = centres(maps.shape[1:3]).reshape(-1, 2).astype(np.float32)
    logits = flat(maps).astype(np.float32)
    weights = np.exp(logits - logits.max(1, keepdims=True))
    weights /= weights.sum(1, keepdims=True)
    middle = np.einsum("npc,pd->ncd", weights, points)
    square = np.einsum("npc,pd->ncd", weights, points**2)
    return np.concatenate([middle, np.sqrt((square - middle**2).clip(0))], 2)
