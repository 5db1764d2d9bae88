"""Marks on scans, and any decision in a sentence."""

from typing import Any

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.cells import known
from minhwa_lib.corpus.decision_log import Choice, Decision
from minhwa_lib.corpus.decisions import Held
from minhwa_lib.corpus.images import Box
from minhwa_lib.desk.collection import Collection, on_scan
from minhwa_lib.desk.queues import key_of
from minhwa_lib.desk.searching import as_mark

Json = dict[str, Any]
CHOICES: dict[str, Choice] = {"confirmed": "accept", "rejected": "reject", "cleared": "clear"}
# What to say if the choice was a refusal, and otherwise.
_SENTENCES = {
    "mark": ("Rejected {subject} in {works}", "Confirmed {subject} in {works}"),
    "keyword": ("Rejected {subject} for {works}", "Added {subject} to {works}"),
    "label": ("Kept the {subject} of {works}", "Set the {subject} of {works} to {text}"),
    "duplicate": ("Kept {works} apart", "Joined {works}"),
    "painter": ("Kept {subject} and {was} apart", "Wrote {subject} and {was} as {text}"),
    "frame": ("Chose the whole scan of {works}", "Framed {works}"),
}


def marks_on(collection: Collection, work: str) -> list[Json]:
    """An accepted keyword has a box, and so counts as a mark."""
    decided = collection.decisions.of("mark", "keyword")
    return [as_mark(each) for each in decided if each.ids == (work,) and each.decision.box]


def file_mark(
    collection: Collection, who: str, motif: str, work: str, box: Box, verdict: str, replaces: str, drawn: bool
) -> Json | None:
    """Returns the new mark, or None if it only takes one away."""
    separator = collection.corpus.manifest.separator
    if not (known(motif) and any(map(str.isalnum, motif))):
        raise InputError("give the motif a name before judging it")
    if separator in motif:
        raise InputError(f"{separator!r} parts the catalogue's keywords, so it cannot be in a motif's name")
    on_the_work = (each for each in collection.history if each.kind in ("mark", "keyword"))
    old = next((each for each in on_the_work if str(each.number) == replaces), None)
    row = collection.row(work)
    if replaces and not (old and collection.register.find(old.works[0]) == row):
        raise InputError("that mark has since been undone; open the work again")
    number = collection.add(
        who,
        "mark",
        CHOICES[verdict],
        [row],
        subject=motif,
        box=on_scan(box, collection.file(work)),
        proposed=old.proposed if old else not drawn,
        replaces=old.number if old else 0,
    )
    made = next((each for each in reversed(collection.history) if each.number == number), None)
    return as_mark(Held((work,), made)) if made and verdict != "cleared" else None


def described(collection: Collection, decision: Decision) -> Json:
    """Its `text`, and where to look for it."""
    rows = [row for row in map(collection.register.find, decision.works) if row is not None]
    ids = [collection.register.ids[row] for row in rows]
    sentence = _SENTENCES[decision.kind][decision.choice != "reject"]
    if decision.choice == "clear":
        sentence = "Cleared {subject} in {works}"
    key = str(decision.number)
    if decision.kind != "mark" and len(rows) == len(decision.works):
        key = key_of(collection.amender.topic(decision.kind, rows, decision.subject, decision.was))
    return {
        "text": sentence.format(**dict(decision) | {"works": " and ".join(ids) or "a work that is gone"}),
        "id": next(iter(ids), None),
        "motif": decision.subject if decision.kind in ("mark", "keyword") else None,
        "queue": None if decision.kind == "mark" else f"{decision.kind}s",
        "key": key,
    }
