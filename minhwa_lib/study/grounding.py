"""Object detectors fold by fold, and the evidence that they project onto whole paintings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from minhwa_lib._util.errors import UnsupportedError
from minhwa_lib._util.progress import chunks
from minhwa_lib.analysis.box_agreement import flat, layout
from minhwa_lib.corpus.vocabulary import normalise
from minhwa_lib.features.encoders import Grid
from minhwa_lib.features.extraction import Features, embeddings
from minhwa_lib.features.fields import mean_of_fields
from minhwa_lib.features.store import Arrays, cached, nested, under
from minhwa_lib.models.base import Inputs
from minhwa_lib.models.detector import GlobalDetector, PatchMil
from minhwa_lib.models.grounded import TAUGHT_PATCHES
from minhwa_lib.models.validation import FoldData, concatenate, cross_validate, each_fold, gather
from minhwa_lib.protocols.bags import Bags, bag_vocabularies
from minhwa_lib.protocols.needs import require
from minhwa_lib.protocols.outcomes import Detections, Name
from minhwa_lib.protocols.splits import Split
from minhwa_lib.study.fits import Fits, remembered

UNSEEN_LOGIT = -20.0


@dataclass(frozen=True)
class Evidence:
    """Out-of-fold `maps` of logits (paintings, rows, columns, objects), and each object's probability per painting."""

    objects: list[str]
    maps: np.ndarray
    probabilities: np.ndarray

    @cached_property
    def aggregate(self) -> np.ndarray:
        """For each patch, the probability of its likeliest object."""
        return expit(np.stack([patches.astype(np.float32).max(-1) for patches in self.maps]))


def widen(values: np.ndarray, known: np.ndarray, unseen: float = 0.0) -> np.ndarray:
    """From the objects that one fold knows to all the objects."""
    wide = np.full((*values.shape[:-1], len(known)), unseen, values.dtype)
    wide[..., known] = values
    return wide


def _detect(detector: GlobalDetector, data: FoldData, splits: Sequence[Split], known: np.ndarray) -> Arrays:
    """Out-of-fold detections, and each fold's weights under its number."""
    outputs = []
    weights: Arrays = {}
    for fold, (fitted, found) in enumerate(cross_validate(detector, data, splits)):
        outputs.append({name: widen(values, known[fold]) for name, values in found.items()})
        weights |= nested(str(fold), fitted.weights())
    return gather(splits, outputs) | weights


def _project_out_of_fold(
    detector: PatchMil, weights: list[Arrays], known: np.ndarray, paintings: Inputs, grid: Grid, folds: np.ndarray
) -> Arrays:
    maps = np.empty((len(folds), *grid, known.shape[1]), np.float16)
    probabilities = np.empty((len(folds), known.shape[1]), np.float32)

    def fill(fold: int) -> None:
        rows = np.flatnonzero(folds == fold)
        found = detector.with_weights(weights[fold]).project(paintings, rows, grid)
        maps[rows] = widen(found["maps"], known[fold], UNSEEN_LOGIT)
        probabilities[rows] = widen(found["probabilities"], known[fold])

    each_fold(fill, len(weights))
    return {"maps": maps, "probabilities": probabilities}


def _project_on_all(detector: PatchMil, weights: Arrays, paintings: Inputs, grid: Grid, taught: np.ndarray) -> Arrays:
    trained, parts = detector.with_weights(weights), []
    for rows in chunks(np.arange(len(taught)), 256):
        found = trained.project(paintings, rows, grid)
        maps = found.pop("maps").astype(np.float32)
        found["aggregate"] = expit(maps.max(-1))
        found["layout"] = layout(maps)
        found["taught_logits"] = np.take_along_axis(flat(maps), taught[rows, :, None], 1)
        parts.append(found)
    return concatenate(parts)


