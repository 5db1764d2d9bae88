"""From a manifest and its tables to a corpus."""

import doctest
import json
import re
import unicodedata

import pytest
from PIL import Image

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.resources import DATA
from minhwa_lib.corpus import leaks, loading, masking
from minhwa_lib.corpus.images import Picture
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.corpus.manifest import read_manifest
from minhwa_lib.corpus.vocabulary import build_vocabulary

BASE = "catalogue: p.csv\nid: id\nimage: image\n"
CROPS = "crops: {catalogue: c.csv, painting: painting, box: [x, y, w, h], targets: {objects: what}%s}\n"
THREE = "id,image\na,a.jpg\nb,b.jpg\nc,c.jpg\n"


@pytest.fixture
def load(tmp_path):
    def write_and_load(manifest, paintings=THREE, files=(), **tables):
        for name, text in {"m.yml": manifest, "p.csv": paintings, **{f"{k}.csv": v for k, v in tables.items()}}.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        for name in files:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        return load_corpus(tmp_path / "m.yml")

    return write_and_load


def problems(load, *arguments, **tables):
    with pytest.raises(InputError) as caught:
        load(*arguments, **tables)
    return str(caught.value).splitlines()


def assert_lines(lines, *patterns):
    assert len(lines) == len(patterns), lines
    for line, pattern in zip(lines, patterns, strict=True):
        assert re.search(pattern, line), line


@pytest.mark.parametrize("name", ["demo.yml", "aihub.yml", "template.yml"])
def test_shipped_manifests_are_valid(name):
    assert next(iter(read_manifest(DATA / name).labels)) == "genre"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE + "caption: [a]", "unknown key 'caption'; did you mean 'captions'"),
        (BASE + "labels: {genre: {knd: content, kind: style}}", "'labels.genre.knd'; did you mean 'kind'"),
        (BASE + "labels: {genre: }", "labels.genre: expected keys"),
        (BASE + "id: other", "line 4: .*'id' is given twice"),
        (BASE + "title: a: b", "line 4: not valid YAML"),
        (BASE + "captions: [a, a]", "listed twice"),
        (BASE + "subject_box: [x, y]", "name four columns"),
        (BASE + "encoding: korean-windows", "no encoding named"),
        ("catalogue: p.csv", "add `image: COLUMN`"),
        ("catalogue: gone.csv\nimage: image", "gone.csv: No such file"),
        ("folders: gone", "gone: no images here"),
        ("", "expected `key: value`"),
    ],
)
def test_a_bad_manifest_gets_one_line(load, text, message):
    assert_lines(problems(load, text), message)


def test_yaml_values_stay_text(load):
    manifest = "catalogue: p.csv\nid: No\nimage: image\nsource:\nlabels: {era: {kind: style, order: [010]}}"
    corpus = load(manifest, "No,image,era\n01,a.jpg,010\n")
    assert (corpus.paintings["id"][0], corpus.manifest.labels["era"].order) == ("01", ["010"])


def test_every_problem_is_reported_at_once(load):
    lines = problems(
        load,
        BASE + "source: musem\nfolds: gone.csv\n" + CROPS % "",
        "id,image,museum\n007,a.jpg,M\n\n007,b.jpg,M\n,c.jpg,M\n",
        c='painting,x,y,w,h,what\n7,1,1,5,5,a\n007,1,1,0,5,a\n007,"1,234",1,5,5,a\n007,.1,.1,.5,.5,a\n007,,,,,a\n',
    )
    assert_lines(
        lines,
        "p.csv: row 4: duplicate id '007', also in row 2",
        "p.csv: row 5: the id is empty",
        "m.yml: source: p.csv has no column 'musem'; did you mean 'museum'",
        "c.csv: row 3: .*no area",
        "c.csv: row 4: .*not four numbers",
        "c.csv: row 5: .*fractions",
        "c.csv: row 2: painting '7' is not in the catalogue; did you mean '007'",
        "c.csv: row 6: .*neither a box nor an image",
        "gone.csv: No such file",
    )


def test_a_point_that_could_mark_thousands_is_not_guessed(load):
    crops = "painting,x,y,w,h,what\na,1,1,1.200,%s,pine\n"
    assert_lines(problems(load, BASE + CROPS % "", c=crops % "300"), "row 2: 1.200 could be thousands")
    assert load(BASE + CROPS % "", c=crops % "300.250").crops["box"][0] == (1, 1, 1.2, 300.25)


def test_a_missing_id_column_is_one_problem(load):
    lines = problems(load, BASE + CROPS % "", "key,image\na,a.jpg\n", c="painting,x,y,w,h,what\na,1,1,5,5,pine\n")
    assert_lines(lines, "id: p.csv has no column 'id'")


