"""Recognising objects from frozen SigLIP2 features, with no boxes: one pooled token against a bag of patches."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from minhwa_lib._util.progress import chunks
from minhwa_lib.models.head import Head, Prepared, Scaler
from minhwa_lib.models.losses import Loss, asymmetric_loss
from minhwa_lib.models.validation import Inputs
from minhwa_lib.protocols.metrics import average_precision, pooled
from minhwa_lib.protocols.splits import Split


@dataclass(frozen=True)
class MilSettings:
    temperature: float = 0.5
    focus: float = 4.0
    margin: float = 0.05


PAPER_SETTINGS = MilSettings()
SEEN = 0.5  # the paper's threshold for saying that an object is there


def normalised(tokens: Tensor) -> Tensor:
    """Layer normalisation. Its gain and offset are left to the linear layer that follows."""
    return functional.layer_norm(tokens.float(), tokens.shape[-1:])


def smooth_maximum(logits: Tensor, temperature: float) -> Tensor:
    """The paper's equation 2, over the patch axis."""
    return temperature * (torch.logsumexp(logits / temperature, -2) - math.log(logits.shape[-2]))


class GlobalDetector(Head):
    """A layer-normalised linear head on the `pooled` embedding."""

    epochs = 60
    patience = 6
    batch_size = 16

    def __init__(
        self, classes: int = 0, seed: int = 0, device: str = "cpu", settings: MilSettings = PAPER_SETTINGS
    ) -> None:
        super().__init__(classes, seed, device)
        self.settings = settings

    def fit(self, inputs: Inputs, targets: np.ndarray, split: Split) -> None:
        self.classes = targets.shape[1]  # each fold has its own vocabulary
        super().fit(inputs, targets, split)

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        self.whole = self.linear(inputs["pooled"].shape[1], self.classes)

    def prepare(self, inputs: Inputs) -> Prepared:
        return [normalised(torch.tensor(inputs["pooled"], device=self.device).nan_to_num())]

    def forward(self, whole: Tensor, *_: Tensor) -> Tensor:
        return self.whole(whole)

    def criterion(self, targets: Tensor) -> Loss:
        return lambda logits, truth: asymmetric_loss(logits, truth, self.settings.focus, self.settings.margin)

    def quality(self, probabilities: np.ndarray, targets: np.ndarray) -> float:
        one_group = np.zeros(len(targets), int)
        return float(np.nan_to_num(pooled(average_precision(targets, probabilities, one_group, micro=True), one_group)))

    def report(self, *batch: Tensor) -> dict[str, Tensor]:
        return {"probabilities": self(*batch).sigmoid()}


class TextOracle(GlobalDetector):
    """The same head on caption embeddings. These share one large direction, so they are standardised instead."""

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        super().build(inputs, rows)
        self.scaler = Scaler(inputs["pooled"][rows])

    def prepare(self, inputs: Inputs) -> Prepared:
        return [self.scaler(inputs["pooled"])]


class PatchMil(GlobalDetector):
    """Scores every patch, takes a smooth maximum, and mixes that with the pooled score by a weight per class."""

    epochs = 20
    patience = 3
    reading_size = 16

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        super().build(inputs, rows)
        self.patch = self.linear(inputs["tokens"].shape[2], self.classes)
        self.mix = nn.Parameter(torch.zeros(self.classes))

    def prepare(self, inputs: Inputs) -> Prepared:
        return [*super().prepare(inputs), inputs["tokens"]]

    def combine(self, whole: Tensor, patch_logits: Tensor) -> Tensor:
        patches = smooth_maximum(patch_logits, self.settings.temperature)
        return torch.lerp(self.whole(whole), patches, self.mix.sigmoid())

    def forward(self, whole: Tensor, *tokens: Tensor) -> Tensor:
        return self.combine(whole, self.patch(normalised(*tokens)))

    @torch.no_grad()
    def project(self, inputs: Inputs, rows: np.ndarray) -> dict[str, np.ndarray]:
        """The evidence for whole paintings: `maps` of logits (rows by patches by objects), and `probabilities`."""
        prepared = self.prepare(inputs)
        maps = np.empty((len(rows), inputs["tokens"].shape[1], self.classes), np.float16)
        probabilities = np.empty((len(rows), self.classes), np.float32)
        for batch in chunks(np.arange(len(rows)), self.reading_size):
            whole, tokens = self.take(prepared, rows[batch])
            logits = self.patch(normalised(tokens))
            maps[batch], probabilities[batch] = logits.half().cpu(), self.combine(whole, logits).sigmoid().cpu()
        return {"maps": maps, "probabilities": probabilities}

    @classmethod
    def from_weights(cls, weights: Inputs, device: str = "cpu") -> "PatchMil":
        detector = cls(device=device)
        detector.classes, width = weights["patch.weight"].shape
        detector.build({"pooled": np.empty((0, width)), "tokens": np.empty((0, 0, width))}, np.empty(0, int))
        detector.load_state_dict({name: torch.tensor(weights[name]) for name in detector.state_dict()})
        return detector.to(device)
