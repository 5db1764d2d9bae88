"""Finding the motifs that go with a trait, without mistaking the luckiest of many pairs for a finding."""

import numpy as np
import pandas as pd

from minhwa_lib.protocols import metrics
from minhwa_lib.protocols.bootstrap import Estimate, bootstrap, renumber
from minhwa_lib.protocols.splits import MIN_WORKS

MOST_PAIRS = 8


def strongest_leads(
    traits: pd.DataFrame, motifs: pd.DataFrame, allowed: np.ndarray, groups: np.ndarray, resamples: int, seed: int
) -> dict[tuple[str, str], Estimate]:
    """For some pairs of a trait and a motif: the motif's share of the works with the trait, less that of the others.

    One half of the works chooses the pairs, among those `allowed`, and the other half measures them. A trait is 1, 0
    or, where it is unknown, NaN.
    """
    halves = np.random.default_rng(seed).permutation(groups.max() + 1) % 2
    choosing = halves[groups] == 0
    candidates = {}
    for row, column in np.argwhere(allowed):
        trait, motif = traits.iloc[:, row].to_numpy(float), motifs.iloc[:, column].to_numpy(float)
        seen, unseen = choosing & np.isfinite(trait), ~choosing & np.isfinite(trait)
        sides = [half & (marks == value) for half in (seen, unseen) for marks in (trait, motif) for value in (1, 0)]
        if min(side.sum() for side in sides) >= MIN_WORKS:
            candidates[row, column] = np.corrcoef(trait[seen], motif[seen])[0, 1]

    leads = {}
    for row, column in sorted(candidates, key=lambda pair: -candidates[pair])[:MOST_PAIRS]:
        trait, motif = traits.iloc[:, row].to_numpy(float), motifs.iloc[:, column].to_numpy(float)
        measured = ~choosing & np.isfinite(trait)
        works = renumber(groups[measured])
        inside, outside = (np.where(trait == value, motif, np.nan)[measured] for value in (1, 0))
        lead = bootstrap(metrics.mean(inside, works), works, metrics.mean(outside, works), resamples, seed)
        leads[traits.columns[row], motifs.columns[column]] = lead
    return leads
