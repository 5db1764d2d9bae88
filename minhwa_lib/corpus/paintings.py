"""Reading the catalogue, or a tree of folders, into one row per image."""

import re
from pathlib import Path

import pandas as pd

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.cells import is_yes, known, one_spelling, plain_text, tidy, web_link
from minhwa_lib.corpus.columns import Columns
from minhwa_lib.corpus.finding import Finder, is_image, list_images, match_accessions
from minhwa_lib.corpus.images import Picture
from minhwa_lib.corpus.manifest import Manifest
from minhwa_lib.corpus.tables import read_table


def _folder_table(folder: Path, root: Path, label: str) -> pd.DataFrame:
    files = list_images(folder)
    if not files:
        raise InputError(f"{folder}: no images here; `folders` names a folder, relative to the manifest")
    names = [tidy(file.relative_to(folder).as_posix()) for file in files]
    images = [(file.relative_to(root) if file.is_relative_to(root) else file).as_posix() for file in files]
    table = pd.DataFrame({"id": names, "image": images}, range(1, len(files) + 1))
    return table.assign(**{label: [name.split("/")[0] if "/" in name else "" for name in names]}) if label else table


def open_catalogue(path: Path, manifest: Manifest, finder: Finder, problems: list[str]) -> Columns:
    file = finder.path(manifest.catalogue or manifest.folders or "")
    if manifest.folders:
        return Columns(path, file, _folder_table(file, finder.root, next(iter(manifest.labels), "")), problems, "file")
    wanted = [*filter(None, (manifest.id, manifest.image, manifest.source)), *manifest.labels]
    table = read_table(file, manifest.encoding, wanted, manifest.separator)
    if table.empty:
        raise InputError(f"{file}: no rows below the header; add one row per painting")
    return Columns(path, file, table, problems)


def id_column(manifest: Manifest) -> str:
    return manifest.id or ("id" if manifest.folders else manifest.image or "")


def split_names(cell: str, separator: str, finder: Finder) -> list[str]:
    """The file names in a cell, which may list several images of one work."""
    parts = [part.strip() for part in re.split(rf"{re.escape(separator)}|[;|\r\n]", cell) if part.strip()]
    if len(parts) > 1 and all(map(is_image, parts)) and not finder.candidates(cell):
        return list(dict.fromkeys(parts))
    return [cell] if cell else []


def _files(columns: Columns, manifest: Manifest, finder: Finder) -> list[list[Path]]:
    if manifest.folders:
        return [[finder.root / image] for image in columns.table["image"]]
    cells = columns.text("image", manifest.image, known)
    scans = match_accessions((cell for cell in cells if not is_image(cell)), finder.images)
    return [
        scans.get(cell) or [columns.image(row, name, finder) for name in split_names(cell, manifest.separator, finder)]
        for row, cell in zip(columns.table.index, cells, strict=True)
    ]


def _ids(columns: Columns, manifest: Manifest) -> pd.Series:
    column = id_column(manifest)
    if not manifest.id and not columns.has(column):  # already reported under `image`
        return columns.text("id", None)
    ids = columns.text("id", column)
    if not manifest.id:
        ids = ids.where(ids.map(known) != "", "row " + ids.index.astype(str))
    if columns.has(column):
        several = f", or write `group: {column}` in place of `id` if they are images of one work"
        columns.require_unique(ids, "give each row its own" + several * (column != manifest.image))
    return ids


def read_paintings(columns: Columns, manifest: Manifest, finder: Finder) -> tuple[dict[str, pd.DataFrame], list[int]]:
    """The painting tables of a `Corpus`, and the positions of the rows that name no image."""
    rights = manifest.redistributable
    works = pd.DataFrame({"id": _ids(columns, manifest)})
    for key in ("source", "artist", "group"):
        works[key] = one_spelling(columns.text(key, getattr(manifest, key)))
    works["link"] = columns.text("link", manifest.link, web_link)
    works["name"] = columns.text("name", manifest.name or ("title" if columns.has("title") else None), plain_text)
    works["fold"] = -1
    works["redistributable"] = (
        rights if isinstance(rights, bool) else columns.text("redistributable", rights).map(is_yes)
    )
    labels = {
        name: one_spelling(columns.text(f"labels.{name}", name), label.order) for name, label in manifest.labels.items()
    }
    tables = {
        "paintings": works,
        "labels": pd.DataFrame(labels, works.index),
        "captions": columns.captions("captions", manifest.captions),
        "inventory": columns.terms("inventory", manifest.inventory),
        "catalogue": columns.table,
    }
    boxes = columns.boxes("subject_box", manifest.subject_box)
    rows, ids, groups, imageless = [], [], [], []
    pictures: list[Picture] = []
    for row, work, group, files in zip(
        works.index, works["id"], works["group"], _files(columns, manifest, finder), strict=True
    ):
        for view, file in enumerate(files or [finder.root], 1):
            if not files:
                imageless.append(len(pictures))
            rows.append(row)
            ids.append(work if view == 1 else f"{work} (image {view})")
            groups.append(group or (f"images of {work}" if len(files) > 1 else ""))
            pictures.append(Picture(file, boxes.get(row) if view == 1 else None))
    tables = {name: table.loc[rows].reset_index(drop=True) for name, table in tables.items()}
    tables["paintings"] = tables["paintings"].assign(id=ids, group=groups, picture=pictures)
    return tables, imageless
