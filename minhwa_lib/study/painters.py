"""Each method's grouping of a collection's works by painter."""

from collections.abc import Callable, Collection
from functools import cached_property

import numpy as np
import pandas as pd

from minhwa_lib._util.errors import InputError, UnsupportedError, suggest
from minhwa_lib._util.resources import DATA
from minhwa_lib.features.clip import CLIP_B32, ClipLayers
from minhwa_lib.features.descriptors import BLOCKS, Descriptors
from minhwa_lib.features.extraction import Features, extract
from minhwa_lib.features.store import Arrays, cached
from minhwa_lib.models import clustering
from minhwa_lib.protocols.attribution import Attribution
from minhwa_lib.protocols.clusterings import Clusterings, commonest
from minhwa_lib.protocols.outcomes import Name
from minhwa_lib.study.study import Study

PAPER_BLOCKS = (*BLOCKS, "clip")
BEST_BLOCKS = ("middle_layers", "clip", "image")


class Painters:
    """Clusterings of the works whose painters have enough of them.

    Parameters
    ----------
    study
        It needs two painters with twenty works each.
    only, variant
        Some of the painters, and what to file their results under.

    Examples
    --------
    >>> Painters(study).best(seeds=2).values["clusters"].shape[0]
    2
    """

    paper_blocks = PAPER_BLOCKS

    def __init__(self, study: Study, only: Collection[str] = (), variant: str = "") -> None:
        study.require("painters")
        self.study, self._variant = study, variant
        self.works = Attribution(study.design, only)

    def later_half(self) -> "Painters":
        """The painters in the second half of the alphabetical order, to be clustered by themselves."""
        later = self.works.names[len(self.works.names) // 2 :]
        if len(later) < 2:
            raise UnsupportedError("With only two painters, there is no later half to group by itself.")
        return Painters(self.study, later, "later half of the painters")

    @cached_property
    def blocks(self) -> Arrays:
        """Every block of features, with one row per work."""
        features, rows = self.study.features, self.works.rows
        pictures = list(features.corpus.paintings["picture"][rows])
        encoder = ClipLayers.named(CLIP_B32, features.encoders.runtime)
        extract([(Descriptors(), pictures), (encoder, pictures)])
        layers = Features(encoder, pictures, "layer_mean")
        middle = [layers.one(row)[clustering.MIDDLE_LAYERS].ravel() for row in range(len(rows))]
        return {name: Features(Descriptors(), pictures, name)[:] for name in BLOCKS} | {
            "clip": Features(encoder, pictures, "pooled")[:].astype(np.float32),
            "middle_layers": np.stack(middle, dtype=np.float32),
            "image": features.image[rows],
        }

    @cached_property
    def _manner(self) -> np.ndarray:
        return cached(clustering.manner, *(self.blocks[name] for name in BEST_BLOCKS))["manner"]

    def _run(self, model: str, method: Callable[..., Arrays], seeds: int, *arguments: object) -> Clusterings:
        if seeds < 2:
            raise InputError(f"a spread needs two or more seeds, not {seeds}")
        first = self.study.design.seed
        values = cached(clustering.each_seed, method, range(first, first + seeds), *arguments)
        return Clusterings(Name("artist", "P1", model, self._variant), self.works.truth, values)

    def paper(self, seeds: int, block: str = "") -> Clusterings:
        """The paper's method, on all its blocks or on one."""
        if block and block not in PAPER_BLOCKS:
            raise InputError(f"no block {block!r}; {suggest(block, PAPER_BLOCKS)}")
        features = clustering.z_scores(*(self.blocks[name] for name in ([block] if block else PAPER_BLOCKS)))
        return self._run(block or "paper", clustering.cluster_map, seeds, features, len(self.works.names))

    def best(self, seeds: int) -> Clusterings:
        return self._run("best", clustering.cluster_graph, seeds, self._manner, len(self.works.names))

    def probe(self, seeds: int) -> Clusterings:
        """Out-of-fold guesses of a linear model that reads what `best` reads, and is taught the painters."""
        features = np.hstack([self.blocks[name] for name in BEST_BLOCKS])
        return self._run("probe", clustering.probe, seeds, features, self.works.truth)

    @cached_property
    def descriptions(self) -> pd.DataFrame:
        """For each work, the `description` in the bank that CLIP finds nearest, and that one's `subject`."""
        bank = pd.read_csv(DATA / "descriptions.csv")
        embedded = self.study.features.encoders.image.text(list(bank["description"]))
        return bank.iloc[(self.blocks["image"] @ embedded.T).argmax(1)].reset_index(drop=True)

    def rivals(self) -> dict[str, np.ndarray]:
        """What clusters might follow: the painter, each other label, and the museum. CLIP can supply the subject."""
        design, rows = self.study.design, self.works.rows
        painter = design.labels("artist")[rows]
        columns = {name: design.labels(name)[rows] for name in design.corpus.labels} | {"museum": design.sources[rows]}
        found = {name: each for name, each in columns.items() if len(set(each) - {""}) > 1 and (each != painter).any()}
        kinds = [label.kind for name, label in design.corpus.manifest.labels.items() if name in found]
        if "content" not in kinds:
            found["subject (model-labelled)"] = self.descriptions["subject"].to_numpy()
        return found | {"painter": painter}

    def placed(self, found: Clusterings) -> pd.DataFrame:
        """Each work under the first seed: its `cluster`, that one's commonest painter (`leader`), and a place on a map.

        A method that draws no map is given one of its features, for display only.
        """
        values = found.values
        if "points" not in values:
            values = values | cached(clustering.each_seed, clustering.draw_map, [self.study.design.seed], self._manner)
        clusters, (x, y) = values["clusters"][0], values["points"][0].T
        names, truth = np.array(self.works.names), self.works.truth
        return self.descriptions.assign(
            row=self.works.rows,
            painter=names[truth],
            cluster=clusters + 1,
            leader=names[commonest(truth, clusters)],
            distance=values["distance"][0],
            x=x,
            y=y,
        )
