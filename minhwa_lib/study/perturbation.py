"""Three tests of an ordering of patches: delete tokens, delete them and retrain, delete pixels."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from PIL import Image

from minhwa_lib._util.progress import chunks, run_all
from minhwa_lib.analysis.faithfulness import keep_lowest, perturbation_curves
from minhwa_lib.corpus.images import Decoded
from minhwa_lib.features.extraction import unit
from minhwa_lib.features.store import Arrays
from minhwa_lib.features.views import GRID
from minhwa_lib.models.detector import normalised
from minhwa_lib.models.fusion import Concatenation, LinearHead
from minhwa_lib.models.validation import each_fold, gather
from minhwa_lib.protocols.outcomes import Name, Outcome, Predictions
from minhwa_lib.study.encoded import summarise_tokens
from minhwa_lib.study.grounding import Grounding
from minhwa_lib.study.memo import remember
from minhwa_lib.study.study import RECIPES, Study

BATCH = 32


def surrogates(study: Study, two_layer: bool = False) -> list[Concatenation]:
    """For each P1 split, a classifier of the target that reads the mean patch token."""
    return study.fitted(Concatenation if two_layer else LinearHead, {"patches": study.patch_means})


def orderings(grounding: Grounding) -> dict[str, np.ndarray]:
    """A score for every patch of every painting: the object evidence, and three controls."""
    evidence, random = grounding.evidence.aggregate, np.random.default_rng(grounding.study.seed)
    return {
        "evidence": evidence,
        "random": random.random(evidence.shape),
        "shuffled": random.permuted(evidence, axis=1),
        "patch_norm": summarise_tokens(grounding.study.tokens)["norm"],
    }


def delete_tokens(study: Study, scores: Mapping[str, np.ndarray], two_layer: bool = False) -> dict[str, Outcome]:
    """Deletion and insertion curves for each ordering, and for the surrogate's own `gradient`."""
    task, models, names = study.protocol(), surrogates(study, two_layer), [*scores, "gradient"]

    def curves(fold: int) -> dict[str, Arrays]:
        parts = [
            perturbation_curves(
                models[fold], study.tokens[rows], task.truth[rows], {n: s[rows] for n, s in scores.items()}
            )
            for rows in chunks(task.splits[fold].test, BATCH)
        ]
        return {
            name: {key: np.concatenate([part[name][key] for part in parts]) for key in parts[0][name]} for name in names
        }

    folds = each_fold(curves, len(models))
    name = Name(study.target, "P1", "", "two-layer" if two_layer else "")
    return {
        each: study.outcome(name._replace(model=each), gather(task.splits, [fold[each] for fold in folds]))
        for each in names
    }


def weighted_patch_means(study: Study, weights: np.ndarray) -> np.ndarray:
    """From sets by paintings by patches of weights, to sets by paintings by features, in one pass over the tokens."""
    shares = torch.tensor(weights / weights.sum(2, keepdims=True), dtype=torch.float32).transpose(0, 1)
    batches = chunks(np.arange(len(study)), BATCH)
    return (
        torch.cat([shares[rows] @ torch.from_numpy(study.tokens[rows]).float() for rows in batches])
        .transpose(0, 1)
        .numpy()
    )


def remove_and_retrain(grounding: Grounding, removed: float) -> dict[str, Predictions]:
    """Drop a share of every painting's patches, by evidence or at random, and train the surrogate again."""
    study, by_evidence = grounding.study, [view["aggregate"] for view in grounding.by_split]
    random = np.random.default_rng(study.seed).random(by_evidence[0].shape)
    *per_split, shared = weighted_patch_means(study, keep_lowest(np.stack([*by_evidence, random]), removed))
    inputs = {"evidence": [{"patches": means} for means in per_split], "random": [{"patches": shared}] * len(per_split)}
    variant = f"retrained without {removed:.0%}"
    return {
        name: study.cross_validate(Name(study.target, "P1", name, variant), LinearHead, inputs[name]) for name in inputs
    }


def random_head_maps(grounding: Grounding, rows: np.ndarray) -> np.ndarray:
    """The aggregate evidence of an untrained detector."""
    weights = np.random.default_rng(grounding.study.seed).normal(
        size=(grounding.study.tokens.shape[2], len(grounding.objects))
    )
    return np.stack(
        [(normalised(torch.from_numpy(grounding.study.tokens.one(row))).numpy() @ weights).max(1) for row in rows]
    )


def _blanked(image: Image.Image, kept: np.ndarray) -> Decoded:
    mask = Image.fromarray(kept.reshape(GRID, GRID)).resize(image.size, Image.Resampling.NEAREST)
    plain = image.resize((1, 1), Image.Resampling.BOX).resize(image.size)
    return Decoded(Image.composite(image, plain, mask), (0, 0, *image.size))


def delete_pixels(grounding: Grounding, model: str, sample: int, removed: Sequence[float]) -> dict[str, Outcome]:
    """Paint over the top patches of some paintings, encode them again, and ask the classifier itself.

    `true_probability` is the mean over the shares `removed`.
    """
    study, task = grounding.study, grounding.study.protocol()
    random, tested = np.random.default_rng(study.seed), np.concatenate([split.test for split in task.splits])
    rows = np.sort(random.permutation(tested)[:sample])
    scores = {"evidence": grounding.evidence.aggregate[rows], "random_heads": random_head_maps(grounding, rows)}
    scores["random"] = random.random(scores["evidence"].shape)
    masks = np.stack([[keep_lowest(each, share) for share in removed] for each in scores.values()])

    def encode(position: int) -> np.ndarray:
        image = study.preview(rows[position]).convert("RGB")
        pixels = [study.clip.prepare(_blanked(image, kept)) for kept in masks[:, :, position].reshape(-1, GRID * GRID)]
        found = [
            each["pooled"] for batch in chunks(pixels, study.runtime.batch_size) for each in study.clip.finish(batch)
        ]
        return unit(np.stack(found)).reshape(*masks.shape[:2], -1)

    def compute() -> Arrays:
        return {"image": np.stack(run_all(encode, range(len(rows))), 2)}

    images = remember(compute, study.clip, study.previews, rows, masks)["image"]
    inputs = study.inputs(model)
    sampled = {name: values[rows] for name, values in inputs.items()}
    probability, folds = np.zeros(masks.shape[:3]), np.zeros(len(rows), int)
    for fold, (split, fitted) in enumerate(zip(task.splits, study.fitted(RECIPES[model][0], inputs), strict=True)):
        folds[held := np.flatnonzero(np.isin(rows, split.test))] = fold
        for case in np.ndindex(masks.shape[:2]) if len(held) else ():
            found = fitted.predict(sampled | {"image": images[case]}, held)["probabilities"]
            probability[case][held] = found[np.arange(len(held)), task.truth[rows[held]]]
    return {
        name: study.outcome(
            Name(study.target, "P1", name, "pixels"), {"rows": rows, "folds": folds, "true_probability": each}
        )
        for name, each in zip(scores, probability.mean(1), strict=True)
    }
