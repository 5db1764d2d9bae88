"""What a detector learns from: crops, or whole paintings where there are no crops. Each example is called a bag."""

from dataclasses import replace

import numpy as np
import pandas as pd

from minhwa_lib.protocols.design import Design
from minhwa_lib.protocols.splits import MIN_WORKS, Split, deal, make_split

MIN_TRAINING_WORKS = 3


def bag_vocabularies(design: Design) -> list[str]:
    corpus = design.corpus
    return list(corpus.crop_targets if len(corpus.crops) else corpus.inventory)


class Bags:
    """A bag has its painting's fold, and a fold learns only the terms that are common among its own training bags.

    Attributes
    ----------
    pictures, rows, groups, folds
        For each bag: its picture, and its painting's row (-1 if that is absent), work and fold.
    terms, written
        The vocabulary under the names that may be shown, and the names as the catalogue writes them.
    splits, learnt
        For each fold, its split of the bags and the terms that it learns.
    columns, objects
        The terms that any fold learns, and their names.
    truth, scored
        Bags by objects; and which objects are in enough works to be scored.
    """

    def __init__(self, design: Design, name: str) -> None:
        corpus = design.corpus
        self.design, self.name = design, name
        self.from_crops = len(corpus.crops) > 0
        self.kind = "crop" if self.from_crops else "whole painting"
        if self.from_crops and corpus.manifest.crops:
            self.pictures, self.rows = list(corpus.crops["picture"]), corpus.crop_rows
            terms = design.vocabulary(name, corpus.crop_targets[name], corpus.manifest.crops.targets[name])
        else:
            self.pictures, self.rows = corpus.pictures, np.arange(len(corpus))
            terms = design.written_inventory(name)
        self.written = terms.names
        title = f"crop {name}" if self.from_crops else name
        self.terms = replace(terms, names=design.disclosure.names(terms, self.rows, title))
        self.groups, self.folds = self._groups_and_folds()

        self.splits = [self.split(fold) for fold in range(design.folds.max() + 1)]
        self.learnt = [self.terms_to_learn(split) for split in self.splits]
        self.columns = np.unique(np.concatenate(self.learnt))
        self.objects = [self.terms.names[term] for term in self.columns]
        self.truth = self.terms.matrix(self.columns)
        self.scored = np.isin(self.columns, self._in_at_least(MIN_WORKS, np.arange(len(self.rows))))

    @property
    def learnable(self) -> bool:
        return bool(self.scored.any()) and all(len(terms) for terms in self.learnt)

    def _groups_and_folds(self) -> tuple[np.ndarray, np.ndarray]:
        design = self.design
        groups, folds = design.groups[self.rows], design.folds[self.rows]
        absent = self.rows < 0
        if absent.any():
            groups[absent] = len(design.corpus) + pd.factorize(design.corpus.crops["painting"][absent])[0]
            folds[absent] = deal(groups[absent], [np.zeros(absent.sum())], design.folds.max() + 1, design.seed)
        return groups, folds

    def split(self, held_fold: int | None) -> Split:
        """The bags on each side when one fold is held out, or none is."""
        held_works = self.design.groups[self.design.folds == held_fold]
        available = self.terms.known & ~np.isin(self.groups, held_works)
        tested = self.terms.known & (self.folds == held_fold)
        return make_split(available, tested, self.groups, np.zeros(len(self.rows)), self.design.seed)

    def _in_at_least(self, works: int, bags: np.ndarray) -> np.ndarray:
        pairs = {(term, self.groups[bag]) for bag in bags for term in self.terms.mentions[bag]}
        return np.flatnonzero(np.bincount([term for term, _ in pairs], minlength=1) >= works)

    def terms_to_learn(self, split: Split) -> np.ndarray:
        bags = np.union1d(split.train, split.validation)
        ranked = self.terms.frequent(bags, len(self.terms.names))
        common = ranked[np.isin(ranked, self._in_at_least(MIN_TRAINING_WORKS, bags))]
        return np.sort(common[: self.terms.size])
