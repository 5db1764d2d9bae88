# %% [markdown]
# # 6. Faithful, but sufficient?
#
# Do the evidence maps point at what a classifier really uses, and is a list of symbols enough to name the genre?

# %% tags=["parameters"]
manifest = None  # the path of your collection's manifest; None is the demo
run = "../_build/lab"
seed = 0
device = "auto"
precision = "auto"
encoder = "hf-hub:timm/vit_base_patch16_clip_224.openai"
resamples = 10_000
public = False
sample = 60  # paintings whose pixels are deleted and encoded again

# %%
import numpy as np

from minhwa_lib import open_chapter
from minhwa_lib.report import figures
from minhwa_lib.report.wording import name
from minhwa_lib.study import perturbation, symbols
from minhwa_lib.study.best_maps import BestMaps
from minhwa_lib.study.grounding import Grounding

page = open_chapter("faithfulness", globals())
study = page.study
grounding = Grounding(study)
page.stop_if(study.obstacle("P1") or grounding.obstacle)

# %% [markdown]
# ## Take the evidence away
#
# If a map marks what matters, deleting its brightest patches should hurt a classifier sooner than deleting others
# {cite:p}`petsiuk2018`. The classifier here is a {term}`surrogate`: a logistic head on the mean patch. A deleted patch
# is replaced by the average patch of the training paintings.
#
# Three controls keep us honest: a random order, the evidence shuffled across the canvas, and the patches with the
# largest embeddings. The surrogate's own gradient is the best order that there is, and marks the limit.

# %%
ours = BestMaps(grounding)
best = ours.evidence
scores = perturbation.orderings(grounding) | {"best": best.aggregate}
curves = perturbation.delete_tokens(study, scores)
panels = {
    f"Share of patches {verb}": {model: each.values[kind] for model, each in curves.items()}
    for kind, verb in (("deletion", "deleted"), ("insertion", "inserted"))
}
table = page.scores(curves.values(), "deletion_auc", "insertion_auc", "top_tenth")
alt = "Deletion AUC: " + ", ".join(f"{name(model)} {each.pooled('deletion_auc'):.3f}" for model, each in curves.items())
page.figure(
    figures.curves(panels, "Probability of the true class"),
    "Deleting patches (a lower curve is more faithful) and inserting them (a higher one is).",
    alt,
)
page.results(table, "Areas under those curves, and the probability once the top tenth of the patches is inserted.")

# %% [markdown]
# The next table compares the orderings painting by painting, and repeats the test on a second surrogate with two
# layers. A negative difference means that the evidence hurts more than the control does.

# %%
deeper = perturbation.delete_tokens(study, {model: scores[model] for model in ("evidence", "random")}, two_layer=True)
page.scores(deeper.values(), "deletion_auc")
pairs = [(curves["evidence"], curves[control]) for control in ("random", "shuffled", "patch_norm", "gradient")]
pairs += [(deeper["evidence"], deeper["random"]), (curves["best"], curves["evidence"])]
page.results(page.differences(pairs, "deletion_auc"), "Paired differences in deletion AUC.")

# %% [markdown]
# ## Beyond the surrogate
#
# A surrogate is not the model that anyone uses, and every token has already seen the whole painting. So, on a sample,
# we paint over a fifth and then two fifths of the *pixels*, encode the damaged picture again, and ask the real
# classifier. A map from an untrained detector, with *random heads*, shows how much any blob-shaped map achieves.

# %%
deployed = "cross_attention" if study.languages else "image"
blanked = perturbation.delete_pixels(grounding, deployed, sample, removed=(0.2, 0.4))
page.scores(blanked.values(), "true_probability")
pairs = [(blanked["evidence"], blanked[control]) for control in ("random_heads", "random")]
page.results(
    page.differences(pairs, "true_probability"),
    f"The probability that the {name(deployed).lower()} model gives the true class once pixels are deleted.",
)

# %% [markdown]
# Deletion may also hurt merely because the input looks strange. *Remove and retrain* {cite:p}`hooker2019` takes half
# the patches out of every painting and trains the surrogate afresh. What is lost then was really carried by those
# patches.

