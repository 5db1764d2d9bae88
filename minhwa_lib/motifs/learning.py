"""Sharpening a query with what is known: multiple-instance logistic regression, held close to the first query."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from minhwa_lib._util.errors import InputError
from minhwa_lib.motifs.details import Example, example_query
from minhwa_lib.motifs.index import MotifIndex, single_threaded
from minhwa_lib.motifs.known import Bag, Known, Lessons
from minhwa_lib.motifs.query import Query
from minhwa_lib.motifs.space import Space

ROUNDS = 3
CANDIDATES = 12  # a round fits on this many of each bag's best cells, and on those of the round before
SOFTNESS = 0.5  # of the maximum over a bag, in logits
PENALTY, SCALE_PENALTY, BIAS_PENALTY = 15.0, 2.0, 0.5  # on turning, stretching and shifting the first query
BOX_PULL, BOX_DOUBT = 0.25, 2  # how far boxes turn the first query, and how many of them it takes to go half way


def _best_cells(bags: list[Bag], query: Query) -> np.ndarray:
    """Bags by candidates by bytes. A small bag repeats its cells."""
    return np.stack([bag.codes[np.resize(np.argsort(-query(bag.codes)), CANDIDATES)] for bag in bags])


def _towards_boxes(space: Space, first: Query, contrasts: list[np.ndarray]) -> Query:
    """A bag is content with one cell of an object. This step makes a map cover the rest of it."""
    if not contrasts:
        return first
    contrast = np.mean(contrasts, 0) @ space.whitening
    pull = BOX_PULL * len(contrasts) / (len(contrasts) + BOX_DOUBT) * contrast
    return first + Query.of_whitened(space, pull, -pull @ contrast / 2)


def _fit(space: Space, bags: list[Bag], cells: np.ndarray, first: Query) -> Query:
    cells = cells.reshape(-1, space.width)
    before = first(cells)
    features = np.c_[space.whiten(cells), before, np.ones_like(before)]
    penalties = np.r_[np.full(space.width, PENALTY), SCALE_PENALTY, BIAS_PENALTY]
    shows, weights = np.array([bag.shows for bag in bags]), np.array([bag.weight for bag in bags])

    def loss_and_gradient(change: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (before + features @ change.astype(np.float32)).reshape(len(bags), -1)
        peaks = logits.max(1)
        shares = np.exp((logits - peaks[:, None]) / SOFTNESS)
        pooled = peaks + SOFTNESS * np.log(shares.mean(1))
        loss = weights @ (np.logaddexp(0, pooled) - shows * pooled) + penalties @ change**2 / 2
        slopes = (weights * (expit(pooled) - shows) / shares.sum(1))[:, None] * shares
        return loss, slopes.astype(np.float32).ravel() @ features + penalties * change

    options = {"maxiter": 40, "ftol": 1e-5}
    change = minimize(loss_and_gradient, np.zeros(len(penalties)), jac=True, method="L-BFGS-B", options=options).x
    turn, stretch, shift = change[:-2], change[-2], change[-1]
    return first * (1 + stretch) + Query.of_whitened(space, turn, shift)


def _without_a_word(index: MotifIndex, lessons: Lessons) -> Query:
    if not (lessons.boxes or lessons.present):
        raise InputError("there is nothing to learn from; give a word, or a work that shows the motif")
    examples = [Example(index.codes_of(row), shares) for row, boxes in lessons.boxes.items() for shares in boxes]
    examples = [Example(codes[shares > 0], shares[shares > 0]) for codes, shares in examples]
    if examples:
        return example_query(index.space, examples)
    return Query.of_whitened(index.space, np.zeros(index.space.width), 0)


def learn(index: MotifIndex, known: Known, first: Query | None = None) -> Query:
    """A query that agrees with what is known. One work is enough to start, and the more there are the more they count.

    Parameters
    ----------
    index
        The works that `known` speaks of.
    known
        For out-of-fold scores, pass `known.among(training_rows)`.
    first
        The query to sharpen, usually the motif's name. It comes back unchanged if nothing is known.
    """
    space, lessons = index.space, Lessons(index, known)
    first = first or _without_a_word(index, lessons)
    first.check_space(space.key)
    if not lessons:
        return first
    with single_threaded():
        bags = lessons.bags()
        query = first = _towards_boxes(space, first, lessons.box_contrasts())
        # The word may point at the wrong cells, so the first round also tries what the works have in common.
        earlier = _best_cells(bags, Query.of_whitened(space, space.whiten(lessons.mean_of_present()), 0))
        for _ in range(ROUNDS):
            latest = _best_cells(bags, query)
            query, earlier = _fit(space, bags, np.concatenate([earlier, latest], 1), first), latest
    return query
