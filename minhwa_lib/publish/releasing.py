"""What may be published of a run."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import save

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import write_csv
from minhwa_lib._util.resources import cache_folder
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.protocols.splits import MIN_WORKS
from minhwa_lib.publish.building import build
from minhwa_lib.publish.run_folder import RunFolder, listing, read_record
from minhwa_lib.report.page import STUDY_PARAMETERS
from minhwa_lib.study.grounding import Grounding, vocabularies
from minhwa_lib.study.provenance import corpus_hash
from minhwa_lib.study.study import PAPER_MODELS, RECIPES, Study

PUBLISHED_FOLDERS = ("html", "results", "figures", "tables", "models")
TEXT_FILES = (".html", ".js", ".json", ".csv", ".tex")


def _write_weights(study: Study, folder: Path) -> None:
    """The paper's heads and detectors, fold by fold."""
    models = [] if study.obstacle("P1") else [model for model in study.models if model in PAPER_MODELS]
    folds = {
        model: [each.weights() for each in study.fitted(RECIPES[model][0], study.inputs(model))] for model in models
    }
    groundings = [Grounding(study, name) for name in vocabularies(study)]
    classes = dict.fromkeys(models, [study.protocol().classes] * len(study.protocol().splits)) if models else {}
    for grounding in (each for each in groundings if not each.obstacle):
        folds[name := "patch_mil-" + re.sub(r"\W+", "-", grounding.name)] = grounding.weights
        classes[name] = [np.take(grounding.terms.names, terms).tolist() for terms in grounding.learnt]
    folder.mkdir()
    for name, all_weights in folds.items():
        for fold, weights in enumerate(all_weights):
            about = {"classes": json.dumps(classes[name][fold]), "seed": str(study.seed)}
            (folder / f"{name}-fold{fold}.safetensors").write_bytes(save(weights, about))


def _write_counts(study: Study, folder: Path) -> None:
    """Works of each class that name each term. Rare terms are left out, since one could be a whole record's text."""
    labels = study.labels() if study.target else np.full(len(study), "all")
    all_terms = {f"inventory-{name}": (study.inventory(name), labels) for name in study.corpus.inventory}
    for grounding in (Grounding(study, name) for name in study.corpus.crop_targets if len(study.corpus.crops)):
        all_terms[f"crops-{grounding.name}"] = grounding.terms, np.where(grounding.rows < 0, "", labels[grounding.rows])
    for name, (terms, classes) in all_terms.items():
        common = terms.frequent(range(len(classes)))
        counts = pd.DataFrame(terms.matrix(common), columns=np.take(terms.names, common)).groupby(classes).sum()
        table = counts.loc[:, counts.sum() >= MIN_WORKS].reset_index(names="(class)")
        write_csv(table, folder / (re.sub(r"\W+", "-", name) + ".csv"))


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

    The chapters run again, from the cache, showing only the rows that the manifest marks `redistributable`.
    """
    run = Path(run).absolute()
    record, folder = read_record(run), RunFolder(Path(out).absolute() if out else run / "release")
    if "parameters" not in record or folder.run.resolve() == run.resolve():
        raise InputError(f"{run}: a release is made from a run, into a folder of its own")
    parameters = record["parameters"] | {"public": True}
    corpus = load_corpus(manifest := parameters.pop("manifest"))
    if corpus_hash(corpus) != json.loads((run / "results" / "provenance.json").read_bytes())["corpus_hash"]:
        raise InputError(f"{corpus.path}: the collection has changed since {run} was built; build it again first")
    with folder.building(), tempfile.TemporaryDirectory() as scratch:
        if "parameters" in folder.previous:
            raise InputError(f"{folder.run}: this folder holds a run; choose another --out")
        build(manifest, scratch, list(record["chapters"]), parameters)
        for name in (name for name in PUBLISHED_FOLDERS if Path(scratch, name).is_dir()):
            shutil.move(Path(scratch, name), folder.staging / name)
        shutil.rmtree(folder.staging / "results" / "chapters")
        study = Study(manifest, **{name: parameters[name] for name in STUDY_PARAMETERS})
        _write_weights(study, folder.staging / "weights")
        _write_counts(study, folder.staging / "counts")
        places = [corpus.path.parent, run, cache_folder(), Path.home(), *{each.file.parent for each in corpus.pictures}]
        _refuse_local_paths(folder.staging, corpus.path, places)
        folder.publish({"chapters": {}}, set())
    return folder.run
