"""The viewer in both homes, on a small collection whose features are planted rather than encoded."""

import os
import queue
import re
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from minhwa_lib._util.errors import InputError
from minhwa_lib.analysis.faithfulness import perturbation_curves
from minhwa_lib.cli.lab import NOTEBOOK, lab
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.models.fusion import LinearHead
from minhwa_lib.report.viewer import Explorer
from minhwa_lib.report.viewer.bundle import book_markup
from minhwa_lib.report.viewer.data import ViewerData
from minhwa_lib.report.viewer.exhibition import Exhibition
from minhwa_lib.study.grounding import Evidence

COUNT, SCROLL, HOSTILE, HIDDEN = 90, 1, 2, 3
CLASSES, OBJECTS = ["animal", "flower", "landscape"], ["crane", "peony", "tiger"]
TEXT = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1> {{ 7*7 }} `a` ${b} $x$ \\ \u2028."
TIGER = (3, 11)  # the row and column of the one patch that shows it, in the scroll


class PlantedStudy(SimpleNamespace):
    def __len__(self):
        return COUNT


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, rows, random = tmp_path_factory.mktemp("collection"), np.arange(COUNT), np.random.default_rng(0)
    for row in rows:
        Image.new("RGB", (1600, 160) if row == SCROLL else (60, 80), (row * 37 % 256, 2 * row, 120)).save(
            folder / f"{row}.jpg"
        )
    table = pd.DataFrame({"id": [f"w{row}" for row in rows], "image": [f"{row}.jpg" for row in rows]})
    table = table.assign(title=[f"Work {row}" for row in rows], genre=np.take(CLASSES, rows % 3), note="Ink.", ko="먹")
    table = table.assign(museum=np.where(rows < 30, "North", "South"), era=np.where(rows % 2, "late", "early"))
    table["url"] = "https://museum.example/record"
    table.loc[7, ["note", "ko"]] = "A Magpie scolds.", "까치와 호랑이"
    table.loc[HIDDEN, ["title", "note"]] = "Secret title", "Secret caption"
    table.to_csv(folder / "works.csv", index=False)
    manifest = {"catalogue": "works.csv", "id": "id", "image": "image", "source": "museum", "link": "url"}
    manifest["labels"] = {"genre": {"kind": "content"}, "era": {"kind": "style"}}
    manifest["captions"] = ["note", {"column": "ko", "field": "note"}]
    (folder / "manifest.yml").write_text(yaml.safe_dump(manifest, sort_keys=False), "utf-8")
    corpus = load_corpus(folder / "manifest.yml")
    # Planted after loading, so that the viewer does not lean on the loader's own tidying.
    corpus.paintings.loc[HOSTILE, ["name", "link"]] = TEXT, "javascript:window.ran=1"
    corpus.captions.loc[HOSTILE, "note"] = TEXT
    tokens = random.normal(size=(COUNT, 196, 8)).astype(np.float32)
    task = SimpleNamespace(classes=CLASSES, truth=rows % 3, splits=[SimpleNamespace(test=rows)])
    return PlantedStudy(
        corpus=corpus,
        target="genre",
        field_names=["note"],
        canvas=random.normal(size=(COUNT, 8)),
        protocol=lambda: task,
        inventory=None,
        tokens=SimpleNamespace(one=tokens.__getitem__, all=tokens),
        previews=SimpleNamespace(one=lambda row: np.fromfile(folder / f"{row}.jpg", np.uint8)),
    )


@pytest.fixture(scope="module")
def surrogate(study):
    head = LinearHead(len(CLASSES))
    head.build({"patches": study.tokens.all.mean(1)}, np.arange(COUNT))
    return head


@pytest.fixture(scope="module")
def evidence():
    maps = np.random.default_rng(1).normal(-6, 0.5, (COUNT, 196, 3)).astype(np.float16)
    maps[SCROLL, TIGER[0] * 14 + TIGER[1], 2] = 4
    return Evidence(OBJECTS, maps, 1 / (1 + np.exp(-maps.max(1).astype(float))))


