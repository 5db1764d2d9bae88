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

import getpass
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError, validate_call

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib.corpus.images import Picture
from minhwa_lib.desk import exporting, scans
from minhwa_lib.desk.arguments import MAX_PAYLOAD_BYTES, Count, GivenBox, Like, PageSize, Side, Text, refusal
from minhwa_lib.desk.built import BuiltRun
from minhwa_lib.desk.collection import Collection, scan_size
from minhwa_lib.desk.judging import described, file_mark, marks_on
from minhwa_lib.desk.new_scans import NewScans
from minhwa_lib.desk.questions import Sources
from minhwa_lib.desk.queues import QUEUES, Queue
from minhwa_lib.desk.record import manifest_of
from minhwa_lib.desk.searching import Example, Searcher, pixels

Json = dict[str, Any]
ACTIONS = (
    "about", "sign", "search", "look", "judge", "undo", "queue", "decide", "label", "scan", "tile", "detail", "file",
    "export",
)  # fmt: skip


def _login() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "unnamed"


class Desk:
    """The desk of a run. It never writes into the run, and may be called from several threads.

    Parameters
    ----------
    run
        A folder that `minhwa build --out` wrote, with at least the motifs chapter.
    who
        The name to put on decisions. By default the last that this login signed with, or else the login itself.
    """

    def __init__(self, run: str | Path, who: str = "") -> None:
        run = Path(run).absolute()
        self._collection = collection = Collection(manifest_of(run))
        self._built, self._new_scans = BuiltRun(run, collection), NewScans(run)
        self._search = Searcher(self._built.finder, collection) if self._built.finder else None
        self._queues = {name: Queue(name, Sources(collection, self._built, self._search)) for name in QUEUES}
        self.title, self.stored = collection.corpus.manifest.title, collection.log.path
        self.who = who or collection.log.recall(_login(), "name") or _login()

    def warm_up(self) -> None:
        """Load what the first requests would wait for. Whatever fails here is reported when it is asked for."""
        with suppress(InputError, OSError):
            self.about()
            self._searcher.hits("a brush stroke")

    @property
    def _searcher(self) -> Searcher:
        if self._search is None:
            raise InputError(self._built.no_finder)
        return self._search

    def _scan_file(self, work: str) -> Path:
        if work in self._new_scans.files:
            return self._new_scans.files[work]
        self._built.check_scan(work)
        return self._collection.file(work)

    def _example(self, like: Like | None) -> Example:
        if like and like.id in self._new_scans.files:
            return Picture(self._scan_file(like.id), like.box)
        return (like.id, like.box) if like else None

    def _extent(self, work: str) -> Json:
        width, height = scan_size(self._scan_file(work))
        rows = self._search.rows if self._search else {}
        frame = self._searcher.finder.index.frames[rows[work]] if work in rows else (0, 0, width, height)
        return {"width": width, "height": height, "frame": pixels(frame)}

    def _undoable(self) -> Json:
        latest = next((each for each in reversed(self._collection.history) if each.who == self.who), None)
        return {"undo": latest and described(self._collection, latest)["text"]}

    def _queue(self, name: str) -> Queue:
        if name not in self._queues:
            raise InputError(f"there is no queue {name!r}; {suggest(name, self._queues)}")
        return self._queues[name]

    def call(self, action: str, arguments: Json | None = None, payload: bytes | None = None) -> Json | bytes:
        """Run one of the methods below."""
        if action not in ACTIONS:
            raise InputError(f"the desk has no action {action!r}; {suggest(str(action), ACTIONS)}")
        if not isinstance(arguments, dict | None) or "self" in (arguments or {}):
            raise InputError(f"{action}: give the arguments as an object")
        sent = {} if payload is None else {"payload": bytes(payload)}
        try:
            return getattr(self, action)(**(arguments or {}) | sent)
        except ValidationError as error:
            raise InputError(refusal(action, error)) from None

    @validate_call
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
        collection, search, motifs = self._collection, self._search, []
        if search:
            offered = map(search.in_the_catalogues_words, search.finder.saved.description.objects)
            motifs = list(dict.fromkeys([*search.spellings().values(), *offered]))
        unavailable = {"search": self._built.no_finder, "labels": self._new_scans.no_labels}
        return self._undoable() | {
            "title": self.title,
            "who": self.who,
            "works": len(search.rows if search else collection.corpus),
            "decisions": len(collection.decisions),
            "stored": str(self.stored),
            "unavailable": {name: why for name, why in unavailable.items() if why},
            "motifs": motifs,
            "labels": collection.classes,
            "queues": [queue.summary() for queue in self._queues.values()],
            "exports": exporting.offered(collection.corpus.manifest),
        }

    @validate_call
    def sign(self, who: Text) -> Json:
        """Put another name on the decisions from now on. Returns `about`."""
        self.who = who or _login()
        self._collection.log.remember(_login(), "name", self.who)
        return self.about()

    @validate_call
    def search(
        self, word: Text = "", like: Like | None = None, offset: Count = 0, count: PageSize = 40, judged: bool = True
    ) -> Json:
        """One page of the works, best first, ranked with all her judgements of the word. Ask again after judging.

        With `judged` false, works that have a mark for this word are left out.

        Returns
        -------
        `motif` (the word as it is filed), `total`, `offset`, `likely` (how many of `total` come before the line),
        `confirmed` and `rejected` (counts of marks);
        `hits`: `[{"id", "name", "score", "likely", "box", "mark"}]`, where `mark` is null if this place is unjudged.
        """
        return self._searcher.page(word, self._example(like), offset, count, judged)

    @validate_call
    def look(self, id: str, word: Text = "", like: Like | None = None) -> Json:
        """One work, under a query or with none.

        Returns
        -------
        `id`, `width` and `height` of the scan, `frame` (the box that was searched, and that `map` covers);
        `grid` as `[rows, columns]` and `map`, from 0 to 1 row by row, both null with no query;
        `occurrences`: `[{"box", "score", "likely", "mark"}]`, best first;
        `marks`: all that she has made on this work, of every motif.
        """
        found = {"id": id, "grid": None, "map": None, "occurrences": [], "marks": marks_on(self._collection, id)}
        if (word or like) and id not in self._new_scans.files:
            found |= self._searcher.evidence(id, word, self._example(like))
        return found | self._extent(id)

    @validate_call
    def judge(
        self,
        word: Text,
        id: str,
        box: GivenBox,
        verdict: Literal["confirmed", "rejected", "cleared"] = "confirmed",
        replaces: str | None = "",
        drawn: bool = False,
    ) -> Json:
        """Mark a place as "confirmed" or "rejected", or take a mark away with "cleared".

        To adjust a box, or change a verdict, give the old mark's key as `replaces`. A mark on much the same place is
        replaced anyway. `drawn` says that she drew the box herself, rather than starting from a hit.

        Returns
        -------
        `mark` (null once cleared), and `undo` as in `about`.
        """
        self._built.check_scan(id)
        motif = self._search.filed(word) if self._search else word
        mark = file_mark(self._collection, self.who, motif, id, box, verdict, replaces or "", drawn)
        return {"mark": mark} | self._undoable()

    @validate_call
    def undo(self) -> Json:
        """Take back her latest decision that still stands, of any kind. Repeat to go further back.

        Returns
        -------
        `undone`: `{"text", "id", "motif", "queue", "key"}`, with nulls where they do not apply, or null if there was
        nothing; and `undo` as in `about`.
        """
        undone = self._collection.log.undo(self.who)
        return {"undone": undone and described(self._collection, undone)} | self._undoable()

    @validate_call
    def queue(self, name: str, at: Count | None = None, count: PageSize = 1) -> Json:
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
        return self._queue(name).page(self.who, at, count)

    @validate_call
    def decide(
        self, name: str, key: str, choice: Literal["accept", "reject", "other"], value: Text | GivenBox | None = None
    ) -> Json:
        """Answer an item of a queue: "accept", "reject", or "other" with a class or a box as `value`.

        Returns
        -------
        What `queue` does, at the next undecided item (or this one, if none is left), and `undo` as in `about`.
        """
        return self._queue(name).decide(self.who, key, choice, value) | self._undoable()

    @validate_call
    def label(self, name: str, payload: bytes) -> Json:
        """The labels and motifs of a new scan, whose file is the payload. It is not added to the collection.

        Returns
        -------
        `id`, which `scan`, `tile`, `detail` and `like` accept until the desk closes; `name`, `width`, `height`;
        `labels`: `[{"label", "class", "probability", "shortlist": [classes], "status"}]`, empty with no saved models;
        `motifs`: `[{"motif", "score", "boxes"}]`, the likely ones, best first.
        """
        if len(payload) > MAX_PAYLOAD_BYTES:
            raise InputError(f"{name}: over the limit of {MAX_PAYLOAD_BYTES // 2**20} MB; use `minhwa predict`")
        return self._new_scans.add(name, payload, self._searcher)

    @validate_call
    def scan(self, id: str) -> Json:
        """Get a scan ready for `tile`. The first call for a huge one takes some seconds.

        Returns
        -------
        `width`, `height`, and `frame`, the box that the gallery's picture and maps cover;
        `tile` (the side of one), `overlap` (0) and `levels`, as in Deep Zoom: level `levels - 1` is the scan's own
        pixels, and each one below halves it, rounding up, down to one pixel at level 0.
        """
        scans.pyramid_of(self._scan_file(id))
        extent = self._extent(id)
        return extent | {"tile": scans.TILE, "overlap": 0, "levels": scans.levels((extent["width"], extent["height"]))}

    @validate_call
    def tile(self, id: str, level: Count, column: Count, row: Count) -> bytes:
        """One JPEG of the pyramid that `scan` describes."""
        return scans.tile(self._scan_file(id), level, column, row)

    @validate_call
    def detail(self, id: str, box: GivenBox | None = None, size: Side = 320) -> bytes:
        """A JPEG of a box, cut to the scan's edges, or of the whole scan. Its longer side is at most `size`."""
        return scans.detail(self._scan_file(id), box, size)

    @validate_call
    def file(self, name: str) -> bytes:
        """One of the viewer's files, as `ViewerData.read` gives it. They may hold pictures only."""
        gallery = self._built.gallery
        try:
            return gallery.read(name)
        except (OSError, ValueError):
            raise InputError(f"the explorer has no file {name!r}; build the run again if it should") from None

    @validate_call
    def export(self, format: str) -> bytes:
        """The file that `minhwa export` would write: "xlsx", "csv", "json" or "jsonld". `about` has a name for it."""
        return exporting.exported(self._collection.corpus.path, format)
