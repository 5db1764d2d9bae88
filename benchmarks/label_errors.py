"""Flip 5% of the labels, and count how many head the disputed list, beside cleanlab on the same probabilities."""

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues

from minhwa_lib.models.blend import Blend
from minhwa_lib.models.validation import out_of_fold
from minhwa_lib.protocols.outcomes import Name, Predictions
from minhwa_lib.study.worklists import disputed


def trial(study, seed):
    task, random = study.design.protocol(), np.random.default_rng(seed)
    labelled, classes, noisy = np.flatnonzero(task.truth >= 0), len(task.classes), task.truth.copy()
    flipped = random.choice(labelled, round(0.05 * len(labelled)), replace=False)
    noisy[flipped] = (noisy[flipped] + random.integers(1, classes, len(flipped))) % classes
    values = out_of_fold(Blend(), [(study.fits.inputs(Blend()), noisy)] * len(task.splits), task.splits)
    values["truth"] = noisy[values["rows"]]
    found = study.fits.outcome(Predictions, Name(study.target, "P1", "best"), values, classes=task.classes)
    rankings = {"minhwa": disputed(found).index}
    for method in ("self_confidence", "normalized_margin"):
        issues = find_label_issues(found.truth, found.probabilities, return_indices_ranked_by=method, n_jobs=1)
        rankings[f"cleanlab, {method}"] = found.rows[issues]
    tops = (25, len(flipped))
    return pd.DataFrame(
        {name: {top: np.isin(rows[:top], flipped).mean() for top in tops} for name, rows in rankings.items()}
    )


def main(study):
    precision = sum(trial(study, seed) for seed in range(5)) / 5
    print(precision.rename_axis("Precision of the top").round(3).to_string())
