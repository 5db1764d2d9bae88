"""Catalogues as people save them give the clean file's table, or a message that names the cause."""

import csv
import io
import json
import unicodedata

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus import cells, tables
from minhwa_lib.corpus.tables import read_table

HEADER = ["id", "image", "genre", "keywords", "description"]
ROWS = [
    ["007", "a.jpg", "화조도", "crane; pine; rock; sun; cloud; deer", 'Two cranes, "facing" left'],
    ["1998.10", "b.jpg", "NA", "", "Line one\nline two"],
    ["3", "c.jpg", "산수화", "boat; pavilion", "A 12' screen"],
]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def saved(folder, content, name="table.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def assert_clean(table):
    assert list(table) == HEADER
    assert table.to_numpy().tolist() == ROWS


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("above", [[], [["Accessions, 2024"], []], [["Accessions", "", "", "", ""]]])
def test_delimiters_line_endings_and_titles(tmp_path, delimiter, ending, above):
    text = delimited([*above, HEADER, *ROWS], delimiter=delimiter, lineterminator=ending)
    table = read_table(saved(tmp_path, text))
    assert_clean(table)
    assert table.index[0] == len(above) + 2


def test_empty_rows_and_columns_and_repeated_headers_are_left_out(tmp_path):
    rows = [HEADER, ROWS[0], [], [""] * 5, HEADER, *ROWS[1:]]
    table = read_table(saved(tmp_path, "\ufeff" + delimited([*row, "", ""] for row in rows)))
    assert_clean(table)
    assert list(table.index) == [2, 6, 7]


def test_wanted_names_find_the_header_below_a_wide_title(tmp_path):
    text = delimited([["Exported", "by", "the", "registrar", "today"], HEADER, *ROWS])
    assert_clean(read_table(saved(tmp_path, text), wanted=["ID", "image"]))


@pytest.mark.parametrize("wanted", [[], ["file"], ["file", "keywords"]])
@pytest.mark.parametrize(("delimiter", "inside"), [(",", "; "), (";", ", "), ("\t", ","), (",", "|")])
def test_lists_do_not_decide_the_delimiter(tmp_path, wanted, delimiter, inside):
    rows = [[f"{number}.jpg", inside.join(["pine", "crane", "sun"])] for number in range(5)]
    file = saved(tmp_path, delimited([["file", "keywords"], *rows], delimiter=delimiter))
    assert read_table(file, wanted=wanted).to_numpy().tolist() == rows


@pytest.mark.parametrize("delimiter", ",;")
def test_a_header_past_the_limit(tmp_path, delimiter):
    def below(titles):
        return saved(tmp_path, delimited([["A note"]] * titles + [HEADER, *ROWS], delimiter=delimiter))

    assert_clean(read_table(below(29), wanted=["id", "image"]))
    with pytest.raises(InputError, match="in row 31, past the limit of 30"):
        read_table(below(30), wanted=["id", "image"])


def test_stray_quotation_marks_swallow_no_rows(tmp_path):
    text = 'id,image,title\na,a.jpg,"Tiger\nb,b.jpg,Pine\nc,c.jpg,Scroll 12"\nd,d.jpg,"Two\nlines"\n'
    table = read_table(saved(tmp_path, text))
    assert table["title"].to_dict() == {2: '"Tiger', 3: "Pine", 4: 'Scroll 12"', 5: "Two\nlines"}
    # With no file names, the lines might be one cell after all.
    notes = []
    assert len(read_table(saved(tmp_path, text.replace(".jpg", "")), notes=notes)) == 2
    assert ["row 2: quotation marks join 3 lines" in note for note in notes] == [True]


def test_korean_windows_text_needs_its_encoding_named(tmp_path):
    file = saved(tmp_path, delimited([HEADER, *ROWS]).encode("cp949"))
    assert_clean(read_table(file, "cp949"))
    with pytest.raises(InputError, match="`encoding: cp949`"):
        read_table(file)


def test_json_lines_and_parquet(tmp_path):
    frame = pd.DataFrame(ROWS, columns=HEADER)
    frame.to_parquet(tmp_path / "table.parquet")
    assert_clean(read_table(tmp_path / "table.parquet"))
    records = frame.to_dict("records")
    records[0]["keywords"] = records[0]["keywords"].split("; ")
    records[1]["keywords"], records[2]["id"] = None, 3
    text = "\n\n".join(map(json.dumps, records)).replace('"1998.10"', "1998.10")
    assert_clean(read_table(saved(tmp_path, text, "table.jsonl")))


def test_workbook_cells_read_as_the_sheet_shows_them(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (["Accessions"], ["id", "genre"], [7, "Flower"], [8.0, None]):
        sheet.append(row)
    sheet["A3"].number_format = "000"
    sheet.merge_cells("B3:B4")
    book.save(tmp_path / "table.xlsx")
    for wanted in ([], ["id"]):
        table = read_table(tmp_path / "table.xlsx", wanted=wanted)
        assert table.to_dict("list") == {"id": ["007", "8"], "genre": ["Flower", "Flower"]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "id,title\n1,a\n2,b\n3,c, d\n", "row 4: more cells"),
        ("t.csv", 'id,title\n1,a\n2,"b\n3,c\n', "row 3: .*quotation mark"),
        ("t.jsonl", '{"id": 1}\n{"id": \n', "row 2: not JSON"),
        ("t.jsonl", "[1]\n", "row 1: not a JSON object"),
        ("t.xlsx", "id,title\n", "not a readable .xlsx"),
        ("t.parquet", "id,title\n", "not a readable .parquet"),
        ("t.xls", "<html>", "save it as .csv"),
        ("t.numbers", "", "save it as .csv"),
    ],
)
def test_damage_is_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_table(saved(tmp_path, content, name))


