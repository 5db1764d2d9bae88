import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from chapters_here import forget_results
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from minhwa_lib import InputError, Study
from minhwa_lib.features import extraction
from minhwa_lib.models import Blend, Concatenation, ImageOnly, Lora, PatchMil, blend, losses
from minhwa_lib.models.validation import cross_validate
from minhwa_lib.protocols.splits import Split
from minhwa_lib.study import BoxedObjects, Deletion, Eras, Patterns, Symbols
from minhwa_lib.study.boxes import crop_boxes
from minhwa_lib.study.deletion import painted_over

pytestmark = pytest.mark.slow


def rewrite(file, change):
    table = pd.read_csv(file, dtype=str, keep_default_na=False)
    change(table)
    table.to_csv(file, index=False)


@pytest.fixture(scope="module")
def study(make_collection, small):
    return Study(make_collection(small, captions=["keyword_en"]), resamples=200)


def everything_about(study, row):
    grounding, symbols = study.grounding, Symbols(study)
    found = [study.classify(model) for model in ("cross_attention", "best")]
    found += [symbols.from_inventories()[0], symbols.from_evidence(with_layout=True)]
    found += symbols.grounded_variants().values()
    known = grounding.known[study.design.folds[row]]
    maps = [grounding.evidence.maps[row][..., known], *(study.motifs.hits(name).map(row) for name in ("crane", "rock"))]
    return [*maps, *(each.probabilities[each.rows == row][:, np.argsort(each.classes)] for each in found)]


def test_no_held_out_painting_influences_its_own_prediction_or_map(study, make_collection, small):
    row, ids, folds = int(study.corpus.crop_rows[0]), study.design.ids, study.design.folds
    held = set(ids[folds == folds[row]])
    manifest = make_collection(small, captions=["keyword_en"], folds="folds.csv")
    pd.DataFrame({"id": ids, "fold": folds}).to_csv(manifest.parent / "folds.csv", index=False)

    def relabel(paintings):
        rows = paintings["id"].isin(held)
        paintings.loc[rows, "genre"] = np.roll(paintings.loc[rows, "genre"], 1)
        paintings.loc[rows & (paintings["id"] != ids[row]), ["objects", "keyword_en"]] = "a thing seen nowhere else"

    def redraw(crops):
        crops.loc[crops["painting"].isin(held), ["objects", "x", "y"]] = ["a thing seen nowhere else", "1", "1"]

    rewrite(manifest.parent / "paintings.csv", relabel)
    rewrite(manifest.parent / "crops.csv", redraw)
    for before, after in zip(everything_about(study, row), everything_about(Study(manifest), row), strict=True):
        assert after.astype(float) == pytest.approx(before.astype(float), abs=1e-4)


def test_a_study_encodes_only_what_is_read(make_collection, small, monkeypatch):
    views, shelf_of = [], extraction.shelf_of
    monkeypatch.setattr(extraction, "shelf_of", lambda view: views.append(type(view).__name__) or shelf_of(view))
    study = Study(make_collection(small))
    assert views == []
    assert study.features.image.shape == (90, 512)
    assert set(views) == {"Frame", "Preview", "Extent", "Clip"}
    assert len(study.classify("image").rows) == 90


STEPS = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 1),
        "label": st.sampled_from(["genre", "era"]),
        "model": st.sampled_from([ImageOnly(epochs=3, loss="focal"), ImageOnly(epochs=2, loss="focal"), Blend()]),
        "constant": st.sampled_from([(losses, "FOCUS", 2.0), (losses, "FOCUS", 0.5), (blend, "MIXING_PENALTY", 1.0)]),
        "relabelled": st.booleans(),
    }
)


@given(steps=st.lists(STEPS, min_size=2, max_size=4))
@settings(max_examples=6, phases=[Phase.generate])
def test_a_warm_cache_gives_a_cold_caches_numbers(study, tmp_path_factory, steps):
    def numbers(step, cold):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(*step["constant"])
            if cold:
                forget_results(patch, tmp_path_factory.mktemp("cold"))
            fresh = Study(study.corpus.path, seed=step["seed"])
            fresh.duplicates = study.duplicates
            if step["relabelled"]:
                fresh.corpus.labels.iloc[:10] = fresh.corpus.labels.iloc[10:20].to_numpy()
            return fresh.classify(step["model"], step["label"]).probabilities

    warm = [numbers(step, cold=False) for step in steps]
    assert np.array_equal(warm[-1], numbers(steps[-1], cold=True))


def test_a_scikit_learn_classifier_runs_on_our_folds(study):
    task, folds = study.design.protocol(), study.design.folds
    splits = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(5)]
    expected = cross_val_predict(LogisticRegression(C=50), study.features.image, task.truth, cv=splits)
    found = study.classify(LogisticRegression(C=50))
    assert (found.predicted == expected).all()
    table = study.compare(LogisticRegression(C=50))
    assert table.loc["minus best", "value"] == pytest.approx(found.pooled() - study.classify("best").pooled())


