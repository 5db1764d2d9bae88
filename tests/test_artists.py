"""Descriptors, clusterings and the map, on small made-up inputs."""

from html.parser import HTMLParser
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats
from skimage.feature import graycomatrix, graycoprops
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.images import Picture
from minhwa_lib.features.descriptors import Descriptors, describe
from minhwa_lib.features.extraction import Features
from minhwa_lib.models import clustering
from minhwa_lib.protocols.clusterings import Clusterings, over_seeds, purity
from minhwa_lib.protocols.design import Design
from minhwa_lib.protocols.outcomes import Name
from minhwa_lib.report import painter_map
from minhwa_lib.report.painters import PainterViews, follows_what, published_tables
from minhwa_lib.study.painters import BEST_BLOCKS, PAPER_BLOCKS, Painters


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MINHWA_CACHE", str(tmp_path / "cache"))


def clusterings(truth, *clusters):
    return Clusterings(Name("artist", "P1", "paper"), np.array(truth), {"clusters": np.array(clusters)})


def study_of(names, groups=None, hidden=(), **labels):
    ids = [f"w{row}" for row in range(len(names))]
    paintings = pd.DataFrame({"id": ids, "name": "", "artist": names, "source": "", "group": ""})
    paintings["redistributable"] = ~paintings["id"].isin(hidden)
    manifest = SimpleNamespace(labels=dict.fromkeys(labels, SimpleNamespace(kind="content")))
    corpus = SimpleNamespace(paintings=paintings, labels=pd.DataFrame(labels), manifest=manifest)
    design = Design(corpus, np.reshape(groups or [], (-1, 2)).astype(int), public=True)
    features = SimpleNamespace(preview=lambda row: Image.new("RGB", (300, 900)))
    return SimpleNamespace(corpus=corpus, design=design, features=features, require=len)


def painters_of(*arguments, **options):
    """Painters whose works lie in one tight blob each, in every block."""
    painters = Painters(study_of(*arguments, **options))
    truth = painters.works.truth
    random = np.random.default_rng(0)
    painters.blocks = {
        block: 10 * np.eye(6)[truth] @ random.normal(size=(6, 8)) + random.normal(size=(len(truth), 8))
        for block in (*PAPER_BLOCKS, *BEST_BLOCKS)
    }
    painters.descriptions = pd.DataFrame({"subject": "plants", "description": ["a peony"] * len(truth)})
    return painters


def test_descriptors_of_a_half_black_half_white_picture():
    pixels = np.zeros((256, 256, 3), np.uint8)
    pixels[:, 128:] = 255
    blocks = describe(pixels)
    assert {name: len(block) for name, block in blocks.items()} == {
        "rgb": 6, "hsv": 9, "histogram": 768, "lbp": 529, "glcm": 23
    }  # fmt: skip
    assert blocks["rgb"] == pytest.approx([127.5] * 6)
    assert blocks["hsv"] == pytest.approx([0, 0, 127.5, 0, 0, 127.5, 1 / 256, 0.5, 0])
    assert np.flatnonzero(blocks["histogram"]).tolist() == [0, 255, 256, 511, 512, 767]
    assert blocks["glcm"][[0, 22]] == pytest.approx([1 - 1 / 510, 1 / 510])
    assert blocks["lbp"].reshape(23, 23)[11, 4] == pytest.approx(255)  # on flat ground, no neighbour is darker


def test_grey_level_steps_keep_the_contrast_of_the_full_matrix():
    grey = np.random.default_rng(0).integers(256, size=(64, 64), dtype=np.uint8)
    matrix = graycomatrix(np.uint8(grey / 256 * 23), [1], [0, np.pi / 2], 23)
    steps = describe(np.dstack([grey] * 3))["glcm"]
    assert steps @ np.arange(23) ** 2 == pytest.approx(graycoprops(matrix, "contrast").mean())


