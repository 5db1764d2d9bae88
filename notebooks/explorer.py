# %% [markdown]
# # Explore the evidence
#
# Where does the model find each symbol, and what becomes of the genre when it is taken away?

# %% tags=["parameters", "remove-cell"]
manifest = None  # the path of your collection's manifest; None is the demo
run = "../_build/lab"
seed = 0
device = "auto"
precision = "auto"
encoder = "hf-hub:timm/vit_base_patch16_clip_224.openai"
resamples = 10_000
public = False

# %%
from minhwa_lib import open_chapter
from minhwa_lib.protocols.needs import missing
from minhwa_lib.report.viewer import Explorer
from minhwa_lib.report.viewer.exhibition import Exhibition
from minhwa_lib.study.best_maps import BestMaps
from minhwa_lib.study.examples import one_per_class
from minhwa_lib.study.grounding import Grounding
from minhwa_lib.study.perturbation import surrogates

page = open_chapter("explorer", globals())
study = page.study
exhibition = Exhibition(study, page.showable)

if not (without_labels := study.obstacle("P1")):
    exhibition.add_predictions(study.classify("best"))
    exhibition.add_deletion(surrogates(study))
    if study.languages and len(study.field_names) > 1:
        exhibition.add_attention(study.classify("cross_attention"))

if not (without_maps := missing(study.corpus, "objects") or (grounding := Grounding(study)).obstacle):
    exhibition.add_maps(BestMaps(grounding))

typical, _ = one_per_class(study, page.showable)
exhibition.write(page.run, opening=typical)
Explorer(page.run)

# %% [markdown]
# ## Reading the viewer
#
# - **The overlay** is an {term}`evidence map`, from a model that never saw this painting. Choose one object or all of
#   them, and point at a {term}`patch` for its likeliest objects. The threshold is a share of the map's own peak, so
#   read the peak under the picture: every map has a brightest place, even for an object that is not there.
# - **Boxes** are the catalogue's crops. They are the answer that a map should give.
# - **Saliency** shows which patches speak for the catalogue's genre. It need not agree with the symbols.
# - **Delete patches** removes them in the order of the map on show. The probability is that of the
#   {term}`surrogate`, a linear classifier of the mean patch, so it differs from the prediction beside it. If the
#   evidence curve falls no faster than the random one, the surrogate does not rest on those symbols.
# - **The address** of this page records the view. Copy it to show someone the same thing.
#
# The viewer opens on the most typical painting of the largest class.
# One painting proves nothing: chapters 5 and 6 measure these maps over the whole collection. To drive the viewer from
# Python, run `minhwa lab` on this book's folder.

# %%
for reason in filter(None, (without_labels, without_maps, missing(study.corpus, "captions"))):
    page.note(f"The viewer could show more. {reason}")
