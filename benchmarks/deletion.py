"""Deletion curves against Quantus's PixelFlipping, on the same logistic surrogate and the same order."""

import numpy as np
import quantus
import torch

from benchmarks.timing import report, timed
from minhwa_lib.analysis.faithfulness import perturbation_curves
from minhwa_lib.study.deletion import surrogates


class OnStandardTokens(torch.nn.Module):
    """Quantus deletes by writing a constant, so it gets standardised tokens, in which the fill is zero."""

    def __init__(self, surrogate):
        super().__init__()
        self.layers = surrogate.layers

    def forward(self, tokens):
        return self.layers(tokens[:, 0].mean(1))


def main(study):
    task, surrogate = study.design.protocol(), surrogates(study)[0].cpu().eval()
    rows = task.splits[0].test[:32]
    tokens, truth = study.features.tokens[rows], task.truth[rows]
    scores = np.random.default_rng(0).permuted(np.tile(np.arange(tokens.shape[1], dtype=float), (len(rows), 1)), axis=1)
    standard = surrogate.scalers["patches"](tokens).numpy()[:, None]
    metric = quantus.PixelFlipping(
        features_in_step=tokens.shape[2], perturb_baseline=0.0, normalise=False, disable_warnings=True
    )
    attributions = np.broadcast_to(scores[:, None, :, None], standard.shape).astype(np.float32)
    slow, expected = timed(
        lambda: metric(
            OnStandardTokens(surrogate).eval(), standard, truth, attributions, channel_first=True, device="cpu"
        )
    )
    fast, found = timed(lambda: perturbation_curves(surrogate, tokens, truth, {"given": scores}), 3)
    gap = np.abs(found["given"]["deletion"][:, 1:] - np.array(expected)).max()
    report(f"deletion curves, {len(rows)} paintings", fast, slow, f"largest gap {gap:.1e}")
