"""The interface of the text encoders. A text of any length gets one embedding."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from minhwa_lib._util.keys import fingerprint
from minhwa_lib._util.progress import chunks, run_all
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.store import feature_shelf, unit

if TYPE_CHECKING:
    from torch import Tensor

    from minhwa_lib.features.towers import Tower

TOKENS_PER_IMAGE = 256  # sizes a text batch like an image batch
TEXTS_PER_ROUND = 2048  # an interrupted run loses at most this many


def _halves(text: str) -> tuple[str, str]:
    """Cut near the middle: between sentences if possible, else between words."""
    middle = len(text) // 2
    for boundary in (r"[.!?;。]\s+", r"\s+"):
        cuts = [found.end() for found in re.finditer(boundary, text) if abs(found.end() - middle) < middle * 0.6]
        if cuts:
            middle = min(cuts, key=lambda cut: abs(cut - middle))
            break
    return text[:middle], text[middle:]


@dataclass(frozen=True)
class TextEncoder:
    runtime: Runtime
    _known: dict[str, np.ndarray] = field(default_factory=dict, compare=False, repr=False, init=False)

    @property
    def causal(self) -> bool:
        """Whether no token sees a later one, so that dropping the padding changes nothing."""
        return False

    def load(self) -> Any:
        raise NotImplementedError

    def tokenize(self, texts: list[str]) -> np.ndarray:
        """Ids, padded or cut to the model's context."""
        raise NotImplementedError

    def forward(self, network: Any, ids: Tensor) -> Tensor:
        raise NotImplementedError

    def tower(self) -> Tower:
        from minhwa_lib.features.towers import Tower

        example = np.arange(18).reshape(2, 9) if self.causal else np.ones_like(self.tokenize(["", ""]))
        shape = [-1, -1 if self.causal else example.shape[1]]
        return Tower(self.load(), lambda network, ids: {"pooled": self.forward(network, ids)}, example, shape)

    def _fitting_pieces(self, texts: Sequence[str]) -> Iterator[tuple[int, np.ndarray, int]]:
        """Halve each text until its pieces fit the context. Yields the text's index, a piece's ids and its length."""
        padding = self.tokenize([""])[0, -1]
        waiting = list(enumerate(texts))
        while waiting:
            too_long: list[tuple[int, str]] = []
            for (index, text), ids in zip(waiting, self.tokenize([text for _, text in waiting]), strict=True):
                length = int(np.flatnonzero(ids != padding).max(initial=0)) + 1
                if length >= len(ids) - 1 and len(text) > 1:
                    too_long += [(index, half) for half in _halves(text)]
                else:
                    yield index, ids[:length] if self.causal else ids, length
            waiting = too_long

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Unit embeddings, without the store. A long text is the mean of its pieces, weighted by their lengths."""
        network = self.runtime.network(self)
        pieces = sorted(self._fitting_pieces(texts), key=lambda piece: piece[2])
        budget = self.runtime.batch_size * TOKENS_PER_IMAGE
        batches: list[list[np.ndarray]] = []
        for _, ids, _ in pieces:
            if not batches or len(batches[-1][0]) != len(ids) or len(batches[-1]) * len(ids) >= budget:
                batches.append([])
            batches[-1].append(ids)
        label = f"Encoding {len(texts):,} captions" if len(batches) > 20 else ""
        encoded = np.concatenate(run_all(lambda batch: network(np.stack(batch))["pooled"], batches, label))
        pooled = np.zeros((len(texts), encoded.shape[1]), np.float32)
        for (index, _, length), vector in zip(pieces, unit(encoded), strict=True):
            pooled[index] += length * vector
        return unit(pooled)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Unit embeddings of one or more texts, from the store where it has them."""
        if wanted := [text for text in dict.fromkeys(texts) if text not in self._known]:
            store = feature_shelf(self)
            self._known.update({text: found["pooled"] for text in wanted if (found := store.get(fingerprint(text)))})
            for missing in chunks([text for text in wanted if text not in self._known], TEXTS_PER_ROUND):
                for text, vector in zip(missing, self.encode(missing), strict=True):
                    store.put(fingerprint(text), {"pooled": vector})
                    self._known[text] = vector
        return np.stack([self._known[text] for text in texts])
