"""Training the final models on the whole collection, calibrated by its out-of-fold predictions."""

from dataclasses import asdict

import numpy as np

from minhwa_lib.analysis import calibration
from minhwa_lib.corpus.masking import names_to_mask
from minhwa_lib.deploy.saved import Classifier, Description, IndexedWork, Reliability, Saved
from minhwa_lib.features.store import Arrays
from minhwa_lib.models.blend import Blend
from minhwa_lib.models.detector import PatchMil
from minhwa_lib.protocols.splits import Split
from minhwa_lib.study.best_maps import BestMaps
from minhwa_lib.study.grounding import Grounding
from minhwa_lib.study.memo import FITTING, remember
from minhwa_lib.study.study import Study


def reliability(study: Study, model: str, label: str) -> Reliability:
    """Whether the label was shown to keep, or to lose, most of its lead over chance in other collections."""
    if study.obstacle("P3", label):
        return "unvalidated"
    lead = study.move(model, label).lead
    return "validated" if lead.low > 0 else "unreliable" if lead.high < 0 else "unvalidated"


def _classifier(study: Study, model: str, label: str) -> tuple[Classifier, Arrays]:
    task, found, inputs = study.protocol("P1", label), study.classify(model, label), study.inputs(model, label)
    temperature = calibration.fit_temperature(found.probabilities, found.truth)
    threshold = calibration.shortlist_threshold(calibration.tempered(found.probabilities, temperature), found.truth)
    everything = Split(np.flatnonzero(task.truth >= 0), np.empty(0, int), np.empty(0, int))

    def compute() -> Arrays:
        return asdict(study.fit(Blend, [(inputs, task.truth)], [everything], len(task.classes))[0][0].linear)

    names, keep = names_to_mask(study.corpus, label)
    return Classifier(
        label=label,
        classes=task.classes,
        languages=study.languages if "text" in inputs else [],
        masked_names=names,
        kept_words=keep,
        temperature=temperature,
        coverage=calibration.COVERAGE,
        shortlist_threshold=threshold,
        reliability=reliability(study, model, label),
    ), remember(compute, inputs, task.truth, code=FITTING)


def _detector(grounding: Grounding) -> tuple[list[str], Arrays]:
    study = grounding.study
    split = grounding.split(np.zeros(len(study), bool), np.zeros(len(grounding.rows), bool))
    terms = grounding.vocabulary_of(split)
    terms = terms[np.isin(terms, grounding.columns)]
    targets = grounding.terms.matrix(terms)

    def compute() -> Arrays:
        return study.fit(PatchMil, [(grounding.bags, targets)], [split])[0][0].weights()

    weights = remember(compute, grounding.bags, targets, split, study.seed, study.runtime.device, code=FITTING)
    head = asdict(BestMaps(grounding).head(None, terms, weights))
    arrays = {f"detector/{name}": array for name, array in weights.items()}
    arrays |= {f"maps/{name}": array for name, array in head.items()}
    return [grounding.terms.names[term] for term in terms], arrays


def train_final(study: Study, grounding: Grounding | None, showable: np.ndarray) -> Saved:
    """Our recipe for every label, with captions and without; the detector; and an index of the works."""
    arrays: Arrays = {"index/likeness": study.likeness.astype(np.float16)}
    classifiers: list[Classifier] = []
    for label in (label for label in study.corpus.labels if not study.obstacle("P1", label)):
        for model in ["best", "best_without_captions"] if study.languages else ["best"]:
            classifier, weights = _classifier(study, model, label)
            arrays |= {f"classifiers/{len(classifiers)}/{name}": array for name, array in weights.items()}
            classifiers.append(classifier)
    objects: list[str] = []
    if grounding:
        objects, detector = _detector(grounding)
        arrays |= detector | {"index/objects": grounding.evidence.probabilities.astype(np.float16)}
    corpus = study.corpus
    texts = np.c_[corpus.paintings[["name", "artist"]], corpus.captions, corpus.inventory]
    works = [
        IndexedWork(id=each, name=cells[0] if shown else "", text=" ".join(filter(None, cells)) if shown else "")
        for each, cells, shown in zip(study.ids, texts, showable, strict=True)
    ]
    description = Description(
        encoder=study.clip.checkpoint.name,
        patch_encoder=study.siglip.checkpoint.name,
        precision=study.runtime.precision,
        classifiers=classifiers,
        objects=objects,
        indexed_objects=grounding.objects if grounding else [],
        familiarity_threshold=calibration.familiarity_threshold(study.likeness),
        works=works,
    )
    return Saved(description, arrays)
