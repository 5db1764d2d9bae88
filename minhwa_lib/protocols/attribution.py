"""The works that can be grouped by painter."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from minhwa_lib.protocols.design import Design

MIN_WORKS_PER_PAINTER = 20


class Attribution:
    """One picture of each distinct work by the painters who have enough of them, or by `only` some of those.

    Attributes
    ----------
    rows, truth
        The works' rows in the corpus, and the position of each one's painter in `names`.
    unattributed, repeated, too_few
        What is left out: rows without a painter, further rows of one work, and the works of each small painter.
    """

    def __init__(self, design: Design, only: Collection[str] = ()) -> None:
        painters = design.corpus.paintings["artist"]
        self.unattributed = np.flatnonzero(painters == "")
        named = painters[painters != ""]
        again = pd.Series(design.groups[named.index]).duplicated().to_numpy()
        self.repeated = named.index[again].to_numpy()

        works = named[~again]
        counts = works.value_counts()
        self.too_few = counts[counts < MIN_WORKS_PER_PAINTER]
        enough = counts.index[counts >= MIN_WORKS_PER_PAINTER]
        self.names: list[str] = sorted((name for name in enough if not only or name in only), key=str.casefold)
        works = works[works.isin(self.names)]
        self.rows = works.index.to_numpy()
        self.truth = pd.Index(self.names).get_indexer(works)
