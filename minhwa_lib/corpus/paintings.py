"""Reading the catalogue, or a tree of folders, into one row per image."""

import re
from pathlib import Path

import pandas as pd

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.cells import UNCALCULATED, is_yes, known, one_spelling, plain_text, tidy, web_link
from minhwa_lib.corpus.columns import Columns, Reading
from minhwa_lib.corpus.finding import Finder, list_images, match_accessions
from minhwa_lib.corpus.images import Picture, is_image
from minhwa_lib.corpus.manifest import Manifest
from minhwa_lib.corpus.painters import one_painter_spelling
from minhwa_lib.corpus.privacy import is_outside_path, public_names


def _folder_table(folder: Path, root: Path, label: str) -> pd.DataFrame:
    files = list_images(folder)
    if not files:
        raise InputError(f"{folder}: no images here; `folders` names a folder, relative to the manifest")
    names = [tidy(file.relative_to(folder).as_posix()) for file in files]
    images = [(file.relative_to(root) if file.is_relative_to(root) else file).as_posix() for file in files]
    table = pd.DataFrame({"id": names, "image": images}, range(1, len(files) + 1))
    return table.assign(**{label: [name.split("/")[0] if "/" in name else "" for name in names]}) if label else table


def wanted_columns(manifest: Manifest) -> set[str]:
    """The names by which the catalogue's header is found."""
    wanted = [manifest.id, manifest.image, manifest.name, manifest.source, manifest.artist, manifest.group]
    wanted += manifest.labels
    wanted += [caption.column for caption in manifest.captions]
    wanted += [terms.column for terms in manifest.inventory.values()]
    return set(filter(None, wanted))


def open_catalogue(reading: Reading) -> Columns:
    manifest, finder = reading.manifest, reading.finder
    if manifest.folders:
        folder = finder.path(manifest.folders)
        return Columns(reading, folder, _folder_table(folder, finder.root, next(iter(manifest.labels), "")), "file")
    columns = reading.open_table(manifest.catalogue or "", wanted_columns(manifest))
    if columns.table.empty:
        raise InputError(f"{columns.file}: no rows below the header; add one row per painting")
    return columns


def id_column(manifest: Manifest) -> str:
    return manifest.id or ("id" if manifest.folders else manifest.image or "")


def split_names(cell: str, separator: str, finder: Finder) -> list[str]:
    """The file names in a cell, which may list several images of one work."""
    parts = [part.strip() for part in re.split(rf"{re.escape(separator)}|[;|\r\n]", cell) if part.strip()]
    if len(parts) > 1 and all(map(is_image, parts)) and not finder.candidates(cell):
        return list(dict.fromkeys(parts))
    return [cell] if cell else []


def _files(columns: Columns) -> list[list[Path]]:
    manifest, finder = columns.reading.manifest, columns.reading.finder
    if manifest.folders:
        return [[finder.root / image] for image in columns.table["image"]]
    cells = columns.typed("image", manifest.image, known)
    scans = match_accessions((cell for cell in cells if not is_image(cell)), finder.images)
    return [
        scans.get(cell) or [columns.image(row, name) for name in split_names(cell, manifest.separator, finder)]
        for row, cell in zip(columns.table.index, cells, strict=True)
    ]


def _typed_ids(columns: Columns) -> pd.Series:
    manifest = columns.reading.manifest
    column = id_column(manifest)
    if not manifest.id and not columns.has(column):  # already reported under `image`
        return columns.typed("id", None)
    ids = columns.typed("id", column)
    if not manifest.id:
        ids = ids.where(ids.map(known) != "", "row " + ids.index.astype(str))
    if columns.has(column):
        several = f", or write `group: {column}` in place of `id` if they are images of one work"
        columns.require_unique(ids, "give each row its own" + several * (column != manifest.image))
    return ids


def _ids(columns: Columns, files: list[list[Path]]) -> pd.Series:
    """Each row's id. One that is a path from outside the collection becomes its file's place inside."""
    reading = columns.reading
    ids, images = _typed_ids(columns), columns.typed("image", reading.manifest.image)
    places = {
        typed: reading.finder.place(found[0])
        for typed, image, found in zip(ids, images, files, strict=True)
        if found and typed == image and is_outside_path(typed, names_file=True)
    }
    reading.renamed.update(public_names(ids, places))
    return ids.map(lambda typed: reading.renamed.get(typed, typed))


def _label(columns: Columns, name: str) -> pd.Series:
    manifest = columns.reading.manifest
    cells, label = columns.text(f"labels.{name}", name), manifest.labels[name]
    if name == manifest.artist and not label.order:
        return one_painter_spelling(cells)
    return one_spelling(cells, label.order, [*label.order, *label.aliases])


def read_paintings(columns: Columns) -> tuple[dict[str, pd.DataFrame], list[int]]:
    """The painting tables of a `Corpus`, and the positions of the rows that name no image."""
    manifest = columns.reading.manifest
    rights = manifest.redistributable
    files_of_rows = _files(columns)
    works = pd.DataFrame({"id": _ids(columns, files_of_rows)})
    works["source"] = one_spelling(columns.text("source", manifest.source))
    works["artist"] = one_painter_spelling(columns.text("artist", manifest.artist))
    works["group"] = one_spelling(columns.text("group", manifest.group))
    works["link"] = columns.text("link", manifest.link, web_link)
    works["name"] = columns.text("name", manifest.name or ("title" if columns.has("title") else None), plain_text)
    works["fold"] = -1
    works["redistributable"] = (
        rights if isinstance(rights, bool) else columns.text("redistributable", rights).map(is_yes)
    )
    labels = {name: _label(columns, name) for name in manifest.labels}
    tables = {
        "paintings": works,
        "labels": pd.DataFrame(labels, works.index),
        "captions": columns.captions("captions", manifest.captions),
        "inventory": columns.terms("inventory", manifest.inventory),
        "catalogue": columns.table.replace(UNCALCULATED, ""),
        "origins": pd.DataFrame({"line": works.index}, works.index),
    }
    boxes = columns.boxes("subject_box", manifest.subject_box)
    rows, ids, groups, imageless = [], [], [], []
    pictures: list[Picture] = []
    for row, work, group, files in zip(works.index, works["id"], works["group"], files_of_rows, strict=True):
        for view, file in enumerate(files or [columns.reading.finder.root], 1):
            if not files:
                imageless.append(len(pictures))
            rows.append(row)
            ids.append(work if view == 1 else f"{work} (image {view})")
            groups.append(group or (f"images of {work}" if len(files) > 1 else ""))
            pictures.append(Picture(file, boxes.get(row) if view == 1 else None))
    tables = {name: table.loc[rows].reset_index(drop=True) for name, table in tables.items()}
    tables["paintings"] = tables["paintings"].assign(id=ids, group=groups, picture=pictures)
    tables["origins"]["picture"] = pictures
    return tables, imageless
