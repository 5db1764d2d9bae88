"""From a manifest to a `Corpus`, without decoding any image."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd
from filelock import FileLock

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.keys import fingerprint
from minhwa_lib._util.resources import DATA, LIBRARY, cache_folder, source_hash
from minhwa_lib.corpus.amending import amended
from minhwa_lib.corpus.columns import Reading
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.crops import no_crops, read_crops
from minhwa_lib.corpus.finding import Finder, list_images
from minhwa_lib.corpus.folds import read_folds
from minhwa_lib.corpus.generated import DemoOptions
from minhwa_lib.corpus.images import Picture
from minhwa_lib.corpus.manifest import Manifest, read_manifest
from minhwa_lib.corpus.paintings import id_column, open_catalogue, read_paintings

DEMO = DATA / "demo.yml"
MAX_PROBLEMS_SHOWN = 40


def _generated(options: DemoOptions) -> Path:
    """The folder of a generated collection. The generator is a program of its own, which no analysis imports."""
    folder = cache_folder() / "demo" / fingerprint(options.model_dump(), source_hash(LIBRARY / "demo"))
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                drawn = Path(scratch) / "demo"
                subprocess.run([sys.executable, "-m", "minhwa_lib.demo", drawn, options.model_dump_json()], check=True)
                drawn.rename(folder)
    return folder


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    """One unreadable file must not hide the problems of the others."""
    try:
        yield
    except InputError as error:
        problems += str(error).splitlines()


def _leave_out(corpus: Corpus, reasons: dict[int, str]) -> Corpus:
    """Drop paintings and their crops, except crops that the manifest keeps without a painting."""
    keep = corpus.manifest.crops is not None and corpus.manifest.crops.absent_paintings == "keep"
    gone = {corpus.paintings["id"][row] for row in reasons}
    crops = {
        row: "its painting was left out"
        for row, (painting, picture) in enumerate(zip(corpus.crops["painting"], corpus.crops["picture"], strict=True))
        if painting in gone and not (keep and picture.box is None)
    }
    return corpus.without(reasons, crops)


def start_reading(path: Path) -> Reading:
    manifest = read_manifest(path)
    finder = Finder(_generated(manifest.generated) if manifest.generated else path.parent, manifest.image_folder)
    return Reading(path, manifest, finder)


def read_corpus(path: Path, decisions: bool = True, public: bool = False) -> tuple[Corpus | None, list[str]]:
    """As much of a collection as can be read, and one line for each problem."""
    reading = start_reading(path)
    manifest, finder, problems = reading.manifest, reading.finder, reading.problems
    if finder.folder and not finder.folder.is_dir():
        problems.append(f"{path}: image_folder: {finder.folder} is not a folder; paths are relative to the manifest")
    tables, crops, paintings = None, no_crops(), None
    with _noting(problems):
        columns = open_catalogue(reading)
        tables, imageless = read_paintings(columns)
        paintings = tables["paintings"] if columns.has(id_column(manifest)) else None
    with _noting(problems):
        crops = read_crops(reading, paintings)
    with _noting(problems):
        if manifest.folds and paintings is not None:
            paintings["fold"] = read_folds(reading, manifest.folds, paintings)
    problems = list(dict.fromkeys(problems))  # a column may be read for several keys
    notes = list(dict.fromkeys(reading.notes))
    if tables is None or paintings is None:
        return None, problems
    corpus = Corpus(path=path, manifest=manifest, skipped={}, notes=notes, **tables, **crops)
    outside = set(paintings.index[paintings["fold"] < 0]) if manifest.folds and not problems else set()
    unnamed = {paintings["id"][row] for row in imageless if row not in outside}
    # A subset is the user's choice, so what lies outside it is not listed as skipped.
    corpus = replace(_leave_out(corpus, dict.fromkeys(outside, "")), skipped={})
    rows = corpus.paintings.index[corpus.paintings["id"].isin(unnamed)]
    corpus = _leave_out(corpus, dict.fromkeys(rows, "the catalogue names no image"))
    if not len(corpus) and not problems:
        problems.append(f"{path}: image: the column {manifest.image!r} is empty; name the column of file names")
    if decisions and not problems:
        with _noting(problems):
            corpus = amended(corpus, public)
    return corpus, problems


def desk_manifest(run: Path, manifest: str | Path | None) -> Path:
    """The manifest beside which a run's decisions lie. The demo's is shipped, so it gets a copy beside the run."""
    if manifest and Path(manifest).resolve() != DEMO.resolve():
        return Path(manifest)
    run = run.resolve()
    return run.with_name(f"{run.name}-desk") / DEMO.name


def load_corpus(manifest_path: str | Path | None = None, decisions: bool = True, public: bool = False) -> Corpus:
    """Read a collection's tables and find its images, without decoding any.

    Parameters
    ----------
    manifest_path
        The collection's manifest. Without one, the generated demo is read, and drawn first if it is not in the cache.
    decisions
        Whether to apply what was decided at the desk.
    public
        Whether to leave out the decisions about works that are not `redistributable`.

    Returns
    -------
    Corpus
        The paintings, their labels, captions and keywords, and their crops.

    Raises
    ------
    InputError
        With one line for each problem in the manifest or its tables.

    Examples
    --------
    >>> corpus = load_corpus()
    >>> len(corpus), corpus.target
    (400, 'genre')
    >>> list(corpus.labels)
    ['genre', 'theme', 'era', 'technique']
    """
    corpus, problems = read_corpus(Path(manifest_path or DEMO).absolute(), decisions, public)
    if problems or corpus is None:
        more = len(problems) - MAX_PROBLEMS_SHOWN
        rest = [f"... and {more} more; `minhwa check` lists them all"] if more > 0 else []
        raise InputError("\n".join(problems[:MAX_PROBLEMS_SHOWN] + rest))
    return corpus


def corpus_of_images(paths: Sequence[Path]) -> Corpus:
    """Loose image files, and those inside folders, as a corpus with no catalogue. An id is the path as given."""
    files = list(dict.fromkeys(file for path in paths for file in (list_images(path) if path.is_dir() else [path])))
    if not files:
        raise InputError(f"{', '.join(map(str, paths))}: no images here")
    paintings = pd.DataFrame({"id": [file.as_posix() for file in files], "picture": map(Picture, files)})
    empty = dict.fromkeys(("labels", "captions", "inventory", "catalogue"), paintings[[]])
    return Corpus(
        path=paths[0],
        manifest=Manifest.model_validate({"folders": "."}),
        paintings=paintings,
        skipped={},
        **empty,
        **no_crops(),
    )
