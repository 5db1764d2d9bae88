"""Caption embeddings: CLIP reads English, and SigLIP2 reads Korean, which CLIP's tokenizer shreds."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from minhwa_lib._util.progress import chunks, run_all
from minhwa_lib._util.resources import fingerprint
from minhwa_lib.corpus.manifest import Caption
from minhwa_lib.features.checkpoints import Checkpoint
from minhwa_lib.features.extraction import unit
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.store import Store
from minhwa_lib.features.tokenizing import fitting_pieces, load_tokenizer
from minhwa_lib.features.views import PREPROCESSING

if TYPE_CHECKING:
    from minhwa_lib.features.towers import Tower

TOKENS_PER_IMAGE = 256  # sizes a text batch like an image batch
TEXTS_PER_ROUND = 2048  # an interrupted run loses at most this many
_EAST_ASIAN = re.compile(r"[ᄀ-ᇿ぀-ヿ㄰-㆏一-鿿가-힣]")


def language_of(text: str) -> str:
    """Korean for any text with more than a trace of an East Asian script."""
    return "ko" if len(_EAST_ASIAN.findall(text)) > 0.05 * len(text) else "en"


@dataclass(frozen=True)
class TextEncoder:
    checkpoint: Checkpoint
    runtime: Runtime
    _known: dict[str, np.ndarray] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def key(self) -> str:
        return fingerprint("text", self.checkpoint.name, PREPROCESSING, self.runtime.key)

    @cached_property
    def causal(self) -> bool:
        """Whether this is CLIP's own text tower, with none of open_clip's variations."""
        if self.checkpoint.is_siglip:
            return False
        config = self.checkpoint.open_clip_config()["model_cfg"]
        plain = {"context_length", "vocab_size", "width", "heads", "layers"}
        return set(config["text_cfg"]) <= plain and not config.get("custom_text")

    def tower(self) -> Tower:
        from minhwa_lib.features.towers import CausalText, PaddedText

        return (CausalText if self.causal else PaddedText)(self.checkpoint).eval()

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Unit embeddings, without the store. A long text is the mean of its pieces, weighted by their lengths."""
        network = self.runtime.network(self.key, self.tower)
        pieces = sorted(fitting_pieces(texts, load_tokenizer(self.checkpoint)), key=lambda piece: piece[2])
        batches: list[list[np.ndarray]] = []
        for _, ids, length in pieces:
            row = ids[:length] if self.causal else ids
            budget = self.runtime.batch_size * TOKENS_PER_IMAGE
            if not batches or len(batches[-1][0]) != len(row) or len(batches[-1]) * len(row) >= budget:
                batches.append([])
            batches[-1].append(row)
        label = f"Encoding {len(texts):,} captions" if len(batches) > 20 else ""
        encoded = np.concatenate(run_all(lambda batch: network(np.stack(batch))["pooled"], batches, label))
        pooled = np.zeros((len(texts), encoded.shape[1]), np.float32)
        for (index, _, length), vector in zip(pieces, unit(encoded), strict=True):
            pooled[index] += length * vector
        return unit(pooled)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Unit embeddings of one or more texts, from the store where it has them."""
        store = Store(f"features/{self.key}")
        keys = {text: hashlib.sha256(text.encode()).hexdigest()[:32] for text in texts if text not in self._known}
        self._known.update({text: found["pooled"] for text, key in keys.items() if (found := store.get(key))})
        for missing in chunks([text for text in keys if text not in self._known], TEXTS_PER_ROUND):
            for text, vector in zip(missing, self.encode(missing), strict=True):
                store.put(keys[text], {"pooled": vector})
                self._known[text] = vector
        return np.stack([self._known[text] for text in texts])


def field_texts(captions: pd.DataFrame, sections: Sequence[Caption]) -> dict[str, dict[str, list[str]]]:
    """For each language and field, one text per row. A cell of no stated language goes by its script."""
    fields = dict.fromkeys(section.field or section.column for section in sections)
    texts = {language: {name: [""] * len(captions) for name in fields} for language in ("en", "ko")}
    for section in sections:
        for row, text in enumerate(captions[section.column]):
            if text:
                cells = texts[section.language or language_of(text)][section.field or section.column]
                cells[row] = f"{cells[row]} {text}".strip()
    return texts


def embed_fields(texts: Mapping[str, Mapping[str, Sequence[str]]], encoders: Mapping[str, TextEncoder]) -> np.ndarray:
    """Rows by fields by the languages' embeddings end to end. What is absent is NaN, not a vector."""
    channels = []
    for language, encoder in encoders.items():
        cells = np.array(list(texts[language].values()), object).T
        vectors = encoder([*cells[cells != ""], ""])  # the empty text gives the width when nothing else does
        channel = np.full((*cells.shape, vectors.shape[1]), np.nan, np.float32)
        channel[cells != ""] = vectors[:-1]
        channels.append(channel)
    return np.concatenate(channels, -1)
