"""Decoding a scan to upright 8-bit sRGB."""

import io
import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, BinaryIO

from pi_heif import register_heif_opener
from PIL import ExifTags, Image, ImageFile

from minhwa_lib.corpus import archives
from minhwa_lib.corpus.colour import to_eight_bits, to_srgb
from minhwa_lib.corpus.formats import ends_properly, pass_preview, read_jpeg2000

Box = tuple[float, float, float, float]
"""x, y, width and height, in pixels of the upright image."""

SUFFIXES = {
    ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".jp2", ".j2k", ".jpf", ".jpx", ".bmp", ".gif",
    ".heic", ".heif", ".hif", ".avif",
}  # fmt: skip
FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "JPEG2000", "BMP", "GIF", "AVIF", "HEIF"]
MAX_PIXELS = 400_000_000
Image.MAX_IMAGE_PIXELS = None  # `_opened` applies our own, higher limit
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # odd metadata; bad pixels raise
register_heif_opener()

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class ImageError(Exception):
    """The file is not a whole, readable image. The message is the cause."""


@dataclass(frozen=True)
class Picture:
    """An image file, or a region of one."""

    file: Path
    box: Box | None = None


@dataclass(frozen=True)
class Decoded:
    """A picture's pixels, perhaps reduced, and the part of the full-size upright file that they show."""

    image: Image.Image
    box: Box


def is_image(name: str | Path) -> bool:
    return PurePosixPath(str(name).strip('" ')).suffix.lower() in SUFFIXES


def open_file(file: Path) -> BinaryIO:
    """Open a file, which may lie inside a ZIP archive. Every failure is an `OSError`."""
    if archive := archives.archive_of(file):
        with archives.open_member(archive, file) as stream:
            return io.BytesIO(stream.read())
    return file.open("rb")


def file_stamp(file: Path) -> tuple[int, ...]:
    """Modification time in nanoseconds, then whatever else changes when the file does."""
    if archive := archives.archive_of(file):
        return *archives.stamp(archive), archives.find_member(archive, file)[1].CRC
    return archives.stamp(file)


@contextmanager
def _opened(file: Path, *, header_only: bool = False) -> Iterator[tuple[Image.Image, IO[bytes]]]:
    ImageFile.LOAD_TRUNCATED_IMAGES = False  # other libraries switch it on when imported
    try:
        archive = archives.archive_of(file) if header_only else None
        source = archives.open_member(archive, file) if archive else open_file(file)
        with source as stream, Image.open(stream, formats=FORMATS) as image:
            if image.format == "TIFF":
                pass_preview(image)
            if image.width * image.height > MAX_PIXELS:
                raise ValueError(f"{image.width} x {image.height} pixels is over the limit of {MAX_PIXELS:,}")
            yield image, stream
    except Image.UnidentifiedImageError:
        raise ImageError("damaged, or not an image in a supported format") from None
    except Exception as error:  # a damaged file can raise nearly anything inside a decoder
        raise ImageError(getattr(error, "strerror", None) or str(error) or type(error).__name__) from None


def _orientation(image: Image.Image) -> int:
    if image.format == "TIFF":  # Pillow turns these itself
        return 1
    header = Image.new("1", (1, 1))  # asking a PNG itself would decode its pixels
    header.info.update(image.info)
    try:
        return int(header.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, TypeError, ValueError):
        return 1


def _upright_size(image: Image.Image) -> tuple[int, int]:
    return (image.height, image.width) if _orientation(image) in (5, 6, 7, 8) else image.size


def read_size(file: Path) -> tuple[int, int]:
    """Upright width and height, from the header."""
    with _opened(file, header_only=True) as (image, _):
        return _upright_size(image)


def verify(file: Path) -> tuple[int, int]:
    """`read_size` that also notices a truncated file, unless it is zipped. It decodes only files that end oddly."""
    with _opened(file, header_only=True) as (image, stream):
        size = _upright_size(image)
        suspect = image.mode in ("I", "F") or not (archives.archive_of(file) or ends_properly(image, stream))
    if suspect:
        decode(file, [None], 1)
    return size


