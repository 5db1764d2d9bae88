import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import average_precision_score
from sklearn.svm import LinearSVC

from minhwa_lib import InputError
from minhwa_lib.analysis import calibration
from minhwa_lib.analysis.company import strongest_leads
from minhwa_lib.analysis.confounds import erase, trends
from minhwa_lib.analysis.faithfulness import perturbation_curves
from minhwa_lib.features.fields import mean_of_fields
from minhwa_lib.models import blend
from minhwa_lib.models.detector import GlobalDetector, PatchMil
from minhwa_lib.models.estimator import Estimator, logistic_on_counts
from minhwa_lib.models.fusion import Concatenation, CrossAttention, TextGate
from minhwa_lib.models.grounded import Mixture
from minhwa_lib.models.validation import cross_validate, gather
from minhwa_lib.protocols.metrics import macro_f1
from minhwa_lib.protocols.outcomes import Predictions
from minhwa_lib.protocols.splits import make_split
from minhwa_lib.study.worklists import disputed

ROWS = np.arange(240)
TRUTH = ROWS % 3
SPLITS = [make_split(ROWS >= 0, fold == ROWS // 80, ROWS, TRUTH, 0) for fold in range(3)]
LOGISTIC = logistic_on_counts()
READS = {
    Concatenation(): ("image", "text"),
    CrossAttention(): ("image", "fields"),
    TextGate(): ("image", "text"),
    Mixture(): ("patches", "text"),
    blend.Blend(): ("image", "text", "groups"),
    LOGISTIC: ("counts",),
    Estimator(estimator=LinearSVC()): ("image", "fields"),
}


def features(kind, seed=0):
    random = np.random.default_rng(seed)
    image, fields = random.normal(size=(240, 12)), random.normal(size=(240, 3, 8))
    image[ROWS, TRUTH] += 3
    fields[ROWS, 1, TRUTH] += 3
    fields[::7], fields[::2, 0] = np.nan, np.nan
    image, fields = image.astype(np.float32), fields.astype(np.float32)
    found = dict.fromkeys(("image", "patches", "counts"), image) | {
        "fields": fields,
        "text": mean_of_fields(fields),
        "groups": ROWS,
    }
    return {name: found[name] for name in READS.get(kind, kind.reads)}


def fit(kind, inputs, truth=TRUTH, splits=SPLITS):
    return cross_validate(kind, [(inputs, truth)] * len(splits), splits)


def probabilities(kind, inputs, truth=TRUTH, splits=SPLITS):
    return gather(splits, [outputs for _, outputs in fit(kind, inputs, truth, splits)])["probabilities"]


@pytest.mark.parametrize("kind", READS)
def test_a_model_learns_and_falls_to_chance_on_shuffled_labels(kind):
    assert macro_f1(TRUTH, probabilities(kind, features(kind)).argmax(1)) > 0.85
    shuffled = np.random.default_rng(0).permutation(TRUTH)
    assert macro_f1(shuffled, probabilities(kind, features(kind), shuffled).argmax(1)) < 1 / 3 + 0.1


@pytest.mark.parametrize("kind", READS)
def test_a_prediction_ignores_its_own_label_and_the_other_test_works(kind):
    inputs, others, test = features(kind), features(kind, seed=1), SPLITS[0].test
    changed, relabelled = {name: values.copy() for name, values in inputs.items()}, TRUTH.copy()
    for name in set(changed) - {"groups"}:
        changed[name][test[1:]] = 50 * others[name][test[1:]]
    relabelled[test] = 0
    before, after = probabilities(kind, inputs, TRUTH, SPLITS[:1]), probabilities(kind, changed, relabelled, SPLITS[:1])
    assert (before[0] == after[0]).all()


def test_cross_attention_is_the_papers_equation_and_skips_empty_fields():
    inputs = features(CrossAttention())
    model, outputs = fit(CrossAttention(), inputs)[0]
    with torch.no_grad():
        image, fields, _ = model.prepare(inputs)
        scores = model.key(fields[1]) @ model.query(image[1]) / 128**0.5
    assert outputs["attention"][1] == pytest.approx(scores.softmax(0).numpy(), abs=0.02)
    assert outputs["attention"][0].sum() == 0
    assert outputs["attention"][2, 0] == 0


@pytest.mark.parametrize("rows", [15, 60])
def test_ridge_leaves_whole_groups_out_exactly(rows):
    random = np.random.default_rng(0)
    x, y, weights = random.normal(size=(rows, 20)), random.normal(size=(rows, 3)), random.uniform(0.5, 2, rows)
    groups = np.maximum(np.arange(rows), 2)
    coefficients, left_out, _ = blend.ridge(x.astype(np.float32), y, weights, groups, (2.0,))
    assert coefficients == pytest.approx(Ridge(2, fit_intercept=False).fit(x, y, weights).coef_.T, abs=1e-3)
    for held in (groups == 2, groups == 9):
        expected = Ridge(2, fit_intercept=False).fit(x[~held], y[~held], weights[~held]).predict(x[held])
        assert left_out[held] == pytest.approx(expected, abs=1e-2)


@pytest.mark.parametrize("kind", [Concatenation(hidden=0), Concatenation()])
def test_deletion_curves_equal_deleting_one_patch_at_a_time(kind):
    random = np.random.default_rng(0)
    tokens = (features(LOGISTIC)["counts"][:, None] + random.normal(size=(240, 10, 12))).astype(np.float32)
    surrogate = fit(kind, {"patches": tokens.mean(1)})[0][0]
    scores, fill = random.random((20, 10)), tokens[SPLITS[0].train].mean((0, 1))
    curves = perturbation_curves(surrogate, tokens[:20], TRUTH[:20], {"given": scores.reshape(20, 2, 5)})
    damaged = tokens[:20].copy()
    for step, patches in enumerate(np.argsort(-scores, 1).T, 1):
        damaged[np.arange(20), patches] = fill
        expected = surrogate.predict({"patches": damaged.mean(1)}, ROWS[:20])["probabilities"][ROWS[:20], TRUTH[:20]]
        assert curves["given"]["deletion"][:, step] == pytest.approx(expected, abs=1e-4)
    assert (curves["gradient"]["deletion_auc"] < curves["given"]["deletion_auc"]).all()


def test_a_setting_is_a_constructor_argument_and_the_given_model_stays_untrained():
    small = Concatenation(hidden=5, epochs=1)
    fitted, _ = fit(small, features(small))[0]
    assert fitted.weights()["layers.0.weight"].shape == (5, 20)
    assert small.weights() == {}
    with pytest.raises(InputError, match="did you mean 'focal'"):
        Concatenation(loss="focall")


def test_a_trend_that_comes_from_mixing_sources_vanishes_and_a_true_one_does_not():
    random = np.random.default_rng(0)
    steps = random.integers(3, size=600)
    home, noise = random.random(600) < np.take([0.85, 0.5, 0.15], steps), random.normal(0, 0.05, 600)
    mixed = trends(steps, 0.3 * ~home + noise, home, np.arange(600), 500, 0)
    assert mixed["pooled"].value == pytest.approx(0.105, abs=0.02)
    assert mixed["within"].low < 0 < mixed["within"].high
    assert mixed["shortfall"].high < 0
    falling = trends(steps, noise - 0.1 * steps, home, np.arange(600), 500, 0)
    assert falling["within"].value == pytest.approx(-0.1, abs=0.01)
    assert falling["shortfall"].low > 0


def test_only_wrong_labels_are_disputed_and_the_plainest_first():
    probabilities = np.r_[[[0.6, 0.4], [0.05, 0.95]], [[0.9, 0.1]] * 10, [[0.1, 0.9]] * 10]
    values = {"probabilities": probabilities, "truth": np.r_[1, 0, [0] * 10, [1] * 10]}
    about = dict.fromkeys(("rows", "folds", "groups", "informed"), np.arange(100, 122))
    table = disputed(Predictions(name=None, values=values, classes=["cat", "dog"], **about))
    assert table[["catalogued", "suggested"]].T.to_dict("list") == {101: ["cat", "dog"], 100: ["dog", "cat"]}
    assert table.index.tolist() == [101, 100]


def test_erasure_hides_the_source_and_keeps_the_rest():
    image, source = features(LOGISTIC)["counts"], np.where(ROWS % 2, "a", "b")
    image[:, 5] += 4 * (source == "a")
    erased = erase(image, source, ROWS[:160])

    def accuracy(x, y):
        return LogisticRegression().fit(x[:160], y[:160]).score(x[160:], y[160:])

    assert accuracy(image, source) > 0.9 > 0.65 > accuracy(erased, source)
    assert accuracy(erased, TRUTH) > 0.9


def test_calibration_finds_the_temperature_and_keeps_its_coverage():
    random = np.random.default_rng(0)
    logits = 2 * random.normal(size=(6000, 6))
    truth, overconfident = (logits + random.gumbel(size=logits.shape)).argmax(1), softmax(3 * logits, 1)
    temperature = calibration.fit_temperature(overconfident[:3000], truth[:3000])
    calibrated = calibration.tempered(overconfident, temperature)
    threshold = calibration.shortlist_threshold(calibrated[:3000], truth[:3000])
    assert temperature == pytest.approx(3, rel=0.07)
    assert (calibrated[np.arange(3000, 6000), truth[3000:]] >= threshold).mean() == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("kind", [GlobalDetector(), PatchMil()])
def test_a_detector_learns_and_falls_to_chance_on_shuffled_objects(kind):
    random = np.random.default_rng(0)
    objects, tokens, places = (
        TRUTH[:, None] == np.arange(3),
        random.normal(size=(240, 9, 96)),
        random.integers(9, size=240),
    )
    tokens[ROWS, places] += 3 * random.normal(size=(3, 96))[TRUTH]
    inputs = {"pooled": tokens.mean(1).astype(np.float32), "tokens": tokens.astype(np.float16)}
    shuffled = random.permutation(objects)
    assert average_precision_score(objects, probabilities(kind, inputs, objects)) > 0.9
    assert average_precision_score(shuffled, probabilities(kind, inputs, shuffled)) < 1 / 3 + 0.1


def test_motifs_keep_company_only_where_it_was_planted():
    def held(seed, planted):
        random = np.random.default_rng(seed)
        present = pd.DataFrame(random.random((240, 12)) < 0.3).add_prefix("m")
        present["m1"] |= planted & present["m0"] & (random.random(240) < 0.7)
        leads = strongest_leads(present, present, np.triu(np.ones((12, 12), bool), 1), ROWS, 200, seed)
        return [pair for pair, lead in leads.items() if lead.low > 0]

    assert all(("m0", "m1") in held(seed, planted=True) for seed in range(3))
    # The eight luckiest of 66 pairs, ten times over: one in forty should pass by chance.
    assert sum(len(held(seed, planted=False)) for seed in range(10)) <= 6
