"""A cached value is a function of its key."""

import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from minhwa_lib._util.keys import fingerprint
from minhwa_lib.features.store import cached
from minhwa_lib.models import Blend, Concatenation, Estimator, blend, head, losses
from minhwa_lib.models.validation import out_of_fold
from minhwa_lib.motifs import known, learning, repertoire
from minhwa_lib.protocols import metrics
from minhwa_lib.report import figures
from minhwa_lib.study import grounding


def test_values_that_print_alike_get_different_keys():
    first = pd.Series(np.zeros(1000))
    second = first.copy()
    second[500] = 1
    assert str(first) == str(second)
    values = [first, second, first.to_frame(), first.to_numpy(), second.to_numpy(), "1", 1, 1.0, True, [1], None]
    assert len(set(map(fingerprint, values))) == len(values)
    assert fingerprint(first.copy()) == fingerprint(first)


@pytest.mark.parametrize(
    ("cached_work", "owner", "name", "value"),
    [
        ((out_of_fold, Concatenation()), losses, "FOCUS", 3.0),
        ((out_of_fold, Concatenation()), head.Head, "reading_size", 7),
        ((out_of_fold, Concatenation()), head.Head, "quality", lambda self, probabilities, targets: 0.0),
        ((out_of_fold, Concatenation()), head, "macro_f1", metrics.pooled),
        ((out_of_fold, Blend()), blend, "MIXING_PENALTY", 1.0),
        (grounding._project_out_of_fold, grounding, "UNSEEN_LOGIT", -1.0),
        (repertoire.learnt_forms, learning, "PENALTY", 123.0),
        (repertoire.learnt_forms, known, "OUTSIDE", 0.5),
    ],
)
def test_a_constant_or_method_changed_in_a_notebook_changes_the_key(cached_work, owner, name, value, monkeypatch):
    before = fingerprint(cached_work)
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, value)
        assert fingerprint(cached_work) != before
    assert fingerprint(cached_work) == before


def test_settings_are_in_the_key_and_names_and_pages_are_not(monkeypatch):
    def pipeline(function, freedom):
        return Estimator(estimator=make_pipeline(FunctionTransformer(function), LogisticRegression(C=freedom)))

    models = [Concatenation(), Concatenation(epochs=1), Concatenation(seed=1), Blend(), Blend(balance=1.0)]
    models += [pipeline(lambda x: x, 1), pipeline(lambda x: x, 2), pipeline(lambda x: 2 * x, 1)]
    assert len(set(map(fingerprint, models))) == len(models)
    before = fingerprint(out_of_fold, Concatenation())
    monkeypatch.setattr(figures, "WIDTH", 1)
    assert fingerprint(out_of_fold, Concatenation(name="mine")) == before


def draw(*_):
    return {"x": np.random.default_rng().random(1)}


def test_what_has_no_key_is_computed_every_time():
    assert cached(draw, 1)["x"] == cached(draw, 1)["x"] != cached(draw, 2)["x"]
    lock = threading.Lock()
    assert cached(draw, lock)["x"] != cached(draw, lock)["x"]


def transposed(size):
    return {"x": np.ones((size, size + 1)).T}


def test_a_fresh_result_is_laid_out_as_a_stored_one(tmp_path, monkeypatch):
    monkeypatch.setenv("MINHWA_CACHE", str(tmp_path))
    assert cached(transposed, 2)["x"].strides == cached(transposed, 2)["x"].strides


@pytest.mark.slow
def test_another_process_makes_the_same_keys():
    keys = "fingerprint(out_of_fold, Concatenation(), Blend(), shelf_of(Preview()).shelf)"
    script = f"""
from minhwa_lib._util.keys import fingerprint
from minhwa_lib.features.extraction import shelf_of
from minhwa_lib.features.views import Preview
from minhwa_lib.models import Blend, Concatenation
from minhwa_lib.models.validation import out_of_fold
key = {keys}
"""
    exec(script, here := {})
    assert subprocess.check_output([sys.executable, "-c", script + "print(key)"], text=True).strip() == here["key"]
