"""The few directions in which an index keeps its regions, and the statistics that queries are measured against."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.keys import plain_hash
from minhwa_lib.features.siglip import Siglip
from minhwa_lib.features.store import checksum, unit
from minhwa_lib.motifs.files import read_arrays, write_arrays

DIRECTIONS = 191  # a region's code is one byte for each, and one for its rivals
STEPS_PER_DEVIATION = 14  # so that a byte holds nine deviations either way
WORDS_SHARE = 1.0  # how much the directions serve words, beside the collection's own variety
RIVAL_SHARPNESS = 20
RIVAL_ZERO, RIVAL_STEP = 0.1, 0.002
LIKENESS = 20  # how fast a region stops sharing evidence with another as the two differ
REACH = 32  # cells along a scroll beyond which regions share nothing
SHRINKAGE = 1.0  # keeps whitening from magnifying directions in which the collection hardly varies


def _share_among_alike(regions: np.ndarray) -> np.ndarray:
    """Average each region with those that look like it nearby, so that all of an object answers together."""
    if regions.shape[1] > regions.shape[0]:
        return _share_among_alike(regions.swapaxes(0, 1)).swapaxes(0, 1)
    lines, across, width = regions.shape
    flat, line = regions.reshape(-1, width), np.arange(lines, dtype=np.float32).repeat(across)
    squares, shared = (flat**2).sum(1), np.empty_like(flat)
    for first in range(0, lines, REACH):
        these = slice(first * across, (first + REACH) * across)
        near = slice(max(first - REACH, 0) * across, (first + 2 * REACH) * across)
        distances = squares[these, None] + squares[near] - 2 * flat[these] @ flat[near].T
        closeness = (1 - ((line[these, None] - line[near]) / REACH) ** 2).clip(0)
        shares = np.exp(-LIKENESS * distances) * closeness
        shared[these] = shares @ flat[near] / shares.sum(1, keepdims=True)
    return shared.reshape(regions.shape)


@dataclass(frozen=True, eq=False)
class Space:
    """Turns regions into codes. Indexes that share a space answer the same query alike.

    Attributes
    ----------
    encoder
        The name of the encoder whose regions it reads.
    mean, basis, steps
        The collection's mean region, the orthonormal directions that are kept, and one unit of a code along each.
    rivals
        Weights and a bias for each of many words. A code's last byte is how well the best of them match the region.
    code_mean, code_covariance
        Of the collection's codes.
    """

    encoder: str
    mean: np.ndarray
    basis: np.ndarray
    steps: np.ndarray
    rivals: np.ndarray
    code_mean: np.ndarray
    code_covariance: np.ndarray

    @classmethod
    def fit(cls, sample: np.ndarray, words: np.ndarray, encoder: str) -> Self:
        """Keep the directions in which a collection varies most, and those that tell words apart.

        Parameters
        ----------
        sample
            Regions drawn from all over the collection.
        words
            Unit directions of the things that pictures show. They become the rivals.
        encoder
            The name of the encoder.
        """
        sample = unit(sample)
        centred = sample - sample.mean(0)
        variety = centred.T @ centred / len(centred)
        total = max(float(np.trace(variety)), 0.1)  # blank pictures have none
        variances, directions = np.linalg.eigh(variety + WORDS_SHARE * total * words.T @ words / len(words))
        kept = np.argsort(-variances)[:DIRECTIONS]
        basis = directions[:, kept]
        # A direction's sign is arbitrary, and would otherwise differ between machines.
        basis = basis * np.sign(basis[abs(basis).argmax(0), np.arange(len(kept))])
        steps = np.sqrt(variances[kept].clip(1e-6)) / STEPS_PER_DEVIATION
        mean = sample.mean(0)
        arrays = [mean, basis, steps, np.c_[words @ basis, words @ mean], np.empty(0), np.empty(0)]
        space = cls(encoder, *(array.astype(np.float32) for array in arrays))
        codes = space._quantise(centred @ space.basis)
        return replace(space, code_mean=codes.mean(0, "f4"), code_covariance=np.cov(codes.T).astype("f4"))

    @cached_property
    def key(self) -> str:
        """Tells this space from any other. Stored indexes and queries record it."""
        return plain_hash(
            self.encoder, {name: checksum(np.ascontiguousarray(array)) for name, array in self.arrays.items()}
        )

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value for name, value in asdict(self).items() if name != "encoder"}

    def save(self, path: Path) -> None:
        write_arrays(path, self.arrays, {"encoder": self.encoder})

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays, notes = read_arrays(path)
        return cls(notes["encoder"], **arrays)

    def check_encoder(self, encoder: Siglip) -> None:
        if encoder.name != self.encoder:
            raise InputError(f"the motifs were indexed with {self.encoder}, and cannot be read with {encoder.name}")

    @property
    def width(self) -> int:
        return len(self.steps) + 1

    def _quantise(self, reduced: np.ndarray) -> np.ndarray:
        matches = reduced @ self.rivals[:, :-1].T + self.rivals[:, -1]
        rivalry = np.log(np.exp(RIVAL_SHARPNESS * matches).mean(1, keepdims=True)) / RIVAL_SHARPNESS
        codes = np.concatenate([reduced / self.steps, (rivalry - RIVAL_ZERO) / RIVAL_STEP], -1)
        return codes.round().clip(-127, 127).astype(np.int8)

    def encode(self, regions: np.ndarray) -> np.ndarray:
        """The codes of one picture, cell by cell.

        Parameters
        ----------
        regions
            Rows by columns by features, as `Regions` stores them.
        """
        reduced = _share_among_alike((unit(regions) - self.mean) @ self.basis)
        return self._quantise(reduced.reshape(-1, len(self.steps)))

    def linear_form(self, direction: np.ndarray, rivalry: float) -> tuple[np.ndarray, float]:
        """Weights and a bias that give, from a code, its region's match with a direction.

        Parameters
        ----------
        direction
            Among the regions.
        rivalry
            How much of the match with common things to take away.
        """
        weights = np.r_[direction @ self.basis * self.steps, -rivalry * RIVAL_STEP]
        return weights, float(direction @ self.mean - rivalry * RIVAL_ZERO)

    @cached_property
    def whitening(self) -> np.ndarray:
        """The symmetric matrix that `whiten` applies."""
        variances, directions = np.linalg.eigh(self.code_covariance)
        deviations = np.sqrt(variances.clip(0) + SHRINKAGE * STEPS_PER_DEVIATION**2)
        return (directions / deviations @ directions.T).astype(np.float32)

    def whiten(self, codes: np.ndarray) -> np.ndarray:
        """How some codes differ from the collection's, with its most usual ways of differing toned down."""
        return (codes - self.code_mean) @ self.whitening
