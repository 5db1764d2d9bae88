"""Fitting our object maps fold by fold, with their settings chosen inside the training folds."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from minhwa_lib._util.progress import chunks
from minhwa_lib.analysis.box_agreement import agreement, coverage, flat
from minhwa_lib.features.encoders import Grid
from minhwa_lib.features.extraction import Features
from minhwa_lib.features.prompts import embed_names
from minhwa_lib.features.store import Arrays, cached
from minhwa_lib.models.box_head import BoxHead, Moments, blurred, moments, standard_scores, teach, total
from minhwa_lib.models.validation import each_fold
from minhwa_lib.study.boxes import BoxedObjects
from minhwa_lib.study.grounding import UNSEEN_LOGIT, Evidence, Grounding, widen

PENALTIES = (0.5, 2.0, 8.0)
NAMING_WEIGHTS = (0.1, 0.4, 1.0)
BLURS = (0.6, 0.7, 0.85)
WITHOUT_BOXES = (2.0, 0.7)  # the naming weight and the blur
TUNING_PAINTINGS = 60  # per inner fold
BATCH = 32


@dataclass(frozen=True)
class _Lessons:
    """The boxes that may teach. `paintings` gives each fold's sorted rows; the other arrays have one entry per box."""

    tokens: Features
    grid: Grid
    object_count: int
    paintings: dict[int, np.ndarray]
    rows: np.ndarray
    objects: np.ndarray
    boxes: np.ndarray

    def _boxes_of(self, rows: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each box of a known object: the position of its painting in `rows` and of its object, and the box."""
        chosen = np.isin(self.rows, rows) & known[self.objects]
        columns = np.searchsorted(np.flatnonzero(known), self.objects[chosen])
        return np.searchsorted(rows, self.rows[chosen]), columns, self.boxes[chosen]

    @cached_property
    def moments(self) -> dict[int, Moments]:
        def of_batch(rows: np.ndarray) -> Moments:
            positions, columns, boxes = self._boxes_of(rows, np.ones(self.object_count, bool))
            masks = np.zeros((len(rows), self.object_count, np.prod(self.grid)), np.float32)
            np.maximum.at(masks, (positions, columns), flat(coverage(boxes, self.grid)))
            return moments(self.tokens[rows], masks.swapaxes(1, 2))

        return {fold: total(map(of_batch, chunks(rows, BATCH))) for fold, rows in self.paintings.items()}

    def _taught(self, folds: list[int], known: np.ndarray, penalty: float) -> np.ndarray:
        return teach([self.moments[fold] for fold in folds], penalty)[:, known]

    def _choose(self, folds: list[int], known: np.ndarray, named: np.ndarray) -> tuple[float, float, float]:
        """The penalty, naming weight and blur under which each fold is best predicted from the others."""
        totals = {setting: np.zeros(2) for setting in product(PENALTIES, NAMING_WEIGHTS, BLURS)}
        for held in folds:
            rows = self.paintings[held][:TUNING_PAINTINGS]
            positions, columns, boxes = self._boxes_of(rows, known)
            if not len(boxes):
                continue
            tokens, kinds = self.tokens[rows], positions * self.object_count + columns
            by_name = standard_scores(tokens, named, self.grid, layer_norm=False)[positions, ..., columns]
            for penalty in PENALTIES:
                weights = self._taught([fold for fold in folds if fold != held], known, penalty)
                by_box = standard_scores(tokens, weights, self.grid, layer_norm=True)[positions, ..., columns]
                for naming, blur in product(NAMING_WEIGHTS, BLURS):
                    found = agreement(blurred(by_box + naming * by_name, blur), boxes, kinds)
                    totals[penalty, naming, blur] += found["iou"].sum(), found["pointing"].sum()
        return max(totals, key=lambda setting: totals[setting].prod())

    def head(self, held_fold: int | None, known: np.ndarray, named: np.ndarray, detector: Arrays) -> BoxHead:
        """The head for the known objects, learnt without one fold, or from them all."""
        folds = [fold for fold in self.paintings if fold != held_fold]
        if len(folds) < 2:
            return BoxHead(detector["patch.weight"].T, named, np.array(WITHOUT_BOXES))
        penalty, *settings = self._choose(folds, known, named)
        return BoxHead(self._taught(folds, known, penalty), named, np.array(settings))


def _maps_out_of_fold(
    lessons: _Lessons,
    folds: np.ndarray,
    known: np.ndarray,
    named: list[np.ndarray],
    detectors: list[Arrays],
    probabilities: np.ndarray,
) -> Arrays:
    maps = np.empty((len(folds), *lessons.grid, lessons.object_count), np.float16)
    _ = lessons.moments  # shared by the folds, so made before their threads start

    def fill(fold: int) -> None:
        head = lessons.head(fold, known[fold], named[fold], detectors[fold])
        for rows in chunks(np.flatnonzero(folds == fold), BATCH):
            found = head.maps(lessons.tokens[rows], probabilities[rows][:, known[fold]], lessons.grid)
            maps[rows] = widen(found, known[fold], UNSEEN_LOGIT)

    each_fold(fill, len(known))
    return {"maps": maps}


class BestMaps:
    """Our maps. The training folds' boxes supervise them where there are any; otherwise the patch-MIL detector does.

    Parameters
    ----------
    grounding
        A study's `grounding`.

    Examples
    --------
    >>> BestMaps(study.grounding).evidence.maps.shape[:3]
    (90, 14, 14)
    """

    def __init__(self, grounding: Grounding) -> None:
        self.grounding = grounding
        self.boxed = BoxedObjects(grounding) if grounding.bags.from_crops else None

    @cached_property
    def _lessons(self) -> _Lessons:
        bags, boxed = self.grounding.bags, self.boxed
        design, features = self.grounding.fits.design, self.grounding.fits.features
        nothing = np.empty(0, int)
        # A work that a fixed split has put in two folds teaches neither.
        in_one_fold = pd.Series(design.folds).groupby(design.groups).transform("nunique").to_numpy() == 1
        rows = np.unique(bags.rows[boxed.located]) if boxed else nothing
        rows = rows[in_one_fold[rows]]
        paintings = {int(fold): rows[design.folds[rows] == fold] for fold in np.unique(design.folds[rows])}
        boxes = (boxed.rows, boxed.objects, boxed.boxes) if boxed else (nothing, nothing, nothing)
        return _Lessons(features.tokens, features.grid, len(bags.objects), paintings, *boxes)

    @property
    def supervised(self) -> bool:
        return len(self._lessons.paintings) > 2

    def _named(self, known: np.ndarray) -> np.ndarray:
        """For each known object, the direction of its name among the tokens. Zero if the encoder has no words."""
        bags, features = self.grounding.bags, self.grounding.fits.features
        encoder, directions = features.encoders.patch, None
        if encoder.text:
            names = embed_names([bags.written[term] for term in bags.columns[known]], encoder.text, "object")
            directions = encoder.token_directions(names - names.mean(0) * (len(names) > 1))
        return np.zeros((features.tokens.shape[2], known.sum()), np.float32) if directions is None else directions

    def final_head(self, known: np.ndarray, detector: Arrays) -> BoxHead:
        """The head for some of the objects, learnt from every fold."""
        return self._lessons.head(None, known, self._named(known), detector)

    @cached_property
    def evidence(self) -> Evidence:
        """Out-of-fold maps, with the patch-MIL detector's probabilities."""
        grounding, paper = self.grounding, self.grounding.evidence
        named = [self._named(known) for known in grounding.known]
        given = grounding.fits.design.folds, grounding.known, named, grounding.weights, paper.probabilities
        return Evidence(paper.objects, cached(_maps_out_of_fold, self._lessons, *given)["maps"], paper.probabilities)