class Remembers:
    """A class in the form that `cross_validate` documents."""

    fits = 0

    def __init__(self, classes, seed, device, guess):
        self.guess = np.eye(classes)[guess]

    def fit(self, inputs, targets, split):
        Remembers.fits += 1

    def predict(self, inputs, rows):
        return {"probabilities": np.tile(self.guess, (len(rows), 1))}


def test_a_users_own_class_runs_on_our_folds_and_is_never_cached(study):
    for _ in range(2):
        assert (study.cross_validate("mine", Remembers, {}, guess=2).predicted == 2).all()
    assert Remembers.fits == 10


def test_a_rescanned_painting_shares_its_fold_and_bad_files_are_listed(make_collection, small):
    manifest = make_collection(small, captions=None, crops=None)
    images = manifest.parent / "images"
    with Image.open(images / "demo-0001.jpg") as original:
        trimmed = original.crop((6, 6, original.width - 4, original.height))
        trimmed.reduce(2).point(lambda v: 0.9 * v).save(images / "demo-0002.jpg")
    shutil.copyfile(images / "demo-0003.jpg", images / "demo-0004.jpg")
    (images / "demo-0089.jpg").write_bytes((images / "demo-0089.jpg").read_bytes()[:3000])
    (images / "demo-0090.jpg").unlink()
    study = Study(manifest)
    ids, folds = study.design.ids, study.design.folds
    planted = set(zip(study.corpus.catalogue["duplicate_of"], ids, strict=True))
    found = {tuple(ids[pair]) for pair in study.duplicates[["first", "second"]].to_numpy()}
    assert found - planted == {("demo-0001", "demo-0002"), ("demo-0003", "demo-0004")}
    assert folds[0] == folds[1]
    assert set(study.corpus.skipped) == {"demo-0089", "demo-0090"}
    assert "demo-0090.jpg" in study.corpus.skipped["demo-0090"]
    decisions = type(study.corpus.decisions)
    rejection = SimpleNamespace(ids=("demo-0001", "demo-0002"), decision=SimpleNamespace(choice="reject"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decisions, "of", lambda _, *kinds: [rejection] * ("duplicate" in kinds))
        assert len(Study(manifest).duplicates) == len(study.duplicates) - 1
    assert ".jpg" not in str(Study(manifest, public=True).corpus.skipped)
    with pytest.raises(InputError, match="has no captions"):
        study.classify("concat")


def test_crops_without_boxes_are_located(study, make_collection, small):
    crops = {"catalogue": "crops.csv", "painting": "painting", "image": "image", "targets": {"objects": "objects"}}
    unboxed = Study(make_collection(small, captions=None, crops=crops))
    errors = np.abs(crop_boxes(unboxed.features) - crop_boxes(study.features)).max(1)
    assert (errors < 0.02).mean() >= 0.98


def test_the_usual_place_is_that_of_the_other_folds(study):
    boxed = BoxedObjects(study.grounding)
    first_fold = study.grounding.bags.folds[boxed.crops] == 0
    boxed.boxes = np.where(first_fold[:, None], [0, 0, 0.07, 0.07], [0.93, 0.93, 0.07, 0.07])
    maps = boxed.usual_place()[first_fold & study.grounding.bags.scored[boxed.objects]]
    assert set(maps.reshape(len(maps), -1).argmax(1)) == {195}


def test_keywords_alone_train_a_detector(make_collection, small):
    grounding = Study(make_collection(small, captions=None, crops=None), resamples=200).grounding
    found = grounding.detect(PatchMil())
    assert not grounding.bags.from_crops
    assert found.pooled() > 2 * found.values["truth"].mean()


def test_motif_search_finds_the_drawn_objects_out_of_fold(study):
    ours, papers = Patterns(study).against_the_catalogue()
    truth, likely = ours.values["truth"].astype(bool), ours.values["probabilities"] >= 0.5
    assert truth[likely].mean() > 0.9
    assert likely[truth].mean() > 0.8
    assert ours.minus(papers).low > 0


def test_a_mount_is_cut_away_unless_the_manifest_says_otherwise(make_collection):
    manifest = make_collection({"paintings": 4, "genres": 2}, crops=None)
    file = manifest.parent / "images" / "demo-0001.jpg"
    painting = Image.effect_mandelbrot((400, 300), (-0.8, 0, -0.7, 0.15), 200).convert("RGB")
    ImageOps.expand(painting, 100, "#20304a").save(file)
    table = pd.read_csv(manifest.parent / "paintings.csv")
    table.assign(x=0, y=0, w=500, h=400).head(1).to_csv(manifest.parent / "paintings.csv", index=False)
    keys = manifest.read_text("utf-8")

    def box_with(key):
        manifest.write_text(keys + key, "utf-8")
        return Study(manifest).features.of_preview("box")[:][0].tolist()

    assert box_with("") == pytest.approx([100, 100, 400, 300], abs=8)
    assert box_with("find_frames: false") == [0, 0, 600, 500]
    assert box_with("subject_box: [x, y, w, h]") == [0, 0, 500, 400]


@pytest.mark.parametrize("replace", [False, True])
def test_a_manifest_extends_or_replaces_the_glossary(make_collection, replace):
    manifest = make_collection({"paintings": 4, "genres": 2}, glossary="ours.csv", replace_glossary=replace)
    (manifest.parent / "ours.csv").write_text("korean,english\n자전거,bicycle\n", "utf-8")
    motifs = Study(manifest).motifs
    assert motifs.column("bicycle") == motifs.column("자전거") is not None
    assert (motifs.column("해태") is None) == replace


def test_painting_over_touches_only_the_chosen_patches():
    image = Image.fromarray(np.tile(np.uint8([0, 200]), (40, 30))).convert("RGB")
    kept = np.ones((2, 3), bool)
    kept[1, 2] = False
    changed = np.asarray(painted_over(image, kept))[..., 0] != np.asarray(image)[..., 0]
    assert changed[20:, 40:].all()
    assert changed.sum() == 20 * 20


def test_deleting_no_pixels_changes_nothing_and_deleting_all_ruins_the_classifier(study):
    deletion, intact = Deletion(study), study.classify("image")
    nothing, everything = (deletion.of_pixels(ImageOnly(), 6, [share])["evidence"] for share in (0.0, 1.0))
    same_works = intact.on_the_works_of(nothing)
    expected = same_works.probabilities[np.arange(6), same_works.truth]
    assert nothing.values["true_probability"] == pytest.approx(expected, abs=0.2)  # it reads the preview's JPEG
    assert everything.pooled("true_probability") < nothing.pooled("true_probability") - 0.2


def test_each_grounded_variant_is_a_model_of_its_own(study):
    variants = Symbols(study).grounded_variants()
    assert list(variants) == ["mixture", "evidence_expert", "guided_pooling", "distillation", "pretraining"]
    assert len({each.probabilities.tobytes() for each in variants.values()}) == 5
    assert all(each.minus(each.chance()).low > 0 for each in variants.values())


def test_an_era_that_the_order_omits_takes_no_part_in_the_trend(make_collection, small):
    order = ["colonial period", "post-liberation"]
    labels = {"genre": {"kind": "content"}, "era": {"kind": "style", "order": order}}
    study = Study(make_collection(small, labels=labels, captions=None, crops=None), resamples=200)
    trend, saturation = Eras(study).saturation(), study.features.of_preview("saturation")[:][:, 0]
    earlier, later = (saturation[study.design.labels("era") == era].mean() for era in order)
    assert trend.order == order
    assert trend.pooled.value == pytest.approx(later - earlier, abs=1e-5)


def test_lora_trains_adapters_alone_on_the_heads_budget(study):
    lora = Lora(encoder=study.features.encoders.image, epochs=1)
    split = Split(np.arange(6), np.arange(6, 8), np.arange(8, 10))
    ((model, outputs),) = cross_validate(lora, [(study.fits.inputs(lora), study.design.protocol().truth)], [split])
    trained = {name: value for name, value in model.named_parameters() if value.requires_grad}
    hidden = Concatenation().hidden
    assert sum(value.numel() for value in trained.values()) == pytest.approx(513 * hidden + 4 * (hidden + 1), rel=0.06)
    assert all("lora_" in name or name.startswith("classifier") for name in trained)
    assert all(value.abs().sum() > 0 for name, value in trained.items() if "lora_B" in name)
    assert outputs["probabilities"].sum(1) == pytest.approx([1, 1])


def test_lora_is_cross_validated_like_any_classifier(study, monkeypatch):
    import open_clip

    def small_network(self):
        return open_clip.CLIP(512, {"layers": 1, "width": 64, "patch_size": 56}, {"layers": 1, "vocab_size": 9}).visual

    image = study.classify("image")  # read before the network is swapped for one that trains in seconds
    monkeypatch.setattr(type(study.features.encoders.image), "load", small_network)
    found = study.classify(Lora(encoder=study.features.encoders.image, epochs=1))
    assert found.name == ("genre", "P1", "lora", "")
    assert (found.rows.tolist(), found.folds.tolist()) == (image.rows.tolist(), image.folds.tolist())
    assert found.minus(image).high < 0