class Grounding:
    """Detectors for one vocabulary. `known` marks, for each fold, the objects that it learns."""

    def __init__(self, fits: Fits, vocabulary: str) -> None:
        self.fits, self.bags = fits, Bags(fits.design, vocabulary)
        self.detector = fits.placed(PatchMil())
        self.known = np.array([np.isin(self.bags.columns, terms) for terms in self.bags.learnt])

    def of_every_vocabulary(self) -> list["Grounding"]:
        others = (Grounding(self.fits, name) for name in bag_vocabularies(self.fits.design) if name != self.bags.name)
        return [self, *(each for each in others if each.bags.learnable)]

    @cached_property
    def examples(self) -> Inputs:
        encoder, pictures = self.fits.features.encoders.patch, self.bags.pictures
        return {"pooled": embeddings(encoder, pictures), "tokens": Features(encoder, pictures, "tokens")}

    @property
    def _paintings(self) -> Inputs:
        return {"pooled": self.fits.features.canvas, "tokens": self.fits.features.tokens}

    def _captions(self) -> Inputs:
        captions = self.fits.captions
        if not self.bags.from_crops:
            require(self.fits.design, ["captions"])
            return {"text": mean_of_fields(captions.fields())}
        if not captions.of_crops.languages:
            raise UnsupportedError("The crops have no captions: list their columns of text under `crops.captions`.")
        return {"text": mean_of_fields(captions.of_crops.embed(self.fits.features.encoders))}

    def _fit(self, detector: GlobalDetector) -> Arrays:
        inputs = self._captions() if "text" in detector.reads else self.examples
        data = [(inputs, self.bags.terms.matrix(terms)) for terms in self.bags.learnt]
        return remembered(_detect, detector, data, self.bags.splits, self.known)

    def detect(self, detector: GlobalDetector, variant: str = "") -> Detections:
        """Out-of-fold detections, on the objects seen in five works."""
        bags, found = self.bags, self._fit(self.fits.placed(detector))
        values = {
            "rows": found["rows"],
            "folds": found["folds"],
            "probabilities": found["probabilities"][:, bags.scored],
            "truth": bags.truth[found["rows"]][:, bags.scored],
        }
        name = Name(bags.name, "P1", detector.name, variant)
        classes = np.array(bags.objects)[bags.scored].tolist()
        return self.fits.outcome(Detections, name, values, groups=bags.groups, classes=classes)

    @cached_property
    def weights(self) -> list[Arrays]:
        """Each fold's patch-MIL detector."""
        found = self._fit(self.detector)
        return [under(str(fold), found) for fold in range(len(self.known))]

    @cached_property
    def evidence(self) -> Evidence:
        """Every painting as seen by the detector that never met it or its crops."""
        grid, folds = self.fits.features.grid, self.fits.design.folds
        found = cached(_project_out_of_fold, self.detector, self.weights, self.known, self._paintings, grid, folds)
        return Evidence(self.bags.objects, **found)

    @cached_property
    def taught_patches(self) -> np.ndarray:
        """A fixed sample of each painting's patches, on which a student imitates the evidence map."""
        paintings, patches, _ = self.fits.features.tokens.shape
        numbers = np.tile(np.arange(patches), (paintings, 1))
        return np.random.default_rng(self.fits.design.seed).permuted(numbers, axis=1)[:, :TAUGHT_PATCHES]

    @property
    def held_folds(self) -> list[int]:
        """The fold that each P1 split of the target holds out."""
        design = self.fits.design
        return [int(design.folds[split.test[0]]) for split in design.protocol().splits]

    @cached_property
    def by_split(self) -> list[Arrays]:
        """All paintings as seen by the detector of each P1 split: inputs that carry nothing of its test paintings.

        Each holds `probabilities`, the `aggregate` map, each object's `layout`, and `taught_logits`.
        """
        weights = [self.weights[fold] for fold in self.held_folds]
        shared = self._paintings, self.fits.features.grid, self.taught_patches
        return each_fold(lambda split: cached(_project_on_all, self.detector, weights[split], *shared), len(weights))

    @cached_property
    def listed(self) -> np.ndarray:
        """Paintings by objects: true where an inventory names the object."""
        design = self.fits.design
        column = {normalise(name): position for position, name in enumerate(self.bags.objects)}
        listed = np.zeros((len(design.corpus), len(self.bags.objects)), bool)
        for terms in map(design.inventory, design.corpus.inventory):
            shared = {term: column[key] for term, key in enumerate(map(normalise, terms.names)) if key in column}
            listed[:, list(shared.values())] |= terms.matrix(np.array(list(shared), int))
        return listed

    @cached_property
    def cropped(self) -> np.ndarray:
        """Paintings by objects: true where a crop shows the object."""
        bags, cropped = self.bags, np.zeros_like(self.listed)
        present = (bags.rows >= 0) & bags.from_crops
        np.logical_or.at(cropped, bags.rows[present], bags.truth[present])
        return cropped
