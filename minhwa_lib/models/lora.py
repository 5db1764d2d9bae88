"""The paper's control: adapt the image encoder with LoRA, on the trainable budget of the frozen model's head."""

from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from minhwa_lib._util.errors import InputError
from minhwa_lib.features.encoders import ImageEncoder
from minhwa_lib.models.base import Inputs
from minhwa_lib.models.head import Head, Prepared, Scaler
from minhwa_lib.protocols.splits import Split


@dataclass(kw_only=True, eq=False)
class Lora(Head):
    """Adapts CLIP itself, under a linear classifier. The frozen `image` embeddings only set the scaling.

    Adapters go on the attention output of as many of the last blocks as match a frozen head's parameters.

    Parameters
    ----------
    encoder
        The encoder to adapt: `study.features.encoders.image`.
    rank, alpha, dropout
        The adapters' settings.
    hidden
        The size of the frozen head whose budget is matched.

    Examples
    --------
    >>> Lora(encoder=study.features.encoders.image, rank=4).epochs
    10
    """

    encoder: ImageEncoder = field(repr=False)
    name: str = field(default="lora", compare=False)
    reads: tuple[str, ...] = ("image", "pixels")
    rank: int = 8
    alpha: int = 16
    dropout: float = 0.1
    epochs: int = 10
    patience: int = 3
    batch_size: int = 16
    reading_size: ClassVar[int] = 32

    @property
    def side_by_side(self) -> bool:
        return False

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        from peft import LoraConfig, inject_adapter_in_model

        tower, width = self.encoder.tower(), inputs["image"].shape[1]
        layers = {name: layer for name, layer in tower.named_modules() if name.endswith(("attn.out_proj", "attn.proj"))}
        if not layers:
            raise InputError(f"{self.encoder.name} has no attention layers to adapt; use -p lora false")
        budget = (width + 1) * self.hidden + (self.hidden - width) * self.classes
        per_block = self.rank * sum(next(iter(layers.values())).weight.shape)
        adapted = list(layers)[-round(budget / per_block) :]
        adapters = LoraConfig(r=self.rank, lora_alpha=self.alpha, lora_dropout=self.dropout, target_modules=adapted)
        self.tower = inject_adapter_in_model(adapters, tower)
        self.scaler = Scaler(inputs["image"][rows])
        self.classifier = self.linear(width, self.classes)

    def prepare(self, inputs: Inputs) -> Prepared:
        return [inputs["pixels"]]

    def forward(self, pixels: Tensor) -> Tensor:
        with torch.autocast("cuda", torch.bfloat16) if pixels.is_cuda else nullcontext():
            embedding = self.tower(pixels)[0]
        return self.classifier(self.scaler(torch.nn.functional.normalize(embedding.float(), dim=1)))

    def fit(self, inputs: Inputs, targets: np.ndarray, split: Split) -> None:
        torch.manual_seed(self.seed)  # peft draws its weights and dropout from the global generator
        super().fit(inputs, targets, split)
