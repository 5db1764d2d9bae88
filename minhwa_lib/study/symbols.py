"""Genre models that are given symbols: as a list, as a list with places, or pushed into the representation."""

from collections.abc import Sequence

import numpy as np

from minhwa_lib.features.extraction import embeddings
from minhwa_lib.features.fields import mean_of_fields
from minhwa_lib.features.store import Arrays, cached
from minhwa_lib.features.views import ShuffledTiles
from minhwa_lib.models.base import Inputs
from minhwa_lib.models.estimator import logistic_on_counts, logistic_on_lists
from minhwa_lib.models.fusion import ImageOnly
from minhwa_lib.models.grounded import Mixture, ObjectPretraining
from minhwa_lib.models.validation import FoldData, cross_validate
from minhwa_lib.protocols.outcomes import Name, Predictions
from minhwa_lib.protocols.splits import Split
from minhwa_lib.study.deletion import weighted_patch_means
from minhwa_lib.study.features import summarise_tokens
from minhwa_lib.study.study import Study

MAX_TERMS = 2000


def _pretrain(model: ObjectPretraining, data: FoldData, splits: Sequence[Split]) -> Arrays:
    fitted = cross_validate(model, data, splits)
    return {"encoders": np.stack([each.weights()["encoder.weight"] for each, _ in fitted])}


class Symbols:
    """Classifiers of the target that read symbols, or their arrangement.

    Parameters
    ----------
    study
        It needs a label.

    Examples
    --------
    >>> [found.name.variant for found in Symbols(study).from_inventories()]
    ['objects', 'motifs']
    """

    def __init__(self, study: Study) -> None:
        study.require("P1")
        self._study = study

    def from_inventories(self, every_term: bool = False) -> list[Predictions]:
        """A logistic model on each of the catalogue's lists alone. Works without a list take no part."""
        self._study.require("inventory")
        return [self._from_inventory(name, every_term) for name in self._study.design.telling_inventories]

    def _from_inventory(self, vocabulary: str, every_term: bool) -> Predictions:
        study = self._study
        terms = study.design.inventory(vocabulary)
        inputs: list[Inputs] = []
        for split in study.design.protocol().splits:
            common = terms.frequent(np.r_[split.train, split.validation], MAX_TERMS if every_term else None)
            listed = np.c_[terms.matrix(common), terms.known]
            inputs.append({"list": np.where(terms.known[:, None], listed, np.float16("nan"))})
        name = Name(study.target, "P1", "inventory", f"{vocabulary}, every term" if every_term else vocabulary)
        found = study.cross_validate(name, logistic_on_lists(), inputs)
        return found.where(terms.known[found.rows])

    def from_evidence(self, with_layout: bool = False) -> Predictions:
        """A logistic model on the objects that the detector sees, and optionally on where and how large they are."""
        inputs: list[Inputs] = []
        for view in self._study.grounding.by_split:
            seen = view["probabilities"]
            from_the_centre = view["layout"] - [0.5, 0.5, 0, 0]
            places = (from_the_centre * seen[..., None]).reshape(len(seen), -1)
            inputs.append({"counts": np.c_[seen, places].astype(np.float32) if with_layout else seen})
        name = "visual_inventory_with_layout" if with_layout else "visual_inventory"
        return self._study.cross_validate(name, logistic_on_counts(), inputs)

    def from_shuffled_tiles(self) -> Predictions:
        study = self._study
        image = embeddings(ShuffledTiles(study.features.encoders.image), study.corpus.pictures)
        return study.cross_validate("shuffled_tiles", ImageOnly(), {"image": image})

    def _pretrained(self) -> np.ndarray:
        """Each split's patch encoder, after learning to name objects."""
        grounding = self._study.grounding
        bags, folds = grounding.bags, grounding.held_folds
        inputs = {"pooled": cached(summarise_tokens, grounding.examples["tokens"])["mean"]}
        data = [(inputs, bags.terms.matrix(bags.learnt[fold])) for fold in folds]
        model = self._study.fits.placed(ObjectPretraining())
        return cached(_pretrain, model, data, [bags.splits[fold] for fold in folds])["encoders"]

    def grounded_variants(self) -> dict[str, Predictions]:
        """The paper's Table 6. Each split uses its own detector, so no input has met that split's test paintings."""
        study = self._study
        features, views = study.features, study.grounding.by_split
        base = {"patches": features.patch_means, "canvas": features.canvas}
        if not study.lacks("captions"):
            base["text"] = mean_of_fields(study.captions.fields())
        guided = weighted_patch_means(features.tokens, np.stack([view["aggregate"] for view in views]) + 1e-9)
        sampled = enumerate(study.grounding.taught_patches)
        taught = np.stack([features.tokens.one(row)[patches] for row, patches in sampled])
        additions: dict[str, list[Arrays]] = {
            "mixture": [{}] * len(views),
            "evidence_expert": [{"objects": view["probabilities"]} for view in views],
            "guided_pooling": [{"patches": means} for means in guided],
            "distillation": [{"taught_tokens": taught, "taught_logits": view["taught_logits"]} for view in views],
            "pretraining": [{"pretrained": weights} for weights in self._pretrained()],
        }
        return {
            name: study.cross_validate(name, Mixture(), [base | more for more in per_split])
            for name, per_split in additions.items()
        }
