"""The viewer in a browser, opened from disk as the book is."""

import io
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from planted_viewer import (
    ABOUT,
    COUNT,
    GRID,
    HOSTILE,
    PATCHES,
    SCROLL,
    SCROLL_GRID,
    TEXT,
    TIGER,
    TIGER_BOX,
    address_of,
    assert_painting_fills_its_frame,
    assert_text_stays_text,
    picture,
    publish,
    title,
    visit,
    work,
)
from planted_viewer import browser as browser
from planted_viewer import page as page
from planted_viewer import run as run
from playwright.sync_api import expect
from scipy.special import softmax

from minhwa_lib.report.painter_map import painter_map
from minhwa_lib.report.viewer.data import Exhibit

pytestmark = pytest.mark.slow


def test_filters_and_search_narrow_the_gallery(page, run):
    visit(page, run)
    steps = [("Prediction", "wrong", 9), ("Genre", "animal", 3), ("Source", "South & 남", 2), ("Era", "late", 0)]
    for menu, value, left in steps:
        page.get_by_label(menu, exact=True).select_option(value)
        expect(page.locator(".tile")).to_have_count(left)
    page.get_by_text("Clear").click()
    for query in ("scolds MAGPIE", "호랑"):
        page.get_by_role("searchbox").fill(query)
        expect(page.locator(".tally > span")).to_have_text("1 of 90")
        expect(title(page)).to_have_text("Work 7")
        page.get_by_text("Clear").click()
    page.get_by_label("Object", exact=True).select_option("tiger")
    expect(page.locator(".evidence figcaption")).to_have_text("Tiger · peaks at 98% · in the catalogue")


def shares(page, part):
    """Where something lies on the painting."""
    inner, outer = (page.locator(f".evidence {each}").bounding_box() for each in (part, ".preview"))
    left, top = (inner["x"] - outer["x"]) / outer["width"], (inner["y"] - outer["y"]) / outer["height"]
    return np.array([left, top, inner["width"] / outer["width"], inner["height"] / outer["height"]])


