"""Object and motif vocabularies, derived from list or text columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from minhwa_lib.corpus.cells import says_no_objects
from minhwa_lib.corpus.manifest import Terms

PAPER_SIZES = {"objects": 60, "motifs": 80}
_AROUND_A_TERM = ' .,;:!。、"“”#*•'


def normalise(name: str) -> str:
    """The key under which spellings of one term meet: "Peonies", "peony." and "#peony"."""
    key = " ".join(re.sub("[_-]", " ", unicodedata.normalize("NFKC", name).casefold()).split())
    key = key.strip(_AROUND_A_TERM)
    key = re.sub("(?<=[가-힣]) (?=[가-힣])", "", key)  # Korean compounds are spaced either way
    key = re.sub(r"(?<=[a-z]{2})ies?$", "y", key)
    return re.sub(r"(?:(?<=ch|sh|ss)e|(?<=x)e|(?<=[a-z]{2}[^sui\W]))s$", "", key)


@dataclass(frozen=True)
class Vocabulary:
    """Which rows name which terms.

    Attributes
    ----------
    names
        Every term in its commonest spelling, in alphabetical order.
    mentions
        For each row, the indices of its terms.
    known
        False where the cell was empty: that row's terms are unknown, not absent. "No objects" is known.
    size
        How many of the most frequent terms a model may use.
    """

    names: list[str]
    mentions: list[np.ndarray]
    known: np.ndarray
    size: int

    def frequent(self, rows: Iterable[int], size: int | None = None) -> np.ndarray:
        """The terms that these rows name most often. Pass training rows only."""
        named = np.concatenate([np.empty(0, int), *(self.mentions[row] for row in rows)])
        counts = np.bincount(named, minlength=len(self.names))
        ranked = np.argsort(-counts, kind="stable")[: size or self.size]
        return ranked[counts[ranked] > 0]

    def matrix(self, terms: np.ndarray) -> np.ndarray:
        """Rows by `terms`, true where the row names the term."""
        column = np.full(len(self.names), -1)
        column[terms] = np.arange(len(terms))
        matrix = np.zeros((len(self.mentions), len(terms) + 1), bool)
        for row, named in enumerate(self.mentions):
            matrix[row, column[named]] = True
        return matrix[:, :-1]

    def of(self, row: int) -> list[str]:
        return [self.names[term] for term in self.mentions[row]]


def _words(text: str) -> list[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return [word for word in re.findall(r"[^\W\d_]{2,}", text.lower()) if word not in ENGLISH_STOP_WORDS]


def _terms(text: str, section: Terms, separator: str) -> list[str]:
    if says_no_objects(text):
        return []
    if section.words:
        return _words(text)
    return [term.strip() for term in text.split(separator) if term.strip(_AROUND_A_TERM)]


def build_vocabulary(
    name: str, cells: Iterable[str], section: Terms, separator: str, is_label: Callable[[str], bool]
) -> Vocabulary:
    """Split each cell into terms, leaving out those that only state the label."""
    texts = list(cells)
    rows = [_terms(text, section, separator) for text in texts]
    spellings = Counter(term for row in rows for term in row)
    key_of = {term: normalise(term) for term in spellings if not is_label(term)}
    commonest = {key_of[term]: term for term, _ in reversed(spellings.most_common()) if term in key_of}
    index = {key: position for position, key in enumerate(sorted(commonest))}
    return Vocabulary(
        names=[commonest[key] for key in index],
        mentions=[np.array(sorted({index[key_of[term]] for term in row if term in key_of}), int) for row in rows],
        known=np.array([bool(text) for text in texts], bool),
        size=section.size or PAPER_SIZES.get(name, PAPER_SIZES["objects"]),
    )
