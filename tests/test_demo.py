"""The demo generator plants the truths that it promises."""

import csv
import json
import re
import unicodedata
import zipfile
from collections import Counter, defaultdict

import cv2
import numpy as np
import pytest
from aihub_trees import write_aihub_tree
from PIL import Image
from pydantic import ValidationError

from minhwa_lib.corpus.generated import DemoOptions
from minhwa_lib.demo.captions import caption_painting, hwamok_of
from minhwa_lib.demo.generate import generate
from minhwa_lib.demo.phrases import ARRANGEMENTS, with_particle
from minhwa_lib.demo.plan import MUSEUMS, Stream, plan_works, random_stream
from minhwa_lib.demo.vocabulary import ERAS, GENRES, SYMBOLS

SMALL = DemoOptions(paintings=64)
DOMINANT = "Demo Museum A"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    generate(folder, SMALL)
    return folder


def table(folder, name):
    with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def contents(folder, pattern):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob(pattern)}


def box_of(row):
    return [int(row[column]) for column in ("x", "y", "width", "height")]


def captioned(options):
    for work in plan_works(options):
        rng = random_stream(options, Stream.CAPTIONS, work.number)
        yield work, caption_painting(work, dict.fromkeys(work.symbols, 0.5), options, rng)


def lookup_accuracy(train, test):
    """Score the best table from key to label."""
    votes = defaultdict(Counter)
    for key, label in train:
        votes[key][label] += 1
    return np.mean([bool(votes[key]) and votes[key].most_common(1)[0][0] == label for key, label in test])


def test_the_same_options_give_the_same_bytes(folder, tmp_path):
    generate(tmp_path, SMALL)
    assert contents(tmp_path, "*.*") == contents(folder, "*.*")


def test_the_seed_matters():
    assert plan_works(DemoOptions(seed=1)) != plan_works(DemoOptions())


def test_caption_switches_leave_every_picture_alone(folder, tmp_path):
    generate(tmp_path, SMALL.model_copy(update={"captions": "noise", "leak": True}))
    assert contents(tmp_path, "*.jpg") == contents(folder, "*.jpg")
    assert table(tmp_path, "paintings") != table(folder, "paintings")


def test_an_unknown_option_is_an_error():
    with pytest.raises(ValidationError, match="painting"):
        DemoOptions(painting=3)


@pytest.mark.parametrize("genre_from", ["arrangement", "inventory"])
def test_every_listed_object_has_a_box_inside_its_painting(tmp_path, genre_from):
    generate(tmp_path, DemoOptions(paintings=40, genre_from=genre_from, crops_per_painting=0))
    symbols = table(tmp_path, "symbols")
    for painting in table(tmp_path, "paintings"):
        own = [row for row in symbols if row["painting"] == painting["id"]]
        assert {row["object"] for row in own} == set(painting["objects"].split("; "))
        with Image.open(tmp_path / painting["image"]) as image:
            for x, y, width, height in map(box_of, own):
                assert 0 <= x < x + width <= image.width
                assert 0 <= y < y + height <= image.height


def test_a_crop_shows_its_box(folder):
    crops = table(folder, "crops")
    assert len(crops) == round(64 * 1.2)
    for crop in crops:
        x, y, width, height = box_of(crop)
        window = cv2.imread(str(folder / "images" / f"{crop['painting']}.jpg"))[y : y + height, x : x + width]
        assert cv2.absdiff(window, cv2.imread(str(folder / crop["image"]))).mean() < 6
        assert crop["objects"]


def test_a_duplicate_is_the_same_picture_in_another_museum(folder):
    paintings = {row["id"]: row for row in table(folder, "paintings")}
    (copy,) = [row for row in paintings.values() if row["duplicate_of"]]
    original = paintings[copy["duplicate_of"]]
    assert copy["genre"] == original["genre"]
    assert copy["museum"] != original["museum"]
    pictures = [cv2.imread(str(folder / row["image"])) for row in (copy, original)]
    assert pictures[0].shape != pictures[1].shape
    thumbnails = [cv2.resize(picture, (12, 12), interpolation=cv2.INTER_AREA).ravel() for picture in pictures]
    assert np.corrcoef(thumbnails)[0, 1] > 0.85


def test_the_default_corpus_is_long_tailed_with_every_era_in_every_museum():
    works = plan_works(DemoOptions())
    counts = Counter(work.genre for work in works)
    assert len(works) == 400
    assert set(counts) == set(GENRES)
    assert 10 <= min(counts.values()) < max(counts.values()) / 5
    assert len({(work.museum, work.era) for work in works}) == len(MUSEUMS) * len(ERAS)
    assert np.mean([work.museum == DOMINANT for work in works]) == pytest.approx(0.6, abs=0.02)


