"""Everything that the desk can do, whatever carries the request: the local server, or a notebook's kernel.

`Desk.call(action, arguments, payload)` runs the method of that name, with `arguments` as its keywords. It returns plain
JSON, or bytes from `detail`, `tile`, `file` and `export`. A refusal is an `InputError`, whose text is for the user.

A *box* is `[x, y, width, height]` in pixels of the upright scan. An *id* is a work's, as on the gallery's cards.
A *query* is the arguments `word`, `like` or both, where `like` is `{"id", "box"}`. Its judgements are filed under the
word, so the user must name a detail before she can judge its hits.
A *mark* is one judgement of a motif: `{"key", "motif", "id", "box", "verdict", "who", "when"}`. Its verdict is
"confirmed" or "rejected", and `when` is an ISO time.

Over HTTP, the first address holds a token, which is exchanged for a cookie. The page therefore sends nothing special:

=======================================  ======================================================================
`GET /`                                  the page, around `bundle.desk_markup()`
`GET /explorer/NAME`                     the viewer's files, just as they lie beside the book's page
`POST /api/ACTION`                       the arguments are the JSON body; the answer is JSON, or a file
`POST /api/ACTION?arguments=JSON`        the body is the payload, as for `label`
`GET /image/ACTION?arguments=JSON`       `detail` or `tile`, for an `<img>`
=======================================  ======================================================================

A refusal has status 400 and the body `{"error": text}`.
"""

from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Desk:
    """The desk of a run. It never writes into the run, and may be called from several threads.

    Parameters
    ----------
    run
        A folder that `minhwa build --out` wrote, with at least the motifs chapter.
    """

    def __init__(self, run: str | Path) -> None:
        raise NotImplementedError

    def call(self, action: str, arguments: Json | None = None, payload: bytes | None = None) -> Json | bytes:
        """Run one of the methods below."""
        raise NotImplementedError

    def about(self) -> Json:
        """What this desk offers. It is quick, so ask again after a decision.

        Returns
        -------
        `title`, `who`, `works` (a count), `decisions` (how many stand), `stored` (the file that holds them);
        `undo`: a sentence on what `undo` would take back, or null;
        `unavailable`: `{"search" | "labels": why}`, empty if everything works;
        `motifs`: names to suggest, hers first; `labels`: `{label: [classes]}`;
        `queues`: `[{"name", "title", "total", "done"}]`; `exports`: `[{"format", "title", "name"}]`.
        """
        raise NotImplementedError

    def sign(self, who: str) -> Json:
        """Put another name on the decisions from now on. Returns `about`."""
        raise NotImplementedError

    def search(
        self, word: str = "", like: Json | None = None, offset: int = 0, count: int = 40, judged: bool = True
    ) -> Json:
        """One page of the works, best first, ranked with all her judgements of the word. Ask again after judging.

        With `judged` false, works that have a mark for this word are left out.

        Returns
        -------
        `motif` (the word as it is filed), `total`, `offset`, `likely` (how many of `total` come before the line),
        `confirmed` and `rejected` (counts of marks);
        `hits`: `[{"id", "name", "score", "likely", "box", "mark"}]`, where `mark` is null if this place is unjudged.
        """
        raise NotImplementedError

    def look(self, id: str, word: str = "", like: Json | None = None) -> Json:
        """One work, under a query or with none.

        Returns
        -------
        `id`, `width` and `height` of the scan, `frame` (the box that was searched, and that `map` covers);
        `grid` as `[rows, columns]` and `map`, from 0 to 1 row by row, both null with no query;
        `occurrences`: `[{"box", "score", "likely", "mark"}]`, best first;
        `marks`: all that she has made on this work, of every motif.
        """
        raise NotImplementedError

    def judge(
        self, word: str, id: str, box: list[float], verdict: str = "confirmed", replaces: str = "", drawn: bool = False
    ) -> Json:
        """Mark a place as "confirmed" or "rejected", or take a mark away with "cleared".

        To adjust a box, or change a verdict, give the old mark's key as `replaces`. A mark on much the same place is
        replaced anyway. `drawn` says that she drew the box herself, rather than starting from a hit.

        Returns
        -------
        `mark` (null once cleared), and `undo` as in `about`.
        """
        raise NotImplementedError

    def undo(self) -> Json:
        """Take back her latest decision that still stands, of any kind. Repeat to go further back.

        Returns
        -------
        `undone`: `{"text", "id", "motif", "queue", "key"}`, with nulls where they do not apply, or null if there was
        nothing; and `undo` as in `about`.
        """
        raise NotImplementedError

    def queue(self, name: str, at: int | None = None, count: int = 1) -> Json:
        """Items of "labels", "keywords", "duplicates", "painters" or "frames". Decided ones keep their positions.

        `at` counts from 0, and is remembered as her place. Without it, the queue opens where she left it.

        Returns
        -------
        `name`, `title`, `total`, `done`, `at`, and `items`: `count` of them from `at`, each with
        `key`, `position`;
        `question`, a sentence, and `detail`, the evidence in a sentence;
        `works`: `[{"id", "name", "box", "caption"}]`, the pictures to show, each with a box to outline or null;
        `accept` and `reject`: the words for the two buttons;
        `other`: null, or what else she may answer: `{"kind": "class", "options": [...]}`, where she may also type
        her own, or `{"kind": "box"}`, an adjusted box on the first work;
        `decision`: null, or `{"choice", "value", "who", "when"}`.
        """
        raise NotImplementedError

    def decide(self, name: str, key: str, choice: str, value: str | list[float] | None = None) -> Json:
        """Answer an item of a queue: "accept", "reject", or "other" with a class or a box as `value`.

        Returns
        -------
        What `queue` does, at the next undecided item (or this one, if none is left), and `undo` as in `about`.
        """
        raise NotImplementedError

    def label(self, name: str, payload: bytes) -> Json:
        """The labels and motifs of a new scan, whose file is the payload. It is not added to the collection.

        Returns
        -------
        `id`, which `scan`, `tile`, `detail` and `like` accept until the desk closes; `name`, `width`, `height`;
        `labels`: `[{"label", "class", "probability", "shortlist": [classes], "status"}]`, empty with no saved models;
        `motifs`: `[{"motif", "score", "boxes"}]`, the likely ones, best first.
        """
        raise NotImplementedError

    def scan(self, id: str) -> Json:
        """Get a scan ready for `tile`. The first call for a huge one takes some seconds.

        Returns
        -------
        `width`, `height`, and `frame`, the box that the gallery's picture and maps cover;
        `tile` (the side of one), `overlap` (0) and `levels`, as in Deep Zoom: level `levels - 1` is the scan's own
        pixels, and each one below halves it, rounding up, down to one pixel at level 0.
        """
        raise NotImplementedError

    def tile(self, id: str, level: int, column: int, row: int) -> bytes:
        """One JPEG of the pyramid that `scan` describes."""
        raise NotImplementedError

    def detail(self, id: str, box: list[float] | None = None, size: int = 320) -> bytes:
        """A JPEG of a box, cut to the scan's edges, or of the whole scan. Its longer side is at most `size`."""
        raise NotImplementedError

    def file(self, name: str) -> bytes:
        """One of the viewer's files, as `ViewerData.read` gives it. With no explorer chapter, they hold pictures only."""
        raise NotImplementedError

    def export(self, format: str) -> bytes:
        """The file that `minhwa export` would write: "xlsx", "csv", "json" or "jsonld". `about` has a name for it."""
        raise NotImplementedError
