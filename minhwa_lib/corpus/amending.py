"""Applying decisions to a catalogue. Where its cell has changed since, the catalogue wins, and a note says so."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from minhwa_lib.corpus.cells import says_no_objects, spelling_key
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.decision_log import Decision, DecisionLog, Kind
from minhwa_lib.corpus.decisions import Decisions, Held, Topic, same_place
from minhwa_lib.corpus.images import Picture
from minhwa_lib.corpus.manifest import Vocabularies
from minhwa_lib.corpus.painters import respelt
from minhwa_lib.corpus.usable import MIN_CROP_SIDE
from minhwa_lib.corpus.vocabulary import normalise


def first_list(vocabularies: Vocabularies) -> str:
    """The vocabulary that gains confirmed motifs, or the empty string. Running text cannot."""
    return next((name for name, terms in vocabularies.items() if not terms.words), "")


class Amender:
    """Reads decisions against one corpus, which is as its catalogue has it.

    Attributes
    ----------
    records
        For each row, all the rows that come from the same line of the catalogue.
    keywords
        The name of the inventory that gains confirmed motifs, or the empty string.
    """

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.register = corpus.register()
        self.keywords = first_list(corpus.manifest.inventory)
        self.painters = list(filter(None, corpus.paintings["artist"].unique()))
        lines = defaultdict(list)
        for row, line in enumerate(corpus.origins["line"]):
            lines[line].append(row)
        self.records = [lines[line] for line in corpus.origins["line"]]
        self._labels = {name: list(cells) for name, cells in corpus.labels.items()}
        self._keywords = list(corpus.inventory[self.keywords]) if self.keywords else [""] * len(corpus)

    def cell(self, kind: Kind, row: int, subject: str = "") -> str:
        """What the catalogue says on a question."""
        if kind == "label":
            return self._labels[subject][row]
        if kind == "frame":
            return str(self.register.pictures[row].box or "")
        return self._keywords[row] if kind in ("mark", "keyword") else ""

    def terms(self, cell: str) -> list[str]:
        parts = [] if says_no_objects(cell) else cell.split(self.corpus.manifest.separator)
        return list(filter(None, map(str.strip, parts)))

    def topic(self, kind: Kind, rows: Sequence[int], subject: str = "", other: str = "") -> Topic:
        if kind == "painter":
            return kind, *sorted(respelt(name, self.painters) for name in (subject, other))
        if kind == "label":
            return kind, self.register.ids[self.records[rows[0]][0]], subject
        return kind, *sorted(self.register.ids[row] for row in rows), normalise(subject)

    def _misfit(self, decision: Decision, row: int) -> str:
        """Why a decision on a work cannot be applied, or the empty string."""
        if decision.box and self.register.is_resized(decision.works[0], row):
            return "its scan now has another size"
        if decision.kind == "frame" and self.cell("frame", row) not in (decision.was, str(decision.box)):
            return "the catalogue now gives it another box"
        if decision.kind == "label":
            if decision.subject not in self._labels:
                return f"the manifest no longer has the label {decision.subject!r}"
            now = self.cell("label", row, decision.subject)
            if spelling_key(now) not in map(spelling_key, (decision.was, decision.text)):
                return f"its {decision.subject} was {decision.was!r}, and the catalogue now says {now!r}"
        return ""

    def settle(self, log: Iterable[Decision]) -> Decisions:
        """Find each decision's works, and keep the last word on each topic."""
        found = Decisions()
        marks: defaultdict[Topic, list[Topic]] = defaultdict(list)
        topics: dict[int, Topic] = {}
        for decision in log:
            rows = [row for row in map(self.register.find, decision.works) if row is not None]
            if len(set(rows)) < len(decision.works):
                found.set_aside.append((decision, "its scan is no longer in the catalogue"))
                continue
            topic = self.topic(decision.kind, rows, decision.subject, decision.was)
            if decision.kind == "mark":
                earlier, topic = marks[topic], ("mark", str(decision.number))
                found.held.pop(topics.get(decision.replaces, ()), None)
                _drop_overlapped(found, decision, earlier)
                earlier.append(topic)
            topics[decision.number] = topic
            found.held.pop(topic, None)
            if decision.choice != "clear":
                found.held[topic] = Held(tuple(self.register.ids[row] for row in rows), decision)
        for topic, (ids, decision) in list(found.held.items()):
            if ids and (reason := self._misfit(decision, self.register.rows[ids[0]])):
                del found.held[topic]
                if (decision.kind, decision.choice) != ("label", "reject"):  # which asked for no change
                    found.set_aside.append((decision, reason))
        return found

    def new_keywords(self, decisions: Decisions) -> tuple[dict[int, list[str]], list[tuple[Decision, str]]]:
        """For the first row of each record, the confirmed motifs that its cell lacks; and those that it overrules."""
        sightings = defaultdict(list)
        for ids, decision in decisions.sightings():
            sightings[self.records[self.register.rows[ids[0]]][0]].append(decision)
        new, overruled = {}, []
        for row, each in sightings.items():
            now, hers = self._keywords[row], {normalise(decision.subject) for decision in each}
            listed, names = set(map(normalise, self.terms(now))), dict[str, str]()
            for decision in (decision for decision in each if normalise(decision.subject) not in listed):
                # Her own exported keywords are no change. Any other may have been meant to leave this one out.
                changed = (listed ^ set(map(normalise, self.terms(decision.was)))) - hers
                removed = normalise(decision.subject) in map(normalise, self.terms(decision.was))
                if changed or removed or says_no_objects(now) > says_no_objects(decision.was):
                    overruled.append((decision, f"its keywords have changed, and lack {decision.subject!r}"))
                else:
                    names.setdefault(normalise(decision.subject), decision.subject)
            if names:
                new[row] = list(names.values())
        return new, overruled

    def with_keywords(self, cell: str, names: Iterable[str]) -> str:
        return f"{self.corpus.manifest.separator} ".join([*self.terms(cell), *names])

    def merged_painters(self, decisions: Decisions) -> dict[str, str]:
        """The spelling that each painter's name gives way to, if any."""
        names = {name: name for name in self.painters}
        for _, decision in decisions.of("painter"):
            if decision.choice != "reject":
                joined = {names.get(respelt(name, self.painters)) for name in (decision.subject, decision.was)}
                chosen = respelt(decision.text, self.painters)
                names = {name: chosen if now in joined else now for name, now in names.items()}
        return {name: now for name, now in names.items() if now != name}

    def _groups(self, decisions: Decisions) -> pd.Series:
        groups = self.corpus.paintings["group"].copy()
        for ids in sorted(sorted(ids) for ids, each in decisions.of("duplicate") if each.choice == "accept"):
            rows = [self.register.rows[name] for name in ids]
            declared = list(filter(None, groups[rows]))
            groups[groups.isin(declared) | groups.index.isin(rows)] = next(iter(declared), f"copies of {ids[0]}")
        return groups

    def _crops(self, decisions: Decisions) -> dict[str, pd.DataFrame]:
        """Confirmed boxes join crops that are there. They never become the only ones, which detectors would prefer."""
        corpus = self.corpus
        target = first_list(corpus.manifest.crops.targets) if corpus.manifest.crops and len(corpus.crops) else ""
        if not target:
            return {}
        boxes = defaultdict(list)
        for painting, box, cell in zip(
            *(corpus.crops["painting"], corpus.crops["box"]), corpus.crop_targets[target], strict=True
        ):
            for term in self.terms(cell) if box else ():
                boxes[painting, normalise(term)].append(box)
        crops, targets, counts = [], [], Counter[str]()
        for painting, motif, box in sorted((ids[0], d.subject, d.box) for ids, d in decisions.sightings() if d.box):
            others = boxes[painting, normalise(motif)]
            if min(box[2:]) >= MIN_CROP_SIDE and not any(same_place(box, other) for other in others):
                others.append(box)
                counts[painting] += 1
                picture = Picture(self.register.pictures[self.register.rows[painting]].file, box)
                name = f"{painting} confirmed box {counts[painting]}"
                crops.append({"id": name, "painting": painting, "picture": picture, "box": box})
                targets.append({target: motif})
        added = {"crops": crops, "crop_targets": targets, "crop_captions": [{}] * len(crops)}
        tables = {name: [getattr(corpus, name), pd.DataFrame(rows)] for name, rows in added.items() if rows}
        joined = {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()}
        return {name: table if name == "crops" else table.fillna("") for name, table in joined.items()}

    def apply(self, decisions: Decisions) -> Corpus:
        """The corpus as she has corrected it. Its `catalogue` stays as it was typed."""
        corpus, rows, painter_column = self.corpus, self.register.rows, self.corpus.manifest.artist
        paintings, labels, inventory = corpus.paintings.copy(), corpus.labels.copy(), corpus.inventory.copy()
        merged = self.merged_painters(decisions)
        paintings["artist"] = paintings["artist"].replace(merged)
        if painter_column in labels:
            labels[painter_column] = labels[painter_column].replace(merged)
        for ids, decision in decisions.of("label"):
            if decision.choice != "reject":
                record, cells = self.records[rows[ids[0]]], labels[decision.subject]
                alike = (name for name in cells.unique() if spelling_key(name) == spelling_key(decision.text))
                labels.loc[record, decision.subject] = next(alike, decision.text)
                if decision.subject == painter_column:
                    paintings.loc[record, "artist"] = labels.loc[record, decision.subject]
        new, overruled = self.new_keywords(decisions)
        for row, names in new.items():
            # An empty cell means that nobody has listed the work's motifs. One confirmed hit is no such list.
            if cell := self._keywords[row]:
                inventory.loc[self.records[row], self.keywords] = self.with_keywords(cell, names)
        pictures = corpus.pictures
        for ids, decision in decisions.of("frame"):
            pictures[rows[ids[0]]] = replace(pictures[rows[ids[0]]], box=decision.box)
        decisions = replace(decisions, set_aside=decisions.set_aside + overruled)
        file = DecisionLog(corpus.path).path.name
        notes = [f"{file}: {not_applied(decision, reason)}" for decision, reason in decisions.set_aside]
        return replace(
            corpus,
            paintings=paintings.assign(picture=pictures, group=self._groups(decisions)),
            labels=labels,
            inventory=inventory,
            decisions=decisions,
            notes=corpus.notes + list(dict.fromkeys(notes)),
            **self._crops(decisions),
        )


