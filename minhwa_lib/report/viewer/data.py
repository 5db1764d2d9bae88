"""The viewer's files. Data is wrapped as scripts, since a page opened from disk may load those but not fetch JSON."""

import base64
import io
import json
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import write_text
from minhwa_lib._util.progress import run_all

FORMAT = 2
FOLDER = "explorer"
OWN_FILE = re.compile(r"(index|search|works/\d+)\.js|(pictures|thumbnails)/\d+\.jpg")
OPENING, CLOSING = "document.currentScript.minhwa=JSON.parse(", ");\n"
THUMBNAIL_SIDE = 240
THUMBNAIL_RATIO = 2.5  # a longer scroll shows its middle, or it would be a hairline


@dataclass(frozen=True)
class Exhibit:
    """One painting: its `card` is loaded with the gallery, and its `details` only when it is opened."""

    jpeg: bytes
    card: dict[str, Any]
    details: dict[str, Any] = field(default_factory=dict)


def _packed(values: np.ndarray) -> dict[str, str]:
    return {"float16": base64.b64encode(values.astype("<f2").tobytes()).decode()}


def _thumbnail(image: Image.Image) -> bytes:
    ratio = min(max(image.width / image.height, 1 / THUMBNAIL_RATIO), THUMBNAIL_RATIO)
    size = round(THUMBNAIL_SIDE * min(1, ratio)), round(THUMBNAIL_SIDE / max(1, ratio))
    image.draft("RGB", size)
    ImageOps.fit(image.convert("RGB"), size).save(jpeg := io.BytesIO(), "JPEG", quality=82)
    return jpeg.getvalue()


def search_words(text: str) -> list[str]:
    """The words of a record or a query, normalised as the front end normalises a query."""
    return unicodedata.normalize("NFKC", text).lower().split()


def _words(work: Exhibit) -> str:
    """Each word of a record once."""
    entries = [work.card, work.details.get("facts", {}), *work.details.get("captions", {}).values()]
    texts = (text for entry in entries for key, text in entry.items() if isinstance(text, str) and key != "predicted")
    return " ".join(dict.fromkeys(search_words(" ".join(texts))))


class ViewerData:
    """The viewer's data in a run, beside the page that shows it."""

    def __init__(self, run: Path) -> None:
        self.run, self.path = run, run / "html" / FOLDER

    def _write_data(self, name: str, value: object) -> None:
        text = json.dumps(value, default=_packed, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        write_text(self.path / f"{name}.js", OPENING + json.dumps(text, ensure_ascii=False) + CLOSING)

    def write(self, about: dict[str, Any], count: int, work_at: Callable[[int], Exhibit]) -> None:
        """Write the works one at a time, in place of any written before.

        Parameters
        ----------
        about
            What holds for every work. Its `grid` is `[rows, columns]`: each map lists that many patches, row by row.
        count
            The number of works.
        work_at
            Gives the work at a place in the gallery.
        """
        for file in list(self.path.rglob("*")):
            if OWN_FILE.fullmatch(file.relative_to(self.path).as_posix()):
                file.unlink()

        def write_work(number: int) -> tuple[dict[str, Any], str]:
            work = work_at(number)
            with Image.open(io.BytesIO(work.jpeg)) as image:
                card = work.card | {"ratio": image.width / image.height}
                for kind, jpeg in (("pictures", work.jpeg), ("thumbnails", _thumbnail(image))):
                    (self.path / kind).mkdir(parents=True, exist_ok=True)
                    (self.path / kind / f"{number}.jpg").write_bytes(jpeg)
            self._write_data(f"works/{number}", work.details)
            return card, _words(work)

        written = run_all(write_work, range(count))
        self._write_data("search", [words for _, words in written])
        self._write_data("index", about | {"format": FORMAT, "cards": [card for card, _ in written]})

    def read(self, name: str) -> bytes:
        """A JPEG, or the JSON inside a script."""
        if not OWN_FILE.fullmatch(name):
            raise ValueError(f"{name!r} is not one of the viewer's files")
        if name.endswith(".jpg"):
            return (self.path / name).read_bytes()
        return json.loads((self.path / name).read_text("utf-8").removeprefix(OPENING).removesuffix(CLOSING)).encode()

    def index(self) -> dict[str, Any]:
        """The gallery, in today's format."""
        remedy = "build the run again, without `--only` or with `--only explorer`"
        try:
            index = json.loads(self.read("index.js"))
        except (OSError, ValueError):
            raise InputError(f"{self.run}: this run has no explorer data; {remedy}") from None
        if index.get("format") == 1:  # its grid was the side of a square
            index |= {"format": 2, "grid": [index["grid"], index["grid"]]}
        if index.get("format") != FORMAT:
            raise InputError(f"{self.run}: another version of minhwa wrote its explorer data; {remedy}")
        return index
