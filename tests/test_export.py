"""Exports keep the user's own layout and text, read back as what was decided, and never cost her a file."""

# ruff: noqa: F811
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from desks_here import desk, manifest, run  # noqa: F401
from openpyxl.comments import Comment
from openpyxl.styles import Font
from planted_desk import HEADER, PLACE, decide, judge, records, write_catalogue, write_manifest
from test_decisions import decide_one_of_each

from minhwa_lib import InputError, export, load_corpus
from minhwa_lib.desk import Desk

READ = ["genre", "era", "objects", "artist", "name"]


def as_read(manifest, **options):
    corpus = load_corpus(manifest, **options)
    return pd.concat([corpus.paintings, corpus.labels, corpus.inventory], axis=1).set_index("id")[READ].to_dict()


def write_workbook(manifest):
    """Two sheets under a title, a genre merged down its rows, and a formula with its saved result."""
    book = openpyxl.Workbook()
    for sheet, rows in ((book.active, records()[:8]), (book.create_sheet("더"), records()[8:])):
        for cells in (["Our paintings"], [], [*HEADER, "sum"], *rows):
            sheet.append(cells)
    sheet = book.worksheets[0]
    sheet.merge_cells("E4:E11")
    sheet["A1"].font, sheet.freeze_panes, sheet.column_dimensions["C"].width = Font(size=20), "B4", 55
    sheet["I4"], sheet["D6"].comment = "=1+2", Comment("See the seal", "Jun")
    book.save(draft := manifest.with_name("draft.xlsx"))
    with zipfile.ZipFile(draft) as old, zipfile.ZipFile(manifest.with_name("목록.xlsx"), "w") as new:
        for name in old.namelist():
            new.writestr(
                name, old.read(name).replace(b"</f><v />", b"</f><v>3</v>").replace(b"</f><v></v>", b"</f><v>3</v>")
            )
    write_manifest(manifest, catalogue="목록.xlsx")


def write_json_lines(manifest):
    pd.DataFrame(records(), columns=HEADER).to_json(manifest.with_name("works.jsonl"), orient="records", lines=True)
    write_manifest(manifest, catalogue="works.jsonl")


def write_with_commas(manifest):
    write_catalogue(manifest, [[cell.replace(";", ",") for cell in row] for row in records()])


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize("write", [write_with_commas, write_workbook, write_json_lines])
def test_an_exported_catalogue_reads_as_the_decisions_do(run, manifest, write, suffix):
    write(manifest)
    decide_one_of_each(Desk(run))
    decided = as_read(manifest)
    assert decided != as_read(manifest, decisions=False)
    write_manifest(manifest, catalogue=export(run, manifest.with_name(f"new.{suffix}")).name)
    assert as_read(manifest, decisions=False) == as_read(manifest) == decided
    adopted = load_corpus(manifest)
    assert adopted.notes == []
    extra = adopted.catalogue.set_index("no")
    assert (extra["minhwa motifs"]["w0"], extra["minhwa same as"]["w10"]) == ("tiger", "w11")
    assert extra["minhwa frame"]["w15"] == "30, 20, 200, 200"


def test_her_workbook_keeps_its_layout_and_marks_each_change(run, manifest, tmp_path):
    write_workbook(manifest)
    original = manifest.with_name("목록.xlsx").read_bytes()
    decide_one_of_each(Desk(run, "Mina"))
    book = openpyxl.load_workbook(out := export(run, tmp_path / "new.xlsx"))
    sheet = book.worksheets[0]
    assert (sheet["A1"].font.size, sheet.freeze_panes, sheet.column_dimensions["C"].width) == (20, "B4", 55)
    assert [cell.value for (cell,) in sheet["E8:E10"]] == ["animals", "flowers", "animals"]
    assert [cell.fill.patternType for (cell,) in sheet["E8:E10"]] == [None, "solid", None]
    assert sheet["D6"].comment.text.startswith("See the seal\nWas: Hong-do Kim\nMina, ")
    assert (sheet["I4"].value, openpyxl.load_workbook(out, data_only=True).worksheets[0]["I4"].value) == ("=1+2", 3)
    assert ("w5", "genre", "animals", "flowers") in [row[:4] for row in book["minhwa changes"].values]
    assert manifest.with_name("목록.xlsx").read_bytes() == original


def test_her_text_stays_text(run, manifest, tmp_path):
    rows = records()
    rows[0][2], rows[1][2], rows[2][2] = "=SUM(1)", "007", "two\vlines"
    write_catalogue(manifest, rows)
    decide(Desk(run, "=WHO()"), "labels", 0, "other", "=1+1")
    book = openpyxl.load_workbook(export(run, tmp_path / "new.xlsx"))
    cells = [cell for sheet in book for row in sheet for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {"=SUM(1)", "007", "=1+1"} <= {cell.value for cell in cells}
    table = pd.read_csv(export(run, tmp_path / "new.csv"), dtype=str).fillna("")
    assert not table.map(lambda cell: cell.startswith("=")).any(axis=None)
    assert table["minhwa changes"][5].startswith("genre: was “animals” (=WHO(), ")


def test_coco_is_read_back_as_the_confirmed_boxes(desk, run, manifest):
    decide_one_of_each(desk)
    judge(desk, "w1", word="낙관", box=(5, 6, 30, 40), drawn=True)
    export(run, manifest.with_name("boxes.json"))
    write_manifest(manifest, crops={"catalogue": "boxes.json"})
    for corpus in (load_corpus(manifest, decisions=False), load_corpus(manifest)):
        found = corpus.crops[["painting", "box"]].assign(motif=corpus.crop_targets["objects"]).to_numpy().tolist()
        assert found == [["w0", PLACE, "tiger"], ["w1", PLACE, "tiger"], ["w1", (5, 6, 30, 40), "낙관"]]


def test_web_annotations_point_at_the_canvases_of_the_iiif_manifest(desk, run, tmp_path):
    judge(desk, "w1")
    judge(desk, "w4", "rejected")
    decide(desk, "labels", 0)
    files = (export(run, tmp_path / name, "https://museum.test/a/") for name in ("a.jsonld", "a.iiif.json"))
    page, iiif = (json.loads(file.read_bytes()) for file in files)
    assert (page["@context"], page["type"]) == ("http://www.w3.org/ns/anno.jsonld", "AnnotationPage")
    assert {each["target"]: each["body"]["value"] for each in page["items"]} == {
        f"{iiif['items'][0]['id']}#xywh=40,40,80,80": "tiger",
        iiif["items"][1]["id"]: "genre: flowers",
    }
    assert [canvas["annotations"][0]["items"][0] for canvas in iiif["items"]] == page["items"]
    image = iiif["items"][0]["items"][0]["items"][0]["body"]
    assert (image["id"], image["width"]) == ("https://museum.test/a/scans/1.jpg", 320)


def test_no_file_of_hers_is_lost(desk, run, manifest, tmp_path):
    (tmp_path / "link.csv").symlink_to(catalogue := manifest.with_name("catalogue.csv"))
    (run / "notes.csv").touch()
    for out in (catalogue, tmp_path / "link.csv", run / "run.json", run / "notes.csv"):
        with pytest.raises(InputError, match="never written"):
            export(run, out)
    with pytest.raises(InputError, match=r"ends in \.xlsx"):
        export(run, tmp_path / "new.txt")
    (out := tmp_path / "new.csv").write_text("mine")
    export(run, out)
    decide(desk, "labels", 0)
    export(manifest, out)
    assert [file.read_text() for file in tmp_path.glob("new.*.csv")] == ["mine"]
    assert "was “animals”" in out.read_text("utf-8")
