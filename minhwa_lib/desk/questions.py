"""What each queue asks: from the lists that a build left, and from the catalogue itself."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from minhwa_lib._util.words import counted
from minhwa_lib.corpus.cells import spelling_key
from minhwa_lib.corpus.decision_log import Kind
from minhwa_lib.corpus.identity import Work
from minhwa_lib.corpus.images import Box
from minhwa_lib.corpus.painters import alike_painters
from minhwa_lib.desk.built import BuiltRun
from minhwa_lib.desk.collection import Collection
from minhwa_lib.desk.searching import Searcher, pixels
from minhwa_lib.motifs import LIKELY

MOST_GUESSES = 3  # for a work that lists no keywords
PAINTERS_WORKS = 2  # shown for each spelling


class Sources(NamedTuple):
    collection: Collection
    built: BuiltRun
    searcher: Searcher | None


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


def _located(sources: Sources, *lists: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for entry in (entry for name in lists for entry in sources.built.entries(name)):
        if (row := sources.collection.register.find(Work.from_json(entry["work"]))) is not None:
            yield row, entry


def labels(sources: Sources) -> Iterator[Question]:
    """Disputed cells, then empty ones."""
    collection = sources.collection
    for row, entry in _located(sources, "disputed", "suggestions"):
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
            wording = (
                question,
                f"A model that never saw this record gives that {odds}.",
                f"Change to {suggested}",
                f"Keep {catalogued}",
            )
        else:
            question = f"The catalogue gives no {label}. Is it “{suggested}”?"
            detail = f"The model gives that {entry['probability']:.0%}. It is {entry['reliability']} for this label."
            wording = question, detail, f"Enter {suggested}", "Leave it empty"
        yield Question("label", [row], wording, label, text=suggested, options=collection.classes[label])


def _recorded(collection: Collection, searcher: Searcher) -> set[tuple[str, str]]:
    """The id and motif of each keyword, crop and mark that is there already."""
    amender, corpus = collection.amender, collection.corpus
    cells = [(work, amender.cell("keyword", row)) for work, row in collection.register.rows.items()]
    cells += [
        pair for _, column in corpus.crop_targets.items() for pair in zip(corpus.crops["painting"], column, strict=True)
    ]
    named = [(work, term) for work, cell in cells for term in amender.terms(cell)]
    named += [(ids[0], decision.subject) for ids, decision in collection.decisions.of("mark")]
    return {(work, searcher.key(term)) for work, term in named}


def keywords(sources: Sources) -> Iterator[Question]:
    """Likely motifs that a record does not name, the surest first."""
    collection, _, searcher = sources
    if not searcher:
        return
    saved, amender = searcher.finder.saved, collection.amender
    motifs = saved.description.objects
    scores = saved.arrays["index/objects"][:, list(map(saved.description.indexed_objects.index, motifs))]
    filed = searcher.spellings()
    names = [filed.get(searcher.key(motif)) or searcher.in_the_catalogues_words(motif) for motif in motifs]
    recorded, guesses = _recorded(collection, searcher), Counter[str]()
    likely = np.argwhere(scores >= LIKELY)
    for position, column in likely[np.argsort(-scores[scores >= LIKELY], kind="stable")].tolist():
        work, name = searcher.finder.ids[position], names[column]
        if work not in searcher.rows or (work, searcher.key(name)) in recorded:
            continue
        cell = amender.cell("keyword", row := collection.row(work))
        guesses[work] += not cell
        if guesses[work] <= MOST_GUESSES:
            detail = f"Its score is {scores[position, column]:.2f}. The record lists {cell or 'no keywords'}."
            yield Question(
                "keyword", [row], (f"Does this work show “{name}”?", detail, f"Add {name}", "It does not"), name
            )


def duplicates(sources: Sources) -> Iterator[Question]:
    pairs: dict[int, list[int]] = {}
    for row, entry in _located(sources, "duplicates"):
        pairs.setdefault(entry["pair"], []).append(row)
        if len(set(pairs[entry["pair"]])) == 2:
            detail = f"They share {counted(entry['matching details'], 'detail')}."
            wording = "Are these two records of one work?", detail, "One work", "Two works"
            yield Question("duplicate", pairs[entry["pair"]], wording)


def painters(sources: Sources) -> Iterator[Question]:
    """Each rarer spelling, against the commonest that is like it."""
    names = list(sources.collection.corpus.paintings["artist"])
    counts = Counter(names)
    for usual, *rarer in alike_painters(sorted(counts, key=lambda name: (-counts[name], name))):
        for name in rarer:
            detail = f"The first is on {counted(counts[name], 'record')}, and the second on {counts[usual]:,}."
            wording = f"Are “{name}” and “{usual}” one painter?", detail, f"Write both as {usual}", "Keep them apart"
            works = {each: [row for row, cell in enumerate(names) if cell == each] for each in (name, usual)}
            shown = [(row, each) for each, rows in works.items() for row in rows[:PAINTERS_WORKS]]
            yield Question("painter", [], wording, name, usual, usual, shown=shown, options=[usual, *rarer])


def frames(sources: Sources) -> Iterator[Question]:
    """Every scan that the catalogue gives no box, those that lost most first. A mount that was missed comes last."""
    collection, built, searcher = sources
    if not searcher:
        return iter(())
    found = []
    for work, position in searcher.rows.items():
        x, y, width, height = pixels(searcher.finder.index.frames[position])
        kept = width * height / max(math.prod(built.as_built(work).size), 1)
        detail = f"The analysis reads {kept:.0%} of this scan."
        wording = "Does the frame hold the painting, and only that?", detail, "The frame is right", "Use the whole scan"
        if not collection.amender.cell("frame", row := collection.row(work)):
            found.append((kept, Question("frame", [row], wording, box=(x, y, width, height))))
    return (question for _, question in sorted(found, key=lambda each: each[0]))
