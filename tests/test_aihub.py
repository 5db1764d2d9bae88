"""The AI Hub layout, on trees written by the demo generator."""

import json
import re

import pandas as pd
import pytest
from aihub_trees import write_aihub_tree

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.generated import DemoOptions
from minhwa_lib.corpus.hwamok import hwamok_table
from minhwa_lib.corpus.images import load_picture
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.corpus.masking import masker_for
from minhwa_lib.demo.generate import generate
from minhwa_lib.ingest.drafting.draft import draft_manifest

FIELDS = {"composition", "production", "symbolism", "keyword", "summary", "object1", "object2"}


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aihub") / "demo"
    generate(folder, DemoOptions(paintings=16, genres=4))
    return folder


@pytest.fixture
def tree(drawn, tmp_path):
    write_aihub_tree(drawn, tmp_path)
    return tmp_path


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("decomposed", [False, True])
def test_the_download_loads_as_it_arrives(drawn, tmp_path, zipped, decomposed):
    write_aihub_tree(drawn, tmp_path, zipped=zipped, decomposed=decomposed)
    draft = draft_manifest(tmp_path)
    corpus = load_corpus(draft.manifest)
    truth = pd.read_csv(drawn / "paintings.csv")
    assert list(corpus.labels) == ["genre", "theme", "era", "technique"]
    assert sorted(corpus.labels["genre"].str.lower()) == ["", *sorted(truth["genre"].str.lower())]
    assert set(corpus.labels["genre"]) <= {"", *(genre.english for genre in hwamok_table())}
    assert "_9998.jpg: has no JSON" in "\n".join(draft.notes)
    assert {(each.field, each.language) for each in corpus.manifest.captions} == {
        (field, language) for field in FIELDS for language in ("en", "ko")
    }
    for vocabularies in (corpus.manifest.inventory, corpus.manifest.crops.targets):
        assert {name: terms.size for name, terms in vocabularies.items()} == {"objects": 60, "motifs": 80}
    assert len(corpus.crops) == len(pd.read_csv(drawn / "crops.csv")) + 1
    assert (corpus.crop_rows < 0).sum() == 1
    assert set(corpus.crops["box"]) == {None}
    assert corpus.crop_targets["objects"].any()
    for picture in (*corpus.pictures, *corpus.crops["picture"]):
        load_picture(picture, 16)


def test_labels_follow_the_paper(tree):
    corpus = load_corpus(draft_manifest(tree, overview=True).manifest)
    paired = corpus.catalogue["drawing_type"].str.contains(";")
    assert paired.any()
    assert set(corpus.labels["technique"][paired]) == set(corpus.paintings["artist"]) == {""}
    eras = ["조선후기", "일제강점기", "광복이후"]
    assert corpus.manifest.labels["era"].order == [era for era in eras if era in set(corpus.labels["era"])]
    assert {each.field for each in corpus.manifest.captions} == FIELDS | {"overview"}
    names = re.compile("|".join(name for genre in hwamok_table() for name in genre.korean_names), re.I)
    assert names.search(" ".join(corpus.captions.to_numpy().ravel()))
    assert not names.search(" ".join(map(masker_for(corpus, "genre"), corpus.captions.to_numpy().ravel())))


def test_flaws_are_named_by_file_and_key(tree):
    first, second, third = sorted(tree.rglob("*기본데이터*/*.json"))[:3]
    record = json.loads(first.read_bytes())
    del record["folkpainting"]["era"]
    first.write_text(json.dumps(record))
    second.write_text("{")
    next(tree.rglob(f"{third.stem}.jpg")).unlink()
    (tree / "more.zip").write_bytes(b"PK")
    draft = draft_manifest(tree)
    notes = "\n".join(draft.notes)
    assert f"{first.name}: has no key folkpainting.era" in notes
    assert f"{second.name}: is not readable" in notes
    assert f"{third.name}: has no image" in notes
    assert "more.zip: is not a whole ZIP" in notes
    assert len(load_corpus(draft.manifest)) == 16


def test_a_download_without_crops(tree):
    for file in list(tree.rglob("*상세묘사*/*")):
        file.unlink()
    assert load_corpus(draft_manifest(tree).manifest).crops.empty


def test_an_edited_table_is_not_overwritten(tree):
    (tree / "aihub_crops.csv").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        draft_manifest(tree)
    assert [file.read_text() for file in tree.glob("*.*")] == ["mine"]
