# %% [markdown]
# # 7. Era, or museum?
#
# When a model dates a painting, is it reading time, or the look of one collection?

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
from minhwa_lib.models import Blend, Concatenation, CrossAttention, ImageOnly, TextGate, TextOnly
from minhwa_lib.report import figures
from minhwa_lib.study import Audit, Eras

page = open_chapter("confound", globals())
study = page.study
eras, era = Eras(study), study.design.era

# %% [markdown]
# ## A score to be doubted
#
# Museums collect unevenly across periods, and each has its own mounts, lamps and scanners. A model that learns the
# museum gets the era nearly for free. That is a {term}`confound`.

# %%
by_source = eras.against(Audit(study).main_sources())
alt = f"Stacked bars of {len(eras.classes)} classes for {len(by_source)} sources."
page.figure(figures.bars(by_source, "Works"), f"Works of each {era}, by source.", alt)

# %% [markdown]
# Three protocols tell the cases apart. A high score under P1 could be either. Under P2 there is one museum, so the
# signal must be something else. Under P3 that signal has to hold in other museums, as a true sign of age would.

# %%
image, text, concat, best = ImageOnly(), TextOnly(), Concatenation(), Blend()
models = study.supported(image, text, concat, CrossAttention(), best)
found = {(protocol, model): study.classify(model, era, protocol) for protocol in eras.protocols for model in models}
page.ledger.keep(found[protocol, image] for protocol in eras.protocols)
chances = [found[protocol, image].chance() for protocol in eras.protocols]
page.plot(page.scores([*found.values(), *chances]), f"Predicting {era}.")

# %%
score, chance = found["P1", image].score().value, 1 / len(eras.classes)
answers = {
    "mixed": f"From the image, {era} scores {score:.3f} macro-F1 with the sources mixed; chance is {chance:.3f}.",
    "moved": f"There is no telling whether that is time or the collection's own look. {study.lacks('P3', label=era)}",
}

# %% [markdown]
# With the sources mixed, does anything read the era better than the image alone? The paper finds that captions add
# nothing.

# %%
rival = study.supported(concat, image)[0]
page.results(page.differences([(found["P1", best], found["P1", rival])]), "Our recipe against the paper's.")

# %%
fused = page.differences([(study.classify(concat, era), found["P1", image])], claim="fusion_does_not_help_era")
page.results(fused, "What the captions add to the image.")

# %% [markdown]
# Now the move. We compare the image model in other museums with three marks: P1 on the very same works, the point
# halfway from its score at home to chance, and chance itself.

# %%
move = study.move(image, era)
collapse = page.differences([(move.moved, move.halfway)], claim="era_collapses")
others = page.differences([(move.moved, move.stayed), (move.moved, move.moved.chance())])
page.results([others, collapse], "Macro-F1 in other collections, less each mark.")

# %%
study.require("P3", label=era)
reading = move.lead.words(
    "keeps most of the lead over chance that it had at home, so it is more than one collection's look",
    "loses most of the lead over chance that it had at home, so it is largely one collection's look",
    "keeps roughly half of the lead over chance that it had at home",
)
away = move.moved.score().value
answers["moved"] = (
    f"In other collections it scores {away:.3f} (a change of {move.drop} on the same works) and {reading}."
)

# %% [markdown]
# ## Is it only genre?
#
# Genres come in and out of fashion, so genre alone hints at a date. If the image knew no more than that, it would not
# be reading style at all.

# %%
by_genre = eras.from_genre("P1")
page.table(
    eras.against(study.design.labels()).rename_axis(study.target).reset_index(), f"Works by {study.target} and {era}."
)
page.results(page.scores([by_genre]), f"Predicting {era} from {study.target} alone.")
page.results(page.differences([(found["P1", image], by_genre)]), "The image against genre alone.")

# %% [markdown]
# With the sources mixed, the image could owe that lead to the museum. The fair test is inside the largest source.

# %%
at_home = eras.from_genre("P2")
scores = page.scores([at_home])
lead = page.differences([(found["P2", image], at_home)], claim="era_is_not_genre")
page.results(lead, "The image against genre alone, inside the largest source.")

# %% [markdown]
# ## A trend that may not be there
#
# Colour is the simplest thing that could change with time. We plot mean saturation by era for all works together, and
# again inside the largest source. A trend that comes from mixing museums flattens inside one of them.

# %%
trend = eras.saturation()
reading = (
    f"From one {era} to the next, saturation changes by {trend.pooled} over all sources, "
    f"and by {trend.within} inside {study.design.dominant_source}."
)
page.figure(figures.trend(trend.works, trend.order, era), f"Mean saturation, with 95% intervals. {reading}")

# %% [markdown]
# The claim is that more than half of the trend vanishes. Below zero, the slope inside one source falls short of half
# the slope over all of them.

# %%
study.require("P2", "order", label=era)
pooled = page.ledger.record((era, "P1", "saturation"), "slope", trend.pooled)
within = page.ledger.record((era, "P2", "saturation"), "slope", trend.within)
shortfall = page.ledger.record(
    (era, "P2", "saturation"), "slope", trend.shortfall, "half_of_pooled", "saturation_trend_vanishes"
)
page.results(shortfall, "The slope inside the largest source, less half of the pooled slope.")

# %% [markdown]
# ## How much of the museum is in the picture?
#
# We can ask the models to name the source outright. Then we erase it: we remove from the image embedding everything
# that a linear model could use to tell the sources apart {cite:p}`belrose2023`, and predict the era again. What
# survives is not the museum's average look. It may still be a habit of dating that is peculiar to one museum, which
# only P3 can show.

# %%
study.require("sources")
readers = [study.classify(model, "source") for model in study.supported(image, text)]
scores = page.scores([*readers, readers[0].chance()])
page.results(scores, f"Naming the source, among the {len(readers[0].classes)} with five works or more.")

# %% [markdown]
# The higher that score, the more there is to erase. A difference below zero in the next table is the part of the era
# that went with the museum.

# %%
erased = eras.with_source_erased()
scores = page.scores([erased])
page.results(page.differences([(erased, found["P1", image])]), f"Predicting {era} once the largest sources are erased.")

# %% [markdown]
# ## Can a model learn to ignore the text?
#
# If captions say little about era, a model might learn to shut them out.
# The paper gives each painting a gate, from 0 (text ignored) to 1, and hopes that it will
# close for era while staying open for genre.

# %%
for_era, for_genre = (study.classify(TextGate(), label) for label in (era, study.target))
page.results(
    page.scores([for_era, for_genre], "macro_f1", "gate"),
    "The gated model, and how far its gate stands open on average.",
)
gap = page.differences([(for_era, for_genre)], "gate", claim="gate_stays_open")
page.results(gap, f"The gate for {era} against the gate for {study.target}.")

# %% tags=["answer"]
page.answer(*answers.values())
