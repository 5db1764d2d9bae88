"""The paper's control: adapt the image encoder with LoRA, on the trainable budget of the frozen model's head."""

from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor

from minhwa_lib._util.errors import InputError
from minhwa_lib.features.views import ImageEncoder
from minhwa_lib.models.head import HIDDEN, Head, Prepared, Scaler
from minhwa_lib.models.validation import Inputs
from minhwa_lib.protocols.splits import Split

RANK, ALPHA, DROPOUT = 8, 16, 0.1


class Lora(Head):
    """Adapters on the attention output of as many of the last blocks as the budget buys, under a linear classifier.

    It trains on `pixels`. The frozen `image` embeddings only set the scaling.
    """

    patience = 3
    batch_size = 16
    reading_size = 32
    side_by_side = False

    def __init__(self, classes: int, seed: int, device: str, encoder: ImageEncoder, epochs: int = 10) -> None:
        super().__init__(classes, seed, device)
        self.encoder, self.epochs, self.seed = encoder, epochs, seed

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        from peft import LoraConfig, inject_adapter_in_model

        tower, width = self.encoder.tower(), inputs["image"].shape[1]
        layers = {name: layer for name, layer in tower.named_modules() if name.endswith(("attn.out_proj", "attn.proj"))}
        if not layers:
            raise InputError(
                f"{self.encoder.checkpoint.repository} has no attention layers to adapt; use -p lora false"
            )
        budget = (width + 1) * HIDDEN + (HIDDEN - width) * self.classes
        blocks = round(budget / (RANK * sum(next(iter(layers.values())).weight.shape)))
        adapters = LoraConfig(r=RANK, lora_alpha=ALPHA, lora_dropout=DROPOUT, target_modules=list(layers)[-blocks:])
        self.tower = inject_adapter_in_model(adapters, tower)
        self.scaler, self.classifier = Scaler(inputs["image"][rows]), self.linear(width, self.classes)

    def prepare(self, inputs: Inputs) -> Prepared:
        return [inputs["pixels"]]

    def forward(self, pixels: Tensor) -> Tensor:
        with torch.autocast("cuda", torch.bfloat16) if pixels.is_cuda else nullcontext():
            embedding = self.tower(pixels)[0]
        return self.classifier(self.scaler(torch.nn.functional.normalize(embedding.float(), dim=1)))

    def fit(self, inputs: Inputs, targets: np.ndarray, split: Split) -> None:
        torch.manual_seed(self.seed)  # peft draws its weights and dropout from the global generator
        super().fit(inputs, targets, split)
