# %% [markdown]
# # 8. Painters without labels
#
# If we hide the names and sort the paintings by their looks, does each painter get a pile of their own?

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
cluster_seeds = 10  # how often each recipe is run
block_seeds = 6  # how often each block of features is run alone

# %%
from minhwa_lib import open_chapter
from minhwa_lib.report import PainterViews, listed, title
from minhwa_lib.study import Painters

page = open_chapter("artists", globals())
painters = Painters(page.study)
show = PainterViews(page, painters)

# %% [markdown]
# A *cluster* is a pile of works that a program finds alike. The program is told how many painters there are and nothing
# else: the names are used only afterwards, to mark its work. Two photographs of one painting would land together and
# earn an easy mark, so each work takes part once.

# %%
page.say(*show.participants())

# %% [markdown]
# ## The paper's recipe
#
# {cite:t}`baek2026` grouped 1,100 works by eleven modern Korean painters. They describe each picture by six *blocks* of
# numbers, and put every number on a common scale. We first crop to the `subject_box`, if the manifest gives one.
#
# | Block | What it measures |
# |---|---|
# | RGB | how red, green and blue the picture is, and how much that varies |
# | HSV | the same for hue, saturation and brightness; also edges, dark areas and left-right symmetry |
# | Histogram | how often each of the 256 levels of red, green and blue occurs |
# | LBP | *local binary patterns*: which neighbours of a pixel are brighter, in each part of the canvas |
# | GLCM | *grey-level co-occurrence*: how sharply tone changes from one pixel to the next |
# | CLIP | what an {term}`encoder` trained on captioned pictures makes of the whole |
#
# A method called t-SNE then lays the works out on a flat map, with similar ones close together. Another, k-means, cuts
# the map into twenty small clusters per painter. The smaller half of these are dropped, and the rest are merged into
# one final cluster per painter.

# %%
paper = painters.paper(cluster_seeds)
width = sum(painters.blocks[block].shape[1] for block in painters.paper_blocks)
page.note(
    "The paper prints 1,338 numbers per picture, but the widths that it lists add up to 1,838. We follow the list, and "
    f"add the spreads and the edge, darkness and symmetry measures that its method describes, which makes {width:,}."
)

# %% [markdown]
# The paper's measure is {term}`purity`: name each cluster after its commonest painter, and count the works that then
# bear the right name. Purity flatters. Small clusters are pure by luck, and dropping works can remove the hard ones. So
# we score the recipe at three points, each beside clusters of the same sizes filled at random. {term}`ARI` and
# {term}`NMI` also measure agreement with the painters, and luck alone leaves ARI at zero.
#
# Both methods start from a random guess, called a *seed*, so we run them several times. **Every interval in this
# chapter covers seeds, not works**, and *n* counts seeds. It says how well a result repeats on these paintings, not how
# it would hold on others.

# %%
fine, retained = paper.stage("fine", "small clusters"), paper.stage("retained", "retained works only")
stages = {"Small clusters": fine, "Final clusters, retained works": retained, "Final clusters, all works": paper}
scores = page.scores([each for stage in stages.values() for each in (stage, stage.chance())], "purity", "ari", "nmi")
show.stages(stages, "The paper's recipe, scored three ways.")

# %% [markdown]
# In the last row every work goes to its nearest final centre, and that is how the rest of the chapter scores the
# recipe. In words:

# %%
coverage = page.scores([retained], "coverage")["value"].item()
page.say(
    f"Purity is {fine.purity:.0%} in the small clusters, where luck gives {fine.chance().purity:.0%},",
    f"and {paper.purity:.0%} in the final ones, where luck gives {paper.chance().purity:.0%}.",
    f"The retained works are {coverage:.0%} of all, and score {retained.purity:.0%}.",
)

# %% [markdown]
# ## Is the whole better than its parts?
#
# The paper reports that all blocks together do better than any colour or texture block alone. We run the same steps on
# each block by itself, and on CLIP by itself, which the paper does not try.

# %%
alone = {block: painters.paper(block_seeds, block) for block in painters.paper_blocks}
page.results(page.scores([*alone.values(), paper], "purity", "ari", "nmi"), "Each block alone, and all together.")

# %% [markdown]
# The claim concerns the five blocks of colour and texture. A bar to the right of the line is a block that all six
# together beat.

# %%
*colour_and_texture, clip = [(paper, each) for each in alone.values()]
claimed = page.differences(colour_and_texture, "purity", claim="all_features_cluster_best")
page.plot(
    [claimed, page.differences([clip], "purity")], "All blocks together minus each alone, on the seeds that they share."
)
verdicts = [f"{paper.minus(each, 'purity').words()} {title(block)}" for block, each in alone.items()]
page.say(f"In purity, the full recipe {listed(verdicts)}.")

