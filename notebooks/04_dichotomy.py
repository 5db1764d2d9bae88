# %% [markdown]
# # 4. Content and style
#
# Do labels for what a painting shows travel between museums, where labels for how it looks do not?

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
from minhwa_lib.models import Blend, ImageOnly, TextOnly
from minhwa_lib.report import fates, listed

page = open_chapter("dichotomy", globals())
study = page.study
answers = {"move": f"The labels can be compared only within the collection. {study.lacks('P3')}"}

# %% [markdown]
# ## A prediction
#
# A {term}`content label` says what is depicted. Captions describe that, and a peony is a peony in any museum. A
# {term}`style label` says how or when a work was made. Captions may omit it, and the image mixes it up with the
# museum's own lighting, mounts and taste.
#
# The paper predicts, then, that text is good at content and stays good after a move, while style lives in the image and
# is lost in the move. We try every label in the manifest, with the same two models. Each label's own names are masked.

# %%
image, text, best = ImageOnly(), TextOnly(), Blend()
content, style = study.design.testable_labels("content"), study.design.testable_labels("style")
travellers = study.travelling(*content, *style)
cases = [(label, "P1") for label in content + style] + [(label, "P3") for label in travellers]

# %% [markdown]
# Each label is predicted with the sources mixed (P1) and, where other museums hold enough of its classes, after the
# move (P3). Our own recipe reads both picture and caption.

# %%
found = {(case, model): study.classify(model, *case) for case in cases for model in (image, text, best)}
page.ledger.keep(found[case, model] for case in cases for model in (image, text))
page.plot(page.scores(found.values()), "Macro-F1 for every label.")

# %% [markdown]
# The labels have different numbers of classes, and so different levels of chance. A score has to be read against its
# own.

# %%
chances = page.scores(found[case, image].chance() for case in cases)
levels = chances.pivot(index="label", columns="protocol", values="value").add_prefix("Chance, ")
levels["Kind"] = [study.corpus.manifest.labels[label].kind for label in levels.index]
page.table(levels.rename_axis("Label").reset_index(), "The labels and their chance levels.")

# %% [markdown]
# ## Which reads it better, image or text?
#
# A bar to the right of the line favours the image. Only works with a caption are compared, so that an empty field does
# not count against the text.

# %%
pairs = {case: (found[case, image], found[case, text]) for case in cases}
page.plot(page.differences(pairs.values()), "Image minus text.")
looks = page.differences([pairs[label, "P1"] for label in style], claim="style_is_in_the_image")

# %% [markdown]
# A model that reads both need not choose. If ours lies to the right of the line for a label, the captions or its second
# encoder add something to CLIP's view.

# %%
ours = page.differences((found[case, best], found[case, image]) for case in cases)
page.plot(ours, "Our recipe, which reads both, minus the image alone.")

# %% [markdown]
# ## Which labels survive the move?
#
# We say that a label *survives* if, in new collections, it keeps more than half of the lead over chance that it had
# at home (P2). As in the paper's account, content is judged by the text model and style by the image.

# %%
moves = {(label, model): study.move(model, label) for label in travellers for model in (image, text)}
drops = page.differences((each.moved, baseline) for each in moves.values() for baseline in (each.stayed, each.halfway))
by_text = [moves[label, text] for label in study.travelling(*content)]
by_image = [moves[label, image] for label in study.travelling(*style)]

# %% [markdown]
# The paper's claim has two parts, and needs both: every content label stays above its halfway mark, and every style
# label falls below its own.

# %%
for part, judged in {"content": by_text, "style": by_image}.items():
    leads = [(each.moved, each.halfway) for each in judged]
    page.differences(leads, claim="content_transfers_style_does_not", part=part)

# %%
study.require("P3")
table = fates(content=by_text, style=by_image)
page.table(table, "Each label before and after the move.")
readings = table["Label"] + " (" + table["Kind"] + ") " + table["The label"]
answers["move"] = f"In other collections, {listed(readings)}."

# %% [markdown]
# A label goes against the prediction if it is content and is lost, or style and survives. One that is in doubt counts
# for neither side.

# %%
study.require("P3")
lost = [each.moved.name.label for each in by_text if each.lead.high < 0]
kept = [each.moved.name.label for each in by_image if each.lead.low > 0]
answers["paper"] = f"Labels that clearly go against the paper's prediction: {listed(lost + kept)}."

# %% tags=["answer"]
page.answer(*answers.values())