@pytest.mark.parametrize("view", ["", "&zoom=0", "&zoom=2&x=0.83&y=0.4&saliency=1"])
def test_evidence_lands_on_its_cell_of_a_long_scroll(page, run, view):
    visit(page, run, f"id=w{SCROLL}&object=tiger&boxes=1{view}")
    x, y, width, height = page.locator(".evidence .preview").bounding_box().values()
    assert width / height == pytest.approx(10, rel=0.01)
    assert (height > 300) == (view != "&zoom=0")
    assert shares(page, ".box.crop")[0] == pytest.approx(0.75, abs=0.005)
    assert shares(page, ".box.found") == pytest.approx(TIGER_BOX, abs=0.01)
    expect(page.locator(".evidence .box.found")).to_be_in_viewport()
    glow = page.locator(".evidence canvas").evaluate("""canvas => {
        const {data, width, height} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const lit = [...Array(width * height).keys()].filter(at => data[4 * at] > 200);
        const mean = of => lit.reduce((sum, at) => sum + of(at) + 0.5, 0) / lit.length;
        return [mean(at => at % width) / width, mean(at => Math.floor(at / width)) / height];
    }""")
    centre, painted = ((np.array(TIGER) + 0.5) / SCROLL_GRID)[::-1], shares(page, "canvas")
    assert painted[:2] + glow * painted[2:] == pytest.approx(centre, abs=0.01)
    page.mouse.move(x + centre[0] * width, y + centre[1] * height)
    expect(page.locator(".tip p").first).to_have_text("tiger98%")
    page.get_by_text("delete patches").click()
    page.get_by_label("Patches deleted").fill("1")
    patch = np.array([TIGER[1] // 3, TIGER[0], 1, 1]) / (GRID[::-1] * 2)
    assert shares(page, ".gone") == pytest.approx(patch, abs=0.01)


def test_the_arrow_keys_walk_from_the_middle_cell(page, run):
    visit(page, run, f"id=w{SCROLL}")
    for key in ["ArrowUp"] * (SCROLL_GRID[0] // 2 - TIGER[0]) + ["ArrowRight"] * (TIGER[1] - SCROLL_GRID[1] // 2):
        page.keyboard.press(f"Shift+{key}")
    expect(page.locator(".tip p").first).to_have_text("tiger98%")
    expect(page.locator(".cursor")).to_be_in_viewport()


def test_zoom_reaches_the_scans_own_pixels(page, run):
    visit(page, run, f"id=w{SCROLL}&zoom=0&overlay=0")
    page.wait_for_timeout(100)
    assert not [url for url in page.requested if "/tiles/" in url]
    left, top, _, height = TIGER_BOX
    page.evaluate(f"location.hash = 'id=w{SCROLL}&overlay=0&zoom=3&x={left}&y={top + height / 2}'")
    expect(page.locator(".evidence .piece[src*='/0-5-0.jpg']")).to_have_js_property("naturalHeight", 640)
    shown = Image.open(io.BytesIO(page.locator(".evidence .frame").screenshot())).convert("RGB")
    beside_the_edge = [shown.getpixel((shown.width // 2 + step, shown.height // 2)) for step in (-6, 6)]
    assert np.array(beside_the_edge) == pytest.approx(np.array([[255, 255, 255], [255, 0, 0]]), abs=20)
    assert len([url for url in page.requested if "/tiles/" in url]) <= 2
    assert [folder.name for folder in (run / "html" / "explorer" / "tiles").iterdir()] == [str(SCROLL)]


def probability_without(surrogate, patches):
    kept = np.delete(surrogate["added"].astype(float), patches, axis=0)
    return softmax(surrogate["empty"] + kept.sum(0))[surrogate["truth"]]


def test_the_deletion_slider_gives_pythons_probability(page, run):
    found, surrogate = (work(5).details[name] for name in ("objects", "surrogate"))
    by_gradient = np.argsort(-surrogate["saliency"], kind="stable")
    visit(page, run, "id=w5&saliency=1&deleted=1")
    for name, scores in {"": surrogate["saliency"], "peony": found[1]["map"].ravel()}.items():
        order = np.argsort(-scores, kind="stable")
        page.get_by_label("More objects").select_option(name)
        for deleted in (1, 60, PATCHES):
            page.get_by_label("Patches deleted").fill(str(deleted))
            shown = float(page.locator("output").get_attribute("data-probability"))
            assert shown == pytest.approx(probability_without(surrogate, order[:deleted]), abs=1e-6)
            gone = page.locator(".evidence .patches i").evaluate_all("all => all.map(each => each.matches('.gone'))")
            assert set(np.flatnonzero(gone)) == set(order[:deleted])
            expect(page.locator(".legend .gradient b")).to_have_text(
                f"{probability_without(surrogate, by_gradient[:deleted]):.0%}"
            )


def test_keys_change_the_view_and_its_address_reopens_it(page, run):
    visit(page, run, "id=w6")
    page.keyboard.press("ArrowRight")  # nothing in the viewer has the focus yet
    expect(title(page)).to_have_text("Work 7")
    for key in ("]", "s", "l", ".", "+", "Shift+ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator(".tip p")).to_have_count(3)
    expect(page).to_have_url(re.compile(r"#id=w7&object=\w+&deleted=11&saliency=1&language=ko&zoom=1.6"))
    address, before = page.url, page.locator(".evidence .preview").bounding_box()
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator(".fields p")).to_have_text("까치와 호랑이")
    expect(page.locator(".gradient .preview")).to_be_visible()
    assert page.locator(".evidence .preview").bounding_box() == pytest.approx(before, abs=1)
    page.locator(".similar button").first.press("Enter")  # the button is replaced, yet the keys still work
    expect(title(page)).not_to_have_text("Work 7")
    page.keyboard.press("?")
    expect(page.locator(".shortcuts")).to_be_visible()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.evaluate("location.hash = 'id=w3&object=none&zoom=-3&deleted=1e9&opacity=x'")
    expect(page.locator(".plot > p > span")).to_have_text(f"{PATCHES} of {PATCHES} patches deleted")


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
    page.get_by_text("Browse").click()
    page.locator(".tile", has_text="Work 4").click()
    expect(title(page)).to_have_text("Work 4")
    expect(page.get_by_role("link")).to_have_attribute("href", "https://museum.example/record")


@pytest.mark.parametrize("width", [930, 700, 360])  # the first is what the book leaves of a window of 1,180 pixels
def test_a_narrow_viewer_shows_its_filters_objects_and_title(page, run, width):
    page.set_viewport_size({"width": width, "height": 1400})
    visit(page, run, "id=w11&era=late&search=peony")
    assert page.locator(".viewer").evaluate("node => node.scrollWidth <= node.clientWidth")
    expect(page.get_by_label("Era", exact=True)).to_have_value("late")
    expect(page.locator(".tally > span")).to_have_text("2 of 90")
    assert title(page).evaluate("node => node.scrollWidth <= node.clientWidth")
    page.evaluate("location.hash = 'id=w0&era=early'")
    expect(page.locator(".objects .chip")).to_have_count(2)
    for part in page.locator(".filters select, .search, .tally > span, .objects .chip").all():
        expect(part).to_be_in_viewport(ratio=0.99)


def test_catalogued_objects_come_first_and_guesses_are_called_guesses(page, run):
    visit(page, run, "id=w0")
    expect(page.get_by_role("group", name="Catalogued").get_by_role("button")).to_have_text(
        [re.compile("^crane"), "peony1%"]
    )
    expect(page.locator(".guesses .chip")).to_have_count(0)
    menu = page.get_by_label("Object", exact=True)
    expect(menu.locator("[value=crane]")).to_have_text("crane (12 + 11 guesses)")
    menu.select_option("crane")
    page.get_by_text("Browse").click()
    expect(page.locator(".tile")).to_have_count(23)
    guessed = page.locator(".tile.guess").evaluate_all("tiles => tiles.map(tile => Number(tile.ariaPosInSet))")
    assert sorted(guessed) == list(range(13, 24))
    page.locator(".tile", has_text="Work 4").first.click()
    expect(page.get_by_role("group", name="Guesses").get_by_role("button")).to_have_text([re.compile("^crane")])
    expect(page.locator(".evidence figcaption")).to_contain_text("a guess")


def test_back_and_forward_retrace_her_steps(page, run):
    page.goto((run / "html" / "explorer.html").as_uri())
    page.get_by_label("Era", exact=True).select_option("late")
    for name in ("Work 5", "Work 7"):
        page.locator(".tile", has_text=name).first.click()
        expect(title(page)).to_have_text(name)
        page.keyboard.press("+")  # a zoom is no step
    page.get_by_role("searchbox").press_sequentially("peony")  # and a word is only one
    expect(page.locator(".tally > span")).to_have_text("2 of 90")
    steps = [("Work 4", ""), ("Work 1", "late"), ("Work 5", "late"), ("Work 7", "late")]
    for move, visited in ((page.go_back, steps[::-1]), (page.go_forward, steps[1:])):
        for name, era in visited:
            move()
            expect(title(page)).to_have_text(name)
            expect(page.get_by_label("Era", exact=True)).to_have_value(era)
    assert "zoom=1.6" in page.url


def test_an_address_that_names_nothing_says_so(page, run):
    page.goto(address_of(run, "id=w9999&label=Nothing&tab=review"))
    expect(page.locator(".alert")).to_contain_text(["no painting “w9999”", "genre “Nothing”", "needs the desk"])
    expect(page.locator(".evidence .preview")).to_have_count(0)
    page.evaluate("location.hash = 'outcome=wrong'")
    expect(title(page)).to_have_text("Work 0")
    expect(page.locator(".alert")).to_have_count(1)


@pytest.mark.parametrize("name", ["works/5.js", "pictures/5.jpg"])
def test_a_file_that_fails_to_load_is_reported_and_can_be_tried_again(page, run, name):
    page.loses_files = True
    visit(page, run)
    file = run / "html" / "explorer" / name
    away = file.rename(file.with_name("away"))
    page.keyboard.press("ArrowRight")
    try:
        expect(page.get_by_role("alert")).to_contain_text("Work 5")
        expect(title(page)).to_have_text("Work 5")
    finally:
        away.rename(file)
    page.get_by_text("Try again").click()
    expect(page.locator(".alert")).to_have_count(0)
    expect(page.locator(".prediction .score")).to_have_count(3)
    expect(page.locator(".evidence .preview")).to_have_js_property("naturalWidth", 60)


def test_holes_are_an_experiment_that_ends_with_its_painting(page, run):
    visit(page, run, "id=w5")
    expect(page.locator(".deletion output")).to_be_hidden()  # so that one prediction is on show
    page.evaluate("location.hash = 'id=w5&object=peony&deleted=30'")
    expect(page.locator(".evidence .gone:visible")).to_have_count(30)
    page.get_by_text("Reset").click()
    expect(page.locator(".evidence .gone:visible")).to_have_count(0)
    page.keyboard.press(".")
    page.get_by_label("Next painting").click()
    expect(page).to_have_url(re.compile("#id=w6$"))
    expect(page.locator(".evidence .gone:visible")).to_have_count(0)


def test_the_book_finds_a_motif_by_any_name_from_its_stored_results(page, run):
    visit(page, run)
    page.get_by_role("tab", name="Find a motif").click()
    for word, likely in (("학", 23), ("Peonies are unknown", None), ("모란", 0), ("Tigers", 1), ("범", 1)):
        page.get_by_label("Motif", exact=True).fill(word)
        page.keyboard.press("Enter")
        if likely is None:
            expect(page.locator(".counts")).to_contain_text("not one of them")
            continue
        expect(page.locator(".counts")).to_contain_text(f"Likely in {likely} ")
        expect(page.locator(".details > *").nth(likely)).to_have_attribute("role", "separator")
    expect(page.locator(".summary .note")).to_contain_text(TEXT)
    expect(page.locator(".motifs .easel .box")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator(".evidence figcaption")).to_contain_text("Tiger · peaks at 98%")
    page.go_back()
    expect(page.locator(".detail[aria-selected=true]")).to_contain_text("Work 1")


def test_a_dot_of_the_painter_map_opens_its_work(page, run):
    records = pd.DataFrame({"id": ["w5", "w6", "w7"], "name": ""})
    study = SimpleNamespace(
        corpus=SimpleNamespace(paintings=records),
        design=SimpleNamespace(disclosure=SimpleNamespace(showable=[False, True, True])),
        features=SimpleNamespace(preview=lambda row: Image.new("RGB", (8, 8))),
    )
    dots = {"row": range(3), "x": range(3), "y": range(3), "painter": "A", "leader": "A", "cluster": 1}
    markup = painter_map({"Ours": pd.DataFrame(dots).assign(description="")}, study)
    assert "w5" not in re.findall(r'data-id="(.*?)"', markup)
    (chapter := run / "html" / "painters.html").write_text(markup, "utf-8")
    page.goto(chapter.as_uri())
    page.locator("circle").nth(0).click()  # it is withheld
    page.locator("circle").nth(2).click()
    expect(title(page)).to_have_text("Work 7")
    page.go_back()
    page.locator(".maps svg").focus()
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(title(page)).to_have_text("Work 6")


def test_text_stays_text(page, run):
    visit(page, run, f"id=w{HOSTILE}")
    assert_text_stays_text(page)


def test_pictures_alone_are_enough_and_so_is_nothing(page, tmp_path):
    about = ABOUT | {"classes": [], "objects": [], "start": 0}
    visit(page, publish(tmp_path, about, 1, lambda number: Exhibit(picture(number), {"id": "alone"})))
    for key in ("]", "s", "b", ".", "+", "Shift+ArrowLeft", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".controls:visible, .deletion:visible, .prediction")).to_have_count(0)
    publish(tmp_path, about | {"withheld": COUNT}, 0)
    assert not list(tmp_path.rglob("*.jpg"))
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("90 withheld")


@pytest.mark.parametrize(
    "disturbance",
    [
        # Hidden for less than a frame, so that no observer of sizes sees it, while the viewer lays itself out.
        "host.style.display = 'none'; press('0'); host.style.display = ''",
        "host.style.display = 'none'; await frames(); press('0'); host.style.display = ''",
        "host.remove(); await frames(); document.body.append(host)",
        "document.documentElement.dataset.theme = 'dark'",
    ],
    ids=["blink", "hidden", "moved", "theme"],
)
def test_the_painting_outlasts_changes_to_its_page(page, run, disturbance):
    visit(page, run, "id=w0&zoom=2")
    assert_painting_fills_its_frame(page)
    page.evaluate(f"""async () => {{
        const host = document.querySelector(".minhwa-explorer");
        const viewer = host.shadowRoot.querySelector(".viewer");
        const press = key => viewer.dispatchEvent(new KeyboardEvent("keydown", {{key}}));
        const frames = () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
        await frames();
        {disturbance};
        await frames();
    }}""")
    assert_painting_fills_its_frame(page)
