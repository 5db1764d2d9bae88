"""One small book, built through papermill with the real encoders, and everything done with a finished run."""

import base64
import doctest
import json
import re
import shutil
import subprocess
import sys
from functools import cache

import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest
from nbclient import NotebookClient
from nbformat.sign import NotebookNotary
from PIL import Image
from playwright.sync_api import sync_playwright
from test_pages import public_definitions

from minhwa_lib import InputError, Study, build, gather_metrics, open_chapter, predict, release, search
from minhwa_lib._util.errors import ChapterError
from minhwa_lib.analysis.verdicts import COLUMNS, KEY
from minhwa_lib.desk import Desk
from minhwa_lib.publish.chapters import Chapter, all_chapters
from minhwa_lib.publish.lab import prepare_lab
from minhwa_lib.publish.pages import tagged
from minhwa_lib.report import Explorer
from minhwa_lib.report.viewer.data import ViewerData

pytestmark = pytest.mark.slow

HOSTILE = "<script>window.hacked=1</script> {{ x }} `y` $a_b$"
SECRET = "zanzibarish"
RARE = "quixotrope"  # a keyword of four closed records
OWN_CHAPTER = """
# %% tags=["parameters"]
manifest = None
run = "."

# %%
import matplotlib.pyplot as plt
from sklearn.neighbors import KNeighborsClassifier
from minhwa_lib import open_chapter

page = open_chapter("my_notes", globals())
print(open("beside.txt").read(), "resamples:", page.study.fits.resamples, set(page.study.corpus.paintings["name"]))
plt.plot([1, 2]);

# %%
page.results(page.scores([page.study.classify(KNeighborsClassifier())]), "Neighbours.")
"""
PARAMETERS = {
    "resamples": 200,
    "sample": 3,
    "cluster_seeds": 2,
    "block_seeds": 2,
    "classes": "fish; mountain",
    "device": "cpu",
}


@pytest.fixture(scope="module")
def manifest(make_collection, small):
    captions = [{"column": f"keyword_{language}", "field": "keyword"} for language in ("en", "ko")]
    labels = {
        "genre": {"kind": "content"},
        "=era": {"kind": "style", "order": ["late Joseon", "colonial period", "post-liberation"]},
    }
    path = make_collection(small, title=HOSTILE, redistributable="open", labels=labels, captions=[*captions, "title"])
    table = pd.read_csv(path.parent / "paintings.csv", dtype=str, keep_default_na=False)
    table["open"] = ["yes", "no"] * 45
    table["title"] = [f"=1+1 {HOSTILE.replace('<', '&lt;')}", SECRET] * 45
    table["genre"] = table["genre"].replace("Landscape", HOSTILE)
    table["painter"] = table["painter"].map(lambda name: "Early hands" if name < "Hand D" else "Late hands")
    table["=era"] = table.pop("era").mask(table.index < 4, "")
    crops = pd.read_csv(path.parent / "crops.csv", dtype=str, keep_default_na=False)
    closed = crops[crops["painting"].isin(table["id"][table["open"] == "no"])].drop_duplicates("painting").head(4)
    crops.loc[closed.index, "objects"] += f"; {RARE}"
    crops.to_csv(path.parent / "crops.csv", index=False)
    table.loc[table["id"].isin(closed["painting"]), "objects"] += f"; {RARE}"
    table.loc[90] = table.loc[0].to_dict() | {"id": "broken", "image": "paintings.csv"}
    table.to_csv(path.parent / "paintings.csv", index=False)
    return path


@pytest.fixture(scope="module")
def own_chapter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "beside.txt").write_text("read from beside the chapter")
    (folder / "my_notes.py").write_text(OWN_CHAPTER)
    return folder / "my_notes.py"


