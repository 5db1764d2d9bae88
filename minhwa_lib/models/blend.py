"""Our classifier, `best`: a ridge blended with zero-shot experts, averaged with a logistic regression."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from minhwa_lib.features.store import Arrays
from minhwa_lib.models.base import Inputs, Model
from minhwa_lib.protocols.splits import Split

BLOCKS = ("image", "canvas", "patches", "text")
MIXING_PENALTY = 1e-3


@dataclass(frozen=True)
class LinearModel:
    """All that a fitted blend comes to. A missing feature counts as its training mean."""

    mean: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    def logits(self, features: np.ndarray) -> np.ndarray:
        return np.nan_to_num(features - self.mean) @ self.weights + self.bias


def join_blocks(inputs: Inputs, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    return np.concatenate([inputs[name][rows] for name in BLOCKS if name in inputs], axis=1)


def ridge(
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray, groups: np.ndarray, penalties: tuple[float, ...]
) -> tuple[np.ndarray, np.ndarray, float]:
    """Weighted ridge coefficients, each row's prediction with its whole group left out, and the penalty those pick."""
    root = np.sqrt(weights, dtype=np.float32)[:, None]
    design, wanted = features * root, (targets * root).astype(np.float32)
    # The smaller Gram matrix gives the same left singular vectors.
    wide = design.shape[0] <= design.shape[1]
    squares, vectors = eigh(design @ design.T if wide else design.T @ design, driver="evd")
    kept = squares > 1e-6 * squares.max(initial=1e-6)
    squares, basis = squares[kept], vectors[:, kept] if wide else design @ (vectors[:, kept] / np.sqrt(squares[kept]))
    projected = basis.T @ wanted
    shared = [rows for rows in pd.Series(groups).groupby(groups).indices.values() if len(rows) > 1]

    def left_out_errors(penalty: float) -> np.ndarray:
        shrunk = basis * (squares / (squares + penalty))
        residuals = wanted - shrunk @ projected
        errors = residuals / (1 - np.einsum("ij,ij->i", shrunk, basis))[:, None]
        for rows in shared:
            errors[rows] = np.linalg.solve(np.eye(len(rows)) - shrunk[rows] @ basis[rows].T, residuals[rows])
        return errors

    errors = {penalty: left_out_errors(penalty) for penalty in penalties}
    penalty = min(errors, key=lambda each: float(np.square(errors[each]).sum()))
    return design.T @ (basis @ (projected / (squares + penalty)[:, None])), targets - errors[penalty] / root, penalty


def _mix(opinions: np.ndarray, wanted: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A non-negative weight per expert and a bias per class, by logistic regression."""
    experts, classes = opinions.shape[2], wanted.shape[1]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(opinions @ values[:experts] + values[experts:], axis=1)
        slopes = (np.exp(logs) - wanted) * weights[:, None]
        gradient = np.r_[np.einsum("nc,nce->e", slopes, opinions), slopes.sum(0)]
        surprise = -weights @ (logs * wanted).sum(1)
        return surprise + MIXING_PENALTY * values @ values, gradient + 2 * MIXING_PENALTY * values

    bounds = [(0, None)] * experts + [(None, None)] * classes
    found = minimize(loss, np.zeros(experts + classes), jac=True, method="L-BFGS-B", bounds=bounds).x
    return found[:experts], found[experts:]


def _logistic(features: np.ndarray, truth: np.ndarray, classes: int, freedom: float) -> tuple[np.ndarray, np.ndarray]:
    """A balanced logistic regression's weights and bias. It errs differently from the ridge in new collections."""
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(C=freedom, class_weight="balanced", max_iter=500).fit(features, truth)
    weights, bias = np.zeros((features.shape[1], classes)), np.full(classes, -20.0)
    # With two classes, scikit-learn keeps only the second one's logit.
    bias[fitted.classes_], stored = 0, fitted.classes_[-len(fitted.coef_) :]
    weights[:, stored], bias[stored] = fitted.coef_.T, fitted.intercept_
    return weights, bias


def _equal_energy(features: np.ndarray, present: np.ndarray, block: np.ndarray) -> np.ndarray:
    """A scale per column that gives every block the same energy, whatever its width and however many rows have it."""
    names, scale = np.unique(block), np.zeros(len(block), np.float32)
    for columns in (block == name for name in names):
        energy = np.square(features[:, columns]).sum() / max(present[:, columns].any(1).sum(), 1)
        scale[columns] = 1 / np.sqrt(len(names) * max(energy, 1e-12))
    return scale


@dataclass(kw_only=True, eq=False)
class Blend(Model):
    """Our recipe, `best`. It reads the captions only if the collection has them.

    Beside its blocks it is given each row's `groups`, and class-name embeddings `prompts/BLOCK` for zero-shot.

    Parameters
    ----------
    penalties
        The ridge's penalties to choose among, by leaving out each training work.
    balance
        A class counts as this power of its size. Full balancing, at 1, over-calls the rare ones.
    logistic_freedom
        Turns the ridge's penalty into the logistic regression's.

    Examples
    --------
    >>> study.classify(Blend(balance=1.0)).score().value > 0.5
    True
    """

    name: str = field(default="best", compare=False)
    reads: tuple[str, ...] = BLOCKS
    penalties: tuple[float, ...] = (0.1, 0.3, 1.0, 3.0)
    balance: float = 0.5
    logistic_freedom: float = 5.0

    def without_captions(self) -> Self:
        reads = tuple(name for name in self.reads if name != "text")
        return self.changed(name=f"{self.name}_without_captions", reads=reads)

    def fit(self, inputs: Inputs, targets: np.ndarray, split: Split) -> None:
        classes = int(targets.max()) + 1
        rows = np.union1d(split.train, split.validation)
        features, truth = join_blocks(inputs, rows), targets[rows]
        wanted = np.eye(classes)[truth]
        weights = np.bincount(truth)[truth] ** -float(self.balance)
        weights /= weights.mean()

        present = ~np.isnan(features)
        mean = (weights @ np.nan_to_num(features) / np.maximum(weights @ present, 1e-9)).astype(np.float32)
        features = np.nan_to_num(features - mean)
        names = [name for name in BLOCKS if name in inputs]
        block = np.repeat(names, [inputs[name].shape[1] for name in names])
        scale = _equal_energy(features, present, block)
        scaled = features * scale

        centred = wanted - weights @ wanted / len(rows)
        coefficients, opinion, penalty = ridge(scaled, centred, weights, inputs["groups"][rows], self.penalties)
        experts = [(coefficients * scale[:, None], opinion)]
        for name in (name for name in names if f"prompts/{name}" in inputs):
            prompts = inputs[f"prompts/{name}"]
            coefficients = np.zeros((len(block), classes), np.float32)
            coefficients[block == name] = (prompts - prompts.mean(0)).T
            experts.append((coefficients, features @ coefficients))

        all_coefficients, opinions = (np.stack(part, 2) for part in zip(*experts, strict=True))
        spread = np.maximum(opinions.std((0, 1)), 1e-6)
        trust, bias = _mix(opinions / spread, wanted, weights / len(rows))
        second_weights, second_bias = _logistic(scaled, truth, classes, self.logistic_freedom / penalty)
        averaged = (all_coefficients @ (trust / spread) + second_weights * scale[:, None]) / 2
        self.linear = LinearModel(mean, averaged.astype(np.float32), ((bias + second_bias) / 2).astype(np.float32))

    def predict(self, inputs: Inputs, rows: np.ndarray) -> Arrays:
        return {"probabilities": softmax(self.linear.logits(join_blocks(inputs, rows)), axis=1)}
