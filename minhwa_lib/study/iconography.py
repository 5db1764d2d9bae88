"""Which symbols go with which class, and paintings to show it on. A rule picks them, never how well they came out."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from minhwa_lib._util.errors import UnsupportedError
from minhwa_lib.analysis.profiles import class_profiles, mantel, pair_matrices, top_by_lift
from minhwa_lib.models.detector import SEEN
from minhwa_lib.protocols.bootstrap import Estimate
from minhwa_lib.protocols.outcomes import Name, Predictions
from minhwa_lib.study.study import Study

MOST_SHOWN = 16


class Resemblance(NamedTuple):
    """For each pair of classes, how often they are `confused` and how `alike` their objects are, by its `origin`."""

    name: Name
    confused: np.ndarray
    alike: np.ndarray
    origin: str
    spearman: Estimate
    partial_spearman: Estimate


class Iconography:
    """The symbols of a collection, as its catalogue names them and as the detector sees them.

    Parameters
    ----------
    study
        Each method says what it needs of the collection.

    Examples
    --------
    >>> Iconography(study).lifts().columns.tolist()
    ['genre', 'Top objects', 'Top motifs']
    """

    def __init__(self, study: Study) -> None:
        self._study, self._showable = study, study.design.disclosure.showable

    def typical(self) -> pd.Series:
        """The showable painting nearest the mean of each of the largest classes; without labels, the first few."""
        study = self._study
        if study.lacks("P1"):
            return pd.Series("", np.flatnonzero(self._showable)[:MOST_SHOWN])
        canvas, typical = study.features.canvas, {}
        for name in study.design.protocol().classes[:MOST_SHOWN]:
            members = study.design.labels() == name
            rows = np.flatnonzero(members & self._showable)
            if len(rows):
                typical[rows[(canvas[rows] @ canvas[members].mean(0)).argmax()]] = name
        return pd.Series(list(typical.values()), np.array(list(typical), int), dtype=str)

    def profile(self) -> pd.DataFrame:
        """Classes by the commonest objects: the detector's mean evidence."""
        study = self._study
        study.require("P1")
        evidence = study.grounding.evidence
        common = np.argsort(-study.grounding.bags.truth.sum(0), kind="stable")[:MOST_SHOWN]
        names = np.take(evidence.objects, common).tolist()
        profile = class_profiles(evidence.probabilities[:, common], names, study.design.labels())
        return profile.loc[study.design.protocol().classes]

    def _listed(self, vocabulary: str) -> tuple[np.ndarray, list[str], np.ndarray]:
        """For the works that have a list: which of the common terms they name, those terms, and their classes."""
        design = self._study.design
        terms = design.inventory(vocabulary)
        common = terms.frequent(range(len(design.corpus)))
        return terms.matrix(common)[terms.known], np.take(terms.names, common).tolist(), design.labels()[terms.known]

    def lifts(self) -> pd.DataFrame:
        """The terms that each class names unusually often."""
        study = self._study
        study.require("inventory")
        lifts = {f"Top {name}": top_by_lift(*self._listed(name)) for name in study.design.telling_inventories}
        return pd.DataFrame(lifts).rename_axis(study.target).reset_index()

    def worked_example(self, most: int = 10) -> tuple[int, pd.DataFrame]:
        """The painting that names the most known objects, and each object named or seen in it, by its column."""
        grounding = self._study.grounding
        evidence = grounding.evidence
        judged = self._showable[:, None] & (evidence.probabilities > 0)  # a fold may never have learnt an object
        named = (grounding.listed if (grounding.listed & judged).any() else grounding.cropped) & judged
        if not named.any():
            raise UnsupportedError("No painting that can be shown names an object that the detector knows.")
        row = int(named.sum(1).argmax())
        table = pd.DataFrame({"Object": evidence.objects, "Probability": evidence.probabilities[row].astype(float)})
        seen = table["Probability"] >= SEEN
        agreed = table[named[row] & seen].assign(Reading="named and seen")
        unseen = table[named[row] & ~seen].assign(Reading="named, but not seen")
        unnamed = table[~named[row] & seen].assign(Reading="seen, but not named")
        likeliest = pd.concat([agreed, unseen]).nlargest(most, "Probability")
        return row, pd.concat([likeliest, unnamed.nlargest(4, "Probability")])

    def resemblance(self, found: Predictions) -> Resemblance:
        """Are classes with similar objects confused more? The objects are the catalogue's, or else the detector's."""
        design, evidence = self._study.design, self._study.grounding.evidence
        if self._study.lacks("inventory"):
            origin, profiles = "detector", class_profiles(evidence.probabilities, evidence.objects, design.labels())
        else:
            origin, profiles = "catalogue", class_profiles(*self._listed(design.telling_inventories[0]))
        confused, alike, sizes = pair_matrices(found.confusion(), profiles, pd.Series(design.labels()).value_counts())
        plain = mantel(confused, alike, seed=design.seed)
        if np.isnan(plain.value):
            raise UnsupportedError("The test needs four classes with objects, and some mistakes.")
        pairs = np.triu_indices(len(alike), 1)
        partial = mantel(confused, alike, sizes, seed=design.seed)
        name = found.name._replace(model="confusion")
        return Resemblance(name, confused[pairs], alike[pairs], origin, plain, partial)
