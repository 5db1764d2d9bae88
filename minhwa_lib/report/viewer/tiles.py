"""Cutting a picture into tiles, so that a page opened from disk can zoom past its preview."""

import math
from pathlib import Path

from PIL import Image

SIDE = 1024
QUALITY = 80
MOST_PIXELS = 50_000_000  # of one picture
PIXELS_IN_ALL = 2_000_000_000  # which a large collection shares out
LEAST_PIXELS = 2_000_000  # but never more thinly than this
WORTHWHILE = 1.15  # a level must be this much wider than the preview


def allowance(pictures: int) -> int:
    """The most pixels that each picture's tiles hold at their finest, in a book of so many pictures."""
    return min(MOST_PIXELS, max(LEAST_PIXELS, PIXELS_IN_ALL // max(pictures, 1)))


def tiled_size(size: tuple[float, float], preview_width: int, pixels: int) -> tuple[int, int] | None:
    """A picture's size within an allowance of pixels, or None if the preview shows about as much."""
    scale = min(1, math.sqrt(pixels / math.prod(size)))
    width, height = (max(1, round(side * scale)) for side in size)
    return (width, height) if width >= WORTHWHILE * preview_width else None


def write_tiles(image: Image.Image, preview_width: int, folder: Path) -> dict[str, int]:
    """Write `HALVINGS-COLUMN-ROW.jpg` for every halving that is finer than the preview, and describe them."""
    folder.mkdir(parents=True, exist_ok=True)
    pyramid = {"width": image.width, "height": image.height, "side": SIDE, "levels": 0}
    while image.width >= WORTHWHILE * preview_width:
        for left in range(0, image.width, SIDE):
            for top in range(0, image.height, SIDE):
                tile = image.crop((left, top, min(left + SIDE, image.width), min(top + SIDE, image.height)))
                tile.info.clear()
                tile.save(folder / f"{pyramid['levels']}-{left // SIDE}-{top // SIDE}.jpg", quality=QUALITY)
        pyramid["levels"] += 1
        if image.width == 1:
            break
        image = image.reduce(2)
    return pyramid