def test_a_repeated_header_matters_only_if_used(load):
    assert len(load(BASE, "id,image,note,note\na,a.jpg,1,2\n")) == 1
    assert_lines(problems(load, BASE, "id,image,image\na,a.jpg,b.jpg\n"), "2 columns named 'image'")


def test_untidy_cells_are_cleaned_and_the_catalogue_is_not(load):
    corpus = load(
        BASE + "source: museum\nlink: url\nredistributable: open\nlabels: {genre: {kind: content}}\ncaptions: text",
        "ID, Image ,GENRE,Museum,URL,Open,Text\n"
        "a,a.jpg,Still life,가회 박물관,https://example.org/a,Yes,<p>Two <i>pots</i></p>\n"
        "b,b.jpg,still  LIFE. ,가회박물관,javascript:alert(1),no,n/a\n"
        "c,c.jpg,Still life,가회박물관,file:///a,ask first,\n"
        "d,d.jpg,Unknown,미상,,,\n",
    )
    assert list(corpus.labels["genre"]) == ["Still life"] * 3 + [""]
    assert list(corpus.paintings["source"]) == ["가회박물관"] * 3 + [""]
    assert list(corpus.paintings["link"]) == ["https://example.org/a", "", "", ""]
    assert list(corpus.paintings["redistributable"]) == [True, False, False, False]
    assert list(corpus.captions["text"]) == ["Two pots", "", "", ""]
    assert list(corpus.catalogue["GENRE"]) == ["Still life", "still  LIFE. ", "Still life", "Unknown"]


def test_paths_from_other_systems(load, tmp_path):
    files = ["scans/a.jpg", "scans/B.JPG", unicodedata.normalize("NFD", "scans/호랑이.jpg"), "scans/d.jpg"]
    table = "id,image\na,scans\\a.jpg\nb,Scans/b.jpg\nc,scans/호랑이.jpg\nd,D:\\work\\scans\\d.jpg\ne,gone.jpg\n"
    pictures = load(BASE, table, files).pictures
    assert all(picture.file.samefile(tmp_path / name) for picture, name in zip(pictures, files, strict=False))
    assert pictures[-1] == Picture(tmp_path / "gone.jpg")


def test_a_name_in_two_folders_is_ambiguous(load):
    lines = problems(load, BASE + "image_folder: s", "id,image\na,a.jpg\nb,y/a.jpg\n", ["s/x/a.jpg", "s/y/a.jpg"])
    assert_lines(lines, "row 2: 'a.jpg' could be")


def test_images_of_one_work_share_a_group(load):
    corpus = load(BASE + "labels: {genre: {kind: content}}", "id,image,genre\na,1.jpg; 2.jpg,x\nb,3.jpg,y\n")
    assert list(corpus.paintings["id"]) == ["a", "a (image 2)", "b"]
    assert list(corpus.labels["genre"]) == list(corpus.catalogue["genre"]) == ["x", "x", "y"]
    assert list(corpus.paintings["group"]) == ["images of a", "images of a", ""]


def test_a_row_with_no_image_is_skipped_with_its_crops(load):
    corpus = load(BASE + CROPS % "", "id,image\na,\nb,b.jpg\n", c="painting,x,y,w,h,what\na,1,1,5,5,pine\n")
    assert (len(corpus), len(corpus.crops), list(corpus.skipped)) == (1, 0, ["a", "a crop 1"])


def test_folders_ignore_hidden_files_and_builds(load):
    files = ["i/Monet/1.jpg", "i/Monet/._1.jpg", "i/__MACOSX/2.jpg", "i/3.PNG", "i/r/results/4.png", "i/r/notebooks/x"]
    corpus = load("folders: i\nartist: artist\nlabels: {artist: {kind: style}}", files=files)
    assert corpus.paintings[["id", "artist"]].to_numpy().tolist() == [["3.PNG", ""], ["Monet/1.jpg", "Monet"]]


def test_crops_and_subject_boxes(load, tmp_path):
    crops = 'painting,x,y,w,h,what,file\na,"1,5",2,30,40,pine,\na,1,2,3,4,,own.jpg\nz,,,,,sun,z.jpg\n'
    paintings = "id,image,l,t,w,h\na,a.jpg,5,5,90,90\nb,b.jpg,,,,\n"
    manifest = BASE + "subject_box: [l, t, w, h]\n" + CROPS
    assert_lines(problems(load, manifest % ", image: file", paintings, c=crops), "row 4: .*`absent_paintings: keep`")
    corpus = load(manifest % ", image: file, absent_paintings: keep", paintings, c=crops)
    assert [picture.box for picture in corpus.pictures] == [(5, 5, 90, 90), None]
    assert list(corpus.crops["id"]) == ["a crop 1", "a crop 2", "z crop 1"]
    assert list(corpus.crops["box"]) == [(1.5, 2, 30, 40), (1, 2, 3, 4), None]
    assert list(corpus.crops["picture"][:2]) == [
        Picture(tmp_path / "a.jpg", (1.5, 2, 30, 40)),
        Picture(tmp_path / "own.jpg"),
    ]
    assert list(corpus.crop_rows) == [0, 0, -1]