def clip_box(box: Box | None, width: int, height: int) -> Box | None:
    """The part of a box that lies inside an image, or None if that is under a pixel."""
    x, y, box_width, box_height = box or (0, 0, width, height)
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + box_width, width), min(y + box_height, height)
    return (left, top, right - left, bottom - top) if right - left >= 1 and bottom - top >= 1 else None


def _span(start: float, length: float, full: int, reduced: int) -> tuple[int, int]:
    first = min(round(start * reduced / full), reduced - 1)
    return first, min(max(round((start + length) * reduced / full), first + 1), reduced)


def _cut(image: Image.Image, region: Box, full_size: tuple[int, int]) -> Decoded:
    left, right = _span(region[0], region[2], full_size[0], image.width)
    top, bottom = _span(region[1], region[3], full_size[1], image.height)
    part = image.crop((left, top, right, bottom))
    part.info.clear()  # or a saved thumbnail would be turned and colour-managed twice
    return Decoded(part, region)


def _reduction(image: Image.Image, region: Box, short_side: int) -> tuple[int, int]:
    """By how much a file is shrunk for one region: while it is decoded, and then by averaging blocks."""
    scale = min(short_side / min(region[2:]), 1)

    def spare(shrink: int) -> int:
        return min(math.ceil(side / shrink) // math.ceil(side * scale) for side in image.size)

    possible = (8, 4, 2, 1) if image.format in ("JPEG", "MPO") else (1,)
    shrink = next(each for each in possible if each <= spare(1))
    # Averaging blocks is coarse, so leave the last halving to the caller's better filter.
    return shrink, max(spare(shrink) // 2, 1)


def _upright_versions(file: Path, shrink: int, blocks: Iterable[int]) -> Iterator[tuple[int, Image.Image]]:
    """Decode a file once, and give it in sRGB for each size of block."""
    with _opened(file) as (image, stream):
        turn = _TURNS.get(_orientation(image))
        if shrink > 1:
            image.draft(None, (image.width // shrink, image.height // shrink))
        profile = image.info.get("icc_profile")
        if image.format == "JPEG2000":
            image, profile = read_jpeg2000(image, stream)
        image.load()
        image = to_eight_bits(image)
        for block in blocks:
            reduced = image.reduce(block) if block > 1 and image.mode != "LAB" else image
            yield block, to_srgb(reduced if turn is None else reduced.transpose(turn), profile)


def decode(file: Path, boxes: Sequence[Box | None], short_side: int) -> list[Decoded | None]:
    """Cut regions from a file. A region's pixels never depend on which others are cut with it.

    Parameters
    ----------
    file
        An image, which may lie inside a ZIP archive.
    boxes
        The regions; None is the whole image.
    short_side
        A large region is reduced, but keeps at least this many pixels on its shorter side.

    Returns
    -------
    list
        One item per box, which is None if the box lies outside the image.
    """
    # The positions of the regions that share each reduction, so that they share its decoding too.
    sharing: dict[int, dict[int, dict[int, Box]]] = defaultdict(lambda: defaultdict(dict))
    with _opened(file, header_only=True) as (header, _):
        size = _upright_size(header)
        for position, box in enumerate(boxes):
            if region := clip_box(box, *size):
                shrink, block = _reduction(header, region, short_side)
                sharing[shrink][block][position] = region
    decoded: list[Decoded | None] = [None] * len(boxes)
    for shrink, blocks in sharing.items():
        for block, image in _upright_versions(file, shrink, blocks):
            for position, region in blocks[block].items():
                decoded[position] = _cut(image, region, size)
    return decoded


def load_picture(picture: Picture, short_side: int = 448) -> Decoded:
    decoded = decode(picture.file, [picture.box], short_side)[0]
    if decoded is None:
        raise ImageError("the box lies outside the image")
    return decoded


def load_whole(file: Path) -> Image.Image:
    """Every pixel of a file. Unlike `decode` it makes no copy, which for the largest scan would be over a gigabyte."""
    ((_, image),) = _upright_versions(file, 1, [1])
    image.info.clear()
    return image
