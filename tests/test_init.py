"""`minhwa init` drafts a manifest that loads, and says what it guessed."""

import json
from pathlib import Path

import pytest

from minhwa_lib._util.errors import InputError
from minhwa_lib.cli.collection import init
from minhwa_lib.corpus.finding import match_accessions
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.ingest.drafting.draft import draft_manifest


def fill(folder, names, table=None, encoding="utf-8"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    if table:
        (folder / "list.csv").write_text(table, encoding=encoding)


@pytest.mark.parametrize(
    ("numbers", "names", "expected"),
    [
        (["1998.12.3"], ["1998_12_3_recto", "1998_12_3_verso", "1998_12_30"], {"1998.12.3": ["1998_12_3_recto"]}),
        (["1998.12.3"], ["1998-12-03_2", "1998-12-03"], {"1998.12.3": ["1998-12-03", "1998-12-03_2"]}),
        (["5.1", "5.1a"], ["5_1", "5_1_A"], {"5.1": ["5_1"], "5.1a": ["5_1_A"]}),
        (["5.1", "5.1.1"], ["5_1_1", "5_1_2"], {"5.1.1": ["5_1_1"]}),
        (["7", "007"], ["007", "07"], {"007": ["007"]}),
        (["민속 12", ""], ["민속012", "_"], {"민속 12": ["민속012"]}),
    ],
)
def test_accession_numbers_match_file_names(numbers, names, expected):
    found = match_accessions(numbers, [Path(f"{name}.tif") for name in names])
    assert {number: [file.stem for file in files] for number, files in found.items()} == expected


def test_one_museum_with_accession_numbers(tmp_path, capsys):
    rows = [
        f'1998.12.{n};[b]Screen {n};Genre {n % 2};Era {n % 3};Our Museum;Fund {n % 2};"pine, sun"' for n in range(1, 13)
    ]
    header = "Accession list\n\nAccession No.;Title;Genre;Period;Museum;Donor;Keywords"
    scans = [f"scans/1998_12_{n}_recto.tif" for n in range(1, 12)]
    fill(tmp_path, [*scans, "scans/1998_12_1_detail.tif", "scans/[red]stray.tif"], "\n".join([header, *rows]))
    init(tmp_path)
    said = capsys.readouterr().out
    for line in ("row 15: 1998.12.12", "scans/[red]stray.tif", "donor or scan batch", "id: Accession No."):
        assert line in said
    corpus = load_corpus(tmp_path / "manifest.yml")
    manifest = corpus.manifest
    assert (manifest.source, manifest.separator, manifest.redistributable) == ("Donor", ",", False)
    assert {name: label.kind for name, label in manifest.labels.items()} == {"Genre": "content", "Period": "style"}
    assert (list(corpus.captions), list(corpus.inventory)) == (["Title", "Keywords"], ["objects"])
    assert sum(picture.file.exists() for picture in corpus.pictures) == 12
    assert corpus.paintings["group"][0] == corpus.paintings["group"][1] != ""


def test_a_korean_windows_catalogue(tmp_path):
    table = "번호,파일,화목,소장처\n1,C:\\사진\\가.jpg,화조도,갑\n"
    table += "1,C:\\사진\\나.jpg,화조도,갑\n2,C:\\사진\\다.jpg,문자도,을\n"
    fill(tmp_path, ["사진/가.jpg", "사진/나.jpg", "사진/다.jpg"], table, "cp949")
    with pytest.raises(InputError, match="--encoding cp949"):
        draft_manifest(tmp_path)
    corpus = load_corpus(draft_manifest(tmp_path, encoding="cp949").manifest)
    assert (corpus.target, corpus.manifest.source) == ("화목", "소장처")
    assert list(corpus.paintings["group"]) == ["1", "1", "2"]
    assert all(picture.file.exists() for picture in corpus.pictures)


def test_folders_with_coco_boxes(tmp_path):
    fill(tmp_path, ["i/tiger/1.jpg", "i/peony/1.jpg", "README.txt"])
    coco = {
        "images": [{"id": 1, "file_name": "tiger/1.jpg"}],
        "categories": [{"id": 1, "name": "magpie"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 1, 9, 9]}],
    }
    (tmp_path / "boxes.json").write_text(json.dumps(coco))
    corpus = load_corpus(draft_manifest(tmp_path).manifest)
    assert (list(corpus.labels["genre"]), list(corpus.crop_rows)) == (["peony", "tiger"], [1])


def test_a_table_of_boxes_is_not_the_catalogue(tmp_path):
    fill(tmp_path, ["a.jpg", "b.jpg"], "id,file\na,a.jpg\nb,b.jpg\n")
    (tmp_path / "boxes.csv").write_text("painting,label,x,y,width,height\na,pine,1,1,9,9\nb,sun,1,1,9,9\n")
    corpus = load_corpus(draft_manifest(tmp_path).manifest)
    assert (corpus.manifest.image, corpus.manifest.image_folder, len(corpus.crops)) == ("file", None, 2)


def test_lists_in_a_narrow_table_and_pictures_that_cannot_be_read(tmp_path):
    table = "file,keywords\na.heic,pine; crane; sun\nb.avif,pine; crane; sun\n"
    fill(tmp_path, ["a.heic", "b.avif", "a.psd", "c.psd"], table)
    draft = draft_manifest(tmp_path)
    assert list(load_corpus(draft.manifest).inventory["objects"]) == ["pine; crane; sun"] * 2
    assert [note for note in draft.notes if ".psd" in note] == ["  c.psd"]


def test_the_target_is_a_label_that_can_be_split(tmp_path):
    rows = [f"{n}.jpg,{'회화' if n else '서예'},{'산수' if n % 2 else '인물'}" for n in range(12)]
    fill(tmp_path, [f"{n}.jpg" for n in range(12)], "\n".join(["파일,분류,주제", *rows]))
    assert list(load_corpus(draft_manifest(tmp_path).manifest).labels) == ["주제", "분류"]


def test_scans_that_are_still_zipped(tmp_path):
    fill(tmp_path, ["s.zip"], "file\ns.zip/a.jpg\n")
    assert load_corpus(draft_manifest(tmp_path).manifest).pictures[0].file == tmp_path / "s.zip/a.jpg"


def test_choosing_among_tables(tmp_path):
    fill(tmp_path, ["a.jpg", "b.jpg"], "file\na.jpg\nb.jpg\n")
    (tmp_path / "short.csv").write_text("file\nb.jpg\n")
    assert len(load_corpus(draft_manifest(tmp_path, catalogue=Path("short.csv")).manifest)) == 1


@pytest.mark.parametrize(
    ("names", "table", "message"),
    [
        ([], None, "no images here"),
        (["a.jpg"], "id,title\nx,y\n", "no column matches"),
        (["a.jpg", "old.xls"], None, "save it as .csv"),
        (["a.jpg", "manifest.yml"], None, "already exists"),
    ],
)
def test_nothing_is_written_when_it_cannot_draft(tmp_path, names, table, message):
    fill(tmp_path, names, table)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(InputError, match=message):
        draft_manifest(tmp_path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
