"""Object detectors fold by fold, and the evidence that they project onto whole paintings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit

from minhwa_lib._util.progress import chunks
from minhwa_lib.analysis.box_agreement import layout
from minhwa_lib.corpus.masking import masker_for
from minhwa_lib.corpus.vocabulary import Vocabulary, build_vocabulary
from minhwa_lib.features.extraction import Features, embeddings
from minhwa_lib.features.store import Arrays
from minhwa_lib.features.views import GRID
from minhwa_lib.models.detector import PAPER_SETTINGS, GlobalDetector, MilSettings, PatchMil, TextOracle
from minhwa_lib.models.fusion import mean_of_fields
from minhwa_lib.models.grounded import TAUGHT_PATCHES
from minhwa_lib.models.validation import Inputs, each_fold, gather
from minhwa_lib.protocols.outcomes import Detections, Name
from minhwa_lib.protocols.splits import MIN_WORKS, Split, deal, make_split
from minhwa_lib.study.memo import FITTING, remember
from minhwa_lib.study.study import Study

DETECTORS = {"global": GlobalDetector, "patch_mil": PatchMil, "text_oracle": TextOracle}
MIN_TRAINING_WORKS = 3
UNSEEN_LOGIT = -20.0


@dataclass(frozen=True)
class Evidence:
    """Out-of-fold `maps` (paintings by patches by objects, as logits) and each object's probability per painting."""

    objects: list[str]
    maps: np.ndarray
    probabilities: np.ndarray

    @cached_property
    def aggregate(self) -> np.ndarray:
        """For each patch, the probability of its likeliest object."""
        return expit(np.stack([patches.astype(np.float32).max(1) for patches in self.maps]))


def vocabularies(study: Study) -> list[str]:
    """The vocabularies that detectors can learn: the crops' if there are crops, else the paintings' own."""
    return list(study.corpus.crop_targets if len(study.corpus.crops) else study.corpus.inventory)


