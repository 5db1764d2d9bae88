"""A corpus with its frozen features."""

import io
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import cached_property

import numpy as np
import pandas as pd
from PIL import Image
from scipy.special import softmax

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.progress import chunks
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.images import Picture
from minhwa_lib.corpus.masking import masker_for
from minhwa_lib.features.checkpoints import CLIP, SIGLIP, find_checkpoint
from minhwa_lib.features.extraction import Features, embeddings, extract, unit
from minhwa_lib.features.prompts import embed_names, spoken
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.text import TextEncoder, embed_fields, field_texts, language_of
from minhwa_lib.features.views import ImageEncoder, Preview
from minhwa_lib.study.memo import remember

MIN_CROP_SIDE = 16
CLIP_LOGIT_SCALE = 100


class EncodedCorpus:
    """Encodes whatever the store lacks, and leaves out the pictures that cannot be read."""

    def __init__(
        self,
        corpus: Corpus,
        runtime: Runtime,
        encoder: str = CLIP,
        patch_encoder: str = SIGLIP,
        executor: Executor | None = None,
    ) -> None:
        self.runtime, self.listed = runtime, corpus
        clip, siglip = find_checkpoint(encoder), find_checkpoint(patch_encoder)
        self.clip, self.siglip = ImageEncoder(clip, runtime), ImageEncoder(siglip, runtime)
        self.text_encoders = {"en": TextEncoder(clip, runtime), "ko": TextEncoder(siglip, runtime)}
        self._masked: dict[str, pd.DataFrame] = {}

        paintings, crops = corpus.pictures, list(corpus.crops["picture"])
        failed = {
            crop: f"under {MIN_CROP_SIDE} pixels" for crop in crops if crop.box and min(crop.box[2:]) < MIN_CROP_SIDE
        }
        wanted = paintings + [crop for crop in crops if crop not in failed]
        failed |= extract([(Preview(), paintings), (self.clip, paintings), (self.siglip, wanted)], executor)

        def reasons(pictures: list[Picture]) -> dict[int, str]:
            return {row: f"{each.file.name}: {failed[each]}" for row, each in enumerate(pictures) if each in failed}

        self.corpus = corpus.without(reasons(paintings), reasons(crops))
        if not len(self.corpus):
            raise InputError(
                f"{corpus.path}: no image can be read; the first is {paintings[0].file}: {failed[paintings[0]]}"
            )

    def __len__(self) -> int:
        return len(self.corpus)

    @cached_property
    def image(self) -> np.ndarray:
        """CLIP's embedding of each painting."""
        return embeddings(self.clip, self.corpus.pictures)

    @cached_property
    def canvas(self) -> np.ndarray:
        """SigLIP2's embedding of each whole painting."""
        return embeddings(self.siglip, self.corpus.pictures)

    @cached_property
    def likeness(self) -> np.ndarray:
        """Both embeddings as one unit vector, SigLIP2's first."""
        return unit(np.hstack([self.canvas, self.image]))

    @cached_property
    def tokens(self) -> Features:
        """SigLIP2's 196 patch tokens of each painting."""
        return Features(self.siglip, self.corpus.pictures, "tokens")

    @cached_property
    def patch_means(self) -> np.ndarray:
        return summarise_tokens(self.tokens)["mean"]

    def image_blocks(self) -> dict[str, np.ndarray]:
        """Everything that our recipe reads of a picture."""
        return {"image": self.image, "canvas": self.canvas, "patches": unit(self.patch_means)}

    def prompts(self, names: Sequence[str], language: str, kind: str = "class") -> np.ndarray:
        """One embedding per name, from the encoder for `en` (CLIP) or for `ko` (SigLIP2, which reads both)."""
        return embed_names(names, self.text_encoders[language], kind)

    def zero_shot_probabilities(self, names: Sequence[str]) -> np.ndarray:
        """CLIP's match of each painting to each class name. SigLIP2 stands in if a name is Korean."""
        korean = any(language_of(spoken(name)) == "ko" for name in names)
        similarity = self.canvas @ self.prompts(names, "ko").T if korean else self.image @ self.prompts(names, "en").T
        return softmax(CLIP_LOGIT_SCALE * similarity, axis=1)

    @cached_property
    def previews(self) -> Features:
        """The bytes of a small JPEG of each painting."""
        return Features(Preview(), self.corpus.pictures, "jpeg")

    def preview(self, row: int) -> Image.Image:
        return Image.open(io.BytesIO(self.previews.one(row).tobytes()))

    @cached_property
    def regions(self) -> np.ndarray:
        """The part of each file that is the painting: x, y, width and height."""
        return Features(Preview(), self.corpus.pictures, "box")[:]

    @cached_property
    def saturation(self) -> np.ndarray:
        return Features(Preview(), self.corpus.pictures, "saturation")[:][:, 0]

    def masked(self, label: str = "") -> pd.DataFrame:
        """The captions without the names of the target's classes, nor those of `label`."""
        label = label or self.corpus.target
        if label not in self._masked:
            captions, mask = self.corpus.captions, masker_for(self.corpus, label)
            masked = {text: mask(text) for text in pd.unique(captions.to_numpy().ravel())}
            self._masked[label] = captions.map(masked.get)
        return self._masked[label]

    def texts(self, label: str = "") -> dict[str, dict[str, list[str]]]:
        return field_texts(self.masked(label), self.corpus.manifest.captions)

    @cached_property
    def field_names(self) -> list[str]:
        return list(self.texts()["en"])

    @cached_property
    def languages(self) -> list[str]:
        return [language for language, fields in self.texts().items() if any(map(any, fields.values()))]

    def fields(self, label: str = "", languages: list[str] | None = None) -> np.ndarray:
        """Paintings by caption fields by embedding, NaN where a field is empty."""
        return embed_fields(self.texts(label), {name: self.text_encoders[name] for name in languages or self.languages})

    @cached_property
    def crop_fields(self) -> np.ndarray | None:
        section = self.corpus.manifest.crops
        texts = field_texts(self.corpus.crop_captions, section.captions if section else [])
        used = {name: encoder for name, encoder in self.text_encoders.items() if any(map(any, texts[name].values()))}
        return embed_fields(texts, used) if used else None

    def encode_captions(self) -> None:
        """Fill the store with every caption embedding that the chapters will ask for."""
        for label in (self.corpus.manifest.labels or [""]) if self.languages else []:
            self.fields(label)
        _ = self.crop_fields
        names = [name for name in pd.unique(self.corpus.labels.to_numpy().ravel()) if name]
        for language in self.text_encoders if names else []:
            self.prompts(names, language)


def summarise_tokens(tokens: Features) -> dict[str, np.ndarray]:
    """Each picture's `mean` token, and the `norm` of each of its tokens."""

    def compute() -> dict[str, np.ndarray]:
        import torch

        batches = (torch.from_numpy(tokens[rows]).float() for rows in chunks(np.arange(len(tokens)), 16))
        means, norms = zip(*((batch.mean(1), batch.norm(dim=2)) for batch in batches), strict=True)
        return {"mean": torch.cat(means).numpy(), "norm": torch.cat(norms).numpy()}

    return remember(compute, tokens)
