"""What `search` and `predict` keep of a collection: its works, their embeddings, and its motifs."""

from pathlib import Path

import numpy as np

from minhwa_lib.analysis.calibration import familiarity_threshold
from minhwa_lib.deploy.finder import FOLDER
from minhwa_lib.deploy.saved import Description, IndexedWork, Saved
from minhwa_lib.features.siglip import Siglip
from minhwa_lib.features.store import nested
from minhwa_lib.study.study import Study


def _works(study: Study) -> list[IndexedWork]:
    corpus, design = study.corpus, study.design
    records = np.c_[corpus.paintings[["name", "artist"]], corpus.captions, corpus.inventory]
    records[~design.disclosure.showable] = ""
    return [
        IndexedWork(id=work, name=cells[0], text=" ".join(filter(None, cells)))
        for work, cells in zip(design.ids, records, strict=True)
    ]


def indexed(study: Study) -> Saved:
    features, motifs = study.features, study.motifs
    encoders = features.encoders
    description = Description(
        encoder=encoders.image.name,
        patch_encoder=encoders.patch.name,
        own_patch_encoder=not isinstance(encoders.patch, Siglip),
        multilingual_encoder=encoders.multilingual.name,
        precision=encoders.runtime.precision,
        find_frames=study.corpus.manifest.find_frames,
        objects=[motifs.names[column] for column in motifs.offered],
        indexed_objects=motifs.names,
        glossary=list(motifs.glossary),
        familiarity_threshold=familiarity_threshold(features.likeness),
        works=_works(study),
    )
    arrays = {
        "index/likeness": features.likeness.astype(np.float16),
        "index/objects": motifs.scores,
        "index/folds": study.design.folds,
        "motifs/forms": motifs.repertoire.forms,
    }
    if description.own_patch_encoder:
        arrays["index/multilingual"] = features.multilingual.astype(np.float16)
    return Saved(description, arrays | nested("space", motifs.index.space.arrays))


def write_search_index(study: Study, run: Path) -> None:
    """Write all that `minhwa search` needs.

    Parameters
    ----------
    study, run
        The collection, and the folder of its run.

    Examples
    --------
    >>> write_search_index(study, scratch)
    >>> search(scratch, "잉어", by_object=True, top=3).columns.tolist()
    ['id', 'name', 'score', 'likely', 'x', 'y', 'width', 'height']
    """
    study.motifs.index.save(run / FOLDER)
    indexed(study).write(run, FOLDER)
