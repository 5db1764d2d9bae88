"""Finding one work under two records: embedding neighbours, confirmed geometrically."""

import io
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image
from sklearn.neighbors import NearestNeighbors

from minhwa_lib._util.progress import chunks, run_all
from minhwa_lib.features.extraction import Features
from minhwa_lib.protocols.matching import Keypoints, align, find_keypoints

NEIGHBOURS = 4
MIN_SIMILARITY = 0.8
MIN_INLIERS = 30
MIN_AGREEMENT = 0.6  # two works may share a mount, a seal or a stencilled letter, so the rest must match too
CELLS = 6
MATCHING_PIXELS = 400 * 400


def nearest_neighbours(embeddings: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For vectors of unit length: each row's closest other rows, and their cosine similarities."""
    count = min(count, len(embeddings) - 1)
    if not count:
        return np.empty((len(embeddings), 0), int), np.empty((len(embeddings), 0))
    # The Euclidean search is the one that needs no n-by-n matrix.
    distances, rows = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(embeddings).kneighbors()
    return rows, 1 - distances**2 / 2


def _agreement(first: np.ndarray, second: np.ndarray, transform: np.ndarray) -> float:
    """Once aligned, the correlation that three quarters of the cells with any detail reach."""
    size = second.shape[::-1]
    moved, inside = (cv2.warpAffine(image, transform, size) for image in (first, np.ones_like(first)))

    def cells(image: np.ndarray) -> np.ndarray:
        small = cv2.resize(image.astype(np.float32), (12 * CELLS, 12 * CELLS), interpolation=cv2.INTER_AREA)
        return small.reshape(CELLS, 12, CELLS, 12).swapaxes(1, 2).reshape(CELLS**2, -1)

    ours, theirs = (each - each.mean(1, keepdims=True) for each in (cells(moved), cells(second)))
    judged = (cells(inside).min(1) > 0.9) & (np.maximum(ours.std(1), theirs.std(1)) > 4)
    correlations = (ours * theirs).mean(1) / np.maximum(ours.std(1) * theirs.std(1), 1e-6)
    return float(np.quantile(correlations[judged], 0.25)) if judged.any() else 0.0


def find_duplicates(embeddings: np.ndarray, previews: Features) -> dict[str, np.ndarray]:
    """Pairs of rows (`first`, `second`) that show the same picture, with their `similarity` and ORB `inliers`."""

    @lru_cache(maxsize=1024)
    def keypoints(row: int) -> tuple[Keypoints, np.ndarray]:
        image = np.asarray(Image.open(io.BytesIO(previews.one(row).tobytes())).convert("L"))
        scale = np.sqrt(MATCHING_PIXELS / image.size)
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return find_keypoints(image, 800), image

    def inliers(first: int, second: int) -> int:
        (source, ours), (target, theirs) = keypoints(first), keypoints(second)
        found = align(source, target)
        if found is None or len(found.inliers) < MIN_INLIERS:
            return 0
        return len(found.inliers) * (_agreement(ours, theirs, found.transform) >= MIN_AGREEMENT)

    neighbours, similarities = nearest_neighbours(embeddings, NEIGHBOURS)
    rows, ranks = np.nonzero(similarities >= MIN_SIMILARITY)
    pairs, first_seen = np.unique(np.sort([rows, neighbours[rows, ranks]], axis=0).T, axis=0, return_index=True)
    similarity = similarities[rows, ranks][first_seen]
    batches = run_all(lambda batch: [inliers(*pair) for pair in batch], list(chunks(pairs.tolist(), 32)), "Duplicates")
    counts = np.array([count for batch in batches for count in batch], int)
    same = (counts >= MIN_INLIERS) | (similarity > 0.9999)  # a blank picture has no keypoints
    return {"first": pairs[same, 0], "second": pairs[same, 1], "similarity": similarity[same], "inliers": counts[same]}
