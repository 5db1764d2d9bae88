"""Finding the painting in a photograph, without its mount, frame, backdrop and colour bars."""

import math

import cv2
import numpy as np

from minhwa_lib.features.colour_bars import clear_of_bars
from minhwa_lib.features.edges import Rectangle, Window, find_rectangles, find_tilt, level_edges
from minhwa_lib.features.margins import CLEAR, Surround

WORKING_PIXELS = 110_000  # lengths in pixels, here and in `edges`, `margins` and `colour_bars`, are at this size
SHORTEST_SIDE = 32
SLIGHT_TILT = 0.3  # degrees
LAYERS = 4  # backdrop, frame and mount may each need a cut of their own
RECTANGLES_TRIED = 30
LARGEST_TRIED = 5
SMALL_GAIN = 0.55  # a cut that keeps more than this share is not worth any doubt


def find_frame(pixels: np.ndarray) -> tuple[float, float, float, float] | None:
    """Find the painting in a photograph.

    Parameters
    ----------
    pixels
        An upright 8-bit RGB picture, of shape (height, width, 3). A preview is enough.

    Returns
    -------
    tuple or None
        The painting's x, y, width and height, as fractions of the picture's width and height.
        None if there is nothing to cut, or no cut is sure.
    """
    scale = min(1, math.sqrt(WORKING_PIXELS / max(1, pixels.shape[0] * pixels.shape[1])))
    height, width = (round(side * scale) for side in pixels.shape[:2])
    if min(height, width) < SHORTEST_SIDE:
        return None
    small = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
    lab, level, upright = _straightened(cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_RGB2Lab))
    smooth = cv2.blur(lab, (3, 3))

    window = clear_of_bars(lab)
    for layer in range(LAYERS):
        rectangles = find_rectangles(window.cut(level), window.transposed().cut(upright))
        inner = _choose(rectangles, window.cut(smooth), outermost=layer == 0)
        if inner is None:
            break
        window = inner.moved(window.top, window.left)
        if min(window.size) < SHORTEST_SIDE:
            break

    if window.size == (height, width):
        return None
    return window.left / width, window.top / height, window.size[1] / width, window.size[0] / height


def _straightened(lab: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The picture turned level, with its horizontal edges and those of its transpose."""
    level, upright = level_edges(lab), level_edges(cv2.transpose(lab))
    angle = find_tilt(level, upright)
    if abs(angle) < SLIGHT_TILT:
        return lab, level, upright
    height, width = level.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1)
    lab = cv2.warpAffine(lab, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return lab, level_edges(lab), level_edges(cv2.transpose(lab))


def _choose(rectangles: list[Rectangle], lab: np.ndarray, *, outermost: bool) -> Window | None:
    """The innermost of the clearest rectangles that have only mount around them."""
    height, width = lab.shape[:2]
    surround = Surround(lab)
    enclosed = [rectangle for rectangle in rectangles if _is_enclosed(rectangle, height, width)]

    def gains_little(rectangle: Rectangle) -> bool:
        return rectangle.window.area > SMALL_GAIN * height * width

    def can_cut(rectangle: Rectangle) -> bool:
        return surround.is_mount(rectangle) and not (gains_little(rectangle) and surround.is_crossed(rectangle.window))

    # A border ruled by the painter looks like a mount's edge, but a seal crosses it, or panels divide it.
    undivided = [rectangle for rectangle in enclosed if not (rectangle.divided and gains_little(rectangle))]
    undivided.sort(key=lambda rectangle: (-min(rectangle.shown, CLEAR), rectangle.window.area))
    candidates = undivided[:RECTANGLES_TRIED]
    if outermost:
        # Shelves and screens are mounted too: failing all else, cut as little as possible.
        four_sided = [rectangle for rectangle in enclosed if all(_facing_edges(rectangle.window, height, width))]
        candidates += sorted(four_sided, key=lambda rectangle: -rectangle.window.area)[:LARGEST_TRIED]
    return next((rectangle.window for rectangle in candidates if can_cut(rectangle)), None)


def _is_enclosed(rectangle: Rectangle, height: int, width: int) -> bool:
    """Whether a rectangle has four edges, or two clear ones that face each other. One alone may be a horizon."""
    pairs = _facing_edges(rectangle.window, height, width)
    return all(pairs) or (any(pairs) and rectangle.shown >= CLEAR)


def _facing_edges(window: Window, height: int, width: int) -> tuple[bool, bool]:
    """Whether a window leaves a margin both above and below, and whether it does on both sides."""
    return window.top > 0 and window.bottom < height, window.left > 0 and window.right < width
