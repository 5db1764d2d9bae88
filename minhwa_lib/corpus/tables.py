"""Reading a catalogue, in any of its file formats, as a table of text."""

import io
import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.cells import sample, spelling_key, tidy
from minhwa_lib.corpus.delimited import DELIMITERS, HEADER_WITHIN_ROWS, find_header, names_in, split_rows
from minhwa_lib.corpus.sheets import WORKBOOK_SUFFIXES, Sheet, as_text, read_sheets

TEXT_SUFFIXES = {".csv", ".tsv", ".tab", ".txt"}
TABLE_SUFFIXES = TEXT_SUFFIXES | WORKBOOK_SUFFIXES | {".jsonl", ".ndjson", ".parquet"}
MAX_TABLE_BYTES = 256 * 2**20
_LATE_HEADER_ROWS = 1000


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


def _refuse_late_header(path: Path, sheet: Sheet, wanted: Collection[str]) -> None:
    for row in range(HEADER_WITHIN_ROWS + 1, _LATE_HEADER_ROWS):
        # Without a header to go by, the delimiter may have been misjudged.
        cells = re.split(f'["{DELIMITERS}]', ",".join(sheet.rows.get(row, [])))
        if len(names_in(cells, wanted)) > len(wanted) / 2:
            raise InputError(
                f"{path}: the column names are in row {row}, past the limit of {HEADER_WITHIN_ROWS} rows; "
                "delete the rows above them"
            )


def _header(sheet: Sheet, wanted: Collection[str]) -> list[str]:
    return sheet.rows.get(find_header(sheet.rows, wanted), [])


def _from_sheet(path: Path, sheet: Sheet, wanted: Collection[str], notes: list[str]) -> pd.DataFrame:
    top = find_header(sheet.rows, wanted)
    if not top:
        raise InputError(f"{path}: no column names in the first {HEADER_WITHIN_ROWS} rows; is the file empty?")
    header = sheet.rows[top]
    rows = {row: cells for row, cells in sheet.rows.items() if row > top and cells != header}
    if overlong := [row for row, cells in rows.items() if any(map(tidy, cells[len(header) :]))]:
        problem = f"more cells than the header's {len(header)}; quote text that holds the delimiter"
        raise InputError("\n".join(f"{path}: row {row}: {problem}" for row in overlong))
    if hidden := [row for row in rows if row in sheet.hidden_rows]:
        notes.append(
            f"{path.name}: sheet {sheet.name!r}: hidden rows are read like the rest: {sample(hidden)}; "
            "delete them to leave them out, or show them"
        )
    padded = [(cells + [""] * len(header))[: len(header)] for cells in rows.values()]
    table = pd.DataFrame(padded, list(rows), _distinct(header), dtype=str)
    return table[[name for name in table if name.strip() or table[name].str.strip().any()]]


def line_name(row: int, sheet: str) -> str:
    """The index of a row, in a table that is joined from several sheets."""
    return f"{row} of sheet {sheet!r}"


def main_sheet(sheets: list[Sheet], wanted: Collection[str]) -> Sheet:
    """The sheet with most of the wanted columns, or else the longest."""

    def merit(sheet: Sheet) -> int:
        return len(names_in(_header(sheet, wanted), wanted) if wanted else sheet.rows)

    return max(sheets, key=merit, default=Sheet({}))


def read_grids(path: Path, encoding: str, wanted: Collection[str], notes: list[str]) -> list[Sheet]:
    """The cells of a text file or a workbook, where the user put them."""
    if path.suffix.lower() in TEXT_SUFFIXES:
        return [Sheet(split_rows(path, _decode(path, encoding), wanted, notes))]
    return read_sheets(path)


def _joined(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Sheets, one below the other. A row that an earlier sheet already has is a copy."""
    spelling: dict[str, str] = {}
    parts = []
    for sheet, table in tables.items():
        names = _distinct(spelling.setdefault(spelling_key(name), name) for name in table)
        rows = [line_name(row, sheet) for row in table.index]
        parts.append(pd.DataFrame(table.to_numpy(), rows, names, dtype=str))
    joined = pd.concat(parts).fillna("")
    sheets = [sheet for sheet, table in tables.items() for _ in table.index]
    first_sheet: dict[tuple[str, ...], str] = {}
    cells = joined.itertuples(index=False, name=None)
    return joined[[first_sheet.setdefault(row, sheet) == sheet for row, sheet in zip(cells, sheets, strict=True)]]


def _from_sheets(path: Path, sheets: list[Sheet], wanted: Collection[str], notes: list[str]) -> pd.DataFrame:
    """The main sheet, and the others that continue it."""

    def found(sheet: Sheet) -> set[str]:
        return names_in(_header(sheet, wanted), wanted)

    def columns(sheet: Sheet) -> set[str]:
        return set(map(spelling_key, _header(sheet, wanted))) - {""}

    best = main_sheet(sheets, wanted)
    if len(found(best)) < len(wanted) / 2:
        for sheet in sheets:
            _refuse_late_header(path, sheet, wanted)
    tables = {}
    for sheet in sheets or [best]:
        mostly_shared = len(columns(sheet) & columns(best)) > len(columns(sheet)) / 2
        if sheet is best or (mostly_shared and found(sheet) == found(best)):
            tables[sheet.name] = _from_sheet(path, sheet, wanted, notes)
        elif len(found(sheet)) > len(wanted) / 2:
            lacking = sorted(found(best) - found(sheet))
            cause = f"has no column {sample(lacking)}" if lacking else "has other columns"
            notes.append(
                f"{path.name}: sheet {sheet.name!r} is not read, because it {cause}; "
                f"give it the columns of sheet {best.name!r}, or hide it"
            )
    return _joined(tables) if len(tables) > 1 else tables[best.name]


def read_table(
    path: Path,
    encoding: str = "utf-8",
    wanted: Collection[str] = (),
    separator: str = ";",
    notes: list[str] | None = None,
) -> pd.DataFrame:
    """Every cell as the text that the user sees, indexed by the row number that a spreadsheet shows.

    Parameters
    ----------
    path
        A CSV file, a workbook, JSON Lines or Parquet.
    encoding
        Of a text file.
    wanted
        Column names, which pick out the delimiter, the header row and the sheets.
    separator
        What to put between the items of a cell that is stored as a list.
    notes
        Gains a line for each thing that may not have been read as it was meant.
    """
    notes = [] if notes is None else notes
    wanted = set(wanted)
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise InputError(f"{path}: cannot read this kind of file; save it as .csv, .xlsx, .jsonl or .parquet")
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"{path}: over the limit of {MAX_TABLE_BYTES // 2**20} MB; export only the rows you need")
        if suffix in (".jsonl", ".ndjson"):
            return _from_records(_json_lines(path, _decode(path, encoding)), separator)
        if suffix == ".parquet":
            return _from_records(_parquet(path), separator)
        return _from_sheets(path, read_grids(path, encoding, wanted, notes), wanted, notes)
    except InputError:
        raise
    except Exception as error:  # the workbook and Parquet readers raise a dozen types for a damaged file
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path}: {error.strerror}; paths are relative to the manifest") from None
        fix = "open it in a spreadsheet program and save it as .csv or .xlsx"
        raise InputError(f"{path}: not a readable {suffix} file ({error}); {fix}") from None


def find_columns(table: pd.DataFrame, name: str) -> list[str]:
    """The columns that a name in the manifest may mean. An exact match beats one that differs in case or spacing."""
    exact = [column for column in table if column.strip() == tidy(name)]
    return exact or [column for column in table if spelling_key(column) == spelling_key(name)]
