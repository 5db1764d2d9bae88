import unicodedata

import pytest

from minhwa_lib._util.errors import InputError
from minhwa_lib.motifs import load_glossary


@pytest.mark.parametrize(
    ("word", "english"),
    [
        ("배", "boat"), ("학", "crane"), ("말", "horse"), ("갓", "gat"), (" Peonies ", "peony"), ("범", "tiger"),
        ("plum_blossom", "plum blossom"), ("虎", "tiger"), ("\uf9c4", "dragon"),
        (unicodedata.normalize("NFD", "소나무"), "pine"),
    ],
)  # fmt: skip
def test_any_name_finds_its_motif(word, english):
    assert load_glossary().find(word).english == english


def test_no_shipped_motif_is_hidden_by_another():
    glossary = load_glossary()
    assert len(glossary) >= 200
    assert all(glossary.find(motif.korean) is glossary.find(motif.english) is motif for motif in glossary)


def test_a_users_table_extends_or_replaces(tmp_path):
    table = tmp_path / "mine.csv"
    table.write_text("Korean,English,synonyms\n범,tiger,\n지게꾼,porter,짐꾼; 말\n호랑이,,\n", "utf-8-sig")
    extended, alone = load_glossary(table), load_glossary(table, replace=True)
    assert extended.find("짐꾼") is extended.find("말") is extended.find("porter")
    assert extended.find("tiger").korean == "범"
    assert extended.find("horse").korean == "말"
    assert len(extended) == len(load_glossary()) + 2
    assert (len(alone), alone.find("학")) == (3, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("name,notes\na,b\n", "needs a column"), ("korean,phrase\n학,a\n,a bird\n", "row 3 has neither")],
)
def test_a_bad_table_is_named(tmp_path, text, cause):
    (tmp_path / "mine.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=f"mine.csv: .*{cause}"):
        load_glossary(tmp_path / "mine.csv")
