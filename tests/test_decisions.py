"""Decisions are the user's data: they survive, they reach the next build, and they never override her catalogue."""

# ruff: noqa: F811
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from desks_here import desk, manifest, run  # noqa: F401
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from planted_desk import PLACE, WORKS, decide, judge, planted_index, records, write_catalogue, write_manifest

from minhwa_lib import InputError, Study, load_corpus
from minhwa_lib.corpus.decision_log import Decision, DecisionLog
from minhwa_lib.corpus.loading import DEMO
from minhwa_lib.desk import Desk
from minhwa_lib.desk.record import manifest_of
from minhwa_lib.protocols.design import Design
from minhwa_lib.report.ledger import Ledger
from minhwa_lib.study import worklists
from minhwa_lib.study.motifs import Motifs
from minhwa_lib.study.provenance import corpus_hash, proposed


def by_id(corpus):
    return pd.concat([corpus.paintings, corpus.labels, corpus.inventory], axis=1).set_index("id")


def decide_one_of_each(desk):
    decide(desk, "labels", 0)
    decide(desk, "labels", 1, "reject")
    decide(desk, "labels", 3, "other", "middle")
    decide(desk, "duplicates", 0)
    decide(desk, "duplicates", 1, "reject")
    decide(desk, "painters", 0)
    decide(desk, "frames", 0, "other", [30, 20, 200, 200])
    for work, verdict in (("w0", "confirmed"), ("w1", "confirmed"), ("w4", "rejected")):
        judge(desk, work, verdict)


def test_the_next_reading_follows_every_kind_of_decision(desk, manifest):
    decide_one_of_each(desk)
    corpus = load_corpus(manifest)
    works = by_id(corpus)
    assert (works["genre"]["w5"], works["era"]["w6"], works["era"]["w9"]) == ("flowers", "late", "middle")
    assert works["group"]["w10"] == works["group"]["w11"] != works["group"]["w12"] == ""
    assert works["artist"]["w2"] == "Kim Hong-do"
    assert works["picture"]["w15"].box == (30, 20, 200, 200)
    assert works["objects"][["w0", "w1", "w4"]].tolist() == ["", "pine; rock; tiger", "pine; rock"]
    assert not len(corpus.crops)
    assert corpus.catalogue["genre"][5] == "animals"
    assert corpus.answered_labels() == {(5, "genre"), (6, "era"), (9, "era")}
    pairs = pd.DataFrame({"first": [10, 13], "second": [11, 12]})
    assert corpus.decisions.without_distinct(pairs, corpus.paintings["id"]).to_numpy().tolist() == [[10, 11]]


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(order=st.permutations(range(WORKS)), renumber=st.booleans())
def test_decisions_follow_their_scans_through_sorting_and_renumbering(desk, manifest, order, renumber):
    def by_title():
        corpus = load_corpus(manifest)
        works = by_id(corpus).set_index("name").sort_index()
        return works.assign(group=works["group"] != "").to_dict(), len(corpus.decisions)

    write_catalogue(manifest, records())
    if not desk.about()["decisions"]:
        decide_one_of_each(desk)
    before = by_title()
    rows = [records()[row] for row in order]
    write_catalogue(manifest, [[f"w{n}" if renumber else row[0], *row[1:]] for n, row in enumerate(rows)])
    assert by_title() == before


def test_a_run_whose_ids_now_mean_other_works_is_refused(run, manifest):
    rows = records()
    rows[0][0], rows[1][0] = "w1", "w0"
    write_catalogue(manifest, rows)
    with pytest.raises(InputError, match="'w0' has become 'w1'"):
        Desk(run)


def test_decisions_outlive_the_run_a_move_and_a_renamed_or_retouched_scan(desk, manifest, run, tmp_path):
    decide_one_of_each(desk)
    moved = manifest.parent.rename(tmp_path / "elsewhere") / manifest.name
    with pytest.raises(InputError, match="no longer here"):
        Desk(run)
    shutil.rmtree(run)
    scans, rows = moved.parent / "scans", records()
    (scans / "5.jpg").rename(scans / "five.jpg")
    rows[5][1] = "scans/five.jpg"
    write_catalogue(moved, rows)
    Image.new("RGB", (320, 240)).save(scans / "1.jpg")
    Image.new("RGB", (640, 480)).save(scans / "15.jpg")
    corpus = load_corpus(moved)
    works = by_id(corpus)
    assert (works["genre"]["w5"], works["objects"]["w1"]) == ("flowers", "pine; rock; tiger")
    assert works["picture"]["w15"].box is None
    assert [note for note in corpus.notes if "'w15' is not applied, because its scan now has another size" in note]


