# %% [markdown]
# # 5. Finding the symbols
#
# Can a model learn where the symbols are, without being shown their outlines?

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
sweep = None  # None tries other detector settings on a GPU only; True or False decides

# %%
from minhwa_lib import open_chapter
from minhwa_lib.models import GlobalDetector, PatchMil, TextOracle
from minhwa_lib.report import counted, figures, listed
from minhwa_lib.study import Iconography, Patterns

page = open_chapter("grounding", globals())
study = page.study
grounding, iconography = study.grounding, Iconography(study)

# %% [markdown]
# ## One token, or many patches?
#
# Each training example names the objects in it, but not where they are. The examples are the collection's crops or,
# where it has none, whole paintings with their keywords.

# %%
vocabularies = grounding.of_every_vocabulary()
examples = counted(grounding.bags.terms.known.sum(), grounding.bags.kind)
terms = listed(f"{each.bags.scored.sum()} {each.bags.name}" for each in vocabularies)
page.say(f"The detectors learnt from {examples}. They are scored on the {terms} found in five works or more.")

# %% [markdown]
# The *global* detector reads one summary of the whole example. *Patch-MIL* scores each of its {term}`patches <patch>`,
# and lets the strongest speak for it. If symbols are small and local, the patches should win.

# %%
whole, patches = GlobalDetector(), PatchMil()
pairs = [(each.detect(patches), each.detect(whole)) for each in vocabularies]
metrics = ["micro_ap", "macro_ap", "micro_f1", "macro_f1"]
scores = page.scores([found for pair in pairs for found in reversed(pair)], *metrics)
page.results(scores, "Recognising objects, out of fold. F1 uses a threshold of 0.5.")

# %% [markdown]
# {term}`Average precision <average precision>` needs no threshold, so it is the fairer comparison. Crops of one
# painting are not independent, and the bootstrap draws them together.

# %%
micro = page.differences(pairs, "micro_ap", claim="patches_beat_global")
page.results([micro, page.differences(pairs, "macro_ap")], "Patch-MIL against the global token.")
by_patches, by_whole = pairs[0]

# %% [markdown]
# The *text oracle* reads the example's caption instead of its picture. The targets come from the same catalogue, so it
# is meant as a ceiling and not a rival.

# %%
oracles = [each.detect(TextOracle()) for each in vocabularies]
page.results(page.scores(oracles, *metrics), "Recognising the same objects from the captions.")

# %% [markdown]
# The paper fixed the detector's temperature and loss without a sweep. Changing one setting at a time shows whether the
# result hangs on them. The rest of the book keeps the paper's values, whatever this table says.

# %%
page.optional(
    sweep, "The sweep did not run in this build. It runs by default on a GPU, and `-p sweep true` turns it on anywhere."
)
settings = {"temperature": (0.1, 2.0), "focus": (0.0, 2.0), "margin": (0.0, 0.2)}
changes = {f"{name} {value:g}": {name: value} for name, values in settings.items() for value in values}
tried = [grounding.detect(patches.changed(**change), variant) for variant, change in changes.items()]
page.results(page.differences((each, by_patches) for each in tried), "Other settings against the paper's, in micro-AP.")

# %% [markdown]
# ## Beside the paper: motif search
#
# A cataloguer asks about whole paintings, not crops. There the paper's detector meets our own
# {doc}`motif search <05b_motifs>`, which starts from each object's name and learns from the other folds' keywords and
# boxes. *Precision* is the share of a model's finds that the catalogue confirms, and *recall* the share of the
# catalogue's objects that it finds. A catalogue that omits things makes precision look lower than it is.

# %%
searched, projected = Patterns(study).against_the_catalogue()
scores = page.scores([searched, projected], "micro_ap", "macro_ap", "precision", "recall")
page.results(scores, "Finding objects in whole paintings, out of fold.")
page.results(page.differences([(searched, projected)], "micro_ap", "macro_ap"), "Motif search against patch-MIL.")

# %% [markdown]
# ## Evidence on whole paintings
#
# Now we turn each fold's detector on the paintings that it never saw. Its patch scores form an {term}`evidence map`.
# Below, each painting is tinted by the map of the object that the detector is surest of: red is strongest.

# %%
evidence, typical = grounding.evidence, iconography.typical()
likeliest = evidence.probabilities[typical.index].argmax(1)
seen = [
    f"{evidence.objects[top]} {evidence.probabilities[row, top]:.2f}"
    for row, top in zip(typical.index, likeliest, strict=True)
]
caption = "The most typical painting of each class, with its likeliest object."
page.gallery(typical.index, typical + "\n" + seen, caption, evidence.maps[typical.index, ..., likeliest])

# %% [markdown]
# A map can look convincing and be wrong. Chapter 6 tests these; for now, read them as suggestions.
#
# ## Which symbols go with which genre?
#
# Averaging the evidence over each genre gives its profile as the *detector* sees it.

# %%
profile = iconography.profile()
alt = "; ".join(f"{name} is strongest in {genre}" for name, genre in profile.idxmax().items())
caption = "Mean evidence for the commonest objects, as a percentage of each column's highest."
page.figure(figures.heat_map(profile / profile.max()), caption, alt)

# %% [markdown]
# The *catalogue* has its own view. {term}`Lift <lift>` picks the terms that a genre names unusually often. These are
# statistics of one collection, not a canon of iconography.

# %%
page.table(iconography.lifts(), "The terms of highest lift in each class.")

# %% [markdown]
# ## A worked example
#
# Here is one held-out painting read against its catalogue entry. Where the two agree, the symbol is grounded. Where the
# entry names something that the detector cannot find, or the reverse, a cataloguer may want a second look. The painting
# is the one whose entry names the most objects that the detector knows, so it was not chosen for its result.

# %%
row, reading = iconography.worked_example()
work, objects = study.corpus.paintings.loc[row], reading.index[:3]
titles = [work["name"] or work["id"], *reading["Object"][objects]]
heats = [None, *(evidence.maps[row, ..., each] for each in objects)]
page.gallery([row] * len(titles), titles, f"{work['id']}, and the evidence for its objects.", heats)
page.table(reading, "The catalogue entry against the detector.")

# %% tags=["answer"]
gain = by_patches.minus(by_whole)
page.answer(
    f"On {counted(len(by_patches.classes), 'kind')} of object, reading patches {gain.words()} reading one global token",
    f"({gain} micro-AP), and reaches {by_patches.score().value:.3f}. The detector learnt from {examples}.",
)