def _drop_overlapped(found: Decisions, mark: Decision, earlier: list[Topic]) -> None:
    """A new mark takes the place of any of the same motif on much the same spot."""
    for topic in earlier:
        old = found.held[topic].decision.box if topic in found.held else None
        if old and mark.box and same_place(old, mark.box):
            del found.held[topic]


def not_applied(decision: Decision, reason: str) -> str:
    works = " and ".join(repr(work.id) for work in decision.works)
    return f"a {decision.kind} decided for {works} is not applied, because {reason}"


def _open_only(decisions: Decisions, paintings: pd.DataFrame) -> Decisions:
    shown = paintings[paintings["redistributable"].to_numpy(bool)]
    works, painters = set(shown["id"]), set(shown["artist"])

    def is_open(ids: tuple[str, ...], decision: Decision) -> bool:
        return works.issuperset(ids) if ids else painters.issuperset((decision.subject, decision.was))

    return Decisions({topic: each for topic, each in decisions.held.items() if is_open(*each)})


def amended(corpus: Corpus, public: bool = False) -> Corpus:
    """A corpus with the decisions that lie beside its manifest. A `public` one has none about a withheld work."""
    log = DecisionLog(corpus.path).read()
    if not log:
        return corpus
    amender = Amender(corpus)
    decisions = amender.settle(log)
    return amender.apply(_open_only(decisions, corpus.paintings) if public else decisions)
