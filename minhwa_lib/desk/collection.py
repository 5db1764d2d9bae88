"""A collection at the desk: its catalogue as typed, and the decisions on it as they stand at this moment."""

import threading
from pathlib import Path
from typing import Any

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.amending import Amender
from minhwa_lib.corpus.decision_log import Choice, Decision, DecisionLog, Kind
from minhwa_lib.corpus.decisions import Decisions
from minhwa_lib.corpus.images import Box, ImageError, clip_box, read_size
from minhwa_lib.corpus.loading import load_corpus


class Collection:
    """Rows are those of the catalogue, unreadable scans included.

    Parameters
    ----------
    manifest
        The decisions lie beside it.
    """

    def __init__(self, manifest: Path) -> None:
        self.corpus = load_corpus(manifest, decisions=False)
        self.amender = Amender(self.corpus)
        self.register = self.amender.register
        self.names = list(self.corpus.paintings["name"])
        self.classes = {label: sorted(set(cells) - {""}) for label, cells in self.corpus.labels.items()}
        self.log = DecisionLog(self.corpus.path)
        self._lock = threading.Lock()
        self._settled: tuple[list[Decision], Decisions] = [], Decisions()

    def _current(self) -> tuple[list[Decision], Decisions]:
        with self._lock:
            if (history := self.log.read()) != self._settled[0]:
                self._settled = history, self.amender.settle(history)
            return self._settled

    @property
    def history(self) -> list[Decision]:
        """All that was not undone, oldest first, whichever tab or process decided it."""
        return self._current()[0]

    @property
    def decisions(self) -> Decisions:
        return self._current()[1]

    def row(self, work: str) -> int:
        if work not in self.register.rows:
            raise InputError(f"{self.corpus.path}: the catalogue has no work {work!r}")
        return self.register.rows[work]

    def file(self, work: str) -> Path:
        return self.register.pictures[self.row(work)].file

    def add(self, who: str, kind: Kind, choice: Choice, rows: list[int], **parts: Any) -> int:
        """File a decision with what its works and their cell are now, and return its number."""
        works = tuple(map(self.register.work, rows))
        was = self.amender.cell(kind, rows[0], parts.get("subject", "")) if rows else parts.pop("was")
        return self.log.add(Decision(kind=kind, choice=choice, works=works, was=was, **parts), who)


def scan_size(file: Path) -> tuple[int, int]:
    try:
        return read_size(file)
    except ImageError as error:
        raise unreadable_scan(file, error) from None


def unreadable_scan(file: Path, cause: Exception) -> InputError:
    return InputError(f"{file}: {cause}; if the scan has moved, put it back or correct the catalogue, and start again")


def on_scan(box: Box, file: Path) -> Box:
    """A box in whole pixels, cut to the scan's edges."""
    size = scan_size(file)
    left, top = round(box[0]), round(box[1])
    if inside := clip_box((left, top, round(box[0] + box[2]) - left, round(box[1] + box[3]) - top), *size):
        return inside
    raise InputError(f"the box is empty, or lies outside the scan, which is {size[0]} x {size[1]} pixels")