def test_folds_fix_the_subset_and_the_split(load):
    crops = "painting,x,y,w,h,what\nb,1,1,5,5,pine\nc,1,1,5,5,sun\n"
    corpus = load(BASE + "folds: f.csv\n" + CROPS % "", f="id,fold\nc,2\na,10\n", c=crops)
    assert corpus.paintings[["id", "fold"]].to_numpy().tolist() == [["a", 1], ["c", 0]]
    assert (list(corpus.crop_targets["objects"]), corpus.skipped) == (["sun"], {})


def test_bad_folds(load):
    table = "id,image,screen\na,a.jpg,s\nb,b.jpg,s\nc,c.jpg,\n"
    lines = problems(load, BASE + "group: screen\nfolds: f.csv", table, f="id,fold\na,0\nb,1\nc,test\nz,1\n")
    assert_lines(lines, "row 3: 'b' and 'a' are in one group", "row 4: .*whole number", "row 5: painting 'z'")
    assert_lines(problems(load, BASE + "folds: f.csv", f="id,fold\na,0\nb,0\n"), "fewer than two folds")


def test_coco_boxes_scale_from_the_annotated_copy(load, tmp_path):
    Image.new("RGB", (200, 100)).save(tmp_path / "a.jpg")

    def coco(file_name, height):
        content = {
            "images": [{"id": 1, "file_name": file_name, "width": 100, "height": height}],
            "categories": [{"id": 7, "name": "crane"}],
            "annotations": [{"image_id": 1, "category_id": 7, "bbox": [1, 2, 30, 40]}],
        }
        (tmp_path / "boxes.json").write_text(json.dumps(content))
        return BASE + "crops: {catalogue: boxes.json}"

    corpus = load(coco("upload\\A.jpg", 50))
    assert (corpus.crops["painting"][0], corpus.crops["box"][0]) == ("a", (2, 4, 60, 80))
    assert list(corpus.crop_targets["objects"]) == ["crane"]
    assert_lines(problems(load, coco("a.jpg", 200)), "not the shape of the upright scan")
    assert_lines(problems(load, coco("z.jpg", 50)), "annotation 1: painting 'z.jpg' is not in the catalogue")


@pytest.mark.parametrize(
    ("file_name", "size"),
    [
        ("images/cb0618f6-my_scan.1.jpg", (100, 50)),
        ("/data/local-files/?d=my%20scan.1.jpg", (100, 50)),
        ("my-scan-1_jpg.rf.0123456789abcdef0123456789abcdef.jpg", (640, 640)),
    ],
)
def test_coco_from_tools_that_rename_images(load, tmp_path, file_name, size):
    Image.new("RGB", (200, 100)).save(tmp_path / "my scan.1.jpg")
    content = {
        "images": [{"id": 1, "file_name": file_name, "width": size[0], "height": size[1]}],
        "categories": [{"id": 7, "name": "crane, white"}],
        "annotations": [{"image_id": 1, "category_id": 7, "bbox": [0, 0, size[0] / 2, size[1] / 2]}],
    }
    (tmp_path / "b.json").write_text(json.dumps(content))
    corpus = load(BASE + "crops: {catalogue: b.json}", "id,image\na,my scan.1.jpg\nb,my scan.2.jpg\n")
    assert (corpus.crops["painting"][0], corpus.crops["box"][0]) == ("a", (0, 0, 100, 50))
    assert list(corpus.crop_targets["objects"]) == ["crane, white"]
    assert bool(corpus.notes) == (size == (640, 640))


def column(load, key, cells, more=""):
    """A corpus whose column `x` holds these cells."""
    rows = "".join(f'{row},{row}.jpg,"{cell}"\n' for row, cell in enumerate(cells))
    return load(f"{BASE}{key}\n{more}", "id,image,x\n" + rows)


def test_numbers_in_a_group_keep_their_gaps(load):
    corpus = column(load, "group: x", ["1_12", "11_2", "1 12", "112", "Screen 1", "screen1"])
    assert list(corpus.paintings["group"]) == ["1_12", "11_2", "1_12", "112", "Screen 1", "Screen 1"]


