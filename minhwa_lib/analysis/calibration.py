"""Making probabilities mean what they say, from out-of-fold predictions."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from minhwa_lib._util.progress import chunks

COVERAGE = 0.9
FAMILIAR_SHARE = 0.95


def tempered(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    return softmax(np.log(probabilities.astype(float).clip(1e-30)) / temperature, axis=1)


def fit_temperature(probabilities: np.ndarray, truth: np.ndarray) -> float:
    def surprise(temperature: float) -> float:
        return float(-np.log(tempered(probabilities, temperature)[np.arange(len(truth)), truth].clip(1e-12)).mean())

    return float(minimize_scalar(surprise, bounds=(0.25, 10)).x)


def shortlist_threshold(probabilities: np.ndarray, truth: np.ndarray, coverage: float = COVERAGE) -> float:
    """The conformal cut: listing the classes at or above it catches the true one at least `coverage` of the time."""
    given = np.sort(probabilities[np.arange(len(truth)), truth])
    rank = int((len(truth) + 1) * (1 - coverage)) - 1
    return float(given[rank]) if rank >= 0 else 0.0


def doubt(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """How far the likeliest other class leads the catalogued one, in log-odds. Above zero, the model disputes it."""
    logs = np.log(probabilities.clip(1e-30))
    given = np.arange(logs.shape[1]) == truth[:, None]
    return np.where(given, -np.inf, logs).max(1) - logs[given]


def familiarity(embeddings: np.ndarray, collection: np.ndarray, members: bool = False) -> np.ndarray:
    """Each picture's mean similarity to the nearest quarter of the collection, less itself if it is a member.

    With only a few neighbours, a handful of strays in the collection would vouch for everything like them.
    """
    count = max(1, len(collection) // 4)
    blocks = (block @ collection.T for block in chunks(embeddings, 256))
    nearest = (np.partition(block, -count - members, axis=1)[:, -count - members :] for block in blocks)
    return np.concatenate([(each.sum(1) - members) / count for each in nearest])


def familiarity_threshold(collection: np.ndarray) -> float:
    """All but one in twenty of the collection's own works are this familiar."""
    if len(collection) < 2:
        return -1.0
    return float(np.quantile(familiarity(collection, collection, members=True), 1 - FAMILIAR_SHARE))
