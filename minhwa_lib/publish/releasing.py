"""What may be published of a run."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors.numpy import save

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import safe_name, write_bytes, write_csv
from minhwa_lib._util.resources import cache_folder
from minhwa_lib._util.words import counted
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.corpus.vocabulary import Vocabulary
from minhwa_lib.desk.record import read_record
from minhwa_lib.features.store import Arrays
from minhwa_lib.models.head import Head
from minhwa_lib.protocols.bags import Bags
from minhwa_lib.publish.building import build
from minhwa_lib.publish.chapters import Chapter, all_chapters
from minhwa_lib.publish.run_folder import RunFolder, listing
from minhwa_lib.report.workspace import CHAPTER_RESULTS, SHARED_PARAMETERS
from minhwa_lib.study.provenance import corpus_hash
from minhwa_lib.study.study import Study

PUBLISHED_FOLDERS = ("html", "results", "figures", "tables", "models")
TEXT_FILES = (".html", ".js", ".json", ".csv", ".tex")


def _write_weights(study: Study, folder: Path) -> None:
    """The paper's heads and detectors, fold by fold."""

    def write(name: str, fold: int, weights: Arrays, classes: list[str]) -> None:
        about = {"classes": json.dumps(classes), "seed": str(study.design.seed)}
        write_bytes(folder / f"{safe_name(name)}-fold{fold}.safetensors", save(weights, about))

    heads = [] if study.lacks("P1") else [model for model in study.supported() if isinstance(model, Head)]
    for head in heads:
        for fold, fitted in enumerate(study.fits.fitted(head, study.fits.inputs(head))):
            write(head.name, fold, fitted.weights(), study.design.protocol().classes)
    for grounding in [] if study.lacks("objects") else study.grounding.of_every_vocabulary():
        bags = grounding.bags
        for fold, weights in enumerate(grounding.weights):
            write(f"patch_mil-{bags.name}", fold, weights, np.take(bags.terms.names, bags.learnt[fold]).tolist())


def _write_counts(study: Study, folder: Path) -> None:
    """Works of each class that name each term."""
    design = study.design
    labels = design.labels() if study.target else np.full(len(study.corpus), "all")

    def write(name: str, terms: Vocabulary, written: list[str], classes: np.ndarray) -> None:
        shown = np.array(
            [term for term in terms.frequent(range(len(classes))) if terms.names[term] == written[term]], int
        )
        counts = pd.DataFrame(terms.matrix(shown), columns=[written[term] for term in shown]).groupby(classes).sum()
        write_csv(counts.reset_index(names="(class)"), folder / f"{safe_name(name)}.csv")

    for name in study.corpus.inventory:
        write(f"inventory-{name}", design.inventory(name), design.written_inventory(name).names, labels)
    for name in study.corpus.crop_targets if len(study.corpus.crops) else ():
        bags = Bags(design, name)
        write(f"crops-{name}", bags.terms, bags.written, np.where(bags.rows < 0, "", labels[bags.rows]))


def _public_chapters(record: dict[str, Any]) -> list[Path]:
    """The user's own chapters that have a `public` parameter. Any other might print what is private."""
    chapters = [Chapter(Path(source), own=True) for source in record.get("own_chapters", [])]
    for chapter in (chapter for chapter in chapters if "public" not in chapter.defaults):
        print(f"{chapter.source} is left out, as its parameters cell has no `public`.", file=sys.stderr)
    return [chapter.source for chapter in chapters if "public" in chapter.defaults]


def _refuse_local_paths(folder: Path, manifest: Path, places: list[Path]) -> None:
    spellings = {
        text for place in places if len(place.parts) > 2 for text in (str(place), json.dumps(str(place))[1:-1])
    }
    for name in (name for name in listing(folder) if name.endswith(TEXT_FILES)):
        content = (folder / name).read_bytes()
        for text in (text for text in spellings if text.encode() in content):
            raise InputError(
                f"{manifest}: the path {text} would be published in {name}; give `id` a column without paths"
            )


def release(run: str | Path, out: str | Path | None = None) -> Path:
    """Write the book, results, folds, weights, count matrices, PDF figures and LaTeX tables, and return their folder.

    The chapters run again, from the cache, showing only the rows that the manifest marks `redistributable`, and
    following only the decisions about those.

    Parameters
    ----------
    run
        A folder that `build` wrote. Its collection must be present and unchanged.
    out
        Where to write. By default, `release` inside the run.

    Examples
    --------
    >>> (release(run, scratch) / "results" / "findings.csv").is_file()
    True
    """
    run = Path(run).absolute()
    record, folder = read_record(run), RunFolder(Path(out).absolute() if out else run / "release")
    if "parameters" not in record or folder.run.resolve() == run.resolve():
        raise InputError(f"{run}: a release is made from a run, into a folder of its own")
    values = record["parameters"] | {"public": True}
    corpus = load_corpus(values["manifest"], public=record["parameters"].get("public", False))
    if corpus_hash(corpus) != json.loads((run / "results" / "provenance.json").read_bytes())["corpus_hash"]:
        raise InputError(f"{corpus.path}: the collection has changed since {run} was built; build it again first")
    if withheld := len(corpus.decisions) - len(load_corpus(values["manifest"], public=True).decisions):
        left_out = counted(withheld, "decision")
        print(f"The release leaves out {left_out} about withheld works, so its scores may differ.", file=sys.stderr)
    own = _public_chapters(record)
    book = all_chapters(own)
    only = [chapter.name for chapter in book if "fingerprint" in record["chapters"].get(chapter.name, {})]
    known = {name for chapter in book for name in chapter.defaults} - {"manifest"}
    with folder.building(), tempfile.TemporaryDirectory() as scratch:
        if "parameters" in folder.previous:
            raise InputError(f"{folder.run}: this folder holds a run; choose another --out")
        build(values["manifest"], scratch, only, {name: values[name] for name in known & set(values)}, own)
        for name in (name for name in PUBLISHED_FOLDERS if Path(scratch, name).is_dir()):
            shutil.move(Path(scratch, name), folder.staging / name)
        shutil.rmtree(folder.staging / CHAPTER_RESULTS)
        study = Study(**{name: values[name] for name in SHARED_PARAMETERS if name in values})
        _write_weights(study, folder.staging / "weights")
        _write_counts(study, folder.staging / "counts")
        places = [corpus.path.parent, run, cache_folder(), Path.home(), *{each.file.parent for each in corpus.pictures}]
        _refuse_local_paths(folder.staging, corpus.path, places)
        folder.publish({"chapters": {}}, kept=set())
    return folder.run
