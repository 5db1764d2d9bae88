"""What the viewer keeps of a study's motifs: a few maps for each work, and a wall of hits for each motif."""

from typing import Any

import numpy as np

from minhwa_lib.corpus.images import Box
from minhwa_lib.motifs import LIKELY, Motif
from minhwa_lib.motifs.glossary import shipped_glossary
from minhwa_lib.report.viewer.data import StoredSearch
from minhwa_lib.study.motifs import Motifs

UNLIKELY_MAPS = 4  # kept for each work, after its named and likely motifs
UNLIKELY_HITS = 24  # kept for each motif, after its likely works


def rounded(values: Any) -> Any:
    return np.asarray(values, float).round(4).tolist()


class Sightings:
    """The motifs of the works in `rows`, which are the gallery's. A column is a position in `motifs.names`."""

    def __init__(self, motifs: Motifs, rows: list[int]) -> None:
        self._motifs, self._rows = motifs, rows
        self._hits = [motifs.hits(name) for name in motifs.names]
        self._offered = np.isin(np.arange(len(motifs.names)), motifs.offered)
        self._entries = [motifs.glossary.find(name) or Motif() for name in motifs.names]

    @property
    def korean(self) -> list[str]:
        return [entry.korean for entry in self._entries]

    def _shares(self, box: Box, row: int) -> list[float]:
        left, top, width, height = self._motifs.index.frames[row]
        shares = (np.array(box) - [left, top, 0, 0]) / [width, height, width, height]
        return shares.round(5).tolist()  # enough for a handscroll

    def _present(self, row: int) -> list[int]:
        is_likely = self._motifs.scores[row] >= LIKELY
        return np.flatnonzero(self._motifs.named[row] | (is_likely & self._offered)).tolist()

    def card(self, row: int) -> dict[str, Any]:
        """What the Object filter needs."""
        scores = {column: rounded(self._motifs.scores[row, column]) for column in self._present(row)}
        return {"objects": scores, "named": np.flatnonzero(self._motifs.named[row]).tolist()}

    def _object(self, row: int, column: int) -> dict[str, Any]:
        hits = self._hits[column]
        places = [{"box": self._shares(box, row), "score": rounded(score)} for box, score in hits.occurrences(row)]
        standing = {"score": rounded(hits.scores[row]), "named": bool(self._motifs.named[row, column])}
        return {"column": column, **standing, "map": hits.map(row), "places": places}

    def details(self, row: int) -> dict[str, Any]:
        """A work's own grid, and on it the motifs that it is said or guessed to hold, and the next likeliest."""
        present = self._present(row)
        ranked = np.argsort(-self._motifs.scores[row], kind="stable").tolist()
        others = [column for column in ranked if self._offered[column] and column not in present]
        objects = [self._object(row, column) for column in present + others[:UNLIKELY_MAPS]]
        return {"grid": self._motifs.index.shapes[row].tolist(), "objects": objects}

    def search(self, column: int) -> StoredSearch:
        """A motif's names, and the works in which it is likely or nearly so."""
        hits, entry = self._hits[column], self._entries[column]
        scores = hits.scores[self._rows]
        likely = int((scores >= LIKELY).sum())
        best = np.argsort(-scores, kind="stable")[: likely + UNLIKELY_HITS].tolist()
        names = {
            "name": self._motifs.names[column],
            "korean": entry.korean,
            "hanja": entry.hanja,
            "english": entry.english,
            "synonyms": entry.synonyms,
            "meaning": entry.meaning,
            "shipped": entry in shipped_glossary().motifs,
            "likely": likely,
        }
        boxes = [self._shares(hits.box(self._rows[number]), self._rows[number]) for number in best]
        return StoredSearch(names, list(zip(best, rounded(scores[best]), boxes, strict=True)))
