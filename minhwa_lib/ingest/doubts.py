"""What was read without an error, and yet may not be what the user meant."""

import re
from collections.abc import Iterator
from pathlib import Path

from minhwa_lib.corpus.cells import NONE_WORDS, sample, spelling_key
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.finding import Finder, list_files, passed_over
from minhwa_lib.corpus.manifest import is_coco
from minhwa_lib.corpus.painters import alike_painters
from minhwa_lib.corpus.sheets import FORMATTED_SUFFIXES, WORKBOOK_SUFFIXES
from minhwa_lib.corpus.tables import find_columns
from minhwa_lib.corpus.vocabulary import normalise

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
# What Excel makes of 1998-12-3, 3-4 and a long number, in a workbook or once it is saved as CSV.
_CONVERTED = re.compile(
    rf"(?:19|20)\d\d-(?:0[1-9]|1[0-2])-[0-3]\d(?: [\d:]+)?|\d\d?/\d\d?/\d{{4}}|\d\d?-{_MONTH}(?:-\d+)?|{_MONTH}-\d\d"
    r"|\d\d?월 \d\d?일|\d(?:\.\d+)?E\+\d\d"
)


def _cells(corpus: Corpus, column: str | None) -> list[str]:
    """The distinct cells of one of the catalogue's columns, as they were typed."""
    found = find_columns(corpus.catalogue, column) if column else []
    return [cell.strip() for cell in corpus.catalogue[found[0]].unique() if cell.strip()] if found else []


def _converted_ids(corpus: Corpus, file: Path) -> Iterator[str]:
    manifest = corpus.manifest
    for column in dict.fromkeys((manifest.id, manifest.image, manifest.group)):
        cells = _cells(corpus, column)
        if converted := [cell for cell in cells if _CONVERTED.fullmatch(cell)]:
            yield (
                f"{file.name}: column {column!r}: Excel may have turned these ids into dates or rounded numbers: "
                f"{sample(converted)}; format the column as Text, and type them again"
            )
        decimals = [cell for cell in cells if re.fullmatch(r"\d+\.\d*[1-9]", cell)]
        uneven = len({len(cell.partition(".")[2]) for cell in decimals}) > 1
        if uneven and file.suffix.lower() in WORKBOOK_SUFFIXES - FORMATTED_SUFFIXES:
            yield (
                f"{file.name}: column {column!r}: this kind of file gives the number 1998.10 as 1998.1, which may "
                f"have changed {sample(decimals)}; save it as .xlsx"
            )


def _none_or_unknown(corpus: Corpus, file: Path) -> Iterator[str]:
    manifest = corpus.manifest
    for name in manifest.labels:
        classes = set(map(spelling_key, corpus.labels[name].unique()))
        if words := [cell for cell in _cells(corpus, name) if spelling_key(cell) in NONE_WORDS - classes]:
            yield (
                f"{file.name}: column {name!r}: {sample(words)} is read as unknown; if it is a class, add "
                f"`aliases: {{{words[0]}: []}}` to the label, and otherwise clear those cells"
            )
    for terms in manifest.inventory.values():
        if words := [cell for cell in _cells(corpus, terms.column) if spelling_key(cell) in NONE_WORDS]:
            yield (
                f"{file.name}: column {terms.column!r}: {sample(words)} is read as unknown; write `no objects` or "
                "`소재 없음` for a painting that shows none, and otherwise clear those cells"
            )


def _unsplit_lists(cells: list[str], separator: str) -> list[str]:
    """Cells with no separator that look like lists. In "boat, fishing; sea" the comma is part of a term."""
    terms = {normalise(term) for cell in cells for term in cell.split(separator)}
    has_lists = any(separator in cell for cell in cells)
    unsplit = []
    for cell in cells:
        parts = re.split("[,;|，、·/]", cell)
        is_list = not has_lists or len(parts) > 2 or any(normalise(part) in terms for part in parts)
        if separator not in cell and len(parts) > 1 and is_list:
            unsplit.append(cell)
    return unsplit


def _keywords(corpus: Corpus, file: Path) -> Iterator[str]:
    manifest = corpus.manifest
    tables = [(file, corpus.inventory, manifest.inventory)]
    if manifest.crops and not is_coco(manifest.crops.catalogue):  # a COCO category is one name
        tables.append((Path(manifest.crops.catalogue), corpus.crop_targets, manifest.crops.targets))
    for source, table, vocabularies in tables:
        for name, terms in vocabularies.items():
            if not terms.words and (unsplit := _unsplit_lists(list(table[name].unique()), manifest.separator)):
                yield (
                    f"{source.name}: column {terms.column!r}: each of these is read as one keyword: {sample(unsplit)}; "
                    f"put {manifest.separator!r} between keywords, or set `separator` in the manifest"
                )


def _painters(corpus: Corpus, file: Path) -> Iterator[str]:
    for alike in alike_painters(corpus.paintings["artist"]):
        yield (
            f"{file.name}: column {corpus.manifest.artist!r}: {sample(alike)} are read as different painters; "
            "if they are one, spell them alike"
        )


def _unread_pictures(corpus: Corpus) -> Iterator[str]:
    """With a catalogue, a picture that cannot be read is already listed as skipped."""
    if corpus.manifest.folders:
        folder = Finder(corpus.path.parent).path(corpus.manifest.folders)
        if names := [file.relative_to(folder).as_posix() for file in passed_over(list_files(folder))]:
            yield f"{corpus.manifest.folders}: passed over for their format: {sample(names)}; save them as TIFF or JPEG"


def doubts(corpus: Corpus) -> list[str]:
    """One line for each doubt, naming the file, the column, the values and the fix.

    Parameters
    ----------
    corpus
        A collection that was read from a manifest.
    """
    file = Path(corpus.manifest.catalogue or corpus.manifest.folders or "")
    return [
        *corpus.notes,
        *_unread_pictures(corpus),
        *_converted_ids(corpus, file),
        *_none_or_unknown(corpus, file),
        *_keywords(corpus, file),
        *_painters(corpus, file),
    ]
