"""Training the final models on the whole collection, calibrated by its out-of-fold predictions."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from minhwa_lib.analysis import calibration
from minhwa_lib.corpus.masking import names_to_mask
from minhwa_lib.deploy.indexing import indexed
from minhwa_lib.deploy.prediction import classify
from minhwa_lib.deploy.saved import Classifier, Reliability
from minhwa_lib.features.store import Arrays, cached, nested
from minhwa_lib.models.base import Inputs
from minhwa_lib.models.blend import Blend
from minhwa_lib.models.validation import cross_validate
from minhwa_lib.protocols.splits import Split
from minhwa_lib.study.study import Study


def _train_classifier(model: Blend, inputs: Inputs, truth: np.ndarray) -> Arrays:
    nothing = np.empty(0, int)
    ((fitted, _),) = cross_validate(model, [(inputs, truth)], [Split(np.flatnonzero(truth >= 0), nothing, nothing)])
    return asdict(fitted.linear)


class FinalModels:
    """Our recipe for every label, with captions and without; the motifs' queries; and an index of the works.

    Parameters
    ----------
    study
        Whatever it cannot support is left out.

    Attributes
    ----------
    saved
        What `predict` and `search` read.
    summary
        How well each classifier did out of fold.
    unreliable
        The labels that lost most of their lead over chance in other collections.

    Examples
    --------
    >>> FinalModels(study).summary["Reads"].tolist()[:2]
    ['picture and caption', 'picture']
    """

    def __init__(self, study: Study) -> None:
        self._study = study
        self.saved = indexed(study)
        labels = [label for label in study.corpus.labels if not study.lacks("P1", label=label)]
        models = [Blend()] if study.lacks("captions") else [Blend(), Blend().without_captions()]
        self.summary = pd.DataFrame([self._add_classifier(model, label) for label in labels for model in models])
        failed = (each for each in self.saved.description.classifiers if each.reliability == "unreliable")
        self.unreliable = list(dict.fromkeys(each.label for each in failed))

    def _reliability(self, model: Blend, label: str) -> Reliability:
        """Whether the label was shown to keep, or to lose, most of its lead over chance in other collections."""
        if self._study.lacks("P3", label=label):
            return "unvalidated"
        lead = self._study.move(model, label).lead
        return "validated" if lead.low > 0 else "unreliable" if lead.high < 0 else "unvalidated"

    def _add_classifier(self, model: Blend, label: str) -> dict[str, str]:
        study, classifiers = self._study, self.saved.description.classifiers
        found, inputs = study.classify(model, label), study.fits.inputs(model, label)
        temperature = calibration.fit_temperature(found.probabilities, found.truth)
        calibrated = calibration.tempered(found.probabilities, temperature)
        names, everyday_words = names_to_mask(study.corpus, label)
        classifier = Classifier(
            label=label,
            classes=found.classes,
            languages=study.captions.written.languages if "text" in inputs else [],
            masked_names=names,
            kept_words=everyday_words,
            temperature=temperature,
            coverage=calibration.COVERAGE,
            shortlist_threshold=calibration.shortlist_threshold(calibrated, found.truth),
            reliability=self._reliability(model, label),
        )
        weights = cached(_train_classifier, study.fits.placed(model), inputs, study.design.protocol("P1", label).truth)
        self.saved.arrays |= nested(f"classifiers/{len(classifiers)}", weights)
        classifiers.append(classifier)
        return {
            "Label": label,
            "Reads": "picture and caption" if classifier.languages else "picture",
            "Macro-F1 [95%]": str(found.score()),
            "Mean shortlist": f"{classifier.shortlist_lengths(calibrated).mean():.1f}",
            "In other collections": classifier.reliability,
        }

    def suggestions(self) -> pd.DataFrame:
        """A class for every empty cell of a label that has a model, by painting row, the surest first."""
        study = self._study
        parts = [pd.DataFrame(columns=["label", "suggested", "probability", "shortlist", "reliability"])]
        for label in dict.fromkeys(each.label for each in self.saved.description.classifiers):
            blank = study.design.labels(label) == ""
            if blank.any():
                found = classify(self.saved, study.features, label)[blank]
                parts.append(found.rename(columns={"class": "suggested"}).assign(label=label))
        table = pd.concat(parts).astype({"probability": float})
        return table.sort_values("probability", ascending=False, kind="stable")
