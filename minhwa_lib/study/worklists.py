"""Lists for a cataloguer to work through. Each is indexed by painting row, most urgent first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from minhwa_lib.analysis.calibration import doubt, fit_temperature, tempered
from minhwa_lib.deploy.prediction import classify
from minhwa_lib.deploy.saved import Saved
from minhwa_lib.models.detector import SEEN
from minhwa_lib.protocols.outcomes import Predictions
from minhwa_lib.study.examples import catalogued
from minhwa_lib.study.grounding import Grounding
from minhwa_lib.study.study import Study


def disputed(found: Predictions) -> pd.DataFrame:
    """Records whose class the out-of-fold model would change."""
    probabilities = tempered(found.probabilities, fit_temperature(found.probabilities, found.truth))
    classes, lead = np.array(found.classes), doubt(probabilities, found.truth)
    table = pd.DataFrame({"catalogued": classes[found.truth], "suggested": classes[found.predicted]}, found.rows)
    table["probability"] = probabilities.max(1)
    table["probability of catalogued"] = probabilities[np.arange(len(lead)), found.truth]
    return table.iloc[np.argsort(-lead, kind="stable")[: (lead > 0).sum()]]


def symbol_mismatches(grounding: Grounding) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Symbols that a record names and the detector does not see, and those that it sees and the record omits."""
    (named, cropped, known), probabilities = catalogued(grounding), grounding.evidence.probabilities
    # A detector has no opinion on an object that it never learnt, and a crop settles the question.
    judged = grounding.scored & (probabilities > 0) & known[:, None] & ~cropped

    def listed(cells: np.ndarray, ascending: bool) -> pd.DataFrame:
        rows, columns = np.nonzero(cells & judged)
        table = pd.DataFrame(
            {"symbol": np.take(grounding.objects, columns), "probability": probabilities[rows, columns].astype(float)},
            rows,
        )
        return table.sort_values("probability", ascending=ascending, kind="stable")

    return listed(named & (probabilities < SEEN), True), listed(~named & named.any(0) & (probabilities >= SEEN), False)


def blank_labels(study: Study, saved: Saved) -> pd.DataFrame:
    """A suggestion for every empty cell of a label that has a model."""
    labels = dict.fromkeys(each.label for each in saved.description.classifiers)
    blanks = {label: blank for label in labels if (blank := study.labels(label) == "").any()}
    if not blanks:
        return pd.DataFrame(columns=["label", "suggested", "probability", "shortlist", "reliability"])
    table = pd.concat({label: classify(saved, study, label)[blank] for label, blank in blanks.items()}, names=["label"])
    return (
        table.reset_index("label")
        .rename(columns={"class": "suggested"})
        .sort_values("probability", ascending=False, kind="stable")
    )


def named_classes(study: Study, names: Sequence[str]) -> pd.DataFrame:
    """A zero-shot choice among class names for every painting. It needs no labels, and is not calibrated."""
    shares = study.zero_shot_probabilities(names).astype(float)
    table = pd.DataFrame({"suggested": np.take(names, shares.argmax(1)), "share": shares.max(1)})
    return table.sort_values("share", ascending=False, kind="stable")


def duplicates(study: Study) -> pd.DataFrame:
    """Two rows for each pair, one under the other."""
    pairs = study.duplicates.sort_values("inliers", ascending=False, kind="stable")
    rows = pairs[["first", "second"]].to_numpy()
    columns = {"pair": np.arange(1, len(pairs) + 1).repeat(2), "same as": study.ids[rows[:, ::-1].ravel()]}
    return pd.DataFrame(columns | {"matching details": pairs["inliers"].to_numpy().repeat(2)}, rows.ravel())
