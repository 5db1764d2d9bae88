# %% [markdown]
# # 3. Another museum
#
# Does a model trained in one collection still work in the others?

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
from minhwa_lib.models import Blend, Concatenation, CrossAttention, ImageOnly, TextOnly
from minhwa_lib.report import accuracy_by_source, counted, listed, title

page = open_chapter("transfer", globals())
study = page.study
answers = {}

# %% [markdown]
# ## Train here, test there
#
# Cross-validation mixes all museums into both training and test. A curator who borrows a model has no such luck: it
# meets a new camera, new paper and a new house style of writing. Protocol P3 trains on the largest {term}`source` and
# tests on all the others. Works of unknown source are left out, and so are training copies of test works.

# %%
home, task = study.design.dominant_source, study.design.protocol("P3")
page.say(
    f"The models learn from {home}, and are tested on {counted(len(task.splits[0].test), 'work')} from elsewhere.",
    f"They choose among the {len(task.classes)} classes of {study.target} with five works on each side.",
    f"That leaves out {listed(task.set_aside)}.",
)

# %% [markdown]
# The models are those of chapter 2. If the collection has an era that can make the same move, we predict that as well,
# since chapter 7 will doubt it.

# %%
image, text = ImageOnly(), TextOnly()
concat, attention = Concatenation(), CrossAttention()
best = Blend()
models = study.supported(image, text, concat, attention, best)
labels = study.travelling(study.target, study.design.era)

# %%
p3 = [study.classify(model, label, "P3") for label in labels for model in models]
page.ledger.keep(p3)
chances = [study.classify(image, label, "P3").chance() for label in labels]
page.plot(page.scores([*p3, *chances]), "Macro-F1 in collections that the models never saw.", panel="label")

# %% [markdown]
# The table gives the same scores for the target, with plain accuracy beside them. Accuracy follows the large classes,
# so a model can keep it while it loses the rare ones.

# %%
away = {model: study.classify(model, protocol="P3") for model in models}
page.results(page.scores(away.values(), "macro_f1", "accuracy"), f"Predicting {study.target} under P3.")
rival = study.supported(concat, image)[0]
page.results(page.differences([(away[best], away[rival])]), "Our recipe against the paper's, under P3.")

# %% [markdown]
# In the paper, the image carries so much of its home museum that concatenation falls *below* text alone, while
# cross-attention holds up. Here are the same comparisons.

# %%
study.require("captions")
differences = [
    page.differences([(away[text], away[image])], claim="text_transfers_better"),
    page.differences([(away[concat], away[text])], claim="concat_dilutes_text"),
    page.differences([(away[attention], away[text])], claim="attention_matches_text"),
    page.differences([(away[attention], away[concat])], claim="attention_is_more_robust"),
]
page.results(differences, f"Paired differences in macro-F1 for {study.target} under P3.")

# %% [markdown]
# ## How much is lost?
#
# P3 has other test works and fewer classes than P1, so the two scores cannot simply be subtracted. For a fair *drop*,
# we score the P1 models on exactly the P3 works and classes. Part of the drop comes from having less to learn from.

# %%
moves = [study.move(model, label) for label in labels for model in models]
drops = page.differences((each.moved, each.stayed) for each in moves)
page.plot(drops, "P3 minus P1, on the same works and classes.", panel="label")
halves = page.differences((each.moved, each.halfway) for each in moves)

# %% [markdown]
# A drop means little until it is set against what there was to lose. We say that a model *transfers* if it keeps more
# than half of the lead over chance that it had at home.

# %%
move = study.move(study.deployed)
kept = move.lead.words("more than half", "less than half", "roughly half")
answers["move"] = (
    f"Moved from {home} to other collections, the {title(study.deployed.name).lower()} model "
    f"scores {move.moved.score().value:.3f} macro-F1 on {study.target}, a change of {move.drop}, "
    f"and keeps {kept} of the lead over chance that it had at home."
)

# %%
move = study.move(attention)
lead = page.differences([(move.moved, move.halfway)], claim="genre_transfers")
page.results(lead, "The paper's model after the move, against the halfway mark.")
over_image = away[text].minus(away[image])
answers["text"] = f"There, text alone {over_image.words()} the image alone ({over_image})."

# %% [markdown]
# ## Does the model read differently?
#
# Cross-attention gives each caption field a share of its attention. The paper sees that share move from keywords
# towards descriptions of objects when the museum changes. An empty field gets none, so gaps in the catalogue move it
# too.

# %%
study.require("fields")
readers = [study.classify(attention), away[attention]]
fields = list(enumerate(study.captions.written.names))
shares = [reader.column("attention", position, field) for reader in readers for position, field in fields]
page.plot(page.scores(shares, "attention"), "The mean share of attention that each field receives.")

# %% [markdown]
# ## One split is one draw
#
# P3 depends on which museum happens to be the largest. So we also hold out each source of twenty works or more in turn,
# and train on all the rest.

# %%
turns = {model: study.classify(model, protocol="LOSO") for model in models}
together = page.scores(each.as_one_fold() for each in turns.values())
page.results(together, "Macro-F1 over all the held-out sources together.")
page.results(page.differences([(turns[best], turns[rival])]), "Our recipe against the paper's, on the same works.")

# %% [markdown]
# An average can hide one museum where every model fails. The sources hold different classes, so their macro-F1 would
# not compare, and the last table gives accuracy.

# %%
study.require("LOSO")
page.table(accuracy_by_source(turns.values(), study.design.sources), "Accuracy in each held-out source.")

# %% tags=["answer"]
page.answer(*answers.values())
