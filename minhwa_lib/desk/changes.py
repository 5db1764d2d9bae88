"""Decisions as changes to the cells of the user's own catalogue."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from minhwa_lib.corpus.cells import spelling_key
from minhwa_lib.corpus.columns import other_separators
from minhwa_lib.corpus.decision_log import Decision
from minhwa_lib.corpus.tables import find_columns
from minhwa_lib.desk.collection import Collection

# What has no cell of hers to go in. Motifs go here when her own cell is empty, where they would pass for a full list.
MOTIFS, SAME_AS, FRAME = "minhwa motifs", "minhwa same as", "minhwa frame"


class Change(NamedTuple):
    """One cell, by the `line` and `column` of the catalogue's table, and the decisions behind its `new` text."""

    work: str
    line: int | str
    column: str
    old: str
    new: str
    decisions: list[Decision]

    @property
    def signed(self) -> str:
        latest = {each.who: each.when[:10] for each in self.decisions}
        return "; ".join(f"{who}, {day}" for who, day in latest.items())


_Cell = tuple[int, str, str, list[Decision]]


def _painters_and_labels(collection: Collection) -> Iterator[_Cell]:
    corpus, decisions = collection.corpus, collection.decisions
    merged = collection.amender.merged_painters(decisions)
    for row, name in enumerate(corpus.paintings["artist"]):
        if name in merged:
            merges = [each for _, each in decisions.of("painter") if each.choice != "reject"]
            concerned = [each for each in merges if {each.subject, each.was, each.text} & {name, merged[name]}]
            yield row, corpus.manifest.artist or "", merged[name], concerned
    for ids, each in decisions.of("label"):
        row = collection.row(ids[0])
        if spelling_key(each.text) != spelling_key(collection.amender.cell("label", row, each.subject)):
            yield row, each.subject, each.text, [each]


def _motifs(collection: Collection) -> Iterator[_Cell]:
    amender, corpus = collection.amender, collection.corpus
    sightings = defaultdict(list)
    for ids, each in collection.decisions.sightings():
        sightings[amender.records[collection.row(ids[0])][0]].append(each)
    for row, names in amender.new_keywords(collection.decisions)[0].items():
        if not (cell := amender.cell("keyword", row)):
            yield row, MOTIFS, amender.with_keywords("", names), sightings[row]
            continue
        column = find_columns(corpus.catalogue, corpus.manifest.inventory[amender.keywords].column)[0]
        # Her cell keeps its own text, and whichever mark she puts between keywords.
        typed = corpus.catalogue[column]
        mark = other_separators(typed, corpus.manifest)[:1] or corpus.manifest.separator
        kept = [typed[row].strip().removesuffix(mark)] if amender.terms(cell) else []
        yield row, column, f"{mark} ".join([*kept, *names]), sightings[row]


def _duplicates_and_frames(collection: Collection) -> Iterator[_Cell]:
    parts: defaultdict[tuple[int, str], list[tuple[str, Decision]]] = defaultdict(list)
    for ids, each in collection.decisions.of("duplicate", "frame"):
        rows = [collection.amender.records[collection.row(work)][0] for work in ids]
        if each.kind == "frame" and each.box:
            image = f"{ids[0]}: " * (collection.row(ids[0]) != rows[0])
            parts[rows[0], FRAME].append((image + ", ".join(str(round(part)) for part in each.box), each))
        elif each.choice == "accept":
            parts[rows[0], SAME_AS].append((ids[1], each))
            parts[rows[1], SAME_AS].append((ids[0], each))
    for (row, column), found in parts.items():
        yield row, column, "; ".join(text for text, _ in found), [each for _, each in found]


def changes(collection: Collection) -> list[Change]:
    """In the catalogue's order."""
    corpus, found = collection.corpus, {}
    cells = [*_painters_and_labels(collection), *_motifs(collection), *_duplicates_and_frames(collection)]
    for row, name, new, decisions in sorted(cells, key=lambda cell: cell[0]):
        row = collection.amender.records[row][0]
        column = next(iter(find_columns(corpus.catalogue, name)), name)
        old = corpus.catalogue[column][row] if column in corpus.catalogue else ""
        if new != old:
            found[row, column] = Change(
                corpus.paintings["id"][row], corpus.origins["line"][row], column, old, new, decisions
            )
    return list(found.values())


def changed_table(table: pd.DataFrame, all_changes: Iterable[Change]) -> pd.DataFrame:
    """The catalogue's table with its new cells, and a last column of what they were."""
    table, notes = table.copy(), defaultdict(list)
    for change in all_changes:
        if change.column not in table:
            table[change.column] = ""
        table.loc[change.line, change.column] = change.new
        notes[change.line].append(f"{change.column.strip()}: was “{change.old}” ({change.signed})")
    earlier = table.pop("minhwa changes") if "minhwa changes" in table else pd.Series("", table.index)
    table["minhwa changes"] = [" | ".join(filter(None, [earlier[line], *notes[line]])) for line in table.index]
    return table.rename(columns=str.strip)
