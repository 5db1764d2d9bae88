"""Finding a run's paintings by words, by motif, by a detail or by an example image."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib.corpus.finding import is_image
from minhwa_lib.corpus.images import Box, ImageError, Picture, read_size
from minhwa_lib.corpus.loading import corpus_of_images
from minhwa_lib.corpus.vocabulary import normalise
from minhwa_lib.deploy.finder import FOLDER, MotifFinder
from minhwa_lib.deploy.saved import Saved
from minhwa_lib.features.choice import PatchEncoderChoice
from minhwa_lib.features.prompts import embed_names
from minhwa_lib.study.features import PictureFeatures

NAMED_BONUS = 2.0  # standard deviations, for a record that holds every word
CUT_OUT_SIDE = 224  # an image whose longer side is under this many pixels is a detail, not a painting
SAME_PICTURE = 0.9  # an example this alike is likely to be the work itself, or a copy
BOX = ["x", "y", "width", "height"]


def _standardised(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean()) / max(scores.std(), 1e-9)


def _looks(saved: Saved, words: str, device: str) -> np.ndarray:
    """How well each whole picture matches, in standard deviations."""
    (meaning,) = embed_names([words], saved.multilingual(device).text, "object")
    # With a SigLIP patch encoder, `likeness` starts with the multilingual embedding.
    pictures = saved.arrays.get("index/multilingual", saved.arrays["index/likeness"])
    return _standardised(pictures[:, : len(meaning)].astype(np.float32) @ meaning)


def _in_the_record(saved: Saved, words: str) -> np.ndarray:
    # Korean words take particles without a space, so only their start is a boundary.
    patterns = [
        rf"\b{re.escape(word)}" + r"(?:e?s)?\b" * word.isascii() for word in re.findall(r"\w+", words.casefold())
    ]
    records = (work.text.casefold() for work in saved.description.works)
    return np.array([all(re.search(pattern, record) for pattern in patterns) for record in records])


def _likeness(saved: Saved, example: Path, device: str, patch_encoder: PatchEncoderChoice | None) -> np.ndarray:
    encoders = saved.encoders(device, patch_encoder)
    features = PictureFeatures(corpus_of_images([example]), encoders, find_frames=saved.description.find_frames)
    return saved.arrays["index/likeness"].astype(np.float32) @ features.likeness[0]


def _stored_scores(saved: Saved, name: str) -> np.ndarray:
    objects = saved.description.indexed_objects
    keys = [normalise(each) for each in objects]
    if normalise(name) not in keys:
        raise InputError(f"the detector knows no {name!r}; {suggest(name, objects) if objects else 'search by words'}")
    return saved.arrays["index/objects"][:, keys.index(normalise(name))]


def _best(saved: Saved, scores: np.ndarray, top: int) -> pd.DataFrame:
    """Indexed by row."""
    rows = np.argsort(-scores, kind="stable")[:top]
    works = [saved.description.works[row] for row in rows]
    table = pd.DataFrame({"id": [work.id for work in works], "name": [work.name for work in works]}, rows)
    return table.assign(score=scores[rows].astype(float).round(3))


def _is_cut_out(file: Path) -> bool:
    try:
        return max(read_size(file)) < CUT_OUT_SIDE
    except ImageError as error:
        raise InputError(f"{file}: {error}") from None


def _checked(box: Sequence[float]) -> Box:
    try:
        x, y, width, height = map(float, box)
    except (TypeError, ValueError):
        raise InputError(f"the box {box!r} is not four numbers: x, y, width and height") from None
    return x, y, width, height


def search(
    run: str | Path,
    query: str | Path,
    by_object: bool = False,
    top: int = 10,
    box: Sequence[float] | None = None,
    *,
    word: str = "",
    device: str = "auto",
    patch_encoder: PatchEncoderChoice | None = None,
) -> pd.DataFrame:
    """A run's best matches: `id`, `name`, `score`, `likely`, and the best region in pixels of the upright scan.

    A run with no motif index gives the first three columns only.

    Parameters
    ----------
    run
        A folder that `build` wrote.
    query
        Words in Korean or English, matched against each picture and its record; or an image file to match.
    by_object
        Look for the query as a motif, anywhere in the pictures, and ignore the records.
    top
        How many works to list.
    box
        The x, y, width and height of the detail to look for, on the image or on the work whose id is the query.
    word
        What that detail is, to search by both.
    device, patch_encoder
        As in `predict`.

    Examples
    --------
    >>> search(run, "소나무와 학", top=3).shape
    (3, 8)
    """
    text = unicodedata.normalize("NFC", str(query)).strip()
    if not re.search(r"\w", text):
        raise InputError("the query is empty; give words, an object or an image file")
    example = Path(query) if is_image(text) else None
    if box is None and not word and not Path(run, FOLDER).is_dir():
        saved = Saved.read(run)
        if by_object:
            scores = _stored_scores(saved, text)
        elif example:
            scores = _likeness(saved, example, device, patch_encoder)
        else:
            scores = _looks(saved, text, device) + NAMED_BONUS * _in_the_record(saved, text)
        return _best(saved, scores, top).reset_index(drop=True)

    finder, place = MotifFinder(run, device), None if box is None else _checked(box)
    saved = finder.saved
    if place and text in finder.ids and not (example and example.is_file()):
        hits = finder.hits(word, like=(finder.ids.index(text), place))
    elif example and (place or word or by_object or _is_cut_out(example)):
        hits = finder.hits(word, detail=Picture(example, place))
    elif place or word:
        raise InputError(f"{text!r} is neither an image file nor an id, so it has no detail to look for")
    elif example:
        table = _best(saved, _likeness(saved, example, device, patch_encoder), top)
        table["likely"] = table["score"] >= SAME_PICTURE
        table[BOX] = finder.index.frames[table.index].round().astype(int)
        return table.reset_index(drop=True)
    else:
        hits = finder.hits(text)

    scores, likely = hits.scores, hits.likely
    if not (by_object or example or place):
        named = _in_the_record(saved, text)
        regions = _standardised(logit(scores.clip(1e-6, 1 - 1e-6)))
        scores, likely = (regions + _looks(saved, text, device)) / 2 + NAMED_BONUS * named, likely | named
    table = _best(saved, scores, top)
    table["likely"] = likely[table.index]
    table[BOX] = hits.whole_pixels(table.index)
    return table.reset_index(drop=True)
