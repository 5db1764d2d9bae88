# %% [markdown]
# # 2. Image and text
#
# Do a painting and its caption together name the genre better than either alone?

# %% tags=["parameters"]
manifest = None  # the path of your collection's manifest; None is the demo
run = "../_build/lab"
seed = 0
device = "auto"
precision = "auto"
encoder = "hf-hub:timm/vit_base_patch16_clip_224.openai"
resamples = 10_000
public = False
lora = None  # None runs the LoRA control on a GPU only; True or False decides
lora_epochs = 10

# %%
import numpy as np

from minhwa_lib import open_chapter
from minhwa_lib.models.losses import LOSSES
from minhwa_lib.protocols.needs import era_label
from minhwa_lib.report import figures
from minhwa_lib.report.wording import counted, listed

page = open_chapter("fusion", globals())
study = page.study
page.stop_if(study.obstacle("P1"))

# %% [markdown]
# ## Four ways to read a record
#
# A picture shows composition and colour. A caption names things that a model might not recognise. The paper compares
# four classifiers with the same small head: image only, text only, the two joined end to end (*concatenation*), and
# *cross-attention*, in which the image chooses which caption fields to heed.
#
# Beside them stands our own recipe, `best`, which the {doc}`method <method>` page describes. Every painting is
# predicted by a model that never saw it.

# %%
fused = page.has("captions")
p1 = {model: study.classify(model) for model in study.models}
page.keep(*p1.values())
yardsticks = [study.zero_shot(), p1["image"].majority()]
scores = page.scores([*p1.values(), *yardsticks], "macro_f1", "accuracy")
classes = p1["image"].classes
page.results(
    scores,
    f"Predicting {study.target} under P1, "
    f"over {counted(len(classes), 'class', 'classes')}. Chance is {1 / len(classes):.3f}.",
)

# %% [markdown]
# *Zero-shot* is CLIP asked to pick a genre's name with no training at all. The gap between it and the image-only head
# is what the collection's own labels teach.
#
# A higher score in that table may be luck. A paired {term}`bootstrap` asks whether the same works, drawn again and
# again, keep favouring the same model. A bar that stays clear of the dashed line is a real difference.

# %%
CONTRASTS = [
    ("concat", "image"),
    ("concat", "text"),
    ("cross_attention", "concat"),
    ("best", "concat" if fused else "image"),
]


def contrasts(found):
    return [(found[ours], found[theirs]) for ours, theirs in CONTRASTS if ours in found and theirs in found]


gains = page.differences([*contrasts(p1), (p1["image"], yardsticks[0])])
page.differences((each, each.chance()) for each in p1.values())
page.plot(gains, f"Paired differences under P1, from {resamples:,} resamples.")
page.results(gains, "The same differences. Those against text use only the works that have a caption.")

# %% [markdown]
# ## Inside one collection
#
# Museums collect different genres and write in different ways, so a model might score well by recognising the museum.
# P2 removes that shortcut: it trains and tests inside the largest source.

# %%
p2 = {}
if page.allows(study.obstacle("P2")):
    p2 = {model: study.classify(model, protocol="P2") for model in study.models}
    page.keep(*p2.values())
    page.scores(p2.values(), "accuracy")
    both = [*p1.values(), p1["image"].chance(), *p2.values(), p2["image"].chance()]
    page.plot(
        page.scores(both), f"All sources, and {study.dominant_source} alone ({len(p2['image'].classes)} classes)."
    )
    page.results(page.differences(contrasts(p2)), "Paired differences inside the largest source.")

# %% [markdown]
# ## Which genres are confused?
#
# Each row of this grid is a true genre, and shows where its works were sent. A perfect model would fill the diagonal.

