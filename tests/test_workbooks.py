"""Workbooks as people keep them give the cells that they see."""

import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import PatternFill

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.corpus.sheets import shown_number
from minhwa_lib.corpus.tables import read_table
from minhwa_lib.ingest.doubts import doubts

HEADER = ["id", "image", "genre"]
A, B, C = (["a", "a.jpg", "bird"], ["b", "b.jpg", "fish"], ["c", "c.jpg", "bird"])


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def load(tmp_path):
    def save_and_load(book=None, name="c.xlsx"):
        if book:
            book.save(tmp_path / name)
        (tmp_path / "m.yml").write_text(
            f"{{catalogue: {name}, id: id, image: image, labels: {{genre: {{kind: style}}}}}}"
        )
        return load_corpus(tmp_path / "m.yml")

    return save_and_load


def test_hidden_sheets_are_not_read_and_hidden_rows_are(load):
    book = workbook(old=[HEADER, C], current=[HEADER, A, B])
    book["old"].sheet_state = "hidden"
    book.active = 1
    book["current"].row_dimensions[3].hidden = True
    corpus = load(book)
    assert list(corpus.paintings["id"]) == ["a", "b"]
    assert ["hidden rows are read like the rest: 3;" in line for line in doubts(corpus)] == [True]


def test_sheets_with_the_same_columns_are_one_table(load, tmp_path):
    book = workbook(
        North=[HEADER, A],
        South=[["South wing"], ["Genre", "image", "ID", "note"], [*B[::-1], "torn"]],
        copy=[HEADER, A],
        codes=[["id", "meaning"], [1, "silk"]],
        East=[HEADER[:2], C[:2]],
    )
    corpus = load(book)
    assert corpus.catalogue.to_numpy().tolist() == [[*A, ""], [*B, "torn"]]
    assert ["sheet 'East' is not read, because it has no column 'genre'" in line for line in doubts(corpus)] == [True]
    assert list(read_table(tmp_path / "c.xlsx")["id"]) == ["a", "b", "c"]


def test_sheets_that_disagree(load):
    with pytest.raises(InputError, match=r"row 2 of sheet 'old': duplicate id 'a', also in row 2 of sheet 'new'.*hide"):
        load(workbook(new=[HEADER, A], old=[HEADER, [*A[:2], "fish"]]))


def test_a_coloured_cell_far_away_adds_nothing(load):
    book = workbook(only=[HEADER, A])
    book["only"]["XFD1048576"].fill = PatternFill("solid", "FF0000")
    assert load(book).catalogue.to_numpy().tolist() == [A]


def test_errors_and_formulas(load):
    rows = [["a", '=HYPERLINK("scans/x.jpg","a.jpg")', "#REF!", "=1+1"], ["b", '=HYPERLINK("b.jpg")', "fish"]]
    corpus = load(workbook(only=[[*HEADER, "unused"], *rows]))
    assert [picture.file.name for picture in corpus.pictures] == ["a.jpg", "b.jpg"]
    assert (list(corpus.labels["genre"]), list(corpus.catalogue["unused"])) == (["", "fish"], ["", ""])
    assert ["error '#REF!' is read as an empty cell, in row 2" in line for line in doubts(corpus)] == [True]
    with pytest.raises(InputError, match="column 'genre' holds formulas that were never calculated"):
        load(workbook(only=[HEADER, A, ["=A2", "=B2", "=C2"]]))


@pytest.mark.parametrize(
    ("number", "number_format", "shown"),
    [
        ("1998.1", "0.00", "1998.10"),
        ("1998", "0.00_);[Red]\\(0.00\\)", "1998.00"),
        ("7", '"덕수 "0000', "덕수 0007"),
        ("199807", "0000\\-00", "1998-07"),
        ("1207", "000-000", "001-207"),
        ("18", 'General"세기"', "18세기"),
        ("1200", "#,##0_ ", "1200"),
        ("12.345", "0.0", "12.345"),
        ("12.5", "0", "12.5"),
        ("0.5", "0%", "0.5"),
        ("12.5", "General", "12.5"),
    ],
)
def test_number_formats(number, number_format, shown):
    assert shown_number(number, number_format) == shown


@given(st.decimals(0, 10**6, places=3), st.from_regex(r"#?,?0{1,6}(\.0{1,4})?", fullmatch=True))
def test_a_format_never_changes_a_value(number, number_format):
    assert float(shown_number(str(number), number_format)) == float(number)


def test_open_document(load, tmp_path):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    rows = [HEADER, [1998.1, *A[1:]], [1998.11, *B[1:]]]
    table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "c.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr("content.xml", f'<document><table:table table:name="a">{table}</table:table></document>')
    corpus = load(name="c.ods")
    assert list(corpus.labels["genre"]) == ["bird", "fish"]
    assert ["save it as .xlsx" in line for line in doubts(corpus)] == [True]
