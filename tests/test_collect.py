"""`minhwa collect` against a loopback server that answers as the services' documentation says."""

import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import httpx
import pandas as pd
import pytest
from PIL import Image

from minhwa_lib._util.errors import InputError
from minhwa_lib.cli.collection import collect
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.ingest.collect import museums, web
from minhwa_lib.ingest.collect.download import download
from minhwa_lib.ingest.collect.query import Query, parse_query

Image.effect_noise((40, 30), 50).save(buffer := io.BytesIO(), "JPEG")
JPEG = buffer.getvalue()
WORKS = range(1, 6)  # number 5 is under copyright everywhere


def museum_routes(base):
    def cleveland(asked):
        assert (asked["cc0"], asked["has_image"], asked["department"]) == ("1", "1", "Korean Art")
        data = [
            {
                "id": n,
                "title": f"=Peonies {n}",
                "share_license_status": "CC0" if n < 5 else "Copyrighted",
                "creation_date_earliest": 1750,
                "creation_date_latest": 1820,
                "technique": "ink on silk",
                "creditline": "Museum purchase",
                "creators": [{"description": "Anonymous (Korean)"}],
                "images": {"web": {"url": f"{base}/img/c{n}.jpg"}},
            }
            for n in WORKS
        ]
        return {"info": {"total": 5}, "data": data[int(asked["skip"]) :][: int(asked["limit"])]}

    def met(asked):
        return {"total": 7, "objectIDs": [*WORKS, 6, 404][int(asked["offset"]) :][: int(asked["limit"])]}

    def chicago(asked):
        params = json.loads(asked["params"])
        assert {"term": {"is_public_domain": True}} in params["query"]["bool"]["must"]
        common = {"place_of_origin": "Korea", "description": "<p>Two <em>carp</em></p>", "subject_titles": ["a", "b"]}
        data = [{"id": n, "image_id": f"i{n}", "is_public_domain": n < 5, **common} for n in WORKS]
        page = [{key: record.get(key) for key in params["fields"]} for record in data]
        return {
            "pagination": {"total": 5},
            "data": page[params["from"] :][: params["size"]],
            "config": {"iiif_url": f"{base}/img"},
        }

    objects = {
        f"/met/v1/objects/{n}": {
            "isPublicDomain": n != 5,
            "culture": "Japan" if n == 6 else "Korea",
            "primaryImageSmall": f"{base}/img/m{n}.jpg",
            "tags": None,
        }
        for n in [*WORKS, 6]
    }
    return {"/cleveland/artworks/": cleveland, "/met/v1.1/search": met, "/chicago/artworks/search": chicago, **objects}


@pytest.fixture
def service(monkeypatch):
    """`routes` maps paths to replies, `faults` to replies that come first. Time passes only by sleeping."""
    state = SimpleNamespace(routes={}, faults={}, log=[], now=0.0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            parts = urlsplit(self.path)
            state.log.append((parts.path, state.now))
            reply = state.routes.get(parts.path, JPEG if parts.path.startswith("/img/") else 404)
            reply = state.faults[parts.path].pop(0) if state.faults.get(parts.path) else reply
            reply = reply(dict(parse_qsl(parts.query))) if callable(reply) else reply
            body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Retry-After", "30" if reply == 429 else "")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    def sleep(seconds):
        state.now += seconds

    def loopback_only(transport, request, send=httpx.HTTPTransport.handle_request):
        assert request.url.host == "127.0.0.1"
        return send(transport, request)

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", loopback_only)
    monkeypatch.setattr(web, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: state.now))
    monkeypatch.setattr(museums, "PAGE_SIZE", 2)
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        state.base = f"http://127.0.0.1:{server.server_port}"
        state.routes = museum_routes(state.base)
        yield state
        server.shutdown()


def korean(service, *only):
    """The shipped query, pointed at the loopback server."""
    query = parse_query("korean_painting.yml", list(only))
    searches = {name: search for name in museums.MUSEUMS if (search := getattr(query, name))}
    return query.model_copy(
        update={name: each.model_copy(update={"api": f"{service.base}/{name}"}) for name, each in searches.items()}
    )


def run(query, folder, limit=None, report=lambda line: None):
    return download(query, folder, limit=limit, report=report)


def test_three_museums_page_into_a_corpus(service, tmp_path):
    result = run(korean(service), tmp_path)
    corpus = load_corpus(result.manifest)
    assert result.failures == []
    assert list(corpus.paintings["id"]) == [f"{name}-{n}" for name in museums.MUSEUMS for n in range(1, 5)]
    assert corpus.paintings["source"].nunique() == 3
    assert corpus.paintings["redistributable"].all()
    assert all(picture.file.read_bytes() == JPEG for picture in corpus.pictures)
    first, last = corpus.catalogue.iloc[0], corpus.catalogue.iloc[-1]
    assert list(first[["title", "century", "support", "credit"]]) == ["'=Peonies 1", "1700s", "silk", "Museum purchase"]
    assert list(last[["description", "keywords"]]) == ["Two carp", "a; b"]
    assert min(later - earlier for (_, earlier), (_, later) in pairwise(service.log)) >= 1


def test_retries_wait_as_told(service, tmp_path):
    service.faults = {"/img/c1.jpg": [429, 503]}
    assert run(korean(service, "cleveland"), tmp_path, limit=1).works == 1
    first, second, _ = (time for path, time in service.log if path == "/img/c1.jpg")
    assert second - first >= 30


