"""Motif search against answers that it never saw, and its speed.

python -m benchmarks.motifs MANIFEST [--answers FILE] [--rows even|odd] [--learn] [--speed]

The answers have the columns `id` and `motif`, and may have `x`, `y`, `width` and `height`. Without them, the
manifest's own `objects` keywords and boxes are the answers.
"""

import argparse
import resource
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import timed
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.siglip import SIGLIP, Siglip
from minhwa_lib.motifs import Known, MotifIndex, ask, find, learn, places

BOX = ["x", "y", "width", "height"]
FOLDS = 5
PAPER_GRID = 14, 14
ABSENT = "airplane laptop giraffe penguin bicycle pizza telephone robot zebra skateboard submarine kangaroo"


def own_answers(corpus):
    keywords = corpus.inventory["objects"].str.split("; ").explode()
    boxes = pd.DataFrame(list(corpus.crops["box"]), columns=BOX)
    boxes = boxes.assign(row=corpus.crop_rows, motif=corpus.crop_targets["objects"].str.split("; ")).explode("motif")
    return pd.concat([pd.DataFrame({"row": keywords.index, "motif": keywords.to_numpy()}), boxes])


def read_answers(corpus, file):
    answers = pd.read_csv(file, dtype={"id": str})
    answers["row"] = pd.Index(corpus.paintings["id"]).get_indexer(answers["id"])
    if "x" in answers:  # as boxes are not exhaustive, a motif needs five works
        return answers[answers.groupby("motif")["row"].transform("nunique") >= 5]
    return answers.reindex(columns=["row", "motif", *BOX])


def average_precision(right, wanted):
    return (right.cumsum() / np.arange(1, len(right) + 1))[right].sum() / wanted


def judge(hits, row, boxes):
    """Whether the hit's centre is in a box, and for how many boxes the paper's top patch overlaps one."""
    x, y, width, height = hits.box(row)
    centre = np.array([x + width / 2, y + height / 2])
    points = ((boxes[:, :2] <= centre) & (centre <= boxes[:, :2] + boxes[:, 2:])).all(1).any()
    top = places.on_grid(hits.map(row)[..., None], PAPER_GRID).argmax()
    overlaps = any(places.coverage(box, hits.index.frames[row], PAPER_GRID)[top] > 1e-6 for box in boxes)
    return {"points": points, "boxes": len(boxes), "overlapping": overlaps * len(boxes)}


def results_of(index, query, truth, rows, learning):
    """One row per work, from a query that was told nothing of that work."""
    boxes = {row: group[BOX].to_numpy() for row, group in truth.dropna(subset="x").groupby("row")}
    present = set(truth["row"])
    known = Known(present, set(rows) - present, [(row, tuple(box)) for row, each in boxes.items() for box in each])
    for held in [rows[fold::FOLDS] for fold in range(FOLDS)] if learning else [rows]:
        hits = find(index, learn(index, known.among(set(rows) - set(held)), query) if learning else query)
        for row in held:
            judged = judge(hits, row, boxes[row]) if row in boxes else {"points": False, "boxes": 0, "overlapping": 0}
            yield {"score": hits.scores[row], "likely": hits.likely[row], "present": row in present, **judged}


def accuracy(index, encoder, answers, rows, learning):
    tables = []
    for motif, truth in answers[answers["row"].isin(rows)].groupby("motif"):
        found = pd.DataFrame(results_of(index, ask(index, encoder, motif), truth, rows, learning))
        tables.append(found.sort_values("score", ascending=False))
    every = pd.concat(tables).sort_values("score", ascending=False)
    recalled = every["present"].cumsum() / every["present"].sum()
    figures = {
        "presence": np.mean([average_precision(each["present"].to_numpy(), each["present"].sum()) for each in tables]),
        "likely_precision": every["present"][every["likely"]].mean(),
        "likely_recall": every["likely"][every["present"]].mean(),
        "precision_at_recall_0.8": every["present"][: recalled.searchsorted(0.8) + 1].mean(),
    }
    if every["boxes"].any():
        figures["pointing"] = every["points"][every["boxes"] > 0].mean()
        figures["patch_pointing"] = every["overlapping"].sum() / every["boxes"].sum()
        if every["boxes"][every["present"]].all():
            placed = [average_precision(each["points"].to_numpy(), each["present"].sum()) for each in tables]
            figures["placed"] = np.mean(placed)
    return ", ".join(f"{name} {value:.3f}" for name, value in figures.items())


def repeated(index, works, folder):
    """A stored index of many works, made by repeating a small one."""
    rows = np.resize(np.arange(len(index)), works)
    MotifIndex(index.space, index.frames[rows], index.shapes[rows], index.codes[:0]).save(folder)
    with (folder / "codes.npy").open("wb") as file:
        shape = int(index.shapes[rows].prod(1).sum()), index.space.width
        np.lib.format.write_array_header_1_0(file, {"descr": "|i1", "fortran_order": False, "shape": shape})
        file.writelines(index.codes_of(row) for row in rows)
    return MotifIndex.load(folder)


def speed(index, encoder, works):
    words = iter(np.random.default_rng().integers(10**9, size=9))  # never seen, so that each is encoded
    with tempfile.TemporaryDirectory() as folder:
        large = repeated(index, works, Path(folder))
        query_time, hits = timed(lambda: find(large, ask(large, encoder, f"tiger {next(words)}")), 5)
        table_time, _ = timed(lambda: hits.table(10), 3)
        known = Known(range(0, works, 7), range(1, works, 7), [(row, hits.box(row)) for row in range(0, 2100, 7)])
        learning_time, _ = timed(lambda: learn(large, known, hits.query), 3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"query {query_time + table_time:.2f} s, learning {learning_time:.2f} s, peak memory {peak:.1f} GB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("manifest", nargs="?")
    parser.add_argument("--answers")
    parser.add_argument("--rows", choices=["even", "odd"], help="score only half of the works")
    parser.add_argument("--learn", action="store_true", help="also score, out of fold, with the answers known")
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    corpus, siglip = load_corpus(arguments.manifest), Siglip.named(SIGLIP, Runtime.choose("cpu"))
    seconds, built = timed(lambda: MotifIndex.build(corpus.pictures, siglip))
    sizes = np.diff(built.starts) * built.space.width
    print(f"{len(built)} works indexed in {seconds:.0f} s; the median work takes {np.median(sizes):,.0f} bytes")
    if arguments.speed:
        for size in (3411, 34110):
            print(f"{size:,} works: {speed(built, siglip, size)}")
    else:
        given = read_answers(corpus, arguments.answers) if arguments.answers else own_answers(corpus)
        scored = np.arange(len(built))[{None: np.s_[:], "even": np.s_[::2], "odd": np.s_[1::2]}[arguments.rows]]
        print("by name:", accuracy(built, siglip, given, scored, False))
        if arguments.learn:
            print("learnt:", accuracy(built, siglip, given, scored, True))
        marked = {word: find(built, ask(built, siglip, word)).likely.sum() for word in ABSENT.split()}
        print("absent words with a likely hit:", {word: int(count) for word, count in marked.items() if count})
