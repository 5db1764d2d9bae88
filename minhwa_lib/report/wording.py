"""How names and numbers read on a page."""

import pandas as pd

from minhwa_lib._util.words import counted as counted
from minhwa_lib._util.words import listed as listed
from minhwa_lib.protocols.bootstrap import Estimate

NAMES = {
    "image": "Image only",
    "text": "Text only",
    "concat": "Concatenation",
    "cross_attention": "Cross-attention",
    "best": "Our recipe (best)",
    "zero_shot": "Zero-shot",
    "lora": "LoRA",
    "majority": "Always the largest class",
    "half_of_P2": "Halfway from P2 to chance",
    "P1": "P1",
    "global": "Global token",
    "patch_mil": "Patch-MIL",
    "text_oracle": "Text (oracle)",
    "shuffled": "Shuffled evidence",
    "gradient": "Gradient × token",
    "centre": "Centre of the canvas",
    "own_object": "The object's own map",
    "usual_place": "Where it usually lies",
    "mixture": "Baseline mixture",
    "evidence_expert": "Object-evidence expert",
    "guided_pooling": "Object-guided pooling",
    "distillation": "Evidence distillation",
    "pretraining": "Two-stage pretraining",
    "macro_f1": "Macro-F1",
    "micro_f1": "Micro-F1",
    "rare_f1": "F1, rare classes",
    "common_f1": "F1, common classes",
    "rare_minus_common_f1": "Rare minus common",
    "micro_ap": "Micro-AP",
    "macro_ap": "Macro-AP",
    "deletion_auc": "Deletion AUC",
    "insertion_auc": "Insertion AUC",
    "top_tenth": "Top tenth inserted",
    "iou": "IoU",
    "iou_above_0.1": "Share above IoU 0.1",
    "ari": "ARI",
    "nmi": "NMI",
    "ami": "AMI",
    "other_works": "the other works",
    "share": "share of works",
    "paper": "The paper's recipe",
    "probe": "Supervised probe",
    **{block: block.upper() for block in ("rgb", "hsv", "lbp", "glcm", "clip")},
}
PROTOCOLS = {"P1": "P1: all sources", "P2": "P2: one source", "P3": "P3: new sources", "LOSO": "Each source held out"}


def title(key: str) -> str:
    """What a page calls a model or a metric.

    Parameters
    ----------
    key
        Its name in metrics.csv.

    Examples
    --------
    >>> title("concat"), title("field_length")
    ('Concatenation', 'Field length')
    """
    return NAMES.get(key, key.replace("_", " ").capitalize())


def part(column: str, value: str) -> str:
    """One part of a result's key. Labels and variants are the user's own words."""
    if column == "protocol":
        return PROTOCOLS.get(value, value)
    return value if column in ("label", "variant") else title(value)


def estimate(row: pd.Series) -> Estimate:
    return Estimate(row["value"], row["low"], row["high"], row["sd"], row["p"], row["n"])


def contrast(row: pd.Series) -> str:
    """A difference's key in words."""
    variant = f" ({row['variant']})" if row["variant"] else ""
    return f"{title(row['model'])}{variant} minus {title(row['baseline'])}: {title(row['metric'])}, {row['label']}"
