"""Gathering what the viewer shows of each painting from a study and its models."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from minhwa_lib.analysis.faithfulness import contributions, saliency
from minhwa_lib.models.fusion import Concatenation, CrossAttention
from minhwa_lib.motifs import LIKELY
from minhwa_lib.protocols.bags import Bags, bag_vocabularies
from minhwa_lib.protocols.duplicates import nearest_neighbours
from minhwa_lib.report.viewer.data import Exhibit, ViewerData
from minhwa_lib.study.boxes import crop_boxes
from minhwa_lib.study.deletion import surrogates
from minhwa_lib.study.iconography import Iconography
from minhwa_lib.study.study import Study

SIMILAR = 6


def _rounded(values: np.ndarray) -> list[float]:
    return values.astype(float).round(4).tolist()


class Exhibition:
    """The showable paintings of a study. Each `add_` method gives the viewer one more thing to show of them.

    Parameters
    ----------
    study
        Each method says what it needs of the collection.

    Examples
    --------
    >>> Exhibition(study).write(scratch)
    >>> len(Explorer(scratch).matches)
    90
    """

    def __init__(self, study: Study) -> None:
        corpus, era = study.corpus, study.design.era
        self._study = study
        self._rows = np.flatnonzero(study.design.disclosure.showable).tolist()
        self._about: dict[str, Any] = {
            "grid": list(study.features.grid),
            "target": study.target,
            "era": era,
            "eras": corpus.manifest.labels[era].order if era else [],
            "classes": [],
            "objects": [],
            "withheld": len(corpus) - len(self._rows),
        }
        self._cards: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        self._details: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        self._surrogates: dict[int, Concatenation] = {}
        if len(self._rows) > 1:
            neighbours, similarities = nearest_neighbours(study.features.canvas[self._rows], SIMILAR)
            for row, numbers, cosines in zip(self._rows, neighbours.tolist(), similarities, strict=True):
                self._details[row]["similar"] = list(zip(numbers, _rounded(cosines), strict=True))

    def add_predictions(self) -> None:
        """Our classifier's prediction, and the linear surrogate that never saw the painting, for deleting patches."""
        study, found = self._study, self._study.classify("best")
        self._about["classes"] = list(found.classes)
        for row, predicted, probabilities in zip(found.rows, found.predicted, found.probabilities, strict=True):
            self._cards[row]["predicted"] = found.classes[predicted]
            self._details[row]["probabilities"] = _rounded(probabilities)
        for surrogate, split in zip(surrogates(study), study.design.protocol().splits, strict=True):
            self._surrogates |= dict.fromkeys(split.test.tolist(), surrogate.eval())

    def add_attention(self) -> None:
        self._study.require("fields")
        found, fields = self._study.classify(CrossAttention()), self._study.captions.written.names
        for row, shares in zip(found.rows, found.values["attention"], strict=True):
            self._details[row]["attention"] = dict(zip(fields, _rounded(shares), strict=True))

    def add_maps(self) -> None:
        """The motifs' scores and maps, and the crops' boxes."""
        study, motifs = self._study, self._study.motifs
        objects = [motifs.names[column] for column in motifs.offered]
        taught = ", and taught by the records of other paintings" * bool(motifs.named.any())
        self._about |= {"objects": objects, "origin": f"Motifs sought by name{taught}"}
        maps = motifs.on_patch_grid(objects)
        for row in self._rows:
            probabilities = _rounded(motifs.scores[row, motifs.offered])
            names = np.flatnonzero(motifs.named[row, motifs.offered]).tolist()
            self._cards[row]["objects"] = {n: p for n, p in enumerate(probabilities) if p >= LIKELY or n in names}
            self._details[row] |= {"objects": probabilities, "named": names, "boxes": [], "maps": maps[row]}
        if not study.lacks("crops"):
            bags, boxes = Bags(study.design, bag_vocabularies(study.design)[0]), crop_boxes(study.features)
            for crop in np.flatnonzero(np.isfinite(boxes[:, 0]) & np.isin(bags.rows, self._rows)).tolist():
                box = {"box": _rounded(boxes[crop]), "names": bags.terms.of(crop)}
                self._details[bags.rows[crop]]["boxes"].append(box)

    def _deletion(self, row: int) -> dict[str, Any]:
        """Each patch's share of each logit, from which the browser scores any set of patches."""
        surrogate, truth = self._surrogates[row], int(self._study.design.protocol().truth[row])
        added, empty = contributions(surrogate, self._study.features.tokens.one(row)[None])
        gradient = saliency(surrogate, added, empty, torch.tensor([truth], device=added.device))
        arrays = {"added": added, "empty": empty, "saliency": gradient}
        return {"truth": truth} | {name: values.detach().cpu().numpy() for name, values in arrays.items()}

    def _captions(self, row: int) -> dict[str, dict[str, str]]:
        written = self._study.captions.written
        return {
            language: {name: text for name, text in zip(written.names, texts[row], strict=True) if text}
            for language, texts in written.texts.items()
            if any(texts[row])
        }

    def _exhibit(self, number: int) -> Exhibit:
        row, study = self._rows[number], self._study
        record = study.corpus.paintings.loc[row]
        tables = study.corpus.labels, study.corpus.inventory
        facts = {name: cell for table in tables for name, cell in table.loc[row].items() if cell}
        details = self._details[row] | {"link": record["link"], "facts": facts, "captions": self._captions(row)}
        if row in self._surrogates:
            details["surrogate"] = self._deletion(row)
        card = {key: record[key] for key in ("id", "name", "artist", "source")}
        card |= {"label": facts.get(study.target, ""), "era": facts.get(study.design.era, "")}
        return Exhibit(study.features.previews.one(row).tobytes(), card | self._cards[row], details)

    def write(self, run: Path) -> None:
        """The viewer opens on the most typical painting of the largest class."""
        start = next(map(self._rows.index, Iconography(self._study).typical().index), 0)
        ViewerData(run).write(self._about | {"start": start}, len(self._rows), self._exhibit)