def publish(exhibition, run):
    exhibition.write(run)
    head = '<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    (run / "html" / "explorer.html").write_text(head + book_markup(), "utf-8")
    (run / "run.json").write_text('{"minhwa_format": 1}', "utf-8")
    return run


@pytest.fixture(scope="module")
def run(study, surrogate, evidence, tmp_path_factory):
    rows = np.arange(COUNT)
    predicted = (rows + (rows % 10 == 0)) % 3  # every tenth is wrong
    found = SimpleNamespace(classes=CLASSES, rows=rows, predicted=predicted, values={"attention": np.ones((COUNT, 1))})
    found.probabilities = 0.1 + 0.7 * np.eye(3)[predicted]
    terms = SimpleNamespace(known=np.ones(1, bool), of=lambda crop: ["tiger"])
    grounding = SimpleNamespace(from_crops=True, study=study, objects=OBJECTS, rows=np.array([SCROLL]), terms=terms)
    grounding.truth = np.array([[False, False, True]])
    boxed = SimpleNamespace(located=np.ones(1, bool), crop_boxes=np.array([[0.75, 0.2, 0.15, 0.3]]))
    exhibition = Exhibition(study, rows != HIDDEN)
    exhibition.add_predictions(found)
    exhibition.add_attention(found)
    exhibition.add_deletion([surrogate])
    exhibition.add_maps(SimpleNamespace(grounding=grounding, evidence=evidence, boxed=boxed, supervised=True))
    return publish(exhibition, tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[rules])


@pytest.fixture
def page(browser):
    """A page that fails its test on any error, or any request beyond this machine."""
    page, errors = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.requested = []
    page.on("request", lambda request: page.requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield page
    page.close()
    assert not errors
    assert all(url.startswith(("file:", "blob:", "data:", "http://localhost:")) for url in page.requested)


def visit(page, run, fragment=""):
    page.goto(f"{(run / 'html' / 'explorer.html').as_uri()}#{fragment}")
    expect(page.locator(".evidence img")).to_be_visible()


def test_filters_and_search_narrow_the_gallery(page, run):
    visit(page, run)
    steps = [("Prediction", "wrong", 9), ("Genre", "animal", 3), ("Source", "South", 2), ("Era", "late", 0)]
    for menu, value, left in steps:
        page.get_by_label(menu, exact=True).select_option(value)
        expect(page.get_by_role("option").locator(".mount")).to_have_count(left)
    page.get_by_text("Clear").click()
    for query in ("scolds MAGPIE", "호랑"):
        page.get_by_role("searchbox").fill(query)
        expect(page.locator(".tally span")).to_have_text("1 of 89")
        expect(page.locator("h2")).to_have_text("Work 7")
        page.get_by_text("Clear").click()
    page.get_by_label("Object", exact=True).select_option("tiger")
    expect(page.locator(".evidence figcaption")).to_have_text("Tiger · peaks at 98%")


@pytest.mark.parametrize("view", ["", "&zoom=4&x=0.8&saliency=1"])
def test_evidence_lands_on_its_patch_of_a_long_scroll(page, run, view):
    visit(page, run, f"id=w{SCROLL}&object=tiger&boxes=1{view}")
    image, canvas, box = (page.locator(f".evidence {part}") for part in ("img", "canvas", ".box"))
    x, y, width, height = (image.bounding_box()[key] for key in ("x", "y", "width", "height"))
    assert width / height == pytest.approx(10, rel=0.01)
    assert canvas.bounding_box() == image.bounding_box()
    assert (box.bounding_box()["x"] - x) / width == pytest.approx(0.75, abs=0.005)
    glow = canvas.evaluate("""canvas => {
        const {data, width, height} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const lit = [...Array(width * height).keys()].filter(at => data[4 * at] > 200);
        const mean = of => lit.reduce((sum, at) => sum + of(at) + 0.5, 0) / lit.length;
        return [mean(at => Math.floor(at / width)) / height, mean(at => at % width) / width];
    }""")
    centre = (np.array(TIGER) + 0.5) / 14
    assert glow == pytest.approx(centre, abs=0.01)
    page.mouse.move(x + centre[1] * width, y + centre[0] * height)
    expect(page.locator(".tip p").first).to_have_text("tiger98%")


def test_the_deletion_slider_gives_pythons_probability(page, run, study, surrogate, evidence):
    orders = {"": evidence.maps[[5]].max(2), "peony": evidence.maps[[5], :, 1]}
    curves = perturbation_curves(surrogate, study.tokens.all[[5]], np.array([5 % 3]), orders)
    visit(page, run, "id=w5&saliency=1")
    for name, scores in orders.items():
        page.locator(f".chip[value='{name}']").click()
        for deleted in (0, 1, 60, 196):
            page.get_by_label("Patches deleted").fill(str(deleted))
            shown = float(page.locator("output").get_attribute("data-probability"))
            assert shown == pytest.approx(curves[name]["deletion"][0, deleted], abs=1e-3)
            gone = page.locator(".evidence .patches i").evaluate_all("all => all.map(each => each.matches('.gone'))")
            assert set(np.flatnonzero(gone)) == set(np.argsort(-scores[0], kind="stable")[:deleted])
            expect(page.locator(".legend .gradient b")).to_have_text(
                f"{curves['gradient']['deletion'][0, deleted]:.0%}"
            )


def test_keys_change_the_view_and_its_address_reopens_it(page, run):
    visit(page, run, "id=w6")
    page.locator(".stage").focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("h2")).to_have_text("Work 7")
    for key in ("]", "s", "l", ".", "+", "Shift+ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator(".tip p")).to_have_count(3)
    expect(page).to_have_url(re.compile(r"#id=w7&object=\w+&deleted=7&saliency=1&language=ko&zoom=1.6.*y="))
    address, before = page.url, page.locator(".evidence img").bounding_box()
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator(".fields p")).to_have_text("까치와 호랑이")
    expect(page.locator(".gradient img")).to_be_visible()
    assert page.locator(".evidence img").bounding_box() == pytest.approx(before, abs=1)
    page.locator(".similar button").first.press("Enter")  # the button is replaced, yet the keys still work
    expect(page.locator("h2")).not_to_have_text("Work 7")
    page.keyboard.press("?")
    expect(page.locator(".shortcuts")).to_be_visible()
    page.evaluate("location.hash = 'id=nothing&object=none&zoom=-3&deleted=1e9&opacity=x'")
    expect(page.locator(".plot > span")).to_have_text("196 of 196 patches deleted")


