"""The desk's actions and its server, on a planted run."""

# ruff: noqa: F811
import asyncio
import io
import json
import threading

import httpx
import numpy as np
import pytest
from desks_here import desk, manifest, run  # noqa: F401
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image
from planted_desk import CATS, PLACE, TIGERS, WORKS, decide, judge, records, write_catalogue

from minhwa_lib import InputError
from minhwa_lib.corpus.decisions import same_place
from minhwa_lib.desk import Desk, scans
from minhwa_lib.desk.api import ACTIONS
from minhwa_lib.desk.server import listen
from minhwa_lib.report.viewer.data import Exhibit, ViewerData


def search(desk, **arguments):
    return json.loads(json.dumps(desk.call("search", {"word": "tiger", **arguments})))


def test_judgements_teach_the_search_and_undo_takes_the_lesson_back(desk):
    first = search(desk)
    assert (first["total"], first["likely"]) == (WORKS, len(TIGERS + CATS))
    assert all(same_place(hit["box"], PLACE) for hit in first["hits"][: first["likely"]])
    assert search(desk, offset=3, count=2)["hits"] == first["hits"][3:5]
    for row in (0, 1, 4, 5):
        judge(desk, f"w{row}", "confirmed" if row in TIGERS else "rejected", word="호랑이" if row else "Tigers")
    taught = search(desk, judged=False)
    assert (taught["motif"], taught["confirmed"], taught["rejected"], taught["total"]) == ("Tigers", 2, 2, WORKS - 4)
    scores = {hit["id"]: hit["score"] for hit in taught["hits"]}
    assert min(scores["w2"], scores["w3"]) > max(scores["w6"], scores["w7"]) + 0.05
    verdicts = {hit["id"]: hit["mark"]["verdict"] for hit in search(desk)["hits"] if hit["mark"]}
    assert (verdicts["w0"], verdicts["w1"]) == ("confirmed", "confirmed")
    assert [desk.undo()["undone"]["id"] for _ in range(4)] == ["w5", "w4", "w1", "w0"]
    assert search(desk) == first


def test_a_box_on_a_work_finds_that_detail_elsewhere(desk):
    like = {"id": "w4", "box": list(PLACE)}
    assert {hit["id"] for hit in search(desk, word="", like=like, count=4)["hits"]} == {f"w{row}" for row in CATS}
    seen = desk.call("look", {"id": "w5", "like": like})
    assert len(seen["map"]) == np.prod(seen["grid"])
    assert same_place(seen["occurrences"][0]["box"], PLACE)
    assert desk.call("look", {"id": "w15"})["frame"] == [20, 10, 280, 220]


def test_a_mark_is_adjusted_replaced_cleared_and_brought_back(desk):
    def marks():
        return [(each["box"], each["verdict"]) for each in desk.call("look", {"id": "w1"})["marks"]]

    moved = judge(desk, "w1", box=(250, 200, 500, 500), replaces=judge(desk, "w1")["key"])
    assert marks() == [([250, 200, 70, 40], "confirmed")]
    judge(desk, "w1")
    judge(desk, "w1", "rejected", box=(41, 41, 80, 80))
    assert judge(desk, "w1", "cleared", box=moved["box"], replaces=moved["key"]) is None
    assert marks() == [([41, 41, 80, 80], "rejected")]
    desk.undo()
    assert desk.undo()["undo"] == "Confirmed tiger in w1"
    assert marks() == [([250, 200, 70, 40], "confirmed"), (list(PLACE), "confirmed")]


def test_a_queue_keeps_its_count_and_her_place(desk, run):
    totals = {each["name"]: each["total"] for each in desk.about()["queues"]}
    assert totals == {"labels": 4, "keywords": 8, "duplicates": 2, "painters": 1, "frames": WORKS}
    assert decide(desk, "labels", 1, "other", "LATE")["at"] == 2
    again = Desk(run, "Mina").call("queue", {"name": "labels"})
    assert (again["at"], again["done"], again["total"]) == (2, 1, 4)
    assert Desk(run, "Jun").call("queue", {"name": "labels"})["at"] == 0
    (item,) = desk.call("queue", {"name": "labels", "at": 1})["items"]
    assert (item["decision"]["value"], item["decision"]["who"]) == ("late", "Mina")
    assert desk.undo()["undone"]["key"] == item["key"]
    assert decide(desk, "labels", 3)["at"] == 0


