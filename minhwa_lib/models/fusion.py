"""The paper's classifiers. Each ends in the same head: standardisation, then two layers with dropout."""

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn

from minhwa_lib.features.store import Arrays
from minhwa_lib.models.base import Inputs, Model
from minhwa_lib.models.head import Head, Prepared, Scaler
from minhwa_lib.protocols.splits import Split


@dataclass(kw_only=True, eq=False)
class Concatenation(Head):
    """Joins its inputs end to end.

    Parameters
    ----------
    hidden
        Units in the hidden layer. With none, it is a logistic head.
    dropout
        The share of them that each training step drops.
    loss
        `weighted` (by inverse frequency), `plain`, `focal` or `class_balanced`.
    epochs, patience
        The most passes, and how many to wait for a better validation score.
    batch_size, learning_rate, weight_decay
        AdamW's settings.

    Examples
    --------
    >>> study.classify(Concatenation(hidden=64, loss="focal")).score().value > 0.5
    True
    """

    name: str = field(default="concat", compare=False)
    reads: tuple[str, ...] = ("image", "text")

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        self.scalers = nn.ModuleDict({name: Scaler(values[rows]) for name, values in inputs.items()})
        self.layers = self.perceptron(sum(values.shape[1] for values in inputs.values()))

    def prepare(self, inputs: Inputs) -> Prepared:
        return [torch.cat([scaler(inputs[name]) for name, scaler in self.scalers.items()], 1)]

    def forward(self, joined: Tensor) -> Tensor:
        return self.layers(joined)


@dataclass(kw_only=True, eq=False)
class ImageOnly(Concatenation):
    """The head on CLIP's embedding alone. It has the settings of `Concatenation`.

    Examples
    --------
    >>> study.classify(ImageOnly()).name.model
    'image'
    """

    name: str = field(default="image", compare=False)
    reads: tuple[str, ...] = ("image",)


@dataclass(kw_only=True, eq=False)
class TextOnly(Concatenation):
    """The head on the mean of the caption fields alone. It has the settings of `Concatenation`.

    Examples
    --------
    >>> study.classify(TextOnly()).name.model
    'text'
    """

    name: str = field(default="text", compare=False)
    reads: tuple[str, ...] = ("text",)


@dataclass(kw_only=True, eq=False)
class TextGate(Concatenation):
    """`Concatenation` in which each painting scales its own text by a learned gate between 0 and 1.

    Examples
    --------
    >>> 0 < study.classify(TextGate()).score("gate").value < 1
    True
    """

    name: str = field(default="text_gate", compare=False)

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        super().build({name: inputs[name] for name in ("image", "text")}, rows)
        self.widths = [inputs["image"].shape[1], inputs["text"].shape[1]]
        self.gate = self.linear(sum(self.widths), 1)

    def forward(self, joined: Tensor) -> Tensor:
        image, text = joined.split(self.widths, 1)
        return self.layers(torch.cat([image, self.gate(joined).sigmoid() * text], 1))

    def report(self, *batch: Tensor) -> dict[str, Tensor]:
        return super().report(*batch) | {"gate": self.gate(*batch).sigmoid()[:, 0]}


@dataclass(kw_only=True, eq=False)
class CrossAttention(Head):
    """The image queries the caption fields (the paper's equation 1). Absent fields get no attention.

    Parameters
    ----------
    width
        Of the queries and keys. The values are twice as wide. Its other settings are those of `Concatenation`.

    Examples
    --------
    >>> study.classify(CrossAttention(width=32)).values["attention"].shape
    (90, 2)
    """

    name: str = field(default="cross_attention", compare=False)
    reads: tuple[str, ...] = ("image", "fields")
    width: int = 128

    def build(self, inputs: Inputs, rows: np.ndarray) -> None:
        image_width, text_width = inputs["image"].shape[1], inputs["fields"].shape[2]
        self.image_scaler = Scaler(inputs["image"][rows])
        self.field_scaler = Scaler(inputs["fields"][rows])
        self.query = self.linear(image_width, self.width, bias=False)
        self.key = self.linear(text_width, self.width, bias=False)
        self.value = self.linear(text_width, 2 * self.width, bias=False)
        self.layers = self.perceptron(image_width + 2 * self.width)

    def prepare(self, inputs: Inputs) -> Prepared:
        present = torch.tensor(~np.isnan(inputs["fields"]).all(2), device=self.device)
        return [self.image_scaler(inputs["image"]), self.field_scaler(inputs["fields"]), present]

    def attention(self, image: Tensor, fields: Tensor, present: Tensor) -> Tensor:
        # (Wq q)'(Wk t) = (Wk' Wq q)' t, which projects one query instead of every field.
        scores = (fields * (self.query(image) @ self.key.weight)[:, None]).sum(2) / self.width**0.5
        return scores.masked_fill(~present, -1e4).softmax(1) * present

    def forward(self, image: Tensor, fields: Tensor, present: Tensor) -> Tensor:
        summary = self.value((self.attention(image, fields, present)[..., None] * fields).sum(1))
        return self.layers(torch.cat([image, summary], 1))

    def report(self, *batch: Tensor) -> dict[str, Tensor]:
        return super().report(*batch) | {"attention": self.attention(*batch)}


@dataclass(kw_only=True, eq=False)
class ZeroShot(Model):
    """The encoder's own choice among the class names, with no training.

    Examples
    --------
    >>> study.classify(ZeroShot()).probabilities.shape
    (90, 4)
    """

    name: str = field(default="zero_shot", compare=False)
    reads: tuple[str, ...] = ("name_matches",)

    def fit(self, inputs: Inputs, targets: np.ndarray, split: Split) -> None:
        """There is nothing to learn."""

    def predict(self, inputs: Inputs, rows: np.ndarray) -> Arrays:
        return {"probabilities": inputs["name_matches"][rows]}
