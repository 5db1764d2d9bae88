"""Giving each painting that has no `subject_box` the frame that is found in its photograph."""

import io
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np
from PIL import Image

from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.images import Decoded, Picture
from minhwa_lib.features.extraction import Features, extract
from minhwa_lib.features.frames import find_frame
from minhwa_lib.features.store import Arrays
from minhwa_lib.features.views import Measurement, Preview


class Frame(Measurement):
    """The painting's `box` in whole pixels of the scan. It is empty if nothing is to be cut."""

    def prepare(self, decoded: Decoded) -> Arrays:
        preview = Image.open(io.BytesIO(Preview().prepare(decoded)["jpeg"].tobytes()))
        fractions = find_frame(np.asarray(preview))
        box = np.multiply(fractions, np.tile(decoded.box[2:], 2)) if fractions else np.empty(0)
        return {"box": box.round().astype(int)}


def framed(corpus: Corpus, executor: Executor | None = None) -> Corpus:
    """A picture that cannot be read is left as it is, to be reported with the others."""
    whole = [picture for picture in corpus.pictures if picture.box is None]
    unreadable = extract([(Frame(), whole)], executor)
    whole = [picture for picture in whole if picture not in unreadable]
    boxes = Features(Frame(), whole, "box")
    found = {
        picture: Picture(picture.file, tuple(boxes.one(row).tolist()) or None) for row, picture in enumerate(whole)
    }
    pictures = [found.get(picture, picture) for picture in corpus.pictures]
    return replace(corpus, paintings=corpus.paintings.assign(picture=pictures))