def test_an_accepted_keyword_keeps_the_box_that_she_saw(desk):
    (shown,) = desk.call("queue", {"name": "keywords", "at": 0})["items"][0]["works"]
    decide(desk, "keywords", 0)
    assert [each["box"] for each in desk.call("look", {"id": shown["id"]})["marks"]] == [shown["box"]]


def test_accepting_a_frame_that_she_adjusted_keeps_her_own(desk):
    decide(desk, "frames", 0, "other", [1, 2, 30, 40])
    decide(desk, "frames", 0)
    assert desk.call("queue", {"name": "frames", "at": 0})["items"][0]["decision"]["value"] == [1, 2, 30, 40]


def test_a_dispute_over_a_cell_that_was_edited_since_is_not_asked(run, manifest):
    rows = records()
    rows[5][4] = "birds"
    write_catalogue(manifest, rows[::-1])
    items = Desk(run).call("queue", {"name": "labels", "count": 9})["items"]
    assert [item["works"][0]["id"] for item in items] == ["w6", "w15", "w9"]


def test_a_signature_is_remembered_and_the_run_is_never_written(desk, run):
    before = {file: file.read_bytes() for file in run.rglob("*") if file.is_file()}
    desk.call("sign", {"who": "김민아"})
    assert judge(Desk(run), "w1")["who"] == "김민아"
    desk.call("scan", {"id": "w1"})
    desk.call("export", {"format": "xlsx"})
    assert {file: file.read_bytes() for file in run.rglob("*") if file.is_file()} == before


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        ("warm_up", {}, "no action"),
        ("judge", {"word": "", "id": "w1", "box": PLACE}, "give the motif a name"),
        ("judge", {"word": "pine; rock", "id": "w1", "box": PLACE}, "cannot be in a motif's name"),
        ("judge", {"word": "tiger", "id": "w99", "box": PLACE}, "no work 'w99'"),
        ("judge", {"word": "tiger", "id": "w1", "box": [900, 0, 9, 9]}, "outside the scan"),
        ("judge", {"word": "tiger", "id": "w1", "box": [float("nan"), 0, 9, 9]}, "box"),
        ("search", {"word": "a" * 201}, "at most 200"),
        ("tile", {"id": "w1", "level": 10, "column": 0, "row": 0}, "no tile"),
        ("label", {"name": "notes.jpg", "payload": b"notes"}, "notes.jpg: damaged, or not an image"),
    ],
)
def test_bad_requests_are_explained_and_decide_nothing(desk, action, arguments, message):
    with pytest.raises(InputError, match=message):
        desk.call(action, arguments)
    assert not desk.stored.exists()


NAMES = st.sampled_from(["id", "box", "name", "key", "choice", "value", "at", "size", "who", "format", "self", "count"])
VALUES = (
    st.none()
    | st.integers()
    | st.text(max_size=3)
    | st.lists(st.floats(), max_size=5)
    | st.sampled_from(["w1", "labels"])
)


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(sorted(set(ACTIONS) - {"search", "file"})), st.dictionaries(NAMES, VALUES, max_size=3))
def test_any_arguments_give_an_answer_or_a_message(desk, action, arguments):
    try:
        answer = desk.call(action, arguments)
    except InputError as error:
        answer = str(error)
    assert answer if isinstance(answer, bytes | str) else json.dumps(answer, allow_nan=False)


def test_a_moved_or_replaced_scan_is_explained(run, manifest):
    (manifest.parent / "scans" / "1.jpg").unlink()
    Image.new("RGB", (50, 50)).save(manifest.parent / "scans" / "2.jpg")
    with pytest.raises(InputError, match=r"1\.jpg: .*if the scan has moved"):
        Desk(run).call("detail", {"id": "w1"})
    with pytest.raises(InputError, match="'w2' has another scan"):
        judge(Desk(run), "w2")