def test_stored_descriptors_see_only_the_subject_box(tmp_path):
    image = Image.new("RGB", (200, 100), "white")
    image.paste((200, 0, 0), (0, 0, 100, 100))
    image.save(file := tmp_path / "mounted.png")
    whole, cropped = Features(Descriptors(), [Picture(file, None), Picture(file, (0, 0, 100, 100))], "rgb")[:]
    assert cropped == pytest.approx([200, 0, 0, 0, 0, 0])
    assert whole[1] == pytest.approx(127.5, abs=1)


def test_scores_of_a_worked_example():
    truth, clusters = [0, 0, 0, 1, 1, 2], [5, 5, 9, 9, 9, 9]
    found = clusterings(truth, clusters)
    assert found.score("purity").value == pytest.approx(4 / 6)
    assert found.score("ari").value == pytest.approx(adjusted_rand_score(truth, clusters))
    assert found.by_class() == pytest.approx([2 / 3, 1, 0])
    assert purity(np.array(truth), np.arange(6)) == 1


def test_dropped_and_unlabelled_works_are_not_scored():
    found = clusterings([0, 0, 1, 1], [0, -1, 1, -1])
    assert (found.score("purity").value, found.score("coverage").value) == (1, 0.5)
    assert found.chance().values["clusters"][0, [1, 3]].tolist() == [-1, -1]
    other = clusterings([0, 1, 0, 1], [0, 0, 1, 1]).against(np.array(["a", "", "b", "b"]), "museum")
    assert (other.score("ari").value, other.score("coverage").value) == (1, 0.75)