def test_resuming_fetches_only_what_is_left_and_keeps_edits(service, tmp_path):
    service.faults = {"/img/m2.jpg": [JPEG[:-200]], "/chicago/artworks/search": [500] * 5}
    result = run(korean(service), tmp_path)
    assert [failure.split(":")[0] for failure in result.failures] == ["met-2", "http"]
    assert len(list((tmp_path / "images").iterdir())) == result.works == 7
    pd.read_csv(tmp_path / "catalogue.csv").assign(genre="Flower", mine="x").to_csv(
        tmp_path / "catalogue.csv", index=False
    )
    result.manifest.write_text("edited")
    (tmp_path / "images" / "cleveland-1.jpg").unlink()
    service.log.clear()
    assert run(korean(service), tmp_path).failures == []
    asked = {path for path, _ in service.log}
    assert {path for path in asked if path.endswith(".jpg") and "/full/" not in path} == {"/img/c1.jpg", "/img/m2.jpg"}
    assert "/met/v1/objects/1" not in asked
    table = pd.read_csv(tmp_path / "catalogue.csv")
    assert (len(table), table["genre"].count(), table["mine"].count()) == (12, 7, 7)
    assert result.manifest.read_text() == "edited"


def test_an_interruption_leaves_a_catalogue(service, tmp_path):
    def interrupt(line):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(korean(service), tmp_path, report=interrupt)
    assert len(load_corpus(tmp_path / "manifest.yml")) == 1


def test_a_record_cannot_choose_where_its_file_lands(service, tmp_path):
    record = {"id": "/../../up", "share_license_status": "CC0", "images": {"web": {"url": f"{service.base}/img/a.exe"}}}
    service.routes["/cleveland/artworks/"] = {"info": {"total": 1}, "data": [record]}
    run(korean(service, "cleveland"), tmp_path / "out")
    assert [file.name for file in tmp_path.iterdir()] == ["out"]
    assert [file.name for file in (tmp_path / "out" / "images").iterdir()] == ["cleveland-_______up.jpg"]


def test_a_folder_of_the_users_is_refused(service, tmp_path):
    (tmp_path / "catalogue.csv").write_text("mine")
    with pytest.raises(InputError, match="new or empty folder"):
        run(korean(service), tmp_path)
    assert (service.log, (tmp_path / "catalogue.csv").read_text()) == ([], "mine")


def test_iiif_collections_of_both_versions(service, tmp_path):
    base, big = service.base, {"width": 4096, "height": 2048}
    old = {"@type": "dctypes:Image", "@id": f"{base}/img/old.jpg", "service": {"@id": f"{base}/img/old"}, **big}
    new = {"type": "Image", "id": f"{base}/img/new.jpg", "service": [{"id": f"{base}/off", "type": "ImageService3"}]}
    service.routes |= {
        "/all": {"type": "Collection", "items": [{"id": f"{base}/{name}"} for name in ("all", "v2", "gone", "v3")]},
        "/v2": {
            "@type": "sc:Manifest",
            "label": [{"@language": "ko", "@value": "병풍"}, {"@language": "en", "@value": "Screen"}],
            "attribution": "<b>A library</b>",
            "sequences": [{"canvases": [{"@id": f"panel{n}", "images": [{"resource": old}]} for n in (1, 2)]}],
        },
        "/v3": {
            "type": "Manifest",
            "label": {"ko": ["호작도"]},
            "rights": "http://creativecommons.org/publicdomain/mark/1.0/",
            "metadata": [{"label": {"en": ["Date"]}, "value": {"none": ["1850"]}}],
            "items": [{"items": [{"items": [{"body": {"type": "Choice", "items": [new]}}]}]}],
        },
    }
    with pytest.raises(InputError, match="/gone: 404"):
        collect(f"{base}/all", out=tmp_path)
    corpus = load_corpus(tmp_path / "manifest.yml")
    assert list(corpus.paintings["name"]) == ["Screen", "Screen", "호작도"]
    assert list(corpus.paintings["redistributable"]) == [False, False, True]
    assert corpus.paintings["group"][0] == corpus.paintings["group"][1] != ""
    assert (corpus.catalogue["credit"][0], corpus.catalogue["date"][2]) == ("A library", "1850")
    asked = {path for path, _ in service.log}
    assert {"/img/old/full/2048,/0/default.jpg", "/off/full/max/0/default.jpg", "/img/new.jpg"} <= asked


@pytest.mark.parametrize(
    ("reply", "message"),
    [(b"<html>", "not JSON"), ([], "not a IIIF manifest"), ({"type": "Manifest", "items": [1]}, "documented form")],
)
def test_an_odd_reply_is_named(service, tmp_path, reply, message):
    service.routes["/odd"] = reply
    result = run(Query(iiif=[f"{service.base}/odd"]), tmp_path)
    assert (result.manifest, len(result.failures)) == (None, 1)
    assert message in result.failures[0]


def test_queries_from_the_command_line():
    query = parse_query("tiger", ["met"])
    assert (query.met.words, query.cleveland, query.chicago) == ("tiger", None, None)
    with pytest.raises(InputError, match="did you mean 'chicago'"):
        parse_query("tiger", ["chicgo"])
    with pytest.raises(InputError, match="No such file"):
        parse_query("gone.yml", [])
