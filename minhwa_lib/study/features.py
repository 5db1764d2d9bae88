"""The pictures of a corpus as its encoders see them. Each feature is computed when it is first read."""

import io
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import cached_property

import numpy as np
from PIL import Image
from scipy.special import softmax

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.progress import chunks
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.images import Picture
from minhwa_lib.corpus.usable import without_tiny_crops, without_unreadable
from minhwa_lib.features.choice import Encoders
from minhwa_lib.features.encoders import Grid
from minhwa_lib.features.extraction import Features, embeddings, extract
from minhwa_lib.features.fields import language_of
from minhwa_lib.features.framing import framed
from minhwa_lib.features.prompts import embed_names, spoken
from minhwa_lib.features.store import Arrays, cached, unit
from minhwa_lib.features.views import Extent, Preview, View
from minhwa_lib.motifs import Regions

CLIP_LOGIT_SCALE = 100


def summarise_tokens(tokens: Features) -> Arrays:
    """Each picture's `mean` token, and the `norm` of each of its tokens."""
    import torch

    means, norms = [], []
    for rows in chunks(np.arange(len(tokens)), 16):
        batch = torch.from_numpy(tokens[rows]).float()
        means.append(batch.mean(1))
        norms.append(batch.norm(dim=2))
    return {"mean": torch.cat(means).numpy(), "norm": torch.cat(norms).numpy()}


class PictureFeatures:
    """`listed` is the corpus as its catalogue lists it. A `public` one names no files."""

    def __init__(self, listed: Corpus, encoders: Encoders, public: bool = False, find_frames: bool = True) -> None:
        self.listed, self.encoders, self._public = listed, encoders, public
        self._find_frames = find_frames and listed.manifest.find_frames

    def _framed(self, executor: Executor | None = None) -> Corpus:
        corpus = without_tiny_crops(self.listed)
        return framed(corpus, executor) if self._find_frames else corpus

    @cached_property
    def corpus(self) -> Corpus:
        """The corpus with each painting cut to its frame, and without the pictures that cannot be read."""
        corpus = self._framed()
        causes = extract([(Preview(), corpus.pictures), (Extent(), corpus.crops["picture"])])
        usable = without_unreadable(corpus, causes, name_files=not self._public)
        if not len(usable):
            first = corpus.pictures[0]
            raise InputError(f"{corpus.path}: no image can be read; the first is {first.file}: {causes[first]}")
        return usable

    def encode(self, crops: bool = False, regions: bool = False, executor: Executor | None = None) -> None:
        """Fill the store ahead of time, so that each file is decoded once for all its features."""
        corpus, encoders = self._framed(executor), self.encoders
        paintings = corpus.pictures
        details = list(corpus.crops["picture"]) if crops else []
        wanted: list[tuple[View, list[Picture]]] = [
            (Preview(), paintings),
            (Extent(), details),
            (encoders.image, paintings),
            (encoders.patch, paintings + details),
        ]
        if regions:
            wanted.append((Regions(encoders.multilingual), paintings))
        extract(wanted, executor)

    @cached_property
    def image(self) -> np.ndarray:
        """CLIP's embedding of each painting."""
        return embeddings(self.encoders.image, self.corpus.pictures)

    @cached_property
    def canvas(self) -> np.ndarray:
        """The patch encoder's embedding of each whole painting."""
        return embeddings(self.encoders.patch, self.corpus.pictures)

    @cached_property
    def multilingual(self) -> np.ndarray:
        """An embedding of each painting that words in any language can be matched with."""
        return embeddings(self.encoders.multilingual, self.corpus.pictures)

    @cached_property
    def likeness(self) -> np.ndarray:
        """`canvas` and `image` as one unit vector."""
        return unit(np.hstack([self.canvas, self.image]))

    @cached_property
    def tokens(self) -> Features:
        """Each painting's patch tokens, row by row of `grid`."""
        return Features(self.encoders.patch, self.corpus.pictures, "tokens")

    @property
    def grid(self) -> Grid:
        return self.encoders.patch.grid

    @cached_property
    def patch_means(self) -> np.ndarray:
        return cached(summarise_tokens, self.tokens)["mean"]

    @cached_property
    def patches(self) -> np.ndarray:
        """The mean token, at unit length."""
        return unit(self.patch_means)

    def name_matches(self, names: Sequence[str]) -> np.ndarray:
        """CLIP's choice among class names for each painting. SigLIP2 stands in if a name is Korean."""
        if any(language_of(spoken(name)) == "ko" for name in names):
            similarity = self.multilingual @ embed_names(names, self.encoders.multilingual.text).T
        else:
            similarity = self.image @ embed_names(names, self.encoders.image.text).T
        return softmax(CLIP_LOGIT_SCALE * similarity, axis=1)

    def of_preview(self, name: str) -> Features:
        """Each painting's small `jpeg`, its mean `saturation`, or the `box` of its file that it fills."""
        return Features(Preview(), self.corpus.pictures, name)

    @cached_property
    def previews(self) -> Features:
        return self.of_preview("jpeg")

    def preview(self, row: int) -> Image.Image:
        return Image.open(io.BytesIO(self.previews.one(row).tobytes()))
