"""The file of a cataloguer's decisions: a SQLite table that only grows, so that a kill or a second tab loses none."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.identity import Work
from minhwa_lib.corpus.images import Box

FORMAT = 1
PATIENCE_SECONDS = 30
_SCHEMA = (
    """CREATE TABLE decisions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, who TEXT NOT NULL, made TEXT NOT NULL,
        decision TEXT, undoes INTEGER UNIQUE REFERENCES decisions, CHECK ((decision IS NULL) != (undoes IS NULL)))""",
    "CREATE TRIGGER no_update BEFORE UPDATE ON decisions BEGIN SELECT RAISE(ABORT, 'decisions are only added'); END",
    "CREATE TRIGGER no_delete BEFORE DELETE ON decisions BEGIN SELECT RAISE(ABORT, 'decisions are only added'); END",
    "CREATE TABLE reminders (who TEXT, name TEXT, value TEXT, PRIMARY KEY (who, name))",
    f"PRAGMA user_version = {FORMAT}",
)
_LATEST_STANDING = """SELECT max(number) FROM decisions WHERE who = ? AND undoes IS NULL
    AND number NOT IN (SELECT undoes FROM decisions WHERE undoes IS NOT NULL)"""

Kind = Literal["mark", "label", "keyword", "duplicate", "painter", "frame"]
Choice = Literal["accept", "reject", "other", "clear"]


class Decision(BaseModel, frozen=True):
    """One answer. A *mark* judges a place on a scan, and every other kind answers an item of a queue.

    Attributes
    ----------
    works
        One, or two for a duplicate, or none for a painter.
    subject
        The motif, the label's name, or a painter's spelling.
    was
        What the catalogue said. For a painter, the other spelling.
    text, box
        What she settled on.
    proposed
        Whether a model put that forward.
    replaces
        The number of an earlier mark.
    """

    kind: Kind
    choice: Choice
    works: tuple[Work, ...] = ()
    subject: str = ""
    was: str = ""
    text: str = ""
    box: Box | None = None
    proposed: bool = False
    replaces: int = 0
    number: int = 0
    who: str = ""
    when: str = ""


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


class DecisionLog:
    """The decisions beside a manifest. The file is made by the first write.

    Parameters
    ----------
    manifest
        Its path.
    """

    def __init__(self, manifest: Path) -> None:
        self.path = manifest.with_suffix(".decisions.sqlite")
        self._standing: dict[int, Decision] = {}
        self._last: tuple[object, ...] = (0,)

    @contextmanager
    def _transaction(self, *, writing: bool) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, PATIENCE_SECONDS, isolation_level=None)) as database:
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                version = database.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT:
                    raise InputError(f"{self.path}: written by a newer minhwa; upgrade to open it")
                for statement in _SCHEMA if writing and not version else ():
                    database.execute(statement)
                yield database
                database.execute("COMMIT")
        except sqlite3.OperationalError as error:
            raise InputError(f"{self.path}: {error}; decisions need a folder that you can write to") from None
        except sqlite3.DatabaseError:
            raise InputError(f"{self.path}: the file is damaged; restore it from a backup, or move it away") from None

    def _select(self, query: str, *values: object) -> list[tuple]:
        if not self.path.is_file():
            return []
        with self._transaction(writing=False) as database:
            # A kill during the very first write leaves a file with no tables.
            is_made = database.execute("PRAGMA user_version").fetchone()[0]
            return database.execute(query, values).fetchall() if is_made else []

    def read(self) -> list[Decision]:
        """Those that were not undone, oldest first. Only what is new since the last call is read."""
        rows = self._select("SELECT * FROM decisions WHERE number >= ? ORDER BY number", self._last[0])
        if self._last[0] and rows[:1] != [self._last]:  # the file was replaced, as by a backup
            self._standing, self._last = {}, (0,)
            return self.read()
        for number, who, when, body, undoes in rows[bool(self._last[0]) :]:
            if undoes:
                self._standing.pop(undoes, None)
            else:
                self._standing[number] = self._parsed(body, number=number, who=who, when=when)
        self._last = rows[-1] if rows else self._last
        return list(self._standing.values())

    def _parsed(self, body: str, **stamp: object) -> Decision:
        try:
            return Decision.model_validate(json.loads(body) | stamp)
        except (ValueError, TypeError):
            raise InputError(f"{self.path}: decision {stamp['number']} is damaged; restore it from a backup") from None

    def add(self, decision: Decision, who: str) -> int:
        """Returns its number, once it is on the disk."""
        with self._transaction(writing=True) as database:
            values = who, _now(), decision.model_dump_json(exclude_defaults=True)
            return (
                database.execute("INSERT INTO decisions (who, made, decision) VALUES (?, ?, ?)", values).lastrowid or 0
            )

    def undo(self, who: str) -> Decision | None:
        """Take back a person's latest decision that stands, and return it."""
        if not self.path.is_file():
            return None
        with self._transaction(writing=True) as database:
            found = database.execute(
                f"SELECT number, decision FROM decisions WHERE number = ({_LATEST_STANDING})", [who]
            )
            if not (latest := found.fetchone()):
                return None
            database.execute("INSERT INTO decisions (who, made, undoes) VALUES (?, ?, ?)", (who, _now(), latest[0]))
        return self._parsed(latest[1], number=latest[0], who=who)

    def recall(self, who: str, name: str) -> str:
        """Something that is no decision, such as a person's place in a queue; or the empty string."""
        rows = self._select("SELECT value FROM reminders WHERE who = ? AND name = ?", who, name)
        return rows[0][0] if rows else ""

    def remember(self, who: str, name: str, value: str) -> None:
        # One may browse a collection that one cannot write to.
        with suppress(InputError), self._transaction(writing=True) as database:
            database.execute("INSERT OR REPLACE INTO reminders VALUES (?, ?, ?)", (who, name, value))
