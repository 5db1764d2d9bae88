"""Putting a run's trained models to new paintings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from minhwa_lib.analysis.calibration import familiarity
from minhwa_lib.analysis.overlay import overlay
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.loading import corpus_of_images, load_corpus
from minhwa_lib.corpus.masking import Masker
from minhwa_lib.deploy.output import PredictionFiles
from minhwa_lib.deploy.saved import Classifier, Saved
from minhwa_lib.deploy.symbols import find_symbols
from minhwa_lib.features.choice import PatchEncoderChoice
from minhwa_lib.features.fields import FieldTexts, mean_of_fields
from minhwa_lib.features.store import under
from minhwa_lib.models.blend import LinearModel, join_blocks
from minhwa_lib.motifs import LIKELY
from minhwa_lib.study.features import PictureFeatures

MOST_SYMBOLS = 8


def _text(features: PictureFeatures, classifier: Classifier) -> np.ndarray:
    captions, sections = features.corpus.captions, features.corpus.manifest.captions
    mask = Masker(classifier.masked_names, classifier.kept_words)
    if classifier.language_after_masking:
        texts = FieldTexts.sort(captions.map(mask), sections)
    else:
        texts = FieldTexts.sort(captions, sections, mask)
    return mean_of_fields(texts.embed(features.encoders, classifier.languages))


def classify(saved: Saved, features: PictureFeatures, label: str) -> pd.DataFrame:
    """Each painting's `class`, `probability`, `shortlist` and `reliability`, using its caption if it has one."""
    blank = {"class": "", "probability": np.nan, "shortlist": "", "reliability": ""}
    table = pd.DataFrame(blank, range(len(features.corpus)))
    for number, classifier in enumerate(saved.description.classifiers):
        if classifier.label != label or (classifier.languages and not features.corpus.manifest.captions):
            continue
        blocks = {"image": features.image, "canvas": features.canvas, "patches": features.patches}
        rows = (table["class"] == "").to_numpy()
        if classifier.languages:
            blocks["text"] = _text(features, classifier)
            rows = rows & ~np.isnan(blocks["text"]).all(1)
        logits = LinearModel(**under(f"classifiers/{number}", saved.arrays)).logits(join_blocks(blocks, rows))
        probabilities = softmax(logits / classifier.temperature, axis=1)
        ranked = np.array(classifier.classes)[np.argsort(-probabilities, 1)]
        lengths = classifier.shortlist_lengths(probabilities)
        table.loc[rows, "class"] = ranked[:, 0]
        table.loc[rows, "probability"] = probabilities.max(1).astype(float).round(3)
        table.loc[rows, "shortlist"] = ["; ".join(each[:length]) for each, length in zip(ranked, lengths, strict=True)]
        table.loc[rows, "reliability"] = classifier.reliability
    return table


def _symbols(saved: Saved, features: PictureFeatures, files: PredictionFiles | None) -> pd.DataFrame:
    objects, found = saved.description.objects, []
    for row, (probabilities, maps) in enumerate(find_symbols(saved, features)):
        likeliest = np.argsort(-probabilities)
        top = likeliest[: min(MOST_SYMBOLS, (probabilities >= LIKELY).sum())]
        record = {"symbols": "; ".join(f"{objects[each]} {probabilities[each]:.2f}" for each in top)}
        if files:
            heat = expit(maps[..., top if len(top) else likeliest[:1]].max(-1))
            work = features.corpus.paintings["id"][row]
            record["overlay"] = files.write_overlay(work, overlay(features.preview(row), heat))
        found.append(record)
    return pd.DataFrame(found)


def _read(images: str | Path | Sequence[str | Path]) -> Corpus:
    paths = [Path(each) for each in ([images] if isinstance(images, str | Path) else images)]
    if len(paths) == 1 and paths[0].suffix.lower() in (".yml", ".yaml"):
        corpus = load_corpus(paths[0])
        return corpus.without({}, dict.fromkeys(range(len(corpus.crops)), ""))
    return corpus_of_images(paths)


def predict(
    run: str | Path,
    images: str | Path | Sequence[str | Path],
    out: str | Path | None = None,
    device: str = "auto",
    patch_encoder: PatchEncoderChoice | None = None,
) -> pd.DataFrame:
    """Label new paintings, and find their symbols.

    Parameters
    ----------
    run
        A folder that `build` wrote.
    images
        Image files, folders of them, or one manifest, whose captions are read too.
    out
        A CSV file to write, with an overlay of each painting's symbols in a folder beside it.
    device
        As in `minhwa build`.
    patch_encoder
        The class that the run was built with, if it was your own.

    Examples
    --------
    >>> predict(run, manifest.parent / "images" / "demo-0001.jpg").columns[:3].tolist()
    ['id', 'genre', 'genre probability']
    """
    saved = Saved.read(run)
    encoders = saved.encoders(device, patch_encoder)
    files = PredictionFiles(Path(out)) if out else None
    features = PictureFeatures(_read(images), encoders, find_frames=saved.description.find_frames)
    features.encode(regions=saved.description.format > 1)

    parts = [features.corpus.paintings[["id"]]]
    for label, coverage in {each.label: each.coverage for each in saved.description.classifiers}.items():
        endings = ["", " probability", f" shortlist ({coverage:.0%} coverage)", " reliability"]
        parts.append(classify(saved, features, label).set_axis([label + ending for ending in endings], axis=1))
    if saved.description.objects:
        parts.append(_symbols(saved, features, files))
    table = pd.concat(parts, axis=1)

    familiar = familiarity(features.likeness, saved.arrays["index/likeness"].astype(np.float32))
    table["unlike the collection"] = np.where(familiar < saved.description.familiarity_threshold, "yes", "no")
    problems = [(work, cause) for work, cause in features.corpus.skipped.items() if cause]
    table = pd.concat([table.assign(problem=""), pd.DataFrame(problems, columns=["id", "problem"])], ignore_index=True)
    if files:
        files.write_table(table)
    return table
