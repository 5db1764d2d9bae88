"""Motif search that learns from each judgement."""

import threading
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import expit

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.decision_log import Decision
from minhwa_lib.corpus.decisions import Held, same_place
from minhwa_lib.corpus.images import Box, Picture
from minhwa_lib.deploy.finder import MotifFinder
from minhwa_lib.desk.collection import Collection
from minhwa_lib.features.fields import language_of
from minhwa_lib.motifs import LIKELY, Hits, Known
from minhwa_lib.motifs.repertoire import motif_key
from minhwa_lib.study.motifs import known_from

Json = dict[str, Any]
Example = Picture | tuple[str, Box] | None
"""A detail of a new scan, or a box on a work."""


def as_mark(held: Held) -> Json:
    (work,), decision = held
    return {
        "key": str(decision.number),
        "motif": decision.subject,
        "id": work,
        "box": pixels(decision.box or ()),
        "verdict": "rejected" if decision.choice == "reject" else "confirmed",
        "who": decision.who,
        "when": decision.when,
    }


def pixels(box: Iterable[float]) -> list[int]:
    return [round(float(part)) for part in box]


def _covers(mark: Decision, box: Box) -> bool:
    """Whether a mark judged this place. A hit's box shifts a little whenever the search learns."""
    x, y, width, height = judged = mark.box or (0, 0, 0, 0)
    holds_the_centre = 0 <= box[0] + box[2] / 2 - x <= width and 0 <= box[1] + box[3] / 2 - y <= height
    return holds_the_centre or same_place(judged, box)


class Searcher:
    """The run's motif index, and what has been decided about its works.

    Parameters
    ----------
    finder, collection
        Works that have left the catalogue since the build are not offered.

    Attributes
    ----------
    rows
        Each work's row in the index.
    encoding
        Held while an encoder runs.
    """

    def __init__(self, finder: MotifFinder, collection: Collection) -> None:
        self.finder, self._collection = finder, collection
        self.rows = {work: row for row, work in enumerate(finder.ids) if work in collection.register.rows}
        self.encoding = threading.Lock()
        self.key = lru_cache(maxsize=None)(lambda word: motif_key(word, finder.glossary))
        self._find = lru_cache(maxsize=64)(self._learn_and_find)
        amender, corpus = collection.amender, collection.corpus
        cells = [amender.cell("keyword", row) for row in range(len(corpus))] + list(corpus.crop_targets.to_numpy().flat)
        terms = Counter(term for cell in cells for term in amender.terms(cell))
        self._catalogued = {self.key(term): term for term, _ in reversed(terms.most_common())}
        languages = Counter(language_of(name) for name in (*collection.names, *terms) if name)
        self._is_korean = languages["ko"] > languages["en"]

    def spellings(self) -> dict[str, str]:
        """The name under which each judged motif is filed, the latest first."""
        judged = reversed(list(self._collection.decisions.of("mark", "keyword")))
        return {self.key(decision.subject): decision.subject for _, decision in judged}

    def in_the_catalogues_words(self, word: str) -> str:
        motif = self.finder.glossary.find(word)
        translated = motif.korean if motif and self._is_korean and language_of(word) != "ko" else ""
        return self._catalogued.get(self.key(word)) or translated or word

    def filed(self, word: str) -> str:
        """One spelling for all the names of a motif, since it may become a keyword."""
        return self.spellings().get(self.key(word)) or self.in_the_catalogues_words(word)

    def _judged(self, word: str) -> list[Held]:
        decided = self._collection.decisions.of("mark", "keyword")
        return [each for each in decided if self.key(each.decision.subject) == self.key(word)] if word else []

    def _learn_and_find(self, word: str, example: Example, known: Known | None) -> Hits:
        detail = example if isinstance(example, Picture) else None
        like = (self.row(example[0]), example[1]) if isinstance(example, tuple) else None
        with self.encoding:
            return self.finder.hits(word, detail, like, known)

    def row(self, work: str) -> int:
        if work not in self.rows:
            raise InputError(f"{work!r} was not in the collection when this run was built; build it again")
        return self.rows[work]

    def hits(self, word: str, example: Example = None) -> Hits:
        judged = self._judged(word)
        return self._find(word, example, known_from(judged, self.rows) if judged else None)

    def _marks(self, word: str) -> dict[str, list[Held]]:
        marks: dict[str, list[Held]] = {}
        for each in self._judged(word):
            if each.decision.box:
                marks.setdefault(each.ids[0], []).append(each)
        return marks

    def _hit(self, hits: Hits, row: int, marks: list[Held]) -> Json:
        box, work = hits.box(row), self.finder.ids[row]
        confirmed = [each for each in marks if each.decision.choice != "reject"]
        mark = next((each for each in confirmed + marks if _covers(each.decision, box)), next(iter(confirmed), None))
        return {
            "id": work,
            "name": self._collection.names[self._collection.row(work)],
            "score": round(float(hits.scores[row]), 4),
            "likely": bool(hits.likely[row]),
            "box": pixels(mark.decision.box or box) if mark else pixels(box),
            "mark": mark and as_mark(mark),
        }

    def page(self, word: str, example: Example, offset: int, count: int, judged: bool) -> Json:
        hits, marks, ids = self.hits(word, example), self._marks(word), self.finder.ids
        left_out = set() if judged else {each.ids[0] for each in self._judged(word)}
        ranked = np.argsort(-hits.scores, kind="stable").tolist()
        ranked = [row for row in ranked if ids[row] in self.rows and ids[row] not in left_out]
        rejected = [each.decision.choice == "reject" for found in marks.values() for each in found]
        return {
            "motif": self.filed(word),
            "total": len(ranked),
            "offset": offset,
            "likely": int(hits.likely[ranked].sum()),
            "confirmed": rejected.count(False),
            "rejected": rejected.count(True),
            "hits": [self._hit(hits, row, marks.get(ids[row], [])) for row in ranked[offset : offset + count]],
        }

    def evidence(self, work: str, word: str, example: Example) -> Json:
        hits, row, marks = self.hits(word, example), self.row(work), self._marks(word).get(work, [])
        logits, occurrences = hits.map(row), []
        for box, score in hits.occurrences(row):
            mark = next((as_mark(each) for each in marks if _covers(each.decision, box)), None)
            occurrences.append({"box": pixels(box), "score": round(score, 4), "likely": score >= LIKELY, "mark": mark})
        shares = expit(logits.astype(float)).round(3).ravel().tolist()
        return {"grid": list(logits.shape), "map": shares, "occurrences": occurrences}
