"""What can be computed from a decoded picture."""

from __future__ import annotations

import io
import math
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from PIL import Image, ImageOps, ImageStat

from minhwa_lib._util.resources import fingerprint
from minhwa_lib.corpus.images import Decoded
from minhwa_lib.features.checkpoints import Checkpoint
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.store import Arrays

if TYPE_CHECKING:
    from minhwa_lib.features.towers import Tower

GRID = 14
PREVIEW_PIXELS = 800 * 800
PREVIEW_LONG_SIDE = 4096
PREPROCESSING = 1  # raise it when decoding, resizing or a tower changes, so that stored features are not reused


def _centre_crop(image: Image.Image, size: tuple[int, int], method: Image.Resampling) -> Image.Image:
    """torchvision's resize and centre crop, to the pixel, without resizing the part that is thrown away."""
    side, resized = size[0], [int(size[0] * length / min(image.size)) for length in image.size]
    corner, scale = np.round((np.array(resized) - side) / 2), np.divide(image.size, resized)
    return image.resize(size, method, (*corner * scale, *np.minimum((corner + side) * scale, image.size)))


class View(Protocol):
    @property
    def key(self) -> str:
        """Covers everything but the picture that the result depends on."""

    def prepare(self, decoded: Decoded) -> Any: ...

    def finish(self, prepared: list[Any]) -> list[Arrays]: ...


class Preview:
    """A small JPEG for pages and for matching, the region that it shows, and the picture's mean saturation."""

    key = fingerprint("preview", PREPROCESSING, PREVIEW_PIXELS, PREVIEW_LONG_SIDE)

    def prepare(self, decoded: Decoded) -> Arrays:
        image, jpeg = decoded.image, io.BytesIO()
        scale = min(1, math.sqrt(PREVIEW_PIXELS / (image.width * image.height)), PREVIEW_LONG_SIDE / max(image.size))
        image = image.resize((math.ceil(image.width * scale), math.ceil(image.height * scale)), reducing_gap=2)
        Image.frombytes("RGB", image.size, image.tobytes()).save(jpeg, "JPEG", quality=88)  # without the metadata
        saturation = ImageStat.Stat(image.resize((96, 96), Image.Resampling.BOX).convert("HSV")).mean[1] / 255
        return {
            "jpeg": np.frombuffer(jpeg.getvalue(), np.uint8),
            "box": np.array(decoded.box, float),
            "saturation": np.array([saturation]),
        }

    def finish(self, prepared: list[Arrays]) -> list[Arrays]:
        return prepared


@dataclass(frozen=True)
class Pixels:
    """Exactly what an encoder would be shown, for training the encoder itself."""

    encoder: ImageEncoder

    @property
    def key(self) -> str:
        return fingerprint("pixels", self.encoder.geometry, PREPROCESSING)

    def prepare(self, decoded: Decoded) -> np.ndarray:
        return self.encoder.prepare(decoded)

    def finish(self, prepared: list[np.ndarray]) -> list[Arrays]:
        return [{"pixels": pixels} for pixels in prepared]


@dataclass(frozen=True)
class ShuffledTiles:
    """An encoder's view of a picture whose tiles have changed places: the same things, differently arranged."""

    encoder: ImageEncoder
    tiles: int = 4

    @property
    def key(self) -> str:
        return fingerprint("shuffled", self.encoder.key, self.tiles)

    def prepare(self, decoded: Decoded) -> np.ndarray:
        pixels = self.encoder.prepare(decoded).copy()
        side = len(pixels) // self.tiles
        corners = [(row * side, column * side) for row in range(self.tiles) for column in range(self.tiles)]
        tiles = [pixels[top : top + side, left : left + side].copy() for top, left in corners]
        order = np.random.default_rng(zlib.crc32(pixels.data)).permutation(len(tiles))
        for (top, left), tile in zip(corners, order, strict=True):
            pixels[top : top + side, left : left + side] = tiles[tile]
        return pixels

    def finish(self, prepared: list[np.ndarray]) -> list[Arrays]:
        return self.encoder.finish(prepared)


@dataclass(frozen=True)
class ImageEncoder:
    """A frozen image tower with its own preprocessing: CLIP crops the centre, SigLIP2 squashes the whole canvas."""

    checkpoint: Checkpoint
    runtime: Runtime
    layers: bool = False

    @cached_property
    def geometry(self) -> tuple[int, str, str]:
        """Side in pixels, resize mode and interpolation."""
        if self.checkpoint.is_siglip:
            return 224, "squash", "bilinear"
        config = self.checkpoint.open_clip_config()
        side, resizing = config["model_cfg"]["vision_cfg"]["image_size"], config.get("preprocess_cfg", {})
        return int(np.max(side)), resizing.get("resize_mode", "shortest"), resizing.get("interpolation", "bicubic")

    @cached_property
    def key(self) -> str:
        return fingerprint("image", self.checkpoint.name, self.layers, self.geometry, PREPROCESSING, self.runtime.key)

    def tower(self) -> Tower:
        from minhwa_lib.features.towers import ClipImage, ClipLayers, SiglipImage

        kind = SiglipImage if self.checkpoint.is_siglip else ClipLayers if self.layers else ClipImage
        return kind(self.checkpoint, self.geometry[0]).eval()

    def prepare(self, decoded: Decoded) -> np.ndarray:
        side, mode, interpolation = self.geometry
        resize: Any = {"squash": Image.Image.resize, "shortest": _centre_crop, "longest": ImageOps.pad}[mode]
        return np.asarray(resize(decoded.image, (side, side), Image.Resampling[interpolation.upper()]))

    def finish(self, prepared: list[np.ndarray]) -> list[Arrays]:
        outputs = self.runtime.network(self.key, self.tower)(np.stack(prepared))
        return [dict(zip(outputs, row, strict=True)) for row in zip(*outputs.values(), strict=True)]
