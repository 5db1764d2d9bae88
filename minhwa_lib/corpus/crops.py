"""Reading the table of crops."""

from collections import Counter
from pathlib import Path

import pandas as pd

from minhwa_lib.corpus.cells import known, spelling_key
from minhwa_lib.corpus.coco import read_coco
from minhwa_lib.corpus.columns import Columns, Reading
from minhwa_lib.corpus.images import Picture
from minhwa_lib.corpus.manifest import Crops, is_coco
from minhwa_lib.corpus.privacy import public_names


def no_crops() -> dict[str, pd.DataFrame]:
    crops = pd.DataFrame(columns=["id", "painting", "picture", "box"])
    return {"crops": crops, "crop_targets": pd.DataFrame(), "crop_captions": pd.DataFrame()}


def _ids(columns: Columns, section: Crops, paintings: pd.Series) -> pd.Series:
    if section.id:
        ids = columns.text("crops.id", section.id)
        if columns.has(section.id):
            columns.require_unique(ids, "give each crop its own, or remove `id` from `crops` to have them numbered")
        return ids
    counts: Counter[str] = Counter()
    names = []
    for painting in paintings:
        counts[painting] += 1
        names.append(f"{painting} crop {counts[painting]}")
    return pd.Series(names, paintings.index, dtype=str)


def _loose(painting: str) -> str:
    return spelling_key(painting).removesuffix(".0").lstrip("0")


def _open_crops(reading: Reading, section: Crops, files: dict[str, Path]) -> Columns:
    if is_coco(section.catalogue):
        file = reading.finder.path(section.catalogue)
        return Columns(reading, file, read_coco(file, files, reading), "annotation")
    wanted = [section.painting, *(section.box or ()), *(terms.column for terms in section.targets.values())]
    return reading.open_table(section.catalogue, [*wanted, section.id, section.image])


def read_crops(reading: Reading, paintings: pd.DataFrame | None) -> dict[str, pd.DataFrame]:
    """The crop tables of a `Corpus`. `paintings` is None if the catalogue's ids could not be read."""
    section = reading.manifest.crops
    if section is None:
        return no_crops()
    files = {} if paintings is None else {row.id: row.picture.file for row in paintings.itertuples()}
    columns = _open_crops(reading, section, files)
    parents = columns.painting_ids("crops.painting", section.painting)
    images = columns.typed("crops.image", section.image, known)
    boxes = columns.boxes("crops.box", section.box)
    checkable = paintings is not None and columns.has(section.painting, section.image)
    alike = {_loose(painting): painting for painting in files}
    pictures = {}
    for row, parent, image in zip(columns.table.index, parents, images, strict=True):
        if checkable and parent not in files and not (image and parent and section.absent_paintings == "keep"):
            fix = "correct the id or remove the crop" + ", or set `absent_paintings: keep`" * bool(image and parent)
            fix = f"did you mean {alike[_loose(parent)]!r}?" if _loose(parent) in alike else fix
            columns.report(row, f"painting {parent!r} is not in the catalogue; {fix}")
        if checkable and not image and row not in boxes:
            columns.report(row, "the crop has neither a box nor an image; give one, or delete the row")
        if image:
            pictures[row] = Picture(columns.image(row, image))
        elif parent in files:
            pictures[row] = Picture(files[parent], boxes.get(row))
    absent = public_names([*files, *parents])
    parents = parents.map(lambda parent: absent.get(parent, parent))
    crops = pd.DataFrame({"id": _ids(columns, section, parents), "painting": parents})
    crops["picture"] = pd.Series(pictures, dtype=object)
    crops["box"] = pd.Series([boxes.get(row) for row in crops.index], crops.index, dtype=object)
    tables = {
        "crops": crops,
        "crop_targets": columns.terms("crops.targets", section.targets),
        "crop_captions": columns.captions("crops.captions", section.captions),
    }
    return {name: table.loc[list(pictures)].reset_index(drop=True) for name, table in tables.items()}
