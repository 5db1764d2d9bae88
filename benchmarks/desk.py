"""python -m benchmarks.desk RUN ANSWERS.csv

How much twenty judgements improve motif search. A simulated cataloguer works at a scratch copy of the run's desk, and
answers from a table of `id, motif, x, y, width, height`. The measure is `placed`: average precision over the works that
she did not judge, where a hit counts only if its centre lies in a box of that motif.
"""

import argparse
import json
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from minhwa_lib.desk import Desk

JUDGEMENTS, HARD, MIN_WORKS, ALL = 20, 0.4, 5, 10_000
BOX = ["x", "y", "width", "height"]


@contextmanager
def scratch_desk(run):
    """Nothing is decided about the real collection."""
    record = json.loads((run / "run.json").read_bytes())
    manifest = Path(record["parameters"]["manifest"])
    with tempfile.TemporaryDirectory() as folder:
        collection = shutil.copytree(
            manifest.parent, Path(folder, "collection"), ignore=shutil.ignore_patterns("*.sqlite")
        )
        shutil.copytree(run / "motifs", Path(folder, "run", "motifs"))
        record["parameters"]["manifest"] = str(collection / manifest.name)
        Path(folder, "run", "run.json").write_text(json.dumps(record))
        yield Desk(Path(folder, "run"))


def points(hit, boxes):
    x, y, width, height = hit["box"]
    centre = np.array([x + width / 2, y + height / 2])
    return any((box[:2] <= centre).all() and (centre <= box[:2] + box[2:]).all() for box in boxes.get(hit["id"], []))


def placed(hits, boxes, left_out=()):
    right = np.array([points(hit, boxes) for hit in hits if hit["id"] not in left_out])
    wanted = len(set(boxes) - set(left_out))
    return (right.cumsum() / np.arange(1, len(right) + 1))[right].sum() / wanted if wanted else np.nan


def sitting(desk, motif, boxes, reranks, draws, held_out=()):
    """`placed` before and after. She judges the best hit that is left, and with `draws` moves a box that misses."""
    hits = first = desk.call("search", {"word": motif, "count": ALL})["hits"]
    judged = set()
    for _ in range(JUDGEMENTS):
        hit = next(hit for hit in hits if hit["id"] not in judged and hit["id"] not in held_out)
        mark = {"word": motif, "id": hit["id"], "box": hit["box"], "verdict": "confirmed"}
        if not points(hit, boxes):
            missed = draws and hit["id"] in boxes
            mark |= {"box": boxes[hit["id"]][0].tolist(), "drawn": True} if missed else {"verdict": "rejected"}
        desk.call("judge", mark)
        judged.add(hit["id"])
        if reranks:
            count = len(held_out) + 1
            hits = desk.call("search", {"word": motif, "count": count, "judged": False})["hits"]
    last = desk.call("search", {"word": motif, "count": ALL})["hits"]
    while desk.call("undo")["undone"]:
        pass
    left_out = {hit["id"] for hit in first} - set(held_out) if held_out else judged
    return placed(first, boxes, left_out), placed(last, boxes, left_out)


def report(name, pairs):
    pairs = pairs[~np.isnan(pairs[:, 0])]
    drawn = pairs[np.random.default_rng(0).integers(len(pairs), size=(2000, len(pairs)))].mean(1)
    low, high = np.quantile(drawn[:, 1] - drawn[:, 0], [0.025, 0.975])
    before, after = pairs.mean(0)
    gain = f"{after / before - 1:+.0%}; the difference lies in [{low:+.3f}, {high:+.3f}]"
    print(f"{name:<40}{len(pairs):>3} motifs, {before:.3f} to {after:.3f}, {gain}")


def main(run, answers):
    truth = {
        motif: {work: rows[BOX].to_numpy(float) for work, rows in table.groupby("id")}
        for motif, table in pd.read_csv(answers, dtype={"id": str}).groupby("motif")
    }
    with scratch_desk(run) as desk:
        start = {motif: desk.call("search", {"word": motif, "count": ALL})["hits"] for motif in truth}
        hard = [
            motif for motif, boxes in truth.items() if len(boxes) >= MIN_WORKS and placed(start[motif], boxes) < HARD
        ]
        works, started = sorted(hit["id"] for hit in start[hard[0]]), time.monotonic()
        # A ranking that picks the works to judge is then scored without its best hits. Held-out works favour neither.
        ways = {
            "re-ranked after each judgement": [(True, False)],
            "the same, moving the boxes that miss": [(True, True)],
            "the first twenty hits": [(False, False)],
            "re-ranked, on held-out halves": [(True, False, set(works[side::2])) for side in (0, 1)],
        }
        for name, sittings in ways.items():
            pairs = [
                pd.DataFrame(sitting(desk, motif, truth[motif], *way) for way in sittings).mean() for motif in hard
            ]
            report(name, np.array(pairs))
            report("  of which, never used for tuning", np.array(pairs[1::2]))
        rounds = JUDGEMENTS * len(hard) * sum(map(len, ways.values()))
        print(f"{(time.monotonic() - started) / rounds * 1000:.0f} ms a judgement, with its search and its undo")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("answers", type=Path)
    main(**vars(parser.parse_args()))
