"""The one rule for what a public book may say: text is shown if an open record holds it, or five works do."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from minhwa_lib.corpus.vocabulary import Vocabulary
from minhwa_lib.protocols.splits import MIN_WORKS


@dataclass(frozen=True)
class Disclosure:
    """`showable` marks the paintings whose pictures and records may appear; `groups` numbers the works."""

    showable: np.ndarray
    groups: np.ndarray
    public: bool

    def withheld(self, mentions: Iterable[tuple[Hashable, int]]) -> set[Hashable]:
        """The texts to withhold, given pairs of a text and a painting's row. Row -1 is a painting that we lack."""
        if not self.public:
            return set()
        works, open_texts = defaultdict(set), set()
        for text, row in mentions:
            works[text].add(self.groups[row] if row >= 0 else -1)
            if row >= 0 and self.showable[row]:
                open_texts.add(text)
        return {text for text in works if len(works[text]) < MIN_WORKS} - open_texts

    def withheld_cells(self, cells: Iterable[str]) -> set[Hashable]:
        """The same for a column with one cell per painting, such as the donor or the painter."""
        return self.withheld((cell, row) for row, cell in enumerate(cells))

    def names(self, terms: Vocabulary, rows: np.ndarray, title: str) -> list[str]:
        """A vocabulary's names, with a number in place of each withheld one. `rows` are the cells' paintings."""
        withheld = self.withheld((term, row) for row, named in zip(rows, terms.mentions, strict=True) for term in named)
        return [f"withheld {title} {term}" if term in withheld else name for term, name in enumerate(terms.names)]
