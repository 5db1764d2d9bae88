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
resamples = 10_000
public = False
classes = ""  # class names for zero-shot suggestions, such as "tiger; peony; landscape"

# %%
import pandas as pd

from minhwa_lib import open_chapter
from minhwa_lib.analysis.calibration import tempered
from minhwa_lib.deploy.training import train_final
from minhwa_lib.report.wording import counted, listed
from minhwa_lib.study import worklists
from minhwa_lib.study.grounding import Grounding, vocabularies

page = open_chapter("curator", globals())
study = page.study
tallies = []

# %% [markdown]
# A model is not a curator, but it is a tireless second reader. Each list below is also a spreadsheet in the run's
# `results` folder. It keeps your catalogue's own columns, and adds ours after them, so that corrections paste back.
# Nothing here changes the catalogue.
#
# ## Disputed labels
#
# Every painting was classified by a model that never saw its label. Where that model strongly prefers another class,
# one of the two is wrong, or the work sits on a boundary. The records are ranked by how strongly.

# %%
if page.allows(study.obstacle("P1")):
    disputed = page.worklist("disputed", worklists.disputed(study.classify("best")), "The records most in dispute.")
    tallies.append(counted(len(disputed), "disputed label"))
    if len(top := disputed.head(8)):
        titles = [f"{study.ids[row]}\n{each['catalogued']}\n→ {each['suggested']}?" for row, each in top.iterrows()]
        page.gallery(top.index, titles, "The same records: as catalogued, and as the model would have them.")

# %% [markdown]
# ## Symbols named and symbols seen
#
# A record may name a peony that the picture lacks, because its description was copied from a formula. It may also pass
# over a bird in the corner. The detector misses things too, small ones above all, so these are leads and not errors.

# %%
grounding = Grounding(study) if page.has("objects") and vocabularies(study) else None
grounding = grounding if grounding and page.allows(grounding.obstacle) else None
if grounding:
    unseen, unnamed = worklists.symbol_mismatches(grounding)
    unseen = page.worklist("named_not_seen", unseen, "Named in the record, but least visible in the picture.")
    unnamed = page.worklist("seen_not_named", unnamed, "Most visible in the picture, but not named in the record.")
    tallies.append(f"{len(unseen):,} symbols named but not seen, {len(unnamed):,} seen but not named")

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
saved = train_final(study, grounding, page.showable)
saved.write(page.run)
rows = []
for each in saved.description.classifiers:
    found = study.classify("best" if each.languages or not study.languages else "best_without_captions", each.label)
    shortlists = (tempered(found.probabilities, each.temperature) >= each.shortlist_threshold).sum(1).clip(1)
    reads = "picture and caption" if each.languages else "picture"
    rows.append((each.label, reads, str(found.score()), f"{shortlists.mean():.1f}", each.reliability))
page.table(
    pd.DataFrame(rows, columns=["Label", "Reads", "Macro-F1 [95%]", "Mean shortlist", "In other collections"]),
    "The saved models.",
)
page.say(f"The search index holds {counted(len(study), 'painting')}.")

# %% [markdown]
# ## Blank labels
#
# The saved models suggest a class for every empty cell. Mind the last column.

# %%
blanks = page.worklist("suggestions", worklists.blank_labels(study, saved), "The most confident suggestions.")
tallies.append(counted(len(blanks), "suggestion") + " for blank labels")
if blanks.empty:
    page.say("There is no blank label that a model could fill.")

# %% [markdown]
# With no labels at all, a list of class names is enough for a first sorting. The encoder matches each painting to each
# name. This *zero-shot* guess is only a start (chapter 2 measures it), and its share is not a probability.

# %%
names = list(dict.fromkeys(filter(None, map(str.strip, classes.split(";")))))
if page.allows(
    None
    if len(names) > 1
    else 'To sort the paintings by class names of your own, build with `-p classes "tiger; peony; landscape"`.'
):
    page.worklist("zero_shot", worklists.named_classes(study, names), "The clearest matches to your class names.")

# %% [markdown]
# ## Likely duplicates
#
# These pairs show the same picture, detail for detail. They may be one work entered twice, or a work and its copy.

# %%
twins = worklists.duplicates(study)
twins = twins[
    pd.Series(page.showable[twins.index], twins.index).groupby(twins["pair"].to_numpy()).transform("all").to_numpy(bool)
]
twins = page.worklist("duplicates", twins, "Likely duplicates, two rows to a pair.")
tallies.append(counted(len(twins) // 2, "pair") + " of likely duplicates")
if len(twins):
    page.gallery(twins.index[:8], study.ids[twins.index[:8]], "The same pairs, side by side.")
else:
    page.say("No two records show the same picture.")

# %% tags=["answer"]
unreliable = dict.fromkeys(each.label for each in saved.description.classifiers if each.reliability == "unreliable")
page.answer(
    f"The desk holds {listed(tallies)}.",
    f"Treat predictions of {listed(unreliable)} as unreliable in other collections." if unreliable else "",
)
