"""The desk in a browser: the real server and the real decisions, on a planted run."""

import asyncio
import io
import re
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx
import numpy as np
import pytest
from desks_here import desk as desk
from desks_here import manifest as manifest
from desks_here import run as run
from PIL import Image
from planted_desk import CATS, PLACE, SIZE, TIGERS, WORKS, planted_index
from planted_viewer import TEXT, show_widget, title
from planted_viewer import browser as browser
from planted_viewer import page as page
from playwright.sync_api import expect

from minhwa_lib.desk import Desk
from minhwa_lib.desk.new_scans import NewScans
from minhwa_lib.desk.server import listen
from minhwa_lib.report.viewer import Explorer
from minhwa_lib.report.viewer.data import Exhibit, ViewerData

pytestmark = pytest.mark.slow

FRAMED = WORKS - 1  # the one work that is only part of its scan
STALLS_IN_ITS_SECOND_WRITE = """
import sys, time
from contextlib import contextmanager
from minhwa_lib.corpus.decision_log import DecisionLog
from minhwa_lib.desk import Desk
from minhwa_lib.desk.server import serve

transaction, writes = DecisionLog._transaction, []

@contextmanager
def stalling(log, *, writing):
    with transaction(log, writing=writing) as database:
        yield database
        writes.append(writing)
        if writing and sum(writes) == 2:
            print("writing", flush=True)
            time.sleep(60)

DecisionLog._transaction = stalling
serve(Desk(sys.argv[1], "Mina"), 0, lambda address: print(address, flush=True))
"""


@pytest.fixture(autouse=True)
def gallery(run, manifest):
    def work(row):
        card = {"id": f"w{row}", "name": f"Work {row}", "frame": planted_index().frames[row].tolist()}
        with Image.open(manifest.parent / "scans" / f"{row}.jpg") as scan:
            scan.reduce(4 if row == FRAMED else 1).save(jpeg := io.BytesIO(), "JPEG")
        return Exhibit(jpeg.getvalue(), card)

    about = {"grid": [1, 1], "target": "genre", "classes": [], "objects": [], "start": 0}
    ViewerData(run).write(about, WORKS, work)


@contextmanager
def serving(desk, port=0):
    async def start():
        return listen(desk, port)

    async def stop():
        server.stop()
        await server.close_all_connections()
        await loop.shutdown_default_executor()

    loop = asyncio.new_event_loop()
    (thread := threading.Thread(target=loop.run_forever)).start()
    server, address = asyncio.run_coroutine_threadsafe(start(), loop).result()
    try:
        yield address
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@pytest.fixture
def address(desk, page):
    with serving(desk) as address:
        yield address
        page.goto("about:blank")


def marks(desk, work):
    return [(mark["motif"], mark["verdict"], mark["box"]) for mark in desk.call("look", {"id": work})["marks"]]


def wall(page):
    return page.locator(".detail").evaluate_all("tiles => tiles.map(tile => tile.dataset.id)")


def tile(page, work):
    return page.locator(f".detail[data-id={work}]")


def current(page):
    return page.locator(".detail[aria-selected=true]")


