"""Working through questions one at a time. A decided one keeps its position, so "n of N" holds still."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.keys import plain_hash
from minhwa_lib.corpus.cells import known, spelling_key
from minhwa_lib.corpus.decision_log import Choice
from minhwa_lib.corpus.decisions import Decisions, Topic
from minhwa_lib.corpus.images import Box
from minhwa_lib.desk import questions
from minhwa_lib.desk.collection import on_scan, scan_size
from minhwa_lib.desk.questions import Question, Sources
from minhwa_lib.desk.searching import pixels

Json = dict[str, Any]
QUEUES: dict[str, tuple[str, Callable[[Sources], Iterable[Question]]]] = {
    "labels": ("Disputed and empty labels", questions.labels),
    "keywords": ("Proposed keywords", questions.keywords),
    "duplicates": ("Likely duplicates", questions.duplicates),
    "painters": ("Painters' spellings", questions.painters),
    "frames": ("Frames", questions.frames),
}


def key_of(topic: Topic) -> str:
    return plain_hash(topic)[:16]


class Queue:
    """One of `QUEUES`.

    Parameters
    ----------
    name, sources
        Which, and what it is drawn from.
    """

    def __init__(self, name: str, sources: Sources) -> None:
        self.name, self._collection, self._sources = name, sources.collection, sources
        self.title, self._ask = QUEUES[name]

    @cached_property
    def _questions(self) -> list[tuple[Topic, Question]]:
        distinct: dict[Topic, Question] = {}
        for each in self._ask(self._sources):
            distinct.setdefault(self._collection.amender.topic(each.kind, each.rows, each.subject, each.other), each)
        return list(distinct.items())

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {key_of(topic): position for position, (topic, _) in enumerate(self._questions)}

    def _undecided(self) -> list[int]:
        held = self._collection.decisions.held
        return [position for position, (topic, _) in enumerate(self._questions) if topic not in held]

    def summary(self) -> Json:
        total = len(self._questions)
        return {"name": self.name, "title": self.title, "total": total, "done": total - len(self._undecided())}

    def _box(self, topic: Topic, question: Question) -> Box | None:
        """The box that she sees, and so accepts: her own, or else the run's, which no judgement moves meanwhile."""
        held, searcher = self._collection.decisions.held.get(topic), self._sources.searcher
        if held and held.decision.choice != "reject":
            return held.decision.box
        if question.kind != "keyword" or not searcher:
            return question.box
        work = self._collection.register.ids[question.rows[0]]
        x, y, width, height = pixels(searcher.finder.hits(question.subject).box(searcher.row(work)))
        return x, y, width, height

    def _item(self, position: int, decisions: Decisions) -> Json:
        topic, question = self._questions[position]
        made = decisions.held[topic].decision if topic in decisions.held else None
        box = self._box(topic, question)
        ids, names = self._collection.register.ids, self._collection.names
        shown = question.shown or [(row, "") for row in question.rows]
        other: Json | None = {"kind": "box"} if question.kind in ("frame", "keyword") else None
        if question.options:
            other = {"kind": "class", "options": question.options}
        outline = pixels(box) if box else None
        works = [{"id": ids[row], "name": names[row], "box": outline, "caption": caption} for row, caption in shown]
        decision = None
        if made:
            value = made.text or (pixels(made.box) if made.box else None)
            decision = {"choice": made.choice, "value": value, "who": made.who, "when": made.when}
        item = dict(zip(("question", "detail", "accept", "reject"), question.wording, strict=True))
        return item | {"key": key_of(topic), "position": position, "works": works, "other": other, "decision": decision}

    def page(self, who: str, at: int | None, count: int) -> Json:
        log = self._collection.log
        if at is None:
            at = self._positions.get(log.recall(who, self.name), next(iter(self._undecided()), 0))
        elif self._questions:
            at = min(at, len(self._questions) - 1)
            log.remember(who, self.name, key_of(self._questions[at][0]))
        decisions = self._collection.decisions
        items = [self._item(position, decisions) for position in range(len(self._questions))[at : at + count]]
        return self.summary() | {"at": at, "items": items}

    def _answer(self, topic: Topic, question: Question, choice: Choice, value: str | Box | None) -> Json:
        """What a choice settles on."""
        collection = self._collection
        if choice == "accept":
            by_a_model = question.kind in ("label", "keyword")
            return {"text": question.text, "box": self._box(topic, question), "proposed": by_a_model}
        if choice == "reject" and question.kind == "frame":
            return {"box": (0, 0, *scan_size(collection.register.pictures[question.rows[0]].file))}
        if choice == "reject":
            return (
                {"text": collection.amender.cell("label", question.rows[0], question.subject)}
                if question.kind == "label"
                else {}
            )
        if question.options and isinstance(value, str):
            if not known(value):
                raise InputError(f"{value!r} would be read as an empty cell; type a name, or choose one")
            text = next((name for name in question.options if spelling_key(name) == spelling_key(value)), value)
            return {"text": text, "proposed": question.kind == "label" and text == question.text}
        if question.kind in ("frame", "keyword") and isinstance(value, tuple):
            box = on_scan(value, collection.register.pictures[question.rows[0]].file)
            return {"box": box, "proposed": question.kind == "keyword"}
        raise InputError(f"{value!r} is no answer to this question")

    def decide(self, who: str, key: str, choice: Choice, value: str | Box | None) -> Json:
        if key not in self._positions:
            raise InputError("this question is no longer in the queue; open the queue again")
        position = self._positions[key]
        topic, question = self._questions[position]
        parts = self._answer(topic, question, choice, value) | ({} if question.rows else {"was": question.other})
        self._collection.add(who, question.kind, choice, question.rows, subject=question.subject, **parts)
        undecided = self._undecided()
        following = [each for each in undecided if each > position]
        return self.page(who, next(iter(following + undecided), position), 1)
