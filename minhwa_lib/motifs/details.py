"""Queries by example: a box on a picture, or a cut-out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.images import Box, Decoded, ImageError, Picture, clip_box, read_size
from minhwa_lib.features.extraction import Features
from minhwa_lib.features.siglip import Siglip
from minhwa_lib.features.store import unit
from minhwa_lib.motifs.hits import find
from minhwa_lib.motifs.index import MotifIndex
from minhwa_lib.motifs.places import coverage
from minhwa_lib.motifs.query import Query
from minhwa_lib.motifs.regions import Regions, Tiled
from minhwa_lib.motifs.space import Space

THRESHOLD, SLOPE = 0.5, 10.0  # the match that is just likely, where a detail's own is 1, and logits per unit of match
ECHOES = 5  # how many hits join the example
CUTOUT_SIZE = 0.2  # a cut-out is taken to span this part of its painting
CANVAS = 448
SURROUNDINGS = 1.5  # of a scroll, this many widths around a box are encoded


class Example(NamedTuple):
    """The codes of the cells that show a detail, and how much each counts."""

    codes: np.ndarray
    shares: np.ndarray


@dataclass(frozen=True)
class Mounted(Regions):
    """The regions of a plain square, in the colour of a cut-out's edge, with the cut-out in its middle."""

    def prepare(self, decoded: Decoded) -> Tiled:
        scale = CUTOUT_SIZE * CANVAS / max(decoded.image.size)
        cutout = decoded.image.resize([math.ceil(side * scale) for side in decoded.image.size])
        pixels = np.asarray(cutout)
        edge = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), 0)
        canvas = Image.new("RGB", (CANVAS, CANVAS), tuple(edge.astype(int)))
        canvas.paste(cutout, ((CANVAS - cutout.width) // 2, (CANVAS - cutout.height) // 2))
        return super().prepare(Decoded(canvas, (0, 0, CANVAS, CANVAS)))


def _spelt(box: Box) -> str:
    return " ".join(f"{number:g}" for number in box)


def _inside(box: Box, frame: Box, subject: object) -> Box:
    """The part of a box that lies in a frame. An `InputError` about `subject` if there is none."""
    x, y, width, height = box
    inside = clip_box((x - frame[0], y - frame[1], width, height), *frame[2:])  # type: ignore[arg-type]
    if inside is None or not np.isfinite(box).all():
        raise InputError(
            f"{subject}: the box {_spelt(box)} is empty or lies outside the picture ({_spelt(frame)}); "
            "give x, y, width and height in pixels, from the top left corner"
        )
    return inside[0] + frame[0], inside[1] + frame[1], inside[2], inside[3]


def _example(codes: np.ndarray, box: Box, frame: Box, shape: tuple[int, int]) -> Example:
    x, y, width, height = box
    middle = x + width / 4, y + height / 4, width / 2, height / 2  # a box's corners are often background
    shares = coverage(box, frame, shape) + 2 * coverage(middle, frame, shape)
    return Example(codes[shares > 0], shares[shares > 0])


def indexed_example(index: MotifIndex, row: int, box: Box) -> Example:
    """A box on a work of the index. Nothing has to be encoded."""
    frame = tuple(index.frames[row])
    return _example(index.codes_of(row), _inside(box, frame, f"work {row}"), frame, tuple(index.shapes[row]))


def _surroundings(box: Box, width: int, height: int) -> Box | None:
    """The stretch of a scroll around a box, which is tiled at the whole scroll's scale. None for all the picture."""
    reach = SURROUNDINGS * min(width, height)
    if max(width, height) <= 2 * reach:
        return None

    def around(start: float, length: float, side: int) -> tuple[float, float]:
        wanted = min(max(reach, length), side)
        return float(np.clip(start + (length - wanted) / 2, 0, side - wanted)), wanted

    (x, wide), (y, high) = around(*box[::2], width), around(*box[1::2], height)
    return x, y, wide, high


def picture_example(space: Space, encoder: Siglip, detail: Picture) -> Example:
    """A box is read amid its surroundings, as the index reads it. A file with no box is a cut-out."""
    try:
        width, height = read_size(detail.file)
    except ImageError as error:
        raise InputError(f"{detail.file}: {error}") from None
    whole: Box = (0, 0, width, height)
    if detail.box is None:
        side = max(width, height) / CUTOUT_SIZE
        box, frame = whole, ((width - side) / 2, (height - side) / 2, side, side)
        regions = Features(Mounted(encoder), [detail], "regions").one(0)
    else:
        box = _inside(detail.box, whole, detail.file)
        around = _surroundings(box, width, height)
        frame = around or whole
        regions = Features(Regions(encoder), [Picture(detail.file, around)], "regions").one(0)
    return _example(space.encode(regions), box, frame, regions.shape[:2])


def example_query(space: Space, examples: Sequence[Example]) -> Query:
    """Look for what sets some details apart from the collection as a whole."""
    whitened = [space.whiten(example.codes) for example in examples]
    means = [unit(example.shares @ cells) for example, cells in zip(examples, whitened, strict=True)]
    direction = unit(np.sum(means, 0))
    own_match = max(np.mean([(cells @ direction).max() for cells in whitened]), 1)
    return Query.of_whitened(space, SLOPE * direction / own_match, -SLOPE * THRESHOLD)


def detail_query(index: MotifIndex, example: Example) -> Query:
    """Search once, and add the best likely hits to the example, so that its accidents count for less."""
    hits = find(index, example_query(index.space, [example]))
    examples = [example]
    for row in np.argsort(-hits.scores, kind="stable")[: min(ECHOES, hits.likely.sum())]:
        logits = hits.map(row).ravel()
        best = index.codes_of(row)[logits > logits.max() - 1]
        examples.append(Example(best, np.ones(len(best))))
    return example_query(index.space, examples)
