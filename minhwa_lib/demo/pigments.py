"""The mineral palette, and the manner in which each anonymous painter uses it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Colour = tuple[int, int, int]

PIGMENTS: dict[str, Colour] = {
    "ink": (38, 32, 30),
    "black": (52, 49, 52),
    "white": (250, 246, 234),
    "mist": (196, 208, 204),
    "slate": (102, 116, 126),
    "red": (194, 56, 44),
    "pink": (230, 142, 142),
    "blush": (242, 204, 172),
    "orange": (218, 130, 58),
    "yellow": (232, 190, 78),
    "ochre": (192, 150, 90),
    "sand": (204, 184, 138),
    "rust": (156, 86, 58),
    "brown": (108, 78, 56),
    "green": (54, 106, 78),
    "jade": (122, 162, 122),
    "blue": (54, 88, 140),
    "purple": (112, 72, 112),
}


@dataclass(frozen=True)
class Manner:
    """A painter's hand. Lengths are in pixels of the finished picture; ``tint`` is added to every pigment."""

    line_width: float
    line_colour: Colour
    wobble: float
    tint: Colour
    finish: Literal["flat", "shaded", "hatched", "dotted"]


MANNERS = {
    "Hand A": Manner(0.8, (38, 32, 30), 0.0, (0, 0, 0), "shaded"),
    "Hand B": Manner(2.2, (22, 20, 20), 0.2, (10, -4, -10), "flat"),
    "Hand C": Manner(1.2, (38, 32, 30), 1.5, (-20, 2, 18), "flat"),
    "Hand D": Manner(1.0, (40, 36, 44), 0.2, (-6, 10, -8), "hatched"),
    "Hand E": Manner(1.4, (38, 32, 30), 0.5, (-12, -12, -8), "dotted"),
    "Hand F": Manner(1.5, (140, 52, 34), 0.3, (24, 12, -4), "shaded"),
}


def mix_palette(manner: Manner, technique: str, paper: Colour) -> dict[str, list[list[float]]]:
    """Return three tones of each pigment, from full strength to palest, as they show on this paper."""
    colours = np.clip(np.array(list(PIGMENTS.values()), dtype=float) + manner.tint, 0, 255)
    ground = np.array(paper, dtype=float)
    if technique == "ink":
        colours = ground * np.minimum(colours @ (0.3, 0.59, 0.11) / 215, 1)[:, None]
    elif technique == "light wash":
        colours = 0.48 * colours + 0.52 * ground
    highlight = ground if technique == "ink" else np.array(PIGMENTS["white"])
    tones = np.stack([colours + (highlight - colours) * share for share in (0, 0.2, 0.42)], axis=1)
    palette = dict(zip(PIGMENTS, tones.tolist(), strict=True))
    palette["ink"] = [[float(channel) for channel in manner.line_colour]] * 3
    palette["soot"] = [[40.0, 36.0, 38.0]] * 3
    palette["seal"] = [[182.0, 48.0, 40.0]] * 3
    palette["paper"] = [ground.tolist()] * 3
    return palette