def test_only_what_is_shown_is_loaded(page, run):
    visit(page, run, "id=w0")
    loaded = {url.partition("/explorer/")[2] for url in page.requested}
    assert {name for name in loaded if "thumbnails" not in name} == {"", "index.js", "works/0.js", "pictures/0.jpg"}
    assert len(loaded) < COUNT / 2
    page.get_by_role("listbox").press("End")
    expect(page.locator(".tile[aria-selected=true]")).to_have_text("Work 89")


def test_a_phone_in_the_dark(page, run):
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, run, "id=w0&saliency=1")
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    expect(page.locator(".viewer")).to_have_css("color-scheme", "dark")
    assert page.locator(".viewer").evaluate("node => node.scrollWidth <= node.clientWidth && node.clientWidth < 360")
    page.get_by_text("Browse").click()
    page.locator(".tile", has_text="Work 4").click()
    expect(page.locator("h2")).to_have_text("Work 4")
    expect(page.get_by_role("link")).to_have_attribute("href", "https://museum.example/record")


def assert_text_stays_text(page):
    for selector in (".viewer h2", ".fields p"):
        expect(page.locator(selector)).to_have_text(TEXT)
    expect(page.locator(".viewer a")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_text_stays_text(page, run):
    visit(page, run, f"id=w{HOSTILE}")
    assert_text_stays_text(page)


def test_withheld_paintings_and_local_paths_are_nowhere(run, study):
    written = b"".join(file.read_bytes() for file in run.rglob("*") if file.is_file())
    for secret in (b"Secret", b"secret", study.previews.one(HIDDEN).tobytes(), study.corpus.path.parent.name.encode()):
        assert secret not in written


def test_pictures_alone_are_enough_and_so_is_nothing(page, study, tmp_path):
    visit(page, publish(Exhibition(study, np.arange(COUNT) == 0), tmp_path))
    page.locator(".stage").focus()
    for key in ("]", "s", "b", ".", "+", "Shift+ArrowLeft", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".controls:visible, .deletion:visible, .prediction")).to_have_count(0)
    publish(Exhibition(study, np.zeros(COUNT, bool)), tmp_path)
    assert not list(tmp_path.rglob("*.jpg"))
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("90 withheld")