@pytest.fixture(scope="module")
def run(manifest, own_chapter, tmp_path_factory):
    out = tmp_path_factory.mktemp("run") / "run{a} [1]"
    options = [str(word) for name, value in PARAMETERS.items() for word in ("-p", name, value)]
    command = [sys.executable, "-m", "minhwa_lib", "build", manifest, "--out", out, "--chapter", own_chapter]
    subprocess.run([*command, *options], check=True)
    return out


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def run_examples(manifest, run, tmp_path_factory):
    """Run a docstring's examples, once, and return the folder that they know as `scratch`."""
    page = open_chapter("examples", {"manifest": manifest, "run": tmp_path_factory.mktemp("page"), "resamples": 200})
    names = {each.__name__: each for each in public_definitions()}
    names |= {"np": np, "manifest": manifest, "run": run, "page": page, "study": page.study}

    @cache
    def examples_of(definition):
        scratch, runner = tmp_path_factory.mktemp("scratch"), doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
        for example in doctest.DocTestFinder().find(definition, globs=names | {"scratch": scratch}):
            runner.run(example)
        assert runner.tries > runner.failures == 0
        return scratch

    return examples_of


@pytest.mark.parametrize("definition", list(public_definitions()), ids=lambda each: each.__name__)
def test_a_docstrings_examples_run(definition, run_examples):
    run_examples(definition)


def test_a_users_chapter_shows_its_ordinary_output_and_shares_the_builds_settings(run):
    page = (run / "html" / "my_notes.html").read_text("utf-8")
    for text in ("read from beside the chapter", "resamples: 200", "Your chapters"):
        assert text in page
    assert re.search(r'<img[^>]* src="_images/\w+\.png"', page)
    assert gather_metrics([run]).query("chapter == 'my_notes'")["model"].tolist() == ["KNeighborsClassifier"]


def test_the_results_keep_the_contract(run):
    metrics = pd.read_csv(run / "results" / "metrics.csv")
    assert list(metrics) == COLUMNS
    assert not metrics.duplicated(KEY).any()
    promised = (
        "image text concat cross_attention best global patch_mil evidence "
        "random shuffled patch_norm gradient centre own_object paper"
    )
    assert set(promised.split()) <= set(metrics["model"])
    assert set(metrics["chapter"]) >= {
        "dataset",
        "fusion",
        "transfer",
        "dichotomy",
        "grounding",
        "faithfulness",
        "confound",
        "artists",
    }
    findings = pd.read_csv(run / "results" / "findings.csv", index_col="claim")
    untested = findings.index[findings["verdict"] == "not testable"]
    assert set(untested) == {"object_field_carries_text", "lora_does_not_help"}  # so `=era` has kept its verdicts
    assert findings["verdict"]["captions_carry_genre"] == "supported"
    assert "=era" in set(gather_metrics([run])["label"])
    assert pd.read_csv(run / "results" / "skipped.csv")["id"].tolist() == ["broken"]
    assert len(pd.read_csv(run / "results" / "folds.csv")) == len(pd.read_csv(run / "results" / "frames.csv")) == 90


def test_every_page_opens_offline_and_text_stays_text(run):
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[offline]).new_page()
        problems = []
        page.on("request", lambda request: request.url.startswith("http") and problems.append(request.url))
        page.on("pageerror", lambda error: problems.append(str(error)))
        for name in ["index", *(chapter.page for chapter in all_chapters()), "method"]:
            page.goto((run / "html" / f"{name}.html").as_uri())
            assert page.evaluate("window.hacked") is None
            assert HOSTILE in page.inner_text(".bd-header-announcement")
            assert (
                page.locator(".minhwa mjx-container, .stderr, .traceback, .text_plain, article img:not([alt])").count()
                == 0
            )
            assert page.locator(".minhwa.answer").count() == 1 or not name.startswith(("0", "findings")), name
        page.wait_for_selector("mjx-container")
        page.goto((run / "html" / "01_dataset.html").as_uri())
        assert HOSTILE in page.inner_text("article")
        assert "broken" in page.inner_text("article")
    assert problems == []


def test_the_curators_lists_paste_back(run, manifest):
    suggestions = pd.read_csv(run / "results" / "suggestions.csv")
    assert set(suggestions["id"]) == {f"demo-000{number}" for number in range(1, 5)}
    assert list(pd.read_csv(manifest.parent / "paintings.csv")) == [
        name.lstrip("'") for name in suggestions if not name.startswith("minhwa")
    ]
    assert not suggestions["title"].str.startswith("=").any()
    assert set(pd.read_csv(run / "results" / "zero_shot.csv")["minhwa suggested"]) == {"fish", "mountain"}


