"""Writing a drafted manifest, with comments, and never over a user's file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.settings import inline

MANIFEST_NAME = "manifest.yml"
# For each key in order: what it means, and an example that is shown commented out if the key is not set.
_KEYS: dict[str, tuple[str, Any]] = {
    "title": ("", None),
    "credit": ("printed in the book", "Images and records by the museum"),
    "catalogue": ("one row per painting", None),
    "folders": ("one sub-folder per class of the first label", None),
    "encoding": ("", None),
    "image": ("the column of file names or accession numbers", None),
    "image_folder": ("where to look for them", None),
    "id": ("a column that is different in every row", "accession number"),
    "name": ("shown under pictures", "title"),
    "source": ("the museum or, within one museum, the donor or scan batch", "donor"),
    "artist": ("", "painter"),
    "link": ("the work's web page", "url"),
    "group": ("panels of one screen share a value, and so a fold", "screen"),
    "labels": ("the first is the target; content is what is shown, style is how", {"genre": {"kind": "content"}}),
    "captions": ("columns of text", ["title", "description"]),
    "inventory": ("a column that lists the objects in each painting", {"objects": "keywords"}),
    "separator": ("between the items of a list", None),
    "crops": ("boxes around objects: a table, or a COCO file", {"catalogue": "boxes.json"}),
    "redistributable": ("true, or a yes/no column, if the images may be published", None),
}


@dataclass(frozen=True)
class Draft:
    manifest: Path
    notes: list[str]


def require_new(*paths: Path) -> None:
    if taken := [path for path in paths if path.exists() or path.is_symlink()]:
        raise InputError("\n".join(f"{path}: already exists; rename or delete it to draft a new one" for path in taken))


def _entry(key: str, value: Any, comment: str) -> list[str]:
    comment = f"  # {comment}" if comment else ""
    if not isinstance(value, dict):
        return [f"{key}: {inline(value)}{comment}"]
    return [f"{key}:{comment}", *(f"  {inline(name)}: {inline(item)}" for name, item in value.items())]


def manifest_text(keys: dict[str, Any], preface: list[str]) -> str:
    lines = [f"# {' '.join(line.split())}" for line in preface]
    for key, (comment, example) in _KEYS.items():
        if key in keys:
            lines += _entry(key, keys[key], comment)
        elif example and ("catalogue" in keys or key == "credit"):
            lines += [f"# {line}" for line in _entry(key, example, comment)]
    return "\n".join(lines) + "\n"
