"""Every chapter on collections that lack things, with a user's own patch encoder whose grid is not square."""

import json

import pandas as pd
import pytest
from chapters_here import run_chapters, verdicts_of

from minhwa_lib import InputError, Study, build, predict, search
from minhwa_lib.features.extraction import shelf_of
from minhwa_lib.ingest.check import check_manifest
from minhwa_lib.publish.chapters import all_chapters
from minhwa_lib.report.viewer.data import ViewerData

pytestmark = pytest.mark.slow

ENCODER = """
import torch
from minhwa_lib import PatchEncoder

WIDTH = 24


class Strips(PatchEncoder):
    size, grid = (96, 64), (4, 6)

    def load(self):
        torch.manual_seed(0)
        return torch.nn.Conv2d(3, WIDTH, 16, stride=16)

    def forward(self, network, pixels):
        tokens = network(pixels).flatten(2).transpose(1, 2)
        return tokens.amax(1)[:, :16], tokens
"""
CHAPTERS = [chapter.name for chapter in all_chapters()]
LABELS = {"genre": {"kind": "content"}, "era": {"kind": "style"}}
CROPS = {"catalogue": "crops.csv", "painting": "painting", "box": ["x", "y", "width", "height"]}
POOR = {
    "keywords alone": {"captions": None, "crops": None, "source": None, "inventory": {"objects": "objects"}},
    "crops alone": {
        "captions": ["keyword_en"],
        "inventory": None,
        "source": "painter",
        "crops": CROPS | {"targets": {"objects": "objects"}},
    },
    "no label": {"labels": None, "captions": None, "crops": None, "inventory": {"objects": "objects"}},
}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    file = tmp_path_factory.mktemp("own") / "encoders.py"
    file.write_text(ENCODER)
    return f"{file}:Strips"


@pytest.mark.parametrize("lacking", POOR)
def test_every_chapter_runs_or_says_why_and_check_agrees(lacking, encoder, make_collection, small, tmp_path):
    manifest = make_collection(small, **{"labels": LABELS, "artist": None} | POOR[lacking])
    reasons = run_chapters(manifest, tmp_path, CHAPTERS, patch_encoder=encoder, resamples=100, public=True)
    refused = {line.split()[0] for line in check_manifest(manifest) if " no. " in line}
    assert {chapter for chapter in CHAPTERS if reasons[chapter] is None} == refused
    assert "grounding" not in refused
    assert (verdicts_of(tmp_path)["own_object_localises"] != "not testable") == (lacking == "crops alone")
    assert any("two or more sources" in each for each in reasons["confound"] or []) == (lacking == "keywords alone")
    assert ViewerData(tmp_path).index()["grid"] == [4, 6]

    example = manifest.parent / "images" / "demo-0007.jpg"
    table = predict(tmp_path, example, tmp_path / "new.csv", patch_encoder=encoder)
    assert (tmp_path / table["overlay"][0]).is_file()
    assert search(tmp_path, example, patch_encoder=encoder)["id"][0] == "demo-0007"
    genres = pd.read_csv(manifest.parent / "paintings.csv", index_col="id")["genre"]
    assert (genres[search(tmp_path, "calligraphy", top=5)["id"]] == "Character").mean() >= 0.8
    assert json.loads((tmp_path / "models" / "models.json").read_bytes())["patch_encoder"] == "Strips"
    with pytest.raises(InputError, match="name it with --patch-encoder"):
        predict(tmp_path, example)


def test_with_no_named_object_the_claims_rest_on_detected_motifs(make_collection, small, tmp_path, capsys):
    manifest = make_collection(small, labels=LABELS, captions=None, crops=None, inventory=None)
    reasons = run_chapters(manifest, tmp_path, ("grounding", "motifs", "faithfulness", "findings"), resamples=100)
    assert reasons["grounding"] is None
    assert "not testable" not in set(verdicts_of(tmp_path)[["evidence_is_faithful", "inventory_is_insufficient"]])
    # The chapter says so, and then Findings beside each of its two verdicts.
    assert capsys.readouterr().out.count("motifs that a model detected") >= 3


def test_a_bare_folder_says_what_each_chapter_needs(make_collection, small, tmp_path):
    (bare := make_collection(small).with_name("bare.yml")).write_text("folders: images\n")
    front = build(bare, tmp_path, ["fusion", "motifs", "curator"], {"resamples": 200, "device": "cpu"})
    assert "has no label" in front.with_name("02_fusion.html").read_text("utf-8")
    assert "left out of the build" in front.with_name("03_transfer.html").read_text("utf-8")
    assert set(pd.read_csv(tmp_path / "results" / "findings.csv")["verdict"]) == {"not testable"}
    assert len(search(tmp_path, "fish")) == 10
    assert json.loads((tmp_path / "models" / "models.json").read_bytes())["classifiers"] == []


def test_an_edited_encoder_gets_features_of_its_own_and_a_wrong_one_an_error(make_collection, tmp_path):
    manifest, file = make_collection({"paintings": 4, "genres": 2}), tmp_path / "encoders.py"

    def features_of(source, name="Strips"):
        file.write_text(source)
        return Study(manifest, patch_encoder=f"{file}:{name}", precision="fp32").features

    sources = [ENCODER, ENCODER + "\n# A comment.\n", ENCODER.replace("24", "32"), ENCODER.replace("amax", "mean")]
    first, commented, *edited = (shelf_of(features_of(source).encoders.patch) for source in sources)
    assert first == commented
    assert len({first, *edited}) == 3
    with pytest.raises(InputError, match="a grid of 5 x 6 does not fit"):
        _ = features_of(ENCODER.replace("(4, 6)", "(5, 6)")).canvas
    with pytest.raises(InputError, match=r"no subclass of minhwa_lib\.PatchEncoder is named 'Stripes'"):
        _ = features_of(ENCODER, "Stripes").canvas
