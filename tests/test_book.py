"""One small book, built through papermill with the real encoders, and everything done with a finished run."""

import base64
import json
import re
import shutil
import subprocess
import sys

import nbformat
import pandas as pd
import papermill
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from minhwa_lib import InputError, build, predict, search
from minhwa_lib.analysis.verdicts import COLUMNS, KEY
from minhwa_lib.cli import one_value_per_option
from minhwa_lib.publish.chapters import Chapter, ChapterError, all_chapters
from minhwa_lib.publish.releasing import release

HOSTILE = "<script>window.hacked=1</script> {{ x }} `y` $a_b$"
SECRET = "zanzibarish"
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
        "era": {"kind": "style", "order": ["late Joseon", "colonial period", "post-liberation"]},
    }
    path = make_collection(small, title=HOSTILE, redistributable="open", labels=labels, captions=[*captions, "title"])
    table = pd.read_csv(path.parent / "paintings.csv", dtype=str, keep_default_na=False)
    table["open"] = ["yes", "no"] * 45
    table["title"] = [f"=1+1 {HOSTILE.replace('<', '&lt;')}", SECRET] * 45
    table["genre"] = table["genre"].replace("Landscape", HOSTILE)
    table["painter"] = table["painter"].map(lambda name: "Early hands" if name < "Hand D" else "Late hands")
    table.loc[:3, "era"] = ""
    table.loc[90] = table.loc[0].to_dict() | {"id": "broken", "image": "paintings.csv"}
    table.to_csv(path.parent / "paintings.csv", index=False)
    return path


@pytest.fixture(scope="module")
def run(manifest, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    options = [str(word) for name, value in PARAMETERS.items() for word in ("-p", name, value)]
    subprocess.run([sys.executable, "-m", "minhwa_lib", "build", manifest, "--out", out, *options], check=True)
    return out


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
    assert set(untested) == {"object_field_carries_text", "lora_does_not_help"}
    assert pd.read_csv(run / "results" / "skipped.csv")["id"].tolist() == ["broken"]
    assert len(pd.read_csv(run / "results" / "folds.csv")) == 90


def test_every_page_opens_offline_and_text_stays_text(run):
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[offline]).new_page()
        problems = []
        page.on("request", lambda request: request.url.startswith("http") and problems.append(request.url))
        page.on("pageerror", lambda error: problems.append(str(error)))
        for name in ["index", *(chapter.source.stem for chapter in all_chapters()), "method"]:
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
        name for name in suggestions if not name.startswith("minhwa")
    ]
    assert not suggestions["title"].str.startswith("=").any()
    assert set(pd.read_csv(run / "results" / "zero_shot.csv")["minhwa suggested"]) == {"fish", "mountain"}


def test_predict_labels_new_pictures_and_flags_strange_ones(run, manifest, make_collection, small, tmp_path):
    new = make_collection(small | {"paintings": 40, "seed": 5}, crops=None)
    truth = pd.read_csv(new.parent / "paintings.csv")["genre"].replace("Landscape", HOSTILE)
    with_captions = predict(run, new, tmp_path / "out.csv")
    assert (with_captions["genre"] == truth).mean() > 0.75
    assert (with_captions["unlike the collection"] == "no").mean() > 0.75
    assert (tmp_path / with_captions["overlay"][0]).is_file()
    assert with_captions["era reliability"][0] != "validated"

    Image.effect_mandelbrot((300, 300), (-2, -1.5, 1, 1.5), 50).save(tmp_path / "fractal.png")
    (tmp_path / "empty.jpg").touch()
    loose = predict(run, [new.parent / "images" / "demo-0001.jpg", tmp_path / "empty.jpg", tmp_path / "fractal.png"])
    assert loose["genre"][0] == truth[0]
    assert loose["unlike the collection"][1] == "yes"
    assert "empty.jpg" in loose["problem"][2]
    with pytest.raises(InputError, match="holds no predictions"):
        predict(run, new, manifest.parent / "paintings.csv")


def test_search_by_words_object_and_example(run, manifest):
    table = pd.read_csv(manifest.parent / "paintings.csv", index_col="id")
    for words in ("calligraphy", "붓글씨 한자"):
        assert (table["genre"][search(run, words, top=5)["id"]] == "Character").mean() >= 0.8
    commonest = pd.read_csv(manifest.parent / "crops.csv")["objects"].mode()[0]
    assert table["objects"][search(run, commonest, by_object=True, top=5)["id"]].str.contains(commonest).mean() >= 0.6
    assert search(run, manifest.parent / "images" / "demo-0007.jpg")["id"][0] == "demo-0007"
    with pytest.raises(InputError, match="knows no 'unicorn'"):
        search(run, "unicorn", by_object=True)


def test_damaged_or_newer_models_are_refused(run, tmp_path):
    models = shutil.copytree(run / "models", tmp_path / "models")
    (models / "models.safetensors").write_bytes((models / "models.safetensors").read_bytes()[:-8] + b"damaged!")
    with pytest.raises(InputError, match=r"models\.safetensors: the file is damaged"):
        search(tmp_path, "pine")
    (models / "models.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer minhwa"):
        search(tmp_path, "pine")


