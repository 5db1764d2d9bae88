"""Standing in for keywords that a collection lacks."""

import copy
from dataclasses import replace

import pandas as pd

from minhwa_lib.corpus.manifest import Terms
from minhwa_lib.protocols.design import Design
from minhwa_lib.study.study import Study

DETECTED = "detected motifs"


def with_detected_motifs(study: Study) -> Study:
    """The same works and folds, with the likely motifs of each as its only keywords."""
    corpus, motifs = study.corpus, study.motifs
    names = pd.Series(motifs.names).str.replace(";", ",")
    lists = ["; ".join(names[likely]) or "no objects" for likely in motifs.likely]
    manifest = corpus.manifest.model_copy(
        update={"inventory": {DETECTED: Terms(column=DETECTED, size=None)}, "separator": ";"}
    )
    without_crops = corpus.without({}, dict.fromkeys(range(len(corpus.crops)), ""))
    listed = replace(
        without_crops, manifest=manifest, inventory=pd.DataFrame({DETECTED: lists}), skipped=corpus.skipped
    )

    pairs = study.duplicates[["first", "second"]].to_numpy()
    detected = copy.copy(study)
    detected.design = Design(listed, pairs, study.design.seed, study.design.disclosure.public)
    detected.fits = replace(study.fits, design=detected.design)
    return detected
