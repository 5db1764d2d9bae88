"""A pretrained network as one PyTorch module, which a runtime can trace, quantise or move to a GPU."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn


class Tower(nn.Module):
    """`read` takes the network and a batch to named outputs. In `input_shape`, -1 marks an axis of any length."""

    def __init__(
        self,
        network: nn.Module,
        read: Callable[[nn.Module, Tensor], dict[str, Tensor]],
        example: np.ndarray,
        input_shape: list[int],
    ) -> None:
        super().__init__()
        self.network = network.eval().requires_grad_(False)
        self.read = read
        self.example = torch.from_numpy(example)
        self.input_shape = input_shape
        self.outputs = list(read(self.network, self.example[:1]))

    def forward(self, batch: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.read(self.network, batch).values())
