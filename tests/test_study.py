import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from minhwa_lib import InputError, Study
from minhwa_lib.features.extraction import Features
from minhwa_lib.features.views import Pixels
from minhwa_lib.models.head import HIDDEN
from minhwa_lib.models.lora import Lora
from minhwa_lib.protocols.splits import Split
from minhwa_lib.study import symbols
from minhwa_lib.study.best_maps import BestMaps
from minhwa_lib.study.boxes import crop_boxes
from minhwa_lib.study.grounding import Grounding


def rewrite(file, change):
    table = pd.read_csv(file, dtype=str, keep_default_na=False)
    change(table)
    table.to_csv(file, index=False)


@pytest.fixture(scope="module")
def study(make_collection, small):
    return Study(make_collection(small, captions=["keyword_en"]), resamples=200)


def everything_about(study, row):
    grounding = Grounding(study)
    found = [study.classify(model) for model in ("cross_attention", "best")]
    found += [symbols.from_inventory(study, "objects"), symbols.from_evidence(grounding, with_layout=True)]
    learnt = np.searchsorted(grounding.columns, grounding.learnt[study.folds[row]])
    maps = [evidence.maps[row][:, learnt] for evidence in (grounding.evidence, BestMaps(grounding).evidence)]
    return [*maps, *(each.probabilities[each.rows == row][:, np.argsort(each.classes)] for each in found)]


def test_no_held_out_painting_influences_its_own_prediction_or_map(study, make_collection, small):
    row = int(study.corpus.crop_rows[0])
    held = set(study.ids[study.folds == study.folds[row]])
    manifest = make_collection(small, captions=["keyword_en"], folds="folds.csv")
    pd.DataFrame({"id": study.ids, "fold": study.folds}).to_csv(manifest.parent / "folds.csv", index=False)

    def relabel(paintings):
        rows = paintings["id"].isin(held)
        paintings.loc[rows, "genre"] = np.roll(paintings.loc[rows, "genre"], 1)
        paintings.loc[rows & (paintings["id"] != study.ids[row]), ["objects", "keyword_en"]] = (
            "a thing seen nowhere else"
        )

    def redraw(crops):
        crops.loc[crops["painting"].isin(held), ["objects", "x", "y"]] = ["a thing seen nowhere else", "1", "1"]

    rewrite(manifest.parent / "paintings.csv", relabel)
    rewrite(manifest.parent / "crops.csv", redraw)
    for before, after in zip(everything_about(study, row), everything_about(Study(manifest), row), strict=True):
        assert after.astype(float) == pytest.approx(before.astype(float), abs=1e-4)


def test_a_rescanned_painting_shares_its_fold_and_bad_files_are_listed(make_collection, small):
    manifest = make_collection(small, captions=None, crops=None)
    images = manifest.parent / "images"
    with Image.open(images / "demo-0001.jpg") as original:
        original.crop((6, 6, original.width - 4, original.height)).reduce(2).point(lambda v: 0.9 * v).save(
            images / "demo-0002.jpg"
        )
    shutil.copyfile(images / "demo-0003.jpg", images / "demo-0004.jpg")
    (images / "demo-0089.jpg").write_bytes((images / "demo-0089.jpg").read_bytes()[:3000])
    (images / "demo-0090.jpg").unlink()
    study = Study(manifest)
    planted = {
        (original, copy)
        for copy, original in zip(study.ids, study.corpus.catalogue["duplicate_of"], strict=True)
        if original
    }
    found = {tuple(study.ids[pair]) for pair in study.duplicates[["first", "second"]].to_numpy()}
    assert found - planted == {("demo-0001", "demo-0002"), ("demo-0003", "demo-0004")}
    assert study.folds[0] == study.folds[1]
    assert set(study.corpus.skipped) == {"demo-0089", "demo-0090"}
    with pytest.raises(InputError, match="needs captions"):
        study.classify("concat")


def test_crops_without_boxes_are_located(study, make_collection, small):
    crops = {"catalogue": "crops.csv", "painting": "painting", "image": "image", "targets": {"objects": "objects"}}
    errors = np.abs(crop_boxes(Study(make_collection(small, captions=None, crops=crops))) - crop_boxes(study)).max(1)
    assert (errors < 0.02).mean() >= 0.98


def test_keywords_alone_train_a_detector(make_collection, small):
    grounding = Grounding(Study(make_collection(small, captions=None, crops=None), resamples=200))
    found = grounding.detect("patch_mil")
    assert not grounding.from_crops
    assert found.pooled() > 2 * found.values["truth"].mean()
    assert BestMaps(grounding).evidence.maps.shape == (90, 196, len(grounding.objects))


def test_lora_trains_adapters_alone_on_the_heads_budget(study):
    inputs = {"image": study.image, "pixels": Features(Pixels(study.clip), study.corpus.pictures, "pixels")}
    split = Split(np.arange(6), np.arange(6, 8), np.arange(8, 10))
    ((model, outputs),) = study.fit(Lora, [(inputs, study.protocol().truth)], [split], 4, encoder=study.clip, epochs=1)
    trained = {name: value for name, value in model.named_parameters() if value.requires_grad}
    assert sum(value.numel() for value in trained.values()) == pytest.approx(513 * HIDDEN + 4 * (HIDDEN + 1), rel=0.06)
    assert all("lora_" in name or name.startswith("classifier") for name in trained)
    assert all(value.abs().sum() > 0 for name, value in trained.items() if "lora_B" in name)
    assert outputs["probabilities"].sum(1) == pytest.approx([1, 1])