# %%
retrained = perturbation.remove_and_retrain(grounding, 0.5)
page.scores(retrained.values())
page.results(
    page.differences([(retrained["evidence"], retrained["random"])]),
    "Macro-F1 after retraining: evidence removed against random patches removed.",
)

# %% [markdown]
# ## Does the evidence lie where curators looked?
#
# Each crop marks a place in its painting. Where the catalogue gives no box, we find the place by matching the crop to
# the painting. We then compare the box with a map's twenty highest patches, by {term}`IoU`, and check whether the
# single highest patch touches the object ({term}`pointing`) or, more strictly, has its centre on it.
#
# Beating a shuffled map is easy, because painters put things in the middle. A map has to beat the centre of the canvas
# too, and an object's own map has to beat the place where that object usually lies.

# %%
placed = {}
if page.has("crops"):
    boxed = ours.boxed
    given = study.corpus.crops["box"].notna().to_numpy()
    page.say(
        f"Of {len(given):,} crops, {given.sum():,} came with a box and "
        f"{(boxed.located & ~given).sum():,} more were located by matching."
    )
    if grounding.scored[boxed.objects].any():
        maps = boxed.maps() | {"best": best.maps[boxed.rows, :, boxed.objects]}
        placed = {model: boxed.agreement(model, each) for model, each in maps.items()}
        page.results(
            page.scores(placed.values(), "iou", "iou_above_0.1", "pointing", "strict_pointing"),
            "Agreement with the crops' boxes. Our recipe is supervised by the "
            "boxes of the training folds; the paper's maps never see a box.",
        )

# %%
if placed:
    CONTROLS = {
        "evidence": ["shuffled", "centre"],
        "own_object": ["shuffled", "centre", "usual_place"],
        "best": ["shuffled", "own_object"],
    }
    pairs = [(placed[model], placed[control]) for model, controls in CONTROLS.items() for control in controls]
    page.differences(pairs, "pointing")
    page.plot(page.differences(pairs, "iou"), "Paired differences in IoU.")
    picks = np.random.default_rng(seed).permutation(
        placed["best"].rows[page.showable[boxed.rows[placed["best"].rows]]]
    )[:4]
    titles = [
        f"{grounding.objects[each]}\n{name(model)}" for model in ("own_object", "best") for each in boxed.objects[picks]
    ]
    heats, boxes = np.r_[maps["own_object"][picks], maps["best"][picks]], np.tile(boxed.boxes[picks], (2, 1))[:, None]
    page.gallery(
        np.tile(boxed.rows[picks], 2),
        titles,
        "Crops drawn at random, with the paper's map above and ours below.",
        heats,
        boxes=boxes,
    )

# %% [markdown]
# ## Is a list of symbols enough?
#
# Faithful maps do not show that symbols *decide* the genre. Here a classifier gets only the catalogue's
# {term}`inventory`, and no picture. It is a generous test, as a curator's list is better than a detector's. We try the
# paper's short vocabulary, and then every term, in case the short one is what holds it back.

# %%
full, shortfall = study.classify(deployed), None
if page.has("inventory") and study.listed_vocabularies:
    lists = [
        symbols.from_inventory(study, vocabulary, every)
        for vocabulary in study.listed_vocabularies
        for every in (False, True)
    ]
    same_works = full.where(np.isin(full.rows, lists[0].rows)).called(variant="listed works")
    page.plot(
        page.scores([*lists, same_works, same_works.majority(), same_works.chance()]),
        "Genre from the inventory alone, on the works that have one.",
    )
    page.results(page.differences((each, full) for each in lists), "The inventory against the full model.")
    shortfall = max((each.minus(full) for each in lists), key=lambda gap: gap.value)

# %% tags=["answer"]
harm = curves["evidence"].minus(curves["random"], "deletion_auc")
page.answer(
    "Deleting the evidence hurts the surrogate "
    f"{harm.words('less than', 'more than', 'about as much as')} deleting at random ({harm} deletion AUC).",
    f"The best list of symbols {shortfall.words()} the full model at naming {study.target} ({shortfall} macro-F1)."
    if shortfall
    else "The catalogue has no lists of symbols to test.",
)
