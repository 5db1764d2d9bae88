import re
import string
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from minhwa_lib.corpus.hwamok import hwamok_table
from minhwa_lib.corpus.manifest import Terms
from minhwa_lib.corpus.masking import MASK, Masker
from minhwa_lib.corpus.vocabulary import build_vocabulary, normalise

mask = Masker([genre.english for genre in hwamok_table()] + ["still-life"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Two landscapes and three still lifes.", "Two [MASK] and three [MASK]."),
        ("hwajodo, flower and bird painting, peony", "[MASK], peony"),
        ("hwahwedo (floral painting); crane", "[MASK]; crane"),
        ("이 화조화는 모란을 그렸다.", "이 [MASK]는 모란을 그렸다."),
        (unicodedata.normalize("NFD", "효제문자도의 잉어"), "효제[MASK]의 잉어"),
        ("山水畫 한 폭", "[MASK] 한 폭"),
        ("이 작품은 화조도(花鳥圖)에 속한다. 모란과 새.", "[MASK] 모란과 새."),
        ("It is classified as Flower, which shows blossoms. A bee visits.", "[MASK] A bee visits."),
        ("A flower painting with one flower.", "A [MASK] with one flower."),
        ("Flower; flower; crane", "[MASK]; flower; crane"),
    ],
)
def test_labels_are_masked(text, expected):
    assert mask(text) == expected


@pytest.mark.parametrize("text", ["A figure picks a flower for an animal.", "A landscaped garden.", "꽃과 새가 있다."])
def test_content_is_left_alone(text):
    assert mask(text) == text


@given(
    st.sampled_from([name for genre in hwamok_table() for name in genre.korean_names]),
    st.sampled_from(["", "는", "의", "를"]),
    st.sampled_from(["NFC", "NFD"]),
)
def test_every_spelling_goes_with_any_particle(name, particle, form):
    masked = mask(unicodedata.normalize(form, f"옛 {name}{particle} 보라"))
    assert masked == f"옛 {MASK}{particle} 보라"
    assert mask.count(masked) == 0


@pytest.mark.parametrize(
    ("name", "spelt"),
    [
        *(("Flowers|Birds", spelt) for spelt in ("Flowers|Birds", "flowers and birds", "bird / flower", "flower-bird")),
        ("Birds, Flowers, and Insects", "birds, flowers & insects"),
        ("St. George", "St. George"),
        ("St. George", "St George"),
        ("Scholar's desk", "scholar’s desks"),
        ("Landscape (ink)", "landscapes"),
        ("Landscape (ink)", "landscape (ink)"),
        ("산수(山水)", "산수"),
        ("산수（山水）", "山水"),
        ("화훼·초충", "화훼와 초충"),
        ("1700–1849", "1700-1849"),
        ("Vanitas?", "vanitas"),
        ("A+", "A+"),
    ],
)
def test_a_name_with_punctuation_is_masked_as_captions_spell_it(name, spelt):
    assert Masker([name])(f"With a flower in ink: {spelt} here") == f"With a flower in ink: {MASK} here"


@pytest.mark.parametrize(
    ("name", "text"),
    [("still life", "A still–life."), ("Café", "A cafe."), ("Flower and Bird", "flower/bird"), ("genre", "ｇｅｎｒｅ")],
)
def test_the_count_sees_what_the_masker_misses(name, text):
    masker = Masker([name])
    assert masker(text) == text
    assert masker.count(text) == 1


WORDS = st.text("bcdéİß가나山1", min_size=3, max_size=6)
PUNCTUATION = st.text(string.punctuation + " ·–’（）", max_size=3)


@given(st.tuples(PUNCTUATION, WORDS, PUNCTUATION, WORDS, PUNCTUATION).map("".join))
def test_any_class_name_is_counted_and_then_masked(name):
    masker, text = Masker([name]), f"see {name} now"
    masked = masker(text)
    assert masker.count(text) >= 1
    assert masker.count(masked) == 0
    assert re.findall(r"[^\W_]+", masked.replace(MASK, " ")) == ["see", "now"]


@given(st.text(max_size=40))
def test_without_names_nothing_is_masked(text):
    assert Masker([])(text) == unicodedata.normalize("NFC", text)


@pytest.mark.parametrize(
    ("plural", "singular"),
    [
        ("Peonies", "peony"),
        ("peaches", "peach"),
        ("magpies", "magpie"),
        ("Cranes ", "crane"),
        ("lotus", "Lotus"),
        ("grasses", "grass"),
        ("hats.", "hat"),
        ("ｈａｔ", "#hat"),
        ("소 나무", "소나무"),
    ],
)
def test_spellings_of_a_term_meet(plural, singular):
    assert normalise(plural) == normalise(singular)


def test_a_vocabulary_drops_labels_and_keeps_unknown_apart_from_empty():
    cells = ["Peonies; Landscape", "peony; crane", "", "Landscape", "peony"]
    terms = build_vocabulary("objects", cells, Terms(column="x"), ";", mask.is_name)
    assert terms.names == ["crane", "peony"]
    assert terms.known.tolist() == [True, True, False, True, True]
    assert terms.frequent([0, 4]).tolist() == [1]
    assert terms.matrix(np.array([1, 0]))[:2].tolist() == [[True, False], [True, True]]