def test_mistakes_are_explained(run, tmp_path):
    with pytest.raises(InputError, match="not a run"):
        lab(tmp_path)
    shutil.copy(run / "run.json", tmp_path)
    with pytest.raises(InputError, match="no explorer data"):
        lab(tmp_path)
    with pytest.raises(InputError, match="no painting 'w3'"):
        Explorer(run, painting=f"w{HIDDEN}")
    with pytest.raises(ValueError, match="not one of"):
        ViewerData(run).read("../../run.json")


def test_an_edited_notebook_is_kept(run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jupyterlab.labapp", SimpleNamespace(LabApp=SimpleNamespace(launch_instance=len)))
    notebook = shutil.copytree(run, tmp_path / "run") / NOTEBOOK
    notebook.write_text("mine", "utf-8")
    lab(notebook.parent)
    assert notebook.read_text("utf-8") == "mine"


@contextmanager
def jupyterlab(run, home):
    """`minhwa lab` with settings of its own. Yields the server's address and token."""
    with socket.socket() as free:
        free.bind(("localhost", 0))
        port = free.getsockname()[1]
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(home / name) for name in folders}
    command = [sys.executable, "-m", "minhwa_lib", "lab", str(run), "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, encoding="utf-8") as server:
        lines = queue.Queue()
        (reader := threading.Thread(target=lambda: [lines.put(line) for line in server.stderr])).start()
        try:
            while not (found := re.search(r"(http://localhost:\d+)/\S*token=(\w+)", lines.get(timeout=60))):
                pass
            yield found[0]
            httpx.post(f"{found[1]}/api/shutdown?token={found[2]}", trust_env=False)
            server.wait(30)
        finally:
            server.terminate()
            reader.join(30)


def test_jupyterlab_shows_the_same_viewer_and_python_drives_it(page, run, tmp_path):
    with jupyterlab(run, tmp_path) as address:
        assert httpx.get(httpx.URL(address).join("/api/contents"), trust_env=False).status_code == 403
        page.goto(address)
        expect(page.get_by_text(re.compile(r"\| Idle"))).to_be_visible(timeout=60_000)
        page.keyboard.press("Shift+Enter")
        expect(page.locator(".evidence img")).to_have_js_property("naturalWidth", 60, timeout=60_000)
        expect(page.get_by_text("Jupyter news")).to_have_count(0)
        page.locator(".tile", has_text="Work 6").click()
        page.keyboard.press("ArrowRight")
        page.keyboard.press("b")  # JupyterLab's own key for a new cell
        expect(page.locator(".viewer h2")).to_have_text("Work 7")
        page.get_by_label("Prediction", exact=True).select_option("right")
        expect(page.locator(".jp-Notebook .jp-Cell")).to_have_count(2)
        page.wait_for_timeout(300)  # the traits follow once the view has settled
        cell = page.locator(".jp-Cell .cm-content").nth(1)
        cell.fill(f"print(explorer.painting, len(explorer.matches)); explorer.painting = 'w{HOSTILE}'")
        cell.press("Control+Enter")
        expect(page.locator(".jp-OutputArea-output pre")).to_have_text("w7 80")
        assert_text_stays_text(page)
        page.evaluate("document.body.dataset.jpThemeLight = 'false'")
        expect(page.locator(".viewer")).to_have_css("color-scheme", "dark")
        page.goto("about:blank")
