"""Finding pretrained weights, and downloading them once."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from minhwa_lib._util.errors import InputError


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    revision: str
    folder: Path = field(compare=False)

    @property
    def name(self) -> str:
        """A name that `find_checkpoint` resolves to exactly these weights."""
        return f"{self.repository}@{self.revision}"


@cache
def find_checkpoint(name: str, *files: str) -> Checkpoint:
    """Resolve `ORG/NAME` on the Hugging Face hub, with an optional `@REVISION`, and fetch some of its files.

    Files that are already on disk are used without asking the hub.
    """
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import HfHubHTTPError

    repository, _, revision = name.removeprefix("hf-hub:").partition("@")
    try:
        for file in files:
            cached = try_to_load_from_cache(repository, file, revision=revision or None)
            path = cached if isinstance(cached, str) else hf_hub_download(repository, file, revision=revision or None)
    except (OSError, ValueError, HfHubHTTPError) as error:
        raise InputError(f"encoder {name!r}: cannot download {file}: {str(error).splitlines()[0]}") from None
    folder = Path(path).parent
    return Checkpoint(repository, folder.name, folder)
