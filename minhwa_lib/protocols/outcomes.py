"""Out-of-fold results, and the two things done with them: a score, and a paired difference."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix

from minhwa_lib.protocols import metrics
from minhwa_lib.protocols.bootstrap import RESAMPLES, Estimate, Statistic, bootstrap, renumber


class Name(NamedTuple):
    """What a result is filed under in metrics.csv."""

    label: str
    protocol: str
    model: str
    variant: str = ""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """One result per item, from a model that never saw the item's group.

    Attributes
    ----------
    rows
        The items' positions in their table, ascending.
    informed
        False where the model had nothing to read, such as a text model on a work without a caption.
    """

    name: Name
    rows: np.ndarray
    folds: np.ndarray
    groups: np.ndarray
    informed: np.ndarray
    values: dict[str, np.ndarray] = field(repr=False)
    resamples: int = RESAMPLES
    seed: int = 0
    default_metric: ClassVar[str] = ""

    def statistic(self, metric: str, groups: np.ndarray) -> Statistic:
        """By default, the mean of the values of that name."""
        return metrics.mean(self.values[metric], groups)

    def where(self, keep: np.ndarray) -> Self:
        arrays = {name: getattr(self, name)[keep] for name in ("rows", "folds", "groups", "informed")}
        return replace(self, values={name: array[keep] for name, array in self.values.items()}, **arrays)

    def called(self, **parts: str) -> Self:
        return replace(self, name=self.name._replace(**parts))

    def as_one_fold(self) -> Self:
        return replace(self, folds=np.zeros_like(self.folds))

    def on_the_works_of(self, other: "Outcome") -> Self:
        return self.where(np.isin(self.rows, other.rows))

    def column(self, metric: str, position: int, variant: str) -> Self:
        """One column of a two-dimensional value, as a result of its own."""
        return replace(self, values={metric: self.values[metric][:, position]}).called(variant=variant)

    def pooled(self, metric: str = "") -> float:
        groups = renumber(self.groups)
        return metrics.pooled(self.statistic(metric or self.default_metric, groups), groups)

    def score(self, metric: str = "") -> Estimate:
        """The mean and deviation over folds. The bounds come from the pooled items, centred on that mean.

        Parameters
        ----------
        metric
            For a classifier `macro_f1`, the default, or `accuracy`, `rare_f1` or `common_f1`.
        """
        if not len(self.rows):
            return Estimate(np.nan)
        groups = renumber(self.groups)
        found = bootstrap(
            self.statistic(metric or self.default_metric, groups), groups, None, self.resamples, self.seed
        )
        by_fold = pd.Series([self.where(self.folds == fold).pooled(metric) for fold in np.unique(self.folds)])
        shift = by_fold.mean() - found.value
        low, high = np.clip([found.low + shift, found.high + shift], 0, 1).tolist()
        return Estimate(float(by_fold.mean()), low, high, sd=float(by_fold.std()), n=found.n)

    def minus(self, baseline: "Outcome", metric: str = "") -> Estimate:
        """The difference, on the items for which both models had something to read.

        It is paired, unless the two were tested on wholly different items.

        Parameters
        ----------
        baseline
            The result to take away.
        metric
            As in `score`.
        """
        sides = [outcome.where(outcome.informed) for outcome in (self, baseline)]
        if np.isin(self.rows, baseline.rows).any():
            sides = [sides[0].on_the_works_of(sides[1]), sides[1].on_the_works_of(sides[0])]
        if not all(len(side.rows) for side in sides):
            return Estimate(np.nan)
        everyone = np.union1d(*(side.groups for side in sides))

        def statistic(side: Outcome) -> Statistic:
            own, numbers = np.unique(side.groups, return_inverse=True)
            found, columns = side.statistic(metric or self.default_metric, numbers), np.searchsorted(everyone, own)
            return found if len(own) == len(everyone) else lambda weights: found(weights[:, columns])

        found = bootstrap(statistic(sides[0]), np.arange(len(everyone)), statistic(sides[1]), self.resamples, self.seed)
        return replace(found, n=len(sides[0].rows))


@dataclass(frozen=True, kw_only=True)
class Predictions(Outcome):
    """One class per painting. `values` holds `truth`, `probabilities` and whatever else the model reports."""

    classes: list[str]
    default_metric: ClassVar[str] = "macro_f1"

    @property
    def truth(self) -> np.ndarray:
        return self.values["truth"]

    @property
    def probabilities(self) -> np.ndarray:
        return self.values["probabilities"]

    @property
    def predicted(self) -> np.ndarray:
        return self.probabilities.argmax(1)

    def statistic(self, metric: str, groups: np.ndarray) -> Statistic:
        """`accuracy`, or F1 averaged over all classes (`macro_f1`) or some (`rare_f1`, `common_f1`)."""
        if metric == "accuracy":
            return metrics.mean(self.truth == self.predicted, groups)
        if metric == "rare_minus_common_f1":
            rare, common = self.statistic("rare_f1", groups), self.statistic("common_f1", groups)
            return lambda weights: rare(weights) - common(weights)
        if not metric.endswith("_f1"):
            return super().statistic(metric, groups)
        # The paper's rare genres are its six smallest of sixteen, and its common ones the four largest.
        by_size = np.argsort(np.bincount(self.truth, minlength=len(self.classes)), kind="stable")
        by_size = by_size[np.isin(by_size, self.truth)]
        rarest, commonest = by_size[: max(1, len(by_size) * 6 // 16)], by_size[-max(1, len(by_size) // 4) :]
        scored = {"macro_f1": by_size, "rare_f1": rarest, "common_f1": commonest}[metric]
        return metrics.f1(self.truth[:, None] == scored, self.predicted[:, None] == scored, groups)

    def among(self, classes: list[str]) -> Self:
        """These predictions for the works of some classes, choosing among those classes only."""
        columns = pd.Index(self.classes).get_indexer(classes)
        truth = pd.Index(columns).get_indexer(self.truth)
        values = {"truth": truth, "probabilities": self.probabilities[:, columns]}
        return replace(self, classes=classes, values=values).where(truth >= 0).as_one_fold()

    def majority(self) -> Self:
        """A model that always names the commonest class of the other folds."""
        guesses = np.zeros_like(self.probabilities)
        for fold in np.unique(self.folds):
            others = self.truth[self.folds != fold]
            guesses[self.folds == fold, np.bincount(others if len(others) else self.truth).argmax()] = 1
        return replace(self, values={"truth": self.truth, "probabilities": guesses}).called(
            model="majority", variant=""
        )

    def chance(self) -> "Diluted":
        """One over the number of classes."""
        return Diluted(**vars(self), share=0).called(model="chance", variant="")

    def halfway_to_chance(self) -> "Diluted":
        """The score of a model that keeps half of this one's lead over chance."""
        return Diluted(**vars(self), share=0.5).called(model=f"half_of_{self.name.protocol}")

    def confusion(self) -> pd.DataFrame:
        """The share of each true class (row) given each predicted class (column)."""
        shares = confusion_matrix(self.truth, self.predicted, labels=np.arange(len(self.classes)), normalize="true")
        return pd.DataFrame(shares, self.classes, self.classes)


