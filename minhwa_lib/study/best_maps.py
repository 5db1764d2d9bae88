"""Fitting our object maps fold by fold, with their settings chosen inside the training folds."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from safetensors import safe_open

from minhwa_lib._util.progress import chunks
from minhwa_lib.analysis.box_agreement import agreement, coverage
from minhwa_lib.features.store import Arrays
from minhwa_lib.features.views import GRID
from minhwa_lib.models.box_head import BoxHead, Moments, blurred, moments, standard_scores, teach, total
from minhwa_lib.models.validation import each_fold
from minhwa_lib.study.boxes import BoxedObjects
from minhwa_lib.study.grounding import UNSEEN_LOGIT, Evidence, Grounding
from minhwa_lib.study.memo import remember

PENALTIES, NAMING_WEIGHTS, BLURS = (0.5, 2.0, 8.0), (0.1, 0.4, 1.0), (0.6, 0.7, 0.85)
WITHOUT_BOXES = (2.0, 0.7)
TUNING_PAINTINGS = 60  # per inner fold
BATCH = 32


class BestMaps:
    """Supervised by the training folds' boxes where there are any; otherwise by the patch-MIL detector."""

    def __init__(self, grounding: Grounding) -> None:
        self.grounding, self.study = grounding, grounding.study
        self.boxed = BoxedObjects(grounding) if grounding.from_crops else None
        # A work that a fixed split has put in two folds teaches neither.
        whole = pd.Series(self.study.folds).groupby(self.study.groups).transform("nunique").to_numpy() == 1
        rows = np.unique(grounding.rows[self.boxed.located]) if self.boxed else np.empty(0, int)
        rows = rows[whole[rows]]
        self._rows = {int(fold): rows[self.study.folds[rows] == fold] for fold in np.unique(self.study.folds[rows])}

    def _named(self, objects: Sequence[str]) -> np.ndarray:
        """Directions in token space that SigLIP2's pooling head sends towards each object's name."""
        with safe_open(self.study.siglip.checkpoint.folder / "model.safetensors", "numpy") as file:
            values = np.split(file.get_tensor("vision_model.head.attention.in_proj_weight"), 3)[2]
            output = file.get_tensor("vision_model.head.attention.out_proj.weight")
        names = self.study.prompts(objects, "ko", "object")
        return values.T @ output.T @ (names - names.mean(0) * (len(names) > 1)).T

    def _pairs(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For the boxes of some sorted rows: the position of each one's painting, its term, and the box."""
        assert self.boxed
        chosen = np.isin(self.boxed.rows, rows)
        terms = self.grounding.columns[self.boxed.objects[chosen]]
        return np.searchsorted(rows, self.boxed.rows[chosen]), terms, self.boxed.boxes[chosen]

    @cached_property
    def _moments(self) -> dict[int, Moments]:
        def of_batch(rows: np.ndarray) -> Moments:
            positions, terms, boxes = self._pairs(rows)
            masks = np.zeros((len(rows), len(self.grounding.columns), GRID * GRID), np.float32)
            np.maximum.at(masks, (positions, np.searchsorted(self.grounding.columns, terms)), coverage(boxes))
            return moments(self.study.tokens[rows], masks.swapaxes(1, 2))

        return {fold: total(map(of_batch, chunks(rows, BATCH))) for fold, rows in self._rows.items()}

    def _taught(self, folds: list[int], terms: np.ndarray, penalty: float) -> np.ndarray:
        weights = teach([self._moments[fold] for fold in folds], penalty)
        return weights[:, np.searchsorted(self.grounding.columns, terms)]

    def _choose(self, folds: list[int], terms: np.ndarray, named: np.ndarray) -> tuple[float, float, float]:
        """The penalty, naming weight and blur under which each fold is best predicted from the others."""
        totals = dict.fromkeys(product(PENALTIES, NAMING_WEIGHTS, BLURS), np.zeros(2))
        for held in folds:
            tokens = self.study.tokens[rows := self._rows[held][:TUNING_PAINTINGS]]
            pairs = self._pairs(rows)
            positions, wanted, boxes = (part[np.isin(pairs[1], terms)] for part in pairs)
            if not len(boxes):
                continue
            columns = np.searchsorted(terms, wanted)
            by_name = standard_scores(tokens, named, False)[positions, :, columns]
            for penalty in PENALTIES:
                weights = self._taught([fold for fold in folds if fold != held], terms, penalty)
                by_box = standard_scores(tokens, weights, True)[positions, :, columns]
                for naming, blur in product(NAMING_WEIGHTS, BLURS):
                    found = agreement(blurred(by_box + naming * by_name, blur), boxes, positions * len(terms) + columns)
                    totals[penalty, naming, blur] = totals[penalty, naming, blur] + [
                        found["iou"].sum(),
                        found["pointing"].sum(),
                    ]
        return max(totals, key=lambda setting: totals[setting].prod())

    def head(self, held_fold: int | None, terms: np.ndarray, detector: Arrays) -> BoxHead:
        """The head for some terms, learnt without one fold, or from them all."""
        named = self._named([self.grounding.terms.names[term] for term in terms])
        folds = [fold for fold in self._rows if fold != held_fold]
        if len(folds) < 2:
            return BoxHead(detector["patch.weight"].T, named, np.array(WITHOUT_BOXES))
        penalty, *settings = self._choose(folds, terms, named)
        return BoxHead(self._taught(folds, terms, penalty), named, np.array(settings))

    @property
    def supervised(self) -> bool:
        return len(self._rows) > 2

    @cached_property
    def evidence(self) -> Evidence:
        """Out-of-fold maps, with the patch-MIL detector's probabilities."""
        grounding, study, paper = self.grounding, self.study, self.grounding.evidence

        def compute() -> Arrays:
            maps = np.empty_like(paper.maps)
            _ = self._moments, self._named(grounding.objects)  # shared by the folds, so made before their threads start

            def fill(fold: int) -> None:
                terms = grounding.learnt[fold]
                head, columns = (
                    self.head(fold, terms, grounding.weights[fold]),
                    np.searchsorted(grounding.columns, terms),
                )
                for rows in chunks(np.flatnonzero(study.folds == fold), BATCH):
                    found = head.maps(study.tokens[rows], paper.probabilities[rows][:, columns])
                    maps[rows] = grounding.widen(fold, found, UNSEEN_LOGIT)

            each_fold(fill, len(grounding.splits))
            return {"maps": maps}

        boxes = [self.boxed.rows, self.boxed.objects, self.boxed.boxes] if self.boxed else []
        given = grounding.weights, grounding.learnt, grounding.objects, boxes, study.tokens, study.folds, study.groups
        return Evidence(paper.objects, remember(compute, *given)["maps"], paper.probabilities)
