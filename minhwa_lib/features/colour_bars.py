"""The colour bars and grey scales that photographers lay beside a painting: rows of flat patches of one size."""

import cv2
import numpy as np

from minhwa_lib.features.edges import Window, energy

FLAT = 2.5  # the largest change between neighbouring pixels of a patch, in CIELAB units
CHANNEL_WEIGHTS = np.array([1, 0.3, 0.3], np.float32)  # JPEG lets colour bleed into a patch, and lightness far less
SMALLEST_PATCH = 8  # pixels
FILLED = 0.7  # share of its bounding box that a patch covers
SIZE_SLACK = 0.3  # by how much the patches of one bar may differ in size
REACH = 0.25  # share of the picture, from its border, within which a bar lies
RIM = 2  # pixels of blur around a patch
VIVID = 35  # chroma
NEUTRAL = 10
HUES = 5  # different eighths of the hue circle on a colour bar
GREYS = 6  # steps on a grey scale
GREY_RANGE = 45  # lightness


def clear_of_bars(lab: np.ndarray) -> Window:
    """The part of a picture that is left once the strips that hold colour bars and grey scales are cut off.

    Parameters
    ----------
    lab
        The picture in CIELAB.
    """
    boxes, colours = _patches(lab)
    top, bottom = _clear_rows(boxes, colours, lab.shape[0])
    left, right = _clear_rows(boxes[:, [1, 0, 3, 2]], colours, lab.shape[1])
    return Window(top, bottom, left, right)


def _chroma(lab: np.ndarray) -> np.ndarray:
    return np.sqrt(lab[..., 1] ** 2 + lab[..., 2] ** 2)


def _patches(lab: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The boxes (x, y, width, height) and colours of the flat rectangles."""
    change = cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    flat = energy(change * CHANNEL_WEIGHTS) < FLAT**2
    _, _, statistics, centres = cv2.connectedComponentsWithStats(flat.astype(np.uint8), connectivity=4)
    boxes, area = statistics[1:, :4], statistics[1:, 4]  # the first component is all that is not flat
    is_patch = (area >= SMALLEST_PATCH) & (area >= FILLED * boxes[:, 2:].prod(axis=1))
    x, y = centres[1:][is_patch].round().astype(int).T
    return boxes[is_patch], lab[y, x]


def _clear_rows(boxes: np.ndarray, colours: np.ndarray, picture_height: int) -> tuple[int, int]:
    """The first row below the horizontal bars at the top, and the first row of those at the bottom."""
    order = np.argsort(boxes[:, 0], kind="stable")
    x, y, width, height = boxes[order].T
    colours = colours[order]
    first, last = 0, picture_height
    at_top = y + height < REACH * picture_height
    at_bottom = y > (1 - REACH) * picture_height
    for seed in np.flatnonzero((at_top | at_bottom) & (height > RIM)):
        slack = 1 + SIZE_SLACK * height[seed]
        in_line = (abs(y - y[seed]) <= slack) & (abs(height - height[seed]) <= slack)
        row = in_line & (abs(width - width[seed]) <= 1 + SIZE_SLACK * width[seed])
        if row.sum() < HUES or not (_is_colour_bar(colours[row]) or _is_grey_scale(colours[row])):
            continue
        gap = np.median(np.diff(x[row]) - width[row][:-1])
        if gap > 2 * RIM + SIZE_SLACK * width[seed]:
            continue
        if at_top[seed]:
            first = max(first, int(np.median((y + height)[row])) + RIM)
        else:
            last = min(last, int(np.median(y[row])) - RIM)
    return first, last


def _is_colour_bar(colours: np.ndarray) -> bool:
    vivid = colours[_chroma(colours) > VIVID]
    hues = np.degrees(np.arctan2(vivid[:, 2], vivid[:, 1]))
    return len(np.unique(hues // 45)) >= HUES


def _is_grey_scale(colours: np.ndarray) -> bool:
    greys = colours[_chroma(colours) < NEUTRAL, 0]
    if len(greys) < GREYS or np.ptp(greys) < GREY_RANGE:
        return False
    steps = np.diff(greys)
    one_way = max((steps > FLAT / 2).sum(), (steps < -FLAT / 2).sum())
    # A scrap of backdrop at either end may pass for a patch.
    return bool(one_way >= max(GREYS - 1, len(steps) - 2))
