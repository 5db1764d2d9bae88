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
patch_encoder = "google/siglip2-base-patch16-224"
resamples = 10_000
public = False

# %%
from minhwa_lib import open_chapter
from minhwa_lib.report import Exhibition, Explorer

page = open_chapter("explorer", globals())
exhibition = Exhibition(page.study)

# %% [markdown]
# ## Reading the viewer
#
# - **The objects** under a painting are those that its record names, and then the model's guesses. Choose one for its
#   {term}`evidence map`, from a model that never saw this painting, with each occurrence outlined. Read the score under
#   the picture: every map has a brightest place, even for an object that is not there.
# - **Find a motif** shows a wall of details for any motif of the glossary, named in Korean or English, with a line
#   where the likely ones end.
# - **Boxes** are the catalogue's crops. They are the answer that a map should give.
# - **Saliency** shows which patches speak for the catalogue's genre. It need not agree with the symbols.
# - **Delete patches** removes each {term}`patch` in the order of the map on show. The probability is that of the
#   {term}`surrogate`, a linear classifier of the mean patch, so it differs from the prediction beside it. If the
#   evidence curve falls no faster than the random one, the surrogate does not rest on those symbols.
# - **The address** of this page records the view. Copy it to show someone the same thing.
#
# The viewer opens on the most typical painting of the largest class.
# One painting proves nothing: chapters 5 and 6 measure these maps over the whole collection. To search for any word
# or detail, and to record what you decide, run `minhwa desk` on this book's folder. To drive the viewer from Python,
# run `minhwa lab`.

# %% [markdown]
# ## What it is made from
#
# Pictures alone are enough to browse. The rest is added as far as the collection allows, starting with the object maps
# and the crops' boxes.

# %%
exhibition.add_maps()

# %% [markdown]
# A label brings each painting's prediction, its saliency and the deletion of patches.

# %%
exhibition.add_predictions()

# %% [markdown]
# Captions in two fields or more bring the bars that show which field the model attends to.

# %%
exhibition.add_attention()

# %% tags=["answer"]
exhibition.write(page.run)
Explorer(page.run)
