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
patch_encoder = "google/siglip2-base-patch16-224"
resamples = 10_000
public = False
sample = 60  # paintings whose pixels are deleted and encoded again

# %%
import numpy as np

from minhwa_lib import open_chapter
from minhwa_lib.report import figures, listed, title
from minhwa_lib.study import BoxedObjects, Deletion, Symbols

page = open_chapter("faithfulness", globals())
study = page.study_with_objects()
answers = {}

# %% [markdown]
# ## Take the evidence away
#
# If a map marks what matters, deleting its brightest patches should hurt a classifier sooner than deleting others
# {cite:p}`petsiuk2018`. The classifier here is a {term}`surrogate`: a logistic head on the mean patch. A deleted patch
# is replaced by the average patch of the training paintings.
#
# Three controls keep us honest: a random order, the evidence shuffled across the canvas, and the patches with the
# largest embeddings. The surrogate's own gradient is the best order that there is, and marks the limit. Beside the
# paper's evidence stands ours, from the {doc}`motif search <05b_motifs>`.

# %%
deletion, bags = Deletion(study), study.grounding.bags
best = study.motifs.on_patch_grid(bags.objects)
orderings = deletion.orderings() | {"best": best[..., bags.scored].max(-1)}
curves = deletion.of_tokens(orderings)
alt = "Deletion AUC: " + listed(f"{title(name)} {each.pooled('deletion_auc'):.3f}" for name, each in curves.items())
page.figure(
    figures.curves(curves),
    "Deleting patches (a lower curve is more faithful) and inserting them (a higher one is).",
    alt,
)

# %% [markdown]
# The area under a curve (AUC) sums it up in one number. The last column asks how much the classifier recovers from the
# brightest tenth of the patches alone.

# %%
areas = page.scores(curves.values(), "deletion_auc", "insertion_auc", "top_tenth")
page.results(areas, "Areas under those curves, and the probability once the top tenth of the patches is inserted.")
harm = curves["evidence"].minus(curves["random"], "deletion_auc")
more = harm.words("less than", "more than", "about as much as")
answers["deletion"] = f"Deleting the evidence hurts the surrogate {more} deleting at random ({harm} deletion AUC)."

# %% [markdown]
# The next table compares the orderings painting by painting, and repeats the test on a second surrogate with two
# layers. A negative difference means that the evidence hurts more than the control does.

# %%
deeper = deletion.of_tokens({name: orderings[name] for name in ("evidence", "random")}, hidden=256)
areas = page.scores(deeper.values(), "deletion_auc")
controls = [(curves["evidence"], curves[control]) for control in ("random", "shuffled", "patch_norm")]
limits = [(curves["evidence"], curves["gradient"]), (curves["best"], curves["evidence"])]

# %%
differences = [
    page.differences(controls, "deletion_auc", claim="evidence_is_faithful"),
    page.differences([(deeper["evidence"], deeper["random"])], "deletion_auc", claim="faithful_to_second_surrogate"),
    page.differences(limits, "deletion_auc"),
]
page.results(differences, "Paired differences in deletion AUC.")

# %% [markdown]
# ## Beyond the surrogate
#
# A surrogate is not the model that anyone uses, and every token has already seen the whole painting. So, on a sample,
# we paint over a fifth and then two fifths of the *pixels*, encode the damaged picture again, and ask the real
# classifier. A map from an untrained detector, with *random heads*, shows how much any blob-shaped map achieves.

# %%
blanked = deletion.of_pixels(study.deployed, sample, removed=(0.2, 0.4))
probabilities = page.scores(blanked.values(), "true_probability")
pairs = [(blanked["evidence"], blanked[control]) for control in ("random_heads", "random")]
caption = (
    f"The probability that the {title(study.deployed.name).lower()} model gives the true class once pixels are deleted."
)
page.results(page.differences(pairs, "true_probability"), caption)

# %% [markdown]
# Deletion may also hurt merely because the input looks strange. *Remove and retrain* {cite:p}`hooker2019` takes half
# the patches out of every painting and trains the surrogate afresh. What is lost then was really carried by those
# patches.

# %%
retrained = deletion.with_retraining(removed=0.5)
scores = page.scores(retrained.values())
loss = page.differences([(retrained["evidence"], retrained["random"])])
page.results(loss, "Macro-F1 after retraining: evidence removed against random patches removed.")