class Grounding:
    """Detectors for one vocabulary. They learn from crops, or from whole paintings where there are no crops.

    The examples are called bags. A bag has its painting's fold, and a fold's detector learns only the terms that are
    common among its own training bags.
    """

    def __init__(self, study: Study, vocabulary: str = "") -> None:
        corpus = study.corpus
        self.study, self.name = study, vocabulary or vocabularies(study)[0]
        self.from_crops = len(corpus.crops) > 0
        self.terms: Vocabulary
        if self.from_crops and (crops := corpus.manifest.crops):
            is_label = masker_for(corpus, study.target).is_name
            cells, section = corpus.crop_targets[self.name], crops.targets[self.name]
            self.terms = build_vocabulary(self.name, cells, section, corpus.manifest.separator, is_label)
            self.pictures, self.rows = list(corpus.crops["picture"]), corpus.crop_rows
        else:
            self.terms, self.pictures, self.rows = study.inventory(self.name), corpus.pictures, np.arange(len(study))
        self.groups, self.folds = study.groups[self.rows], study.folds[self.rows]
        if (absent := self.rows < 0).any():
            self.groups[absent] = len(study) + pd.factorize(corpus.crops["painting"][absent])[0]
            self.folds[absent] = deal(self.groups[absent], [np.zeros(absent.sum())], study.folds.max() + 1, study.seed)

        self.splits = [self.split(study.folds == fold, self.folds == fold) for fold in range(study.folds.max() + 1)]
        self.learnt = [self.vocabulary_of(split) for split in self.splits]
        self.columns = np.unique(np.concatenate(self.learnt))
        self.objects = [self.terms.names[term] for term in self.columns]
        self.truth = self.terms.matrix(self.columns)
        self.scored = np.isin(self.columns, self._in_at_least(MIN_WORKS, np.arange(len(self.rows))))
        learnable = self.scored.any() and all(len(terms) for terms in self.learnt)
        self.obstacle = (
            None
            if learnable
            else f"No term of `{self.name}` is named in five works across the folds: label more works."
        )

    def split(self, held_paintings: np.ndarray, held_bags: np.ndarray) -> Split:
        available = self.terms.known & ~np.isin(self.groups, self.study.groups[held_paintings])
        return make_split(
            available, held_bags & self.terms.known, self.groups, np.zeros(len(self.rows)), self.study.seed
        )

    def _in_at_least(self, works: int, bags: np.ndarray) -> np.ndarray:
        pairs = {(term, self.groups[bag]) for bag in bags for term in self.terms.mentions[bag]}
        return np.flatnonzero(np.bincount([term for term, _ in pairs], minlength=1) >= works)

    def vocabulary_of(self, split: Split) -> np.ndarray:
        bags = np.union1d(split.train, split.validation)
        ranked = self.terms.frequent(bags, len(self.terms.names))
        return np.sort(ranked[np.isin(ranked, self._in_at_least(MIN_TRAINING_WORKS, bags))][: self.terms.size])

    def widen(self, fold: int, values: np.ndarray, unseen: float = 0.0) -> np.ndarray:
        """From one fold's objects to everyone's."""
        wide = np.full((*values.shape[:-1], len(self.columns)), unseen, values.dtype)
        wide[..., np.searchsorted(self.columns, self.learnt[fold])] = values
        return wide

    @cached_property
    def bags(self) -> Inputs:
        siglip = self.study.siglip
        return {"pooled": embeddings(siglip, self.pictures), "tokens": Features(siglip, self.pictures, "tokens")}

    @property
    def has_captions(self) -> bool:
        return self.study.crop_fields is not None if self.from_crops else bool(self.study.languages)

    def _fit(self, kind: type, inputs: Inputs, settings: MilSettings) -> Arrays:
        data = [(inputs, self.terms.matrix(terms)) for terms in self.learnt]

        def compute() -> Arrays:
            fitted = self.study.fit(kind, data, self.splits, settings=settings)
            outputs = [
                {name: self.widen(fold, found[name]) for name in found} for fold, (_, found) in enumerate(fitted)
            ]
            weights = {
                f"{fold}/{name}": array
                for fold, (model, _) in enumerate(fitted)
                for name, array in model.weights().items()
            }
            return gather(self.splits, outputs) | weights

        targets = [each for _, each in data]
        given = (
            kind.__name__,
            settings,
            inputs,
            targets,
            self.learnt,
            self.splits,
            self.study.seed,
            self.study.runtime.device,
        )
        return remember(compute, *given, code=FITTING)

    def detect(self, model: str, settings: MilSettings = PAPER_SETTINGS, variant: str = "") -> Detections:
        """Out-of-fold detections of `global`, `patch_mil` or `text_oracle`, on the objects seen in five works."""
        inputs = self.bags
        if model == "text_oracle":
            fields = self.study.crop_fields if self.from_crops else self.study.fields()
            inputs = {"pooled": mean_of_fields(np.asarray(fields))}
        found = self._fit(DETECTORS[model], inputs, settings)
        values = {
            "rows": found["rows"],
            "folds": found["folds"],
            "probabilities": found["probabilities"][:, self.scored],
        }
        values["truth"] = self.truth[found["rows"]][:, self.scored]
        classes = np.array(self.objects)[self.scored].tolist()
        return self.study.outcome(
            Name(self.name, "P1", model, variant), values, Detections, groups=self.groups, classes=classes
        )

    @cached_property
    def weights(self) -> list[Arrays]:
        """Each fold's patch-MIL detector."""
        found = self._fit(PatchMil, self.bags, PAPER_SETTINGS)
        prefixes = [f"{fold}/" for fold in range(len(self.splits))]
        return [
            {name.removeprefix(prefix): found[name] for name in found if name.startswith(prefix)} for prefix in prefixes
        ]

    def _project(self, fold: int, rows: np.ndarray) -> Arrays:
        detector = PatchMil.from_weights(self.weights[fold], self.study.runtime.device)
        return detector.project({"pooled": self.study.canvas, "tokens": self.study.tokens}, rows)

    @cached_property
    def evidence(self) -> Evidence:
        """Every painting as seen by the detector that never met it or its crops."""
        study = self.study

        def compute() -> Arrays:
            maps = np.empty((len(study), GRID * GRID, len(self.columns)), np.float16)
            probabilities = np.empty((len(study), len(self.columns)), np.float32)

            def fill(fold: int) -> None:
                found = self._project(fold, rows := np.flatnonzero(study.folds == fold))
                maps[rows] = self.widen(fold, found["maps"], UNSEEN_LOGIT)
                probabilities[rows] = self.widen(fold, found["probabilities"])

            each_fold(fill, len(self.splits))
            return {"maps": maps, "probabilities": probabilities}

        return Evidence(self.objects, **remember(compute, self.weights, self.learnt, study.tokens, study.folds))

    @cached_property
    def taught_patches(self) -> np.ndarray:
        """A fixed sample of each painting's patches, on which a student imitates the evidence map."""
        patches = np.tile(np.arange(GRID * GRID), (len(self.study), 1))
        return np.random.default_rng(self.study.seed).permuted(patches, axis=1)[:, :TAUGHT_PATCHES]

    @cached_property
    def by_split(self) -> list[Arrays]:
        """All paintings as seen by the detector of each P1 split: inputs that carry nothing of its test paintings.

        Each holds `probabilities`, the `aggregate` map, each object's `layout`, and `taught_logits`.
        """
        study = self.study
        folds = [int(study.folds[split.test[0]]) for split in study.protocol().splits]
        given = self.weights, study.tokens, study.canvas, self.taught_patches

        def view(position: int) -> Arrays:
            def compute() -> Arrays:
                parts = []
                for rows in chunks(np.arange(len(study)), 256):
                    found = self._project(folds[position], rows)
                    maps = found.pop("maps").astype(np.float32)
                    taught = np.take_along_axis(maps, self.taught_patches[rows, :, None], 1)
                    parts.append(
                        found | {"aggregate": expit(maps.max(2)), "layout": layout(maps), "taught_logits": taught}
                    )
                return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

            return remember(compute, folds[position], *given)

        return each_fold(view, len(folds))