def drag(page, start, end):
    """From one pixel of the scan on show to another."""
    left, top, width, height = page.locator(".room:visible .stage .preview").first.bounding_box().values()
    start, end = (np.array([start, end]) / SIZE * [width, height] + [left, top]).tolist()
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def test_she_types_hangul_judges_with_a_korean_layout_and_the_ranking_learns(page, desk, address):
    page.goto(address)
    page.get_by_role("tab", name="Find a motif").click()
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.insertText", {"text": "호랑"})
    keyboard.send("Input.imeSetComposition", {"text": "ㅇ", "selectionStart": 1, "selectionEnd": 1})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Process", "code": "KeyL"})
    keyboard.send("Input.insertText", {"text": "이"})
    page.keyboard.press("Enter")
    expect(page.locator(".details > *").nth(len(TIGERS + CATS))).to_have_text("Likely matches end here")

    judged = []
    for _ in range(4):
        judged.append(work := current(page).get_attribute("data-id"))
        is_tiger = int(work[1:]) in TIGERS
        key = {"key": "ㅛ", "code": "KeyY"} if is_tiger else {"key": "Process", "code": "KeyN"}
        keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **key})
        expect(tile(page, work)).to_contain_text("Confirmed" if is_tiger else "Rejected")
        assert [mark[:2] for mark in marks(desk, work)] == [("호랑이", "confirmed" if is_tiger else "rejected")]
    taught = desk.call("search", {"word": "호랑이"})
    expect(page.locator(".counts")).to_contain_text(
        f"{taught['confirmed']} confirmed and {taught['rejected']} rejected"
    )
    shown = wall(page)
    assert shown[:5] == [*judged, current(page).get_attribute("data-id")]  # her place is kept
    assert shown[5:] == [hit["id"] for hit in taught["hits"] if hit["id"] not in shown[:5]]

    page.keyboard.press("z")
    expect(current(page)).to_have_attribute("data-id", judged[-1])
    expect(current(page)).to_have_attribute("data-status", "")
    assert marks(desk, judged[-1]) == []
    expect(page.locator(".motifs .selection")).to_have_text("호랑이?")
    x, y, width, height = next(hit["box"] for hit in taught["hits"] if hit["id"] == judged[-1])
    drag(page, (x + width, y + height), (200, 180))
    page.keyboard.press("y")
    expect(tile(page, judged[-1])).to_contain_text("Confirmed")
    assert marks(desk, judged[-1])[0][2] == pytest.approx([x, y, 200 - x, 180 - y], abs=2)


def test_a_dragged_box_is_named_or_sought_and_tiles_fit_their_frame(page, desk, address):
    page.goto(f"{address}#id=w1")
    expect(page.get_by_label("Draw a box").first).to_be_visible()
    drag(page, (200, 100), (280, 200))
    page.get_by_label("What is this?").fill(name := TEXT[:60])
    page.keyboard.press("Enter")
    expect(page.locator(".paintings .box.confirmed")).to_have_text(f"✓ {name}")
    assert marks(desk, "w1") == [(name, "confirmed", pytest.approx([200, 100, 80, 100], abs=2))]
    assert page.evaluate("window.ran") is None

    drag(page, PLACE[:2], np.add(PLACE[:2], PLACE[2:]))
    page.keyboard.press("e")
    expect(page.locator(".detail")).to_have_count(WORKS)
    assert set(wall(page)[: len(TIGERS)]) == {f"w{row}" for row in TIGERS}
    page.keyboard.press("y")
    expect(page.get_by_role("alert")).to_contain_text("Name this detail first")
    page.go_back()
    expect(page.locator(".paintings .selection")).to_be_visible()
    page.go_forward()
    expect(page.get_by_alt_text("Your detail")).to_have_js_property("naturalWidth", 80)
    assert not [url for url in page.requested if "/tile" in url]  # these previews have every pixel

    page.evaluate(f"location.hash = 'id=w{FRAMED}'")
    expect(page.locator(".evidence .piece")).to_have_js_property("naturalWidth", SIZE[0])
    scan, shown = (
        np.array([*page.locator(f".evidence {part}").bounding_box().values()]) for part in (".piece", ".preview")
    )
    in_the_scan = (shown - [*scan[:2], 0, 0]) / np.tile(scan[2:] / SIZE, 2)
    assert in_the_scan == pytest.approx(planted_index().frames[FRAMED], abs=1)


