"""Running queries over an index: a score for every work, and for any of them its map and places."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from minhwa_lib._util.progress import chunks
from minhwa_lib.corpus.images import Box
from minhwa_lib.motifs import places
from minhwa_lib.motifs.index import MotifIndex
from minhwa_lib.motifs.places import Occurrence
from minhwa_lib.motifs.query import Query

LIKELY = 0.5
CELLS_AT_ONCE = 8192  # as floats, this many codes stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Hits:
    """A query's answer for every work. Maps and places are worked out when they are asked for.

    Attributes
    ----------
    scores
        For each work, from 0 to 1, how surely its best region shows the motif.
    """

    index: MotifIndex
    query: Query
    scores: np.ndarray

    @property
    def likely(self) -> np.ndarray:
        """For each work, whether the motif is probably there."""
        return self.scores >= LIKELY

    def map(self, row: int) -> np.ndarray:
        """A work's evidence as logits, rows by columns, over `index.frames[row]`."""
        return self.query(self.index.codes_of(row)).reshape(self.index.shapes[row])

    def _places(self, row: int) -> Iterator[Occurrence]:
        background = float(self.query(self.index.space.code_mean))
        return places.occurrences(self.map(row), tuple(self.index.frames[row]), background)

    def box(self, row: int) -> Box:
        """A work's best place, in pixels of its upright scan."""
        return next(self._places(row)).box

    def occurrences(self, row: int) -> list[Occurrence]:
        """A work's best place, then every other that is likely."""
        return list(self._places(row))

    def whole_pixels(self, rows: Iterable[int]) -> np.ndarray:
        """The best place in each of some works, rounded."""
        boxes = np.array([self.box(row) for row in rows]).reshape(-1, 4)
        corners = boxes[:, :2].round()
        sizes = np.maximum((boxes[:, :2] + boxes[:, 2:]).round() - corners, 1)
        return np.c_[corners, sizes].astype(int)

    def table(self, top: int | None = None) -> pd.DataFrame:
        """The best works first, indexed by row: `score`, `likely`, and the best box in whole pixels.

        Parameters
        ----------
        top
            How many works to give. By default, all.
        """
        rows = np.argsort(-self.scores, kind="stable")[:top]
        pixels = dict(zip(("x", "y", "width", "height"), self.whole_pixels(rows).T, strict=True))
        return pd.DataFrame({"score": self.scores[rows], "likely": self.likely[rows], **pixels}, rows)


def find(index: MotifIndex, query: Query) -> Hits:
    """Score every work.

    Parameters
    ----------
    index
        The works to search.
    query
        From `ask` or `learn`, for this index or one with the same space.
    """
    query.check_space(index.space.key)

    def best_logits(rows: range) -> np.ndarray:
        starts = index.starts[rows.start : rows.stop + 1]
        codes = np.asarray(index.codes)[starts[0] : starts[-1]]
        logits = np.concatenate([query(some) for some in chunks(codes, CELLS_AT_ONCE)])
        return np.maximum.reduceat(logits, starts[:-1] - starts[0])

    return Hits(index, query, expit(np.concatenate(index.in_blocks(best_logits), dtype=float)))


class Survey(NamedTuple):
    """Many motifs in every work.

    Attributes
    ----------
    scores
        Works by motifs, as `Hits.scores`.
    maps
        Works by cells (row by row) by motifs, as logits in half precision.
    """

    scores: np.ndarray
    maps: np.ndarray


def survey(index: MotifIndex, queries: Sequence[Query], grid: tuple[int, int] = (1, 1)) -> Survey:
    """Run many queries in one pass, and lay every work's maps on the same grid.

    Parameters
    ----------
    index
        The works to search.
    queries
        One for each motif.
    grid
        The rows and columns of the maps.
    """
    for query in queries:
        query.check_space(index.space.key)
    weights = np.array([query.weights for query in queries], np.float32).reshape(-1, index.space.width).T
    biases = np.array([query.bias for query in queries], np.float32)
    best = np.empty((len(index), len(queries)))
    maps = np.empty((len(index), grid[0] * grid[1], len(queries)), np.float16)

    def fill(rows: range) -> None:
        for row in rows:
            logits = index.codes_of(row).astype(np.float32) @ weights + biases
            best[row] = logits.max(0)
            maps[row] = places.on_grid(logits.reshape(*index.shapes[row], len(queries)), grid).reshape(maps.shape[1:])

    index.in_blocks(fill)
    return Survey(expit(best), maps)
