import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from minhwa_lib.protocols.duplicates import nearest_neighbours
from minhwa_lib.protocols.splits import deal, make_protocol, merge_groups


def collection(seed, size=240):
    random = np.random.default_rng(seed)
    labels = random.choice(["a", "b", "c", ""], size, p=[0.5, 0.25, 0.2, 0.05]).astype(object)
    labels[:3] = "tiny"
    sources = random.choice(["home", "x", "y", ""], size, p=[0.55, 0.2, 0.15, 0.1]).astype(object)
    return labels, sources, random.integers(3 * size, size=size)


@given(st.integers(0, 999), st.sampled_from(["P1", "P2", "P3", "LOSO"]), st.booleans())
def test_no_group_is_ever_on_two_sides(seed, name, fixed_folds):
    labels, sources, groups = collection(seed)
    folds = np.arange(len(labels)) % 5 if fixed_folds else deal(groups, [labels, sources], 5, seed)
    task = make_protocol(name, labels, sources, groups, folds, seed)
    assert task.testable
    assert "tiny" in task.set_aside
    for split in task.splits:
        train, validation, test = (set(groups[rows]) for rows in split)
        assert not (train & test or validation & test or train & validation)
        assert (task.truth[np.concatenate(split)] >= 0).all()


@given(st.integers(0, 999))
def test_folds_are_stratified(seed):
    labels, sources, _ = collection(seed)
    counts = pd.crosstab(labels, deal(np.arange(len(labels)), [labels, sources], 5, seed))
    assert (counts.max(axis=1) - counts.min(axis=1)).max() <= 1


def test_p3_goes_from_the_dominant_source_to_known_others():
    labels, sources, groups = collection(0)
    labels[np.flatnonzero(sources == "home")[3:12]] = "only at home"
    task = make_protocol("P3", labels, sources, groups, deal(groups, [labels], 5, 0), 0)
    (split,) = task.splits
    assert set(sources[split.train]) == {"home"}
    assert set(sources[split.test]) == {"x", "y"}
    assert "only at home" in task.set_aside


def test_duplicates_and_declared_groups_chain_together():
    groups = merge_groups(np.array([[0, 1]]), ["", "screen", "screen", "", ""])
    assert groups.tolist() == [0, 0, 0, 1, 2]


def test_neighbours_match_a_full_search():
    vectors = np.random.default_rng(0).normal(size=(600, 8))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    similarity = vectors @ vectors.T
    np.fill_diagonal(similarity, -np.inf)
    rows, cosines = nearest_neighbours(vectors, 3)
    assert (rows == np.argsort(-similarity, 1)[:, :3]).all()
    assert np.allclose(cosines, np.take_along_axis(similarity, rows, 1))
