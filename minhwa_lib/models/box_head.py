"""The object maps of models stored in format 1: a ridge on the patch tokens, plus what each name suggests."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.ndimage import gaussian_filter

from minhwa_lib.features.encoders import Grid
from minhwa_lib.models.detector import normalised

SHARPNESS = 2.0


def standard_scores(tokens: np.ndarray, weights: np.ndarray, grid: Grid, layer_norm: bool) -> np.ndarray:
    """Paintings by grid by objects, each map with mean 0 and deviation 1."""
    tensor = torch.from_numpy(tokens)
    scores = (normalised(tensor) if layer_norm else tensor.float()).numpy() @ weights
    scores = (scores - scores.mean(1, keepdims=True)) / np.maximum(scores.std(1, keepdims=True), 1e-9)
    return scores.reshape(len(tokens), *grid, -1)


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
        scores = gaussian_filter((by_box + naming * by_name) / (1 + naming), blur, mode="constant", axes=(1, 2))
        peak = probabilities.clip(1e-6, 1 - 1e-6)[:, None, None]
        return np.log(peak / (1 - peak)) + SHARPNESS * (scores - scores.max((1, 2), keepdims=True))
