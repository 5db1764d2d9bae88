"""Looking through a folder for images, a catalogue and boxes."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import write_text
from minhwa_lib.corpus.cells import known, tidy
from minhwa_lib.corpus.coco import looks_like_coco
from minhwa_lib.corpus.delimited import HEADER_WITHIN_ROWS
from minhwa_lib.corpus.finding import Finder, list_files, match_accessions, passed_over
from minhwa_lib.corpus.images import is_image
from minhwa_lib.corpus.paintings import split_names
from minhwa_lib.corpus.settings import inline
from minhwa_lib.corpus.tables import TABLE_SUFFIXES, read_table
from minhwa_lib.ingest.drafting.aihub import draft_aihub, find_aihub_files
from minhwa_lib.ingest.drafting.guess import Guesses, guess_columns, guess_crops
from minhwa_lib.ingest.drafting.writing import MANIFEST_NAME, Draft, manifest_text, require_new

_PREFACE = "Drafted by `minhwa init`: every line is a guess. Paths are relative to this file."
# Tables that can only be converted. Passing over one in silence would lose the user's labels.
_OTHER_TABLES = {".numbers", ".cell"}


@dataclass(frozen=True)
class _Match:
    """The images that each row finds through one column."""

    file: Path
    table: pd.DataFrame
    column: str
    images: list[list[Path]]

    @property
    def score(self) -> tuple[int, bool]:
        """Distinct images found; then file names beat accession numbers."""
        return len({files[0] for files in self.images if files}), any(map(is_image, self.table[self.column].map(tidy)))


def _match(file: Path, table: pd.DataFrame, column: str, finder: Finder) -> _Match:
    cells = [known(tidy(cell)) for cell in table[column]]
    scans = match_accessions((cell for cell in cells if not is_image(cell) and len(cell) < 100), finder.images)

    def named(cell: str) -> list[Path]:
        return [found for name in split_names(cell, ";", finder) for found in finder.candidates(name)]

    return _Match(file, table, column, [named(cell) if is_image(cell) else scans.get(cell, []) for cell in cells])


def _relative(path: Path, folder: Path) -> str:
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def _common_folder(images: list[Path]) -> Path:
    return Path(os.path.commonpath([image.parent for image in images]))


def _listing(heading: str, names: list[str]) -> list[str]:
    return [f"{heading} ({len(names):,}):", *(f"  {name}" for name in names)] if names else []


def _from_catalogue(best: _Match, folder: Path, images: list[Path]) -> tuple[Guesses, list[str]]:
    guesses = guess_columns(best.table, best.column)
    used = {file for files in best.images for file in files}
    guesses.keys |= {"catalogue": _relative(best.file, folder), "image": best.column}
    cells = best.table[best.column].map(tidy)
    # The folder is only needed if some cell is not already the file's path.
    if any(files and files != [folder / cell] for cell, files in zip(cells, best.images, strict=True)):
        common = _common_folder([file for file in used if file.is_relative_to(folder)] or images)
        guesses.keys["image_folder"] = _relative(common, folder)
    lonely = [f"row {row}: {cell}" for (row, cell), files in zip(cells.items(), best.images, strict=True) if not files]
    return guesses, [
        f"{len(cells) - len(lonely):,} of {len(cells):,} rows have an image.",
        *_listing("Rows with no image", lonely),
        *_listing("Images with no row", [_relative(image, folder) for image in images if image not in used]),
    ]


def _from_folders(folder: Path, images: list[Path]) -> Guesses:
    common = _common_folder(images)
    guesses = Guesses({"folders": _relative(common, folder)})
    if any(image.parent != common for image in images):
        guesses.keys["labels"] = {"genre": {"kind": "content"}}
        guesses.advice.append(
            "Each sub-folder is taken as a genre. For painters, write `labels: {artist: {kind: style}}` and add "
            "`artist: artist`."
        )
    guesses.advice.append("With a catalogue of labels, captions and sources, more chapters can run.")
    return guesses


def _read_tables(files: list[Path], encoding: str) -> tuple[dict[Path, pd.DataFrame], list[str]]:
    tables, unread = {}, []
    for file in files:
        try:
            tables[file] = read_table(file, encoding)
        except InputError as error:
            unread += str(error).splitlines()
    return tables, unread


def _find_crops(folder: Path, files: list[Path], tables: dict[Path, pd.DataFrame]) -> dict[str, Any] | None:
    for file, table in tables.items():
        if keys := guess_crops(table):
            return {"catalogue": _relative(file, folder), **keys}
    return next(({"catalogue": _relative(file, folder)} for file in files if looks_like_coco(file)), None)


def _no_images(folder: Path, files: list[Path]) -> str:
    if others := passed_over(files):
        return f"{folder}: no images here that can be read; save files such as {others[0].name!r} as TIFF or JPEG"
    return f"{folder}: no images here; unpack any archives, or name the folder that holds the scans"


def draft_manifest(
    folder: Path, *, catalogue: Path | None = None, encoding: str = "utf-8", overview: bool = False
) -> Draft:
    """Write `manifest.yml` into a folder, and say what was guessed and what was left over."""
    folder = folder.resolve()
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder; name the folder that holds the images and their catalogue")
    require_new(folder / MANIFEST_NAME)
    files = list_files(folder)
    if not catalogue and (download := find_aihub_files(files)):
        return draft_aihub(folder, download, overview=overview)
    finder = Finder(folder, ".")
    has_archives = any(file.suffix.lower() == ".zip" for file in files)  # a catalogue's paths may lead into them
    if not finder.images and not has_archives:
        raise InputError(_no_images(folder, files))
    # A .txt file is more often a note than a table, so it counts only when named.
    found = [file for file in files if file.suffix.lower() in (TABLE_SUFFIXES | _OTHER_TABLES) - {".txt"}]
    if catalogue:
        catalogue = catalogue.resolve() if catalogue.exists() else folder / catalogue
    tables, unread = _read_tables(list(dict.fromkeys([catalogue, *found] if catalogue else found)), encoding)
    offered = [file for file, table in tables.items() if (file == catalogue if catalogue else not guess_crops(table))]
    matches = [_match(file, tables[file], column, finder) for file in offered for column in tables[file]]
    best = max(matches, key=lambda match: match.score, default=None)
    if best and best.score[0]:
        guesses, leftovers = _from_catalogue(best, folder, finder.images)
    elif not finder.images:
        raise InputError("\n".join([*unread, _no_images(folder, files)]))
    elif unread or offered:
        example = f"such as {finder.images[0].name!r}; add a column of file names"
        example += f", and keep the column names within the first {HEADER_WITHIN_ROWS} rows"
        unmatched = [f"{file}: no column matches the images' names, {example}" for file in offered]
        raise InputError("\n".join(unread + unmatched))
    else:
        guesses, leftovers = _from_folders(folder, finder.images), [f"{len(finder.images):,} images, no catalogue."]
    keys = guesses.keys
    if crops := _find_crops(folder, files, tables):
        keys["crops"] = crops
    if encoding != "utf-8":
        keys["encoding"] = encoding
    text = manifest_text({"title": tidy(folder.name), **keys, "redistributable": False}, [_PREFACE, *guesses.advice])
    write_text(folder / MANIFEST_NAME, text)
    other_tables = [_relative(file, folder) for file in offered if best and file != best.file]
    notes = [
        *leftovers,
        *_listing("Tables not used; choose another with --catalogue", other_tables + unread),
        *_listing("Passed over; save them as TIFF or JPEG", [_relative(file, folder) for file in passed_over(files)]),
        "Guessed:",
        *(f"  {key}: {inline(value)}" for key, value in keys.items()),
        *guesses.advice,
    ]
    return Draft(folder / MANIFEST_NAME, notes)