@dataclass(frozen=True, kw_only=True)
class Diluted(Predictions):
    """A yardstick that scores a `share` of the way from chance to the predictions it was made from."""

    share: float

    def statistic(self, metric: str, groups: np.ndarray) -> Statistic:
        full, chance = super().statistic(metric, groups), 1 / len(self.classes)
        return lambda weights: chance + self.share * (full(weights) - chance)


@dataclass(frozen=True, kw_only=True)
class Detections(Outcome):
    """Any number of objects per item. `values` holds items-by-classes `truth` and `probabilities`."""

    classes: list[str]
    default_metric: ClassVar[str] = "micro_ap"

    def statistic(self, metric: str, groups: np.ndarray) -> Statistic:
        truth, probabilities = self.values["truth"], self.values["probabilities"]
        if metric in ("precision", "recall"):
            seen = probabilities >= 0.5
            among, hit = (seen, truth) if metric == "precision" else (truth, seen)
            return metrics.mean(np.where(among, hit, np.nan).ravel(), groups.repeat(truth.shape[1]))
        average, kind = metric.split("_")
        if kind == "ap":
            return metrics.average_precision(truth, probabilities, groups, micro=average == "micro")
        return metrics.f1(truth, probabilities >= 0.5, groups, micro=average == "micro")


class Move(NamedTuple):
    """One model taken from the dominant source to the rest.

    Attributes
    ----------
    moved
        Its P3 predictions.
    stayed
        P1 on the same works and classes, for "the drop".
    halfway
        Half of the lead over chance that it had at home (P2), on the same classes.
    """

    moved: Predictions
    stayed: Predictions
    halfway: Predictions

    @property
    def drop(self) -> Estimate:
        return self.moved.minus(self.stayed)

    @property
    def lead(self) -> Estimate:
        """Above zero if the model kept more than half of its lead."""
        return self.moved.minus(self.halfway)
