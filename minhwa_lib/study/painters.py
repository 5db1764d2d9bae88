"""The works that can be grouped by painter, and each method's grouping of them."""

from collections.abc import Callable, Collection
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib._util.resources import DATA
from minhwa_lib.features.checkpoints import CLIP_B32, find_checkpoint
from minhwa_lib.features.descriptors import BLOCKS, Descriptors
from minhwa_lib.features.extraction import Features, extract
from minhwa_lib.features.store import Arrays
from minhwa_lib.features.views import ImageEncoder
from minhwa_lib.models.clustering import (
    MIDDLE_LAYERS,
    cluster_graph,
    cluster_map,
    draw_map,
    each_seed,
    manner,
    z_scores,
)
from minhwa_lib.protocols.clusterings import Clusterings, commonest
from minhwa_lib.protocols.needs import MIN_WORKS_PER_PAINTER
from minhwa_lib.protocols.outcomes import Name
from minhwa_lib.protocols.splits import FOLDS
from minhwa_lib.study.memo import FITTING, remember
from minhwa_lib.study.study import Study

PAPER_BLOCKS = (*BLOCKS, "clip")
BEST_BLOCKS = ("middle_layers", "clip", "image")


class Painters:
    """One picture of each distinct work by the painters who have enough of them.

    Attributes
    ----------
    rows, truth
        The works' rows in the study, and the position of each one's painter in `names`.
    unattributed, repeated, too_few
        What is left out: rows without a painter, further rows of one work, and the works of each small painter.
    """

    def __init__(self, study: Study, only: Collection[str] = (), variant: str = "") -> None:
        self.study, self._variant = study, variant
        painters = study.corpus.paintings["artist"]
        nameless = painters == ""
        named = painters[~nameless]
        again = pd.Series(study.groups[named.index]).duplicated().to_numpy()
        self.unattributed, self.repeated = np.flatnonzero(nameless), named.index[again].to_numpy()
        works = named[~again]
        counts = works.value_counts()
        self.too_few = counts[counts < MIN_WORKS_PER_PAINTER]
        enough = counts.index[counts >= MIN_WORKS_PER_PAINTER]
        self.names: list[str] = sorted((name for name in enough if not only or name in only), key=str.casefold)
        works = works[works.isin(self.names)]
        self.rows, self.truth = works.index.to_numpy(), pd.Index(self.names).get_indexer(works)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def obstacle(self) -> str | None:
        if len(self.names) > 1:
            return None
        return (
            f"The collection needs two named painters with {MIN_WORKS_PER_PAINTER} or more distinct works each, "
            "counting duplicates and the rows of one `group` once: add works by the same painters."
        )

    def later_half(self) -> "Painters":
        """The painters in the second half of the alphabetical order, to be clustered by themselves."""
        return Painters(self.study, self.names[len(self.names) // 2 :], "later half of the painters")

    @cached_property
    def blocks(self) -> Arrays:
        """Every block of features, with one row per work."""
        everything = self.study.corpus.pictures
        pictures = [everything[row] for row in self.rows]
        encoder = ImageEncoder(find_checkpoint(CLIP_B32), self.study.runtime, layers=True)
        extract([(Descriptors(), pictures), (encoder, pictures)])
        layers = Features(encoder, pictures, "layer_mean")
        return {name: Features(Descriptors(), pictures, name)[:] for name in BLOCKS} | {
            "clip": Features(encoder, pictures, "pooled")[:].astype(np.float32),
            "middle_layers": np.stack([layers.one(row)[MIDDLE_LAYERS].ravel() for row in range(len(self))], dtype="f"),
            "image": self.study.image[self.rows],
        }

    @cached_property
    def _manner(self) -> np.ndarray:
        blocks = [self.blocks[name] for name in BEST_BLOCKS]
        return remember(lambda: {"manner": manner(*blocks)}, blocks, code=FITTING)["manner"]

    def _run(self, model: str, work: Callable[[int], Arrays], seeds: int, *given: object) -> Clusterings:
        if seeds < 2:
            raise InputError(f"a spread needs two or more seeds, not {seeds}")
        chosen = list(range(self.study.seed, self.study.seed + seeds))
        values = remember(lambda: each_seed(work, chosen), model, chosen, len(self.names), *given, code=FITTING)
        return Clusterings(Name("artist", "P1", model, self._variant), self.truth, values)

    def cluster(self, model: str, seeds: int) -> Clusterings:
        """`paper`, `best`, or the paper's method on one of its blocks."""
        if model not in (known := ("paper", "best", *PAPER_BLOCKS)):
            raise InputError(f"no clustering {model!r}; {suggest(model, known)}")
        if model == "best":
            method, features = cluster_graph, self._manner
        else:
            blocks = PAPER_BLOCKS if model == "paper" else [model]
            method, features = cluster_map, z_scores(*(self.blocks[name] for name in blocks))
        return self._run(model, lambda seed: method(features, len(self.names), seed), seeds, features)

    def probe(self, seeds: int) -> Clusterings:
        """Out-of-fold guesses of a linear model that reads what `best` reads, and is taught the painters."""
        features = np.hstack([self.blocks[name] for name in BEST_BLOCKS])
        penalty = features.shape[1] / 4

        def guess(seed: int) -> Arrays:
            model = make_pipeline(StandardScaler(), RidgeClassifier(penalty, class_weight="balanced"))
            folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
            return {"clusters": cross_val_predict(model, features, self.truth, cv=folds)}

        return self._run("probe", guess, seeds, features, self.truth, penalty)

    @cached_property
    def descriptions(self) -> pd.DataFrame:
        """For each work, the `description` in the bank that CLIP finds nearest, and that one's `subject`."""
        bank = pd.read_csv(DATA / "descriptions.csv")
        embedded = self.study.text_encoders["en"](list(bank["description"]))
        return bank.iloc[(self.study.image[self.rows] @ embedded.T).argmax(1)].reset_index(drop=True)

    def rivals(self) -> dict[str, np.ndarray]:
        """What clusters might follow: the painter, each other label, and the museum. CLIP can supply the subject."""
        corpus = self.study.corpus
        painter = corpus.paintings["artist"].to_numpy()[self.rows]
        columns = {name: corpus.labels[name].to_numpy()[self.rows] for name in corpus.labels}
        columns |= {"museum": self.study.sources[self.rows]}
        found = {name: each for name, each in columns.items() if len(set(each) - {""}) > 1 and (each != painter).any()}
        if not any(section.kind == "content" and name in found for name, section in corpus.manifest.labels.items()):
            found["subject (model-labelled)"] = self.descriptions["subject"].to_numpy()
        return found | {"painter": painter}

    def placed(self, found: Clusterings) -> pd.DataFrame:
        """Each work under the first seed: its `cluster`, that one's commonest painter (`leader`), and a place on a map.

        A method that draws no map is given one of its features, for display only.
        """
        first, seed = {name: values[0] for name, values in found.values.items()}, self.study.seed
        if "points" not in first:

            def draw() -> Arrays:
                return each_seed(lambda each: {"points": draw_map(self._manner, each)}, [seed])

            first["points"] = remember(draw, self._manner, seed, code=FITTING)["points"][0]
        names = np.array(self.names)
        return self.descriptions.assign(
            row=self.rows,
            painter=names[self.truth],
            cluster=first["clusters"] + 1,
            leader=names[commonest(self.truth, first["clusters"])],
            distance=first["distance"],
            x=first["points"][:, 0],
            y=first["points"][:, 1],
        )
