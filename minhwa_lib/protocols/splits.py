"""Who trains and who is tested. A group (a work, its duplicates and its panels) is never on both sides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

PROTOCOLS = ("P1", "P2", "P3", "LOSO")
FOLDS = 5
MIN_WORKS = 5  # for a class to be split, a term to be scored, or either to be published
VALIDATION_PARTS = 6
MIN_SOURCE_WORKS = 20


class Split(NamedTuple):
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Protocol:
    """A classification task: `truth` indexes `classes`, and is -1 for rows that take no part."""

    classes: list[str]
    truth: np.ndarray
    splits: list[Split]
    set_aside: list[str]

    @property
    def testable(self) -> bool:
        return len(self.classes) >= 2 and bool(self.splits)


def merge_groups(duplicates: np.ndarray, declared: Sequence[str]) -> np.ndarray:
    """Number the sets of rows that are joined by a pair of duplicates or by a shared, non-empty name."""
    names = np.asarray(declared, object)
    named = np.flatnonzero(names != "")
    leaders = pd.Series(named).groupby(names[named]).transform("first").to_numpy(int)
    first, second = np.r_[duplicates, np.c_[named, leaders]].T
    links = coo_array((np.ones(len(first)), (first, second)), (len(names), len(names)))
    return connected_components(links, directed=False)[1]


def deal(groups: np.ndarray, strata: Sequence[np.ndarray], parts: int, seed: int) -> np.ndarray:
    """Deal whole groups into parts, evenly within the first stratum and, inside it, within the others."""
    _, first, members, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    codes = [np.unique(stratum, return_inverse=True)[1][first] for stratum in strata]
    shuffled = np.random.default_rng(seed).permutation(len(first))
    in_class, in_total = np.zeros((codes[0].max(initial=0) + 1, parts), int), np.zeros(parts, int)
    part_of = np.zeros(len(first), int)
    for group in np.lexsort([shuffled, *codes[::-1], -sizes]):
        counts = in_class[codes[0][group]]
        part_of[group] = part = np.lexsort([in_total, counts])[0]
        counts[part] += sizes[group]
        in_total[part] += sizes[group]
    return part_of[members]


def make_split(available: np.ndarray, test: np.ndarray, groups: np.ndarray, strata: np.ndarray, seed: int) -> Split:
    """Train on the `available` rows that share no group with a `test` row, keeping a sixth for validation."""
    rows = np.flatnonzero(available & ~np.isin(groups, groups[test]))
    held = deal(groups[rows], [strata[rows]], VALIDATION_PARTS, seed) == 0
    # With a single training group there is nothing to spare.
    return Split(rows if held.all() else rows[~held], rows[held], np.flatnonzero(test))


def large_classes(labels: np.ndarray, groups: np.ndarray, rows: np.ndarray) -> set[str]:
    works = pd.Series(groups[rows]).groupby(labels[rows]).nunique()
    return set(works.index[works >= MIN_WORKS]) - {""}


def dominant_source(sources: np.ndarray) -> str:
    names, counts = np.unique(sources[sources != ""], return_counts=True)
    return str(names[counts.argmax()]) if len(names) else ""


def make_protocol(
    name: str,
    labels: np.ndarray,
    sources: np.ndarray,
    groups: np.ndarray,
    folds: np.ndarray,
    seed: int,
    order: Iterable[str] = (),
) -> Protocol:
    """P1 is cross-validation, P2 the same inside the dominant source, and P3 goes from that source to the rest.

    LOSO holds out each sizeable source in turn. Classes are in the given order, then from largest to smallest.
    """
    known = sources != ""
    home = known & (sources == dominant_source(sources))
    scope = {"P1": np.ones(len(labels), bool), "P2": home, "P3": known, "LOSO": known}[name]
    large = large_classes(labels, groups, scope)
    if name == "P3":
        away = known & ~home
        home = home & ~np.isin(groups, groups[away])
        large = large_classes(labels, groups, home) & large_classes(labels, groups, away)
        sides = [(home, away)]
    elif name == "LOSO":
        counts = pd.Series(sources[known & (labels != "")]).value_counts()
        sides = [(known, sources == source) for source in counts.index[counts >= MIN_SOURCE_WORKS]]
    else:
        sides = [(scope, scope & (folds == fold)) for fold in np.unique(folds)]
    names = pd.Series(labels[labels != ""]).value_counts().sort_index().sort_values(ascending=False, kind="stable")
    classes = [label for label in dict.fromkeys([*order, *names.index]) if label in large]
    truth = np.where(scope, pd.Index(classes).get_indexer(labels), -1)
    splits = [make_split(train & (truth >= 0), test & (truth >= 0), groups, truth, seed) for train, test in sides]
    usable = [split for split in splits if len(split.test) and len(np.unique(truth[split.train])) > 1]
    return Protocol(classes, truth, usable, [label for label in names.index if label not in large])
