"""Reading boxes from a COCO annotation file."""

import json
from collections import defaultdict
from pathlib import Path, PureWindowsPath
from typing import Annotated

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.finding import name_key
from minhwa_lib.corpus.images import ImageError, read_size
from minhwa_lib.corpus.manifest import is_coco

_SHAPE_TOLERANCE = 0.02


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


def _scale(image: _Image, file: Path) -> tuple[float, float]:
    """From the copy that was annotated to the scan."""
    try:
        width, height = read_size(file)
    except ImageError:  # listed later, with the other unreadable images
        return 1, 1
    return (width / image.width, height / image.height) if image.width and image.height else (1, 1)


def read_coco(path: Path, files: dict[str, Path], problems: list[str]) -> pd.DataFrame:
    """A table of crops, indexed by each annotation's position from 1. `files` gives each painting's image."""
    coco = _read(path)
    owners = defaultdict(list)
    for painting, file in files.items():
        for tail in {*_tails(str(file)), (name_key(painting),)}:
            owners[tail].append(painting)
    annotated = {annotation.image_id for annotation in coco.annotations}
    placed = {}
    for image in (image for image in coco.images if image.id in annotated):
        found = next((owners[tail] for tail in _tails(image.file_name) if tail in owners), [])
        across, down = _scale(image, files[found[0]]) if found else (1, 1)
        if len(found) > 1:
            problems.append(f"{path}: {image.file_name!r} could be {found[0]!r} or {found[1]!r}; write its folder too")
        elif abs(across - down) > _SHAPE_TOLERANCE * abs(across):
            problems.append(
                f"{path}: {image.file_name!r} was annotated at {image.width:g} x {image.height:g}, which is not the "
                "shape of the upright scan; annotate the same image that the catalogue names"
            )
        placed[image.id] = found[0] if found else image.file_name, (across, down, across, down)
    categories = {category.id: category.name for category in coco.categories}
    rows = {}
    for position, annotation in enumerate(coco.annotations, 1):
        if annotation.image_id not in placed or annotation.category_id not in categories:
            problems.append(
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
