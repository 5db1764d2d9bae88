# %% [markdown]
# # 6b. Symbols or arrangement?
#
# Does a genre model gain from being told about the symbols, or from knowing how they are arranged?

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
from minhwa_lib.models import ImageOnly
from minhwa_lib.report import figures, listed, title
from minhwa_lib.study import Iconography, Symbols

page = open_chapter("insufficiency", globals())
study = page.study_with_objects()
symbols, answers = Symbols(study), {}

# %% [markdown]
# ## Four ways to ground a genre model
#
# If symbols decided the genre, handing a model the evidence should help it. The baseline is a mixture of experts on
# the patch encoder: one reads the whole canvas, one the patches, one the captions, and each genre learns whom to
# trust. The paper tries two gentle changes and two forceful ones.
#
# | Variant | What changes |
# |---|---|
# | Object-evidence expert | one more expert reads the detector's probabilities |
# | Object-guided pooling | patches count in proportion to their evidence |
# | Evidence distillation | the patch encoder must also reproduce the evidence map |
# | Two-stage pretraining | the patch encoder first learns to name objects |

# %%
variants = symbols.grounded_variants()
page.results(page.scores(variants.values()), f"Predicting {study.target} from the patch encoder, under P1.")
baseline = variants.pop("mixture")

# %% [markdown]
# The paper finds that the gentle changes do not help, and that the forceful ones hurt. Each variant is compared with
# the baseline on the same works.

# %%
gentle = [(variants[name], baseline) for name in ("evidence_expert", "guided_pooling")]
forceful = [(variants[name], baseline) for name in ("distillation", "pretraining")]
no_help = page.differences(gentle, claim="grounding_does_not_help")
harm = page.differences(forceful, claim="forced_grounding_hurts")
page.plot([no_help, harm], "Each variant against the baseline.")

# %%
gains = {title(name).lower(): each.minus(baseline) for name, each in variants.items()}
helped = listed(name for name, gain in gains.items() if gain.low > 0)
hurt = listed(name for name, gain in gains.items() if gain.high < 0)
answers["grounding"] = f"Of four ways to ground the genre model, {helped} clearly helped and {hurt} clearly hurt."

# %% [markdown]
# ## Does arrangement really matter?
#
# The paper infers that it does, from the failure of the list. We test it directly, in two ways. First we give a
# classifier the objects that the detector sees, and then the same objects with their places and sizes. Second, we cut
# each painting into sixteen tiles and shuffle them before encoding. That keeps most of what is shown and destroys the
# composition, though it also cuts large objects apart.

# %%
seen, placed = symbols.from_evidence(), symbols.from_evidence(with_layout=True)
intact, shuffled = study.classify(ImageOnly()), symbols.from_shuffled_tiles()
page.plot(page.scores([seen, placed, shuffled, intact, intact.chance()]), "From a bare list to the whole picture.")
page.results(page.differences([(placed, seen), (shuffled, intact)]), "What places add, and what shuffling takes away.")

# %%
places, tiles = placed.minus(seen), shuffled.minus(intact)
changes = "raises", "lowers", "does not clearly change"
answers["places"] = f"Adding places and sizes to a list of symbols {places.words(*changes)} macro-F1 ({places}),"
answers["tiles"] = f"and shuffling the picture's tiles {tiles.words(*changes)} it ({tiles})."

# %% [markdown]
# The detector's list is not the inventory. It may miss what a cataloguer saw, and it may carry more than names, since
# a probability also reflects how an object is painted.

# %%
inventory = symbols.from_inventories()[0]
scores = page.scores([inventory])
page.results(page.differences([(seen, inventory)]), "The detector's list against the inventory.")

# %% [markdown]
# ## Are the mistakes about objects?
#
# Even if symbols do not settle the genre, they may shape the errors. For each pair of genres we set how often they are
# confused against how alike their objects are. Pairs share genres, so an ordinary *p* would be too small. The Mantel
# test relabels the genres 20,000 times instead. The partial correlation also discounts the pull of large genres on
# small.

# %%
found = Iconography(study).resemblance(study.classify(study.deployed))
chart = figures.scatter(found.alike, 100 * found.confused, "Similarity of object profiles (cosine)", "Confusion (%)")
caption = f"One dot per pair of classes. The profiles are the {found.origin}'s."
page.figure(chart, caption, f"A scatter with Spearman correlation {found.spearman}.")
plain = page.ledger.record(found.name, "spearman", found.spearman, "unrelated", claim="confusions_follow_objects")
partial = page.ledger.record(found.name, "partial_spearman", found.partial_spearman, "unrelated")
page.results([plain, partial], "Confusion against the similarity of objects.")

# %% [markdown]
# Both quantities come from the same labelled works. The correlation describes where errors fall, and is no independent
# proof.

# %% tags=["answer"]
page.answer(*answers.values())