def test_an_id_that_passes_to_another_work_does_not_take_its_decisions(desk, manifest):
    decide(desk, "labels", 0)
    rows = records()
    rows[4][0] = rows.pop(5)[0]
    write_catalogue(manifest, rows)
    corpus = load_corpus(manifest)
    assert by_id(corpus)["genre"]["w5"] == "animals"
    assert "no longer in the catalogue" in corpus.notes[0]


def test_a_cell_that_was_edited_since_wins_and_is_reported(desk, manifest):
    decide(desk, "labels", 0)
    decide(desk, "labels", 3)
    judge(desk, "w1")
    judge(desk, "w2")
    rows = records()
    rows[5][4], rows[9][5], rows[1][6], rows[2][6] = "birds", "late", "no objects", "pine; rock; Tigers"
    write_catalogue(manifest, rows)
    corpus = load_corpus(manifest)
    works = by_id(corpus)
    assert works["genre"]["w5"] == "birds"
    assert works["objects"][["w1", "w2"]].tolist() == ["no objects", "pine; rock; Tigers"]
    assert ["'w5'" in note or "'w1'" in note for note in corpus.notes] == [True, True]
    assert proposed(corpus)["era"] == 1  # typed into the catalogue, it is still the model's


def test_a_label_is_corrected_on_every_image_of_its_record(desk, manifest):
    decide(desk, "labels", 0)
    rows = records()
    rows[5][1] = f"{rows.pop()[1]}; scans/5.jpg"
    write_catalogue(manifest, rows)
    corpus = load_corpus(manifest)
    assert by_id(corpus)["genre"][["w5", "w5 (image 2)"]].tolist() == ["flowers", "flowers"]
    assert corpus.answered_labels() == {(5, "genre"), (6, "genre")}


def test_confirmed_boxes_join_crops_that_are_there(desk, manifest):
    manifest.with_name("crops.csv").write_text("work,x,y,w,h,what\nw1,42,42,80,80,tiger\n")
    crops = {"catalogue": "crops.csv", "painting": "work", "box": list("xywh"), "targets": {"objects": "what"}}
    write_manifest(manifest, crops=crops)
    for work, verdict in (("w1", "confirmed"), ("w2", "confirmed"), ("w4", "rejected")):
        judge(desk, work, verdict)
    corpus = load_corpus(manifest)
    assert corpus.crops[["painting", "box"]].to_numpy().tolist() == [["w1", (42, 42, 80, 80)], ["w2", PLACE]]
    assert corpus.crop_targets["objects"].tolist() == ["tiger", "tiger"]


def test_the_hash_changes_with_what_was_decided_and_with_nothing_else(desk, manifest, run):
    def now():
        return corpus_hash(load_corpus(manifest))

    untouched = now()
    judge(desk, "w4", "rejected")
    rejected = now()
    desk.undo()
    assert now() == untouched != rejected
    judge(Desk(run, "Jun"), "w4", "rejected")
    assert now() == rejected


def test_a_public_reading_has_no_decision_about_a_withheld_work(desk, manifest):
    before = corpus_hash(load_corpus(manifest, public=True))
    decide(desk, "labels", 2, "other", "forgery")
    decide(desk, "frames", 0, "reject")
    judge(desk, "w3", word="donor's seal")
    assert corpus_hash(load_corpus(manifest, public=True)) == before != corpus_hash(load_corpus(manifest))
    decide(desk, "labels", 0)
    assert by_id(load_corpus(manifest, public=True))["genre"]["w5"] == "flowers"


def test_a_study_for_a_release_reads_its_collection_publicly(desk, manifest):
    decide(desk, "labels", 2, "other", "forgery")
    private, public = (Study(manifest, public=each).features.listed.labels.to_numpy() for each in (False, True))
    assert "forgery" in private
    assert "forgery" not in public


def study_of(manifest):
    """Enough of a study for its motifs and lists, on the planted index. Every work seems to show every motif."""
    corpus = load_corpus(manifest)
    design = Design(corpus, np.empty((0, 2), int))
    motifs = Motifs(SimpleNamespace(design=design))
    vars(motifs).update(index=planted_index(), scores=np.ones((WORKS, len(motifs.names))))
    return SimpleNamespace(
        corpus=corpus, design=design, motifs=motifs, lacks=lambda *_, label: "", classify=lambda _, label: label
    )


def test_judgements_teach_the_next_build_without_making_any_list_exhaustive(desk, manifest):
    decide_one_of_each(desk)
    judge(desk, "w0", "rejected", "pine")
    motifs = study_of(manifest).motifs
    known = motifs.known(motifs.column("호랑이"))
    assert (known.present, known.absent) == ([0, 1], [])
    assert (known.boxes, known.rejected) == ([(0, PLACE), (1, PLACE)], [(4, PLACE)])
    assert not motifs.has_a_list[0]
    assert 0 not in motifs.known(motifs.column("rock")).absent


