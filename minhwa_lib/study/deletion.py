"""Three tests of an ordering of patches: delete tokens, delete them and retrain, delete pixels."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from PIL import Image

from minhwa_lib._util.progress import chunks, run_all
from minhwa_lib.analysis.box_agreement import shuffled
from minhwa_lib.analysis.faithfulness import keep_lowest, perturbation_curves
from minhwa_lib.corpus.images import Decoded
from minhwa_lib.features.encoders import ImageEncoder
from minhwa_lib.features.extraction import Features
from minhwa_lib.features.store import Arrays, cached, unit
from minhwa_lib.models.base import Model
from minhwa_lib.models.detector import normalised
from minhwa_lib.models.fusion import Concatenation
from minhwa_lib.models.validation import concatenate, each_fold, gather
from minhwa_lib.protocols.outcomes import Name, Outcome, Predictions
from minhwa_lib.study.features import summarise_tokens
from minhwa_lib.study.study import Study

BATCH = 32


def surrogates(study: Study, hidden: int = 0) -> list[Concatenation]:
    """For each P1 split, a classifier of the target that reads the mean patch token."""
    return study.fits.fitted(Concatenation(hidden=hidden), {"patches": study.features.patch_means})


def weighted_patch_means(tokens: Features, maps: np.ndarray) -> np.ndarray:
    """From sets of weight maps to sets of paintings by features, in one pass over the tokens."""
    weights = maps.reshape(len(maps), len(tokens), -1)
    shares = torch.tensor(weights / weights.sum(2, keepdims=True), dtype=torch.float32).transpose(0, 1)
    means = [shares[rows] @ torch.from_numpy(tokens[rows]).float() for rows in chunks(np.arange(len(tokens)), BATCH)]
    return torch.cat(means).transpose(0, 1).numpy()


def painted_over(image: Image.Image, kept: np.ndarray) -> Image.Image:
    """The image with its mean colour wherever the map `kept` is false."""
    mask = Image.fromarray(kept).resize(image.size, Image.Resampling.NEAREST)
    plain = image.resize((1, 1), Image.Resampling.BOX).resize(image.size)
    return Image.composite(image, plain, mask)


def _encode_painted_over(encoder: ImageEncoder, previews: Features, rows: np.ndarray, kept: np.ndarray) -> Arrays:
    """`kept` holds cases by paintings of maps, and `image` gets cases by paintings of embeddings."""

    def encode(position: int) -> np.ndarray:
        image = Image.open(io.BytesIO(previews.one(rows[position]).tobytes())).convert("RGB")
        pixels = [
            encoder.prepare(Decoded(painted_over(image, each), (0, 0, *image.size))) for each in kept[:, position]
        ]
        found = [each["pooled"] for batch in chunks(pixels, encoder.batch_size) for each in encoder.finish(batch)]
        return unit(np.stack(found))

    return {"image": np.stack(run_all(encode, range(len(rows))), 1)}


class Deletion:
    """Does a classifier of the target suffer when the patches that a map points at are taken away?

    Parameters
    ----------
    study
        It needs a label, and crops or keywords.

    Examples
    --------
    >>> deletion = Deletion(study)
    >>> curves = deletion.of_tokens(deletion.orderings())
    >>> curves["gradient"].minus(curves["random"], "deletion_auc").high < 0
    True
    """

    def __init__(self, study: Study) -> None:
        study.require("P1", "objects")
        self._study, self._task = study, study.design.protocol()

    def _random(self) -> np.random.Generator:
        return np.random.default_rng(self._study.design.seed)

    def _name(self, model: str, variant: str) -> Name:
        return Name(self._study.target, "P1", model, variant)

    def orderings(self) -> dict[str, np.ndarray]:
        """A map for every painting: the object evidence, and three controls."""
        evidence, random = self._study.grounding.evidence.aggregate, self._random()
        norms = cached(summarise_tokens, self._study.features.tokens)["norm"]
        return {
            "evidence": evidence,
            "random": random.random(evidence.shape),
            "shuffled": shuffled(evidence, random),
            "patch_norm": norms.reshape(evidence.shape),
        }

    def of_tokens(self, orderings: Mapping[str, np.ndarray], hidden: int = 0) -> dict[str, Outcome]:
        """Deletion and insertion curves for each ordering, and for the surrogate's own `gradient`."""
        study, task = self._study, self._task
        models, names = surrogates(study, hidden), [*orderings, "gradient"]

        def curves(fold: int) -> dict[str, Arrays]:
            parts = []
            for rows in chunks(task.splits[fold].test, BATCH):
                maps = {name: each[rows] for name, each in orderings.items()}
                parts.append(perturbation_curves(models[fold], study.features.tokens[rows], task.truth[rows], maps))
            return {name: concatenate([part[name] for part in parts]) for name in names}

        folds, outcomes = each_fold(curves, len(models)), {}
        for name in names:
            values = gather(task.splits, [fold[name] for fold in folds])
            outcomes[name] = study.fits.outcome(Outcome, self._name(name, "two-layer" if hidden else ""), values)
        return outcomes

    def with_retraining(self, removed: float) -> dict[str, Predictions]:
        """Drop a share of every painting's patches, by evidence or at random, and train the surrogate again."""
        study = self._study
        by_evidence = [view["aggregate"] for view in study.grounding.by_split]
        at_random = self._random().random(by_evidence[0].shape)
        kept = np.stack([keep_lowest(maps, removed) for maps in (*by_evidence, at_random)])
        *per_split, shared = ({"patches": means} for means in weighted_patch_means(study.features.tokens, kept))
        variant = f"retrained without {removed:.0%}"
        return {
            "evidence": study.cross_validate(self._name("evidence", variant), Concatenation(hidden=0), per_split),
            "random": study.cross_validate(self._name("random", variant), Concatenation(hidden=0), shared),
        }

    def _untrained_maps(self, rows: np.ndarray) -> np.ndarray:
        """The aggregate evidence of a detector with random heads."""
        features = self._study.features
        weights = self._random().normal(size=(features.tokens.shape[2], len(self._study.grounding.bags.objects)))
        scores = [normalised(torch.from_numpy(features.tokens.one(row))).numpy() @ weights for row in rows]
        return np.max(scores, -1).reshape(len(rows), *features.grid)

    def of_pixels(self, model: Model, sample: int, removed: Sequence[float]) -> dict[str, Outcome]:
        """Paint over the top patches of some paintings, encode them again, and ask the classifier itself.

        `true_probability` is the mean over the shares `removed`.
        """
        study, task, random = self._study, self._task, self._random()
        tested = np.concatenate([split.test for split in task.splits])
        rows = np.sort(random.permutation(tested)[:sample])
        evidence = study.grounding.evidence.aggregate[rows]
        maps = {
            "evidence": evidence,
            "random_heads": self._untrained_maps(rows),
            "random": random.random(evidence.shape),
        }
        kept = np.stack([keep_lowest(each, share) for each in maps.values() for share in removed])
        features = study.features
        images = cached(_encode_painted_over, features.encoders.image, features.previews, rows, kept)["image"]

        inputs = study.fits.inputs(model)
        sampled = {name: values[rows] for name, values in inputs.items()}
        probability, folds = np.zeros(kept.shape[:2]), np.zeros(len(rows), int)
        for fold, fitted in enumerate(study.fits.fitted(model, inputs)):
            held = np.flatnonzero(np.isin(rows, task.splits[fold].test))
            folds[held] = fold
            for case, image in enumerate(images if len(held) else ()):
                found = fitted.predict(sampled | {"image": image}, held)["probabilities"]
                probability[case, held] = found[np.arange(len(held)), task.truth[rows[held]]]

        outcomes = {}
        for name, shares in zip(maps, np.split(probability, len(maps)), strict=True):
            values = {"rows": rows, "folds": folds, "true_probability": shares.mean(0)}
            outcomes[name] = study.fits.outcome(Outcome, self._name(name, "pixels"), values)
        return outcomes