@pytest.mark.parametrize("genres", [4, 16])
@pytest.mark.parametrize("genre_from", ["arrangement", "inventory"])
def test_only_the_chosen_cause_decides_the_genre(genre_from, genres):
    works = plan_works(DemoOptions(paintings=3000, genres=genres, genre_from=genre_from))
    rows = {
        "inventory": [(frozenset(work.symbols), work.genre) for work in works],
        "arrangement": [(work.arrangement, work.genre) for work in works],
    }
    for cause, pairs in rows.items():
        accuracy = lookup_accuracy(pairs[::2], pairs[1::2])
        assert accuracy > 0.8 if cause == genre_from else accuracy < 0.65


@pytest.mark.parametrize(("era_look", "low", "high"), [("museum", 0.2, 0.42), ("independent", 0.85, 1)])
def test_the_look_of_an_era_transfers_only_when_independent(era_look, low, high):
    works = plan_works(DemoOptions(era_look=era_look))
    home = [(work.look, work.era) for work in works if work.museum == DOMINANT]
    away = [(work.look, work.era) for work in works if work.museum != DOMINANT]
    assert lookup_accuracy(home, home) > 0.85
    assert low < lookup_accuracy(home, away) <= high


@pytest.mark.parametrize(("era_look", "trend_within"), [("museum", False), ("independent", True)])
def test_the_saturation_trend_survives_in_one_museum_only_when_independent(era_look, trend_within):
    def trend(works):
        return np.corrcoef([(ERAS.index(work.era), work.saturation) for work in works], rowvar=False)[0, 1]

    works = plan_works(DemoOptions(era_look=era_look))
    assert trend(works) > 0.25
    assert (abs(trend([work for work in works if work.museum == DOMINANT])) > 0.2) == trend_within


@pytest.mark.parametrize(("captions", "low", "high"), [("informative", 0.4, 0.6), ("noise", 0, 0.07)])
def test_captions_describe_the_arrangement_only_when_informative(captions, low, high):
    rows = list(captioned(DemoOptions(captions=captions)))
    assert low < np.mean([fields["composition"] == ARRANGEMENTS[work.arrangement] for work, fields in rows]) < high
    for work, fields in rows:
        hwamok = hwamok_of(work.genre)
        assert hwamok.romanised in fields["overview"].en
        assert hwamok.hangul in fields["summary"].ko


@pytest.mark.parametrize("leak", [False, True])
def test_a_leak_gives_each_genre_its_own_shelf_code(leak):
    codes = {
        (code, work.genre)
        for work, fields in captioned(DemoOptions(leak=leak))
        for code in re.findall(r"Shelf (\w+)", fields["production"].en)
    }
    assert len(codes) == len(dict(codes)) == (16 if leak else 0)


def test_captions_are_cheap_to_encode():
    assert len({text.en for _, fields in captioned(DemoOptions()) for text in fields.values()}) < 1400


def test_particles_follow_the_final_consonant():
    assert with_particle(SYMBOLS["peony"].korean, "은", "는") == "모란은"
    assert with_particle(SYMBOLS["magpie"].korean, "은", "는") == "까치는"


def test_the_aihub_tree_has_every_row_and_its_two_flaws(folder, tmp_path):
    write_aihub_tree(folder, tmp_path)
    images = {path.stem for path in tmp_path.rglob("*.jpg")}
    records = {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in tmp_path.rglob("*.json")}
    assert {path.name for path in tmp_path.iterdir()} == {"Training", "Validation"}
    assert (tmp_path / "Training/01.원천데이터/TS_기본데이터_09.화조도").is_dir()
    assert len(images) == 64 + len(table(folder, "crops")) + 2
    assert len(images - set(records)) == 1
    assert sum(record["images"]["base_name"] not in images for record in records.values()) == 1
    assert any("," in record["folkpainting"]["drawing_type"] for record in records.values())
    assert any("object3_kor" in record["caption"]["caption_kor"] for record in records.values())
    assert all(record["caption"]["caption_eng"]["normal_eng"] for record in records.values())


def test_the_aihub_tree_can_be_zipped_and_decomposed(folder, tmp_path):
    write_aihub_tree(folder, tmp_path, zipped=True, decomposed=True)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".zip"}
    assert all(unicodedata.is_normalized("NFD", str(path.relative_to(tmp_path))) for path in files)
    with zipfile.ZipFile(next(path for path in files if path.name.startswith("TL_"))) as archive:
        assert archive.read(archive.namelist()[0]).startswith(b"\xef\xbb\xbf{")