def test_predict_labels_new_pictures_and_flags_strange_ones(run, manifest, make_collection, small, tmp_path):
    new = make_collection(small | {"paintings": 20, "seed": 5}, crops=None)
    truth = pd.read_csv(new.parent / "paintings.csv")["genre"].replace("Landscape", HOSTILE)
    with_captions = predict(run, new, tmp_path / "out.csv")
    assert (with_captions["genre"] == truth).mean() > 0.75
    assert (with_captions["unlike the collection"] == "no").mean() > 0.75
    assert (tmp_path / with_captions["overlay"][0]).is_file()
    assert with_captions["=era reliability"][0] != "validated"

    Image.effect_mandelbrot((300, 300), (-2, -1.5, 1, 1.5), 50).save(tmp_path / "fractal.png")
    (tmp_path / "empty.jpg").touch()
    loose = predict(run, [new.parent / "images" / "demo-0001.jpg", tmp_path / "empty.jpg", tmp_path / "fractal.png"])
    assert loose["genre"][0] == truth[0]
    assert loose["unlike the collection"][1] == "yes"
    assert "empty.jpg" in loose["problem"][2]
    with pytest.raises(InputError, match="holds no predictions"):
        predict(run, new, manifest.parent / "paintings.csv")


def test_predict_keeps_corrections_and_never_labels_its_own_overlays(run, manifest, tmp_path, capsys):
    shutil.copy(manifest.parent / "images" / "demo-0001.jpg", tmp_path)
    out = tmp_path / "labels.csv"
    assert predict(run, tmp_path, out).equals(predict(run, tmp_path, out))
    assert len(list(tmp_path.rglob("*.csv"))) == 1
    assert len(predict(run, tmp_path, tmp_path / "other.csv")) == 1

    corrected = out.read_bytes().replace(b"\n", b",checked\n")
    out.write_bytes(corrected)
    predict(run, tmp_path, out)
    (kept,) = tmp_path.glob("labels.edited-*.csv")
    assert kept.read_bytes() == corrected
    assert str(kept) in capsys.readouterr().err


def test_search_by_words_object_and_example(run, manifest):
    table = pd.read_csv(manifest.parent / "paintings.csv", index_col="id")
    for words in ("calligraphy", "붓글씨 한자"):
        assert (table["genre"][search(run, words, top=5)["id"]] == "Character").mean() >= 0.8
    commonest = pd.read_csv(manifest.parent / "crops.csv")["objects"].mode()[0]
    assert table["objects"][search(run, commonest, by_object=True, top=5)["id"]].str.contains(commonest).mean() >= 0.6
    assert search(run, manifest.parent / "images" / "demo-0007.jpg")["id"][0] == "demo-0007"
    assert not search(run, "giraffe", by_object=True)["likely"].any()


def test_search_points_at_a_motif_given_by_word_box_or_cut_out(run, manifest, tmp_path):
    crops = pd.read_csv(manifest.parent / "crops.csv")
    motif = crops["objects"].mode()[0]
    painting, *box = crops.loc[crops["objects"] == motif, ["painting", "x", "y", "width", "height"]].iloc[0]
    scan, (x, y, width, height) = manifest.parent / "images" / f"{painting}.jpg", map(int, box)
    Image.open(scan).crop((x, y, x + width, y + height)).save(tmp_path / "detail.png")
    shown = pd.read_csv(manifest.parent / "paintings.csv", index_col="id")["objects"].str.contains(motif)
    by_box = search(run, scan, box=box, top=5)
    others = [search(run, painting, box=box, word=motif, top=5), search(run, tmp_path / "detail.png", True, 5)]
    for found in (by_box, *others):
        assert shown[found["id"]].mean() >= 0.8
    own = by_box.set_index("id").loc[painting]
    assert x < own["x"] + own["width"] / 2 < x + width
    assert y < own["y"] + own["height"] / 2 < y + height
    for bad, cause in (((9000, 9000, 5, 5), "outside"), ((1, 2, 3), "not four numbers")):
        with pytest.raises(InputError, match=cause):
            search(run, scan, box=bad)
    with pytest.raises(InputError, match="empty"):
        search(run, " ")


