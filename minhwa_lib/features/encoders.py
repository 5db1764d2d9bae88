"""The interface of the frozen encoders. A subclass says how to load its network and how to call it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.images import Decoded
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.store import Arrays

if TYPE_CHECKING:
    from torch import Tensor

    from minhwa_lib.features.text import TextEncoder
    from minhwa_lib.features.towers import Tower

Grid = tuple[int, int]
"""Rows and columns of patches."""


@dataclass(frozen=True)
class ImageEncoder:
    """A frozen image network with its own preprocessing. By default it sees the whole canvas, squashed to `size`."""

    runtime: Runtime

    @property
    def name(self) -> str:
        """What a run records of this encoder."""
        return type(self).__name__

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the network's input."""
        return 224, 224

    @property
    def colours(self) -> tuple[Any, Any]:
        """The mean and deviation of red, green and blue, from 0 to 1, that the network was trained with."""
        return (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)

    @property
    def text(self) -> TextEncoder | None:
        """The text encoder whose embeddings can be compared with this one's, if there is one."""
        return None

    def load(self) -> Any:
        """The pretrained `torch.nn.Module`."""
        raise NotImplementedError

    def outputs(self, network: Any, pixels: Tensor) -> dict[str, Tensor]:
        """From normalised pixels (batch, colour, height, width) to `pooled` and whatever else is to be stored."""
        raise NotImplementedError

    def prepare(self, decoded: Decoded) -> np.ndarray:
        return np.asarray(decoded.image.resize(self.size, Image.Resampling.BILINEAR))

    @property
    def batch_size(self) -> int:
        return self.runtime.batch_size

    def finish(self, prepared: list[np.ndarray]) -> list[Arrays]:
        outputs = self.runtime.network(self)(np.stack(prepared))
        return [{name: batch[row] for name, batch in outputs.items()} for row in range(len(prepared))]

    def tower(self) -> Tower:
        """The network, taking uint8 pixels (batch, height, width, colour)."""
        import skimage.data
        import torch

        from minhwa_lib.features.towers import Tower

        mean, deviation = (255 * torch.tensor(each).view(3, 1, 1) for each in self.colours)

        def read(network: Any, pixels: Tensor) -> dict[str, Tensor]:
            weight = next(network.parameters())
            like = {"device": weight.device, "dtype": weight.dtype}
            channels = pixels.permute(0, 3, 1, 2).to(weight.dtype)
            return self.outputs(network, (channels - mean.to(**like)) / deviation.to(**like))

        # A real photograph, as int8 is checked on the example, and errs more on made-up patterns.
        photograph = np.array(Image.fromarray(skimage.data.astronaut()).resize(self.size))
        return Tower(self.load(), read, np.stack([photograph] * 2), [-1, *photograph.shape])


class PatchEncoder(ImageEncoder):
    """An encoder that gives one token per patch of the whole canvas. Evidence maps lie on its grid.

    A subclass gives `grid`, `load` and `forward`, and may set `size` (width and height, 224 by default) and `colours`
    (the mean and deviation of each colour, 0.5 by default). Its code and attributes are part of the cache key.

    Parameters
    ----------
    runtime
        The device and precision. `Study` supplies it.

    Examples
    --------
    >>> import torch
    >>> class MeanColours(PatchEncoder):
    ...     size, grid = (96, 64), (4, 6)
    ...
    ...     def load(self):
    ...         torch.manual_seed(0)
    ...         return torch.nn.Conv2d(3, 8, 16, stride=16)
    ...
    ...     def forward(self, network, pixels):
    ...         tokens = network(pixels).flatten(2).transpose(1, 2)
    ...         return tokens.mean(1), tokens
    >>> from minhwa_lib import Study
    >>> Study(manifest, patch_encoder=MeanColours).features.tokens.shape
    (90, 24, 8)
    """

    @property
    def grid(self) -> Grid:
        raise NotImplementedError

    def forward(self, network: Any, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """One embedding per picture, and its patch tokens, row by row and with no class token."""
        raise NotImplementedError

    def outputs(self, network: Any, pixels: Tensor) -> dict[str, Tensor]:
        pooled, tokens = self.forward(network, pixels)
        rows, columns = self.grid
        if tokens.ndim != 3 or tokens.shape[1] != rows * columns:
            raise InputError(f"{self.name}: a grid of {rows} x {columns} does not fit tokens of {tuple(tokens.shape)}")
        return {"pooled": pooled, "tokens": tokens.half()}
