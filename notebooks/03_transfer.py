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
resamples = 10_000
public = False

# %%
import pandas as pd

from minhwa_lib import open_chapter
from minhwa_lib.protocols.needs import era_label
from minhwa_lib.report.wording import counted, listed, name

page = open_chapter("transfer", globals())
study = page.study
page.stop_if(study.obstacle("P3"))

# %% [markdown]
# ## Train here, test there
#
# Cross-validation mixes all museums into both training and test. A curator who borrows a model has no such luck: it
# meets a new camera, new paper and a new house style of writing. Protocol P3 trains on the largest {term}`source` and
# tests on all the others. Works of unknown source are left out, and so are training copies of test works.

# %%
labels = [label for label in (study.target, era_label(study.corpus)) if label and not study.obstacle("P3", label)]
p3 = {label: {model: study.classify(model, label, "P3") for model in study.models} for label in labels}
away, task = p3[study.target], study.protocol("P3")
page.keep(*(found for models in p3.values() for found in models.values()))
page.say(
    f"The models learn from {study.dominant_source}, "
    f"and are tested on {counted(len(task.splits[0].test), 'work')} from elsewhere.",
    f"They choose among the {len(task.classes)} classes of {study.target} with five works on each side.",
    f"That leaves out {listed(task.set_aside)}." if task.set_aside else "",
)

# %%
everything = [found for models in p3.values() for found in (*models.values(), models["image"].chance())]
page.plot(page.scores(everything), "Macro-F1 in collections that the models never saw.", panel="label")
page.results(page.scores(away.values(), "macro_f1", "accuracy"), f"Predicting {study.target} under P3.")

# %% [markdown]
# In the paper, the image carries so much of its home museum that concatenation falls *below* text alone, while
# cross-attention holds up. Here are the same comparisons.

# %%
CONTRASTS = [("text", "image"), ("concat", "text"), ("cross_attention", "text"), ("cross_attention", "concat")]
pairs = [(away[ours], away[theirs]) for ours, theirs in CONTRASTS if ours in away]
pairs.append((away["best"], away.get("concat", away["image"])))
page.results(page.differences(pairs), f"Paired differences in macro-F1 for {study.target} under P3.")

# %% [markdown]
# ## How much is lost?
#
# P3 has other test works and fewer classes than P1, so the two scores cannot simply be subtracted. For a fair *drop*,
# we score the P1 models on exactly the P3 works and classes. Part of the drop comes from having less to learn from.

# %%
moves = {(label, model): study.move(model, label) for label in labels for model in study.models}
page.plot(
    page.differences((each.moved, each.stayed) for each in moves.values()),
    "P3 minus P1, on the same works and classes.",
    panel="label",
)
halves = page.differences((each.moved, each.halfway) for each in moves.values())

# %% [markdown]
# ## Does the model read differently?
#
# Cross-attention gives each caption field a share of its attention. The paper sees that share move from keywords
# towards descriptions of objects when the museum changes. An empty field gets none, so gaps in the catalogue move it
# too.

# %%
if page.has("captions") and len(study.field_names) > 1:
    readers = [study.classify("cross_attention"), away["cross_attention"]]
    shares = [
        each.column("attention", position, field)
        for each in readers
        for position, field in enumerate(study.field_names)
    ]
    page.plot(page.scores(shares, "attention"), "The mean share of attention that each field receives.")

# %% [markdown]
# ## One split is one draw
#
# P3 depends on which museum happens to be the largest. So we also hold out each source of twenty works or more in turn,
# and train on all the rest.

# %%
if page.allows(study.obstacle("LOSO")):
    turns = {model: study.classify(model, protocol="LOSO") for model in study.models}
    page.results(
        page.scores(each.as_one_fold() for each in turns.values()), "Macro-F1 over all the held-out sources together."
    )
    pair = turns["best"], turns.get("concat", turns["image"])
    page.results(page.differences([pair]), "Our recipe against the paper's, on the same works.")
    held = pd.Series(study.sources[turns["image"].rows])
    by_source = [
        {"Held out": source, "Works": size}
        | {name(model): each.where((held == source).to_numpy()).pooled("accuracy") for model, each in turns.items()}
        for source, size in held.value_counts().items()
    ]
    page.table(
        pd.DataFrame(by_source),
        "Accuracy in each held-out source. They hold different classes, so macro-F1 would not compare.",
    )

# %% tags=["answer"]
model = "cross_attention" if "cross_attention" in away else "image"
move = moves[study.target, model]
kept = move.lead.words("more than half", "less than half", "roughly half")
text = away["text"].minus(away["image"]) if "text" in away else None
page.answer(
    f"Moved from {study.dominant_source} to other collections, "
    f"the {name(model).lower()} model scores {move.moved.score().value:.3f} macro-F1",
    f"on {study.target}, a change of {move.drop}, and keeps {kept} of the lead over chance that it had at home.",
    f"There, text alone {text.words()} the image alone ({text})." if text else "",
)
