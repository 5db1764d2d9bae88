"""Finding a run's paintings by words, by object or by an example image."""

import re
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib.corpus.images import SUFFIXES
from minhwa_lib.corpus.loading import corpus_of_images
from minhwa_lib.corpus.vocabulary import normalise
from minhwa_lib.deploy.saved import Saved
from minhwa_lib.features.choice import PatchEncoderChoice
from minhwa_lib.features.prompts import embed_names
from minhwa_lib.study.features import PictureFeatures

NAMED_BONUS = 2.0  # standard deviations, for a record that holds every word


def _by_words(saved: Saved, query: str, device: str) -> np.ndarray:
    (meaning,) = embed_names([query], saved.query_encoder(device), "object")
    # With a SigLIP patch encoder, `likeness` starts with the multilingual embedding.
    pictures = saved.arrays.get("index/multilingual", saved.arrays["index/likeness"])
    looks = pictures[:, : len(meaning)].astype(np.float32) @ meaning
    # Korean words take particles without a space, so only their start is a boundary.
    words = [rf"\b{re.escape(word)}" + r"(?:e?s)?\b" * word.isascii() for word in re.findall(r"\w+", query.casefold())]
    named = [all(re.search(word, work.text.casefold()) for word in words) for work in saved.description.works]
    return (looks - looks.mean()) / max(looks.std(), 1e-9) + NAMED_BONUS * np.array(named)


def _by_object(saved: Saved, query: str) -> np.ndarray:
    objects = saved.description.indexed_objects
    if normalise(query) not in (keys := [normalise(name) for name in objects]):
        raise InputError(
            f"the detector knows no {query!r}; {suggest(query, objects) if objects else 'search by words'}"
        )
    return saved.arrays["index/objects"][:, keys.index(normalise(query))]


def search(
    run: str | Path,
    query: str | Path,
    by_object: bool = False,
    top: int = 10,
    *,
    device: str = "auto",
    patch_encoder: PatchEncoderChoice | None = None,
) -> pd.DataFrame:
    """The `id`, `name` and `score` of a run's best matches.

    Parameters
    ----------
    run
        A folder that `build` wrote.
    query
        Words in Korean or English, matched against each picture and its record; or an image file to match.
    by_object
        Rank by the detector's evidence for the object that the query names.
    top
        How many works to list.
    device, patch_encoder
        As in `predict`.

    Examples
    --------
    >>> search(run, "소나무와 학", top=3).shape
    (3, 3)
    """
    saved, text = Saved.read(run), unicodedata.normalize("NFC", str(query)).strip()
    if not re.search(r"\w", text):
        raise InputError("the query is empty; give words, an object or an image file")
    if by_object:
        scores = _by_object(saved, text)
    elif Path(text).suffix.lower() in SUFFIXES:
        example = PictureFeatures(corpus_of_images([Path(query)]), saved.encoders(device, patch_encoder)).likeness[0]
        scores = saved.arrays["index/likeness"].astype(np.float32) @ example
    else:
        scores = _by_words(saved, text, device)
    works = saved.description.works
    best = [
        (works[row].id, works[row].name, round(float(scores[row]), 3))
        for row in np.argsort(-scores, kind="stable")[:top]
    ]
    return pd.DataFrame(best, columns=["id", "name", "score"])
