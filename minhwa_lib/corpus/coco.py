"""Reading boxes from a COCO annotation file."""

import json
import re
from collections import defaultdict
from pathlib import Path, PureWindowsPath
from typing import Annotated
from urllib.parse import unquote

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.cells import sample
from minhwa_lib.corpus.columns import Reading
from minhwa_lib.corpus.finding import name_key
from minhwa_lib.corpus.images import ImageError, read_size
from minhwa_lib.corpus.manifest import is_coco

_SHAPE_TOLERANCE = 0.02
# How annotation tools rename an upload: a.jpg becomes cb0618f6-a.jpg, or a_jpg.rf.<hash>.jpg.
_LABEL_STUDIO = re.compile(r"^[0-9a-f]{8}(?:-|__)")
_ROBOFLOW = re.compile(r"(?:[_-](?:jpe?g|png|tiff?|webp|bmp))?\.rf\.[0-9a-z]{16,}$", re.I)


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Image(_Record):
    id: str
    file_name: str
    width: float | None = None
    height: float | None = None


class _Category(_Record):
    id: str
    name: str


class _Annotation(_Record):
    image_id: str
    category_id: str
    bbox: Annotated[list[float], Field(min_length=4, max_length=4)]


class _Coco(_Record):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def _read(path: Path) -> _Coco:
    try:
        return _Coco.model_validate(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; paths are relative to the manifest") from None
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc'])) or 'top level'}: {each['msg']}" for each in error.errors())
        raise InputError("\n".join(f"{path}: {each}; export it as COCO with boxes" for each in problems)) from None
    except ValueError as error:
        raise InputError(f"{path}: not UTF-8 JSON ({error}); export it again as COCO") from None


def _tails(path: str) -> list[tuple[str, ...]]:
    """The endings of a path, longest first: the annotation tool saw the images under another folder."""
    parts = tuple(map(name_key, PureWindowsPath(path).parts))
    return [*(parts[cut:] for cut in range(len(parts))), (name_key(PureWindowsPath(path).stem),)]


def _unpunctuated(stem: str) -> tuple[str, ...]:
    """A key for a name whose spaces and punctuation a tool has replaced. It can equal no ending of a path."""
    return "", *re.findall(r"[^\W_]+", name_key(stem))


def _keys(file_name: str) -> list[tuple[str, ...]]:
    """What to look an annotated image up by, surest first."""
    address = unquote(file_name).split("?d=")[-1]  # Label Studio serves local files as .../?d=scans/a.jpg
    stem = _ROBOFLOW.sub("", PureWindowsPath(address).stem)
    stems = [stem, _LABEL_STUDIO.sub("", stem)]
    return [*_tails(file_name), *_tails(address), *((name_key(stem),) for stem in stems), *map(_unpunctuated, stems)]


def _scale(image: _Image, file: Path) -> tuple[float, float]:
    """From the copy that was annotated to the scan."""
    try:
        width, height = read_size(file)
    except ImageError:  # listed later, with the other unreadable images
        return 1, 1
    return (width / image.width, height / image.height) if image.width and image.height else (1, 1)


def _place(
    path: Path, images: list[_Image], files: dict[str, Path], reading: Reading
) -> dict[str, tuple[str, tuple[float, ...]]]:
    """For each image's id, its painting and what to multiply a box by."""
    owners = defaultdict(list)
    for painting, file in files.items():
        for key in {*_tails(str(file)), (name_key(painting),), _unpunctuated(file.stem)}:
            owners[key].append(painting)
    placed: dict[str, tuple[str, tuple[float, ...]]] = {}
    exported, stretched = set(), []
    for image in images:
        found = next((owners[key] for key in _keys(image.file_name) if key in owners), [])
        painting = found[0] if found else image.file_name
        across, down = _scale(image, files[painting]) if found else (1, 1)
        placed[image.id] = painting, (across, down, across, down)
        reshaped = abs(across - down) > _SHAPE_TOLERANCE * abs(across)
        problem = ""
        if len(found) > 1:
            problem = f"could be {found[0]!r} or {found[1]!r}; write its folder too"
        elif _ROBOFLOW.search(PureWindowsPath(image.file_name).stem):
            if painting in exported:
                problem = f"is a second copy of {painting!r}, perhaps flipped or cut; export without augmentation"
            exported.add(painting)
            if reshaped:
                stretched.append(painting)
        elif reshaped:
            problem = (
                f"was annotated at {image.width:g} x {image.height:g}, which is not the shape of the upright scan; "
                "annotate the same image that the catalogue names"
            )
        if problem:
            reading.problems.append(f"{path}: {image.file_name!r} {problem}")
    if stretched:
        reading.notes.append(
            f"{path.name}: Roboflow changed the shape of {sample(stretched)}, which is taken as its default, Stretch; "
            "if you chose Fit or Fill, export again without resizing"
        )
    return placed


def read_coco(path: Path, files: dict[str, Path], reading: Reading) -> pd.DataFrame:
    """A table of crops, indexed by each annotation's position from 1. `files` gives each painting's image."""
    coco = _read(path)
    annotated = {annotation.image_id for annotation in coco.annotations}
    placed = _place(path, [image for image in coco.images if image.id in annotated], files, reading)
    categories = {category.id: category.name for category in coco.categories}
    rows = {}
    for position, annotation in enumerate(coco.annotations, 1):
        if annotation.image_id not in placed or annotation.category_id not in categories:
            reading.problems.append(
                f"{path}: annotation {position}: its image_id or category_id is not listed; export it again"
            )
            continue
        painting, scales = placed[annotation.image_id]
        box = (str(value * scale) for value, scale in zip(annotation.bbox, scales, strict=True))
        rows[position] = [painting, categories[annotation.category_id], *box]
    columns = ["painting", "category", "x", "y", "width", "height"]
    return pd.DataFrame(list(rows.values()), list(rows), columns, dtype=str)


def looks_like_coco(path: Path) -> bool:
    try:
        return is_coco(path.name) and bool(_read(path).annotations)
    except InputError:
        return False