# %% [markdown]
# ## Does the evidence lie where curators looked?
#
# Each crop marks a place in its painting. Where the catalogue gives no box, we find the place by matching the crop to
# the painting. We then compare the box with the highest tenth of a map's patches, by {term}`IoU`, and check whether the
# single highest patch touches the object ({term}`pointing`) or, more strictly, has its centre on it.
#
# Beating a shuffled map is easy, because painters put things in the middle. A map has to beat the centre of the canvas
# too, and an object's own map has to beat the place where that object usually lies.

# %%
boxed, paper = BoxedObjects(study.grounding), study.grounding.evidence
given = study.corpus.crops["box"].notna().to_numpy()
matched = boxed.located & ~given
page.say(
    f"Of {len(given):,} crops, {given.sum():,} came with a box and {matched.sum():,} more were located by matching."
)

# %% [markdown]
# Three maps take the test: the evidence for all objects together, the paper's map of the crop's own object, and ours.
# Ours is taught by the boxes of the training folds; the paper's never see a box.

# %%
study.require("crops")
maps = {"evidence": paper.aggregate[boxed.rows], "own_object": boxed.maps_in(paper.maps)}
maps |= boxed.controls() | {"best": boxed.maps_in(best)}
placed = {name: boxed.agreement(name, each) for name, each in maps.items()}
page.results(
    page.scores(placed.values(), "iou", "iou_above_0.1", "pointing", "strict_pointing"),
    "Agreement with the crops' boxes.",
)

# %% [markdown]
# Each map is then set against its controls, crop by crop. A bar to the right of the line is a map that knows more of
# the painting than its control does.

# %%
study.require("crops")
boxed.require_scored()
together = [(placed["evidence"], placed[control]) for control in ("shuffled", "centre")]
own = [(placed["own_object"], placed[control]) for control in ("shuffled", "centre", "usual_place")]
ours = [(placed["best"], placed[control]) for control in ("shuffled", "own_object")]
pointing = page.differences(together + own + ours, "pointing")
differences = [
    page.differences(together, "iou", claim="evidence_localises"),
    page.differences(own, "iou", claim="own_object_localises"),
    page.differences(ours, "iou"),
]
page.plot(differences, "Paired differences in IoU.")

# %% [markdown]
# Numbers aside, this is what such maps look like. The blue outline is the crop's box.

# %%
study.require("crops")
picks = np.tile(boxed.sample(4), 2)
names = np.repeat(["own_object", "best"], len(picks) // 2)
titles = [f"{paper.objects[boxed.objects[pick]]}\n{title(name)}" for name, pick in zip(names, picks, strict=True)]
heats = [maps[name][pick] for name, pick in zip(names, picks, strict=True)]
caption = "Crops drawn at random, with the paper's map above and ours below."
page.gallery(boxed.rows[picks], titles, caption, heats, boxes=boxed.boxes[picks, None])

# %% [markdown]
# ## Is a list of symbols enough?
#
# Faithful maps do not show that symbols *decide* the genre. Here a classifier gets only the {term}`inventory`,
# and no picture: the catalogue's keywords or, where it has none, the motifs found in chapter 5b. We try the paper's
# short vocabulary, and then every term, in case the short one is what holds it back.

# %%
symbols, full = Symbols(study), study.classify(study.deployed)
lists = symbols.from_inventories() + symbols.from_inventories(every_term=True)
same_works = full.on_the_works_of(lists[0]).called(variant="listed works")
scores = page.scores([*lists, same_works, same_works.majority(), same_works.chance()])
page.plot(scores, "Genre from the inventory alone, on the works that have one.")

# %% [markdown]
# If a list of symbols were enough, it would come level with the full model. A difference below zero is what the list
# leaves out.

# %%
study.require("inventory")
shortfalls = page.differences([(each, full) for each in lists], claim="inventory_is_insufficient")
page.results(shortfalls, "The inventory against the full model.")
least = max((each.minus(full) for each in lists), key=lambda gap: gap.value)
answers["lists"] = (
    f"The best list of symbols tried here {least.words()} the full model at naming {study.target} ({least} macro-F1)."
)

# %% tags=["answer"]
page.answer(*answers.values(), study.lacks("inventory"))
