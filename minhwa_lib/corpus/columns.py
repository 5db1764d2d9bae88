"""A user's table, read through the names that the manifest gives its columns."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from minhwa_lib._util.errors import suggest
from minhwa_lib.corpus.cells import ERROR_VALUES, UNCALCULATED, known, number, plain_text, sample, tidy
from minhwa_lib.corpus.finding import Finder
from minhwa_lib.corpus.images import Box
from minhwa_lib.corpus.manifest import BoxColumns, Caption, Manifest, Terms, is_coco
from minhwa_lib.corpus.privacy import public_names
from minhwa_lib.corpus.tables import find_columns, read_table

_THOUSANDS = re.compile(r"[1-9]\d?\.\d{3}")
_OTHER_SEPARATORS = ("|", ",，、")


def other_separators(cells: pd.Series, manifest: Manifest) -> str:
    """The marks that a column of lists has in place of the manifest's separator, if any."""
    if "separator" in manifest.model_fields_set or cells.str.contains(manifest.separator, regex=False).any():
        return ""
    return next((marks for marks in _OTHER_SEPARATORS if cells.str.contains(f"[{marks}]").any()), "")


@dataclass(frozen=True)
class Reading:
    """One reading of a collection. It gathers what is wrong, so that the user sees everything at once.

    Attributes
    ----------
    problems
        What stops a build.
    notes
        What was read, but perhaps not as it was meant.
    renamed
        The id of each painting whose own is a path from outside the collection.
    """

    path: Path
    manifest: Manifest
    finder: Finder
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)

    def open_table(self, name: str, wanted: Iterable[str | None]) -> "Columns":
        file = self.finder.path(name)
        table = read_table(file, self.manifest.encoding, set(filter(None, wanted)), self.manifest.separator, self.notes)
        return Columns(self, file, table)


@dataclass(frozen=True)
class Columns:
    """Reads columns. Results keep the table's index, the row numbers that a spreadsheet shows."""

    reading: Reading
    file: Path
    table: pd.DataFrame
    row_word: str = "row"

    def report(self, row: object, problem: str) -> None:
        self.reading.problems.append(f"{self.file}: {self.row_word} {row}: {problem}")

    def has(self, *columns: str | None) -> bool:
        return all(len(find_columns(self.table, column)) == 1 for column in columns if column)

    def _report_errors(self, column: str) -> None:
        cells = self.table[column]
        errors = cells[cells.isin(ERROR_VALUES)]
        if UNCALCULATED in errors.to_numpy():
            self.reading.problems.append(
                f"{self.file}: column {column!r} holds formulas that were never calculated; "
                "open the file in a spreadsheet program and save it"
            )
        elif len(errors):
            self.reading.notes.append(
                f"{self.file.name}: column {column!r}: the formula error {sample(errors.unique())} is read as an "
                f"empty cell, in row {sample(errors.index)}; type the value, or clear the cell"
            )

    def typed(self, key: str, column: str | None, clean: Callable[[str], str] = str) -> pd.Series:
        """A column as it was typed, or blanks if the manifest names none or one that is not there."""
        found = find_columns(self.table, column) if column else []
        if len(found) == 1:
            self._report_errors(found[0])
            cells = ("" if cell in ERROR_VALUES else tidy(cell) for cell in self.table[found[0]])
            return pd.Series(map(clean, cells), self.table.index, dtype=str)
        if column:
            cause = f"{len(found)} columns named {column!r}; rename one"
            cause = cause if found else f"no column {column!r}; {suggest(column, self.table)}"
            self.reading.problems.append(f"{self.reading.path}: {key}: {self.file.name} has {cause}")
        return pd.Series("", self.table.index, dtype=str)

    def text(self, key: str, column: str | None, clean: Callable[[str], str] = str) -> pd.Series:
        """A column that may be shown, so with no path from outside the collection."""
        cells = self.typed(key, column)
        names = public_names(cells)
        return pd.Series([clean(names.get(cell, cell)) for cell in cells], cells.index, dtype=str)

    def painting_ids(self, key: str, column: str) -> pd.Series:
        """A column that names paintings, by their ids or as the catalogue has them."""
        return self.typed(key, column, lambda cell: self.reading.renamed.get(cell, cell))

    def prose(self, key: str, column: str | None) -> pd.Series:
        return self.text(key, column, lambda cell: known(plain_text(cell)))

    def captions(self, key: str, captions: Iterable[Caption]) -> pd.DataFrame:
        return pd.DataFrame({each.column: self.prose(key, each.column) for each in captions}, self.table.index)

    def _lists(self, key: str, column: str) -> pd.Series:
        """A column of lists, with the manifest's separator between their items however they were typed."""
        manifest = self.reading.manifest
        separator = manifest.separator
        cells = self.text(key, column, lambda cell: re.sub(r"\s*[\r\n]\s*", f"{separator} ", cell))
        cells = cells.map(lambda cell: known(plain_text(cell)).replace("；", ";")).astype(str)
        used = other_separators(cells, manifest)
        if not used or is_coco(self.file.name):  # a COCO category is one name
            return cells
        return cells.str.replace(f"[{used}]", separator, regex=True)

    def terms(self, key: str, vocabularies: Mapping[str, Terms]) -> pd.DataFrame:
        cells = {}
        for name, terms in vocabularies.items():
            read = self.prose if terms.words else self._lists
            cells[name] = read(f"{key}.{name}", terms.column)
        return pd.DataFrame(cells, self.table.index)

    def require_unique(self, ids: pd.Series, fix: str) -> None:
        first: dict[str, object] = {}
        for row, name in ids.items():
            if not name:
                self.report(row, "the id is empty; fill it in, or delete the row")
            elif first.setdefault(name, row) != row:
                old_sheet = ", or hide a sheet that is an old copy" if isinstance(row, str) else ""
                self.report(row, f"duplicate id {name!r}, also in {self.row_word} {first[name]}; {fix}{old_sheet}")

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

    def image(self, row: int, name: str) -> Path:
        """The file that a name means. One that is not there is no problem yet: the run lists it and goes on."""
        finder = self.reading.finder
        found = finder.candidates(name)
        if len(found) > 1:
            self.report(row, f"{name!r} could be {found[0]} or {found[1]}; write its folder too")
        return found[0] if found else finder.expected(name)