# %% [markdown]
# The published figures need care. Every painter in the paper has 100 works, so its overall purity should equal the mean
# over its painters. The table below sets the two side by side. The paper does not explain the gap, nor say whether
# dropped works are counted. We quote its overall figures, and score every work in all our own tables from here on.

# %%
show.published()

# %% [markdown]
# ## Can another recipe do better?
#
# CLIP works in twelve layers. The last was trained to match captions, which mostly say *what* is shown. The middle ones
# should respond more to *how* it is painted: strokes, edges and neighbouring colours. Our recipe, `best`, leads with
# those layers, links each work to the ten most like it, and cuts that web where it is thinnest. It uses no names
# either.
#
# For a ceiling we add a *supervised probe*, which reads the same features but is taught the painters, and is tested on
# works that it has not seen.

# %%
best, probe = painters.best(cluster_seeds), painters.probe(cluster_seeds)
scores = page.scores([paper, best, probe, paper.chance()], "purity", "ari", "nmi")
page.plot(scores.assign(published=float("nan")), "Two recipes without labels, and the ceiling.", panel="metric")

# %% [markdown]
# ARI is the measure that luck cannot raise, so the two recipes are compared on it, seed by seed.

# %%
page.results(page.scores([paper, best, probe], "ari"), "ARI, with its standard deviation (SD) over seeds.")
page.results(page.differences([(best, paper)], "ari"), "Our recipe minus the paper's, in ARI.")

# %% [markdown]
# A recipe can be tuned until it suits one set of painters. We chose ours on the first five, in alphabetical order, of
# ten Impressionist and Post-Impressionist painters, and then froze it. On that collection the later half of the
# alphabet is the fair test. On any other, the whole chapter is such a test, and the later half is a second look.

# %%
later = painters.later_half()
ours, theirs = later.best(cluster_seeds), later.paper(cluster_seeds)
scores = page.scores([ours, theirs], "purity", "ari", "nmi")
page.say(f"On {listed(later.works.names)} alone, our recipe {ours.minus(theirs).words()} the paper's.")
page.results(page.differences([(ours, theirs)], "ari"), "Our recipe minus the paper's, on the later half.")

# %% [markdown]
# An overall score can hide a painter who is never found. Each cell below is the share of one painter's works that lie
# in a cluster named after that painter. A painter who leads no cluster scores nothing, and the cell is blank.

# %%
show.by_painter([*alone.values(), paper, best, probe])

# %% [markdown]
# ## The map
#
# Each dot is a work. A dot of one colour lies in a cluster named after its own painter, and a dot with a ring of
# another colour does not. Point at a dot, tap it, or focus the map and use the arrow keys to see the painting. Press a
# name to see that painter alone.
#
# Only nearness means anything here: the axes and the gaps between islands do not. Our recipe makes its clusters before
# any map is drawn, so they may overlap on it.

# %%
show.map([paper, best])

# %% [markdown]
# ## What stands at the centre of each cluster?
#
# The work nearest a cluster's centre shows what the cluster is about. As in the paper, CLIP gives it a caption, by
# choosing from a fixed bank of descriptions. A caption is only the closest on offer, and is no catalogue entry.
#
# Above each picture are the cluster's number on the map, the share of its commonest painter, and who painted this work.
# We call a cluster *right* if the two painters are the same.

# %%
show.centres(paper)
show.centres(best)

# %% [markdown]
# ## Painter, subject or museum?
#
# Painters have favourite subjects, and museums photograph in their own ways, so a cluster may follow either and only
# seem to follow a hand. We score the same clusters against each thing that we know of the works. The measure is NMI
# corrected for luck (AMI), so that a label gains nothing by having many classes. If the catalogue has no subject, we
# use that of CLIP's caption, which favours any recipe that reads CLIP.

# %%
follows = show.rivals([paper, best])
page.say(f"The paper's clusters {follows['paper']}. Ours {follows['best']}.")

# %% tags=["answer"]
page.answer(
    f"Across {len(painters.works.names)} painters, the paper's recipe puts {paper.purity:.0%} of works in a",
    f"cluster led by their own painter, where luck gives {paper.chance().purity:.0%}.",
    f"Our recipe reaches {best.purity:.0%} and {best.minus(paper).words()} it in ARI",
    f"({best.score().value:z.3f} against {paper.score().value:z.3f}), with clusters that {follows['best']};",
    f"a model that is taught the names reaches {probe.purity:.0%}.",
)
