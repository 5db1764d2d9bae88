"""A user's table, read through the names that the manifest gives its columns."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from minhwa_lib._util.errors import suggest
from minhwa_lib.corpus.cells import known, number, plain_text, tidy
from minhwa_lib.corpus.finding import Finder
from minhwa_lib.corpus.images import Box
from minhwa_lib.corpus.manifest import BoxColumns, Caption, Terms
from minhwa_lib.corpus.tables import find_columns

_THOUSANDS = re.compile(r"[1-9]\d?\.\d{3}")


@dataclass(frozen=True)
class Columns:
    """Reads columns and adds what is wrong to `problems`, so that the user sees everything at once.

    Results keep the table's index, the row numbers that a spreadsheet shows.
    """

    manifest: Path
    file: Path
    table: pd.DataFrame
    problems: list[str]
    row_word: str = "row"

    def report(self, row: object, problem: str) -> None:
        self.problems.append(f"{self.file}: {self.row_word} {row}: {problem}")

    def has(self, *columns: str | None) -> bool:
        return all(len(find_columns(self.table, column)) == 1 for column in columns if column)

    def text(self, key: str, column: str | None, clean: Callable[[str], str] = str) -> pd.Series:
        """A column, or blanks if the manifest names none or one that is not there."""
        found = find_columns(self.table, column) if column else []
        if len(found) == 1:
            return pd.Series([clean(tidy(cell)) for cell in self.table[found[0]]], self.table.index, dtype=str)
        if column:
            cause = f"{len(found)} columns named {column!r}; rename one"
            cause = cause if found else f"no column {column!r}; {suggest(column, self.table)}"
            self.problems.append(f"{self.manifest}: {key}: {self.file.name} has {cause}")
        return pd.Series("", self.table.index, dtype=str)

    def prose(self, key: str, column: str | None) -> pd.Series:
        return self.text(key, column, lambda cell: known(plain_text(cell)))

    def captions(self, key: str, captions: Iterable[Caption]) -> pd.DataFrame:
        return pd.DataFrame({each.column: self.prose(key, each.column) for each in captions}, self.table.index)

    def terms(self, key: str, vocabularies: Mapping[str, Terms]) -> pd.DataFrame:
        cells = {name: self.prose(f"{key}.{name}", terms.column) for name, terms in vocabularies.items()}
        return pd.DataFrame(cells, self.table.index)

    def require_unique(self, ids: pd.Series, fix: str) -> None:
        first: dict[str, object] = {}
        for row, name in ids.items():
            if not name:
                self.report(row, "the id is empty; fill it in, or delete the row")
            elif first.setdefault(name, row) != row:
                self.report(row, f"duplicate id {name!r}, also in {self.row_word} {first[name]}; {fix}")

    def boxes(self, key: str, columns: BoxColumns | None) -> dict[int, Box | None]:
        """The box of each row that gives one, or None where it is faulty and has been reported."""
        cells = list(zip(self.table.index, *(self.text(key, column, known) for column in columns or ()), strict=True))
        if not columns or not self.has(*columns):
            return dict.fromkeys(self.table.index if columns else ())
        dotted = [(row, value) for row, *values in cells for value in values if "." in value]
        if dotted and all(_THOUSANDS.fullmatch(value) for _, value in dotted):
            self.report(
                dotted[0][0], f"{dotted[0][1]} could be thousands or a fraction; write whole pixels, as in 1200"
            )
        return {row: self._box(row, values) for row, *values in cells if any(values)}

    def _box(self, row: int, cells: list[str]) -> Box | None:
        try:
            x, y, width, height = map(number, cells)
            if not math.isfinite(x + y + width + height):
                raise ValueError
        except ValueError:
            problem = "is not four numbers; write x, y, width and height with no units or thousands separators"
        else:
            if min(width, height) <= 0:
                problem = "has no area; its last two numbers are a width and a height above zero"
            elif max(x, y, width, height) <= 1:
                problem = "looks like fractions of the image; give it in pixels"
            else:
                return x, y, width, height
        self.report(row, f"the box {cells} {problem}")
        return None

    def image(self, row: int, name: str, finder: Finder) -> Path:
        """The file that a name means. One that is not there is no problem yet: the run lists it and goes on."""
        found = finder.candidates(name)
        if len(found) > 1:
            self.report(row, f"{name!r} could be {found[0]} or {found[1]}; write its folder too")
        return found[0] if found else finder.expected(name)
