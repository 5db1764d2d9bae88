"""A small explorer whose data is planted rather than computed, and the browser in which the tests open it."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from scipy.special import expit

from minhwa_lib.report.viewer.bundle import book_markup, widget_module
from minhwa_lib.report.viewer.data import Exhibit, StoredSearch, ViewerData

COUNT, SCROLL, HOSTILE, START = 90, 1, 2, 4
CLASSES, OBJECTS = ["animal", "flower", "landscape"], ["crane", "peony", "tiger"]
TEXT = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1> {{ 7*7 }} `a` ${b} $x$ \\ \u2028."
GRID = (9, 21)  # odd, and not square
PATCHES = GRID[0] * GRID[1]
SCROLL_GRID, SCROLL_SIZE = (9, 63), (6400, 640)  # three cells to a patch
TIGER = (3, 52)  # the row and column of the one cell that shows it, in the scroll
TIGER_BOX = [0.81, 0.3, 0.045, 0.2]
ABOUT = {"grid": GRID, "target": "genre", "era": "era", "eras": ["early", "late"], "withheld": 0, "start": START}
ABOUT |= {"classes": CLASSES, "objects": OBJECTS}
LOCAL = ("file:", "blob:", "data:", "http://localhost:", "http://127.0.0.1:")
NAMES = {
    11: ("Peony and magpie, with a dragonfly", "Hand A"),
    12: ("Magpie on a peony", "Hand C"),
    13: ("Peony and magpie", "Hand B"),
    14: ("Dragons", "Chŏng Sŏn"),
}
ENTRIES = {
    7: ("A Magpie scolds.", "까치와 호랑이"),
    9: ("본관6504-17", "배가 떠 있다"),
    10: ("By hand, c. 1800.", "배경"),
}


def picture(number):
    size = (1600, 160) if number == SCROLL else (60, 80)
    Image.new("RGB", size, (number * 37 % 256, 2 * number, 120)).save(jpeg := io.BytesIO(), "JPEG")
    return jpeg.getvalue()


def scan_of_the_scroll():
    """It is red where the tiger is, which its preview does not show."""
    scan = Image.new("RGB", SCROLL_SIZE, "white")
    left, top, width, height = np.multiply(TIGER_BOX, SCROLL_SIZE * 2).round().astype(int).tolist()
    scan.paste("red", (left, top, left + width, top + height))
    return scan


def objects(number):
    """Every fourth shows a crane, which every eighth names. Only the scroll shows a tiger. w0 names a peony."""
    random = np.random.default_rng(number)
    maps = random.normal(-6, 0.5, (*(SCROLL_GRID if number == SCROLL else GRID), len(OBJECTS))).astype(np.float16)
    if number == SCROLL:
        maps[TIGER][2] = 4
    if number % 4 == 0:
        maps[0, 0, 0] = random.integers(1, 4)  # with ties, which the gallery must break by its own order
    scores = expit(maps.max((0, 1)).astype(float)).round(4).tolist()
    named = [number % 8 == 0, number == 0, number == SCROLL]
    boxes = [[0, 0, 0.2, 0.2], [0.4, 0.4, 0.2, 0.2], TIGER_BOX]
    return [
        {"column": column, "score": score, "named": named[column], "map": maps[..., column]}
        | {"places": [{"box": boxes[column], "score": score}]}
        for column, score in enumerate(scores)
    ]


def work(number):
    """Every tenth is predicted wrongly."""
    random, found = np.random.default_rng(number), objects(number)
    truth, predicted = number % 3, (number + (number % 10 == 0)) % 3
    name, artist = NAMES.get(number, (f"Work {number}", ""))
    card = {
        "id": f"w{number}",
        "name": name,
        "artist": artist,
        "source": "North" if number < 30 else "South & 남",
        "label": CLASSES[truth],
        "era": "late" if number % 2 else "early",
        "predicted": CLASSES[predicted],
        "objects": {each["column"]: each["score"] for each in found if each["score"] >= 0.5 or each["named"]},
        "named": [each["column"] for each in found if each["named"]],
        "frame": [0, 0, *(SCROLL_SIZE if number == SCROLL else (60, 80))],
    }
    english, korean = ENTRIES.get(number, ("Ink.", "먹"))
    shapes = {"added": (PATCHES, len(CLASSES)), "empty": len(CLASSES), "saliency": PATCHES}
    surrogate = {name: random.normal(0, 0.1, shape).astype(np.float16) for name, shape in shapes.items()}
    details = {
        "link": "https://museum.example/record",
        "facts": {"genre": card["label"], "era": card["era"]},
        "captions": {"en": {"note": english}, "ko": {"note": korean}},
        "attention": {"note": 1.0},
        "similar": [((number + step) % COUNT, 1 - step / 10) for step in range(1, 7)],
        "probabilities": (0.1 + 0.7 * np.eye(3)[predicted]).tolist(),
        "grid": found[0]["map"].shape,
        "objects": found,
        "boxes": [{"box": [0.75, 0.2, 0.15, 0.3], "names": ["tiger"]}] if number == SCROLL else [],
        "surrogate": surrogate | {"truth": truth},
    }
    if number == HOSTILE:
        card["name"] = details["captions"]["en"]["note"] = TEXT
        details["link"] = "javascript:window.ran=1"
    return Exhibit(picture(number), card, details, scan_of_the_scroll() if number == SCROLL else None)


def stored_searches(count):
    works = [objects(number) for number in range(count)]
    for column, korean in enumerate(["학", "모란", "호랑이"]):
        hits = [
            (number, found[column]["score"], found[column]["places"][0]["box"]) for number, found in enumerate(works)
        ]
        names = {"name": OBJECTS[column], "korean": korean, "synonyms": ["범"] * (column == 2), "meaning": TEXT}
        names["likely"] = sum(score >= 0.5 for _, score, _ in hits)
        yield StoredSearch(names, sorted(hits, key=lambda hit: -hit[1]))


def publish(run, about=ABOUT, count=COUNT, work_at=work):
    ViewerData(run).write(about, count, work_at, list(stored_searches(count)) if about["objects"] else [])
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
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[rules])


@pytest.fixture
def page(browser):
    """A page that fails its test on any error, or any request beyond this machine."""
    page, errors = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.requested, page.loses_files = [], False
    page.on("request", lambda request: page.requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield page
    page.close()
    assert not [error for error in errors if not (page.loses_files and error.startswith("Failed to load resource"))]
    assert all(url.startswith(LOCAL) for url in page.requested)


def address_of(run, fragment=""):
    return f"{(run / 'html' / 'explorer.html').as_uri()}#{fragment}"


def visit(page, run, fragment=""):
    page.goto(address_of(run, fragment))
    expect(page.locator(".evidence .preview")).to_be_visible()


def title(page):
    return page.locator(".room:visible .title h2")


def assert_text_stays_text(page):
    for selector in (".paintings h2", ".fields p"):
        expect(page.locator(selector)).to_have_text(TEXT)
    expect(page.locator(".viewer a")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def assert_painting_fills_its_frame(page):
    """For an upright painting, which is as tall as its frame less the margin."""
    page.wait_for_function(
        """() => {
        const viewer = document.querySelector(".minhwa-explorer").shadowRoot;
        const [image, frame] = [".evidence .preview", ".evidence .frame"].map(part => viewer.querySelector(part));
        return image.naturalWidth && frame.clientHeight && image.clientHeight > 0.85 * frame.clientHeight;
    }""",
        timeout=5000,
    )
    expect(page.locator(".tile[aria-selected=true]")).to_be_in_viewport()


def show_widget(page, explorer):
    """Draw the widget's own front end with no JupyterLab, passing its requests to `explorer`."""

    def answer(request, payloads):
        replies = []
        explorer.send = lambda content, buffers=(): replies.append([content, [list(each) for each in buffers]])
        explorer._answer(explorer, request, [bytes(each) for each in payloads])
        return replies[0]

    page.expose_function("answer", answer)
    page.evaluate(
        """async ([script, traits]) => {
        const listeners = {};
        const model = {
            get: name => traits[name],
            set() {},
            save_changes() {},
            on: (name, listener) => (listeners[name] = listener),
            async send(request, _, payloads) {
                const [reply, buffers] = await answer(request, payloads.map(each => [...new Uint8Array(each)]));
                listeners["msg:custom"](reply, buffers.map(each => new Uint8Array(each)));
            },
        };
        const widget = await import(URL.createObjectURL(new Blob([script], {type: "text/javascript"})));
        widget.default.render({model, el: document.body});
    }""",
        [widget_module(), explorer.get_state(["fragment", "_has_desk"])],
    )