def test_search_gives_the_score_that_the_book_used(run, manifest):
    motifs = Study(manifest, device="cpu").motifs
    found = search(run, motifs.names[0], by_object=True, top=90).sort_values("id")
    assert found["score"].to_numpy() == pytest.approx(motifs.scores[:, 0], abs=0.001)


def test_the_desk_labels_a_dropped_scan_as_predict_does(run, make_collection, small):
    scan = make_collection(small | {"paintings": 20, "seed": 5}, crops=None).parent / "images" / "demo-0001.jpg"
    dropped, predicted = Desk(run).label("new.jpg", scan.read_bytes()), predict(run, scan).iloc[0]
    assert {each["label"]: each["class"] for each in dropped["labels"]} == predicted[["genre", "=era"]].to_dict()
    assert dropped["motifs"][0]["motif"] in predicted["symbols"]


def test_damaged_or_newer_models_are_refused(run, tmp_path):
    models = shutil.copytree(run / "models", tmp_path / "models")
    (models / "models.safetensors").write_bytes((models / "models.safetensors").read_bytes()[:-8] + b"damaged!")
    with pytest.raises(InputError, match=r"models\.safetensors: the file is damaged"):
        search(tmp_path, "pine")
    (models / "models.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="newer minhwa"):
        search(tmp_path, "pine")


def test_a_release_holds_no_path_and_nothing_of_a_closed_row(run, manifest, run_examples):
    out = run_examples(release)
    files = {file: file.read_bytes() for file in out.rglob("*") if file.is_file()}
    assert {".pdf", ".tex", ".safetensors", ".csv", ".html"} <= {file.suffix for file in files}
    ours = [line for line in (run / "results" / "metrics.csv").read_bytes().splitlines() if b"my_notes" not in line]
    assert files[out / "results" / "metrics.csv"].splitlines() == ours
    assert RARE.encode() in (run / "models" / "models.json").read_bytes()
    assert RARE in ViewerData(run).index()["objects"]
    assert any(SECRET.encode() in file.read_bytes() for file in (run / "html").glob("*.html"))
    for forbidden in (SECRET, RARE, str(manifest.parent), str(run), sys.prefix):
        assert [file for file, content in files.items() if forbidden.encode() in content] == []
    pictured = b"".join(
        name for file, content in files.items() for name in re.findall(rb'alt="\d+ paintings?:[^"]*', content)
    )
    assert {int(number) % 2 for number in re.findall(rb"demo-(\d+)", pictured)} == {1}
    assert count_pictures(out) < 0.6 * count_pictures(run)


def count_pictures(run):
    files = [file.read_bytes() for file in (run / "html" / "explorer").rglob("*") if file.is_file()]
    return sum(content.startswith(b"\xff\xd8") + content.count(base64.b64encode(b"\xff\xd8\xff")) for content in files)


def test_a_rebuild_runs_only_what_changed_and_loses_nobodys_work(run, manifest, tmp_path, monkeypatch, capsys):
    out, executed, execute = shutil.copytree(run, tmp_path / "run"), [], Chapter.execute
    monkeypatch.setattr(Chapter, "execute", lambda self, *rest: executed.append(self.name) or execute(self, *rest))
    disputed = out / "results" / "disputed.csv"
    disputed.write_bytes(note := disputed.read_bytes() + b"ask the donor\n")
    models = contents(out / "models")

    build(manifest, out, ["grounding"], PARAMETERS | {"classes": "bird; rock"})  # which outdates the curator chapter
    assert executed == ["findings"]
    assert (disputed.read_bytes(), contents(out / "models")) == (note, models)
    assert "left out of the build" in (out / "html" / "09_curator.html").read_text("utf-8")

    build(manifest, out, parameters=PARAMETERS | {"classes": "bird; rock"})
    assert executed[1:] == ["curator", "findings"]
    assert (out / "results" / "findings.csv").read_bytes() == (run / "results" / "findings.csv").read_bytes()
    (kept,) = (out / "results").glob("disputed.edited-*.csv")
    assert kept.read_bytes() == note
    assert str(kept) in capsys.readouterr().err

    before = contents(out)
    (broken := tmp_path / "broken.py").write_text("1 / 0\n")
    with pytest.raises(ChapterError, match="ZeroDivisionError"):
        build(manifest, out, parameters=PARAMETERS | {"classes": "bird; rock"}, chapters=[broken])
    assert contents(out) == before


def run_all(file, *cells, change=("", "")):
    """Run a notebook in a live kernel, as JupyterLab would, and return what its last cell gives."""
    notebook = nbformat.read(file, 4)
    for cell in tagged(notebook, "parameters"):
        cell.source = cell.source.replace(*change)
    notebook.cells += map(nbformat.v4.new_code_cell, cells)
    NotebookClient(notebook, resources={"metadata": {"path": file.parent}}).execute()
    return notebook.cells[-1].outputs[-1]["data"]["text/plain"]


def test_notebooks_in_the_lab_leave_the_run_as_it_was(run, tmp_path):
    run = shutil.copytree(run, tmp_path / "run")
    before, lab = contents(run), prepare_lab(run)
    assert not lab.is_relative_to(run)
    notebook = nbformat.read(lab / "notebooks" / "08_artists.ipynb", 4)
    assert len(tagged(notebook, "parameters") + tagged(notebook, "injected-parameters")) == 1
    notary = NotebookNotary()
    assert notary.check_signature(notebook)
    notary.store.close()

    opening = Explorer(run).painting
    assert opening.startswith("demo-")
    assert run_all(lab / "explore.ipynb") == repr((opening, 90))
    # Even the run's own copy writes elsewhere; and its cells may be run again, after a cell that was skipped.
    again = [
        "seed = 2",
        'page = open_chapter("dataset", globals())',
        'page.study.require("order")',
        "study.design.seed",
    ]
    assert run_all(run / "notebooks" / "01_dataset.ipynb", *again, change=("seed = 0", "seed = 1")) == "1"
    assert contents(run) == before
    assert json.loads((lab / "results" / "chapters" / "provenance.json").read_bytes())["seed"] == 2

    (lab / "explore.ipynb").write_text("mine")
    (lab / "notebooks" / "02_fusion.ipynb").write_text("mine")
    kept = contents(lab)
    assert contents(prepare_lab(run)) == kept


def test_the_lab_explains_what_it_cannot_open(run, tmp_path):
    with pytest.raises(InputError, match="not a run"):
        prepare_lab(tmp_path)
    shutil.copy(run / "run.json", tmp_path)
    with pytest.raises(InputError, match="no explorer data"):
        prepare_lab(tmp_path)


def test_plain_papermill_runs_a_chapter_and_refuses_a_misspelt_parameter(run, manifest, tmp_path):
    (chapter,) = (each for each in all_chapters() if each.name == "dichotomy")
    nbformat.write(chapter.notebook, notebook := tmp_path / "chapter.ipynb")
    given = {"manifest": str(manifest), "run": str(tmp_path), "resamples": 200, "device": "cpu"}
    papermill.execute_notebook(notebook, tmp_path / "done.ipynb", given, progress_bar=False)
    ours = "results/chapters/dichotomy.csv"
    assert (tmp_path / ours).read_bytes() == (run / ours).read_bytes()
    with pytest.raises(papermill.PapermillExecutionError, match="did you mean 'seed'"):
        papermill.execute_notebook(notebook, tmp_path / "done.ipynb", given | {"sead": 1}, progress_bar=False)


def test_help_imports_no_torch():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "minhwa_lib", "--help"], capture_output=True, text=True
    )
    assert "typer" in done.stderr
    assert "torch" not in done.stderr
