"""What particular image formats need, beyond what Pillow does for them."""

import io
import math
import re
from contextlib import suppress
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageSequence

_ENDINGS = {"JPEG": b"\xff\xd9", "MPO": b"\xff\xd9", "JPEG2000": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82"}
_THUMBNAIL_SIDE = 256


def pass_preview(tiff: Image.Image) -> None:
    """If a TIFF starts with a small copy of its scan, turn to the scan."""
    tags = getattr(tiff, "tag_v2", {})
    marked = tags.get(ExifTags.Base.NewSubfileType, 0) & 1 or tags.get(ExifTags.Base.SubfileType) == 2
    if not marked and max(tiff.size) > _THUMBNAIL_SIDE:
        return
    has_child_images = ExifTags.Base.SubIFDs in tags
    first_width, shape = tiff.width, tiff.width / tiff.height
    widths = {0: first_width}
    with suppress(OSError, SyntaxError, TypeError, ValueError):  # a later page may be of a kind that Pillow cannot read
        for number, page in enumerate(ImageSequence.Iterator(tiff)):
            enlargement = page.width >= 2 * first_width and math.isclose(page.width / page.height, shape, rel_tol=0.05)
            if marked or enlargement:
                widths[number] = page.width
    scan = max(widths, key=widths.__getitem__)
    if scan == 0 and marked and has_child_images:
        raise ValueError("only its preview can be read, as in a camera's raw file; save it as a plain TIFF")
    tiff.seek(scan)


def _boxes_fill(stream: IO[bytes], size: int) -> bool:
    """HEIF and AVIF files are a row of boxes, each of which starts with its length."""
    position = 0
    while position < size:
        stream.seek(position)
        head = stream.read(16)
        length = int.from_bytes(head[:4])
        length = int.from_bytes(head[8:]) if length == 1 else length
        if not length:
            return False
        position += length
    return position == size


def ends_properly(image: Image.Image, stream: IO[bytes]) -> bool:
    """Whether a file is surely not cut short, judged without decoding it."""
    size = stream.seek(0, io.SEEK_END)
    if tags := getattr(image, "tag_v2", None):
        starts = tags.get(ExifTags.Base.StripOffsets) or tags.get(ExifTags.Base.TileOffsets, ())
        lengths = tags.get(ExifTags.Base.StripByteCounts) or tags.get(ExifTags.Base.TileByteCounts, ())
        return max(map(sum, zip(starts, lengths, strict=False)), default=math.inf) <= size
    if image.format in ("HEIF", "AVIF"):
        return _boxes_fill(stream, size)
    stream.seek(max(size - 8, 0))
    return image.format == "WEBP" or stream.read().endswith(_ENDINGS.get(image.format or "", ()))


def read_jpeg2000(opened: Image.Image, stream: IO[bytes]) -> tuple[Image.Image, bytes | None]:
    """Pillow reads no ICC profile from this format, and turns the pure white of a 16-bit colour scan black."""
    stream.seek(0)
    data = stream.read()
    start = data.find(b"\xff\x4f\xff\x51")  # the codestream, whose 43rd byte is the bit depth less one
    found = re.search(rb"(.{4})colr[\x02\x03]..", data[:start], re.S)
    profile = data[found.end() : found.start() + int.from_bytes(found[1])] if found else None
    if data[start + 42] != 15 or opened.mode not in ("RGB", "RGBA"):
        return opened, profile
    import cv2

    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("broken data stream when reading image file")
    return Image.fromarray((pixels >> 8).astype(np.uint8)[..., [2, 1, 0, 3][: pixels.shape[2]]]), profile
