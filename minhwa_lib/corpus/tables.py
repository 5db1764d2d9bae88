"""Reading a catalogue, in any of its file formats, as a table of text."""

import csv
import io
import json
import re
import warnings
from collections.abc import Collection, Iterable
from datetime import datetime, time
from pathlib import Path
from typing import Any

import pandas as pd
from clevercsv import Detector

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.cells import spelling_key, tidy

Grid = list[list[str]]

TEXT_SUFFIXES = {".csv", ".tsv", ".tab", ".txt"}
TABLE_SUFFIXES = TEXT_SUFFIXES | {".xlsx", ".xlsm", ".jsonl", ".ndjson", ".parquet"}
MAX_TABLE_BYTES = 256 * 2**20
HEADER_WITHIN_ROWS = 30
_SAMPLE_LINES = 60


def as_text(value: Any, separator: str = ";") -> str:
    """A typed cell as a spreadsheet shows it; a list as its items with the separator between."""
    if isinstance(value, list):
        return f"{separator} ".join(as_text(item, separator) for item in value)
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def _decode(path: Path, encoding: str) -> str:
    try:
        return path.read_bytes().decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"{path}: there is no encoding named {encoding!r}; try utf-8 or cp949") from None
    except UnicodeError:
        raise InputError(
            f"{path}: not {encoding.removesuffix('-sig')} text; save it as CSV UTF-8, or name its encoding with "
            "`encoding: cp949` in the manifest or `minhwa init --encoding cp949` (cp949 is Korean Windows, "
            "cp1252 Western Windows, utf-16 Excel's Unicode Text)"
        ) from None


def _delimited(path: Path, text: str) -> Grid:
    if "\0" in text:
        raise InputError(f"{path}: holds null bytes, so it is not plain text; save it as CSV UTF-8")
    lines = io.StringIO(text, newline="").readlines()
    dialect = Detector().detect("".join(lines[:_SAMPLE_LINES]) or ",", delimiters=[",", ";", "\t", "|"])
    if dialect is None:
        raise InputError(f"{path}: cannot tell what separates the columns; save it as xlsx or comma-separated CSV")
    grid: Grid = []
    try:
        grid.extend(csv.reader(lines, delimiter=dialect.delimiter or ",", skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(f"{path}: row {len(grid) + 1}: {error}; look for a stray or unclosed quotation mark") from None
    return grid


def _sheets(path: Path) -> list[Grid]:
    import openpyxl

    def shown(cell: Any) -> str:
        # A sheet shows the id 007 by storing 7 with the format 000.
        padded = type(cell.value) is int and re.fullmatch("0+", cell.number_format)
        return as_text(cell.value).zfill(len(cell.number_format) if padded else 0)

    with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # about styles and macros it drops
        book = openpyxl.load_workbook(file, data_only=True)
    grids = []
    for sheet in book.worksheets:
        grid = [[shown(cell) for cell in row] for row in sheet.iter_rows()]
        for merged in sheet.merged_cells.ranges:
            for row in grid[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
        grids.append(grid)
    return grids


def _json_lines(path: Path, text: str) -> dict[int, dict[str, Any]]:
    records = {}
    for row, line in enumerate(io.StringIO(text, newline=""), 1):
        if line.strip():
            try:
                records[row] = json.loads(line, parse_float=str)  # the accession number 1998.10 is not 1998.1
            except ValueError as error:
                raise InputError(f"{path}: row {row}: not JSON ({error}); write one object per line") from None
            if not isinstance(records[row], dict):
                raise InputError(f"{path}: row {row}: not a JSON object; write one object per line")
    return records


def _parquet(path: Path) -> dict[int, dict[str, Any]]:
    import pyarrow.parquet

    return dict(enumerate(pyarrow.parquet.read_table(path).to_pylist(), 1))


def _from_records(records: dict[int, dict[str, Any]], separator: str) -> pd.DataFrame:
    names = list(dict.fromkeys(name for record in records.values() for name in record))
    cells = [[as_text(record.get(name), separator) for name in names] for record in records.values()]
    table = pd.DataFrame(cells, list(records), _distinct(names), dtype=str)
    return table[[any(map(tidy, row)) for row in cells]]


def _distinct(header: Iterable[str]) -> list[str]:
    """Blank and repeated names get trailing spaces, which keep them apart and yet spell the same."""
    names: list[str] = []
    for name in map(tidy, header):
        while name in names:
            name += " "
        names.append(name)
    return names


def _header(grid: Grid, wanted: Collection[str]) -> tuple[int, int]:
    """How many wanted names the header has, and its position: below any title, it is the first row that is wide."""
    keys = {spelling_key(name) for name in wanted}
    rows = [[spelling_key(cell) for cell in row if tidy(cell)] for row in grid[:HEADER_WITHIN_ROWS]]
    widest = max(map(len, rows), default=0)
    scores = [(len(keys.intersection(row)), len(row) > 0.6 * widest) for row in rows] or [(0, False)]
    return max(scores)[0], scores.index(max(scores))


def _from_grids(path: Path, grids: list[Grid], wanted: Collection[str]) -> pd.DataFrame:
    grid = max(grids, key=lambda grid: (_header(grid, wanted)[0], 0 if wanted else len(grid)))
    top = _header(grid, wanted)[1]
    header = grid[top] if grid else []
    if not any(map(tidy, header)):
        raise InputError(f"{path}: no column names in the first {HEADER_WITHIN_ROWS} rows; is the file empty?")
    rows = {row: cells for row, cells in enumerate(grid[top + 1 :], top + 2) if any(map(tidy, cells))}
    if overlong := [row for row, cells in rows.items() if any(map(tidy, cells[len(header) :]))]:
        raise InputError(
            "\n".join(
                f"{path}: row {row}: more cells than the header's {len(header)}; quote text that holds the delimiter"
                for row in overlong
            )
        )
    padded = {row: (cells + [""] * len(header))[: len(header)] for row, cells in rows.items() if cells != header}
    table = pd.DataFrame(list(padded.values()), list(padded), _distinct(header), dtype=str)
    return table[[name for name in table if name.strip() or table[name].str.strip().any()]]


def read_table(path: Path, encoding: str = "utf-8", wanted: Collection[str] = (), separator: str = ";") -> pd.DataFrame:
    """Every cell as the text that the user wrote, indexed by the row number that a spreadsheet shows.

    `wanted` column names pick out the header row and, in a workbook, the sheet. Empty rows are left out.
    """
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise InputError(f"{path}: cannot read this kind of file; save it as .csv, .xlsx, .jsonl or .parquet")
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"{path}: over the limit of {MAX_TABLE_BYTES // 2**20} MB; export only the rows you need")
        if suffix in TEXT_SUFFIXES:
            return _from_grids(path, [_delimited(path, _decode(path, encoding))], wanted)
        if suffix in (".jsonl", ".ndjson"):
            return _from_records(_json_lines(path, _decode(path, encoding)), separator)
        if suffix == ".parquet":
            return _from_records(_parquet(path), separator)
        return _from_grids(path, _sheets(path), wanted)
    except InputError:
        raise
    except Exception as error:  # the workbook and Parquet readers raise a dozen types for a damaged file
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path}: {error.strerror}; paths are relative to the manifest") from None
        raise InputError(f"{path}: not a readable {suffix} file ({error}); save it again") from None


def find_columns(table: pd.DataFrame, name: str) -> list[str]:
    """The columns that a name in the manifest may mean. An exact match beats one that differs in case or spacing."""
    exact = [column for column in table if column.strip() == tidy(name)]
    return exact or [column for column in table if spelling_key(column) == spelling_key(name)]
