"""What each queue asks: from the lists that a build left, and from the catalogue itself."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from minhwa_lib._util.words import counted
from minhwa_lib.corpus.cells import spelling_key
from minhwa_lib.corpus.decision_log import Kind
from minhwa_lib.corpus.identity import Work
from minhwa_lib.corpus.images import Box
from minhwa_lib.corpus.painters import alike_painters
from minhwa_lib.corpus.vocabulary import normalise
from minhwa_lib.desk.collection import Collection

Lists = Mapping[str, list[dict[str, Any]]]
PAINTERS_WORKS = 2  # shown for each spelling


@dataclass(frozen=True)
class Question:
    """One item of a queue.

    Attributes
    ----------
    rows, subject, other
        What it is about, as `Amender.topic` takes them.
    wording
        Its `question` and `detail`, and the words to `accept` and `reject`.
    text, box
        What is proposed.
    shown
        The row and caption of each picture. By default, `rows`.
    options
        Other classes or spellings, or None if there is no such choice.
    """

    kind: Kind
    rows: list[int]
    wording: tuple[str, str, str, str]
    subject: str = ""
    other: str = ""
    text: str = ""
    box: Box | None = None
    shown: list[tuple[int, str]] = field(default_factory=list)
    options: list[str] | None = None


def _located(collection: Collection, entries: list[dict[str, Any]]) -> Iterator[tuple[int, dict[str, Any]]]:
    for entry in entries:
        if (row := collection.register.find(Work.from_json(entry["work"]))) is not None:
            yield row, entry


def labels(collection: Collection, lists: Lists) -> Iterator[Question]:
    """Disputed cells, then empty ones."""
    for row, entry in _located(collection, [*lists.get("disputed", []), *lists.get("suggestions", [])]):
        label, suggested, catalogued = entry["label"], entry["suggested"], entry.get("catalogued", "")
        if label not in collection.classes:
            continue
        cell = collection.amender.cell("label", row, label)
        is_answered = collection.amender.topic("label", [row], label) in collection.decisions.held
        if spelling_key(cell) != spelling_key(catalogued) and not is_answered:
            continue  # the cell has been edited since the build
        if catalogued:
            question = f"The catalogue's {label} is “{catalogued}”. Should it be “{suggested}”?"
            odds = f"{entry['probability']:.0%}, against {entry['probability of catalogued']:.0%}"
            wording = question, f"A model that never saw this record gives that {odds}.", f"Change to {suggested}", f"Keep {catalogued}"
        else:
            question = f"The catalogue gives no {label}. Is it “{suggested}”?"
            detail = f"The model gives that {entry['probability']:.0%}. It is {entry['reliability']} for this label."
            wording = question, detail, f"Enter {suggested}", "Leave it empty"
        yield Question("label", [row], wording, label, text=suggested, options=collection.classes[label])


def keywords(collection: Collection, lists: Lists) -> Iterator[Question]:
    amender = collection.amender
    for row, entry in _located(collection, [*lists.get("seen_not_named", []), *lists.get("proposed_keywords", [])]):
        name, listed = entry["symbol"], amender.terms(amender.cell("keyword", row))
        is_answered = amender.topic("keyword", [row], name) in collection.decisions.held
        if normalise(name) in map(normalise, listed) and not is_answered:
            continue
        detail = f"Its record lists {', '.join(listed)}." if listed else "Its record lists no keywords."
        wording = f"Does this work show “{name}”?", detail, f"Add {name}", "It does not"
        box = tuple(entry[part] for part in ("x", "y", "width", "height")) if "x" in entry else None
        yield Question("keyword", [row], wording, name, box=box)


def duplicates(collection: Collection, lists: Lists) -> Iterator[Question]:
    pairs: dict[int, list[int]] = {}
    for row, entry in _located(collection, lists.get("duplicates", [])):
        pairs.setdefault(entry["pair"], []).append(row)
        if len(set(pairs[entry["pair"]])) == 2:
            detail = f"They share {counted(entry['matching details'], 'detail')}."
            wording = "Are these two records of one work?", detail, "One work", "Two works"
            yield Question("duplicate", pairs[entry["pair"]], wording)


def painters(collection: Collection, lists: Lists) -> Iterator[Question]:
    """Each rarer spelling, against the commonest that is like it."""
    names = list(collection.corpus.paintings["artist"])
    counts = Counter(names)
    for usual, *rarer in alike_painters(sorted(counts, key=lambda name: (-counts[name], name))):
        for name in rarer:
            detail = f"The first is on {counted(counts[name], 'record')}, and the second on {counts[usual]:,}."
            wording = f"Are “{name}” and “{usual}” one painter?", detail, f"Write both as {usual}", "Keep them apart"
            works = {each: [row for row, cell in enumerate(names) if cell == each] for each in (name, usual)}
            shown = [(row, each) for each, rows in works.items() for row in rows[:PAINTERS_WORKS]]
            yield Question("painter", [], wording, name, usual, usual, shown=shown, options=[usual, *rarer])


def frames(collection: Collection, lists: Lists) -> Iterator[Question]:
    """Every scan that the catalogue gives no box, those that lost most first. A mount that was missed comes last."""
    found = []
    for row, entry in _located(collection, lists.get("frames", [])):
        box, (width, height) = tuple(entry["box"]), Work.from_json(entry["work"]).size
        kept = box[2] * box[3] / max(width * height, 1)
        detail = f"The analysis reads {kept:.0%} of this scan."
        wording = "Does the frame hold the painting, and only that?", detail, "The frame is right", "Use the whole scan"
        if not collection.amender.cell("frame", row):
            found.append((kept, Question("frame", [row], wording, box=box)))
    return (question for _, question in sorted(found, key=lambda each: each[0]))
