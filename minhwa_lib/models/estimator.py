"""Any scikit-learn classifier as a model, and the logistic regressions of the leak audit and the inventory."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from minhwa_lib.features.store import Arrays
from minhwa_lib.models.base import Inputs, Model
from minhwa_lib.protocols.splits import Split

warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.linear_model")


def _joined(inputs: Inputs, rows: np.ndarray) -> np.ndarray:
    parts = [values[rows] for values in inputs.values()]
    return parts[0] if parts[0].ndim == 1 else np.hstack([part.reshape(len(rows), -1) for part in parts])


@dataclass(kw_only=True, eq=False)
class Estimator(Model):
    """A scikit-learn classifier on its inputs end to end. It learns from the validation works too.

    What a work lacks counts as zero, and a work that lacks everything teaches nothing.

    Parameters
    ----------
    estimator
        A classifier or pipeline. Where its `random_state` is unset, it gets the study's seed.

    Examples
    --------
    >>> from sklearn.svm import LinearSVC
    >>> model = Estimator(estimator=LinearSVC(), name="svm", reads=("image", "text"))
    >>> study.classify(model).score().value > 0.5
    True
    """

    estimator: Any

    def fit(self, inputs: Inputs, targets: np.ndarray, split: Split) -> None:
        rows = np.union1d(split.train, split.validation)
        features, truth = _joined(inputs, rows), targets[rows]
        if features.ndim > 1:
            known = ~np.isnan(features).all(1)
            features, truth = features[known], truth[known]
        settings = self.estimator.get_params()
        seeds = {name: self.seed for name in settings if name.endswith("random_state") and settings[name] is None}
        self.classes = int(targets.max()) + 1
        self.fitted = clone(self.estimator).set_params(**seeds).fit(np.nan_to_num(features), truth)

    def predict(self, inputs: Inputs, rows: np.ndarray) -> Arrays:
        features = np.nan_to_num(_joined(inputs, rows))
        probabilities = np.zeros((len(rows), self.classes), np.float32)
        if hasattr(self.fitted, "predict_proba"):
            probabilities[:, self.fitted.classes_] = self.fitted.predict_proba(features)
        else:
            probabilities[np.arange(len(rows)), self.fitted.predict(features)] = 1
        return {"probabilities": probabilities}


def _logistic(preparation: Any, freedom: float = 1) -> Estimator:
    regression = LogisticRegression(C=freedom, class_weight="balanced", max_iter=500)
    return Estimator(estimator=make_pipeline(preparation, regression))


def _sparse(values: np.ndarray) -> csr_array:
    return csr_array(values > 0, dtype=np.float32)


def logistic_on_counts() -> Estimator:
    return _logistic(StandardScaler())


def logistic_on_lists() -> Estimator:
    return _logistic(FunctionTransformer(_sparse))


def logistic_on_words() -> Estimator:
    return _logistic(TfidfVectorizer(sublinear_tf=True, max_features=20_000), freedom=10)
