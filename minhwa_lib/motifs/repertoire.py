"""The queries for every motif that a collection knows, fold by fold, so that no work is judged by its own record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from minhwa_lib._util.progress import run_all
from minhwa_lib.corpus.vocabulary import normalise
from minhwa_lib.features.fields import language_of
from minhwa_lib.features.prompts import TEMPLATES
from minhwa_lib.features.siglip import Siglip
from minhwa_lib.features.store import Arrays
from minhwa_lib.motifs.asking import ask
from minhwa_lib.motifs.glossary import Glossary, Motif
from minhwa_lib.motifs.hits import Hits
from minhwa_lib.motifs.index import MotifIndex, single_threaded
from minhwa_lib.motifs.known import Known
from minhwa_lib.motifs.learning import learn
from minhwa_lib.motifs.places import Occurrence
from minhwa_lib.motifs.query import Query
from minhwa_lib.motifs.space import Space

EVERY_FOLD = -1
"""In place of a fold: what was learnt from all the works, for pictures outside the collection."""


def motif_key(word: str, glossary: Glossary) -> str:
    """The same for every name of one motif."""
    motif = glossary.find(word)
    return normalise(motif.name if motif else word)


def _packed(queries: Sequence[Query]) -> np.ndarray:
    return np.array([np.r_[query.weights, query.bias] for query in queries], np.float32)


def word_forms(index: MotifIndex, encoder: Siglip, words: Sequence[str], motifs: Sequence[Motif]) -> Arrays:
    """`forms` holds the weights and bias of each word's query."""
    glossary = Glossary(motifs)
    # One large batch is far quicker than the few texts that each word would ask for.
    names = {*words, *(name for motif in motifs for name in (motif.korean, motif.english) if name)}
    encoder.text([each.format(name) for name in sorted(names) for each in TEMPLATES["object", language_of(name)]])
    return {"forms": _packed([ask(index, encoder, word, glossary=glossary) for word in words])}


def learnt_forms(index: MotifIndex, lessons: Sequence[Known], form: np.ndarray) -> Arrays:
    """`forms` holds one motif's query as learnt from each set of lessons."""
    first = Query(form[:-1], float(form[-1]), index.space.key)
    with single_threaded():
        return {"forms": _packed(run_all(lambda each: learn(index, each, first), lessons))}


@dataclass(frozen=True, eq=False)
class Repertoire:
    """`forms` is motifs by folds by weights and bias. The last fold is `EVERY_FOLD`."""

    space: Space
    forms: np.ndarray

    def query(self, motif: int, fold: int = EVERY_FOLD) -> Query:
        form = self.forms[motif, fold]
        return Query(form[:-1], float(form[-1]), self.space.key)

    def correlations(self, motifs: Sequence[int]) -> np.ndarray:
        """How closely the evidence for each two motifs rises and falls together, over the collection's regions."""
        weights = self.forms[list(motifs), EVERY_FOLD, :-1]
        covariance = weights @ self.space.code_covariance @ weights.T
        deviations = np.sqrt(covariance.diagonal().clip(1e-12))
        return covariance / np.outer(deviations, deviations)

    def maps(self, index: MotifIndex, row: int, fold: int, motifs: np.ndarray | slice = slice(None)) -> np.ndarray:
        """One work's logits: rows by columns of its own cells, by motifs."""
        forms = self.forms[motifs, fold]
        logits = index.codes_of(row).astype(np.float32) @ forms[:, :-1].T + forms[:, -1]
        return logits.reshape(*index.shapes[row], len(forms))

    def scores(self, index: MotifIndex, folds: np.ndarray) -> np.ndarray:
        """Works by motifs: how surely each work's best region shows each motif, from 0 to 1."""

        def best(rows: range) -> np.ndarray:
            return np.stack([self.maps(index, row, folds[row]).max((0, 1)) for row in rows])

        return expit(np.concatenate(index.in_blocks(best)))

    def hits(self, index: MotifIndex, motif: int, folds: np.ndarray, scores: np.ndarray) -> Hits:
        """`scores` is what the method of that name gave."""
        by_fold = [self.query(motif, fold) for fold in range(self.forms.shape[1])]
        return _HitsByFold(index, by_fold[EVERY_FOLD], scores[:, motif].astype(float), by_fold, folds)


@dataclass(frozen=True, eq=False)
class _HitsByFold(Hits):
    by_fold: Sequence[Query]
    folds: np.ndarray

    def _of(self, row: int) -> Hits:
        return Hits(self.index, self.by_fold[self.folds[row]], self.scores)

    def map(self, row: int) -> np.ndarray:
        return self._of(row).map(row)

    def _places(self, row: int) -> Iterator[Occurrence]:
        return self._of(row)._places(row)