def test_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_TABLE_BYTES", 5)
    with pytest.raises(InputError, match="over the limit"):
        read_table(saved(tmp_path, "id,title\n"))


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(
    st.lists(st.lists(st.text("ab 꽃,;\"'\n|").map(str.strip), min_size=2, max_size=2), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_whatever_a_spreadsheet_writes_reads_back(tmp_path_factory, texts, delimiter):
    rows = [[f"{number:03}", f"{number}.jpg", *text] for number, text in enumerate(texts)]
    file = saved(tmp_path_factory.getbasetemp(), delimited([HEADER[:4], *rows], delimiter=delimiter))
    assert read_table(file).to_numpy().tolist() == rows


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(st.binary(max_size=60) | st.text('a,;"\n\r\0{}', max_size=30), st.sampled_from(["t.csv", "t.jsonl"]))
def test_any_bytes_give_a_table_or_a_message(tmp_path_factory, content, name):
    try:
        read_table(saved(tmp_path_factory.getbasetemp(), content, name))
    except InputError as error:
        assert name in str(error)
        assert "not a readable" not in str(error)  # which would be a bug of ours, caught


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<p>A <a href="x?a=1">crane</a>&nbsp;&amp; pine.</p><p>Ink<br/>on silk</p>', "A crane & pine. Ink on silk"),
        ("<호작도>와 <A Tiger>, 3 < 4, R&D", "<호작도>와 <A Tiger>, 3 < 4, R&D"),
        ("<style>p {}</style><!-- note -->Plain", "Plain"),
    ],
)
def test_html_goes_and_angle_brackets_stay(cell, text):
    assert cells.plain_text(cell) == text


@pytest.mark.parametrize("cell", ["1200.5", "1200,5", "1,200.5", "1\u00a0200,5", "１２００．５", "1200.5 px"])
def test_numbers_as_they_are_typed(cell):
    assert cells.number(cell) == 1200.5


def test_between_equally_common_spellings_the_plain_one_wins():
    assert set(cells.one_spelling(pd.Series(["bird.", "ｂｉｒｄ", "bird"]))) == {"bird"}


def test_missing_markers():
    markers = [
        "Unknown",
        "N/A",
        "(unknown)",
        "-",
        "?",
        "작자미상",
        "필자미상(筆者未詳)",
        "#REF!",
        unicodedata.normalize("NFD", "미상"),
    ]
    assert not any(map(cells.known, markers))
    assert all(map(cells.known, ["0", "Unknown Lady", "미상의 여인", "Unknown (a lady)"]))
