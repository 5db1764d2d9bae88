"""The real chapters, on collections whose truths were planted."""

import pandas as pd
import pytest

from minhwa_lib import gather_metrics
from minhwa_lib.features.checkpoints import CLIP, CLIP_B32
from minhwa_lib.publish.chapters import all_chapters

CHAPTERS = ("dataset", "fusion", "faithfulness", "confound", "findings")
LEAN = {
    "labels": {"genre": {"kind": "content"}, "era": {"kind": "style"}},
    "captions": [f"{field}_en" for field in ("summary", "composition", "keyword")],
    "inventory": {"objects": "objects"},
    "crops": None,
}
PLANTED = {
    "as the paper says": {"genre_from": "arrangement", "era_look": "museum", "captions": "informative"},
    "the opposite": {"genre_from": "inventory", "era_look": "independent", "captions": "noise"},
}


def run_chapters(manifest, run, names, **parameters):
    """Run the notebooks' cells here, which spares a kernel each."""
    for chapter in (each for each in all_chapters() if each.name in names):
        variables = {}
        for cell in (cell for cell in chapter.notebook.cells if cell.cell_type == "code"):
            exec(cell.source, variables)
            if "parameters" in cell.metadata.get("tags", []):
                variables |= {
                    "manifest": manifest,
                    "run": run,
                    "resamples": 4000,
                    "sample": 2,
                    "device": "cpu",
                    **parameters,
                }
    return pd.read_csv(run / "results" / "findings.csv", index_col="claim")["verdict"]


@pytest.fixture(scope="module")
def verdicts(make_collection, tmp_path_factory):
    manifests = {
        name: make_collection({"paintings": 240, "genres": 6, **truths}, **LEAN) for name, truths in PLANTED.items()
    }
    return {
        name: run_chapters(manifest, tmp_path_factory.mktemp("run"), CHAPTERS) for name, manifest in manifests.items()
    }


@pytest.mark.parametrize("claim", ["inventory_is_insufficient", "era_collapses"])
def test_a_verdict_follows_the_planted_truth_both_ways(verdicts, claim):
    assert [verdicts[name][claim] for name in PLANTED] == ["supported", "contradicted"]


def test_the_audit_finds_a_leak_only_where_there_is_one(verdicts, make_collection, tmp_path):
    leaky = make_collection({"paintings": 240, "genres": 6, "leak": True}, **LEAN)
    assert run_chapters(leaky, tmp_path, ("dataset", "findings"))["masks_do_not_leak"] == "contradicted"
    assert [verdicts[name]["masks_do_not_leak"] for name in PLANTED] == ["supported", "supported"]


def test_only_informative_captions_carry_the_genre(verdicts):
    assert verdicts["as the paper says"]["captions_carry_genre"] == "supported"
    assert verdicts["the opposite"]["captions_carry_genre"] != "supported"
    assert verdicts["the opposite"]["fusion_helps"] != "supported"


def test_one_seed_gives_one_metrics_file(make_collection, small, tmp_path, monkeypatch):
    monkeypatch.setattr("minhwa_lib.study.memo.Store", lambda shelf: Forgetful())
    manifest, found = make_collection(small, **LEAN), []
    for number, seed in enumerate((0, 0, 1)):
        run_chapters(manifest, tmp_path / str(number), ("transfer", "findings"), seed=seed, resamples=200)
        found.append((tmp_path / str(number) / "results" / "metrics.csv").read_text())
    assert found[0].count("\n") > 20
    assert found[0] == found[1] != found[2]


class Forgetful:
    def remember(self, key, compute):
        return compute()


def test_a_sweep_over_encoders_is_gathered_into_one_table(make_collection, small, tmp_path):
    manifest, encoders = make_collection(small, **LEAN | {"captions": None}), (CLIP, CLIP_B32)
    for number, encoder in enumerate(encoders):
        run_chapters(manifest, tmp_path / str(number), ("transfer", "findings"), encoder=encoder, resamples=200)
    table = gather_metrics(sorted(tmp_path.iterdir()))
    assert [f"hf-hub:{name}" for name in table["encoder"].unique()] == list(encoders)
    first, second = (rows["value"].tolist() for _, rows in table.groupby("run"))
    assert len(first) == len(second)
    assert first != second
