"""From the comparisons that test each claim to its verdict."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from minhwa_lib.analysis.claims import Claim, Direction

ALPHA = 0.05
VERDICTS = ("supported", "contradicted", "inconclusive", "not testable")
KEY = ["chapter", "label", "protocol", "model", "variant", "baseline", "metric"]
COLUMNS = [*KEY, "value", "low", "high", "sd", "p", "n"]
Row = Mapping[str, Any]


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return adjusted.clip(max=1)


def _p_above(row: Row, threshold: float, sign: int, resamples: int) -> float:
    """How surprising the data are if sign x difference is no more than `threshold`, on a two-sided scale."""
    lead = sign * row["value"] - threshold
    if not lead > 0:
        return 1.0
    counted = row["p"] if threshold == 0 else 1.0
    # When no resample crosses zero, the counted p says only how many there were.
    exhausted = np.isclose(counted, 2 / (resamples + 1))
    arm = abs(row["value"] - row["low" if sign > 0 else "high"])
    if (threshold == 0 and not exhausted) or np.isnan(arm):
        return counted
    # The interval's arm on that side gives the standard error. Two models that agree on n works give an empty
    # interval, yet may differ on 3/n of others (the rule of three).
    arm = max(arm, 3 / row["n"]) if threshold else max(arm, 1e-12)
    error = arm / NormalDist().inv_cdf(1 - ALPHA / 2)
    return min(counted, 2 * NormalDist().cdf(-lead / error))


def _evidence(row: Row, direction: Direction, margin: float, resamples: int) -> dict[str, float]:
    """A p-value for the direction and one for its denial. A large p alone is never evidence of no difference."""

    def above(threshold: float, sign: int) -> float:
        return _p_above(row, threshold, sign, resamples)

    sign = 1 if direction in ("above", "not above") else -1
    if direction in ("above", "below"):
        return {"p_for": above(0, sign), "p_against": min(above(-margin, -sign), above(0, -sign))}
    signs = (1, -1) if direction == "same" else (sign,)
    return {
        "p_for": max(above(-margin, -each) for each in signs),
        "p_against": min(above(margin, each) for each in signs),
    }


def _weakest(claim: Claim, resamples: int) -> dict[str, Any]:
    """A claim is as strong as its weakest comparison, and that is the one reported."""
    tested = [
        row | _evidence(row, direction, claim.margin, resamples)
        for part, direction in claim.expects.items()
        for row in claim.rows[part]
    ]
    weakest = min(tested, key=lambda row: (-row["p_for"], row["p_against"], abs(row["value"])))
    return weakest | {"p_against": min(1.0, len(tested) * min(row["p_against"] for row in tested))}


def judge(claims: Mapping[str, Claim], resamples: int) -> pd.DataFrame:
    """One row per claim: `verdict`, and the `estimate`, `low`, `high` and key of its weakest comparison.

    Holm's correction over all testable claims keeps the chance of any false support at 5%, and likewise of any false
    contradiction.
    """
    weakest = {name: _weakest(claim, resamples) for name, claim in claims.items() if claim.testable}
    tested = pd.DataFrame(list(weakest.values()), list(weakest), [*COLUMNS, "p_for", "p_against"])
    supported = holm(tested["p_for"].to_numpy(float)) < ALPHA
    denied = holm(tested["p_against"].to_numpy(float)) < ALPHA
    # A real but tiny effect in the claimed direction is support, and the estimate shows its size.
    contradicted = denied & (tested["p_for"] >= ALPHA)
    tested["verdict"] = np.select([supported, contradicted], ["supported", "contradicted"], "inconclusive")
    findings = tested.reindex(list(claims)).rename(columns={"value": "estimate"})
    return findings.fillna({"verdict": "not testable"}).rename_axis("claim").reset_index()
