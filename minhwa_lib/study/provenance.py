"""Everything that a run's results depend on."""

import platform
from dataclasses import astuple
from importlib.metadata import version
from typing import Any

from minhwa_lib._util.keys import fingerprint, package_versions, plain_hash
from minhwa_lib._util.resources import library_hash
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.images import ImageError, Picture
from minhwa_lib.features.choice import Encoders
from minhwa_lib.features.extraction import picture_key
from minhwa_lib.motifs.glossary import glossary_of

SIGHTINGS = "keywords and boxes"
LATER_KEYS = {"find_frames", "glossary", "replace_glossary"}


def _content(picture: Picture) -> str:
    try:
        return picture_key(picture)
    except ImageError as error:
        return str(error)


def corpus_hash(corpus: Corpus) -> str:
    """Covers the manifest, every cell, every decision and every image's bytes, but not where they are kept."""
    tables = [corpus.paintings.drop(columns="picture"), corpus.crops.drop(columns="picture"), corpus.catalogue]
    tables += [corpus.labels, corpus.captions, corpus.inventory, corpus.crop_targets, corpus.crop_captions]
    pictures = [_content(picture) for picture in (*corpus.pictures, *corpus.crops["picture"])]
    manifest = corpus.manifest
    glossary = [list(map(astuple, glossary_of(corpus)))] if manifest.glossary else []
    # A key that the first release lacked counts only if it is given, so that its runs keep their hash.
    keys = manifest.model_dump_json(exclude=LATER_KEYS - manifest.model_fields_set)
    decisions = [{"decisions": corpus.decisions.essence()}] if corpus.decisions else []
    return plain_hash(keys, [table.to_csv() for table in tables], pictures, *glossary, *decisions)


def proposed(corpus: Corpus) -> dict[str, int]:
    """How many labels of each name, and how many keywords and boxes, are a model's proposals that were accepted."""
    counts = {**corpus.decisions.proposed_labels(), SIGHTINGS: corpus.decisions.proposed_sightings()}
    return {name: count for name, count in sorted(counts.items()) if count}


def provenance(corpus: Corpus, encoders: Encoders, seed: int, resamples: int) -> dict[str, Any]:
    return {
        "title": corpus.manifest.title,
        "credit": corpus.manifest.credit,
        "generated": corpus.manifest.generated is not None,
        "corpus_hash": corpus_hash(corpus),
        "proposed": proposed(corpus),
        "encoder_hash": fingerprint(encoders.image, encoders.patch),
        "library_hash": library_hash(),
        "seed": seed,
        "resamples": resamples,
        "device": encoders.runtime.device,
        "precision": encoders.runtime.precision,
        "models": [encoders.image.name, encoders.patch.name],
        "versions": {"python": platform.python_version(), "minhwa": version("minhwa")} | package_versions(),
    }
