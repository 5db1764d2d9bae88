"""A scan's own pixels, as details and as a Deep Zoom pyramid that is built once into the cache."""

import io
import math
import threading
import zipfile
from functools import lru_cache
from itertools import product
from pathlib import Path

from filelock import FileLock
from PIL import Image

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import replacing
from minhwa_lib._util.keys import fingerprint
from minhwa_lib._util.resources import cache_folder
from minhwa_lib.corpus import archives
from minhwa_lib.corpus.images import Box, ImageError, Picture, file_stamp, load_picture, load_whole
from minhwa_lib.desk.collection import on_scan, scan_size, unreadable_scan

TILE = 512
HUGE_PIXELS = 16_000_000  # beyond this, decoding the file for each detail is too slow
_one_huge_scan = threading.Lock()  # each may take gigabytes while it is cut


def _jpeg(image: Image.Image) -> bytes:
    image.save(jpeg := io.BytesIO(), "JPEG", quality=90)
    return jpeg.getvalue()


def levels(size: tuple[int, int]) -> int:
    return (max(size) - 1).bit_length() + 1


def _write_pyramid(file: Path, pyramid: Path) -> None:
    image = load_whole(file)
    with replacing(pyramid) as scratch, zipfile.ZipFile(scratch, "w") as tiles:
        for level in reversed(range(levels(image.size))):
            for left, top in product(range(0, image.width, TILE), range(0, image.height, TILE)):
                tile = image.crop((left, top, min(left + TILE, image.width), min(top + TILE, image.height)))
                tiles.writestr(f"{level}/{left // TILE}_{top // TILE}.jpg", _jpeg(tile))
            image = image.reduce(2)


@lru_cache(maxsize=1)
def _cutter() -> str:
    return fingerprint(_write_pyramid)


def pyramid_of(file: Path) -> Path:
    """The archive of a scan's tiles."""
    is_huge = math.prod(scan_size(file)) > HUGE_PIXELS
    pyramid = cache_folder() / "tiles" / f"{fingerprint(_cutter(), file.absolute(), file_stamp(file))}.zip"
    if not pyramid.is_file():
        pyramid.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(pyramid.with_suffix(".lock")), _one_huge_scan if is_huge else threading.Lock():
            try:
                if not pyramid.is_file():
                    _write_pyramid(file, pyramid)
            except ImageError as error:
                raise unreadable_scan(file, error) from None
    return pyramid


def tile(file: Path, level: int, column: int, row: int) -> bytes:
    pyramid = pyramid_of(file)
    try:
        with archives.open_member(pyramid, pyramid / f"{level}/{column}_{row}.jpg") as stream:
            return stream.read()
    except FileNotFoundError:
        raise InputError(f"{file.name} has no tile {column}, {row} at level {level}") from None
    except OSError:
        pyramid.unlink(missing_ok=True)
        raise InputError(f"{pyramid}: this copy of {file.name} was damaged, and has been removed; try again") from None


def _from_tiles(file: Path, box: Box, side: int) -> Image.Image:
    """A box, from the coarsest level that gives its longer side enough pixels."""
    halvings = max(int(math.log2(max(box[2:]) / side)), 0)
    level, scale = levels(scan_size(file)) - 1 - halvings, 2**halvings
    left, top = int(box[0] // scale), int(box[1] // scale)
    right, bottom = math.ceil((box[0] + box[2]) / scale), math.ceil((box[1] + box[3]) / scale)
    image = Image.new("RGB", (right - left, bottom - top))
    for column, row in product(
        range(left // TILE, math.ceil(right / TILE)), range(top // TILE, math.ceil(bottom / TILE))
    ):
        image.paste(Image.open(io.BytesIO(tile(file, level, column, row))), (column * TILE - left, row * TILE - top))
    return image


def detail(file: Path, box: Box | None, side: int) -> bytes:
    """A JPEG of a box, or of the whole scan, whose longer side is at most `side`."""
    size = scan_size(file)
    box = on_scan(box or (0, 0, *size), file)
    if math.prod(size) > HUGE_PIXELS:
        image = _from_tiles(file, box, side)
    else:
        try:
            image = load_picture(Picture(file, box), math.ceil(side * min(box[2:]) / max(box[2:]))).image
        except ImageError as error:
            raise unreadable_scan(file, error) from None
    image.thumbnail((side, side))
    return _jpeg(image)
