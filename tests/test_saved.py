"""Models stored in format 1 must open, and predict the same, in every later release."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import save_file

from minhwa_lib import search
from minhwa_lib.deploy.prediction import classify
from minhwa_lib.deploy.saved import Saved

ARRAYS = {
    "classifiers/0/mean": np.float32([1, 0]),
    "classifiers/0/weights": np.float32([[1, -1], [0, 0]]),
    "classifiers/0/bias": np.float32([0, 0]),
    "index/objects": np.float16([[0.25], [0.75]]),
}
FORMAT_1 = {
    "format": 1,
    "encoder": "timm/vit_base_patch16_clip_224.openai",
    "patch_encoder": "google/siglip2-base-patch16-224",
    "precision": "int8",
    "classifiers": [
        {
            "label": "genre",
            "classes": ["tiger", "peony"],
            "languages": [],
            "masked_names": ["peony", "tiger"],
            "kept_words": [],
            "temperature": 2.0,
            "coverage": 0.9,
            "shortlist_threshold": 0.2,
            "reliability": "unvalidated",
        }
    ],
    "objects": [],
    "indexed_objects": ["magpie"],
    "familiarity_threshold": 0.5,
    "works": [{"id": "007", "name": "호작도", "text": ""}, {"id": "008", "name": "", "text": ""}],
    "checksums": {
        "classifiers/0/mean": "float32(2,)1491330278",
        "classifiers/0/weights": "float32(2, 2)1041865440",
        "classifiers/0/bias": "float32(2,)1696784233",
        "index/objects": "float16(2, 1)3291106274",
    },
}


class Corpus(list):
    manifest = SimpleNamespace(captions=[])


ONE_PICTURE = SimpleNamespace(
    corpus=Corpus([0]), image=np.float32([[2]]), canvas=np.float32([[5]]), patches=np.empty((1, 0))
)


def test_format_1_opens_and_predicts(tmp_path):
    (tmp_path / "models").mkdir()
    save_file(ARRAYS, tmp_path / "models" / "models.safetensors")
    (tmp_path / "models" / "models.json").write_text(json.dumps(FORMAT_1))
    found = classify(Saved.read(tmp_path), ONE_PICTURE, "genre").iloc[0]
    assert found.tolist() == ["tiger", pytest.approx(0.731), "tiger; peony", "unvalidated"]
    assert search(tmp_path, "magpies", by_object=True)["id"].tolist() == ["008", "007"]
