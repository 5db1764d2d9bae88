"""A run that the released code stored still opens, and gives the same answers. Its README explains the tolerances."""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from planted_viewer import browser as browser
from planted_viewer import page as page
from planted_viewer import show_widget
from playwright.sync_api import expect

from minhwa_lib import gather_metrics, predict, search
from minhwa_lib.report.viewer import Explorer

FIXTURE = Path(__file__).parent / "fixtures" / "run-97f762d"
EXPECTED = json.loads((FIXTURE / "expected.json").read_bytes())
PROBABILITY = 0.025
SEEN = 0.5  # symbols below this are not listed


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def stored(tmp_path):
    """The folder that holds `run` and `new`. Opening a run must leave it as it was."""
    with zipfile.ZipFile(FIXTURE / "run.zip") as archive:
        archive.extractall(tmp_path)
    before = contents(tmp_path / "run")
    yield tmp_path
    assert contents(tmp_path / "run") == before


def symbols(cell):
    return {name: float(share) for name, share in (each.rsplit(" ", 1) for each in cell.split("; ") if each)}


@pytest.mark.slow
@pytest.mark.parametrize("captions", ["pictures", "class_name", "korean", "english", "blank"])
def test_predictions_are_the_same(stored, captions):
    expected = pd.DataFrame(EXPECTED["predict"][captions])
    found = predict(stored / "run", stored / "new" if captions == "pictures" else stored / "new" / f"{captions}.yml")

    assert set(expected.columns) <= set(found.columns)
    assert [Path(name).stem for name in found["id"]] == [Path(name).stem for name in expected["id"]]
    assert found["genre probability"].tolist() == pytest.approx(expected["genre probability"].tolist(), abs=PROBABILITY)
    for column in ("genre reliability", "unlike the collection", "problem"):
        assert found[column].tolist() == expected[column].tolist()

    clear = expected["genre probability"] > 0.5 + PROBABILITY  # a near tie may fall either way
    assert found["genre"][clear].tolist() == expected["genre"][clear].tolist()
    sure = expected["genre probability"] > 0.9
    shortlist = "genre shortlist (90% coverage)"
    assert found[shortlist][sure].tolist() == expected[shortlist][sure].tolist()

    for now, then in zip(map(symbols, found["symbols"]), map(symbols, expected["symbols"]), strict=True):
        for name in now | then:
            assert now.get(name, SEEN) == pytest.approx(then.get(name, SEEN), abs=0.035)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "tolerance"), [("words", 0.4), ("english_words", 0.4), ("object", 0.001), ("example", 0.01)]
)
def test_searches_are_the_same(stored, kind, tolerance):
    query, scores = EXPECTED["search"][kind]["query"], EXPECTED["search"][kind]["scores"]
    found = search(stored / "run", stored / query if kind == "example" else query, by_object=kind == "object", top=30)
    assert dict(zip(found["id"], found["score"], strict=True)) == pytest.approx(scores, abs=tolerance)
    assert found["score"].is_monotonic_decreasing


def test_metrics_are_the_same(stored):
    found = gather_metrics([stored / "run"])
    expected = pd.read_csv(FIXTURE / "metrics.csv").fillna({"variant": "", "baseline": ""})
    assert set(found["run"]) == {str(stored / "run")}
    pd.testing.assert_frame_equal(found[expected.columns], expected, check_dtype=False)


def test_the_explorer_opens_in_python(stored):
    explorer = Explorer(stored / "run")
    assert explorer.painting == "demo-0007"
    assert explorer.matches == [f"demo-{number:04d}" for number in range(1, 31)]
    explorer.fragment = "label=산수화&deleted=1000"
    assert (explorer.painting, len(explorer.matches)) == ("demo-0005", 9)
    assert explorer.fragment.endswith("&deleted=196")


@pytest.mark.slow
def test_the_explorer_draws_its_maps(stored, page):
    show_widget(page, Explorer(stored / "run", fragment="object=crane&deleted=20"))
    expect(page.locator(".evidence .preview")).to_be_visible()
    expect(page.locator(".evidence figcaption")).to_contain_text("Crane · peaks at")
    expect(page.locator(".plot > p > span")).to_have_text("20 of 196 patches deleted")
    patch, picture = (
        page.locator(".evidence .gone").first.bounding_box(),
        page.locator(".evidence .preview").bounding_box(),
    )
    assert [picture[side] / patch[side] for side in ("width", "height")] == pytest.approx([14, 14], abs=0.1)
