"""Putting a run's trained models to new paintings."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import replacing, write_csv
from minhwa_lib._util.progress import chunks
from minhwa_lib._util.resources import fingerprint
from minhwa_lib.analysis.calibration import familiarity
from minhwa_lib.analysis.overlay import overlay
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.loading import corpus_of_images, load_corpus
from minhwa_lib.corpus.masking import Masker
from minhwa_lib.deploy.saved import Classifier, Saved
from minhwa_lib.features.text import embed_fields, field_texts
from minhwa_lib.models.blend import LinearModel, join_blocks
from minhwa_lib.models.box_head import BoxHead
from minhwa_lib.models.detector import SEEN, PatchMil
from minhwa_lib.models.fusion import mean_of_fields
from minhwa_lib.study.encoded import EncodedCorpus

MOST_SYMBOLS = 8
LAST_COLUMNS = "unlike the collection,problem"


def _text(encoded: EncodedCorpus, classifier: Classifier) -> np.ndarray:
    corpus = encoded.corpus
    masked = corpus.captions.map(Masker(classifier.masked_names, classifier.kept_words))
    encoders = {language: encoded.text_encoders[language] for language in classifier.languages}
    return mean_of_fields(embed_fields(field_texts(masked, corpus.manifest.captions), encoders))


def classify(saved: Saved, encoded: EncodedCorpus, label: str) -> pd.DataFrame:
    """Each painting's `class`, `probability`, `shortlist` and `reliability`, using its caption if it has one."""
    table = pd.DataFrame({"class": "", "probability": np.nan, "shortlist": "", "reliability": ""}, range(len(encoded)))
    for number, classifier in enumerate(saved.description.classifiers):
        if classifier.label != label or (classifier.languages and not encoded.corpus.manifest.captions):
            continue
        blocks, rows = encoded.image_blocks(), (table["class"] == "").to_numpy()
        if classifier.languages:
            blocks["text"] = _text(encoded, classifier)
            rows = rows & ~np.isnan(blocks["text"]).all(1)
        logits = LinearModel(**saved.under(f"classifiers/{number}/")).logits(join_blocks(blocks, rows))
        probabilities, classes = softmax(logits / classifier.temperature, axis=1), np.array(classifier.classes)
        orders, counts = np.argsort(-probabilities, 1), (probabilities >= classifier.shortlist_threshold).sum(1).clip(1)
        table.loc[rows, "class"] = classes[orders[:, 0]]
        table.loc[rows, "probability"] = probabilities.max(1).astype(float).round(3)
        table.loc[rows, "shortlist"] = ["; ".join(classes[order[:n]]) for order, n in zip(orders, counts, strict=True)]
        table.loc[rows, "reliability"] = classifier.reliability
    return table


def _symbols(saved: Saved, encoded: EncodedCorpus, overlays: Path | None) -> pd.DataFrame:
    detector, head = PatchMil.from_weights(saved.under("detector/")), BoxHead(**saved.under("maps/"))
    found = []
    for rows in chunks(np.arange(len(encoded)), 32):
        tokens = encoded.tokens[rows]
        seen = detector.project({"pooled": encoded.canvas[rows], "tokens": tokens}, np.arange(len(rows)))[
            "probabilities"
        ]
        for row, probabilities, maps in zip(rows.tolist(), seen, head.maps(tokens, seen), strict=True):
            top = np.argsort(-probabilities)[: min(MOST_SYMBOLS, (probabilities >= SEEN).sum())]
            found.append(
                {"symbols": "; ".join(f"{saved.description.objects[each]} {probabilities[each]:.2f}" for each in top)}
            )
            if overlays:
                work = encoded.corpus.paintings["id"][row]
                file = overlays / (re.sub(r"\W+", "-", work)[-60:].strip("-") + f"-{fingerprint(work)[:6]}.jpg")
                heat = np.exp(maps[:, top if len(top) else [probabilities.argmax()]].max(1) / 2)
                with replacing(file) as scratch:
                    overlay(encoded.preview(row), heat).save(scratch, "JPEG", quality=88)
                found[-1]["overlay"] = f"{overlays.name}/{file.name}"
    return pd.DataFrame(found)


def _read(inputs: Sequence[Path]) -> Corpus:
    if len(inputs) == 1 and inputs[0].suffix.lower() in (".yml", ".yaml"):
        corpus = load_corpus(inputs[0])
        return corpus.without({}, dict.fromkeys(range(len(corpus.crops)), ""))
    return corpus_of_images(inputs)


def _refuse_to_overwrite(out: Path) -> None:
    if out.exists():
        with out.open("rb") as file:
            if not file.readline().strip().endswith(LAST_COLUMNS.encode()):
                raise InputError(f"{out}: this file exists and holds no predictions; choose another --out")


def predict(
    run: str | Path, images: str | Path | Sequence[str | Path], out: str | Path | None = None, device: str = "auto"
) -> pd.DataFrame:
    """Label images, folders of them, or a manifest's paintings with their captions.

    Given `out`, also write the table there, and an overlay of each painting's symbols in a folder beside it.

    Examples
    --------
    >>> predict("run", "new-scans/")[["id", "genre", "genre probability"]]  # doctest: +SKIP
    """
    saved, target = Saved.read(run), Path(out) if out else None
    if target:
        _refuse_to_overwrite(target)
    encoded = saved.encode(
        _read([Path(each) for each in ([images] if isinstance(images, str | Path) else images)]), device
    )
    parts = [encoded.corpus.paintings[["id"]]]
    for label, coverage in {each.label: each.coverage for each in saved.description.classifiers}.items():
        columns = [
            label,
            f"{label} probability",
            f"{label} shortlist ({coverage:.0%} coverage)",
            f"{label} reliability",
        ]
        parts.append(classify(saved, encoded, label).set_axis(columns, axis=1))
    if saved.description.objects:
        parts.append(_symbols(saved, encoded, target and target.with_name(f"{target.stem}-overlays")))
    familiar = familiarity(encoded.likeness, saved.arrays["index/likeness"].astype(np.float32))
    table = pd.concat(parts, axis=1)
    table["unlike the collection"] = np.where(familiar < saved.description.familiarity_threshold, "yes", "no")
    problems = [(work, cause) for work, cause in encoded.corpus.skipped.items() if cause]
    table = pd.concat([table.assign(problem=""), pd.DataFrame(problems, columns=["id", "problem"])], ignore_index=True)
    if target:
        write_csv(table, target)
    return table
