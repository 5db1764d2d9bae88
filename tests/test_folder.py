import json
import re
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from minhwa_lib import InputError
from minhwa_lib._util.files import read_csv, safe_name, write_csv
from minhwa_lib.publish.run_folder import RunFolder


def publish(run, files):
    folder = RunFolder(run)
    with folder.building():
        for name, text in files.items():
            (folder.staging / name).parent.mkdir(parents=True, exist_ok=True)
            (folder.staging / name).write_text(text)
        if "fail" in files:
            raise RuntimeError
        folder.publish({"chapters": {}}, set())


def contents(run):
    return {file.relative_to(run).as_posix(): file.read_text() for file in run.rglob("*.txt")}


def test_a_build_replaces_its_own_files_and_no_others(tmp_path):
    publish(tmp_path, {"results/a.txt": "1", "results/b.txt": "1"})
    (tmp_path / "results" / "mine.txt").write_text("notes")
    publish(tmp_path, {"results/a.txt": "2"})
    assert contents(tmp_path) == {"results/a.txt": "2", "results/mine.txt": "notes"}
    with pytest.raises(InputError, match=r"mine\.txt: minhwa did not write"):
        publish(tmp_path, {"results/a.txt": "3", "results/mine.txt": "ours"})
    assert contents(tmp_path) == {"results/a.txt": "2", "results/mine.txt": "notes"}


def test_an_edited_file_is_kept_whether_it_is_replaced_or_dropped(tmp_path, capsys):
    publish(tmp_path, dict.fromkeys(["results/a.txt", "results/b.txt", "results/c.txt"], "1"))
    for edit in ("first", "second"):
        (tmp_path / "results" / "a.txt").write_text(edit)
        if edit == "first":
            (tmp_path / "results" / "b.txt").write_text("note")
        publish(tmp_path, {"results/a.txt": "2"})
    found = contents(tmp_path)
    assert found.pop("results/a.txt") == "2"
    assert sorted(found.values()) == ["first", "note", "second"]
    said = capsys.readouterr().err
    assert all(str(tmp_path / name) in said for name in found)


def test_a_list_edited_in_a_run_of_the_first_release_is_kept(tmp_path):
    (tmp_path / "list.txt").write_text("note")
    record = {"minhwa_format": 1, "chapters": {"curator": {"files": {"list.txt": "0" * 16}}}, "files": ["list.txt"]}
    (tmp_path / "run.json").write_text(json.dumps(record))
    publish(tmp_path, {})
    assert list(contents(tmp_path).values()) == ["note"]


@given(st.lists(st.text("'=+-@ a1한", min_size=1, max_size=5).filter(str.strip), min_size=1, max_size=4))
def test_a_table_reads_back_as_it_was_written(tmp_path_factory, cells):
    file = tmp_path_factory.getbasetemp() / "table.csv"
    write_csv(pd.DataFrame({cells[0]: cells}), file)
    assert read_csv(file, dtype=str).to_dict("list") == {cells[0]: cells}


@given(st.sets(st.text("a/\\:. 한-", min_size=1, max_size=90), min_size=2))
def test_different_texts_get_different_safe_names(texts):
    names = set(map(safe_name, texts))
    assert len(names) == len(texts)
    assert all(re.fullmatch(r"[\w-]{1,70}", name) for name in names)


def test_a_failed_build_leaves_the_previous_book(tmp_path):
    publish(tmp_path, {"html/a.txt": "1"})
    with pytest.raises(RuntimeError):
        publish(tmp_path, {"html/a.txt": "2", "fail": ""})
    assert contents(tmp_path) == {"html/a.txt": "1"}


def test_a_build_killed_while_publishing_is_finished_by_the_next(tmp_path, monkeypatch):
    publish(tmp_path, {"html/a.txt": "1", "html/b.txt": "1"})
    replace = Path.replace

    def killed(source, target):
        if target.name == "b.txt":
            raise KeyboardInterrupt
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", killed)
        with pytest.raises(KeyboardInterrupt):
            publish(tmp_path, {"html/a.txt": "2", "html/b.txt": "2"})
    with pytest.raises(RuntimeError):
        publish(tmp_path, {"fail": ""})
    assert contents(tmp_path) == {"html/a.txt": "2", "html/b.txt": "2"}


def test_two_builds_cannot_share_a_folder(tmp_path):
    with RunFolder(tmp_path).building(), pytest.raises(InputError, match="another build"):
        publish(tmp_path, {})


@given(st.sampled_from(["=", "+", "-", "@", " =", "\t+"]), st.text("abc(1)한", min_size=1).map("A{}".format))
def test_no_cell_is_a_formula_and_hangul_survives(tmp_path_factory, start, rest):
    file = tmp_path_factory.getbasetemp() / "list.csv"
    write_csv(pd.DataFrame({"=name": [start + rest, "호랑이", "-500"]}), file)
    assert file.read_bytes().startswith(b"\xef\xbb\xbf")
    assert pd.read_csv(file).to_dict("list") == {"'=name": [f"'{start}{rest}", "호랑이", "-500"]}
