"""Regions: for each cell of a picture, an embedding of what lies there that can be compared with words."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image
from safetensors import safe_open

from minhwa_lib._util.progress import chunks
from minhwa_lib.corpus.images import Box, Decoded
from minhwa_lib.features.checkpoints import Checkpoint
from minhwa_lib.features.siglip import Siglip
from minhwa_lib.features.store import Arrays, unit
from minhwa_lib.motifs.tiling import Scale, grid, scales, spans

BLUR = 0.55  # a region averages the patches under a Gaussian this many patches wide
FADE = 1 / 6  # the part of a tile, at each edge, over which it gives way to its neighbour
CELLS_AT_ONCE = 2048
HEAD = "vision_model.head."


class PoolingHead:
    """SigLIP's pooling head with its attention left out, so that we can choose which patches it pools."""

    def __init__(self, weights: Arrays) -> None:
        self._weights = weights

    def _linear(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def values(self, tokens: np.ndarray) -> np.ndarray:
        """What each patch token would add to the pool."""
        _, _, weight = np.split(self._weights["attention.in_proj_weight"], 3)
        _, _, bias = np.split(self._weights["attention.in_proj_bias"], 3)
        return tokens.astype(np.float32) @ weight.T + bias

    def embed(self, pooled_values: np.ndarray) -> np.ndarray:
        """Unit embeddings, in the space of the text encoder."""
        pooled = self._linear("attention.out_proj", pooled_values)
        normal = (pooled - pooled.mean(1, keepdims=True)) / np.sqrt(pooled.var(1, keepdims=True) + 1e-6)
        hidden = self._linear("mlp.fc1", normal * self._weights["layernorm.weight"] + self._weights["layernorm.bias"])
        hidden *= 0.5 + 0.5 * np.tanh(hidden * (0.7978846 + 0.0356774 * hidden * hidden))  # GELU
        return unit(pooled + self._linear("mlp.fc2", hidden))


@lru_cache(maxsize=1)
def pooling_head(checkpoint: Checkpoint) -> PoolingHead:
    with safe_open(checkpoint.folder / "model.safetensors", "numpy") as file:
        names = [name for name in list(file.keys()) if name.startswith(HEAD)]
        return PoolingHead({name.removeprefix(HEAD): file.get_tensor(name).astype(np.float32) for name in names})


def blending(tiles: int, patches: int, cells: int) -> np.ndarray:
    """Along one side, the share that each cell takes of each patch of each tile. No tile's edge shows in it."""
    within = (np.arange(patches) + 0.5) / patches
    starts, ends = spans(tiles).T
    patch_centres = (starts[:, None] + (ends - starts)[:, None] * within).ravel()
    cell_centres = (np.arange(cells) + 0.5) / cells
    distances = (cell_centres[:, None] - patch_centres) * patches / (ends[0] - starts[0])
    window = np.minimum(np.minimum(within, 1 - within) / FADE, 1)
    shares = np.exp(-0.5 * (distances / BLUR) ** 2) * np.tile(window, tiles)
    shares[shares < 1e-9] = 0  # denormal numbers are slow
    return (shares / shares.sum(1, keepdims=True)).astype(np.float32)


def _stretched(values: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Apply one matrix to the rows of a (rows, columns, features) array, and another to its columns."""
    return across @ np.tensordot(down, values, 1)


def resample(values: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Interpolate a (rows, columns, features) array on another grid over the same picture."""
    for axis, wanted in enumerate(shape):
        last = values.shape[axis] - 1
        places = ((np.arange(wanted) + 0.5) * (last + 1) / wanted - 0.5).clip(0, last)
        before = places.astype(int)
        share = np.expand_dims((places - before).astype(np.float32), (1 - axis, 2))
        values = values.take(before, axis) * (1 - share) + values.take(np.minimum(before + 1, last), axis) * share
    return values


class Tiled(NamedTuple):
    box: Box
    tiles: dict[Scale, list[np.ndarray]]


@dataclass(frozen=True)
class Regions:
    """The view that stores a picture's `regions` (rows, columns, features) and the `box` that they cover.

    A region is a direction: it is stored in eight bits, and its length means nothing.

    Parameters
    ----------
    encoder
        Its network is the one that encodes whole pictures, and is loaded once for both.
    """

    encoder: Siglip
    batch_size = 1  # a picture's tiles make a batch

    def prepare(self, decoded: Decoded) -> Tiled:
        return Tiled(decoded.box, {scale: self._cut(decoded.image, scale) for scale in scales(*decoded.box[2:])})

    def _cut(self, image: Image.Image, scale: Scale) -> list[np.ndarray]:
        return [
            np.asarray(image.resize(self.encoder.size, Image.Resampling.BILINEAR, (left, top, right, bottom)))
            for top, bottom in spans(scale.rows) * image.height
            for left, right in spans(scale.columns) * image.width
        ]

    def finish(self, prepared: list[Tiled]) -> list[Arrays]:
        return [self._fuse(each) for each in prepared]

    def _fuse(self, tiled: Tiled) -> Arrays:
        cells = grid(*tiled.box[2:])
        regions = np.asarray(sum(scale.weight * self._see(scale, tiles, cells) for scale, tiles in tiled.tiles.items()))
        regions *= 127 / abs(regions).max(2, keepdims=True)
        return {"regions": regions.round().astype(np.int8), "box": np.array(tiled.box, float)}

    def _see(self, scale: Scale, tiles: list[np.ndarray], cells: tuple[int, int]) -> np.ndarray:
        """The regions of one scale, on the grid of cells."""
        head = pooling_head(self.encoder.checkpoint)
        rows, columns = self.encoder.grid
        outputs = (each for batch in chunks(tiles, self.encoder.batch_size) for each in self.encoder.finish(batch))
        values = np.stack([head.values(each["tokens"]) for each in outputs])
        values = values.reshape(scale.rows, scale.columns, rows, columns, -1).swapaxes(1, 2)
        values = values.reshape(scale.rows * rows, scale.columns * columns, -1)
        # The head is costly, so a coarse scale goes through it at its own resolution.
        shape = min(cells[0], values.shape[0]), min(cells[1], values.shape[1])
        pooled = _stretched(values, blending(scale.rows, rows, shape[0]), blending(scale.columns, columns, shape[1]))
        embedded = [head.embed(some) for some in chunks(pooled.reshape(-1, pooled.shape[2]), CELLS_AT_ONCE)]
        return resample(np.concatenate(embedded).reshape(*shape, -1), cells)
