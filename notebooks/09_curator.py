# %% [markdown]
# # 9. The curator's desk
#
# Which records deserve a second look?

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
classes = ""  # class names for zero-shot suggestions, such as "tiger; peony; landscape"

# %%
from minhwa_lib import open_chapter
from minhwa_lib.deploy import FinalModels
from minhwa_lib.report import counted, listed
from minhwa_lib.study import Worklists

page = open_chapter("curator", globals())
study = page.study
lists, tallies = Worklists(study), {}

# %% [markdown]
# A model is not a curator, but it is a tireless second reader. Each list below is also a spreadsheet in the run's
# `results` folder. It keeps your catalogue's own columns, and adds ours after them, so that corrections paste back.
# Nothing here changes the catalogue.
#
# To answer these questions rather than read them, run `minhwa desk` on this book's folder. The next build follows what
# you decide there, and does not ask again.
#
# ## Disputed labels
#
# For each label, every painting was classified by a model that never saw its record. Where that model finds another
# class at least twice as likely, one of the two is wrong, or the work sits on a boundary. The clearest come first.

# %%
disputed = page.worklist("disputed", lists.disputed(), "The records most in dispute.")
tallies["disputed"] = counted(len(disputed), "disputed label")
top = disputed.head(8)
titles = [f"{study.design.ids[row]}\n{each['catalogued']}\n→ {each['suggested']}?" for row, each in top.iterrows()]
page.gallery(top.index, titles, "The same records: as catalogued, and as the model would have them.")

# %% [markdown]
# ## Symbols named and symbols seen
#
# A record may name a peony that the picture lacks, because its description was copied from a formula. It may also pass
# over a bird in the corner. The motif search misses things too, small ones above all, so these are leads and not
# errors.

# %%
unseen = page.worklist(
    "named_not_seen", lists.named_not_seen(), "Named in the record, but least visible in the picture."
)
unnamed = page.worklist(
    "seen_not_named", lists.seen_not_named(), "Most visible in the picture, but not named in the record."
)
tallies["symbols"] = f"{len(unseen):,} symbols named but not seen, {len(unnamed):,} seen but not named"

# %% [markdown]
# ## Models to keep
#
# We now train our recipe once more, on every labelled work, and save it with the run for `minhwa predict` and
# `minhwa search`. Its probabilities are calibrated on the out-of-fold predictions. Its *shortlist* is cut so as to hold
# the true class at least nine times in ten, for paintings like these.
#
# A label is *validated* if it kept most of its lead over chance in other collections, and *unreliable* if it lost most.
# It is *unvalidated* if that could not be tested or told. Trust an unreliable label only inside the collections it was
# trained on.

# %%
final = FinalModels(study)
final.saved.write(page.run)
page.table(final.summary, "The saved models.")
page.say(f"The search index holds {counted(len(study.corpus), 'painting')}.")

# %% [markdown]
# ## Blank labels
#
# The saved models suggest a class for every empty cell. Mind the last column.

# %%
blanks = page.worklist("suggestions", lists.unanswered(final.suggestions()), "The most confident suggestions.")
tallies["blanks"] = f"{counted(len(blanks), 'suggestion')} for blank labels"
page.say(f"The saved models have {tallies['blanks']}.")

# %% [markdown]
# With no labels at all, a list of class names is enough for a first sorting. The encoder matches each painting to each
# name. This *zero-shot* guess is only a start (chapter 2 measures it), and its share is not a probability.

# %%
matches = page.worklist("zero_shot", lists.named_classes(classes), "The clearest matches to your class names.")

# %% [markdown]
# ## Likely duplicates
#
# These pairs show the same picture, detail for detail. They may be one work entered twice, or a work and its copy.

# %%
twins = page.worklist("duplicates", lists.duplicates(), "Likely duplicates, two rows to a pair.")
page.gallery(twins.index[:8], study.design.ids[twins.index[:8]], "The same pairs, side by side.")
tallies["duplicates"] = f"{counted(len(twins) // 2, 'pair')} of likely duplicates"
page.say(f"The collection has {tallies['duplicates']}.")

# %% [markdown]
# ## Decisions
#
# A decision gives way if its cell has been edited since, or its scan has gone. `minhwa check` names each such case.

# %%
decisions = study.corpus.decisions
page.say(f"This book follows {counted(len(decisions), 'decision')}, and sets aside {len(decisions.set_aside):,}.")

# %% tags=["answer"]
warning = f"Treat predictions of {listed(final.unreliable)} as unreliable in other collections."
page.answer(f"The desk holds {listed(tallies.values())}.", warning if final.unreliable else "")
