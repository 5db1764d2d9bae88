"""Scoring clusters against known painters. The intervals cover the seeds of the method, not the choice of works."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
from scipy import stats
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from minhwa_lib.features.store import Arrays
from minhwa_lib.protocols.bootstrap import Estimate
from minhwa_lib.protocols.outcomes import Name


def commonest(truth: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """For each work, the commonest class in its cluster. A tie goes to the first class."""
    winners = np.unique(truth)[contingency_matrix(truth, clusters, sparse=True).argmax(0)]
    return np.ravel(winners)[np.unique(clusters, return_inverse=True)[1]]


def purity(truth: np.ndarray, clusters: np.ndarray) -> float:
    return float(np.mean(commonest(truth, clusters) == truth))


MEASURES: dict[str, Callable[[np.ndarray, np.ndarray], float]] = {
    "purity": purity,
    "ari": adjusted_rand_score,
    "nmi": normalized_mutual_info_score,
    "ami": adjusted_mutual_info_score,
}


def over_seeds(values: np.ndarray, difference: bool = False) -> Estimate:
    """The mean of one value per seed, with Student's interval and, for a paired difference, his test."""
    count, mean = len(values), float(np.mean(values))
    if count < 2:
        return Estimate(mean, n=count)
    spread, student = float(np.std(values, ddof=1)), stats.t(count - 1)
    error = spread / count**0.5
    arm = float(student.ppf(0.975)) * error
    p = float(2 * student.sf(abs(mean) / error)) if error else float(mean == 0)
    return Estimate(mean, mean - arm, mean + arm, spread, p if difference else np.nan, count)


@dataclass(frozen=True)
class Clusterings:
    """One method's result under several seeds.

    Attributes
    ----------
    truth
        Each work's class, or -1 if that is unknown.
    values
        Arrays of seeds by works. In `clusters`, -1 marks a work that was dropped.
    """

    name: Name
    truth: np.ndarray
    values: Arrays = field(repr=False)
    default_metric: ClassVar[str] = "ari"

    def by_seed(self, metric: str = "") -> np.ndarray:
        """`coverage` is the share of works that are scored."""
        clusters = self.values["clusters"]
        scored = (clusters >= 0) & (self.truth >= 0)
        if metric == "coverage":
            return scored.mean(1)
        measure = MEASURES[metric or self.default_metric]
        return np.array([measure(self.truth[kept], each[kept]) for each, kept in zip(clusters, scored, strict=True)])

    def score(self, metric: str = "") -> Estimate:
        return over_seeds(self.by_seed(metric))

    @property
    def purity(self) -> float:
        return self.score("purity").value

    def minus(self, other: Self, metric: str = "") -> Estimate:
        """The paired difference, over the seeds that both have."""
        ours, theirs = self.by_seed(metric), other.by_seed(metric)
        return over_seeds(ours[: len(theirs)] - theirs[: len(ours)], difference=True)

    def by_class(self) -> np.ndarray:
        """For each class, the share of its works in clusters that it leads. Weighted by size, these give purity."""
        right = np.mean([commonest(self.truth, each) == self.truth for each in self.values["clusters"]], axis=0)
        return np.bincount(self.truth, right) / np.bincount(self.truth)

    def stage(self, key: str, variant: str) -> Self:
        """Another of the method's assignments, as a result of its own."""
        return replace(self, name=self.name._replace(variant=variant), values={"clusters": self.values[key]})

    def against(self, labels: np.ndarray, variant: str) -> Self:
        """The same clusters, scored against other labels. An empty label is unknown."""
        truth = np.where(labels == "", -1, np.unique(labels, return_inverse=True)[1])
        return replace(self, name=self.name._replace(variant=variant), truth=truth)

    def chance(self) -> Self:
        """Clusters of the same sizes, filled at random from the same works."""
        shuffled, random = self.values["clusters"].copy(), np.random.default_rng(0)
        for each in shuffled:
            each[each >= 0] = random.permutation(each[each >= 0])
        return replace(self, name=self.name._replace(model="chance"), values={"clusters": shuffled})
