"""Filling a folder with images, a catalogue and a manifest, in a way that can be interrupted and resumed."""

import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import pandas as pd
from PIL import Image

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import replacing, write_csv, write_text
from minhwa_lib.corpus.finding import list_files
from minhwa_lib.corpus.images import SUFFIXES, ImageError, decode
from minhwa_lib.corpus.tables import read_table
from minhwa_lib.ingest.collect.iiif import iiif
from minhwa_lib.ingest.collect.listing import Listing
from minhwa_lib.ingest.collect.museums import MUSEUMS
from minhwa_lib.ingest.collect.query import Query
from minhwa_lib.ingest.collect.web import FetchError, Web
from minhwa_lib.ingest.drafting.writing import MANIFEST_NAME, manifest_text

CATALOGUE_NAME = "catalogue.csv"
_MARKER = ".minhwa-collect"
_FAILURES_IN_A_ROW = 5
_SUFFIX_OF = {"JPEG": ".jpg", "MPO": ".jpg", "JPEG2000": ".jp2"}
_PREFACE = [
    "Written once by `minhwa collect`. Collecting again keeps your edits here and in the catalogue.",
    "The museums give no genre. Fill that column, then put `genre: {kind: content}` first under `labels`.",
]
_KEYS = {
    "catalogue": CATALOGUE_NAME,
    "image": "image",
    "id": "id",
    "name": "title",
    "source": "institution",
    "artist": "artist",
    "link": "url",
    "group": "group",
    "labels": {"century": {"kind": "style"}, "support": {"kind": "style"}},
    "captions": ["title", "description", "keywords"],
    "inventory": {"objects": "keywords"},
    "redistributable": "redistributable",
}


@dataclass
class Collected:
    works: int = 0
    manifest: Path | None = None
    failures: list[str] = field(default_factory=list)


def _claim(folder: Path) -> None:
    if folder.is_file() or (list_files(folder) and not (folder / _MARKER).exists()):
        raise InputError(f"{folder}: holds files that `minhwa collect` did not write; give a new or empty folder")
    write_text(folder / _MARKER, "`minhwa collect` resumes in a folder that has this file.\n")


def _held_rows(folder: Path) -> list[dict[str, str]]:
    file = folder / CATALOGUE_NAME
    if not file.exists():
        return []
    table = read_table(file, wanted=("id", "image"))
    if not {"id", "image"} <= set(table):
        raise InputError(f"{file}: the columns `id` and `image` are needed to resume; restore their names")
    return table.to_dict("records")


def _save_image(web: Web, work: Listing, folder: Path) -> Path:
    """The file's name comes from the id and its suffix from its content, so no server chooses where it lands."""
    stem = folder / "images" / re.sub(r"[^A-Za-z0-9-]", "_", work.id)[:100]
    if saved := [file for suffix in sorted(SUFFIXES) if (file := stem.with_suffix(suffix)).exists()]:
        return saved[0]
    failure = FetchError(work.id, "no image address")
    for url in work.image_urls:
        try:
            content = web.get(url)
            with replacing(unnamed := stem.with_suffix(".download")) as scratch:
                scratch.write_bytes(content)
                decode(scratch, [None], 1)
            with Image.open(unnamed) as image:
                kind = image.format or ""
            return unnamed.replace(stem.with_suffix(_SUFFIX_OF.get(kind, f".{kind.lower()}")))
        except FetchError as error:
            failure = error
        except ImageError as error:
            failure = FetchError(url, str(error))
    raise failure


def _sources(web: Web, query: Query, held: Container[str], failures: list[str]) -> dict[str, Iterator[Listing]]:
    searches = {name: read(web, search, held) for name, read in MUSEUMS.items() if (search := getattr(query, name))}
    return searches | {url: iiif(web, url, failures) for url in query.iiif}


def _write(folder: Path, title: str, rows: list[dict[str, str]]) -> Path:
    table = pd.DataFrame(rows).fillna("")
    write_csv(table, folder / CATALOGUE_NAME)
    manifest = folder / MANIFEST_NAME
    if not manifest.exists():
        names = sorted({row.get("institution", "") for row in rows} - {""})
        credit = f"Images and records: {', '.join(names)}. The catalogue gives each work's credit line and rights."
        credit += " Descriptions from Chicago are CC BY 4.0." * ("Art Institute of Chicago" in names)
        write_text(manifest, manifest_text({"title": title, "credit": credit, **_KEYS}, _PREFACE))
    return manifest


def download(query: Query, folder: Path, *, limit: int | None, report: Callable[[str], None]) -> Collected:
    """Add the query's works to a folder. Rows and images that are there already stay as they are."""
    _claim(folder)
    rows, result, web = _held_rows(folder), Collected(), Web()
    listed = {row["id"] for row in rows}
    held = {row["id"] for row in rows if (folder / row["image"]).is_file()}

    def take(works: Iterator[Listing], source: str) -> None:
        streak = 0
        for work in (work for work in islice(works, limit) if work.id not in held):
            try:
                row = work.row(_save_image(web, work, folder).relative_to(folder).as_posix())
            except FetchError as error:
                result.failures.append(f"{work.id}: {error}")
                if (streak := streak + 1) == _FAILURES_IN_A_ROW:
                    raise FetchError(source, f"stopped after {streak} images failed in a row") from None
                continue
            streak = 0
            if work.id not in listed:
                rows.append(row)
                listed.add(work.id)
            report(f"{work.id}  {row['title']}")

    try:
        for source, works in _sources(web, query, held, result.failures).items():
            try:
                take(works, source)
            except FetchError as error:
                result.failures.append(str(error))
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                result.failures.append(f"{source}: the reply is not in the documented form ({error!r})")
    finally:  # on Ctrl-C too
        web.client.close()
        result.works, result.manifest = len(rows), _write(folder, query.title, rows) if rows else None
    return result
