"""Everything that a run's results depend on."""

import platform
from importlib.metadata import version
from typing import Any

from minhwa_lib._util.resources import fingerprint, library_hash
from minhwa_lib.analysis.claims import CONTENT, ERA, STYLE, TARGET
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.images import ImageError, Picture
from minhwa_lib.features.checkpoints import SIGLIP, find_checkpoint
from minhwa_lib.features.extraction import picture_key
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.protocols.needs import era_label

PACKAGES = ("minhwa", "torch", "open_clip_torch", "transformers", "openvino", "scikit-learn", "numpy", "pillow")


def _content(picture: Picture) -> str:
    try:
        return picture_key(picture)
    except ImageError as error:
        return str(error)


def corpus_hash(corpus: Corpus) -> str:
    """Covers the manifest, every cell and every image's bytes, but not where they are kept."""
    tables = [corpus.paintings.drop(columns="picture"), corpus.crops.drop(columns="picture"), corpus.catalogue]
    tables += [corpus.labels, corpus.captions, corpus.inventory, corpus.crop_targets, corpus.crop_captions]
    pictures = [_content(picture) for picture in (*corpus.pictures, *corpus.crops["picture"])]
    return fingerprint(corpus.manifest.model_dump_json(), [table.to_csv() for table in tables], pictures)


def provenance(corpus: Corpus, runtime: Runtime, encoder: str, seed: int, resamples: int) -> dict[str, Any]:
    kinds = {name: label.kind for name, label in corpus.manifest.labels.items()}
    return {
        "title": corpus.manifest.title,
        "credit": corpus.manifest.credit,
        "generated": corpus.manifest.generated is not None,
        "roles": {
            TARGET: [corpus.target],
            ERA: [era_label(corpus)],
            CONTENT: [name for name, kind in kinds.items() if kind == "content"],
            STYLE: [name for name, kind in kinds.items() if kind == "style"],
        },
        "corpus_hash": corpus_hash(corpus),
        "library_hash": library_hash(),
        "seed": seed,
        "resamples": resamples,
        "device": runtime.device,
        "precision": runtime.precision,
        "models": [find_checkpoint(name).name for name in (encoder, SIGLIP)],
        "versions": {"python": platform.python_version()} | {package: version(package) for package in PACKAGES},
    }
