"""Motif search with the real encoder, on a few generated paintings."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.images import Picture, load_picture
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.siglip import SIGLIP, Siglip
from minhwa_lib.motifs import MotifIndex, ask, find, survey

pytestmark = pytest.mark.slow
WORKS = 12


@pytest.fixture(scope="module")
def encoder():
    return Siglip.named(SIGLIP, Runtime.choose("cpu"))


@pytest.fixture(scope="module")
def corpus(make_collection):
    return load_corpus(make_collection({"paintings": WORKS, "genres": 2, "crops_per_painting": 2}))


@pytest.fixture(scope="module")
def index(corpus, encoder):
    return MotifIndex.build(corpus.pictures, encoder)


@pytest.fixture(scope="module")
def crops(corpus):
    return list(zip(corpus.crop_rows, corpus.crops["box"], corpus.crop_targets["objects"], strict=True))


def points_at(found, box):
    centre = np.array(found[:2]) + np.array(found[2:]) / 2
    return bool(((box[:2] <= centre) & (centre <= np.add(box[:2], box[2:]))).all())


def test_names_find_their_works_and_places(corpus, index, encoder, crops):
    hits = {name: find(index, ask(index, encoder, name)) for _, _, name in crops}
    pointed = [any(points_at(each.box, box) for each in hits[name].occurrences(row)) for row, box, name in crops]
    assert np.mean(pointed) > 0.7
    best_is_right = [name in corpus.inventory["objects"][each.scores.argmax()] for name, each in hits.items()]
    assert np.mean(best_is_right) > 0.8


def test_both_languages_ask_the_same_and_absent_words_find_nothing(index, encoder):
    assert np.array_equal(ask(index, encoder, "배").weights, ask(index, encoder, "Boats").weights)
    absent = [ask(index, encoder, word) for word in ("laptop", "자전거", "호랑이", "a red double-decker bus")]
    assert survey(index, absent).scores.max() < 0.5


def test_a_detail_is_found_in_a_new_scroll_in_pixels_of_the_upright_scan(corpus, index, encoder, crops, tmp_path):
    row, (x, y, width, height), name = crops[0]
    painting = load_picture(corpus.pictures[row], 10_000).image
    scroll = Image.new("RGB", (4 * painting.width, painting.height), "wheat")
    scroll.paste(painting, (3 * painting.width, 0))
    turned = Image.Exif()
    turned[274] = 6
    scroll.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "scroll.jpg", exif=turned)
    painting.crop((x, y, x + width, y + height)).save(tmp_path / "cutout.png")
    moved = x + 3 * painting.width, y, width, height
    frame = 100, 0, scroll.width - 100, scroll.height
    new = MotifIndex.build([Picture(tmp_path / "scroll.jpg", frame)], encoder, index.space)
    boxed = Picture(corpus.pictures[row].file, (x, y, width, height))
    for word, detail in [("", boxed), (name, boxed), ("", Picture(tmp_path / "cutout.png"))]:
        hits = find(new, ask(index, encoder, word, detail))
        assert hits.likely[0]
        assert any(points_at(each.box, moved) for each in hits.occurrences(0))
    back = find(index, ask(index, encoder, detail=Picture(tmp_path / "scroll.jpg", moved)))
    assert any(points_at(each.box, boxed.box) for each in back.occurrences(row))


def test_bad_queries_get_clear_errors(corpus, index, encoder, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    for word, detail, message in [
        (" ? ", None, "the query is empty"),
        ("a" * 1001, None, "over the limit"),
        ("", Picture(corpus.pictures[0].file, (9000, 0, 10, 10)), "outside the picture"),
        ("", Picture(tmp_path / "notes.jpg"), "notes.jpg: damaged"),
    ]:
        with pytest.raises(InputError, match=message):
            ask(index, encoder, word, detail)
    with pytest.raises(InputError, match=r"notes\.jpg: damaged"):
        MotifIndex.build([Picture(tmp_path / "notes.jpg")], encoder, index.space)


def test_a_new_word_does_not_import_torch(index, tmp_path):
    index.save(tmp_path)
    program = """
import sys
from pathlib import Path
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.siglip import Siglip
from minhwa_lib.motifs import MotifIndex, ask, find
index = MotifIndex.load(Path(sys.argv[1]))
find(index, ask(index, Siglip.named(index.space.encoder, Runtime.choose("cpu")), sys.argv[1])).table()
print("torch" in sys.modules)
"""
    ran = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True, check=True)
    assert ran.stdout.strip() == "False"
