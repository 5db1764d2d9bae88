"""Whether what lies around a rectangle is mount, frame or backdrop, or more of the painting.

A mount is the same all along a side, however many layers it has. Paint is not.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.distance import pdist

from minhwa_lib.features.edges import WAVER, Rectangle, Window, energy

# Colour differences, in CIELAB units.
UNEVEN = 6  # from the usual colour at the same distance from the side
MARK = 15  # the same, for ink or a seal
ALIKE = 8  # between two margins of one material
SAME_PAPER = 2.5  # across a line that is only drawn

# Shares of a margin that may be uneven.
BLANK = 0.005
PLAIN = 0.15
PLAIN_NEAR = 0.08
PLAIN_BUT_FOR_A_LABEL = 0.25
PLAIN_FROM_AFAR = 0.05

NEAR = 8  # pixels beside a side
MARK_DEPTH = 3  # pixels by which a mark must leave the rectangle
PATTERN = 20  # pixels over which a brocade's pattern evens out
CLEAR = 0.92  # share of each side that shows, for a rectangle that is beyond doubt
FRAME = 0.15  # the widest carved frame, as a share of the picture
SLIVER = 0.03  # a depth that does not count
DETAIL = 0.6  # the least detail in a painting, as a share of that in a wide margin
SHORT_EDGE = 100  # pixels; a tree or a seam can span a handscroll from top to bottom
LOPSIDED = 3  # how many times deeper than another a margin may be


@dataclass(frozen=True)
class Margin:
    """The strip between one side of a rectangle and the picture's border. Unevenness is a share of its pixels."""

    depth: float  # as a share of the picture
    length: int  # in pixels
    colour: np.ndarray  # beside the rectangle
    step: float  # from that colour to the one just inside
    detail: float  # the mean departure from the usual colour
    uneven: float
    uneven_near: float
    uneven_from_afar: float
    crossed: bool  # by a stroke or a seal that leaves the rectangle

    @property
    def plain(self) -> bool:
        """A label or a ruler may lie on a plain margin, but not against the painting."""
        return self.uneven < PLAIN or (self.uneven_near < PLAIN_NEAR and self.uneven < PLAIN_BUT_FOR_A_LABEL)


def _margin_above(lab: np.ndarray, window: Window) -> Margin:
    columns = slice(window.left + WAVER, window.right - WAVER, 2)
    strip = lab[: window.top, columns][::-1]
    strip = strip[min(WAVER, len(strip) // 2) :]
    inside = lab[window.top + WAVER : window.top + WAVER + NEAR, columns]
    usual = _usual(strip)
    colour = np.median(usual[:NEAR], axis=(0, 1))
    departure = energy(strip - usual)
    uneven = departure > UNEVEN**2
    from_afar = cv2.blur(strip, (PATTERN // 2, PATTERN))
    marked = (departure[:MARK_DEPTH] > MARK**2).all(axis=0)
    return Margin(
        depth=window.top / len(lab),
        length=window.size[1],
        colour=colour,
        step=float(np.linalg.norm(np.median(inside, axis=(0, 1)) - colour)),
        detail=float(np.sqrt(departure).mean()),
        uneven=float(uneven.mean()),
        uneven_near=float(uneven[:NEAR].mean()),
        uneven_from_afar=float((energy(from_afar - _usual(from_afar)) > UNEVEN**2).mean()),
        crossed=len(strip) > MARK_DEPTH and marked.sum() > 1,
    )


def _usual(strip: np.ndarray) -> np.ndarray:
    """The median colour of each row."""
    middle = strip.shape[1] // 2
    return np.partition(strip, middle, axis=1)[:, middle : middle + 1]


class Surround:
    """The margins of the rectangles in one picture. Rectangles share sides, so each is measured once."""

    def __init__(self, lab: np.ndarray) -> None:
        self._lab = lab
        self._measured: dict[tuple[int, ...], Margin] = {}

    def is_mount(self, rectangle: Rectangle) -> bool:
        """Whether everything around a rectangle, which has at least two edges that face each other, can be cut."""
        window = rectangle.window
        return _look_like_a_mount(rectangle, self._margins(window)) and self._holds_the_detail(window)

    def is_crossed(self, window: Window) -> bool:
        """Whether a stroke or a seal leaves a window for margins that are otherwise plain, unlike a carved frame."""
        margins = self._margins(window)
        otherwise_plain = np.median([margin.uneven_near for margin in margins]) < PLAIN
        return bool(otherwise_plain) and any(margin.crossed for margin in margins)

    def _margins(self, window: Window) -> list[Margin]:
        """The margins above, below, left and right of a window, without those of no depth."""
        found = []
        for axis, (lab, seen) in enumerate([(self._lab, window), (self._lab.swapaxes(0, 1), window.transposed())]):
            flipped = seen._replace(top=len(lab) - seen.bottom, bottom=len(lab) - seen.top)
            for end, (view, above) in enumerate([(lab, seen), (lab[::-1], flipped)]):
                if above.top == 0:
                    continue
                key = (axis, end, above.top, above.left, above.right)
                if key not in self._measured:
                    self._measured[key] = _margin_above(view, above)
                found.append(self._measured[key])
        return found

    def _holds_the_detail(self, window: Window) -> bool:
        """Whether a window is no blanker than its wide margins, as a door or the gap between two scrolls would be."""
        wide = [margin.detail for margin in self._margins(window) if margin.depth > FRAME]
        inside = window.cut(self._lab)[2 * WAVER : -2 * WAVER : 2, 2 * WAVER : -2 * WAVER : 2]
        if not wide or not inside.size:
            return not wide
        detail = min(np.sqrt(energy(view - _usual(view))).mean() for view in (inside, inside.swapaxes(0, 1)))
        return bool(detail > DETAIL * max(wide))


def _look_like_a_mount(rectangle: Rectangle, margins: list[Margin]) -> bool:
    narrow = max(margin.depth for margin in margins) < FRAME
    plain = all(margin.plain for margin in margins)
    same_paper = all(margin.step < SAME_PAPER for margin in margins)
    if same_paper and not (narrow and len(margins) == 4):
        return False  # two creases, or a box drawn on blank paper
    if len(margins) < 4:
        # Sky and ground also face each other, but they differ in colour or in depth.
        blank = all(margin.uneven < BLANK for margin in margins)
        convincing = _balanced(margins) and min(margin.length for margin in margins) > SHORT_EDGE
        return plain and _alike(margins) and (blank or convincing)
    if not narrow and not all(_alike(pair) or _balanced(pair) for pair in (margins[:2], margins[2:])):
        return False
    brocade = _alike(margins) and all(margin.uneven_from_afar < PLAIN_FROM_AFAR for margin in margins)
    return plain or (rectangle.shown >= CLEAR and (narrow or brocade))


def _alike(margins: list[Margin]) -> bool:
    return bool(pdist([margin.colour for margin in margins]).max() < ALIKE)


def _balanced(margins: list[Margin]) -> bool:
    depths = [margin.depth for margin in margins]
    return max(depths) < LOPSIDED * min(depths) + SLIVER
