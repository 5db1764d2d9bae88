"""The viewer in a browser, opened from disk as the book is."""

import re

import numpy as np
import pytest
from planted_viewer import (
    ABOUT,
    COUNT,
    GRID,
    HOSTILE,
    PATCHES,
    SCROLL,
    TIGER,
    assert_painting_fills_its_frame,
    assert_text_stays_text,
    picture,
    publish,
    visit,
    work,
)
from planted_viewer import browser as browser
from planted_viewer import page as page
from planted_viewer import run as run
from playwright.sync_api import expect
from scipy.special import softmax

from minhwa_lib.report.viewer.data import Exhibit

pytestmark = pytest.mark.slow


def test_filters_and_search_narrow_the_gallery(page, run):
    visit(page, run)
    steps = [("Prediction", "wrong", 9), ("Genre", "animal", 3), ("Source", "South & 남", 2), ("Era", "late", 0)]
    for menu, value, left in steps:
        page.get_by_label(menu, exact=True).select_option(value)
        expect(page.get_by_role("option").locator(".mount")).to_have_count(left)
    page.get_by_text("Clear").click()
    for query in ("scolds MAGPIE", "호랑"):
        page.get_by_role("searchbox").fill(query)
        expect(page.locator(".tally span")).to_have_text("1 of 90")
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
    centre = (np.array(TIGER) + 0.5) / GRID
    assert glow == pytest.approx(centre, abs=0.01)
    page.mouse.move(x + centre[1] * width, y + centre[0] * height)
    expect(page.locator(".tip p").first).to_have_text("tiger98%")
    page.get_by_label("Patches deleted").fill("1")
    patch = {"x": x + width * TIGER[1] / GRID[1], "y": y + height * TIGER[0] / GRID[0]}
    patch |= {"width": width / GRID[1], "height": height / GRID[0]}
    assert page.locator(".evidence .gone").bounding_box() == pytest.approx(patch, abs=1)


def test_the_arrow_keys_walk_from_the_middle_patch(page, run):
    visit(page, run, f"id=w{SCROLL}")
    page.locator(".stage").focus()
    for key in ["ArrowUp"] * (GRID[0] // 2 - TIGER[0]) + ["ArrowRight"] * (TIGER[1] - GRID[1] // 2):
        page.keyboard.press(f"Shift+{key}")
    expect(page.locator(".tip p").first).to_have_text("tiger98%")
    page.get_by_label("Patches deleted").fill("1")
    cursor, strongest = (page.locator(f".evidence {part}").bounding_box() for part in (".cursor", ".gone"))
    assert cursor == pytest.approx(strongest, abs=1)


def probability_without(surrogate, patches):
    kept = np.delete(surrogate["added"].astype(float), patches, axis=0)
    return softmax(surrogate["empty"] + kept.sum(0))[surrogate["truth"]]


def test_the_deletion_slider_gives_pythons_probability(page, run):
    maps, surrogate = (work(5).details[name] for name in ("maps", "surrogate"))
    by_gradient = np.argsort(-surrogate["saliency"], kind="stable")
    visit(page, run, "id=w5&saliency=1")
    for name, scores in {"": maps.max(1), "peony": maps[:, 1]}.items():
        order = np.argsort(-scores, kind="stable")
        page.locator(f".chip[value='{name}']").click()
        for deleted in (0, 1, 60, PATCHES):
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
    page.locator(".stage").focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("h2")).to_have_text("Work 7")
    for key in ("]", "s", "l", ".", "+", "Shift+ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator(".tip p")).to_have_count(3)
    expect(page).to_have_url(re.compile(r"#id=w7&object=\w+&deleted=11&saliency=1&language=ko&zoom=1.6&x="))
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
    expect(page.locator(".plot > span")).to_have_text(f"{PATCHES} of {PATCHES} patches deleted")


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


def test_text_stays_text(page, run):
    visit(page, run, f"id=w{HOSTILE}")
    assert_text_stays_text(page)


def test_pictures_alone_are_enough_and_so_is_nothing(page, tmp_path):
    about = ABOUT | {"classes": [], "objects": [], "start": 0}
    visit(page, publish(tmp_path, about, 1, lambda number: Exhibit(picture(number), {"id": "alone"})))
    page.locator(".stage").focus()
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
