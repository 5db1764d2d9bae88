"""A small collection and its run, with every finding planted, so that the desk's tests need no encoder."""

import csv
import json
from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import yaml
from PIL import Image

from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.deploy.saved import Description, IndexedWork, Saved
from minhwa_lib.features.store import nested, unit
from minhwa_lib.motifs import Motif, MotifIndex, Space, places
from minhwa_lib.motifs.asking import direction_query
from minhwa_lib.motifs.repertoire import Repertoire
from minhwa_lib.motifs.tiling import grid
from minhwa_lib.report.ledger import Ledger

WORKS, SIZE = 16, (320, 240)
WORDS = unit(np.random.default_rng(0).normal(size=(30, 128)))
PLACE = (40, 40, 80, 80)
TIGERS, CATS = (0, 1, 2, 3), (4, 5, 6, 7)
"""By its name alone, the search takes the cats for tigers too."""
HEADER = ["no", "file", "title", "painter", "genre", "era", "keywords", "open"]
MANIFEST = {
    "title": "Planted", "catalogue": "catalogue.csv", "id": "no", "image": "file", "name": "title", "artist": "painter",
    "labels": {"genre": {"kind": "content"}, "era": {"kind": "style"}}, "inventory": {"objects": "keywords"},
    "redistributable": "open",
}  # fmt: skip


def records():
    """w0 lists no keywords, w9 has no era, and w3 and w15 are withheld."""
    painters = {0: "Kim Hong-do", 1: "Kim Hong-do", 2: "Hong-do Kim"}
    return [
        [
            f"w{row}",
            f"scans/{row}.jpg",
            f"Work {row}",
            painters.get(row, "Sin Yun-bok"),
            ("animals", "flowers")[row // 8],
            "" if row == 9 else "late",
            "" if row == 0 else "pine; rock",
            "no" if row in (3, 15) else "yes",
        ]
        for row in range(WORKS)
    ]


def write_catalogue(manifest, rows):
    with manifest.with_name("catalogue.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([HEADER, *rows])


def write_manifest(manifest, **keys):
    given = {key: value for key, value in (MANIFEST | keys).items() if value is not None}
    manifest.write_text(yaml.safe_dump(given, sort_keys=False, allow_unicode=True), "utf-8")


def plant_collection(folder):
    (folder / "scans").mkdir(parents=True)
    for row in range(WORKS):
        pixels = np.random.default_rng(row).integers(256, size=(6, 8, 3), dtype=np.uint8)
        Image.fromarray(pixels).resize(SIZE, Image.Resampling.NEAREST).save(folder / "scans" / f"{row}.jpg")
    write_manifest(manifest := folder / "manifest.yml")
    write_catalogue(manifest, records())
    return manifest


@cache
def planted_index():
    frames = np.array([(0, 0, *SIZE)] * (WORKS - 1) + [(20, 10, 280, 220)], float)

    def regions(row):
        shape = grid(*frames[row, 2:])
        found = 0.5 * unit(np.random.default_rng(row).normal(size=(*shape, 128))) + WORDS[10 + row % 2]
        animal = WORDS[0] + WORDS[1] if row in TIGERS else WORDS[0] + WORDS[2] if row in CATS else 0
        return (found + places.coverage(PLACE, frames[row], shape).reshape(*shape, 1) * animal).astype(np.float32)

    sample = np.concatenate([regions(row).reshape(-1, 128)[::5] for row in range(WORKS)])
    return MotifIndex.of_regions(regions, frames, Space.fit(sample, WORDS, "made-up"))


def _write_lists(run, corpus):
    """Through the ledger's own writer, on a study that has only a corpus."""
    ledger = Ledger.__new__(Ledger)
    ledger.study, ledger._results = SimpleNamespace(corpus=corpus), run / "results"
    disputes = {"catalogued": ["animals", "late", "flowers"], "suggested": ["flowers", "early", "animals"]}
    disputes |= {"probability": 0.9, "probability of catalogued": 0.05, "label": ["genre", "era", "genre"]}
    blank = {"label": "era", "suggested": "late", "probability": 0.8, "reliability": "unvalidated"}
    lists = {
        "works": corpus.paintings[[]],
        "disputed": pd.DataFrame(disputes, [5, 6, 15]),
        "suggestions": pd.DataFrame(blank, [9]),
        "duplicates": pd.DataFrame({"pair": [1, 1, 2, 2], "matching details": 99}, [10, 11, 12, 13]),
    }
    for name, table in lists.items():
        ledger._write_for_the_desk(name, table)


def plant_run(run, manifest):
    corpus, index, folds = load_corpus(manifest), planted_index(), np.zeros(WORKS, int)
    query = direction_query(index.space, WORDS[0])
    repertoire = Repertoire(index.space, np.tile(np.r_[query.weights, query.bias], (1, 2, 1)).astype(np.float32))
    description = Description(
        **dict.fromkeys(("encoder", "patch_encoder", "multilingual_encoder"), "made-up"),
        precision="fp32",
        objects=["tiger"],
        indexed_objects=["tiger"],
        glossary=[Motif("호랑이", "虎", "tiger")],
        familiarity_threshold=0,
        works=[IndexedWork(id=work, name="", text="") for work in corpus.paintings["id"]],
    )
    arrays = {"index/objects": repertoire.scores(index, folds), "index/folds": folds, "motifs/forms": repertoire.forms}
    index.save(run / "motifs")
    Saved(description, arrays | nested("space", index.space.arrays)).write(run, "motifs")
    _write_lists(run, corpus)
    record = {"minhwa_format": 1, "parameters": {"manifest": str(manifest)}, "chapters": {}, "files": ["notes.csv"]}
    (run / "run.json").write_text(json.dumps(record))
    return run


def decide(desk, queue, position, choice="accept", value=None):
    (item,) = desk.call("queue", {"name": queue, "at": position})["items"]
    return desk.call("decide", {"name": queue, "key": item["key"], "choice": choice, "value": value})


def judge(desk, work, verdict="confirmed", word="tiger", box=PLACE, **others):
    return desk.call("judge", {"word": word, "id": work, "box": list(box), "verdict": verdict, **others})["mark"]
