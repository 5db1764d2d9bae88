"""Where the shipped files and the cache are."""

import hashlib
import os
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

LIBRARY = Path(__file__).parents[1]
# A wheel carries the book inside the package; a checkout keeps it beside the package.
SHIPPED = LIBRARY / "shipped" if (LIBRARY / "shipped").is_dir() else LIBRARY.parent
DATA = SHIPPED / "data_manifest"


def cache_folder() -> Path:
    return Path(os.environ.get("MINHWA_CACHE") or user_cache_path("minhwa", appauthor=False)).absolute()


@cache
def source_hash(*folders: Path) -> str:
    """A hash of the code and data under some folders."""
    digest = hashlib.sha256()
    for folder in folders:
        for file in sorted(folder.rglob("*")):
            name = file.relative_to(folder)
            if file.is_file() and not {"__pycache__", "shipped"} & set(name.parts):
                digest.update(name.as_posix().encode() + file.read_bytes())
    return digest.hexdigest()[:32]


def library_hash() -> str:
    return source_hash(LIBRARY, DATA)
