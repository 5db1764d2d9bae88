# %% [markdown]
# # Findings
#
# Which of the published claims does this collection bear out?

# %% tags=["parameters"]
run = "../_build/lab"
public = False

# %%
from minhwa_lib import open_chapter
from minhwa_lib.report import Findings

page = open_chapter("findings", globals())

# %% [markdown]
# ## The claims
#
# Each claim is tested by comparisons that are the same for every collection.
# The published figure was measured on the paper's own
# corpus. A claim that fails here is not thereby wrong there: it does not carry over to this collection.
#
# Where a claim rests on several comparisons, it needs them all, and the table shows the weakest.

# %%
findings = Findings(page.run)
findings.write()
page.table(findings.table(), "The published claims, in the order of the chapters.")

# %% [markdown]
# ## What the verdicts mean
#
# | Verdict | Meaning |
# |---|---|
# | supported | The difference is in the claimed direction. For a claim of no difference, it lies inside the margin. |
# | contradicted | It is reversed, or shown to be under the margin. For a claim of no difference, it lies outside. |
# | inconclusive | The collection is too small to say. This is not evidence against the claim. |
# | not testable | The collection lacks what the claim needs, or that step was not run. |
#
# The margin is 0.02 for macro-F1, average precision, purity and deletion AUC, 0.005 for IoU and 0.1 for the text gate.
# With so many claims, some would pass by luck. Holm's correction {cite:p}`holm1979` keeps the chance of any false
# "supported" at 5%, so a claim whose interval only just clears zero may be inconclusive here. The intervals are
# conditional on the fitted models.
#
# ## How this book was made

# %%
page.table(findings.settings(), "Provenance. Every figure is in results/metrics.csv.")

# %% tags=["answer"]
supported, contradicted, inconclusive, untestable = findings.tally
page.answer(
    f"Of {findings.tally.sum()} claims, this collection supports {supported} and contradicts {contradicted}.",
    f"It leaves {inconclusive} inconclusive, and cannot test {untestable}.",
)
