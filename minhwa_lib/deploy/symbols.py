"""The symbols in new paintings, and their maps."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from minhwa_lib._util.progress import chunks
from minhwa_lib.deploy.saved import Saved
from minhwa_lib.features.store import under
from minhwa_lib.models.box_head import BoxHead
from minhwa_lib.models.detector import PatchMil
from minhwa_lib.motifs import MotifIndex
from minhwa_lib.motifs.repertoire import EVERY_FOLD
from minhwa_lib.study.features import PictureFeatures

Seen = Iterator[tuple[np.ndarray, np.ndarray]]
"""For each painting, each object's probability, and their maps as logits (rows, columns, objects)."""


def _by_motif_search(saved: Saved, features: PictureFeatures) -> Seen:
    description, repertoire = saved.description, saved.repertoire
    index = MotifIndex.build(features.corpus.pictures, features.encoders.multilingual, repertoire.space)
    columns = np.array([description.indexed_objects.index(name) for name in description.objects])
    for row in range(len(index)):
        maps = repertoire.maps(index, row, EVERY_FOLD, columns)
        yield expit(maps.max((0, 1))), maps


def _by_format_1(saved: Saved, features: PictureFeatures) -> Seen:
    detector = PatchMil().with_weights(under("detector", saved.arrays))
    head = BoxHead(**under("maps", saved.arrays))
    for rows in chunks(np.arange(len(features.corpus)), 32):
        inputs = {"pooled": features.canvas[rows], "tokens": features.tokens[rows]}
        seen = detector.project(inputs, np.arange(len(rows)), features.grid)["probabilities"]
        yield from zip(seen, head.maps(inputs["tokens"], seen, features.grid), strict=True)


def find_symbols(saved: Saved, features: PictureFeatures) -> Seen:
    return (_by_format_1 if saved.description.format == 1 else _by_motif_search)(saved, features)
