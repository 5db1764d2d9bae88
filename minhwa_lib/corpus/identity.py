"""Knowing a work again after its catalogue was sorted or renumbered, or its scan was moved, renamed or retouched."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from minhwa_lib.corpus import archives
from minhwa_lib.corpus.finding import name_key
from minhwa_lib.corpus.images import ImageError, Picture, read_size

SAMPLES, SAMPLE_BYTES = 5, 4096


class Work(NamedTuple):
    """A work as it once was: its id, and its scan's bare name, bytes, a hash of some of them, and upright size."""

    id: str
    stem: str
    length: int
    sample: str
    size: tuple[int, int]

    @classmethod
    def from_json(cls, parts: list[Any]) -> "Work":
        name, stem, length, sample, (width, height) = parts
        return cls(name, stem, length, sample, (width, height))


def _length(file: Path) -> int:
    try:
        archive = archives.archive_of(file)
        return archives.find_member(archive, file)[1].file_size if archive else file.stat().st_size
    except OSError:
        return 0


def _sample(picture: Picture) -> str:
    """Empty if the scan is missing. The box tells apart the panels of one photograph."""
    file, digest = picture.file, hashlib.sha256(repr(picture.box).encode())
    try:
        if archive := archives.archive_of(file):
            digest.update(str(archives.find_member(archive, file)[1].CRC).encode())
        else:
            with file.open("rb") as stream:
                length = stream.seek(0, 2)
                for part in range(SAMPLES):
                    stream.seek(length * part // SAMPLES)
                    digest.update(stream.read(SAMPLE_BYTES))
    except OSError:
        return ""
    return digest.hexdigest()[:16]


def _size(file: Path) -> tuple[int, int]:
    try:
        return read_size(file)
    except ImageError:
        return 0, 0


class Register:
    """The works of a catalogue, before any decision is applied. It reads a scan only when asked about it.

    Parameters
    ----------
    ids, pictures
        One of each for every row.
    """

    def __init__(self, ids: Sequence[str], pictures: Sequence[Picture]) -> None:
        self.ids, self.pictures = list(ids), list(pictures)
        self.rows = {name: row for row, name in enumerate(self.ids)}
        self._works: dict[int, Work] = {}
        self._found: dict[Work, int | None] = {}

    def work(self, row: int) -> Work:
        if row not in self._works:
            picture = self.pictures[row]
            file = picture.file
            self._works[row] = Work(self.ids[row], name_key(file.stem), _length(file), _sample(picture), _size(file))
        return self._works[row]

    @cached_property
    def _by_length(self) -> dict[int, list[int]]:
        rows: dict[int, list[int]] = {}
        for row, picture in enumerate(self.pictures):
            rows.setdefault(_length(picture.file), []).append(row)
        return rows

    def _search(self, work: Work) -> int | None:
        row = self.rows.get(work.id)
        named_alike = row is not None and name_key(self.pictures[row].file.stem) == work.stem
        if row is not None and named_alike and _sample(self.pictures[row]) == work.sample:
            return row
        copies = [each for each in self._by_length.get(work.length, []) if self.work(each).sample == work.sample != ""]
        # Where several records share the very same scan, its name or the id must tell them apart.
        namesakes = [each for each in copies if self.work(each).stem == work.stem]
        if len(namesakes) == 1:
            return namesakes[0]
        if named_alike or row in copies:
            return row
        return copies[0] if len(copies) == 1 else None

    def find(self, work: Work) -> int | None:
        """The row with that very scan, or else with the same id and file name. An id alone may now be another's."""
        if work not in self._found:
            self._found[work] = self._search(work)
        return self._found[work]

    def looks_unchanged(self, work: Work) -> bool:
        """A quick test that opens no file: the id still has a scan of that name and length."""
        file = self.pictures[self.rows[work.id]].file if work.id in self.rows else None
        return file is not None and (name_key(file.stem), _length(file)) == (work.stem, work.length)

    def is_resized(self, work: Work, row: int) -> bool:
        """Whether a box that was drawn on a work no longer fits its scan."""
        return self.work(row).size not in (work.size, (0, 0))
