# %% [markdown]
# # 5b. The motifs
#
# What is painted in this collection, and where?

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
from minhwa_lib.deploy import write_search_index
from minhwa_lib.report import MotifViews, counted, figures, listed
from minhwa_lib.study import Patterns

page = open_chapter("motifs", globals())
study = page.study
show, answers = MotifViews(page), {}

# %% [markdown]
# ## Finding the painting in the photograph
#
# A museum's photograph often holds more than the painting: a silk mount, a frame, a backdrop, a colour bar. Left in,
# these make two albums look alike because their mounts do. Unless the manifest gives a `subject_box`, we look for the
# painting's edges, and every chapter reads only what lies inside them. When we are unsure, we cut nothing.

# %%
frames = show.write_frames()
show.frames()

# %% [markdown]
# Check that the outlines follow the paintings. `results/frames.csv` lists them all, and `find_frames: false` in the
# manifest switches the cutting off.
#
# ## The commonest motifs
#
# Each painting is read in overlapping tiles at several sizes, so a long scroll is seen as closely as an album leaf.
# Every small region can then be compared with a word. We try each motif in a glossary of Korean painting, and each
# common keyword of the catalogue. Where the catalogue names or boxes a motif, the other works' records sharpen the
# search; a work's own record never does.
#
# A work's score for a motif is that of its best region, and from one half we call the motif *likely*. The table leaves
# out the glossary's motifs if most works have keywords of their own.

# %%
write_search_index(study, page.run)
patterns = Patterns(study)
page.table(patterns.commonest().head(12), "The motifs that are likely in the most works.")
commonest = [f"{name} ({works:,})" for name, works in patterns.present.sum().head(3).items()]
answers["commonest"] = f"Of {counted(len(study.corpus), 'work')}, the motifs most often found are {listed(commonest)}."

# %% [markdown]
# These counts are a model's, and not a cataloguer's, so look before you trust them. Each row below shows a motif's
# surest finds, with their scores. If these are wrong, so is the count. Press a picture to open its painting.

# %%
show.contact_sheets(patterns.present.columns[:12])

# %% [markdown]
# `minhwa search RUN WORD --object` looks for any other word, in Korean or English, and `--box` for a detail.
#
# ## Which motifs go together?
#
# Among hundreds of pairs, some will look close by luck. So one half of the works chooses the most promising pairs, and
# the other half measures them. Each dot shows how much commoner a motif is in works that have its partner. A bar that
# stays to the right of the line is a pairing that held on fresh works. Two names for the same thing are not paired.

# %%
pairs = page.ledger.file(patterns.together())
page.plot(pairs, "A motif's share of the works that have its partner, less its share of the others.")
answers["pairs"] = f"Pairings that hold on fresh works: {listed(pairs['variant'][pairs['low'] > 0], most=3)}."

# %% [markdown]
# ## By genre
#
# Each cell is the percentage of one genre's works in which a motif is likely.

# %%
shares = patterns.shares(study.target).iloc[:, :16]
alt = "; ".join(f"{motif} is commonest in {name}" for motif, name in shares.idxmax().items())
page.figure(figures.heat_map(shares), f"Motifs by {study.target}, in percent.", alt)

# %% [markdown]
# A dark cell in a small genre may rest on two works. As with the pairs, one half of the works chooses the strongest
# leanings and the other half measures them.

# %%
leanings = page.ledger.file(patterns.favoured(study.target))
page.plot(leanings, f"A motif's share of one {study.target}, less its share of the others.")

# %% [markdown]
# ## By era
#
# The same two views for the collection's era, or its first label of style. A difference here may belong to the genres
# that each era favoured, or to the museum that holds it; chapter 7 looks into that.

# %%
study.require("era")
shares = patterns.shares(study.design.era).iloc[:, :16]
alt = "; ".join(f"{motif} is commonest in {name}" for motif, name in shares.idxmax().items())
page.figure(figures.heat_map(shares), f"Motifs by {study.design.era}, in percent.", alt)

# %%
study.require("era")
leanings = page.ledger.file(patterns.favoured(study.design.era))
page.plot(leanings, f"A motif's share of one {study.design.era}, less its share of the others.")

# %% tags=["answer"]
page.answer(*answers.values())