def test_a_release_holds_no_path_and_nothing_of_a_closed_row(run, manifest, tmp_path):
    out = release(run, tmp_path / "public")
    files = {file: file.read_bytes() for file in out.rglob("*") if file.is_file()}
    assert {".pdf", ".tex", ".safetensors", ".csv", ".html"} <= {file.suffix for file in files}
    assert files[out / "results" / "metrics.csv"] == (run / "results" / "metrics.csv").read_bytes()
    assert any(SECRET.encode() in file.read_bytes() for file in (run / "html").glob("*.html"))
    for forbidden in (SECRET, str(manifest.parent), str(run), sys.prefix):
        assert [file for file, content in files.items() if forbidden.encode() in content] == []
    pictured = b"".join(
        name for file, content in files.items() for name in re.findall(rb'alt="\d+ paintings?:[^"]*', content)
    )
    assert {int(number) % 2 for number in re.findall(rb"demo-(\d+)", pictured)} == {1}
    assert count_pictures(out) < 0.6 * count_pictures(run)


def count_pictures(run):
    files = [file.read_bytes() for file in (run / "html" / "explorer").rglob("*") if file.is_file()]
    return sum(content.startswith(b"\xff\xd8") + content.count(base64.b64encode(b"\xff\xd8\xff")) for content in files)


def test_only_a_changed_chapter_runs_again_and_a_failure_spares_the_book(run, manifest, tmp_path, monkeypatch):
    out, executed, execute = shutil.copytree(run, tmp_path / "run"), [], Chapter.execute
    monkeypatch.setattr(Chapter, "execute", lambda self, *rest: executed.append(self.name) or execute(self, *rest))
    build(manifest, out, parameters=PARAMETERS | {"classes": "bird; rock"})
    assert executed == ["curator", "findings"]
    assert (out / "results" / "metrics.csv").read_bytes() == (run / "results" / "metrics.csv").read_bytes()

    before = (out / "run.json").read_bytes()
    (broken := tmp_path / "01_dataset.py").write_text('# %% tags=["parameters"]\nseed = 0\n\n# %%\n1 / 0\n')
    monkeypatch.setattr("minhwa_lib.publish.building.all_chapters", lambda: [Chapter(broken), *all_chapters()[1:]])
    with pytest.raises(ChapterError, match="ZeroDivisionError"):
        build(manifest, out, parameters=PARAMETERS)
    assert (out / "run.json").read_bytes() == before


def test_a_bare_folder_says_what_each_chapter_needs(manifest, tmp_path):
    (bare := manifest.with_name("bare.yml")).write_text("folders: images\n")
    front = build(bare, tmp_path, ["fusion", "curator"], PARAMETERS)
    assert "has no label" in front.with_name("02_fusion.html").read_text("utf-8")
    assert "left out of the build" in front.with_name("03_transfer.html").read_text("utf-8")
    assert set(pd.read_csv(tmp_path / "results" / "findings.csv")["verdict"]) == {"not testable"}
    assert len(search(tmp_path, "fish")) == 10
    assert json.loads((tmp_path / "models" / "models.json").read_bytes())["classifiers"] == []


def test_plain_papermill_runs_a_chapter_and_refuses_a_misspelt_parameter(run, manifest, tmp_path):
    (chapter,) = (each for each in all_chapters() if each.name == "dichotomy")
    nbformat.write(chapter.notebook, notebook := tmp_path / "chapter.ipynb")
    given = {"manifest": str(manifest), "run": str(tmp_path), "resamples": 200, "device": "cpu"}
    papermill.execute_notebook(notebook, tmp_path / "done.ipynb", given, progress_bar=False)
    ours = "results/chapters/dichotomy.csv"
    assert (tmp_path / ours).read_bytes() == (run / ours).read_bytes()
    with pytest.raises(papermill.PapermillExecutionError, match="did you mean 'seed'"):
        papermill.execute_notebook(notebook, tmp_path / "done.ipynb", given | {"sead": 1}, progress_bar=False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"parameters": {"sead": 1}}, "did you mean 'seed'"),
        ({"parameters": {"seed": "one"}}, "not of type int"),
        ({"only": ["fussion"]}, "did you mean 'fusion'"),
        ({"manifest": "absent.yml"}, "absent.yml"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(arguments, message, tmp_path):
    with pytest.raises(InputError, match=message):
        build(out=tmp_path / "run", **arguments)
    assert not (tmp_path / "run").exists()


def test_options_take_several_values():
    typed = "build --only fusion transfer m.yml -p seed 1 --out run"
    assert (
        " ".join(one_value_per_option(typed.split())) == "build --only fusion --only transfer m.yml -p seed=1 --out run"
    )


def test_help_imports_no_torch():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "minhwa_lib", "--help"], capture_output=True, text=True
    )
    assert "typer" in done.stderr
    assert "torch" not in done.stderr
