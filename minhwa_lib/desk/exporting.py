"""Taking the decisions out: to a copy of the catalogue, or to other programs."""

import json
import tempfile
from datetime import date
from pathlib import Path

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import WrittenFiles, write_bytes, write_csv
from minhwa_lib.corpus.cells import UNCALCULATED, web_link
from minhwa_lib.corpus.loading import start_reading
from minhwa_lib.corpus.manifest import Manifest
from minhwa_lib.corpus.paintings import open_catalogue
from minhwa_lib.desk.annotations import WebAnnotations, coco
from minhwa_lib.desk.changes import changed_table, changes
from minhwa_lib.desk.collection import Collection
from minhwa_lib.desk.record import manifest_of, read_record
from minhwa_lib.desk.workbook import marked_workbook
from minhwa_lib.report.workspace import RECORD

BASE = "http://localhost:8000"
FORMATS = {
    "xlsx": "Your catalogue, with the changes marked (Excel)",
    "csv": "Your catalogue, with a column of old values (CSV)",
    "json": "Confirmed boxes (COCO)",
    "jsonld": "Motifs and labels (W3C Web Annotations)",
    "iiif.json": "The same, with their pictures (IIIF manifest)",
}


def offered(manifest: Manifest) -> list[dict[str, str]]:
    """Each format, with a name for its file that is never the catalogue's own."""
    stem = Path(manifest.catalogue or "catalogue").stem
    return [
        {"format": kind, "title": title, "name": f"{stem}-{date.today()}.{kind}"} for kind, title in FORMATS.items()
    ]


def exported(manifest: Path, kind: str, base: str = BASE) -> bytes:
    """The content of an export. The catalogue is read afresh, since it may have been edited while the desk was open."""
    if kind not in FORMATS:
        raise InputError(f"there is no export {kind!r}; choose from {', '.join(FORMATS)}")
    collection, reading = Collection(manifest), start_reading(manifest)
    if kind == "xlsx":
        set_aside = collection.amender.apply(collection.decisions).decisions.set_aside
        return marked_workbook(open_catalogue(reading), changes(collection), set_aside)
    if kind == "csv":
        table = open_catalogue(reading).table.replace(UNCALCULATED, "")
        with tempfile.TemporaryDirectory() as folder:
            write_csv(changed_table(table, changes(collection)), file := Path(folder, "catalogue.csv"))
            return file.read_bytes()
    if kind == "json":
        content = coco(collection, reading.finder)
    else:
        annotations = WebAnnotations(collection, reading.finder, base)
        content = annotations.page() if kind == "jsonld" else annotations.manifest()
    return json.dumps(content, ensure_ascii=False, indent=1).encode()


def _originals(manifest: Path) -> list[Path]:
    reading = start_reading(manifest)
    keys = reading.manifest
    names = keys.catalogue, keys.folds, keys.crops.catalogue if keys.crops else None
    return [reading.finder.path(name) for name in names if name]


def export(run: str | Path, out: str | Path, base: str = BASE) -> Path:
    """Write what was decided at the desk to a new file, and return its path. The catalogue is never written.

    Parameters
    ----------
    run
        A folder that `build` wrote, or the collection's manifest.
    out
        Its ending picks the format: `.xlsx` or `.csv` for a corrected copy of the catalogue, `.json` for COCO,
        `.jsonld` for W3C Web Annotations, `.iiif.json` for a IIIF manifest. A file of yours by that name is renamed.
    base
        For annotations, the web address at which the collection's folder will be served.

    Examples
    --------
    >>> export(run, scratch / "corrected.xlsx").name
    'corrected.xlsx'
    """
    run, out = Path(run).absolute(), Path(out).absolute()
    kind = max((kind for kind in FORMATS if out.name.lower().endswith(f".{kind}")), key=len, default="")
    if not kind or out.is_dir():
        raise InputError(f"{out}: name a file that ends in {', '.join(f'.{kind}' for kind in FORMATS)}")
    if not web_link(base):
        raise InputError(f"{base!r} is not a web address; give one that starts with https://")
    manifest = run if run.is_file() else manifest_of(run)
    of_the_run = [] if run.is_file() else [run / name for name in (RECORD, *read_record(run)["files"])]
    if out.exists() and any(file.exists() and out.samefile(file) for file in (*_originals(manifest), *of_the_run)):
        raise InputError(f"{out}: this file is part of the collection or the run, and is never written; choose another")
    content = exported(manifest, kind, base)
    with WrittenFiles(out.with_name(f".{out.name}.minhwa")).writing(out):
        write_bytes(out, content)
    return out
