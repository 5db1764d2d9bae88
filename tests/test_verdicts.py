from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from minhwa_lib.analysis.claims import Claim, declarations
from minhwa_lib.analysis.verdicts import holm, judge
from minhwa_lib.protocols.outcomes import Name, Predictions

SHARES = np.array([0.4, 0.25, 0.15, 0.12, 0.08])


def simulated(random, truth, skill, rows=None):
    """A model that knows the answer with probability `skill`, and otherwise guesses."""
    guesses = np.where(random.random(len(truth)) < skill, truth, random.integers(5, size=len(truth)))
    rows = np.arange(len(truth)) if rows is None else rows
    values = {"truth": truth, "probabilities": np.eye(5)[guesses]}
    about = {"rows": rows, "folds": rows % 5, "groups": rows, "informed": rows >= 0, "resamples": 1000}
    return Predictions(name=Name("genre", "P1", "model"), values=values, classes=list("abcde"), **about)


def verdicts(estimates, direction, resamples=10_000):
    claims = {
        str(number): Claim(statement="", expects=direction, rows={"": [{"n": 1000, **estimate}]})
        for number, estimate in enumerate(estimates)
    }
    return judge(claims, resamples)["verdict"].tolist()


@pytest.mark.parametrize(
    ("direction", "value", "half_width", "p", "expected"),
    [
        ("above", 0.05, 0.02, 0.001, "supported"),
        ("above", -0.05, 0.02, 0.001, "contradicted"),
        ("above", 0.0, 0.01, 0.9, "contradicted"),
        ("above", 0.02, 0.05, 0.4, "inconclusive"),
        ("below", -0.05, 0.02, 0.001, "supported"),
        ("same", 0.0, 0.01, 0.9, "supported"),
        ("same", 0.0, 0.08, 0.99, "inconclusive"),
        ("same", -0.06, 0.02, 0.001, "contradicted"),
        ("not above", -0.1, 0.05, 0.001, "supported"),
        ("not above", 0.0, 0.05, 0.9, "inconclusive"),
        ("not above", 0.1, 0.05, 0.001, "contradicted"),
        ("not below", -0.1, 0.05, 0.001, "contradicted"),
    ],
)
def test_a_verdict_follows_the_interval_and_the_margin(direction, value, half_width, p, expected):
    assert verdicts([{"value": value, "low": value - half_width, "high": value + half_width, "p": p}], direction) == [
        expected
    ]


def test_agreeing_on_a_few_works_is_no_proof_of_equivalence():
    identical = {"value": 0.0, "low": 0.0, "high": 0.0, "p": 1.0}
    assert verdicts([identical | {"n": 10}, identical | {"n": 1000}], "same") == ["inconclusive", "supported"]


def test_claims_without_their_rows_are_not_testable():
    claims = {name: claim for chapter in declarations().values() for name, claim in chapter.claims.items()}
    assert judge(claims, 200)["verdict"].tolist() == ["not testable"] * 31
    row = {"value": 0.5, "low": 0.4, "high": 0.6, "p": 0.0, "n": 100}
    half = Claim(statement="", expects={"content": "above", "style": "below"}, rows={"content": [row]})
    assert judge({"half": half}, 200)["verdict"].tolist() == ["not testable"]


@pytest.mark.parametrize("resamples", [100, 200, 999])
def test_few_resamples_still_find_a_plain_difference_and_no_false_one(resamples):
    random, supporting = np.random.default_rng(resamples), 0
    truth = random.choice(5, 300, p=SHARES)

    def thirty(skill):
        pairs = ((simulated(random, truth, skill), simulated(random, truth, 0.4)) for _ in range(30))
        return [vars(replace(ours, resamples=resamples).minus(theirs)) for ours, theirs in pairs]

    assert verdicts(thirty(0.8), "above", resamples) == ["supported"] * 30
    for _ in range(10):
        supporting += "supported" in verdicts(thirty(0.4), "above", resamples)
    assert supporting <= 1


def test_holm_on_a_worked_example():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    borderline = {"value": 0.05, "low": 0.005, "high": 0.095, "p": 0.03}
    assert verdicts([borderline], "above") == ["supported"]
    assert verdicts([borderline] * 3, "above") == ["inconclusive"] * 3


@pytest.mark.slow
def test_null_runs_support_a_claim_no_more_than_one_time_in_twenty():
    random, supporting, different = np.random.default_rng(0), 0, []
    for _ in range(200):
        truth = random.choice(5, 300, p=SHARES)
        estimates = [simulated(random, truth, 0.6).minus(simulated(random, truth, 0.6)) for _ in range(4)]
        supporting += "supported" in verdicts([vars(each) for each in estimates], "above", 1000)
        different += [each.p < 0.05 for each in estimates]
    assert binomtest(supporting, 200, 0.05, "greater").pvalue > 0.05
    assert binomtest(sum(different), len(different), 0.05).pvalue > 0.01


def true_macro_f1(skill):
    hits = SHARES * (skill + (1 - skill) / 5)
    return np.mean(2 * hits / (SHARES + SHARES * skill + (1 - skill) / 5))


@pytest.mark.slow
def test_intervals_cover_the_truth_nineteen_times_in_twenty():
    random, covered = np.random.default_rng(1), {"score": 0, "paired": 0, "unpaired": 0}
    gap = true_macro_f1(0.7) - true_macro_f1(0.5)
    for _ in range(200):
        truth, other = random.choice(5, (2, 400), p=SHARES)
        good, elsewhere = simulated(random, truth, 0.7), simulated(random, other, 0.5, np.arange(400, 800))
        found = good.score(), good.minus(simulated(random, truth, 0.5)), good.minus(elsewhere)
        for kind, estimate, value in zip(covered, found, (true_macro_f1(0.7), gap, gap), strict=True):
            covered[kind] += estimate.low <= value <= estimate.high
    assert all(binomtest(count, 200, 0.95).pvalue > 0.01 for count in covered.values()), covered
