"""What can be computed from a decoded picture, besides an encoder's own features."""

import io
import math
import zlib
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from PIL import Image, ImageStat

from minhwa_lib.corpus.images import Decoded
from minhwa_lib.features.encoders import ImageEncoder
from minhwa_lib.features.store import Arrays


class View(Protocol):
    """A frozen dataclass: its fields and its code are the key of what it computes."""

    @property
    def batch_size(self) -> int: ...

    def prepare(self, decoded: Decoded) -> Any: ...

    def finish(self, prepared: list[Any]) -> list[Arrays]: ...


@dataclass(frozen=True)
class Measurement:
    """A view that needs no network: `prepare` gives the arrays."""

    batch_size = 1

    def finish(self, prepared: list[Arrays]) -> list[Arrays]:
        return prepared


class Extent(Measurement):
    """Only the region that a picture shows. Having it in the store proves that the picture can be read."""

    def prepare(self, decoded: Decoded) -> Arrays:
        return {"box": np.array(decoded.box, float)}


@dataclass(frozen=True)
class Preview(Extent):
    """A small JPEG for pages and for matching, and the picture's mean saturation."""

    pixels: int = 800 * 800
    long_side: int = 4096

    def prepare(self, decoded: Decoded) -> Arrays:
        image = decoded.image
        scale = min(1, math.sqrt(self.pixels / (image.width * image.height)), self.long_side / max(image.size))
        image = image.resize((math.ceil(image.width * scale), math.ceil(image.height * scale)), reducing_gap=2)
        jpeg = io.BytesIO()
        Image.frombytes("RGB", image.size, image.tobytes()).save(jpeg, "JPEG", quality=88)  # without the metadata
        small = image.resize((96, 96), Image.Resampling.BOX).convert("HSV")
        saturation = ImageStat.Stat(small).mean[1] / 255
        found = {"jpeg": np.frombuffer(jpeg.getvalue(), np.uint8), "saturation": np.array([saturation])}
        return super().prepare(decoded) | found


@dataclass(frozen=True)
class Pixels(Measurement):
    """Exactly what an encoder would be shown, for training the encoder itself."""

    encoder: ImageEncoder

    def prepare(self, decoded: Decoded) -> Arrays:
        return {"pixels": self.encoder.prepare(decoded)}


@dataclass(frozen=True)
class ShuffledTiles:
    """An encoder's view of a picture whose tiles have changed places: the same things, differently arranged."""

    encoder: ImageEncoder
    tiles: int = 4

    @property
    def batch_size(self) -> int:
        return self.encoder.batch_size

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