def test_chance_has_high_purity_in_small_clusters_but_no_ari():
    chance = clusterings(np.arange(800) // 80, *[np.arange(800) // 4] * 10).chance()
    assert 0.35 < chance.score("purity").value < 0.42
    assert chance.score("ari").value == pytest.approx(0, abs=0.003)


def test_differences_are_paired_over_shared_seeds():
    random, truth = np.random.default_rng(0), np.arange(60) % 3
    ours, theirs = (clusterings(truth, *random.integers(3, size=(seeds, 60))) for seeds in (8, 5))
    test, found = stats.ttest_rel(ours.by_seed()[:5], theirs.by_seed()), ours.minus(theirs)
    assert (found.p, found.low, found.high, found.n) == pytest.approx((test.pvalue, *test.confidence_interval(), 5))
    assert ours.minus(ours).p == 1
    assert over_seeds(np.full(4, 0.5), difference=True).p == 0


def test_two_stages_keep_the_larger_half_and_still_assign_every_work():
    points, truth = make_blobs(300, centers=[(0, 0), (30, 0), (0, 30)], random_state=0)
    found = clustering.two_stage_kmeans(points, 3, 0)
    sizes, kept = np.bincount(found["fine"]), np.unique(found["fine"][found["retained"] >= 0])
    assert (len(sizes), len(kept)) == (60, 30)
    assert sizes[kept].min() >= np.delete(sizes, kept).max()
    assert adjusted_rand_score(truth, found["clusters"]) == 1


def test_the_graph_method_separates_rings():
    points, truth = make_circles(200, factor=0.3, noise=0.03, random_state=0)
    assert adjusted_rand_score(truth, clustering.cluster_graph(points, 2, 0)["clusters"]) == 1


def test_a_seed_gives_one_map_whatever_runs_beside_it():
    features = np.random.default_rng(0).normal(size=(60, 5))
    alone, together = (clustering.each_seed(clustering.cluster_map, seeds, features, 2) for seeds in ([1], [0, 1]))
    assert all(np.array_equal(alone[name][0], together[name][1]) for name in alone)
    assert not np.array_equal(*together["points"])


def test_small_painters_repeats_and_unnamed_works_are_left_out_and_named():
    names = ["b"] * 21 + ["A"] * 20 + ["C"] * 20 + [""] * 2 + ["Private"]
    painters = painters_of(names, [(0, 1), (41, 42)], hidden=["w62", "w63"])
    assert (painters.works.names, np.bincount(painters.works.truth).tolist()) == (["A", "b"], [20, 20])
    with pytest.raises(InputError, match="no later half"):
        painters.later_half()
    assert PainterViews(None, painters).participants()[1:] == [
        "We leave out 2 painters with fewer than 20 works: C (19) and 1 more.",
        "We leave out 2 records with no named painter: w61 and 1 more.",
        "We leave out 2 records of a work already counted: w1 and w42.",
    ]


@pytest.mark.parametrize("model", ["paper", "best"])
def test_planted_painters_are_found_without_reading_their_names(model):
    painters, blind = (painters_of(["A", "B", "C"] * 20) for _ in range(2))
    blind.works.truth = np.sort(blind.works.truth)
    found = getattr(painters, model)(2)
    assert found.score("ari").value == 1
    assert np.array_equal(getattr(blind, model)(3).values["clusters"][:2], found.values["clusters"])
    assert painters.placed(found).eval("painter == leader").all()
    with pytest.raises(InputError, match="two or more seeds"):
        getattr(painters, model)(1)


def test_the_probe_is_tested_on_unseen_works():
    painters = painters_of(["A", "B"] * 40)
    assert painters.probe(2).score("purity").value == 1
    painters.blocks = dict.fromkeys(BEST_BLOCKS, np.random.default_rng(0).normal(size=(80, 200)))
    assert painters.probe(2).score("purity").value < 0.7


def test_captions_supply_the_subject_only_where_the_catalogue_has_none():
    names = ["A", "B"] * 20
    assert list(painters_of(names, artist=names).rivals()) == ["subject (model-labelled)", "painter"]
    assert list(painters_of(names, genre=["x"] * 20 + ["y"] * 20).rivals()) == ["genre", "painter"]


def test_the_wording_of_what_clusters_follow():
    halves, alternate = np.repeat(["a", "b"], 20), np.tile(["a", "b"], 20)
    found = clusterings([0] * 40, *[np.arange(40) // 20] * 2)
    genre, museum, painter = map(found.against, (halves, halves, alternate), ("genre", "museum", "painter"))
    assert follows_what([painter, genre]) == "follow genre most closely"
    assert follows_what([painter, genre, museum]) == "follow genre and museum about equally"
    assert follows_what([painter]) == "do not clearly follow any label"


def test_the_papers_tables_disagree():
    assert published_tables()["RGB"].tolist() == ["82.0", "61.4"]


@pytest.fixture
def works():
    painter = '"><script>alert(1)</script>'
    table = {"row": [0, 1, 2], "painter": [painter, painter, "B"], "leader": painter, "cluster": 1}
    return pd.DataFrame(table | {"distance": [0, 2, 1], "x": [0, 1, 2], "y": 0, "description": ["hidden", "b", "c"]})


def test_the_map_escapes_text_and_hides_what_may_not_be_shown(works, monkeypatch):
    def draw():
        study, tags = study_of(list(works["painter"]), hidden=["w0"]), []
        study.corpus.paintings["name"] = ["secret", "<b>", "c"]
        markup = painter_map.painter_map({"Ours": works}, study)
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, attributes: tags.append({"tag": tag, **dict(attributes)})
        parser.feed(markup)
        return markup, pd.DataFrame(tags)

    markup, tags = draw()
    assert tags["tag"].value_counts()[["script", "circle"]].tolist() == [1, 3]
    assert tags[["data-title", "data-caption"]].dropna().to_numpy().tolist() == [["<b>", "b"], ["c", "c"]]
    assert tags["data-picture"].count() == 2
    assert "secret" not in markup
    monkeypatch.setattr(painter_map, "MAX_DOTS", 2)
    assert "A random 2 of the 3 works" in draw()[0]


def test_a_centre_is_shown_by_its_nearest_showable_work(works):
    shown = []
    page = SimpleNamespace(gallery=lambda *given: shown.append(given))
    painters = SimpleNamespace(study=study_of(list(works["painter"]), hidden=["w0"]), placed=lambda found: works)
    PainterViews(page, painters).centres(clusterings([0], [0]))
    (right, *_), (wrong, _, caption) = shown
    assert (list(right), list(wrong)) == ([], [2])
    assert "wrong" in caption
