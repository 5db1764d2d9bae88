"""The viewer's files. Data is wrapped as scripts, since a page opened from disk may load those but not fetch JSON."""

import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import write_text
from minhwa_lib._util.progress import run_all
from minhwa_lib.report.viewer.older import OLDER_FORMATS, upgraded
from minhwa_lib.report.viewer.packing import to_json
from minhwa_lib.report.viewer.tiles import write_tiles
from minhwa_lib.report.viewer.words import searchable

FORMAT = 3
FOLDER = "explorer"
OWN_FILE = re.compile(
    r"(index|search|motifs|(works|motifs)/\d+)\.js|((pictures|thumbnails)/\d+|tiles/\d+/\d+-\d+-\d+)\.jpg"
)
OPENING, CLOSING = "document.currentScript.minhwa=JSON.parse(", ");\n"
THUMBNAIL_SIDE = 240
THUMBNAIL_RATIO = 2.5  # a longer scroll shows its middle, or it would be a hairline
REMEDY = "build the run again, without `--only` or with `--only explorer`"


@dataclass(frozen=True)
class Exhibit:
    """One painting: its `card` is loaded with the gallery, and its `details` only when it is opened.

    `larger` is the same picture as `jpeg` with more pixels, to be cut into tiles.
    """

    jpeg: bytes
    card: dict[str, Any]
    details: dict[str, Any] = field(default_factory=dict)
    larger: Image.Image | None = None


@dataclass(frozen=True)
class StoredSearch:
    """One motif: its `names` are loaded with all the others', and its `hits` only when it is asked for.

    A hit is a work's place in the gallery, its score, and a box as shares of its picture.
    """

    names: dict[str, Any]
    hits: list[tuple[int, float, list[float]]]


def _thumbnail(image: Image.Image) -> bytes:
    ratio = min(max(image.width / image.height, 1 / THUMBNAIL_RATIO), THUMBNAIL_RATIO)
    size = round(THUMBNAIL_SIDE * min(1, ratio)), round(THUMBNAIL_SIDE / max(1, ratio))
    image.draft("RGB", size)
    ImageOps.fit(image.convert("RGB"), size).save(jpeg := io.BytesIO(), "JPEG", quality=82)
    return jpeg.getvalue()


def _text(work: Exhibit) -> str:
    entries = [work.card, work.details.get("facts", {}), *work.details.get("captions", {}).values()]
    texts = (text for entry in entries for key, text in entry.items() if isinstance(text, str) and key != "predicted")
    return " ".join(texts)


def as_stored(name: str, content: bytes) -> bytes:
    """A file as it lies beside a page, from what `ViewerData.read` gives."""
    if name.endswith(".jpg"):
        return content
    return (OPENING + json.dumps(content.decode(), ensure_ascii=False) + CLOSING).encode()


class ViewerData:
    """The viewer's data in a run, beside the page that shows it."""

    def __init__(self, run: Path) -> None:
        self.run, self.path = run, run / "html" / FOLDER

    def _write_data(self, name: str, value: object) -> None:
        write_text(self.path / f"{name}.js", as_stored(f"{name}.js", to_json(value).encode()).decode())

    def _write_work(self, number: int, work: Exhibit) -> tuple[dict[str, Any], list[str]]:
        with Image.open(io.BytesIO(work.jpeg)) as image:
            card = work.card | {"ratio": image.width / image.height}
            if work.larger:
                card["tiles"] = write_tiles(work.larger, image.width, self.path / "tiles" / str(number))
            for kind, jpeg in (("pictures", work.jpeg), ("thumbnails", _thumbnail(image))):
                (self.path / kind).mkdir(parents=True, exist_ok=True)
                (self.path / kind / f"{number}.jpg").write_bytes(jpeg)
        self._write_data(f"works/{number}", work.details)
        return card, searchable(card, _text(work))

    def write(
        self,
        about: dict[str, Any],
        count: int,
        work_at: Callable[[int], Exhibit],
        searches: Sequence[StoredSearch] = (),
    ) -> None:
        """Write the works one at a time, in place of any written before.

        Parameters
        ----------
        about
            What holds for every work. Its `grid` is the `[rows, columns]` of the patches that can be deleted.
        count
            The number of works.
        work_at
            Gives the work at a place in the gallery.
        searches
            One for each of `about["objects"]`, or none.
        """
        for file in list(self.path.rglob("*")):
            if OWN_FILE.fullmatch(file.relative_to(self.path).as_posix()):
                file.unlink()
        written = run_all(lambda number: self._write_work(number, work_at(number)), range(count))
        for column, search in enumerate(searches):
            self._write_data(f"motifs/{column}", search.hits)
        self._write_data("motifs", [search.names for search in searches])
        self._write_data("search", [words for _, words in written])
        cards = [card for card, _ in written]
        self._write_data("index", about | {"format": FORMAT, "cards": cards, "searches": len(searches)})
        vars(self).pop("_stored_index", None)

    def _stored(self, name: str) -> str:
        return json.loads((self.path / name).read_text("utf-8").removeprefix(OPENING).removesuffix(CLOSING))

    @cached_property
    def _stored_index(self) -> dict[str, Any]:
        return json.loads(self._stored("index.js"))

    def read(self, name: str) -> bytes:
        """A JPEG, or the JSON inside a script, as it would be written today."""
        if not OWN_FILE.fullmatch(name):
            raise ValueError(f"{name!r} is not one of the viewer's files")
        if name.endswith(".jpg"):
            return (self.path / name).read_bytes()
        if self._stored_index.get("format") in OLDER_FORMATS:
            return to_json(upgraded(name, json.loads(self._stored(name)), self._stored_index)).encode()
        return self._stored(name).encode()

    def index(self) -> dict[str, Any]:
        """The gallery."""
        try:
            index = json.loads(self.read("index.js"))
        except (OSError, ValueError):
            raise InputError(f"{self.run}: this run has no explorer data; {REMEDY}") from None
        if index.get("format") not in (*OLDER_FORMATS, FORMAT):
            raise InputError(f"{self.run}: another version of minhwa wrote its explorer data; {REMEDY}")
        return index
