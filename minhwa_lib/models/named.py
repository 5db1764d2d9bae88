"""The classifiers by name, as `Study.classify` accepts them."""

from typing import Any

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib.models.base import Model
from minhwa_lib.models.blend import Blend
from minhwa_lib.models.estimator import Estimator
from minhwa_lib.models.fusion import Concatenation, CrossAttention, ImageOnly, TextGate, TextOnly, ZeroShot


def as_model(given: Any) -> Model:
    """A model, from itself, its name or a scikit-learn classifier."""
    if isinstance(given, Model):
        return given
    if isinstance(given, type):
        return as_model(given())
    if hasattr(given, "get_params"):
        return Estimator(estimator=given, name=type(given).__name__)
    models = [ImageOnly(), TextOnly(), Concatenation(), CrossAttention(), TextGate(), ZeroShot()]
    known = {model.name: model for model in (*models, Blend(), Blend().without_captions())}
    if given not in known:
        raise InputError(f"no model {given!r}; {suggest(str(given), known)}")
    return known[given]
