"""Deletion and insertion of patch tokens, against a surrogate that reads their mean."""

from collections.abc import Mapping
from typing import cast

import numpy as np
import torch
from torch import Tensor

from minhwa_lib.analysis.box_agreement import flat
from minhwa_lib.features.store import Arrays
from minhwa_lib.models.fusion import Concatenation

TOP_SHARE = 0.1


def contributions(surrogate: Concatenation, tokens: np.ndarray) -> tuple[Tensor, Tensor]:
    """What each patch adds to the surrogate's first layer, and that layer's output with every patch deleted.

    A deleted token is replaced by the training mean, which standardises to zero. The first layer is linear in the
    mean token, so any set of patches is scored exactly by adding up their contributions.
    """
    first, (scaler,) = cast(torch.nn.Linear, surrogate.layers[0]), surrogate.scalers.values()
    with torch.no_grad():
        return scaler(tokens) @ first.weight.T / tokens.shape[1], first.bias.detach()


def saliency(surrogate: Concatenation, added: Tensor, empty: Tensor, classes: Tensor) -> Tensor:
    """Gradient x (token - fill). The gradient alone is the same at every patch of a mean."""
    full = (empty + added.sum(1)).requires_grad_()
    with torch.enable_grad():
        logits = surrogate.layers[1:](full)
        # The log-odds have the probability's gradient direction, and do not saturate.
        rivals = logits.scatter(1, classes[:, None], -torch.inf).logsumexp(1)
        (gradient,) = torch.autograd.grad((logits.gather(1, classes[:, None])[:, 0] - rivals).sum(), full)
    return (added * gradient[:, None]).sum(2)


@torch.no_grad()
def perturbation_curves(
    surrogate: Concatenation, tokens: np.ndarray, truth: np.ndarray, orderings: Mapping[str, np.ndarray]
) -> dict[str, Arrays]:
    """The true class's probability as patches go or arrive, highest score first, for each ordering and `gradient`."""
    added, empty = contributions(surrogate.eval(), tokens)
    classes, paintings = torch.tensor(truth, device=added.device), torch.arange(len(truth), device=added.device)
    scores = {name: torch.tensor(maps).to(added).flatten(1) for name, maps in orderings.items()}
    scores["gradient"] = saliency(surrogate, added, empty, classes)

    def probability(first_layer: Tensor) -> np.ndarray:
        return surrogate.layers[1:](first_layer).softmax(2)[paintings, :, classes].cpu().numpy()

    curves = {}
    for name, score in scores.items():
        moved = added[paintings[:, None], score.argsort(dim=1, descending=True, stable=True)].cumsum(1)
        moved = torch.nn.functional.pad(moved, (0, 0, 1, 0))
        deletion, insertion = probability(empty + moved[:, -1:] - moved), probability(empty + moved)
        step = 1 / tokens.shape[1]
        curves[name] = {
            "deletion": deletion,
            "insertion": insertion,
            "deletion_auc": np.trapezoid(deletion, dx=step),
            "insertion_auc": np.trapezoid(insertion, dx=step),
            "top_tenth": insertion[:, round(TOP_SHARE / step)],
        }
    return curves


def keep_lowest(maps: np.ndarray, removed: float) -> np.ndarray:
    """True for the patches that remain once the highest-scoring share of each map is removed."""
    scores = flat(maps)
    ranks = np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1)
    return (ranks >= round(removed * scores.shape[1])).reshape(maps.shape)