def test_tiles_are_upright_and_cover_every_level(tmp_path, monkeypatch):
    upright = np.zeros((601, 1100, 3), np.uint8)
    upright[:100, 1024:] = 255, 0, 0
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    Image.fromarray(upright).rotate(90, expand=True).save(file := tmp_path / "turned.png", exif=exif)

    def opened(jpeg):
        return Image.open(io.BytesIO(jpeg))

    corner = opened(scans.tile(file, 11, 2, 0))
    assert (corner.size, corner.getexif()) == ((76, 512), {})
    assert corner.getpixel((30, 50)) == pytest.approx((255, 0, 0), abs=4)
    sizes = [opened(scans.tile(file, level, 0, 0)).size for level in (0, 1, 9)]
    assert (scans.levels((1100, 601)), sizes) == (12, [(1, 1), (2, 1), (275, 151)])
    direct = opened(scans.detail(file, (400, 0, 900, 600), 175))
    monkeypatch.setattr(scans, "HUGE_PIXELS", 0)
    monkeypatch.setattr(scans, "load_picture", None)
    tiled = opened(scans.detail(file, (400, 0, 900, 600), 175))
    assert tiled.size == direct.size == (175, 150)
    assert np.abs(np.asarray(tiled, int) - np.asarray(direct)).mean() < 1


@pytest.fixture
def address(desk, run, manifest):
    jpeg = (manifest.parent / "scans" / "0.jpg").read_bytes()
    ViewerData(run).write({"grid": [1, 1]}, 1, lambda _: Exhibit(jpeg, {"id": "w0", "name": "호랑이"}))

    async def start():
        return listen(desk)

    async def stop():
        server.stop()
        await server.close_all_connections()

    thread = threading.Thread(target=(loop := asyncio.new_event_loop()).run_forever)
    thread.start()
    server, address = asyncio.run_coroutine_threadsafe(start(), loop).result()
    yield httpx.URL(address)
    asyncio.run_coroutine_threadsafe(stop(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def client_of(address):
    return httpx.Client(base_url=address.copy_with(query=None), trust_env=False, follow_redirects=True)


MARK = {"word": "tiger", "id": "w1", "box": PLACE}


def test_the_server_carries_every_kind_of_request(address):
    with client_of(address) as client:
        page = client.get(address)
        assert (page.url.query, address.host) == (b"", "127.0.0.1")
        assert "minhwa-explorer" in page.text
        assert client.post("/api/judge", json=MARK).json()["mark"]["who"] == "Mina"
        assert client.get("/explorer/index.js").text.startswith("document.currentScript.minhwa=")
        picture = client.get("/image/detail", params={"arguments": json.dumps({"id": "w1", "size": 64})})
        assert Image.open(io.BytesIO(picture.content)).size == (64, 48)
        assert client.post("/api/export", json={"format": "json"}).json()["categories"][0]["name"] == "tiger"
        dropped = client.post("/api/label", params={"arguments": '{"name": "a.jpg"}'}, content=b"notes")
        assert (dropped.status_code, dropped.json()["error"][:14]) == (400, "a.jpg: damaged")
        assert client.post("/api/about", content=b"{").status_code == 400
        assert client.get("/explorer/..%2F..%2Frun.json").status_code == 400
        assert client.get("/image/undo").status_code == 404
        assert client.get("/api/undo").status_code == 405


def test_the_server_refuses_a_missing_token_another_host_and_another_page(address, desk):
    def statuses(client, **headers):
        reads = (client.get(path, headers=headers) for path in ("/explorer/index.js", "/image/detail"))
        return {each.status_code for each in (*reads, client.post("/api/judge", json=MARK, headers=headers))}

    with client_of(address) as client:
        assert statuses(client) == {client.get("/").status_code, client.get("/?token=틀림").status_code} == {403}
        client.get(address)
        assert statuses(client, Host=f"elsewhere.test:{address.port}") == {403}
        assert statuses(client, Origin="http://127.0.0.1:1") == statuses(client, Origin="null") == {403}
        assert statuses(client, **{"Sec-Fetch-Site": "same-site"}) == {403}
    assert not desk.stored.exists()
    with pytest.raises(InputError, match="choose another with --port"):
        listen(desk, address.port)
