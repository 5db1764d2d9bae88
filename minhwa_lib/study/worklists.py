"""Lists for a cataloguer to work through. Each is indexed by painting row, most urgent first."""

import numpy as np
import pandas as pd

from minhwa_lib._util.errors import UnsupportedError
from minhwa_lib.analysis.calibration import doubt, fit_temperature, tempered
from minhwa_lib.protocols.outcomes import Predictions
from minhwa_lib.study.study import Study

REAL_DISPUTE = 2  # how many times likelier than the catalogued class another must be


def disputed(found: Predictions) -> pd.DataFrame:
    """Records whose class an out-of-fold model would change."""
    probabilities = tempered(found.probabilities, fit_temperature(found.probabilities, found.truth))
    classes, lead = np.array(found.classes), doubt(probabilities, found.truth)
    table = pd.DataFrame({"catalogued": classes[found.truth], "suggested": classes[found.predicted]}, found.rows)
    table["probability"] = probabilities.max(1)
    table["probability of catalogued"] = probabilities[np.arange(len(lead)), found.truth]
    return table.iloc[np.argsort(-lead, kind="stable")[: (lead > 0).sum()]]


class Worklists:
    """The curator's lists.

    Parameters
    ----------
    study
        Each method says what it needs of the collection.

    Examples
    --------
    >>> Worklists(study).named_classes("fish; mountain").columns.tolist()
    ['suggested', 'share']
    """

    def __init__(self, study: Study) -> None:
        self._study = study

    def disputed(self) -> pd.DataFrame:
        """For every label that can be tested, the records on which the model clearly prefers another class."""
        study = self._study
        labels = [label for label in study.corpus.labels if not study.lacks("P1", label=label)] or [study.target]
        table = pd.concat(disputed(study.classify("best", label)).assign(label=label) for label in labels)
        odds = (table["probability"] / table["probability of catalogued"]).to_numpy()
        clearest_first = np.argsort(-odds, kind="stable")[: (odds >= REAL_DISPUTE).sum()]
        return self.unanswered(table.iloc[clearest_first])

    def unanswered(self, table: pd.DataFrame) -> pd.DataFrame:
        """A list with a column `label`, less the cells that were settled at the desk."""
        answered = self._study.corpus.answered_labels()
        return table.loc[
            np.array([cell not in answered for cell in zip(table.index, table["label"], strict=True)], bool)
        ]

    def _symbols(self, seen: bool) -> pd.DataFrame:
        """Only for motifs that some record lists. A crop settles the question, and so does the desk."""
        motifs = self._study.motifs
        if not motifs.listed.any():
            self._study.require("inventory")
        judged = motifs.has_a_list[:, None] & motifs.in_use & ~motifs.cropped & ~motifs.confirmed
        judged &= ~(motifs.refused & seen)
        rows, columns = np.nonzero(judged & (motifs.likely == seen) & (motifs.listed != seen))
        table = pd.DataFrame({"symbol": np.take(motifs.names, columns)}, rows)
        table["probability"] = motifs.scores[rows, columns].astype(float)
        return table.sort_values("probability", ascending=not seen, kind="stable")

    def named_not_seen(self) -> pd.DataFrame:
        return self._symbols(seen=False)

    def seen_not_named(self) -> pd.DataFrame:
        return self._symbols(seen=True)

    def named_classes(self, classes: str) -> pd.DataFrame:
        """A zero-shot choice among class names for every painting. It needs no labels, and is not calibrated."""
        names = list(dict.fromkeys(name.strip() for name in classes.split(";") if name.strip()))
        if len(names) < 2:
            raise UnsupportedError(
                'To sort the paintings by class names of your own, build with `-p classes "tiger; peony; landscape"`.'
            )
        shares = self._study.features.name_matches(names).astype(float)
        table = pd.DataFrame({"suggested": np.take(names, shares.argmax(1)), "share": shares.max(1)})
        return table.sort_values("share", ascending=False, kind="stable")

    def duplicates(self) -> pd.DataFrame:
        """Two rows for each showable pair, one under the other."""
        design, pairs = self._study.design, self._study.duplicates
        showable = design.disclosure.showable
        pairs = pairs[showable[pairs["first"]] & showable[pairs["second"]]]
        pairs = pairs.sort_values("inliers", ascending=False, kind="stable")
        rows = pairs[["first", "second"]].to_numpy()
        columns = {
            "pair": np.arange(1, len(pairs) + 1).repeat(2),
            "same as": design.ids[rows[:, ::-1].ravel()],
            "matching details": pairs["inliers"].to_numpy().repeat(2),
        }
        return pd.DataFrame(columns, rows.ravel())
