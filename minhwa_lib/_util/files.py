"""Writing files so that a crash leaves the old one, and a spreadsheet reads text as text."""

from __future__ import annotations

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"(?!-[\d.]*\Z)\s*[=+@-]")  # a negative number is no formula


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


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def _defuse(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_csv(table: pd.DataFrame, path: Path, *, excel: bool = True) -> None:
    """Write a table in which no cell is a formula. With `excel`, a byte-order mark keeps Hangul intact there."""
    with replacing(path) as scratch:
        safe = table.map(_defuse).rename(columns=_defuse)
        safe.to_csv(scratch, index=False, encoding="utf-8-sig" if excel else "utf-8", lineterminator="\n")
