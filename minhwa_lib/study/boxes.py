"""Where each crop lies in its painting, and how well evidence maps agree."""

import numpy as np
import pandas as pd

from minhwa_lib._util.progress import run_all
from minhwa_lib.analysis.box_agreement import agreement, centre_of_canvas, coverage
from minhwa_lib.analysis.crop_search import CropFinder
from minhwa_lib.corpus.images import load_picture
from minhwa_lib.features.extraction import picture_key
from minhwa_lib.features.store import Arrays
from minhwa_lib.protocols.outcomes import Name, Outcome
from minhwa_lib.study.grounding import Grounding
from minhwa_lib.study.memo import remember
from minhwa_lib.study.study import Study


def crop_boxes(study: Study) -> np.ndarray:
    """Each crop's box as fractions of its painting: as given, or else as found. NaN where it is neither."""
    corpus, rows = study.corpus, study.corpus.crop_rows
    given = np.array([box or [np.nan] * 4 for box in corpus.crops["box"]], float).reshape(-1, 4)
    regions = study.regions[rows]
    start = ((given[:, :2] - regions[:, :2]) / regions[:, 2:]).clip(0, 1)
    end = ((given[:, :2] + given[:, 2:] - regions[:, :2]) / regions[:, 2:]).clip(0, 1)
    boxes = np.where(((rows >= 0) & (end > start).all(1))[:, None], np.c_[start, end - start], np.nan)
    wanted = np.flatnonzero(np.isnan(given[:, 0]) & (rows >= 0))

    def search(crops: np.ndarray) -> np.ndarray:
        painting, pictures = corpus.paintings["picture"][rows[crops[0]]], corpus.crops["picture"][crops]

        def compute() -> Arrays:
            locator = CropFinder(np.asarray(load_picture(painting, 900).image))
            return {"boxes": np.stack([locator.locate(np.asarray(load_picture(crop).image)) for crop in pictures])}

        return remember(compute, [picture_key(each) for each in (painting, *pictures)])["boxes"]

    batches = [wanted[positions] for positions in pd.Series(wanted).groupby(rows[wanted]).indices.values()]
    for crops, found in zip(batches, run_all(search, batches, "Locating crops"), strict=True):
        boxes[crops] = found
    return boxes


class BoxedObjects:
    """Every pair of a located crop and an object that it names: its `crops`, `objects`, painting `rows` and `boxes`."""

    def __init__(self, grounding: Grounding) -> None:
        self.grounding, self.crop_boxes = grounding, crop_boxes(grounding.study)
        self.located = ~np.isnan(self.crop_boxes[:, 0])
        self.crops, self.objects = np.nonzero(grounding.truth & self.located[:, None])
        self.rows, self.boxes = grounding.rows[self.crops], self.crop_boxes[self.crops]

    def usual_place(self) -> np.ndarray:
        """For each pair, where that object's boxes lie in the other folds."""
        grounding, covered = self.grounding, coverage(self.boxes)
        maps = np.zeros_like(covered)
        for fold, split in enumerate(grounding.splits):
            seen = np.isin(self.crops, np.r_[split.train, split.validation])
            totals = np.zeros((len(grounding.objects), covered.shape[1]))
            np.add.at(totals, self.objects[seen], covered[seen] / covered[seen].sum(1, keepdims=True))
            held = grounding.folds[self.crops] == fold
            maps[held] = totals[self.objects[held]]
        return maps + 1e-6 * centre_of_canvas()

    def maps(self) -> dict[str, np.ndarray]:
        """The paper's maps and the controls, one per pair."""
        evidence, random = self.grounding.evidence, np.random.default_rng(self.grounding.study.seed)
        return {
            "evidence": evidence.aggregate[self.rows],
            "own_object": evidence.maps[self.rows, :, self.objects],
            "shuffled": random.permuted(evidence.aggregate[self.rows], axis=1),
            "centre": np.tile(centre_of_canvas(), (len(self.rows), 1)),
            "usual_place": self.usual_place(),
        }

    def agreement(self, model: str, maps: np.ndarray) -> Outcome:
        """IoU and pointing, over the objects seen in five works or more."""
        grounding = self.grounding
        values = agreement(maps, self.boxes, self.rows * len(grounding.objects) + self.objects)
        values |= {"rows": np.arange(len(self.rows)), "folds": grounding.folds[self.crops]}
        found = grounding.study.outcome(Name(grounding.name, "P1", model), values, groups=grounding.groups[self.crops])
        return found.where(grounding.scored[self.objects])
