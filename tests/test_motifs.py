"""The index, queries and learning, on made-up regions in which the truth is planted."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from minhwa_lib._util.errors import InputError
from minhwa_lib.features.store import unit
from minhwa_lib.motifs import (
    Known,
    MotifIndex,
    Space,
    ask_like,
    blend,
    files,
    find,
    learn,
    load_queries,
    places,
    save_queries,
    survey,
)
from minhwa_lib.motifs.asking import direction_query
from minhwa_lib.motifs.regions import blending
from minhwa_lib.motifs.tiling import MAX_TILES, grid, scales, spans

WIDTH, WORKS = 256, 40
WORDS = unit(np.random.default_rng(0).normal(size=(30, WIDTH)))
TIGER, MAGPIE, NEVER_PAINTED = WORDS[:3]
NAMELESS = unit(np.random.default_rng(1).normal(size=WIDTH))
FRAMES = np.array([(50, 20, 6000, 480), *[(0, 0, 480, 480)] * (WORKS - 1)], float)
TIGERS = {0: [(2050, 120, 100, 100), (5550, 320, 100, 100)], 3: [(40, 300, 120, 80)], 8: [(380, 0, 100, 100)]}
NAMELESS_BOXES = {row: (20 * (row % 17), 200, 100, 100) for row in range(1, WORKS, 3)}
sides = st.integers(1, 100_000)


def regions_of(row):
    random, shape = np.random.default_rng([2, row]), grid(*FRAMES[row, 2:])
    regions = 0.5 * unit(random.normal(size=(*shape, WIDTH))) + WORDS[10 + row % 4]
    planted = [(TIGER, box) for box in TIGERS.get(row, [])]
    planted += [(NAMELESS, NAMELESS_BOXES[row])] if row in NAMELESS_BOXES else []
    for direction, box in planted:
        regions += places.coverage(box, FRAMES[row], shape).reshape(*shape, 1) * direction
    return regions.astype(np.float32)


@pytest.fixture(scope="module")
def index():
    sample = np.concatenate([regions_of(row).reshape(-1, WIDTH)[::5] for row in range(WORKS)])
    return MotifIndex.of_regions(regions_of, FRAMES, Space.fit(sample, WORDS, "made-up"))


@pytest.fixture(scope="module")
def tiger(index):
    return direction_query(index.space, TIGER)


def iou(first, second):
    first, second = np.array(first), np.array(second)
    ends = np.minimum(first[:2] + first[2:], second[:2] + second[2:])
    shared = (ends - np.maximum(first[:2], second[:2])).clip(0).prod()
    return shared / (first[2:].prod() + second[2:].prod() - shared)


def likely_rows(index, query):
    return set(np.flatnonzero(find(index, query).likely))


@given(sides, sides)
def test_tiles_cover_any_picture_within_the_cap(width, height):
    chosen = scales(width, height)
    assert 1 <= sum(map(len, chosen)) <= MAX_TILES
    for count in (count for scale in chosen for count in (scale.rows, scale.columns)):
        starts, ends = spans(count).T
        assert (starts[0], ends[-1]) == (0, 1)
        assert (starts[1:] < ends[:-1]).all()


@pytest.mark.parametrize(
    ("size", "tiles"), [((800, 600), 5), ((600, 900), 5), ((80, 80), 1), ((4000, 3000), 14), ((700, 5600), 38)]
)
def test_cost_follows_shape_and_resolution(size, tiles):
    assert sum(map(len, scales(*size))) == tiles


def test_a_handscroll_is_seen_as_finely_as_an_album_leaf():
    scroll, leaf = scales(70_000, 600)[-1], scales(750, 600)[-1]
    assert 70_000 * spans(scroll.columns)[0, 1] == pytest.approx(750 * spans(leaf.columns)[0, 1], rel=0.01)
    assert 70_000 / grid(70_000, 600)[1] == pytest.approx(750 / grid(750, 600)[1], rel=0.01)


@given(st.integers(2, 12))
def test_tiles_that_disagree_leave_no_seam(tiles):
    cells = round(14 * (0.75 * tiles + 0.25))
    shares = blending(tiles, 14, cells)
    assert np.allclose(shares.sum(1), 1)
    assert abs(np.diff(shares @ (np.arange(tiles) % 2).repeat(14))).max() < 0.35


def test_an_ordinary_work_takes_under_150_kb(index):
    assert np.prod(grid(1000, 600)) * index.space.width * index.codes.itemsize <= 150_000


def test_a_word_finds_its_works_and_every_occurrence(index, tiger):
    hits = find(index, tiger)
    assert set(np.flatnonzero(hits.likely)) == set(TIGERS)
    for row, boxes in TIGERS.items():
        found = sorted(each.box for each in hits.occurrences(row))
        assert all(iou(ours, true) > 0.6 for ours, true in zip(found, boxes, strict=True))
    table = hits.table(4)
    assert list(table["likely"]) == [True, True, True, False]
    assert iou(table.loc[3, ["x", "y", "width", "height"]].to_numpy(float), TIGERS[3][0]) > 0.6


def test_a_word_with_no_true_hits_has_none_likely(index):
    assert not likely_rows(index, direction_query(index.space, NEVER_PAINTED))


def test_a_detail_finds_its_like(index):
    assert likely_rows(index, ask_like(index, 1, NAMELESS_BOXES[1])) == set(NAMELESS_BOXES)


@pytest.mark.parametrize(
    "box", [(500, 0, 10, 10), (0, 0, 0, 10), (10, 10, -5, 5), (np.nan, 0, 5, 5), (0, 0, np.inf, 5)]
)
def test_a_box_outside_the_picture_is_refused(index, box):
    with pytest.raises(InputError, match="outside the picture"):
        ask_like(index, 1, box)


@given(st.integers(0, 99), st.integers(1, 30), st.integers(1, 30), st.floats(-8, 8), st.sampled_from([0, 1, 5]))
def test_places_lie_in_the_frame_and_come_best_first(seed, rows, columns, level, spread):
    logits = np.random.default_rng(seed).normal(level, spread, (rows, columns)).astype(np.float32)
    found = list(places.occurrences(logits, (10, 20, 300, 100), -3))
    scores = [each.score for each in found]
    assert scores == sorted(scores, reverse=True)
    assert scores[0] == pytest.approx(1 / (1 + np.exp(-float(logits.max()))))
    assert min(scores[1:], default=1) >= 0.5
    for (x, y, width, height), _ in found:
        assert 10 - 1e-6 <= x < x + width <= 310 + 1e-6
        assert 20 - 1e-6 <= y < y + height <= 120 + 1e-6


def test_a_survey_agrees_with_single_queries_and_keeps_a_scrolls_peaks(index, tiger):
    queries = [direction_query(index.space, MAGPIE), tiger]
    scores, maps = survey(index, queries, (14, 14))
    assert np.allclose(scores.T, [find(index, query).scores for query in queries], atol=1e-5)
    assert set(np.nonzero(maps[0, :, 1].reshape(14, 14) > 0)[1]) <= {4, 5, 12, 13}
    assert (maps[0, :, 1].reshape(14, 14)[[4, 10], [4, 13]] > 0).all()
    assert np.allclose(survey(index, [tiger], (24, 24)).maps[3].reshape(24, 24), find(index, tiger).map(3), atol=0.01)
    assert survey(index, [], (14, 14)).maps.shape == (WORKS, 196, 0)


def test_keywords_teach_a_motif_that_the_word_cannot_name_out_of_fold(index):
    useless = direction_query(index.space, NEVER_PAINTED)
    known = Known(set(NAMELESS_BOXES), set(range(WORKS)) - set(NAMELESS_BOXES))
    for first in (useless, None):
        hits = find(index, learn(index, known.among(range(25)), first))
        assert set(np.flatnonzero(hits.likely[25:]) + 25) == {row for row in NAMELESS_BOXES if row >= 25}
        assert iou(hits.box(28), NAMELESS_BOXES[28]) > 0.5


@pytest.mark.parametrize("word", [NEVER_PAINTED, None])
def test_one_box_is_enough_to_start(index, word):
    first = None if word is None else direction_query(index.space, word)
    hits = find(index, learn(index, Known(boxes=[(1, NAMELESS_BOXES[1])]), first))
    assert set(hits.table(len(NAMELESS_BOXES)).index) == set(NAMELESS_BOXES)


def test_rejected_hits_take_their_like_with_them(index, tiger):
    confused = direction_query(index.space, unit(TIGER + NAMELESS))
    assert likely_rows(index, confused) >= set(NAMELESS_BOXES)
    known = Known(boxes=[(3, TIGERS[3][0])], rejected=list(NAMELESS_BOXES.items())[:3])
    assert likely_rows(index, learn(index, known, confused)) == set(TIGERS)


def test_learning_from_nothing(index, tiger):
    assert learn(index, Known(boxes=[(1, (900, 900, 5, 5))]), tiger) is tiger
    with pytest.raises(InputError, match="nothing to learn"):
        learn(index, Known(absent=[2]))
    with pytest.raises(InputError, match="work -1 is not in this index"):
        learn(index, Known([-1]), tiger)


def test_a_stored_index_and_query_answer_the_same_also_for_new_works(index, tiger, tmp_path):
    index.save(tmp_path)
    save_queries({"호랑이": tiger}, tmp_path / "queries")
    stored, query = MotifIndex.load(tmp_path), load_queries(tmp_path / "queries")["호랑이"]
    assert isinstance(stored.codes, np.memmap)
    assert stored.key == index.key
    assert find(stored, query).table().equals(find(index, tiger).table())
    alone = MotifIndex.of_regions(lambda _: regions_of(3), FRAMES[3:4], Space.load(tmp_path / "space.safetensors"))
    assert np.array_equal(find(alone, query).map(0), find(index, tiger).map(3))


def test_an_index_too_large_to_stay_in_memory_answers_the_same(index, tiger, tmp_path, monkeypatch):
    expected = find(index, tiger).scores
    monkeypatch.setattr("minhwa_lib.motifs.index.MAX_RESIDENT_BYTES", 0)
    MotifIndex.of_regions(regions_of, FRAMES, index.space).save(tmp_path)
    assert np.array_equal(find(MotifIndex.load(tmp_path), tiger).scores, expected)


@given(st.sampled_from(["codes.npy", "space.safetensors", "works.safetensors"]), st.floats(0, 0.99))
def test_a_cut_file_is_named(index, name, part):
    with tempfile.TemporaryDirectory() as folder:
        replace(index, frames=FRAMES[:1], shapes=np.array([[2, 2]]), codes=index.codes[:4]).save(Path(folder))
        file = Path(folder, name)
        file.write_bytes(file.read_bytes()[: int(part * file.stat().st_size)])
        with pytest.raises(InputError, match=f"{name}: missing or damaged"):
            MotifIndex.load(Path(folder))


def test_a_later_format_is_refused(index, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(files, "FORMAT", 2)
        index.save(tmp_path)
    with pytest.raises(InputError, match="format 2"):
        MotifIndex.load(tmp_path)


def test_a_query_of_another_index_is_refused(index, tiger):
    stranger = replace(tiger, space="another")
    for use in (find, lambda index, query: survey(index, [query]), lambda _, query: blend([tiger, query])):
        with pytest.raises(InputError, match="another index"):
            use(index, stranger)


def test_a_collection_of_one_blank_picture_has_no_hits():
    blank = np.tile(WORDS[10], (24, 24, 1))
    lone = MotifIndex.of_regions(lambda _: blank, FRAMES[1:2], Space.fit(blank[0], WORDS, "made-up"))
    for query in (direction_query(lone.space, TIGER), ask_like(lone, 0, (0, 0, 9, 9))):
        table = find(lone, query).table()
        assert table.notna().all(axis=None)
        assert not table["likely"].any()