# %%
deployed = p1["cross_attention" if fused else "image"]
confusion = deployed.confusion()
mistakes = confusion.mask(np.eye(len(confusion), dtype=bool)).stack()
true, taken = mistakes.idxmax()
worst = (
    f"The commonest slip sends {mistakes.max():.0%} of {true} to {taken}."
    if mistakes.max()
    else "No work is misplaced."
)
page.figure(
    figures.heat_map(confusion, "Predicted", "Catalogued"),
    f"Confusions of the {deployed.name.model.replace('_', '-')} model, in percent. {worst}",
    worst,
)

# %% [markdown]
# ## Where does the gain come from?
#
# The paper finds that fusion helps rare genres most. As it does, we call the smallest three eighths of the classes rare
# and the largest quarter common.

# %%
if fused:
    pairs = [(p1["concat"], p1["text"]), (p1["concat"], p1["image"])]
    page.results(
        page.differences(pairs, "rare_f1", "common_f1", "rare_minus_common_f1"), "The gain from fusion, by class size."
    )

# %% [markdown]
# Which part of the caption does the work? We remove one field at a time and train the text model again. A field that
# others repeat can go without loss, even if it is informative. Where the catalogue is bilingual, we also try each
# language alone.

# %%
ablated = []
if fused:
    fields = study.fields()
    for position, field in enumerate(study.field_names if len(study.field_names) > 1 else []):
        ablated.append(study.classify("text", variant=f"without {field}", fields=np.delete(fields, position, 1)))
    for language in study.languages if len(study.languages) > 1 else []:
        only = {"en": "English only", "ko": "Korean only"}[language]
        ablated.append(study.classify("text", variant=only, fields=study.fields(languages=[language])))
    page.scores(ablated)
    page.plot(
        page.differences((each, p1["text"]) for each in ablated), "The text model with part of the caption removed."
    )

# %% [markdown]
# ## Two doubts
#
# *Is it the loss?* All heads above weigh rare classes up. Here the same head is trained with no weighting, with the
# focal loss {cite:p}`lin2017` and with the class-balanced loss {cite:p}`cui2019`. This ablation is our own; the paper
# keeps its version in a supplement.

# %%
head = "concat" if fused else "image"
losses = [study.classify(head, variant=f"{loss.replace('_', '-')} loss", loss=loss) for loss in LOSSES[1:]]
page.scores(losses)
page.results(page.differences((each, p1[head]) for each in losses), "Other losses against the weighted cross-entropy.")

# %% [markdown]
# *Is the image model held back by a frozen encoder?* {term}`LoRA` {cite:p}`hu2022` retrains CLIP itself (rank 8, alpha
# 16, dropout 0.1), with as many trainable numbers as the head has.

# %%
if lora or (lora is None and study.runtime.device.startswith("cuda")):
    labels = [label for label in (study.target, era_label(study.corpus)) if label and not study.obstacle("P1", label)]
    pairs = [(study.adapt(label, lora_epochs), study.classify("image", label)) for label in labels]
    page.say(f"LoRA ran in this build, on {listed(labels)}, for up to {counted(lora_epochs, 'epoch')}.")
    page.results(page.scores(each for pair in pairs for each in pair), "Adapted and frozen image models.")
    page.results(page.differences(pairs), "LoRA against frozen features.")
else:
    page.note(
        "LoRA did not run in this build. It runs by default on a GPU; "
        "on a CPU it takes hours, and `-p lora true` turns it on."
    )

# %% tags=["answer"]
if fused:
    over_image, over_text = p1["concat"].minus(p1["image"]), p1["concat"].minus(p1["text"])
    page.answer(
        f"For {study.target}, joining image and text {over_image.words()} the image alone ({over_image} macro-F1)",
        f"and {over_text.words()} the text alone ({over_text}).",
        f"It scores {p1['concat'].score().value:.3f}, "
        f"and our own recipe {p1['best'].score().value:.3f}, where chance is {1 / len(classes):.3f}.",
    )
else:
    page.answer(
        "This collection has no captions to join.",
        f"From the image alone, {study.target} scores {p1['image'].score()} macro-F1, "
        f"where chance is {1 / len(classes):.3f}.",
    )