def test_queues_keep_her_place_and_the_export_holds_her_answers(page, desk, address):
    position = page.locator(".review .position")
    page.goto(f"{address}#tab=review")
    expect(position).to_have_text("1 of 4")
    page.keyboard.press("y")
    expect(position).to_have_text("2 of 4")
    page.get_by_label("Something else").fill("조선 중기")
    page.keyboard.press("Enter")
    expect(position).to_have_text("3 of 4")
    page.keyboard.press("n")
    expect(position).to_have_text("4 of 4")
    page.get_by_role("button", name="Undo").click()
    expect(position).to_have_text("3 of 4")
    page.reload()
    expect(position).to_have_text("3 of 4")
    expect(page.locator(".queues [aria-pressed=true]")).to_contain_text("2 of 4 decided")

    page.get_by_role("button", name="Frames").click()
    expect(position).to_have_text(f"1 of {WORKS}")
    drag(page, (20, 10), (60, 50))
    page.keyboard.press("y")
    expect(position).to_have_text(f"2 of {WORKS}")
    (frame,) = desk.call("queue", {"name": "frames", "at": 0})["items"]
    assert frame["decision"]["value"] == pytest.approx([60, 50, 240, 180], abs=2)

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.locator(".formats button", has_text=re.compile(r"\.csv$")).click()
    assert "조선 중기" in download.value.path().read_text("utf-8-sig")


def test_a_server_killed_during_a_write_loses_nothing_that_was_shown_as_saved(page, run):
    page.loses_files = True
    command = [sys.executable, "-c", STALLS_IN_ITS_SECOND_WRITE, run]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            address = server.stdout.readline().strip()
            page.goto(f"{address}#motif=tiger")
            expect(page.locator(".detail")).to_have_count(WORKS)
            first = current(page).get_attribute("data-id")
            page.keyboard.press("y")
            expect(tile(page, first)).to_contain_text("Confirmed")
            second = current(page).get_attribute("data-id")
            page.keyboard.press("y")
            assert server.stdout.readline().strip() == "writing"
            expect(tile(page, second)).to_contain_text("Saving…")
        finally:
            server.kill()
    expect(tile(page, second)).to_contain_text("Not saved")
    failure = page.locator(".alert", has_text="Not saved")
    expect(failure).to_contain_text("The desk does not answer")

    again = Desk(run, "Mina")
    assert (len(marks(again, first)), len(marks(again, second))) == (1, 0)
    with serving(again, httpx.URL(address).port) as address:
        page.request.get(address)  # as another tab would, which renews this one's cookie
        failure.get_by_text("Try again").click()
        expect(tile(page, second)).to_contain_text("Confirmed")
        assert len(marks(again, second)) == 1
        page.goto("about:blank")


def test_the_widget_has_the_desks_powers_and_takes_dropped_scans(page, run, desk, manifest, monkeypatch):
    guess = {"label": "genre", "class": "animals", "probability": 0.8, "shortlist": ["animals"], "status": "validated"}
    monkeypatch.setattr(NewScans, "_labels", lambda *_: [guess])  # these two need the encoders
    monkeypatch.setattr(NewScans, "_motifs", lambda *_: [{"motif": "tiger", "score": 0.9, "boxes": [PLACE]}])
    show_widget(page, Explorer(run, desk, fragment="motif=tiger"))
    work = current(page).get_attribute("data-id")
    page.get_by_role("button", name="Reject").click()
    expect(tile(page, work)).to_contain_text("Rejected")
    assert [verdict for _, verdict, _ in marks(desk, work)] == ["rejected"]

    files = {"new.jpg": list((manifest.parent / "scans" / "2.jpg").read_bytes()), "notes.txt": list(b"no picture")}
    dropped = page.evaluate_handle(
        """files => {
        const dropped = new DataTransfer();
        for (const [name, bytes] of Object.entries(files)) dropped.items.add(new File([new Uint8Array(bytes)], name));
        return dropped;
    }""",
        files,
    )
    page.locator(".viewer").dispatch_event("drop", {"dataTransfer": dropped})
    expect(title(page)).to_have_text("new.jpg")
    expect(page.locator(".scans .score")).to_have_text("animals80%")
    expect(page.locator(".scans .box")).to_have_text("tiger")
    expect(page.locator(".scans .preview")).to_have_js_property("naturalWidth", SIZE[0])
    expect(page.locator(".refused")).to_contain_text("not an image")
