"""`minhwa check`, and what each chapter needs."""

import subprocess
import sys

import pytest
from PIL import Image

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.ingest.check import check_manifest
from minhwa_lib.protocols.needs import CHAPTER_NEEDS, era_label, missing, unmet

KEYS = {
    "source": "museum",
    "artist": "painter",
    "labels": "{genre: {kind: content}, ink: {kind: style}, era: {kind: style, order: [e0, e1]}}",
    "captions": "[text]",
    "inventory": "{objects: text}",
}


@pytest.fixture
def manifest(tmp_path):
    rows = [f"{n}.jpg,g{n % 2},i{n % 2},e{n % 3},m{n // 30},solo{n // 39},p{n // 20},pine" for n in range(40)]
    (tmp_path / "p.csv").write_text("\n".join(["image,genre,ink,era,museum,donor,painter,text", *rows]))
    for number in range(40):
        Image.effect_noise((32, 32), 50).save(tmp_path / f"{number}.jpg")

    def write(**changes):
        keys = {"catalogue": "p.csv", "image": "image", **KEYS, **changes}
        (tmp_path / "m.yml").write_text("".join(f"{key}: {value}\n" for key, value in keys.items() if value))
        return tmp_path / "m.yml"

    return write


@pytest.mark.parametrize(
    ("changes", "chapters"),
    [
        ({}, set()),
        ({"source": None}, {"transfer"}),
        ({"source": "donor"}, {"transfer"}),
        ({"artist": "museum"}, {"artists"}),
        ({"captions": None}, {"dichotomy"}),
        ({"inventory": None}, {"grounding", "faithfulness", "insufficiency"}),
        ({"labels": "{era: {kind: style}}"}, {"transfer", "dichotomy", "confound"}),
        ({"labels": None}, {"fusion", "transfer", "dichotomy", "faithfulness", "insufficiency", "confound"}),
    ],
)
def test_chapters_that_cannot_run(manifest, changes, chapters):
    corpus = load_corpus(manifest(**changes))
    assert {chapter for chapter in CHAPTER_NEEDS if unmet(corpus, chapter)} == chapters
    assert "`crops`" in missing(corpus, "crops")


def test_the_era_is_the_ordered_style_and_never_the_target(manifest):
    assert era_label(load_corpus(manifest())) == "era"
    assert era_label(load_corpus(manifest(labels="{era: {kind: style, order: [e0]}, ink: {kind: style}}"))) == "ink"


def test_the_report_lists_what_a_build_would_skip(manifest, tmp_path):
    (tmp_path / "1.jpg").unlink()
    (tmp_path / "2.jpg").write_bytes((tmp_path / "2.jpg").read_bytes()[:-100])
    (tmp_path / "c.csv").write_text("of,x,y,w,h,what\n3.jpg,40,0,9,9,pine\n")
    crops = "{catalogue: c.csv, painting: of, box: [x, y, w, h], targets: {objects: what}}"
    report = "\n".join(check_manifest(manifest(crops=crops, source=None)))
    for text in ("skip 3", "No such file", "truncated", "outside the image", "`order`: e2", "add `source", "roughly"):
        assert text in report


def test_table_and_image_problems_come_together(manifest, tmp_path):
    (tmp_path / "1.jpg").unlink()
    with pytest.raises(InputError, match=r"no column 'nope'.*\n1.jpg: .*No such file"):
        check_manifest(manifest(source="nope"))
    with pytest.raises(InputError, match="no image can be read"):
        check_manifest(manifest(image="text", id="image"))


def test_init_and_check_load_no_model(manifest, tmp_path):
    script = (
        "import pathlib, sys; from minhwa_lib.cli.collection import check, init; folder = pathlib.Path(sys.argv[1]);"
        "init(folder); check(folder / 'manifest.yml'); assert not {'torch', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True, capture_output=True)
