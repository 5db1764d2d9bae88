"""A copy of the user's workbook, with the changed cells tinted and their old values noted."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from copy import copy
from html import escape
from pathlib import Path

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.worksheet import Worksheet

from minhwa_lib.corpus.amending import not_applied
from minhwa_lib.corpus.cells import spelling_key, tidy
from minhwa_lib.corpus.columns import Columns
from minhwa_lib.corpus.decision_log import Decision
from minhwa_lib.corpus.delimited import find_header
from minhwa_lib.corpus.paintings import wanted_columns
from minhwa_lib.corpus.sheets import FORMATTED_SUFFIXES, WORKBOOK_SUFFIXES, Sheet
from minhwa_lib.corpus.tables import TEXT_SUFFIXES, line_name, main_sheet, read_grids
from minhwa_lib.desk.changes import Change

CHANGED = PatternFill("solid", fgColor="FFF2A8")
LOG = "minhwa changes"
LOG_COLUMNS = ("Changed record", "Changed column", "Old value", "New value", "Decided by")
_FORMULA_CELL = re.compile(r'<c r="(\w+)"([^>]*)>(<f[^>]*/>|<f[^>]*>[^<]*</f>)<v ?(?:/>|></v>)')


def _legal(text: str) -> str:
    """Control characters, spelt as a workbook spells them."""
    return ILLEGAL_CHARACTERS_RE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _put(cell: Cell, text: str) -> None:
    cell.value = _legal(text) or None
    if text:
        cell.data_type = "s"  # or one that starts with = would be a formula


def _open(file: Path, **options: bool) -> openpyxl.Workbook:
    with warnings.catch_warnings(action="ignore"), file.open("rb") as stream:  # about styles and macros it drops
        return openpyxl.load_workbook(stream, **options)


def _grids(catalogue: Columns) -> list[Sheet]:
    manifest, table = catalogue.reading.manifest, catalogue.table
    if not manifest.folders and catalogue.file.suffix.lower() in TEXT_SUFFIXES | WORKBOOK_SUFFIXES:
        return read_grids(catalogue.file, manifest.encoding, wanted_columns(manifest), [])
    return [Sheet({1: list(table)} | {line + 1: list(cells) for line, *cells in table.itertuples()}, "records")]


def _from_grids(grids: list[Sheet]) -> openpyxl.Workbook:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for grid in grids:
        sheet = book.create_sheet(re.sub(r"[\\/*?:\[\]]", " ", grid.name)[:31] or "catalogue")
        for row, cells in grid.rows.items():
            for column, text in enumerate(cells, 1):
                _put(sheet.cell(row, column), text)
    return book


def _column(sheet: Worksheet, header: list[str], top: int, name: str) -> int:
    """The number of a column, which is added after the last if the header lacks it."""
    for spell in (tidy, spelling_key):
        if spell(name) in (names := list(map(spell, header))):
            return names.index(spell(name)) + 1
    last = max(number for number, text in enumerate(header, 1) if tidy(text))
    widest = max([len(header), *(merged.max_col for merged in sheet.merged_cells.ranges)])
    header += [""] * (widest - len(header)) + [name]
    cell = sheet.cell(top, len(header))
    _put(cell, name)
    cell._style = copy(sheet.cell(top, last)._style)
    sheet.column_dimensions[cell.column_letter].width = 24
    return len(header)


def _unmerge(sheet: Worksheet, row: int, column: int) -> None:
    """A cell that is merged down several rows belongs to each, and only one of them is to change."""
    for merged in [each for each in sheet.merged_cells.ranges if sheet.cell(row, column).coordinate in each]:
        first = sheet.cell(merged.min_row, merged.min_col)
        sheet.unmerge_cells(merged.coord)
        for below in range(merged.min_row + 1, merged.max_row + 1):
            cell = sheet.cell(below, merged.min_col)
            cell.value, cell.data_type, cell._style = first.value, first.data_type, copy(first._style)


def _change(cell: Cell, change: Change) -> None:
    formula = f" ({cell.value})" if cell.data_type == "f" and isinstance(cell.value, str) else ""
    lines = [cell.comment.text] if cell.comment else []
    lines += [f"Was: {change.old or '(empty)'}{formula}", change.signed]
    _put(cell, change.new)
    cell.fill = CHANGED
    cell.comment = Comment(_legal("\n".join(lines)), "minhwa", height=120, width=320)


def _log_rows(changes: list[Change], set_aside: list[tuple[Decision, str]]) -> Iterator[tuple[str, ...]]:
    yield LOG_COLUMNS
    for change in changes:
        yield change.work, change.column.strip(), change.old, change.new, change.signed
    for each, reason in set_aside:
        yield each.works[0].id, each.subject, "", not_applied(each, reason), f"{each.who}, {each.when[:10]}"


def _with_results(saved: bytes, book: openpyxl.Workbook, results: openpyxl.Workbook) -> bytes:
    """Put back what each formula last gave. openpyxl drops it, and a preview or a reader would find the cell empty."""
    parts = {sheet.path.lstrip("/"): results[sheet.title] for sheet in book.worksheets if sheet.title in results}

    def restored(found: re.Match[str], sheet: Worksheet) -> str:
        cell = sheet[found[1]]
        kind = {"s": "str", "d": "n"}.get(cell.data_type, cell.data_type)
        if cell.value is None and kind != "str":
            return found[0]
        value = (
            to_excel(cell.value, book.epoch)
            if cell.data_type == "d"
            else int(cell.value)
            if kind == "b"
            else cell.value
        )
        return f'<c r="{found[1]}"{found[2]} t="{kind}">{found[3]}<v>{escape(str("" if value is None else value))}</v>'

    with (
        zipfile.ZipFile(io.BytesIO(saved)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            content = old.read(name)
            if name in parts:
                content = _FORMULA_CELL.sub(lambda found: restored(found, parts[name]), content.decode()).encode()  # noqa: B023
            new.writestr(name, content)
    return out.getvalue()


def marked_workbook(catalogue: Columns, changes: list[Change], set_aside: list[tuple[Decision, str]]) -> bytes:
    """An .xlsx file. A catalogue of another kind keeps the places of its cells, as text."""
    manifest, file = catalogue.reading.manifest, catalogue.file
    is_formatted = not manifest.folders and file.suffix.lower() in FORMATTED_SUFFIXES
    grids, wanted = _grids(catalogue), wanted_columns(manifest)
    book = _open(file, rich_text=True) if is_formatted else _from_grids(grids)
    sheets = [book[grid.name] for grid in grids] if is_formatted else book.worksheets
    main = grids.index(main_sheet(grids, wanted))
    has_header_line = not manifest.folders and file.suffix.lower() in TEXT_SUFFIXES | WORKBOOK_SUFFIXES
    places = {line_name(row, grid.name): (number, row) for number, grid in enumerate(grids) for row in grid.rows}
    for change in changes:
        number, row = (
            places[change.line] if isinstance(change.line, str) else (main, change.line + (not has_header_line))
        )
        sheet, rows = sheets[number], grids[number].rows
        top = find_header(rows, wanted)
        column = _column(sheet, rows[top], top, change.column)
        _unmerge(sheet, row, column)
        _change(sheet.cell(row, column), change)
    log = book.create_sheet(LOG)  # numbered, if an earlier export left one
    for row, cells in enumerate(_log_rows(changes, set_aside), 1):
        for column, text in enumerate(cells, 1):
            _put(cell := log.cell(row, column), text)
            cell.font = Font(bold=row == 1)
            log.column_dimensions[cell.column_letter].width = 28
    book.save(saved := io.BytesIO())
    return _with_results(saved.getvalue(), book, _open(file, data_only=True)) if is_formatted else saved.getvalue()