def test_none_is_a_class_if_the_manifest_names_it(load):
    for keys, first in (("", ""), (", order: [none, gold]", "none"), (", aliases: {none: []}", "none")):
        corpus = column(load, f"labels: {{x: {{kind: style{keys}}}}}", ["none", "gold", "unknown"])
        assert list(corpus.labels["x"]) == [first, "gold", ""]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("김홍도(金弘道)", "김홍도金弘道(1745-1806?)", True),
        ("김홍도(金弘道)", "金弘道 (김홍도, 1745~1806 이후)", True),
        ("Paul Cezanne", "Paul Cézanne (French, 1839–1906)", True),
        ("", "필자미상(筆者未詳)", True),
        ("", "Artist unknown (French, 19th century)", True),
        ("김홍도(金弘道)", "전(傳) 김홍도(金弘道)", False),
        ("김홍도", "김홍도(?)", False),
        ("이정(李霆)", "이정(李楨)", False),
        ("Jan Brueghel (1568-1625)", "Jan Brueghel (1601-1678)", False),
        ("Rubens", "Rubens (workshop, 1577-1640)", False),
        ("Hand 1-12", "Hand 11-2", False),
    ],
)
def test_painters_merge_only_when_it_is_certain(load, first, second, same):
    corpus = column(load, "artist: x", [first, first, second], "labels: {x: {kind: style}}")
    assert list(corpus.paintings["artist"]) == list(corpus.labels["x"]) == [first, first, first if same else second]


@pytest.mark.parametrize(
    ("cells", "more", "terms"),
    [
        (["pine, sun", "sun、deer"], "", [["pine", "sun"], ["deer", "sun"]]),
        (["pine\nsun", "pine；sun.", "sun; ."], "", [["pine", "sun"], ["pine", "sun"], ["sun"]]),
        (["boat, barge; sun"], "", [["boat, barge", "sun"]]),
        (["boat, barge"], "separator: ;", [["boat, barge"]]),
        (["No objects", "소재 없음", "", "none", "sun"], "", [[], [], None, None, ["sun"]]),
    ],
)
def test_lists_of_keywords(load, cells, more, terms):
    corpus = column(load, "inventory: {objects: x}", cells, more)
    found = build_vocabulary("objects", corpus.inventory["objects"], corpus.manifest.inventory["objects"], ";", {}.get)
    assert [found.of(row) if known else None for row, known in enumerate(found.known)] == terms


@pytest.mark.parametrize("key", ["", "id: image\n"])
@pytest.mark.parametrize(
    "outside",
    [
        "C:\\Users\\keeper\\Donor\\",
        "/srv/keeper/",
        "\\\\keeper\\Donor\\",
        "file:///C:/Users/keeper/My%20Donor/",
        "{root}/",
        "../{name}/",
    ],
)
def test_no_outside_path_is_handed_on(load, tmp_path, key, outside):
    outside = outside.format(root=tmp_path, name=tmp_path.name)
    found, lost, namesake = (outside + name for name in ("img/a.jpg", "x/b.jpg", "y/b.jpg"))
    several = f"img/c.jpg; {outside}img/d.jpg"
    cells = [found, lost, namesake, "b.jpg", several]
    manifest = f"catalogue: p.csv\nimage: image\n{key}name: copy\ngroup: copy\ncaptions: copy\nfolds: f.csv\n"
    corpus = load(
        manifest + CROPS % ", image: file, absent_paintings: keep",
        "image,copy\n" + "".join(f"{cell},{cell}\n" for cell in cells),
        ["img/a.jpg", "img/c.jpg", "img/d.jpg"],
        c=f"painting,x,y,w,h,what,file\n{lost},1,1,5,5,pine,\n{outside}z.jpg,,,,,sun,z.jpg\n",
        f="id,fold\nimg/c.jpg (image 2),0\n" + "".join(f"{cell},{row % 2}\n" for row, cell in enumerate(cells)),
    )
    ids = ["img/a.jpg", "b.jpg (2)", "b.jpg (3)", "b.jpg", "img/c.jpg", "img/c.jpg (image 2)"]
    assert list(corpus.paintings["id"]) == ids
    assert list(corpus.paintings["fold"]) == [0, 1, 0, 1, 0, 0]
    assert corpus.pictures[0].file.samefile(tmp_path / "img/a.jpg")
    assert (list(corpus.crops["id"]), list(corpus.crop_rows)) == (["b.jpg (2) crop 1", "z.jpg crop 1"], [1, -1])
    shown = corpus.paintings.drop(columns="picture").to_csv() + corpus.captions.to_csv()
    assert not re.search(f"keeper|Donor|{tmp_path.name}", shown)


def test_ordinary_ids_stay_as_they_are(load):
    ids = ["img\\a.jpg", "./b.jpg", "A:12", "/works/3", "https://example.org/c.jpg", "1998/12", "a..b.jpg"]
    assert list(load(BASE, "id,image\n" + "".join(f"{each},x.jpg\n" for each in ids)).paintings["id"]) == ids


@pytest.mark.parametrize("module", [leaks, masking, pytest.param(loading, marks=pytest.mark.slow)])
def test_examples_in_docstrings(module):
    assert tuple(map(bool, doctest.testmod(module))) == (False, True)
