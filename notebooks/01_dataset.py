# %% [markdown]
# # 1. The collection
#
# What is in this collection, and do its captions give the answer away?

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

# %%
from minhwa_lib import open_chapter
from minhwa_lib.report import counted, figures, listed
from minhwa_lib.study import Audit, Worklists

page = open_chapter("dataset", globals())
study = page.study
audit = Audit(study)
answers = {}

# %% [markdown]
# ## A first look
#
# Before any score, look at the paintings. Here is one from each of the largest classes of the {term}`target`, the label
# that the book tries to predict. The prose calls it genre, as the paper does.

# %%
shown = audit.sample()
page.gallery(shown.index, shown, "Paintings drawn at random, one per class where there are labels.")

# %% [markdown]
# ## Classes and sources
#
# Heritage collections are lopsided twice over. A few genres hold most of the works, and one {term}`source` holds more
# than any other. The first is why we score with {term}`macro-F1`, which gives a rare genre the weight of a common one.
# The second is why chapters 3 and 7 exist.

# %%
counts = audit.classes_by_source()
alt = "Bars of works per class: " + listed(f"{name} {size}" for name, size in counts.sum(axis=1).items())
page.figure(figures.bars(counts, "Works"), f"Works per {study.target}, coloured by source.", alt)
page.say(
    f"Classes set aside as too small to split, with under five works: {listed(study.design.protocol().set_aside)}."
)

# %% [markdown]
# A long bar in one colour is a genre that one source has nearly to itself. A model could name such a genre by
# recognising the source. The table gives each source's total.

# %%
sources = audit.main_sources().value_counts(sort=False)
page.table(sources.rename_axis("Source").reset_index(name="Works"), "Works per source.")
page.table(audit.hwamok(), "The hwamok in this collection, beside the counts in the paper's Table 1.")

# %%
holders = counted(len(set(study.design.sources) - {""}), "named source")
sizes = [counted(len(study.corpus), "painting"), counted(len(audit.class_sizes), "class", "classes"), holders]
answers["size"] = f"The collection has {listed([*sizes, counted(len(study.corpus.crops), 'crop')])}."

# %% [markdown]
# ## What is missing
#
# Gaps in a catalogue are seldom random: each institution fills in different fields. A model can learn to recognise the
# institution from the gaps alone. A work that lacks a label, a source or a caption still takes part wherever it can.

# %%
gaps = audit.gaps()
alt = f"A grid of sources by fields. The emptiest field is {gaps.mean().idxmax()}."
page.figure(figures.heat_map(gaps), "The percentage of each source's works that lack each label or field.", alt)

# %% [markdown]
# A picture can be missing too, or damaged, or a crop can be too small to read. Such records take no part in any
# chapter.

# %%
skipped = audit.skipped()
page.say(f"{counted(len(skipped), 'picture')} had to be left out.")
page.table(skipped.head(12), "Pictures left out. results/skipped.csv lists them all.")

# %% [markdown]
# ## The same work twice
#
# Merged catalogues often hold one painting under two numbers. If one copy trained a model and the other tested it, the
# score would measure memory. We take each painting's nearest neighbours by {term}`encoder`, and call a pair duplicates
# only if many small details line up geometrically. Duplicates then share a {term}`fold`.

# %%
page.say(f"We found {counted(len(study.duplicates), 'pair')} of duplicates.")
rows = Worklists(study).duplicates().index[-8:]
page.gallery(rows, study.design.ids[rows], "The pairs with the fewest matching details, side by side.")

# %% [markdown]
# ## Do the captions give the answer away?
#
# A caption that says "this work is a bird-and-flower painting" turns classification into copying. We therefore replace
# class names, in every spelling, with `[MASK]`, along with the sentences that classify a work. Everyday words stay: the
# genre "Flower" does not erase every flower.

# %%
before = counted(audit.names_stated(study.corpus.captions), "time")
after = counted(audit.names_stated(study.captions.masked), "time")
page.say(f"The captions stated a label {before}. After masking, they do {after}.")
page.table(audit.masking_examples(), "Masking at work.")

# %% [markdown]
# Removing the names may not be enough. *Where* the masks fall, or how long each field is, could still betray the genre.
# Three simple classifiers try to exploit what is left. The first two see no words at all, and should do little better
# than chance. The third sees the words, and ought to do well if the captions describe the paintings.

# %%
masks, lengths, words = audit.probes()
chance = masks.chance()
page.plot(page.scores([masks, lengths, words, chance]), f"Predicting {study.target} from what masking leaves behind.")

# %% [markdown]
# A dot to the right of the dashed line may be luck. The table takes chance away from each score: where the whole
# interval is above zero, that probe has found something.

# %%
study.require("P1", "captions")
leak = page.differences([(masks, chance)], claim="masks_do_not_leak")
others = page.differences([(lengths, chance), (words, chance)])
page.results([leak, others], "Each probe's macro-F1 over chance, on the works that have captions.")

# %%
study.require("P1", "captions")
lead = masks.minus(chance)
reading = lead.words("is above chance, so it leaks part of the label", "is below chance", "is at about chance")
answers["leak"] = (
    f"With the label names masked, a classifier that sees only where the masks fall {reading} ({lead} macro-F1)."
)

# %% [markdown]
# The last check is by eye. The words that count most for each genre should be things in the picture. A shelf mark or a
# synonym of the label would be a {term}`leak`: add it to the label's `aliases` in the manifest.

# %%
page.table(audit.top_words(), "The words that the bag-of-words classifier weighs most.")

# %% tags=["answer"]
page.answer(*answers.values())
