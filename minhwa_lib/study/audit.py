"""What a catalogue holds and lacks, and whether its masked captions still give the label away."""

import numpy as np
import pandas as pd

from minhwa_lib._util.errors import UnsupportedError
from minhwa_lib._util.words import short
from minhwa_lib.corpus.hwamok import find_hwamok
from minhwa_lib.corpus.masking import MASK, masker_for
from minhwa_lib.models.estimator import logistic_on_counts, logistic_on_words
from minhwa_lib.protocols.outcomes import Predictions
from minhwa_lib.study.study import Study

OTHER, UNKNOWN = "Other sources", "Unknown source"


class Audit:
    """The tables and probes of the first chapter.

    Parameters
    ----------
    study
        Each method says what it needs of the collection.

    Examples
    --------
    >>> audit = Audit(study)
    >>> audit.names_stated(study.corpus.captions) > audit.names_stated(study.captions.masked)
    True
    """

    def __init__(self, study: Study) -> None:
        self._study, self._design = study, study.design
        self._labels = pd.Series(study.design.labels())
        self.class_sizes = self._labels[self._labels != ""].value_counts()

    def sample(self, most: int = 16) -> pd.Series:
        """Titles by row: a random showable painting of each of the largest classes, or of none."""
        shown = self._labels[self._design.disclosure.showable].sample(frac=1, random_state=self._design.seed)
        if len(self.class_sizes):
            shown = shown[shown != ""].drop_duplicates()
            shown = shown.sort_values(key=lambda names: -names.map(self.class_sizes))
        names = self._study.corpus.paintings["name"]
        return pd.Series({row: f"{label}\n{names[row]}".strip() for row, label in shown.head(most).items()})

    def main_sources(self, count: int = 5) -> pd.Series:
        """Each painting's source, with all but the largest few, and any that is withheld, gathered as one."""
        sources = pd.Series(self._design.sources)
        unnamed = self._design.disclosure.withheld_cells(sources) | {""}
        largest = sources[~sources.isin(unnamed)].value_counts().index[:count]
        named = sources.where(sources.isin(largest), OTHER).mask(sources == "", UNKNOWN)
        order = dict.fromkeys([*largest, OTHER, UNKNOWN])
        return named.astype(pd.CategoricalDtype(list(order))).cat.remove_unused_categories()

    def classes_by_source(self, most: int = 40) -> pd.DataFrame:
        self._study.require("P1")
        return pd.crosstab(self._labels, self.main_sources()).loc[self.class_sizes.index[:most]]

    def hwamok(self) -> pd.DataFrame:
        """The classes beside the paper's Table 1. Empty unless most of them are genres of Korean folk painting."""
        rows = [
            (name, genre.hangul, genre.romanised, size, genre.published)
            for name, size in self.class_sizes.items()
            if (genre := find_hwamok(name))
        ]
        table = pd.DataFrame(rows, columns=["Genre", "Hangul", "Hwamok", "Here", "Published"])
        return table if len(rows) > len(self.class_sizes) / 2 else table.head(0)

    def gaps(self) -> pd.DataFrame:
        """Sources by labels and caption fields: the share of works that lack each."""
        written = self._study.captions.written
        empty_fields = pd.DataFrame(np.all([cells == "" for cells in written.texts.values()], 0), columns=written.names)
        empty = pd.concat([self._study.corpus.labels == "", empty_fields], axis=1)
        if not empty.shape[1]:
            self._study.require("P1", "captions")
        return empty.groupby(self.main_sources(), observed=True).mean()

    def skipped(self) -> pd.DataFrame:
        """The pictures left out, with the crops that were merely small last."""
        table = pd.DataFrame(self._study.corpus.skipped.items(), columns=["Record", "Why it was left out"])
        return table.sort_values("Why it was left out", key=lambda why: why.str.endswith(" pixels"), kind="stable")

    def names_stated(self, captions: pd.DataFrame) -> int:
        self._study.require("P1", "captions")
        count = masker_for(self._study.corpus, self._study.target).count
        texts = pd.Series(captions.to_numpy().ravel()).value_counts()
        return sum(count(text) * times for text, times in texts.items())

    def masking_examples(self, most: int = 6) -> pd.DataFrame:
        """For some fields, the first showable cell that masking changed."""
        written, masked = self._study.corpus.captions, self._study.captions.masked
        changed = (masked != written)[self._design.disclosure.showable]
        first = {field: rows.idxmax() for field, rows in changed.items() if rows.any()}
        rows = [
            (field, short(written[field][row], 160), short(masked[field][row], 160)) for field, row in first.items()
        ]
        return pd.DataFrame(rows[:most], columns=["Field", "As written", "As the models read it"])

    def _words(self) -> dict[str, np.ndarray]:
        # One shared word keeps the vocabulary from being empty when the captions held nothing but labels.
        texts = [" ".join(["record", *row]).replace(MASK, " ") for row in self._study.captions.masked.to_numpy()]
        return {"words": np.array(texts, object)}

    def probes(self) -> list[Predictions]:
        """Classifiers that see where the masks are, how long the fields are, and which words remain."""
        study = self._study
        study.require("P1", "captions")
        masks = study.captions.masked.map(lambda text: text.count(MASK)).to_numpy(float)
        lengths = study.captions.masked.map(len).to_numpy(float)
        described = (study.corpus.captions != "").any(axis=1).to_numpy()
        return [
            study.cross_validate("mask_pattern", logistic_on_counts(), {"counts": masks}, described),
            study.cross_validate("field_length", logistic_on_counts(), {"counts": lengths}, described),
            study.cross_validate("bag_of_words", logistic_on_words(), self._words(), described),
        ]

    def top_words(self, count: int = 6) -> pd.DataFrame:
        """The words that weigh most for each class, in the first fold's bag-of-words model."""
        self._study.require("P1", "captions")
        if not self._design.disclosure.showable.all():
            raise UnsupportedError("The words are left out: not every record is marked `redistributable`.")
        task, model = self._design.protocol(), logistic_on_words()
        model.fit(self._words(), task.truth, task.splits[0])
        words, weights = model.fitted[0].get_feature_names_out(), model.fitted[-1].coef_
        weights = np.r_[-weights, weights] if len(weights) == 1 else weights
        heaviest = [", ".join(words[np.argsort(-row)[:count]]) for row in weights]
        classes = np.take(task.classes, model.fitted.classes_)
        return pd.DataFrame({self._study.target: classes, "Weightiest words": heaviest})
