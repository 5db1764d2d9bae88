"""Writing files so that a crash leaves the old one, a person's edits are kept, and a spreadsheet reads text as text."""

from __future__ import annotations

import hashlib
import re
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# A negative number is no formula. Apostrophes before a formula get one more, so that reading can take one away.
_FORMULA = re.compile(r"(?!-[\d.]*\Z)'*\s*[=+@-]")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def digest(file: Path) -> str:
    """A short hash of a file's bytes, or the empty string if there is no such file."""
    if not file.is_file():
        return ""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


def keep_if_edited(file: Path, written: str | None) -> None:
    """Call before replacing or deleting a file. Unless it has the digest that we wrote, it moves to a new name."""
    if not file.is_file() or digest(file) == written:
        return
    marks = (f"edited-{date.today()}" + f"-{number}" * (number > 1) for number in count(1))
    names = (file.with_name(f"{file.stem}.{mark}{file.suffix}") for mark in marks)
    kept = file.rename(next(name for name in names if not name.exists()))
    print(f"{file} was changed after minhwa wrote it. Your version is kept as {kept}", file=sys.stderr)


class WrittenFiles:
    """A list of the digests of some files that we wrote, by which a later command can tell that one was edited."""

    def __init__(self, record: Path) -> None:
        self.record = record
        lines = record.read_text("utf-8").splitlines() if record.is_file() else []
        self._digests = {name: written for written, _, name in (line.partition(" ") for line in lines)}

    @contextmanager
    def writing(self, file: Path) -> Iterator[None]:
        keep_if_edited(file, self._digests.get(file.name))
        yield
        self._digests[file.name] = digest(file)
        with self.record.open("a", encoding="utf-8") as record:
            record.write(f"{self._digests[file.name]} {file.name}\n")


def safe_name(text: str) -> str:
    """A short file name that is valid on every system. Texts that differ keep names that differ."""
    if re.fullmatch(r"[\w-]{1,70}", text):
        return text
    words = re.sub(r"\W+", "-", text)[-60:].strip("-")
    return f"{words}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"


def _defuse(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _restore(cell: object) -> object:
    return cell[1:] if isinstance(cell, str) and cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def write_csv(table: pd.DataFrame, path: Path, *, excel: bool = True) -> None:
    """Write a table in which no cell is a formula. With `excel`, a byte-order mark keeps Hangul intact there."""
    safe = table.map(_defuse).rename(columns=_defuse)
    with replacing(path) as scratch:
        safe.to_csv(scratch, index=False, encoding="utf-8-sig" if excel else "utf-8", lineterminator="\n")


def read_csv(path: Path, **options: Any) -> pd.DataFrame:
    """A table as it was given to `write_csv`."""
    import pandas as pd

    return pd.read_csv(path, keep_default_na=False, **options).map(_restore).rename(columns=_restore)
