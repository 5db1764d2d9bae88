"""Embeddings of class and object names, for recognising them with no training."""

from collections.abc import Sequence

import numpy as np

from minhwa_lib.corpus.hwamok import find_hwamok
from minhwa_lib.features.fields import language_of
from minhwa_lib.features.store import unit
from minhwa_lib.features.text import TextEncoder

TEMPLATES = {
    ("class", "en"): [
        "{}", "{} painting", "a {} painting", "a painting of {}", "{}, a work of art", "an example of {} art",
        "a painting in the {} genre", "this is a {} painting.",
    ],
    ("object", "en"): ["{}", "a {}", "a painting of {}"],
    ("class", "ko"): ["{}", "{} 그림"],
    ("object", "ko"): ["{}", "{} 그림"],
}  # fmt: skip


def spoken(name: str) -> str:
    """A name as an encoder would know it: a hwamok by its English name."""
    return (genre.english if (genre := find_hwamok(name)) else name).replace("-", " ").replace("_", " ").lower()


def embed_names(names: Sequence[str], encoder: TextEncoder, kind: str = "class") -> np.ndarray:
    """One unit vector per name: the mean over several ways of saying it."""
    texts = [[each.format(name) for each in TEMPLATES[kind, language_of(name)]] for name in map(spoken, names)]
    vectors = encoder([text for each in texts for text in each])
    return unit(np.add.reduceat(vectors, np.cumsum([0, *map(len, texts[:-1])])))
