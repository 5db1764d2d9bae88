"""Splitting delimited text into rows, and finding the header among rows."""

import csv
import io
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.cells import spelling_key, tidy
from minhwa_lib.corpus.images import is_image
from minhwa_lib.corpus.sheets import Rows

DELIMITERS = ",;\t|"
HEADER_WITHIN_ROWS = 30
_SAMPLE_ROWS = 60


def names_in(cells: list[str], wanted: Collection[str]) -> set[str]:
    """The wanted column names that a row holds."""
    keys = set(map(spelling_key, cells))
    return {name for name in wanted if spelling_key(name) in keys}


def find_header(rows: Rows, wanted: Collection[str]) -> int:
    """The number of the row with most of the wanted names; failing that, of the first wide row. 0 if there is none."""
    widths = {row: sum(map(bool, map(tidy, rows[row]))) for row in range(1, HEADER_WITHIN_ROWS + 1) if row in rows}
    wide = 0.6 * max(widths.values(), default=0)
    return max(widths, key=lambda row: (len(names_in(rows[row], wanted)), widths[row] > wide), default=0)


def _fit(lines: list[str], delimiter: str, wanted: Collection[str]) -> tuple[int, ...]:
    """How well a delimiter does: the wanted names in its header, then how few rows do not fit that header."""
    try:
        sample = list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), _SAMPLE_ROWS))
    except csv.Error:
        return (-1,)
    rows = {row: cells for row, cells in enumerate(sample, 1) if any(map(tidy, cells))}
    top = find_header(rows, wanted)
    header = rows.get(top, [])
    widths = [len(cells) for row, cells in rows.items() if row >= top]
    fitting = sum(1 < width <= len(header) for width in widths)
    overlong = sum(width > len(header) for width in widths)
    return len(names_in(header, wanted)), fitting - len(rows), -overlong, len(header)


def _swallows_rows(record: list[str], lines: list[list[str]]) -> bool:
    """Whether the later lines of a record are whole rows, which name an image where the record does."""
    images = {column for cells in (record, lines[0]) for column, cell in enumerate(cells) if is_image(cell)}
    whole = [cells for cells in lines[1:] if len(cells) == len(record) > 1]
    return any(is_image(cell) for cells in whole for column, cell in enumerate(cells) if column in images)


def split_rows(path: Path, text: str, wanted: Collection[str], notes: list[str]) -> Rows:
    """The rows of a CSV file, whichever delimiter it uses."""
    if "\0" in text:
        raise InputError(f"{path}: holds null bytes, so it is not plain text; save it as CSV UTF-8")
    lines = io.StringIO(text, newline="").readlines()
    delimiter = max(DELIMITERS, key=lambda delimiter: _fit(lines, delimiter, wanted))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    grid: list[list[str]] = []
    start = 0
    try:
        for record in reader:
            unquoted = [line.rstrip("\r\n").split(delimiter) for line in lines[start : reader.line_num]]
            start = reader.line_num
            # Two stray quotation marks, as in `"Tiger` and later `12"`, make one cell of the rows between them.
            if len(unquoted) > 1 and _swallows_rows(record, unquoted):
                grid += unquoted
                continue
            grid.append(record)
            if len(unquoted) > 1 and len(record) > 2 and all(len(cells) == len(record) for cells in unquoted):
                notes.append(
                    f"{path.name}: row {len(grid)}: quotation marks join {len(unquoted)} lines that each look like a "
                    "row; if they are rows, remove the stray marks"
                )
    except csv.Error as error:
        raise InputError(f"{path}: row {len(grid) + 1}: {error}; look for a stray or unclosed quotation mark") from None
    return {row: cells for row, cells in enumerate(grid, 1) if any(map(tidy, cells))}
