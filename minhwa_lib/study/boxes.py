"""Where each crop lies in its painting, and how well evidence maps agree."""

import numpy as np
import pandas as pd

from minhwa_lib._util.errors import UnsupportedError
from minhwa_lib._util.progress import run_all
from minhwa_lib.analysis.box_agreement import agreement, centre_of_canvas, coverage, shuffled
from minhwa_lib.analysis.crop_search import CropFinder
from minhwa_lib.corpus.images import load_picture
from minhwa_lib.features.extraction import ByContent
from minhwa_lib.features.store import Arrays, cached
from minhwa_lib.protocols.needs import require
from minhwa_lib.protocols.outcomes import Name, Outcome
from minhwa_lib.study.features import PictureFeatures
from minhwa_lib.study.grounding import Grounding

SEARCHED_SIDE = 900


def _find_crops(painting: ByContent, crops: list[ByContent]) -> Arrays:
    """`boxes` is in pixels of the painting's scan."""
    decoded = load_picture(painting.picture, SEARCHED_SIDE)
    finder, (x, y, width, height) = CropFinder(np.asarray(decoded.image)), decoded.box
    fractions = np.stack([finder.locate(np.asarray(load_picture(crop.picture).image)) for crop in crops])
    return {"boxes": fractions * [width, height, width, height] + [x, y, 0, 0]}


def crop_boxes(features: PictureFeatures) -> np.ndarray:
    """Each crop's box as fractions of its painting: as given, or else as found. NaN where it is neither."""
    corpus, rows = features.corpus, features.corpus.crop_rows
    pixels = np.array([box or [np.nan] * 4 for box in corpus.crops["box"]], float).reshape(-1, 4)
    # A crop may take in some of the mount, so it is sought before any frame is cut.
    uncut = features.listed.paintings.set_index("id")["picture"]

    def search(crops: np.ndarray) -> None:
        painting = ByContent(uncut[corpus.crops["painting"][crops[0]]])
        pixels[crops] = cached(_find_crops, painting, list(map(ByContent, corpus.crops["picture"][crops])))["boxes"]

    wanted = np.flatnonzero(np.isnan(pixels[:, 0]) & (rows >= 0))
    by_painting = pd.Series(wanted).groupby(rows[wanted])
    run_all(search, [crops.to_numpy() for _, crops in by_painting], "Locating crops")

    origin, size = np.split(features.of_preview("box")[:][rows], 2, axis=1)
    start = ((pixels[:, :2] - origin) / size).clip(0, 1)
    end = ((pixels[:, :2] + pixels[:, 2:] - origin) / size).clip(0, 1)
    inside = (rows >= 0) & (end > start).all(1)
    return np.where(inside[:, None], np.c_[start, end - start], np.nan)


class BoxedObjects:
    """Every pair of a located crop and an object that it names: its `crops`, `objects`, painting `rows` and `boxes`.

    Parameters
    ----------
    grounding
        A study's `grounding`.

    Examples
    --------
    >>> boxed = BoxedObjects(study.grounding)
    >>> own = boxed.agreement("own_object", boxed.maps_in(study.grounding.evidence.maps))
    >>> own.minus(boxed.agreement("shuffled", boxed.controls()["shuffled"]), "iou").value > 0
    True
    """

    def __init__(self, grounding: Grounding) -> None:
        require(grounding.fits.design, ["crops"])
        self._grounding, self._bags = grounding, grounding.bags
        self.crop_boxes = crop_boxes(grounding.fits.features)
        self.located = ~np.isnan(self.crop_boxes[:, 0])
        self.crops, self.objects = np.nonzero(self._bags.truth & self.located[:, None])
        self.rows, self.boxes = self._bags.rows[self.crops], self.crop_boxes[self.crops]
        self._scored = self._bags.scored[self.objects]

    def maps_in(self, maps: np.ndarray) -> np.ndarray:
        """Each pair's own map, from those of all paintings and objects."""
        return maps[self.rows, ..., self.objects]

    def usual_place(self) -> np.ndarray:
        """For each pair, where that object's boxes lie in the other folds."""
        bags, grid = self._bags, self._grounding.fits.features.grid
        covered = coverage(self.boxes, grid)
        shares = covered / covered.sum((1, 2), keepdims=True)
        maps = np.zeros_like(covered)
        for fold, split in enumerate(bags.splits):
            seen = np.isin(self.crops, np.r_[split.train, split.validation])
            totals = np.zeros((len(bags.objects), *grid))
            np.add.at(totals, self.objects[seen], shares[seen])
            held = bags.folds[self.crops] == fold
            maps[held] = totals[self.objects[held]]
        return maps + 1e-6 * centre_of_canvas(grid)

    def controls(self) -> dict[str, np.ndarray]:
        """Maps that know nothing of the painting, one per pair."""
        fits, evidence = self._grounding.fits, self._grounding.evidence.aggregate[self.rows]
        return {
            "shuffled": shuffled(evidence, np.random.default_rng(fits.design.seed)),
            "centre": np.broadcast_to(centre_of_canvas(fits.features.grid), evidence.shape),
            "usual_place": self.usual_place(),
        }

    def require_scored(self) -> None:
        if not self._scored.any():
            raise UnsupportedError("No crop of a common object has a place in its painting: give the crops a `box`.")

    def sample(self, count: int) -> np.ndarray:
        """Some scored pairs that may be shown, drawn at random."""
        self.require_scored()
        design = self._bags.design
        allowed = np.flatnonzero(self._scored & design.disclosure.showable[self.rows])
        return np.random.default_rng(design.seed).permutation(allowed)[:count]

    def agreement(self, model: str, maps: np.ndarray) -> Outcome:
        """IoU and pointing of one map per pair, over the objects seen in five works or more."""
        bags = self._bags
        self.require_scored()
        values = agreement(maps, self.boxes, self.rows * len(bags.objects) + self.objects)
        values |= {"rows": np.arange(len(self.rows)), "folds": bags.folds[self.crops]}
        name = Name(bags.name, "P1", model)
        return self._grounding.fits.outcome(Outcome, name, values, groups=bags.groups[self.crops]).where(self._scored)
