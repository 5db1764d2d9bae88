"""A small explorer whose data is planted rather than computed, and the browser in which the tests open it."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from scipy.special import expit

from minhwa_lib.report.viewer.bundle import book_markup, widget_module
from minhwa_lib.report.viewer.data import Exhibit, ViewerData

COUNT, SCROLL, HOSTILE, START = 90, 1, 2, 4
CLASSES, OBJECTS = ["animal", "flower", "landscape"], ["crane", "peony", "tiger"]
TEXT = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1> {{ 7*7 }} `a` ${b} $x$ \\ \u2028."
GRID = (9, 21)  # odd, and not square
PATCHES = GRID[0] * GRID[1]
TIGER = (3, 17)  # the row and column of the one patch that shows it, in the scroll
ABOUT = {"grid": GRID, "target": "genre", "era": "era", "eras": ["early", "late"], "withheld": 0, "start": START}
ABOUT |= {"classes": CLASSES, "objects": OBJECTS}


def picture(number):
    size = (1600, 160) if number == SCROLL else (60, 80)
    Image.new("RGB", size, (number * 37 % 256, 2 * number, 120)).save(jpeg := io.BytesIO(), "JPEG")
    return jpeg.getvalue()


def work(number):
    """Every tenth is predicted wrongly, every fourth shows a crane, and only the scroll shows a tiger."""
    random = np.random.default_rng(number)
    maps = random.normal(-6, 0.5, (*GRID, len(OBJECTS))).astype(np.float16)
    if number == SCROLL:
        maps[TIGER][2] = 4
    if number % 4 == 0:
        maps[0, 0, 0] = random.integers(1, 4)  # with ties, which the gallery must break by its own order
    seen = expit(maps.max((0, 1)).astype(float)).round(4).tolist()
    truth, predicted = number % 3, (number + (number % 10 == 0)) % 3
    card = {
        "id": f"w{number}",
        "name": f"Work {number}",
        "artist": "",
        "source": "North" if number < 30 else "South & 남",
        "label": CLASSES[truth],
        "era": "late" if number % 2 else "early",
        "predicted": CLASSES[predicted],
        "objects": {column: share for column, share in enumerate(seen) if share >= 0.5},
    }
    english, korean = ("A Magpie scolds.", "까치와 호랑이") if number == 7 else ("Ink.", "먹")
    shapes = {"added": (PATCHES, len(CLASSES)), "empty": len(CLASSES), "saliency": PATCHES}
    surrogate = {name: random.normal(0, 0.1, shape).astype(np.float16) for name, shape in shapes.items()}
    details = {
        "link": "https://museum.example/record",
        "facts": {"genre": card["label"], "era": card["era"]},
        "captions": {"en": {"note": english}, "ko": {"note": korean}},
        "attention": {"note": 1.0},
        "similar": [((number + step) % COUNT, 1 - step / 10) for step in range(1, 7)],
        "probabilities": (0.1 + 0.7 * np.eye(3)[predicted]).tolist(),
        "objects": seen,
        "named": [2] if number == SCROLL else [],
        "maps": maps.reshape(PATCHES, -1),
        "boxes": [{"box": [0.75, 0.2, 0.15, 0.3], "names": ["tiger"]}] if number == SCROLL else [],
        "surrogate": surrogate | {"truth": truth},
    }
    if number == HOSTILE:
        card["name"] = details["captions"]["en"]["note"] = TEXT
        details["link"] = "javascript:window.ran=1"
    return Exhibit(picture(number), card, details)


def publish(run, about=ABOUT, count=COUNT, work_at=work):
    ViewerData(run).write(about, count, work_at)
    head = '<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    (run / "html" / "explorer.html").write_text(head + book_markup(), "utf-8")
    (run / "run.json").write_text('{"minhwa_format": 1}', "utf-8")
    return run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("planted") / "run")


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


def assert_text_stays_text(page):
    for selector in (".viewer h2", ".fields p"):
        expect(page.locator(selector)).to_have_text(TEXT)
    expect(page.locator(".viewer a")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def assert_painting_fills_its_frame(page):
    """For an upright painting, which is as tall as its frame less the margin."""
    page.wait_for_function(
        """() => {
        const viewer = document.querySelector(".minhwa-explorer").shadowRoot;
        const [image, frame] = [".evidence img", ".evidence .frame"].map(part => viewer.querySelector(part));
        return image.naturalWidth && frame.clientHeight && image.clientHeight > 0.85 * frame.clientHeight;
    }""",
        timeout=5000,
    )
    expect(page.locator(".tile[aria-selected=true]")).to_be_in_viewport()


def show_widget(page, explorer):
    """Draw the widget's own front end with no JupyterLab, passing its requests for files to `explorer`."""

    def answer(request):
        replies = []
        explorer.send = lambda content, buffers: replies.append(list(buffers[0]))
        explorer._answer(explorer, request, [])
        return replies[0]

    page.expose_function("answer", answer)
    page.evaluate(
        """async ([script, fragment]) => {
        const listeners = {};
        const model = {
            get: () => fragment,
            set() {},
            save_changes() {},
            on: (name, listener) => (listeners[name] = listener),
            send: async request => listeners["msg:custom"](request, [new Uint8Array(await answer(request))]),
        };
        const widget = await import(URL.createObjectURL(new Blob([script], {type: "text/javascript"})));
        widget.default.render({model, el: document.body});
    }""",
        [widget_module(), explorer.fragment],
    )
