"""Finding pretrained weights, and downloading them once."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from minhwa_lib._util.errors import InputError

CLIP = "hf-hub:timm/vit_base_patch16_clip_224.openai"
CLIP_B32 = "hf-hub:timm/vit_base_patch32_clip_224.openai"
SIGLIP = "google/siglip2-base-patch16-224"


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    folder: Path

    @property
    def revision(self) -> str:
        return self.folder.name

    @property
    def is_siglip(self) -> bool:
        return self.repository == SIGLIP

    @property
    def name(self) -> str:
        """A name that `find_checkpoint` resolves to exactly these weights."""
        return f"{self.repository}@{self.revision}"

    def open_clip_config(self) -> dict[str, Any]:
        return json.loads((self.folder / "open_clip_config.json").read_bytes())


def _repository(name: str) -> str:
    if ":" not in name:
        return name
    from open_clip import get_pretrained_cfg

    repository = get_pretrained_cfg(*name.split(":", 1)).get("hf_hub", "").strip("/")
    if not repository:
        raise InputError(f"encoder {name!r} is not in open_clip.list_pretrained(); write MODEL:TAG or hf-hub:ORG/NAME")
    return repository


@cache
def find_checkpoint(name: str) -> Checkpoint:
    """Resolve `hf-hub:ORG/NAME`, or open_clip's `MODEL:TAG`, with an optional `@REVISION`.

    Weights that are already on disk are used without asking the hub.
    """
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import HfHubHTTPError

    model, _, revision = name.removeprefix("hf-hub:").partition("@")
    repository = _repository(model)
    files = ["config.json", "tokenizer.json", "model.safetensors"]
    if repository != SIGLIP:
        files = ["open_clip_config.json", "open_clip_model.safetensors"]
    try:
        for file in files:
            cached = try_to_load_from_cache(repository, file, revision=revision or None)
            path = cached if isinstance(cached, str) else hf_hub_download(repository, file, revision=revision or None)
    except (OSError, ValueError, HfHubHTTPError) as error:
        raise InputError(f"encoder {name!r}: cannot download {file}: {str(error).splitlines()[0]}") from None
    return Checkpoint(repository, Path(path).parent)