def test_answered_proposals_and_slight_disputes_are_not_listed(desk, manifest, monkeypatch):
    rows = records()
    rows[8][6] = "tiger"
    write_catalogue(manifest, rows)
    decide_one_of_each(desk)
    lists = worklists.Worklists(study_of(manifest))
    tigers = lists.seen_not_named().query("symbol == 'tiger'").index
    assert set(range(WORKS)) - set(tigers) == {0, 1, 4, 8}
    found = pd.DataFrame({"probability": [0.467, 0.7, 0.9], "probability of catalogued": [0.456, 0.2, 0.1]}, [4, 5, 6])
    monkeypatch.setattr(worklists, "disputed", lambda _: found)
    assert list(lists.disputed()["label"].items()) == [(6, "genre"), (5, "era")]


def test_only_the_scores_that_rest_on_a_models_proposals_say_so(desk, manifest):
    decide(desk, "labels", 0)
    decide(desk, "labels", 1, "other", "middle")
    judge(desk, "w1")
    judge(desk, "w2", drawn=True)
    ledger, corpus = Ledger.__new__(Ledger), load_corpus(manifest)
    ledger.study, ledger.provenance = SimpleNamespace(corpus=corpus), {"proposed": proposed(corpus)}
    genre, era, objects = (ledger.caveat([{"label": name, "model": "best"}]) for name in ("genre", "era", "objects"))
    assert "proposed 1 of the genre labels," in genre
    assert "proposed 1 of the keywords and boxes," in objects
    assert era == ""


def test_two_desks_at_once_lose_nothing_and_each_undoes_its_own(run, manifest):
    desks = Desk(run, "Mina"), Desk(run, "Jun")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: judge(desks[row % 2], f"w{row}"), range(WORKS)))
    assert [each.about()["decisions"] for each in desks] == [WORKS, WORKS]
    undone = [desks[0].undo()["undone"] for _ in range(WORKS // 2 + 1)]
    assert {each and each["id"] for each in undone} == {f"w{row}" for row in range(0, WORKS, 2)} | {None}
    assert {each.who for each in DecisionLog(manifest).read()} == {"Jun"}
    with closing(sqlite3.connect(desks[0].stored)) as database:
        assert database.execute("SELECT count(*) FROM decisions WHERE made LIKE '2%T%'").fetchone() == (WORKS * 3 // 2,)
        with pytest.raises(sqlite3.IntegrityError, match="only added"):
            database.execute("DELETE FROM decisions")


KILLED = """
import sys, time
from contextlib import contextmanager
from pathlib import Path
from minhwa_lib.corpus.decision_log import Decision, DecisionLog

class Stalled(DecisionLog):
    @contextmanager
    def _transaction(self, *, writing):
        with super()._transaction(writing=writing) as database:
            database.execute("PRAGMA cache_size = 1")  # so that the unfinished write reaches the file itself
            yield database
            print("writing", flush=True)
            time.sleep(60)

Stalled(Path(sys.argv[1])).add(Decision(kind="painter", choice="reject", subject="x" * 10**6), "Killed")
"""


@pytest.mark.parametrize("earlier", [0, 2])
def test_a_process_killed_in_the_middle_of_a_write_leaves_every_earlier_decision(tmp_path, earlier):
    log, decision = DecisionLog(tmp_path / "manifest.yml"), Decision(kind="painter", choice="reject")
    for _ in range(earlier):
        log.add(decision, "Mina")
    with subprocess.Popen([sys.executable, "-c", KILLED, tmp_path / "manifest.yml"], stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"writing"
        child.kill()
    assert log.path.stat().st_size > 10**5
    assert [each.who for each in log.read()] == ["Mina"] * earlier
    log.add(decision, "Jun")
    assert len(log.read()) == earlier + 1


def test_a_newer_or_damaged_file_is_refused_and_a_restored_one_is_read(desk, manifest):
    judge(desk, "w1")
    backup = desk.stored.read_bytes()
    judge(desk, "w2")
    desk.stored.write_bytes(backup)
    assert desk.about()["decisions"] == 1
    with closing(sqlite3.connect(desk.stored)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer minhwa"):
        load_corpus(manifest)
    desk.stored.write_bytes(b"notes " * 100)
    with pytest.raises(InputError, match=r"decisions\.sqlite: the file is damaged"):
        judge(desk, "w2")
    assert desk.stored.read_bytes() == b"notes " * 100


def test_the_demos_decisions_lie_beside_its_run(tmp_path):
    (run := tmp_path / "demo").mkdir()
    (run / "run.json").write_text('{"minhwa_format": 1, "parameters": {"manifest": null}}')
    assert DecisionLog(manifest_of(run)).path == tmp_path / "demo-desk" / "demo.decisions.sqlite"
    assert manifest_of(run).read_bytes() == DEMO.read_bytes()
