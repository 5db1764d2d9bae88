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
patch_encoder = "google/siglip2-base-patch16-224"
resamples = 10_000
public = False
lora = None  # None runs the LoRA control on a GPU only; True or False decides
lora_epochs = 10

# %%
from minhwa_lib import open_chapter
from minhwa_lib.models import Blend, Concatenation, CrossAttention, ImageOnly, Lora, TextOnly, ZeroShot
from minhwa_lib.report import counted, figures, listed, title

page = open_chapter("fusion", globals())
study = page.study
answers = {}

# %% [markdown]
# ## Four ways to read a record
#
# A picture shows composition and colour. A caption names things that a model might not recognise. The paper compares
# four classifiers with the same small head: image only, text only, the two joined end to end (*concatenation*), and
# *cross-attention*, in which the image chooses which caption fields to heed.
#
# Beside them stands our own recipe, `best`, which the {doc}`method <method>` page describes. Every painting is
# predicted by a model that never saw it.
#
# Each model is an object whose settings can be changed here: `Concatenation(hidden=64)` would try a smaller head.

# %%
image, text = ImageOnly(), TextOnly()
concat, attention = Concatenation(), CrossAttention()
best = Blend()
models = study.supported(image, text, concat, attention, best)

# %% [markdown]
# We train each model five times, leaving out a different fifth of the works, and score it on the works left out. Two
# yardsticks join them in the table.

# %%
p1 = {model: study.classify(model) for model in models}
page.ledger.keep(p1.values())
zero_shot, majority = study.classify(ZeroShot()), p1[image].majority()
scores = page.scores([*p1.values(), zero_shot, majority], "macro_f1", "accuracy")

# %%
classes = len(p1[image].classes)
page.results(scores, f"Predicting {study.target} under P1, over {classes} classes. Chance is {1 / classes:.3f}.")
answers["scores"] = (
    f"For {study.target}, the image alone scores {p1[image].score().value:.3f} macro-F1 "
    f"and our own recipe {p1[best].score().value:.3f}, where chance is {1 / classes:.3f}."
)

# %% [markdown]
# *Zero-shot* is CLIP asked to pick a genre's name with no training at all. The gap between it and the image-only head
# is what the collection's own labels teach.
#
# A higher score in that table may be luck. A paired {term}`bootstrap` asks whether the same works, drawn again and
# again, keep favouring the same model. A bar that stays clear of the dashed line is a real difference.

# %%
rival = study.supported(concat, image)[0]
taught = page.differences([(p1[image], zero_shot)], claim="training_beats_zero_shot")
ours = page.differences([(p1[best], p1[rival])])
over_chance = page.differences((each, each.chance()) for each in p1.values())
page.plot([taught, ours], f"Paired differences under P1, from {resamples:,} resamples.")

# %% [markdown]
# Now the paper's own question. Joining image and text has to beat each of them alone, and the two ways of joining
# should come out level.

# %%
study.require("captions")
described = page.differences([(p1[text], p1[text].chance())], claim="captions_carry_genre")
gains = page.differences([(p1[concat], p1[image]), (p1[concat], p1[text])], claim="fusion_helps")
designs = page.differences([(p1[attention], p1[concat])], claim="fusion_designs_tie")
page.plot([gains, designs], "What joining image and text gains.")
page.results(
    [gains, designs, ours, taught], "The same differences. Those against text use only the works that have a caption."
)

# %%
study.require("captions")
over_image, over_text = p1[concat].minus(p1[image]), p1[concat].minus(p1[text])
answers["fusion"] = (
    f"Joining image and text {over_image.words()} the image alone ({over_image}) "
    f"and {over_text.words()} the text alone ({over_text})."
)

# %% [markdown]
# ## Inside one collection
#
# Museums collect different genres and write in different ways, so a model might score well by recognising the museum.
# P2 removes that shortcut: it trains and tests inside the largest source.

# %%
p2 = {model: study.classify(model, protocol="P2") for model in models}
page.ledger.keep(p2.values())
accuracies = page.scores(p2.values(), "accuracy")
both = page.scores([*p1.values(), p1[image].chance(), *p2.values(), p2[image].chance()])
page.plot(both, f"All sources, and {study.design.dominant_source} alone ({len(p2[image].classes)} classes).")
ours = page.differences([(p2[best], p2[rival])])

