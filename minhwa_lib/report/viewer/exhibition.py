"""Gathering what the viewer shows of each painting from a study and its models."""

import io
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from minhwa_lib.analysis.faithfulness import contributions, saliency
from minhwa_lib.corpus.images import load_picture
from minhwa_lib.features.fields import language_of
from minhwa_lib.models.fusion import Concatenation, CrossAttention
from minhwa_lib.protocols.bags import Bags, bag_vocabularies
from minhwa_lib.protocols.duplicates import nearest_neighbours
from minhwa_lib.report.viewer.data import Exhibit, ViewerData
from minhwa_lib.report.viewer.sightings import Sightings, rounded
from minhwa_lib.report.viewer.tiles import allowance, tiled_size
from minhwa_lib.study.boxes import crop_boxes
from minhwa_lib.study.deletion import surrogates
from minhwa_lib.study.iconography import Iconography
from minhwa_lib.study.study import Study

SIMILAR = 6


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
        self._frames = study.features.of_preview("box")
        self._sightings: Sightings | None = None
        if len(self._rows) > 1:
            neighbours, similarities = nearest_neighbours(study.features.canvas[self._rows], SIMILAR)
            for row, numbers, cosines in zip(self._rows, neighbours.tolist(), similarities, strict=True):
                self._details[row]["similar"] = list(zip(numbers, rounded(cosines), strict=True))

    def add_predictions(self) -> None:
        """Our classifier's prediction, and the linear surrogate that never saw the painting, for deleting patches."""
        study, found = self._study, self._study.classify("best")
        self._about["classes"] = list(found.classes)
        for row, predicted, probabilities in zip(found.rows, found.predicted, found.probabilities, strict=True):
            self._cards[row]["predicted"] = found.classes[predicted]
            self._details[row]["probabilities"] = rounded(probabilities)
        for surrogate, split in zip(surrogates(study), study.design.protocol().splits, strict=True):
            self._surrogates |= dict.fromkeys(split.test.tolist(), surrogate.eval())

    def add_attention(self) -> None:
        self._study.require("fields")
        found, fields = self._study.classify(CrossAttention()), self._study.captions.written.names
        for row, shares in zip(found.rows, found.values["attention"], strict=True):
            self._details[row]["attention"] = dict(zip(fields, rounded(shares), strict=True))

    def add_maps(self) -> None:
        """The motifs' scores and maps, and the crops' boxes."""
        study, motifs = self._study, self._study.motifs
        self._sightings = Sightings(motifs, self._rows)
        taught = ", and taught by the records of other paintings" * bool(motifs.named.any())
        self._about |= {"objects": motifs.names, "origin": f"Motifs sought by name{taught}"}
        if language_of(" ".join(study.corpus.paintings["name"][self._rows])) == "ko":
            self._about["korean"] = self._sightings.korean
        if not study.lacks("crops"):
            bags, boxes = Bags(study.design, bag_vocabularies(study.design)[0]), crop_boxes(study.features)
            for crop in np.flatnonzero(np.isfinite(boxes[:, 0]) & np.isin(bags.rows, self._rows)).tolist():
                box = {"box": rounded(boxes[crop]), "names": bags.terms.of(crop)}
                self._details[bags.rows[crop]].setdefault("boxes", []).append(box)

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

    def _larger(self, row: int, frame: list[float], preview: bytes) -> Image.Image | None:
        """The scan inside its frame, with as many pixels as the book allows, if that is more than the preview has."""
        with Image.open(io.BytesIO(preview)) as image:
            wanted = tiled_size((frame[2], frame[3]), image.width, allowance(len(self._rows)))
        if wanted is None:
            return None
        return load_picture(self._study.corpus.pictures[row], min(wanted)).image.resize(wanted, reducing_gap=2)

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
        if self._sightings:
            card |= self._sightings.card(row)
            details |= self._sightings.details(row)
        preview = study.features.previews.one(row).tobytes()
        card["frame"] = rounded(self._frames.one(row))
        return Exhibit(preview, card | self._cards[row], details, self._larger(row, card["frame"], preview))

    def write(self, run: Path) -> None:
        """The viewer opens on the most typical painting of the largest class."""
        start = next(map(self._rows.index, Iconography(self._study).typical().index), 0)
        columns = range(len(self._about["objects"]))
        searches = [self._sightings.search(column) for column in columns] if self._sightings else []
        ViewerData(run).write(self._about | {"start": start}, len(self._rows), self._exhibit, searches)
