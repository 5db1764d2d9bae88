"""`minhwa check`, and what each chapter needs."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.ingest.check import check_manifest
from minhwa_lib.protocols.bags import Bags
from minhwa_lib.protocols.design import Design
from minhwa_lib.protocols.needs import lacks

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
        ({"inventory": None}, {"grounding"}),
        ({"labels": "{era: {kind: style}}"}, {"transfer", "dichotomy", "confound"}),
        ({"labels": None}, {"fusion", "transfer", "dichotomy", "faithfulness", "insufficiency", "confound"}),
    ],
)
def test_chapters_that_cannot_run(manifest, changes, chapters):
    report = check_manifest(manifest(**changes))
    assert {line.split()[0] for line in report if " no. " in line} == chapters
    assert "`crops`" in lacks(design_of(manifest(**changes)), ["crops"])


def design_of(manifest):
    return Design(load_corpus(manifest), np.empty((0, 2), int))


def test_the_era_is_the_ordered_style_and_never_the_target(manifest):
    assert design_of(manifest()).era == "era"
    assert design_of(manifest(labels="{era: {kind: style, order: [e0]}, ink: {kind: style}}")).era == "ink"


def test_check_counts_works_and_readable_pictures_as_the_chapters_do(manifest, tmp_path):
    def fusion(**changes):
        return next(line for line in check_manifest(manifest(**changes)) if line.startswith("  fusion"))

    assert fusion().endswith("yes")
    assert "5 or more distinct works" in fusion(group="era")
    for number in range(1, 33, 2):
        (tmp_path / f"{number}.jpg").unlink()
    assert "5 or more distinct works" in fusion()


def test_a_collection_with_several_sources_is_never_told_to_add_a_second(manifest):
    assert "two or more sources" in lacks(design_of(manifest(source=None)), ["P3"])
    assert "both in the largest source and in the rest" in lacks(design_of(manifest(source="donor")), ["P3"])


def test_rare_text_of_closed_records_is_withheld_by_one_rule(manifest):
    corpus = load_corpus(manifest())
    corpus.inventory.loc[[0, 1, 2, 3], "objects"] = "pine; four"
    corpus.inventory.loc[[4, 5, 6, 7, 8], "objects"] = "five"
    corpus.inventory.loc[[10, 11, 12, 13, 14], "objects"] = "copies"
    corpus.inventory.loc[9, "objects"] = "open"
    corpus.paintings.loc[9, "redistributable"] = True
    public, private = (Design(corpus, np.array([[10, 11]]), public=each) for each in (True, False))
    assert private.inventory("objects").names == ["copies", "five", "four", "open", "pine"]
    assert public.inventory("objects").names == ["withheld objects 0", "five", "withheld objects 2", "open", "pine"]
    assert Bags(public, "objects").terms.names == public.inventory("objects").names
    assert public.disclosure.withheld_cells(corpus.catalogue["donor"]) == {"solo1"}


def test_the_report_lists_what_a_build_would_skip(manifest, tmp_path):
    (tmp_path / "1.jpg").unlink()
    (tmp_path / "2.jpg").write_bytes((tmp_path / "2.jpg").read_bytes()[:-100])
    (tmp_path / "c.csv").write_text("of,x,y,w,h,what\n3.jpg,40,0,9,9,pine\n")
    crops = "{catalogue: c.csv, painting: of, box: [x, y, w, h], targets: {objects: what}}"
    report = "\n".join(check_manifest(manifest(crops=crops, source=None)))
    for text in ("skip 3", "No such file", "truncated", "outside the image", "`order`: 'e2'", "add `source", "roughly"):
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
