"""Do the highest patches of a map fall where a curator drew the box? Boxes are fractions of the painting."""

import numpy as np

from minhwa_lib.features.store import Arrays
from minhwa_lib.features.views import GRID

TOP_PATCHES = 20
_EDGES = np.linspace(0, 1, GRID + 1)
CENTRES = np.stack(np.meshgrid(*[(_EDGES[1:] + _EDGES[:-1]) / 2] * 2), -1).reshape(-1, 2)
"""x and y of each patch. The encoder squashes the painting, so the grid covers all of it, whatever its shape."""


def coverage(boxes: np.ndarray) -> np.ndarray:
    """The share of each patch that lies inside each box (x, y, width, height)."""
    start, end = boxes[:, :2, None], boxes[:, :2, None] + boxes[:, 2:, None]
    overlap = (np.minimum(end, _EDGES[1:]) - np.maximum(start, _EDGES[:-1])).clip(0) * GRID
    return (overlap[:, 1, :, None] * overlap[:, 0, None, :]).reshape(len(boxes), GRID * GRID)


def centre_of_canvas() -> np.ndarray:
    return -np.linalg.norm(CENTRES - 0.5, axis=1)


def agreement(maps: np.ndarray, boxes: np.ndarray, kinds: np.ndarray) -> Arrays:
    """For each map and box: the IoU of the top twenty patches, and whether the top patch points at the object.

    For `pointing` that patch must overlap the box, and for `strict_pointing` its centre must lie inside.
    Boxes of one `kind` mark the same object in the same painting, and pointing at any of them is a hit.
    """
    order = np.argsort(-maps, axis=1, kind="stable")[:, :TOP_PATCHES]
    covered = coverage(boxes)
    shared = np.take_along_axis(covered, order, 1).sum(1)
    iou = shared / (TOP_PATCHES + covered.sum(1) - shared)
    kind = np.unique(kinds, return_inverse=True)[1]

    def points_at(targets: np.ndarray) -> np.ndarray:
        of_kind = np.zeros((kind.max(initial=0) + 1, GRID * GRID), bool)
        np.logical_or.at(of_kind, kind, targets)
        return of_kind[kind, order[:, 0]]

    inside = ((boxes[:, None, :2] <= CENTRES) & (boxes[:, None, :2] + boxes[:, None, 2:] >= CENTRES)).all(2)
    return {
        "iou": iou,
        "iou_above_0.1": iou > 0.1,
        "pointing": points_at(covered > 1e-6),
        "strict_pointing": points_at(inside),
    }


def layout(maps: np.ndarray) -> np.ndarray:
    """Where each object's evidence lies and how far it spreads: x, y, width and height, from maps of logits."""
    logits = maps.astype(np.float32)
    weights = np.exp(logits - logits.max(1, keepdims=True))
    weights /= weights.sum(1, keepdims=True)
    middle = np.einsum("npc,pd->ncd", weights, CENTRES.astype(np.float32))
    square = np.einsum("npc,pd->ncd", weights, CENTRES.astype(np.float32) ** 2)
    return np.concatenate([middle, np.sqrt((square - middle**2).clip(0))], 2)
