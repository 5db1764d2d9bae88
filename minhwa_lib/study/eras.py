"""Other things than time that could explain a model's skill at dating paintings."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from minhwa_lib.analysis.confounds import erase, trends
from minhwa_lib.models.estimator import logistic_on_lists
from minhwa_lib.models.fusion import ImageOnly
from minhwa_lib.protocols.bootstrap import Estimate
from minhwa_lib.protocols.outcomes import Name, Predictions
from minhwa_lib.study.study import Study

ERASED_SOURCES = 8


class Trend(NamedTuple):
    """The `works` to plot, the eras in `order`, and the slopes of `analysis.confounds.trends`."""

    works: pd.DataFrame
    order: list[str]
    pooled: Estimate
    within: Estimate
    shortfall: Estimate


class Eras:
    """The controls of chapter 7, on the collection's era label.

    Parameters
    ----------
    study
        It needs a style label other than its target.

    Examples
    --------
    >>> Eras(study).saturation().order
    ['late Joseon', 'colonial period', 'post-liberation']
    """

    def __init__(self, study: Study) -> None:
        study.require("era")
        self._study, self.label = study, study.design.era
        self._eras = study.design.labels(self.label)
        self.classes = study.design.protocol("P1", self.label).classes
        self.protocols = [name for name in ("P1", "P2", "P3") if not study.lacks(name, label=self.label)]

    def against(self, others: np.ndarray | pd.Series) -> pd.DataFrame:
        """How many works of each era have each of the other values."""
        counts = pd.crosstab(others, self._eras).reindex(columns=self.classes, fill_value=0)
        return counts[counts.any(axis=1) & (counts.index != "")]

    def from_genre(self, protocol: str) -> Predictions:
        """The era, as predicted from the target's class alone."""
        self._study.require("P1")
        genres = self._study.design.labels()[:, None]
        indicators = np.where(genres == "", np.nan, genres == np.unique(genres))
        name = Name(self.label, protocol, "genre_only")
        return self._study.cross_validate(name, logistic_on_lists(), {"list": indicators}, genres[:, 0] != "")

    def saturation(self) -> Trend:
        """Mean saturation along the eras. An era that `order` omits has no place in time, and takes no part."""
        study, design = self._study, self._study.design
        study.require("P2", "order", label=self.label)
        order = list(dict.fromkeys(study.corpus.manifest.labels[self.label].order))
        steps = pd.Index(order).get_indexer(self._eras)
        dated = (steps >= 0) & np.isin(self._eras, self.classes)
        home = design.sources == design.dominant_source
        saturation = study.features.of_preview("saturation")[:][:, 0]
        slopes = trends(
            steps[dated], saturation[dated], home[dated], design.groups[dated], study.fits.resamples, design.seed
        )
        works = pd.DataFrame({"era": self._eras, "saturation": saturation})
        both = [works[dated].assign(among="All sources"), works[dated & home].assign(among=design.dominant_source)]
        return Trend(pd.concat(both, ignore_index=True), [era for era in order if era in self.classes], **slopes)

    def with_source_erased(self) -> Predictions:
        """The image model, once nothing linear is left in its input that tells the largest sources apart."""
        study, sources = self._study, pd.Series(self._study.design.sources)
        study.require("sources", "P1", label="source")
        largest = sources[sources != ""].value_counts().index[:ERASED_SOURCES]
        concept = sources.where(sources.isin([*largest, ""]), "Other sources").to_numpy()
        splits = study.design.protocol("P1", self.label).splits
        erased = [{"image": erase(study.features.image, concept, split.train)} for split in splits]
        return study.cross_validate(Name(self.label, "P1", "image", "source erased"), ImageOnly(), erased)
