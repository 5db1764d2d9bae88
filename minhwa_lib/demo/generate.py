"""Write the demo corpus: pictures, crops, and the tables that describe them.

Five animal shapes are adapted from OpenMoji (https://openmoji.org), CC BY-SA 4.0. The rest are drawn by this package.
"""

import csv
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from PIL import Image

from minhwa_lib.corpus.generated import DemoOptions

from .canvas import Box
from .captions import caption_crop, caption_painting
from .crops import choose_crops
from .picture import Picture, paint, rephotograph
from .plan import PlannedWork, Stream, plan_works, random_stream
from .vocabulary import CAPTION_FIELDS, GENRES, LIST_SEPARATOR, SYMBOLS

Row = dict[str, str | int]

_BOX_COLUMNS = ("x", "y", "width", "height")
_PAINTING_COLUMNS = (
    *("id", "image", "genre", "theme", "era", "technique", "museum", "painter", "title", "objects", "motifs"),
    *(f"{field}_{language}" for field in CAPTION_FIELDS for language in ("en", "ko")),
    "duplicate_of",
)
_CROP_COLUMNS = ("id", "painting", "image", *_BOX_COLUMNS, "objects", "motifs", "caption_en", "caption_ko")
_SYMBOL_COLUMNS = ("painting", "object", *_BOX_COLUMNS)


def generate(folder: Path, options: DemoOptions) -> None:
    """Write ``images/``, ``crops/``, ``paintings.csv``, ``crops.csv`` and ``symbols.csv`` under a folder.

    The same options give the same bytes. ``paintings.csv`` is written last, so it marks a finished corpus.
    """
    for subfolder in ("images", "crops"):
        (folder / subfolder).mkdir(parents=True, exist_ok=True)
    works = plan_works(options)
    boxes, sizes = [], []
    for work in works:
        picture = _picture_of(work, works, options)
        image = Image.fromarray(picture.pixels)
        image.save(folder / _image_path(work.number), quality=88 if work.original is None else 72)
        boxes.append(picture.boxes)
        sizes.append(image.size)
    originals = sum(work.original is None for work in works)
    crops = _write_crops(folder, boxes[:originals], sizes[:originals], options)
    symbols: list[Row] = [
        {"painting": _identifier(number), "object": box.name, **_box_cells(box)}
        for number, painting_boxes in enumerate(boxes)
        for box in painting_boxes
    ]
    paintings = [_painting_row(work, boxes[work.number], sizes[work.number][1], options) for work in works]
    _write_table(folder / "crops.csv", _CROP_COLUMNS, crops)
    _write_table(folder / "symbols.csv", _SYMBOL_COLUMNS, symbols)
    _write_table(folder / "paintings.csv", _PAINTING_COLUMNS, paintings)


def _picture_of(work: PlannedWork, works: list[PlannedWork], options: DemoOptions) -> Picture:
    rng = random_stream(options, Stream.PICTURE, work.number)
    if work.original is None:
        return paint(work, rng)
    return rephotograph(_picture_of(works[work.original], works, options), rng)


def _identifier(number: int) -> str:
    return f"demo-{number + 1:04d}"


def _image_path(number: int) -> str:
    return f"images/{_identifier(number)}.jpg"


def _box_cells(box: Box) -> Row:
    return dict(zip(_BOX_COLUMNS, box[1:], strict=True))


def _inventory_cells(objects: Iterable[str]) -> Row:
    names = sorted(objects)
    motifs = sorted({SYMBOLS[name].motif for name in names})
    return {"objects": LIST_SEPARATOR.join(names), "motifs": LIST_SEPARATOR.join(motifs)}


def _painting_row(work: PlannedWork, boxes: list[Box], height: int, options: DemoOptions) -> Row:
    heights = {box.name: (box.y + box.height / 2) / height for box in boxes}
    captions = caption_painting(work, heights, options, random_stream(options, Stream.CAPTIONS, work.number))
    return {
        "id": _identifier(work.number),
        "image": _image_path(work.number),
        "genre": work.genre,
        "theme": GENRES[work.genre].theme,
        "era": work.era,
        "technique": work.technique,
        "museum": work.museum,
        "painter": work.painter,
        "title": f"{work.symbols[0].capitalize()} and {work.symbols[1]}",
        **_inventory_cells(work.symbols),
        **{f"{field}_en": text.en for field, text in captions.items()},
        **{f"{field}_ko": text.ko for field, text in captions.items()},
        "duplicate_of": "" if work.original is None else _identifier(work.original),
    }


def _write_crops(folder: Path, boxes: list[list[Box]], sizes: list[tuple[int, int]], options: DemoOptions) -> list[Row]:
    count = round(options.paintings * options.crops_per_painting)
    crops = choose_crops(boxes, sizes, count, random_stream(options, Stream.CROPS))
    rng = random_stream(options, Stream.CROP_CAPTIONS)
    rows: list[Row] = []
    for number, details in groupby(crops, key=lambda crop: crop.painting):
        with Image.open(folder / _image_path(number)) as image:
            for serial, (_, window, objects) in enumerate(details, start=1):
                identifier = f"{_identifier(number)}-{serial}"
                path = f"crops/{identifier}.jpg"
                detail = image.crop((window.x, window.y, window.x + window.width, window.y + window.height))
                detail.save(folder / path, quality=92)
                caption = caption_crop(window.name, options, rng)
                rows.append(
                    {"id": identifier, "painting": _identifier(number), "image": path}
                    | _box_cells(window)
                    | _inventory_cells(objects)
                    | {"caption_en": caption.en, "caption_ko": caption.ko}
                )
    return rows


def _write_table(path: Path, columns: tuple[str, ...], rows: list[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
