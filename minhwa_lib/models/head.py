"""What every trained head shares: scaling, dropout and the one training loop."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib._util.progress import chunks
from minhwa_lib.features.store import Arrays
from minhwa_lib.models.base import Inputs, Model
from minhwa_lib.models.losses import LOSSES, Loss, classification_loss
from minhwa_lib.protocols.metrics import macro_f1
from minhwa_lib.protocols.splits import Split

Prepared = Sequence[Tensor | np.ndarray]
"""Tensors are ready on the device. Arrays are too large for that, and are read a batch at a time."""


class Scaler(nn.Module):
    """Per-feature standardisation, fitted on training rows. What is absent becomes the mean."""

    mean: Tensor
    scale: Tensor

    def __init__(self, training: np.ndarray) -> None:
        super().__init__()
        values = torch.tensor(training, dtype=torch.float32).flatten(0, -2)
        mean = values.nanmean(0).nan_to_num()
        spread = (values - mean).square().nanmean(0).sqrt().nan_to_num()
        self.register_buffer("mean", mean)
        self.register_buffer("scale", torch.where(spread > 1e-6, 1 / spread, 0))

    def forward(self, values: np.ndarray | Tensor) -> Tensor:
        tensor = values if isinstance(values, Tensor) else torch.tensor(values)
        return (tensor.float().to(self.mean.device) - self.mean).mul_(self.scale).nan_to_num_()


class Dropout(nn.Module):
    """Draws from its own generator, so that heads trained side by side stay reproducible."""

    def __init__(self, share: float, random: np.random.Generator) -> None:
        super().__init__()
        self.share = share
        self.random = random

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        kept = (self.random.random(values.shape, np.float32) >= self.share) * np.float32(1 / (1 - self.share))
        return values * torch.from_numpy(kept).to(values.device)


def _adamw(parameters: list[nn.Parameter], rate: float, decay: float) -> Callable[[Tensor], None]:
    """One step on a loss. For heads this small, the optimiser class's bookkeeping costs more than its arithmetic."""
    values = [parameter.data for parameter in parameters]
    means, squares = ([torch.zeros_like(value) for value in values] for _ in range(2))
    steps = [value.new_zeros(()) for value in values]
    settings: dict[str, Any] = {"lr": rate, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": decay}

    def descend(loss: Tensor) -> None:
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, parameters)]
        adamw(values, gradients, means, squares, [], steps, fused=True, amsgrad=False, maximize=False, **settings)

    return descend


@dataclass(kw_only=True, eq=False)
class Head(Model, nn.Module):
    """Trains with AdamW and keeps the epoch that validates best. Subclasses build, prepare and compute logits."""

    hidden: int = 256
    dropout: float = 0.3
    loss: str = "weighted"
    epochs: int = 60
    patience: int = 10
    batch_size: int = 64
    learning_rate: float = 1e-3
    weight_decay: float = 0.01
    reading_size: ClassVar[int] = 1024

    def __post_init__(self) -> None:
        super().__post_init__()
        nn.Module.__init__(self)
        if self.loss not in LOSSES:
            raise InputError(f"no loss {self.loss!r}; {suggest(self.loss, LOSSES)}")
        self.random = np.random.default_rng(self.seed)

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        """Create the layers, and fit any scalers on these training rows."""
        raise NotImplementedError

    def prepare(self, inputs: Inputs) -> Prepared:
        """Do once, for all rows, the work that has no trainable part."""
        raise NotImplementedError

    def linear(self, inputs: int, outputs: int, bias: bool = True) -> nn.Linear:
        layer = nn.Linear(inputs, outputs, bias)
        for parameter in layer.parameters():
            parameter.data = torch.from_numpy(self.random.uniform(-1, 1, parameter.shape) / np.sqrt(inputs)).float()
        return layer

    def perceptron(self, inputs: int) -> nn.Sequential:
        if not self.hidden:
            return nn.Sequential(self.linear(inputs, self.classes))
        return nn.Sequential(
            self.linear(inputs, self.hidden),
            nn.ReLU(),
            Dropout(self.dropout, self.random),
            self.linear(self.hidden, self.classes),
        )

    def criterion(self, targets: Tensor) -> Loss:
        return classification_loss(self.loss, torch.bincount(targets, minlength=self.classes))

    def objective(self, batch: list[Tensor], targets: Tensor, criterion: Loss) -> Tensor:
        return criterion(self(*batch), targets)

    def quality(self, probabilities: np.ndarray, targets: np.ndarray) -> float:
        return macro_f1(targets, probabilities.argmax(1))

    def report(self, *batch: Tensor) -> dict[str, Tensor]:
        return {"probabilities": self(*batch).softmax(-1)}

    def take(self, prepared: Prepared, rows: np.ndarray) -> list[Tensor]:
        index = torch.from_numpy(rows).to(self.device)
        return [
            part.index_select(0, index) if isinstance(part, Tensor) else torch.from_numpy(part[rows]).to(self.device)
            for part in prepared
        ]

    def _read(self, prepared: Prepared, rows: np.ndarray) -> Arrays:
        self.eval()
        with torch.no_grad():
            parts = [self.report(*self.take(prepared, batch)) for batch in chunks(rows, self.reading_size)]
        return {name: torch.cat([part[name] for part in parts]).float().cpu().numpy() for name in parts[0]}

    def fit(self, inputs: Inputs, targets: np.ndarray, split: Split) -> None:
        self.classes = targets.shape[1] if targets.ndim > 1 else int(targets.max()) + 1
        self.build(inputs, split.train)
        self.to(self.device)
        prepared = self.prepare(inputs)
        truth = torch.tensor(targets, device=self.device)
        criterion = self.criterion(truth[split.train])
        trained = [parameter for parameter in self.parameters() if parameter.requires_grad]
        descend = _adamw(trained, self.learning_rate, self.weight_decay)
        batches = math.ceil(len(split.train) / self.batch_size)

        best_quality, best_epoch = -np.inf, 0
        kept = [parameter.data for parameter in trained]
        for epoch in range(self.epochs):
            self.train()
            for rows in np.array_split(self.random.permutation(split.train), batches):
                *batch, wanted = self.take([*prepared, truth], rows)
                descend(self.objective(batch, wanted, criterion))
            probabilities = self._read(prepared, split.validation)["probabilities"]
            quality = self.quality(probabilities, targets[split.validation])
            if quality > best_quality:
                best_quality, best_epoch = quality, epoch
            if quality == best_quality:
                kept = [parameter.detach().clone() for parameter in trained]
            if epoch - best_epoch >= self.patience:
                break
        for parameter, value in zip(trained, kept, strict=True):
            parameter.data = value

    def predict(self, inputs: Inputs, rows: np.ndarray) -> Arrays:
        return self._read(self.prepare(inputs), rows)

    def weights(self) -> Arrays:
        return {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}
