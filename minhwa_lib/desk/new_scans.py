"""Scans that are dropped on the desk. They are labelled, and kept only until it closes."""

import hashlib
import shutil
import tempfile
import weakref
from functools import cached_property
from pathlib import Path
from typing import Any

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import write_bytes
from minhwa_lib.corpus.images import ImageError, verify
from minhwa_lib.corpus.loading import corpus_of_images
from minhwa_lib.deploy.saved import Saved
from minhwa_lib.desk.searching import Searcher, pixels
from minhwa_lib.features.choice import Encoders
from minhwa_lib.features.framing import framed
from minhwa_lib.motifs import MotifIndex, find
from minhwa_lib.study.features import PictureFeatures

Json = dict[str, Any]
MOST_MOTIFS = 12


class NewScans:
    """`files` holds each dropped scan under its id.

    Parameters
    ----------
    run
        Whose models label them.
    """

    def __init__(self, run: Path) -> None:
        self._run = run
        self.files: dict[str, Path] = {}

    @cached_property
    def _folder(self) -> Path:
        folder = tempfile.mkdtemp(prefix="minhwa-desk-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    @cached_property
    def _models(self) -> tuple[Saved, Encoders] | str:
        """Or why there are none."""
        try:
            saved = Saved.read(self._run)
        except InputError:
            return "this run has no saved models; build it with the curator chapter"
        if saved.description.own_patch_encoder:
            return "this run's models need your own patch encoder; use `minhwa predict --patch-encoder`"
        if not saved.description.classifiers:
            return "this collection has no label with enough works to learn from"
        return saved, saved.encoders("auto")

    @property
    def no_labels(self) -> str:
        return self._models if isinstance(self._models, str) else ""

    def _labels(self, file: Path) -> list[Json]:
        from minhwa_lib.deploy.prediction import classify

        if isinstance(self._models, str):
            return []
        saved, encoders = self._models
        features = PictureFeatures(corpus_of_images([file]), encoders, find_frames=saved.description.find_frames)
        labels = []
        for label in dict.fromkeys(each.label for each in saved.description.classifiers):
            found = classify(saved, features, label).iloc[0]
            guess = {"label": label, "class": found["class"], "probability": float(found["probability"])}
            labels.append(guess | {"shortlist": found["shortlist"].split("; "), "status": found["reliability"]})
        return [each for each in labels if each["class"]]

    def _motifs(self, file: Path, searcher: Searcher) -> list[Json]:
        """Those that the run offers, and those that she has confirmed, as her judgements have sharpened them."""
        finder, corpus = searcher.finder, corpus_of_images([file])
        description, judged = finder.saved.description, searcher.spellings()
        queries = {name: searcher.hits(name).query for name in judged.values()}
        for column, name in enumerate(description.indexed_objects):
            if name in description.objects and searcher.key(name) not in judged:
                queries[searcher.in_the_catalogues_words(name)] = finder.saved.repertoire.query(column)
        with searcher.encoding:
            pictures = (framed(corpus) if description.find_frames else corpus).pictures
            index = MotifIndex.build(pictures, finder.encoder, finder.index.space)
        found = {name: find(index, query) for name, query in queries.items()}
        likely = sorted((name for name in found if found[name].likely[0]), key=lambda name: -found[name].scores[0])
        return [
            {
                "motif": name,
                "score": round(float(found[name].scores[0]), 4),
                "boxes": [pixels(each.box) for each in found[name].occurrences(0)],
            }
            for name in likely[:MOST_MOTIFS]
        ]

    def add(self, name: str, content: bytes, searcher: Searcher) -> Json:
        """The file's own name is only shown. It never becomes a path."""
        digest = hashlib.sha256(content).hexdigest()[:12]
        write_bytes(file := self._folder / f"{digest}.jpg", content)  # a decoder goes by the content
        try:
            width, height = verify(file)
        except ImageError as error:
            file.unlink()
            raise InputError(f"{name}: {error}") from None
        self.files[work := f"new scan {digest}"] = file
        motifs = self._motifs(file, searcher)
        with searcher.encoding:
            labels = self._labels(file)
        return {"id": work, "name": name, "width": width, "height": height, "labels": labels, "motifs": motifs}
