"""SigLIP2: the default patch encoder, and the reader of Korean, which CLIP's tokenizer shreds."""

from __future__ import annotations

import json
import logging
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from minhwa_lib._util.errors import InputError
from minhwa_lib.features.checkpoints import Checkpoint, find_checkpoint
from minhwa_lib.features.encoders import Grid, PatchEncoder
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.text import TextEncoder

if TYPE_CHECKING:
    from torch import Tensor

SIGLIP = "google/siglip2-base-patch16-224"
CONTEXT = 64


def _load(checkpoint: Checkpoint, part: str) -> Any:
    import transformers

    transformers.logging.set_verbosity(logging.ERROR)  # the other tower's weights are reported as unused
    transformers.logging.disable_progress_bar()
    return getattr(transformers, part).from_pretrained(checkpoint.folder)


@lru_cache(maxsize=1)
def _tokenizer(checkpoint: Checkpoint) -> Any:
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(str(checkpoint.folder / "tokenizer.json"))
    tokenizer.enable_padding(length=CONTEXT)
    tokenizer.enable_truncation(CONTEXT)
    return tokenizer


@dataclass(frozen=True)
class SiglipText(TextEncoder):
    checkpoint: Checkpoint

    def load(self) -> Any:
        return _load(self.checkpoint, "SiglipTextModel")

    def tokenize(self, texts: list[str]) -> np.ndarray:
        encoded = _tokenizer(self.checkpoint).encode_batch([text.lower() for text in texts])
        return np.array([each.ids for each in encoded])

    def forward(self, network: Any, ids: Tensor) -> Tensor:
        return network(input_ids=ids).pooler_output


@dataclass(frozen=True)
class Siglip(PatchEncoder):
    """It has no class token: every token is a patch, and an attention head pools them."""

    checkpoint: Checkpoint

    @classmethod
    def named(cls, name: str, runtime: Runtime) -> Self:
        config = find_checkpoint(name, "config.json").folder / "config.json"
        if json.loads(config.read_bytes()).get("model_type") != "siglip":
            raise InputError(f"patch encoder {name!r} is no SigLIP model; describe it in a class, as FILE.py:CLASS")
        return cls(runtime, find_checkpoint(name, "config.json", "tokenizer.json", "model.safetensors"))

    @property
    def name(self) -> str:
        return self.checkpoint.name

    @cached_property
    def _config(self) -> dict[str, Any]:
        stated = json.loads((self.checkpoint.folder / "config.json").read_bytes())["vision_config"]
        return {"image_size": 224, "patch_size": 16} | stated

    @property
    def size(self) -> tuple[int, int]:
        return self._config["image_size"], self._config["image_size"]

    @property
    def grid(self) -> Grid:
        side = self._config["image_size"] // self._config["patch_size"]
        return side, side

    @cached_property
    def text(self) -> SiglipText:
        return SiglipText(self.runtime, self.checkpoint)

    def load(self) -> Any:
        return _load(self.checkpoint, "SiglipVisionModel")

    def forward(self, network: Any, pixels: Tensor) -> tuple[Tensor, Tensor]:
        found = network(pixel_values=pixels)
        return found.pooler_output, found.last_hidden_state
