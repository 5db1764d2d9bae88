"""Recognising objects from frozen features, with no boxes: one pooled token against a bag of patches."""

import math
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from minhwa_lib._util.progress import chunks
from minhwa_lib.features.encoders import Grid
from minhwa_lib.features.store import Arrays
from minhwa_lib.models.base import Inputs
from minhwa_lib.models.head import Head, Prepared, Scaler
from minhwa_lib.models.losses import Loss, asymmetric_loss
from minhwa_lib.protocols.metrics import average_precision, pooled

SEEN = 0.5  # the paper's threshold for saying that an object is there


def normalised(tokens: Tensor) -> Tensor:
    """Layer normalisation. Its gain and offset are left to the linear layer that follows."""
    return functional.layer_norm(tokens.float(), tokens.shape[-1:])


def smooth_maximum(logits: Tensor, temperature: float) -> Tensor:
    """The paper's equation 2, over the patch axis."""
    return temperature * (torch.logsumexp(logits / temperature, -2) - math.log(logits.shape[-2]))


@dataclass(kw_only=True, eq=False)
class GlobalDetector(Head):
    """A layer-normalised linear head on the one embedding of a whole example.

    Parameters
    ----------
    focus, margin
        How strongly the asymmetric loss discounts easy negatives, and below what probability it ignores them.

    Examples
    --------
    >>> study.grounding.detect(GlobalDetector(focus=2)).score("micro_ap").value > 0.3
    True
    """

    name: str = field(default="global", compare=False)
    reads: tuple[str, ...] = ("pooled",)
    epochs: int = 60
    patience: int = 6
    batch_size: int = 16
    focus: float = 4.0
    margin: float = 0.05

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        self.whole = self.linear(inputs["pooled"].shape[1], self.classes)

    def prepare(self, inputs: Inputs) -> Prepared:
        return [normalised(torch.tensor(inputs["pooled"], device=self.device).nan_to_num())]

    def forward(self, whole: Tensor, *_: Tensor) -> Tensor:
        return self.whole(whole)

    def criterion(self, targets: Tensor) -> Loss:
        return lambda logits, truth: asymmetric_loss(logits, truth, self.focus, self.margin)

    def quality(self, probabilities: np.ndarray, targets: np.ndarray) -> float:
        one_group = np.zeros(len(targets), int)
        return float(np.nan_to_num(pooled(average_precision(targets, probabilities, one_group, micro=True), one_group)))

    def report(self, *batch: Tensor) -> dict[str, Tensor]:
        return {"probabilities": self(*batch).sigmoid()}


@dataclass(kw_only=True, eq=False)
class TextOracle(GlobalDetector):
    """`GlobalDetector` on caption embeddings. These share one large direction, so they are standardised instead.

    Examples
    --------
    >>> study.grounding.detect(TextOracle()).name.model
    'text_oracle'
    """

    name: str = field(default="text_oracle", compare=False)
    reads: tuple[str, ...] = ("text",)

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        self.whole = self.linear(inputs["text"].shape[1], self.classes)
        self.scaler = Scaler(inputs["text"][rows])

    def prepare(self, inputs: Inputs) -> Prepared:
        return [self.scaler(inputs["text"])]


@dataclass(kw_only=True, eq=False)
class PatchMil(GlobalDetector):
    """Scores every patch, takes a smooth maximum, and mixes that with the pooled score by a weight per class.

    Parameters
    ----------
    temperature
        Of the smooth maximum: near zero, the strongest patch decides. Its other settings are `GlobalDetector`'s.

    Examples
    --------
    >>> study.grounding.detect(PatchMil(temperature=2.0, epochs=2)).name.model
    'patch_mil'
    """

    name: str = field(default="patch_mil", compare=False)
    reads: tuple[str, ...] = ("pooled", "tokens")
    epochs: int = 20
    patience: int = 3
    temperature: float = 0.5
    reading_size: ClassVar[int] = 16

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        super().build(inputs, rows)
        self.patch = self.linear(inputs["tokens"].shape[2], self.classes)
        self.mix = nn.Parameter(torch.zeros(self.classes))

    def prepare(self, inputs: Inputs) -> Prepared:
        return [*super().prepare(inputs), inputs["tokens"]]

    def combine(self, whole: Tensor, patch_logits: Tensor) -> Tensor:
        patches = smooth_maximum(patch_logits, self.temperature)
        return torch.lerp(self.whole(whole), patches, self.mix.sigmoid())

    def forward(self, whole: Tensor, *tokens: Tensor) -> Tensor:
        return self.combine(whole, self.patch(normalised(*tokens)))

    @torch.no_grad()
    def project(self, inputs: Inputs, rows: np.ndarray, grid: Grid) -> Arrays:
        """The evidence for whole paintings: `maps` of logits (paintings, grid, objects), and `probabilities`."""
        prepared = self.prepare(inputs)
        maps = np.empty((len(rows), *grid, self.classes), np.float16)
        probabilities = np.empty((len(rows), self.classes), np.float32)
        for batch in chunks(np.arange(len(rows)), self.reading_size):
            whole, tokens = self.take(prepared, rows[batch])
            logits = self.patch(normalised(tokens))
            maps[batch] = logits.unflatten(1, grid).half().cpu()
            probabilities[batch] = self.combine(whole, logits).sigmoid().cpu()
        return {"maps": maps, "probabilities": probabilities}

    def with_weights(self, weights: Arrays) -> Self:
        """A trained copy."""
        detector = self.changed()
        detector.classes, token_width = weights["patch.weight"].shape
        pooled_width = weights["whole.weight"].shape[1]
        detector.build({"pooled": np.empty((0, pooled_width)), "tokens": np.empty((0, 0, token_width))}, np.empty(0))
        detector.load_state_dict({name: torch.tensor(weights[name]) for name in detector.state_dict()})
        return detector.to(self.device)
