"""Time and peak memory of the array stages on synthetic features, at the paper's size and at ten times that."""

import tracemalloc

import numpy as np

from benchmarks.timing import timed
from minhwa_lib.models.blend import Blend
from minhwa_lib.models.fusion import Concatenation
from minhwa_lib.models.validation import cross_validate
from minhwa_lib.protocols import metrics
from minhwa_lib.protocols.bootstrap import bootstrap
from minhwa_lib.protocols.duplicates import nearest_neighbours
from minhwa_lib.protocols.splits import deal, make_protocol


def stages(size):
    random, groups = np.random.default_rng(0), np.arange(size)
    truth = random.zipf(1.5, size) % 16
    labels, sources = truth.astype(str).astype(object), random.choice(["a", "a", "b"], size).astype(object)
    widths = {"image": 512, "canvas": 768, "patches": 768, "text": 1280}
    inputs = {
        name: random.standard_normal((size, width), np.float32) + (truth[:, None] == np.arange(width))
        for name, width in widths.items()
    }
    task = make_protocol("P1", labels, sources, groups, deal(groups, [labels], 5, 0), 0)
    hot, objects = truth[:, None] == np.arange(16), random.random((size, 60)) < 1 / 60

    def one_fold(model, reads):
        return cross_validate(model, [(reads, task.truth)], task.splits[:1])

    return {
        "folds": lambda: make_protocol("P1", labels, sources, groups, deal(groups, [labels], 5, 0), 0),
        "nearest neighbours": lambda: nearest_neighbours(inputs["image"], 4),
        "concatenation, one fold": lambda: one_fold(
            Concatenation(epochs=10, patience=10), {name: inputs[name] for name in ("image", "text")}
        ),
        "best, one fold": lambda: one_fold(Blend(), inputs | {"groups": groups}),
        "bootstrap of F1": lambda: bootstrap(metrics.f1(hot, np.roll(hot, 1, 0), groups), groups),
        "bootstrap of AP": lambda: bootstrap(
            metrics.average_precision(objects, inputs["image"][:, :60], groups, True), groups
        ),
    }


def main(study):
    for size in (3_411, 34_110):
        for name, work in stages(size).items():
            tracemalloc.start()
            seconds, _ = timed(work)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            print(f"{f'{name}, {size:,} works':<44}{seconds:9.3f} s{peak / 1e6:9.0f} MB of NumPy arrays", flush=True)
