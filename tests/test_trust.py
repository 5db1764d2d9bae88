"""The real chapters, on collections whose truths were planted."""

import numpy as np
import pytest
from chapters_here import forget_results, run_chapters, verdicts_of

from minhwa_lib import gather_metrics
from minhwa_lib.features.clip import CLIP, CLIP_B32
from minhwa_lib.study.motifs import Motifs

pytestmark = pytest.mark.slow

CHAPTERS = ("dataset", "fusion", "faithfulness", "confound", "findings")
LEAN = {
    "labels": {"genre": {"kind": "content"}, "era": {"kind": "style"}},
    "captions": [f"{field}_en" for field in ("summary", "composition", "keyword")],
    "inventory": {"objects": "objects"},
    "crops": None,
}
UNCUT = LEAN | {"find_frames": False}  # much of a museum's planted look is in its mounts
PLANTED = {
    "as the paper says": {"genre_from": "arrangement", "era_look": "museum", "captions": "informative"},
    "the opposite": {"genre_from": "inventory", "era_look": "independent", "captions": "noise"},
}


@pytest.fixture(scope="module")
def runs(make_collection, tmp_path_factory):
    folders = {name: tmp_path_factory.mktemp("run") for name in PLANTED}
    with pytest.MonkeyPatch.context() as patch:
        # No verdict here reads the motif maps, and their regions would take most of the time.
        patch.setattr(Motifs, "on_patch_grid", lambda self, words: np.zeros((240, 14, 14, len(words))))
        for name, truths in PLANTED.items():
            run_chapters(make_collection({"paintings": 240, "genres": 6, **truths}, **UNCUT), folders[name], CHAPTERS)
    return folders


@pytest.fixture(scope="module")
def verdicts(runs):
    return {name: verdicts_of(run) for name, run in runs.items()}


@pytest.mark.parametrize("claim", ["inventory_is_insufficient", "era_collapses"])
def test_a_verdict_follows_the_planted_truth_both_ways(verdicts, claim):
    assert [verdicts[name][claim] for name in PLANTED] == ["supported", "contradicted"]


def test_the_audit_finds_a_leak_only_where_there_is_one(verdicts, make_collection, tmp_path):
    leaky = make_collection({"paintings": 240, "genres": 6, "leak": True}, **UNCUT)
    run_chapters(leaky, tmp_path, ("dataset", "findings"))
    assert verdicts_of(tmp_path)["masks_do_not_leak"] == "contradicted"
    assert [verdicts[name]["masks_do_not_leak"] for name in PLANTED] == ["supported", "supported"]


def test_only_informative_captions_carry_the_genre(runs, verdicts):
    assert verdicts["as the paper says"]["captions_carry_genre"] == "supported"
    # Both claims were tested, and "not testable" would be no evidence of anything.
    assert set(verdicts["the opposite"][["captions_carry_genre", "fusion_helps"]]) <= {"contradicted", "inconclusive"}
    informative, noise = (
        gather_metrics([run]).query("chapter == 'fusion' and model == 'text' and baseline == 'chance'").iloc[0]
        for run in runs.values()
    )
    assert informative["low"] > 0.2
    assert noise["high"] < 0.08


def test_one_seed_gives_one_metrics_file(make_collection, small, tmp_path, monkeypatch):
    manifest, found = make_collection(small, **LEAN), []
    for number, seed in enumerate((0, 0, 1)):
        forget_results(monkeypatch, tmp_path / f"cache {number}")
        run_chapters(manifest, tmp_path / str(number), ("transfer", "findings"), seed=seed, resamples=200)
        found.append((tmp_path / str(number) / "results" / "metrics.csv").read_text())
    assert found[0].count("\n") > 20
    assert found[0] == found[1] != found[2]


def test_scores_keep_the_seed_that_made_them(make_collection, small, tmp_path):
    manifest = make_collection(small, **LEAN | {"captions": None})
    run_chapters(manifest, tmp_path, ("transfer", "findings"), resamples=200)
    before = gather_metrics([tmp_path])
    run_chapters(manifest, tmp_path, ("dataset",), seed=1, resamples=200)
    assert gather_metrics([tmp_path]).equals(before)


def test_a_sweep_over_encoders_is_gathered_into_one_table(make_collection, small, tmp_path):
    manifest, encoders = make_collection(small, **LEAN | {"captions": None}), (CLIP, CLIP_B32)
    for number, encoder in enumerate(encoders):
        run_chapters(manifest, tmp_path / str(number), ("transfer", "findings"), encoder=encoder, resamples=200)
    table = gather_metrics(sorted(tmp_path.iterdir()))
    assert [f"hf-hub:{name}" for name in table["encoder"].unique()] == list(encoders)
    first, second = (rows["value"].tolist() for _, rows in table.groupby("run"))
    assert len(first) == len(second)
    assert first != second
