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
resamples = 10_000
public = False

# %%
import numpy as np
import pandas as pd

from minhwa_lib import open_chapter
from minhwa_lib.analysis.confounds import erase, trends
from minhwa_lib.models.fusion import Concatenation
from minhwa_lib.models.logistic import Logistic
from minhwa_lib.protocols.needs import era_label
from minhwa_lib.protocols.outcomes import Name
from minhwa_lib.report import figures
from minhwa_lib.study.audit import main_sources

page = open_chapter("confound", globals())
study = page.study
era = era_label(study.corpus)
page.stop_if(study.obstacle("P1", era))

# %% [markdown]
# ## A score to be doubted
#
# Museums collect unevenly across periods, and each has its own mounts, lamps and scanners. A model that learns the
# museum gets the era nearly for free. That is a {term}`confound`.

# %%
eras, order = study.labels(era), study.protocol("P1", era).classes
by_source = pd.crosstab(main_sources(study), eras)[order].loc[lambda counts: counts.any(axis=1)]
page.figure(
    figures.bars(by_source, "Works"),
    f"Works of each {era}, by source.",
    f"Stacked bars of {len(order)} classes for {len(by_source)} sources.",
)

# %% [markdown]
# Three protocols tell the cases apart. A high score under P1 could be either. Under P2 there is one museum, so the
# signal must be something else. Under P3 that signal has to hold in other museums, as a true sign of age would.

# %%
protocols = [protocol for protocol in ("P1", "P2", "P3") if page.allows(study.obstacle(protocol, era))]
found = {(protocol, model): study.classify(model, era, protocol) for protocol in protocols for model in study.models}
page.keep(*(found[protocol, "image"] for protocol in protocols))
chances = [found[protocol, "image"].chance() for protocol in protocols]
page.plot(page.scores([*found.values(), *chances]), f"Predicting {era}.")

# %%
pairs = [(found["P1", "concat"], found["P1", "image"])] if study.languages else []
pairs.append((found["P1", "best"], found["P1", "concat" if study.languages else "image"]))
if "P3" in protocols:
    move = study.move("image", era)
    pairs += [(move.moved, baseline) for baseline in (move.stayed, move.halfway, move.moved.chance())]
page.results(
    page.differences(pairs), "Paired differences in macro-F1. P1 is scored on the P3 works where the two are compared."
)

# %% [markdown]
# ## Is it only genre?
#
# Genres come in and out of fashion, so genre alone hints at a date. If the image knew no more than that, it would not
# be reading style at all.

# %%
if page.has("label"):
    genres = study.labels()
    table = pd.crosstab(genres, eras).drop("", errors="ignore").reindex(columns=order, fill_value=0)
    page.table(table.rename_axis(study.target).reset_index(), f"Works by {study.target} and {era}.")
    indicators = {"list": np.where(genres[:, None] == "", np.nan, genres[:, None] == np.unique(genres))}
    guesses = [
        study.cross_validate(Name(era, each, "genre_only"), Logistic, indicators, genres != "")
        for each in protocols
        if each != "P3"
    ]
    page.results(page.scores(guesses), f"Predicting {era} from {study.target} alone.")
    page.results(
        page.differences((found[each.name.protocol, "image"], each) for each in guesses),
        "The image against genre alone.",
    )

# %% [markdown]
# ## A trend that may not be there
#
# Colour is the simplest thing that could change with time. We plot mean saturation by era for all works together, and
# again inside the largest source. A trend that comes from mixing museums flattens inside one of them.

# %%
if page.allows(
    study.obstacle("P2", era)
    or (
        None
        if study.corpus.manifest.labels[era].order
        else f"A trend needs the classes in sequence: add `order: [...]` to the label `{era}`."
    )
):
    steps, home = study.protocol("P1", era).truth, study.sources == study.dominant_source
    dated = steps >= 0
    works = pd.DataFrame({era: eras, "Mean saturation": study.saturation})
    both = pd.concat(
        [works[dated].assign(among="All sources"), works[dated & home].assign(among=study.dominant_source)],
        ignore_index=True,
    )
    slopes = trends(steps[dated], study.saturation[dated], home[dated], study.groups[dated], resamples, seed)
    reading = (
        f"From one {era} to the next, saturation changes by {slopes['pooled']} over all sources, "
        f"and by {slopes['within']} inside {study.dominant_source}."
    )
    page.figure(
        figures.trend(both, era, "Mean saturation", "among", order), "Mean saturation, with 95% intervals.", reading
    )
    page.say(reading)
    page.record(Name(era, "P1", "saturation"), "slope", slopes["pooled"])
    page.record(Name(era, "P2", "saturation"), "slope", slopes["within"])
    page.record(Name(era, "P2", "saturation"), "slope", slopes["shortfall"], "half_of_pooled")

# %% [markdown]
# ## How much of the museum is in the picture?
#
# We can ask the models to name the source outright. Then we erase it: we remove from the image embedding everything
# that a linear model could use to tell the sources apart {cite:p}`belrose2023`, and predict the era again. What
# survives is not the museum's average look. It may still be a habit of dating that is peculiar to one museum, which
# only P3 can show.

# %%
if page.allows(study.obstacle("P1", "source")):
    readers = [study.classify(model, "source") for model in study.models if model in ("image", "text")]
    page.results(
        page.scores([*readers, readers[0].chance()]),
        f"Naming the source, among the {len(readers[0].classes)} with five works or more.",
    )
    concept = main_sources(study, 8).astype(str).mask(study.sources == "", "").to_numpy()
    erased = [{"image": erase(study.image, concept, split.train)} for split in study.protocol("P1", era).splits]
    without = study.cross_validate(Name(era, "P1", "image", "source erased"), Concatenation, erased)
    page.scores([without])
    page.results(
        page.differences([(without, found["P1", "image"])]), f"Predicting {era} once the largest sources are erased."
    )

# %% [markdown]
# ## Can a model learn to ignore the text?
#
# If captions say little about era, a model might learn to shut them out.
# The paper gives each painting a gate, from 0 (text ignored) to 1, and hopes that it will
# close for era while staying open for genre.

# %%
if page.has("captions") and not study.obstacle("P1"):
    gated = [study.classify("text_gate", label) for label in (era, study.target)]
    page.results(
        page.scores(gated, "macro_f1", "gate"), "The gated model, and how far its gate stands open on average."
    )
    page.results(
        page.differences([(gated[0], gated[1])], "gate"), f"The gate for {era} against the gate for {study.target}."
    )

# %% tags=["answer"]
first = (
    f"From the image, {era} scores {found['P1', 'image'].score().value:.3f} "
    f"macro-F1 when the sources are mixed, where chance is {1 / len(order):.3f}."
)
second = "Without a second source, there is no telling whether that is time or the collection's own look."
if "P3" in protocols:
    reading = move.lead.words(
        "keeps most of the lead over chance that it had at home, so it is more than one collection's look",
        "loses most of the lead over chance that it had at home, so it is largely one collection's look",
        "keeps roughly half of the lead over chance that it had at home",
    )
    second = (
        f"In other collections it scores {move.moved.score().value:.3f} "
        f"(a change of {move.drop} on the same works) and {reading}."
    )
page.answer(first, second)