# %% [markdown]
# The two panels have different works, and may have different classes, so compare the order of the models and not their
# scores. The paired differences show whether fusion still helps.

# %%
study.require("P2", "captions")
gains = page.differences([(p2[concat], p2[image]), (p2[concat], p2[text])], claim="fusion_helps_within_source")
designs = page.differences([(p2[attention], p2[concat])])
page.results([gains, designs, ours], "Paired differences inside the largest source.")

# %% [markdown]
# ## Which genres are confused?
#
# Each row of this grid is a true genre, and shows where its works were sent. A perfect model would fill the diagonal.

# %%
confusion = study.classify(study.deployed).confusion()
slips = confusion.stack().drop([(name, name) for name in confusion.index])
true, taken = slips.idxmax()
worst = f"The commonest slip sends {slips.max():.0%} of {true} to {taken}." if slips.max() else "No work is misplaced."
caption = f"Confusions of the {title(study.deployed.name).lower()} model, in percent. {worst}"
page.figure(figures.heat_map(confusion, "Predicted", "Catalogued"), caption)

# %% [markdown]
# ## Where does the gain come from?
#
# The paper finds that fusion helps rare genres most. As it does, we call the smallest three eighths of the classes rare
# and the largest quarter common.

# %%
study.require("captions")
over_text, over_image = (p1[concat], p1[text]), (p1[concat], p1[image])
rare = page.differences([over_text], "rare_minus_common_f1", claim="fusion_helps_rare_genres")
by_size = page.differences([over_text, over_image], "rare_f1", "common_f1", "rare_minus_common_f1")
page.results(by_size, "The gain from fusion, by class size.")

# %% [markdown]
# Which part of the caption does the work? We remove one field at a time and train the text model again. A field that
# others repeat can go without loss, even if it is informative. Where the catalogue is bilingual, we also try each
# language alone.

# %%
study.require("captions")
ablations = study.captions.ablations()
ablated = {variant: study.classify(text, variant=variant, fields=fields) for variant, fields in ablations}
scores = page.scores(ablated.values())
page.plot(
    page.differences((each, p1[text]) for each in ablated.values()), "The text model with part of the caption removed."
)

# %% [markdown]
# In the paper, the field that matters most is `object1`, its first description of an object. A catalogue that has a
# field of that name tests the same claim.

# %%
study.require("captions")
without_object1 = [(each, p1[text]) for variant, each in ablated.items() if variant == "without object1"]
leaning = page.differences(without_object1, claim="object_field_carries_text")

# %% [markdown]
# ## Two doubts
#
# *Is it the loss?* All heads above weigh rare classes up. Here the same head is trained with no weighting, with the
# focal loss {cite:p}`lin2017` and with the class-balanced loss {cite:p}`cui2019`. This ablation is our own; the paper
# keeps its version in a supplement.

# %%
losses = {"plain": "plain loss", "focal": "focal loss", "class_balanced": "class-balanced loss"}
tried = [study.classify(rival.changed(loss=loss), variant=variant) for loss, variant in losses.items()]
scores = page.scores(tried)
page.results(page.differences((each, p1[rival]) for each in tried), "Other losses against the weighted cross-entropy.")

# %% [markdown]
# *Is the image model held back by a frozen encoder?* {term}`LoRA` {cite:p}`hu2022` retrains CLIP itself (rank 8, alpha
# 16, dropout 0.1), with as many trainable numbers as the head has.

# %%
page.optional(
    lora,
    "LoRA did not run in this build. It runs by default on a GPU; "
    "on a CPU it takes hours, and `-p lora true` turns it on.",
)
adapted = Lora(encoder=study.features.encoders.image, epochs=lora_epochs)
labels = list(filter(None, [study.target, study.design.era]))
pairs = [(study.classify(adapted, label), study.classify(image, label)) for label in labels]
page.say(f"LoRA ran in this build, on {listed(labels)}, for up to {counted(lora_epochs, 'epoch')}.")
page.results(page.scores(each for pair in pairs for each in pair), "Adapted and frozen image models.")
page.results(page.differences(pairs, claim="lora_does_not_help"), "LoRA against frozen features.")

# %% tags=["answer"]
page.answer(*answers.values(), study.lacks("captions"))
