"""Gathering what the viewer shows of each painting from a study and its models."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from minhwa_lib.analysis.faithfulness import contributions, saliency
from minhwa_lib.features.text import field_texts
from minhwa_lib.features.views import GRID
from minhwa_lib.models.fusion import Concatenation
from minhwa_lib.protocols.duplicates import nearest_neighbours
from minhwa_lib.protocols.needs import era_label
from minhwa_lib.protocols.outcomes import Predictions
from minhwa_lib.report.viewer.data import Exhibit, ViewerData
from minhwa_lib.study.best_maps import BestMaps
from minhwa_lib.study.examples import SEEN, catalogued
from minhwa_lib.study.study import Study

SIMILAR = 6


def _rounded(values: np.ndarray) -> list[float]:
    return values.astype(float).round(4).tolist()


def _origin(maps: BestMaps) -> str:
    if maps.supervised:
        return "Maps supervised by the boxes of other paintings"
    if maps.grounding.from_crops:
        return "Maps learnt from the crops of other paintings, without boxes"
    return "Maps learnt from the keywords of other paintings, without boxes"


class Exhibition:
    """The `showable` paintings of a study. Each `add_` method gives the viewer one more thing to show of them."""

    def __init__(self, study: Study, showable: np.ndarray) -> None:
        self.study, self.rows = study, np.flatnonzero(showable).tolist()
        corpus, self._era = study.corpus, era_label(study.corpus)
        self._about: dict[str, Any] = {"grid": GRID, "target": study.target, "era": self._era}
        self._about |= {"classes": [], "objects": [], "withheld": len(study) - len(self.rows)}
        self._about["eras"] = corpus.manifest.labels[self._era].order if self._era else []
        self._cards: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        self._details: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        self._surrogates: dict[int, Concatenation] = {}
        self._texts = field_texts(corpus.captions, corpus.manifest.captions)
        self._records = corpus.paintings[["id", "name", "artist", "source", "link"]].to_dict("records")
        self._facts = {
            name: column.tolist() for table in (corpus.labels, corpus.inventory) for name, column in table.items()
        }
        if len(self.rows) > 1:
            for row, numbers, cosines in zip(
                self.rows, *nearest_neighbours(study.canvas[self.rows], SIMILAR), strict=True
            ):
                self._details[row]["similar"] = list(zip(numbers.tolist(), _rounded(cosines), strict=True))

    def add_predictions(self, found: Predictions) -> None:
        self._about["classes"] = list(found.classes)
        for row, predicted, probabilities in zip(found.rows, found.predicted, found.probabilities, strict=True):
            self._cards[row]["predicted"] = found.classes[predicted]
            self._details[row]["probabilities"] = _rounded(probabilities)

    def add_attention(self, found: Predictions) -> None:
        for row, shares in zip(found.rows, found.values["attention"], strict=True):
            self._details[row]["attention"] = dict(zip(self.study.field_names, _rounded(shares), strict=True))

    def add_maps(self, maps: BestMaps) -> None:
        """Object evidence and crop boxes."""
        grounding, evidence, named = maps.grounding, maps.evidence, np.logical_or(*catalogued(maps.grounding)[:2])
        self._about |= {"objects": evidence.objects, "origin": _origin(maps)}
        for row in self.rows:
            probabilities, names = _rounded(evidence.probabilities[row]), np.flatnonzero(named[row]).tolist()
            self._cards[row]["objects"] = {n: p for n, p in enumerate(probabilities) if p >= SEEN or n in names}
            self._details[row] |= {"objects": probabilities, "named": names, "maps": evidence.maps[row], "boxes": []}
        if maps.boxed:
            for crop in np.flatnonzero(maps.boxed.located & np.isin(grounding.rows, self.rows)).tolist():
                box = {"box": _rounded(maps.boxed.crop_boxes[crop]), "names": grounding.terms.of(crop)}
                self._details[grounding.rows[crop]]["boxes"].append(box)

    def add_deletion(self, surrogates: list[Concatenation]) -> None:
        """One linear surrogate per P1 split, each for the paintings that it never saw."""
        self._about["classes"] = list(self.study.protocol().classes)
        for surrogate, split in zip(surrogates, self.study.protocol().splits, strict=True):
            self._surrogates |= dict.fromkeys(split.test.tolist(), surrogate.eval())

    def _deletion(self, row: int) -> dict[str, Any]:
        """Each patch's share of each logit, from which the browser scores any set of patches."""
        surrogate, truth = self._surrogates[row], int(self.study.protocol().truth[row])
        added, empty = contributions(surrogate, self.study.tokens.one(row)[None])
        gradient = saliency(surrogate, added, empty, torch.tensor([truth], device=added.device))
        arrays = {"added": added, "empty": empty, "saliency": gradient}
        return {"truth": truth} | {name: values.detach().cpu().numpy() for name, values in arrays.items()}

    def _work(self, number: int) -> Exhibit:
        row = self.rows[number]
        card = dict(self._records[row])
        facts = {name: cells[row] for name, cells in self._facts.items() if cells[row]}
        captions = {
            language: entry
            for language, fields in self._texts.items()
            if (entry := {name: texts[row] for name, texts in fields.items() if texts[row]})
        }
        details = self._details[row] | {"link": card.pop("link"), "facts": facts, "captions": captions}
        if row in self._surrogates:
            details["surrogate"] = self._deletion(row)
        card |= {"label": facts.get(self.study.target, ""), "era": facts.get(self._era, "")} | self._cards[row]
        return Exhibit(self.study.previews.one(row).tobytes(), card, details)

    def write(self, run: Path, opening: Iterable[int] = ()) -> None:
        """The viewer opens on the first row of `opening`, or else on its first painting."""
        start = next(map(self.rows.index, opening), 0)
        ViewerData(run).write(self._about | {"start": start}, len(self.rows), self._work)
