"""Our object maps, `best`: a ridge head taught by boxes on whole paintings, plus what each object's name suggests."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
import torch
from scipy.linalg import solve
from scipy.ndimage import gaussian_filter

from minhwa_lib.features.encoders import Grid
from minhwa_lib.models.detector import normalised

SHARPNESS = 2.0


class Moments(NamedTuple):
    """What a ridge needs of some paintings. Moments of different paintings add up."""

    gram: np.ndarray
    cross: np.ndarray


def moments(tokens: np.ndarray, masks: np.ndarray) -> Moments:
    """Each painting is centred, so the head learns where in a painting an object is, not which paintings have it."""
    features = normalised(torch.from_numpy(tokens)).numpy()
    features = (features - features.mean(1, keepdims=True)).reshape(-1, features.shape[2])
    return Moments(features.T @ features, features.T @ masks.reshape(len(features), -1))


def total(parts: Iterable[Moments]) -> Moments:
    return reduce(lambda first, second: Moments(first.gram + second.gram, first.cross + second.cross), parts)


def teach(parts: list[Moments], penalty: float) -> np.ndarray:
    """Weights from tokens to masks. The penalty is relative to the tokens' mean variance."""
    gram, cross = total(parts)
    ridge = penalty * np.trace(gram) / len(gram) * np.eye(len(gram), dtype=np.float32)
    return solve(gram + ridge, cross, assume_a="pos")


def standard_scores(tokens: np.ndarray, weights: np.ndarray, grid: Grid, layer_norm: bool) -> np.ndarray:
    """Paintings by grid by objects, each map with mean 0 and deviation 1."""
    tensor = torch.from_numpy(tokens)
    scores = (normalised(tensor) if layer_norm else tensor.float()).numpy() @ weights
    scores = (scores - scores.mean(1, keepdims=True)) / np.maximum(scores.std(1, keepdims=True), 1e-9)
    return scores.reshape(len(tokens), *grid, -1)


def blurred(maps: np.ndarray, sigma: float) -> np.ndarray:
    """Smooth over the grid. Beyond the edge lies a map's mean, zero."""
    return gaussian_filter(maps, sigma, mode="constant", axes=(1, 2))


@dataclass(frozen=True)
class BoxHead:
    """`taught` and `named` map tokens to objects; `settings` holds the weight of the second, and the blur."""

    taught: np.ndarray
    named: np.ndarray
    settings: np.ndarray

    def maps(self, tokens: np.ndarray, probabilities: np.ndarray, grid: Grid) -> np.ndarray:
        """Logits that peak at each object's probability: the head says where an object is, not whether it is there."""
        naming, blur = self.settings.tolist()
        by_box = standard_scores(tokens, self.taught, grid, layer_norm=True)
        by_name = standard_scores(tokens, self.named, grid, layer_norm=False)
        scores = blurred((by_box + naming * by_name) / (1 + naming), blur)
        peak = probabilities.clip(1e-6, 1 - 1e-6)[:, None, None]
        return np.log(peak / (1 - peak)) + SHARPNESS * (scores - scores.max((1, 2), keepdims=True))
