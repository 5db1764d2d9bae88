"""The visible sheets of a workbook, with each cell as the text that it shows."""

import re
import warnings
from dataclasses import dataclass, field
from datetime import datetime, time
from pathlib import Path
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from minhwa_lib.corpus.cells import UNCALCULATED, tidy

FORMATTED_SUFFIXES = {".xlsx", ".xlsm"}
"""The workbooks whose number formats, formulas and hidden rows can be read."""
WORKBOOK_SUFFIXES = FORMATTED_SUFFIXES | {".xls", ".xlsb", ".ods"}

Rows = dict[int, list[str]]
"""The rows that are not empty, under the numbers that a spreadsheet shows."""

_LINK_FORMULA = re.compile(r'=\s*HYPERLINK\((?:.*[,;])??\s*"((?:[^"]|"")*)"\s*\)', re.I)
# Quoted text, an escaped character, padding, a colour, or else one character.
_FORMAT_PART = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|.')


@dataclass(frozen=True)
class Sheet:
    rows: Rows
    name: str = ""
    hidden_rows: set[int] = field(default_factory=set)


def as_text(value: Any, separator: str = ";") -> str:
    """A typed cell as a spreadsheet shows it; a list as its items with the separator between."""
    if isinstance(value, list):
        return f"{separator} ".join(as_text(item, separator) for item in value)
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, CellError):
        return value.value
    return "" if value is None else str(value)


def _literal(part: str) -> str:
    if part[0] in "_*[,#":
        return ""
    return part[1:] if part[0] == "\\" else part.strip('"')


def shown_number(number: str, number_format: str) -> str:
    """A number with the zeros and text that its format adds: 7 as `000` is 007, and 1998.1 as `0.00` is 1998.10.

    Nothing is rounded away, and thousands are not separated.
    """
    parts = ["#" if part in ("General", "@") else part for part in _FORMAT_PART.findall(number_format)]
    parts = parts[: parts.index(";")] if ";" in parts else parts  # the rest is for negative numbers
    places = [position for position, part in enumerate(parts) if part in ("0", "#")]
    if not places or set(parts) & set("%Ee/?") or not re.fullmatch(r"[\d.]+", number):
        return number
    point = parts.index(".") if "." in parts else places[-1] + 1
    whole, _, fraction = number.partition(".")
    fraction = fraction.ljust(parts[point:].count("0"), "0")
    shown = "." + fraction if fraction else ""
    shown += "".join(_literal(part) for part in parts[point:] if part not in ("0", "."))
    for position in reversed(range(point)):
        if position == places[0]:  # the first place takes all the digits that are left
            digits, whole = whole, ""
        elif position in places:
            digits, whole = whole[-1:], whole[:-1]
        else:
            digits = ""
        shown = (digits or _literal(parts[position])) + shown
    return whole + shown


def _shown(value: Any, cell: Any) -> str:
    """The text of a saved value, given the cell's format and formula."""
    if cell.data_type == "f":
        # A program that writes formulas does not calculate them, and saves either no result or 0.
        link = _LINK_FORMULA.fullmatch(str(cell.value))
        if link and not value:
            return link[1].replace('""', '"')
        if value is None:
            return UNCALCULATED
    if type(value) in (int, float):
        return shown_number(as_text(value), cell.number_format)
    return as_text(value)


def _read_sheet(sheet: CalamineSheet, formats: Any) -> Sheet:
    saved = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    width = len(saved[0]) if saved else 0
    blank = [None] * width
    rows: Rows = {}
    for row in range(1, max(len(saved), formats.max_row if formats else 0) + 1):
        values = saved[row - 1] if row <= len(saved) else blank
        if values == blank and row - 1 not in rows:  # just below a row, there may yet be formulas with no result
            continue
        if formats:
            cells = [_shown(value, formats.cell(row, column)) for column, value in enumerate(values, 1)]
        else:
            cells = [as_text(value) for value in values]
        if any(map(tidy, cells)):
            rows[row] = cells
    return Sheet(rows, sheet.name, {row for row in rows if formats and formats.row_dimensions[row].hidden})


def _fill_merged_cells(rows: Rows, sheet: CalamineSheet) -> None:
    """A cell that is merged down several rows belongs to each."""
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        if left < len(first := rows.get(top + 1, [])):
            for row in rows.keys() & range(top + 2, bottom + 2):
                rows[row][left] = first[left]


def read_sheets(path: Path) -> list[Sheet]:
    """Every sheet that is not hidden."""
    suffix = path.suffix.lower()
    has_merges = suffix != ".ods"
    formats = None
    if suffix in FORMATTED_SUFFIXES:
        import openpyxl

        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # about styles and macros it drops
            formats = openpyxl.load_workbook(file)
    sheets = []
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        for each in book.sheets_metadata:
            if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(each.name, load_merged_cells=has_merges)
                sheets.append(_read_sheet(sheet, formats[each.name] if formats else None))
                if has_merges:
                    _fill_merged_cells(sheets[-1].rows, sheet)
    return sheets
