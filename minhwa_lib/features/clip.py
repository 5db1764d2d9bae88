"""CLIP, and any other model that open_clip can load."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from PIL import Image, ImageOps

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.images import Decoded
from minhwa_lib.features.checkpoints import Checkpoint, find_checkpoint
from minhwa_lib.features.encoders import ImageEncoder
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.text import TextEncoder

if TYPE_CHECKING:
    from torch import Tensor

CLIP = "hf-hub:timm/vit_base_patch16_clip_224.openai"
CLIP_B32 = "hf-hub:timm/vit_base_patch32_clip_224.openai"
OPENAI_MEAN = (0.48145466, 0.4578275, 0.40821073)
OPENAI_DEVIATION = (0.26862954, 0.26130258, 0.27577711)


def find_clip(name: str) -> Checkpoint:
    """Resolve `hf-hub:ORG/NAME`, or open_clip's `MODEL:TAG`, with an optional `@REVISION`."""
    model, at, revision = name.removeprefix("hf-hub:").partition("@")
    if ":" in model:
        from open_clip import get_pretrained_cfg

        model = get_pretrained_cfg(*model.split(":", 1)).get("hf_hub", "").strip("/")
    if not model:
        raise InputError(f"encoder {name!r} is not in open_clip.list_pretrained(); write MODEL:TAG or hf-hub:ORG/NAME")
    return find_checkpoint(model + at + revision, "open_clip_config.json", "open_clip_model.safetensors")


def _config(checkpoint: Checkpoint) -> dict[str, Any]:
    return json.loads((checkpoint.folder / "open_clip_config.json").read_bytes())


def _load(checkpoint: Checkpoint) -> Any:
    """The checkpoint's own config is used: it asks for QuickGELU where the weights need it."""
    import open_clip

    return open_clip.create_model(f"local-dir:{checkpoint.folder}")


@lru_cache(maxsize=2)
def _tokenizer(checkpoint: Checkpoint) -> Any:
    import open_clip
    from huggingface_hub import snapshot_download

    if "hf_tokenizer_name" in _config(checkpoint)["model_cfg"]["text_cfg"]:
        files = ["*token*", "*vocab*", "merges.txt", "*.model"]
        snapshot_download(checkpoint.repository, revision=checkpoint.revision, allow_patterns=files)
    return open_clip.get_tokenizer(f"local-dir:{checkpoint.folder}")


def _centre_crop(image: Image.Image, size: tuple[int, int], method: Image.Resampling) -> Image.Image:
    """torchvision's resize and centre crop, to the pixel, without resizing the part that is thrown away."""
    side = size[0]
    resized = np.array([int(side * length / min(image.size)) for length in image.size])
    corner = np.round((resized - side) / 2)
    scale = np.divide(image.size, resized)
    far_corner = np.minimum((corner + side) * scale, image.size)
    return image.resize(size, method, (*corner * scale, *far_corner))


@dataclass(frozen=True)
class ClipText(TextEncoder):
    checkpoint: Checkpoint

    @cached_property
    def causal(self) -> bool:
        """Whether this is CLIP's own text tower, with none of open_clip's variations."""
        config = _config(self.checkpoint)["model_cfg"]
        plain = {"context_length", "vocab_size", "width", "heads", "layers"}
        return set(config["text_cfg"]) <= plain and not config.get("custom_text")

    def load(self) -> Any:
        return _load(self.checkpoint)

    def tokenize(self, texts: list[str]) -> np.ndarray:
        return _tokenizer(self.checkpoint)(texts).numpy()

    def forward(self, network: Any, ids: Tensor) -> Tensor:
        import torch

        if not self.causal:
            return network.encode_text(ids)
        length = ids.shape[1]
        tokens = network.token_embedding(ids) + network.positional_embedding[:length]
        tokens = network.transformer(tokens, attn_mask=network.attn_mask[:length, :length])
        ends = tokens[torch.arange(ids.shape[0]), ids.argmax(1)]
        return network.ln_final(ends) @ network.text_projection


@dataclass(frozen=True)
class Clip(ImageEncoder):
    """It sees what its config says: for CLIP itself, the central square."""

    checkpoint: Checkpoint

    @classmethod
    def named(cls, name: str, runtime: Runtime) -> Self:
        return cls(runtime, find_clip(name))

    @property
    def name(self) -> str:
        return self.checkpoint.name

    @cached_property
    def size(self) -> tuple[int, int]:
        side = int(np.max(_config(self.checkpoint)["model_cfg"]["vision_cfg"]["image_size"]))
        return side, side

    @cached_property
    def _preprocessing(self) -> dict[str, Any]:
        usual = {"mean": OPENAI_MEAN, "std": OPENAI_DEVIATION, "resize_mode": "shortest", "interpolation": "bicubic"}
        return usual | _config(self.checkpoint).get("preprocess_cfg", {})

    @property
    def colours(self) -> tuple[Any, Any]:
        return self._preprocessing["mean"], self._preprocessing["std"]

    @cached_property
    def text(self) -> ClipText:
        return ClipText(self.runtime, self.checkpoint)

    def load(self) -> Any:
        return _load(self.checkpoint).visual

    def outputs(self, network: Any, pixels: Tensor) -> dict[str, Tensor]:
        return {"pooled": network(pixels)}

    def prepare(self, decoded: Decoded) -> np.ndarray:
        ways: dict[str, Any] = {"squash": Image.Image.resize, "shortest": _centre_crop, "longest": ImageOps.pad}
        resize = ways[self._preprocessing["resize_mode"]]
        method = Image.Resampling[self._preprocessing["interpolation"].upper()]
        return np.asarray(resize(decoded.image, self.size, method))


class ClipLayers(Clip):
    """Also gives the mean of each layer's patch tokens, which describes manner more than subject."""

    def outputs(self, network: Any, pixels: Tensor) -> dict[str, Tensor]:
        import torch

        found = network.forward_intermediates(pixels, output_fmt="NLC")
        layers = torch.stack(found["image_intermediates"], 1)
        return {"pooled": found["image_features"], "layer_mean": layers.mean(2)}
