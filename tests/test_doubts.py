"""`check` says what may have been misread, and is silent about a clean collection."""

import pytest
from PIL import Image

from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.ingest.check import check_manifest
from minhwa_lib.ingest.doubts import doubts

KEYWORDS = "inventory: {objects: x}"


@pytest.fixture
def manifest(tmp_path):
    def write(key, cells):
        rows = "".join(f'{row}.jpg,"{cell}"\n' for row, cell in enumerate(cells))
        (tmp_path / "p.csv").write_text("image,x\n" + rows, "utf-8")
        (tmp_path / "m.yml").write_text(f"catalogue: p.csv\nimage: image\n{key}", "utf-8")
        return tmp_path / "m.yml"

    return write


@pytest.mark.parametrize(
    ("key", "cells", "said"),
    [
        ("id: x", ["1998-12-03", "1998-45-3"], "dates or rounded numbers: '1998-12-03';"),
        ("id: x", ["3-Apr", "03월 04일", "1.99812E+11"], "'3-Apr', '03월 04일', '1.99812E+11'"),
        ("artist: x", ["정선(鄭敾)", "겸재 정선", "김홍도"], "'정선(鄭敾)', '겸재 정선' are read as different"),
        ("artist: x", ["Sir Joshua Reynolds", "Reynolds, Joshua, 1723-1792"], "different painters"),
        (KEYWORDS, ["pine; sun", "pine, crane"], "one keyword: 'pine, crane';"),
        (KEYWORDS + "\nseparator: ;", ["pine, crane"], "one keyword: 'pine, crane';"),
        (KEYWORDS, ["pine", "없음"], "write `no objects`"),
        ("labels: {x: {kind: style}}", ["gold", "none"], "`aliases: {none: []}`"),
        ("source: x", ["#VALUE!", "Tate"], "formula error '#VALUE!'"),
    ],
)
def test_a_doubt_names_its_file_column_and_values(manifest, key, cells, said):
    [line] = doubts(load_corpus(manifest(key, cells)))
    assert line.startswith("p.csv: column 'x': ")
    assert said in line


@pytest.mark.parametrize(
    ("key", "cells"),
    [
        ("id: x", ["1998.12.3", "1998-12-3", "1998.1", "1998.11"]),
        (
            "artist: x",
            ["Rubens", "Follower of Rubens", "Rubens (1577-1640)", "Painter 1", "Painter 2", "화가 1", "화가 2"],
        ),
        (KEYWORDS, ["boat, barge; sea", "dog, spaniel", "no objects"]),
        ("labels: {x: {kind: style, aliases: {none: []}}}", ["gold", "none"]),
    ],
)
def test_no_doubt(manifest, key, cells):
    assert doubts(load_corpus(manifest(key, cells))) == []


def test_check_withholds_its_all_clear_for_a_picture_that_is_passed_over(tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "a.jpg")
    (tmp_path / "a.psd").touch()
    (tmp_path / "m.yml").write_text("folders: .")
    assert "No problems found." in check_manifest(tmp_path / "m.yml")
    (tmp_path / "b.CR2").touch()
    report = "\n".join(check_manifest(tmp_path / "m.yml"))
    assert "passed over for their format: 'b.CR2';" in report
    assert "No problems" not in report


def test_a_joint_work_is_no_spelling_of_one_of_its_painters(manifest):
    assert not list(doubts(load_corpus(manifest("artist: x", ["김홍도(金弘道)", "김홍도(金弘道), 이명기(李命基)"]))))
