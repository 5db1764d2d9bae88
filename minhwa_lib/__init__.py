"""The library behind the minhwa book.

>>> from minhwa_lib import Study
>>> study = Study("collection/manifest.yml")  # doctest: +SKIP
>>> study.classify("concat", protocol="P3").score()  # doctest: +SKIP
"""

from importlib import import_module
from typing import Any

# Resolved on first use, so that `minhwa --help` and `minhwa check` never import torch.
_PUBLIC = {
    "InputError": "_util.errors",
    "Study": "study.study",
    "build": "publish.building",
    "gather_metrics": "publish.sweep",
    "load_corpus": "corpus.loading",
    "open_chapter": "report.page",
    "predict": "deploy.prediction",
    "release": "publish.releasing",
    "search": "deploy.searching",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_PUBLIC[name]}"), name)
