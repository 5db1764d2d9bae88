"""The paper's Table 6: a genre model on the patch encoder, and four ways of giving it the object evidence."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from minhwa_lib.models.base import Inputs
from minhwa_lib.models.detector import GlobalDetector, normalised
from minhwa_lib.models.head import Head, Prepared, Scaler
from minhwa_lib.models.losses import Loss

PATCH_CODE = 64
TAUGHT_PATCHES = 16


@dataclass(kw_only=True, eq=False)
class Mixture(Head):
    """One expert per input, mixed by weights that each class learns for itself.

    The `patches` expert reads pooled patch tokens through a narrow linear encoder: the representation that the
    variants try to ground. Given `taught_tokens` and `taught_logits`, that encoder must also reproduce the evidence
    map on those patches. Given `pretrained`, it starts from those weights.
    """

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        experts = {name: values for name, values in inputs.items() if not name.startswith(("taught", "pretrained"))}
        self.scalers = nn.ModuleDict(
            {name: Scaler(values[rows]) for name, values in experts.items() if name != "patches"}
        )
        self.encoder = self.linear(inputs["patches"].shape[1], PATCH_CODE, bias=False)
        widths = [PATCH_CODE, *(inputs[name].shape[1] for name in self.scalers)]
        self.experts = nn.ModuleList(self.perceptron(width) for width in widths)
        self.mix = nn.Parameter(torch.zeros(len(widths), 1, self.classes))
        self.student = self.linear(PATCH_CODE, inputs["taught_logits"].shape[2]) if "taught_logits" in inputs else None
        if "pretrained" in inputs:
            self.encoder.weight.data = torch.tensor(inputs["pretrained"])

    def prepare(self, inputs: Inputs) -> Prepared:
        patches = normalised(torch.tensor(inputs["patches"], device=self.device))
        lessons = [inputs["taught_tokens"], inputs["taught_logits"]] if self.student else []
        return [patches, *(scaler(inputs[name]) for name, scaler in self.scalers.items()), *lessons]

    def forward(self, patches: Tensor, *others: Tensor) -> Tensor:
        opinions = [expert(part) for expert, part in zip(self.experts, [self.encoder(patches), *others], strict=False)]
        return (self.mix.softmax(0) * torch.stack(opinions)).sum(0)

    def objective(self, batch: list[Tensor], targets: Tensor, criterion: Loss) -> Tensor:
        loss = criterion(self(*batch), targets)
        if self.student is None:
            return loss
        tokens, logits = batch[-2:]
        return loss + functional.mse_loss(self.student(self.encoder(normalised(tokens))), logits.float())


@dataclass(kw_only=True, eq=False)
class ObjectPretraining(GlobalDetector):
    """The first of the two stages: a patch encoder learns to name objects."""

    epochs: int = 20

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        self.encoder = self.linear(inputs["pooled"].shape[1], PATCH_CODE, bias=False)
        self.whole = self.linear(PATCH_CODE, self.classes)

    def forward(self, whole: Tensor, *_: Tensor) -> Tensor:
        return self.whole(self.encoder(whole))
