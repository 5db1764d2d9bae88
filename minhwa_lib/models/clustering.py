"""Grouping works without labels. Each method is told only how many clusters to make."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import laplacian
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifier
from sklearn.manifold import TSNE
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import ThreadpoolController

from minhwa_lib._util.progress import run_all
from minhwa_lib.features.store import Arrays
from minhwa_lib.protocols.splits import FOLDS

PERPLEXITY = 30
LEARNING_RATE = 200
QUICK_TO_SETTLE = 1000  # a map of up to this many works needs only half of the usual 1,000 steps
CLUSTERS_PER_PAINTER = 20

MIDDLE_LAYERS = slice(3, 6)
EMBEDDING_WEIGHT = 0.5
COMPONENTS = 128
NEIGHBOURS = 10


def z_scores(*blocks: np.ndarray) -> np.ndarray:
    """The blocks end to end, each column with mean 0 and variance 1."""
    return StandardScaler().fit_transform(np.hstack([block.reshape(len(block), -1) for block in blocks]))


def draw_map(features: np.ndarray, seed: int) -> Arrays:
    """Two t-SNE coordinates per work, as `points`. The start is random, so seeds show how much the map can vary."""
    steps = 500 if len(features) <= QUICK_TO_SETTLE else 1000
    settings = {"perplexity": PERPLEXITY, "learning_rate": LEARNING_RATE, "max_iter": steps, "init": "random"}
    return {"points": TSNE(random_state=seed, **settings).fit_transform(features)}


def _assign(points: np.ndarray, fitted: KMeans) -> Arrays:
    distances = fitted.transform(points)
    return {"clusters": distances.argmin(1), "distance": distances.min(1)}


def two_stage_kmeans(points: np.ndarray, count: int, seed: int) -> Arrays:
    """Make many `fine` clusters, keep the larger half, and cluster their centres.

    `clusters` gives every work its nearest final centre, at `distance`. `retained` gives a work the final cluster of
    its fine one, or -1 if that was dropped.
    """
    fine = KMeans(min(CLUSTERS_PER_PAINTER * count, len(points)), n_init=1, random_state=seed).fit(points)
    sizes = np.bincount(fine.labels_, minlength=fine.n_clusters)
    kept = np.argsort(-sizes, kind="stable")[: len(sizes) // 2]
    final = KMeans(count, n_init=10, random_state=seed).fit(fine.cluster_centers_[kept])
    inherited = np.full(len(sizes), -1)
    inherited[kept] = final.labels_
    return _assign(points, final) | {"fine": fine.labels_, "retained": inherited[fine.labels_]}


def cluster_map(features: np.ndarray, count: int, seed: int) -> Arrays:
    """The paper's method: two stages of k-means on the `points` of a t-SNE map."""
    drawn = draw_map(features, seed)
    return two_stage_kmeans(drawn["points"], count, seed) | drawn


def manner(middle_layers: np.ndarray, *embeddings: np.ndarray) -> Arrays:
    """Unit vectors led by the middle layers. Each block is scaled as a whole, so its width gives it no advantage."""
    blocks = [normalize(z_scores(middle_layers)), *(EMBEDDING_WEIGHT * normalize(z_scores(x)) for x in embeddings)]
    joined = np.hstack(blocks)
    reduction = PCA(min(COMPONENTS, *joined.shape), svd_solver="randomized", random_state=0)
    return {"manner": normalize(reduction.fit_transform(joined))}


def cluster_graph(features: np.ndarray, count: int, seed: int) -> Arrays:
    """Spectral clustering (Ng, Jordan and Weiss) of the graph that links each work to its nearest neighbours."""
    links = csr_array(kneighbors_graph(features, NEIGHBOURS))
    walk = eye_array(len(features)) - laplacian(links + links.T, normed=True) / 2
    # scikit-learn's own solver factorises the graph, which fills in on a large one, and warns if it is in pieces.
    points = normalize(randomized_svd(walk.tocsr(), count, n_oversamples=30, n_iter=60, random_state=seed)[0])
    return _assign(points, KMeans(count, n_init=10, random_state=seed).fit(points))


def probe(features: np.ndarray, truth: np.ndarray, seed: int) -> Arrays:
    """Out-of-fold guesses of a linear model that is taught the painters."""
    model = make_pipeline(StandardScaler(), RidgeClassifier(features.shape[1] / 4, class_weight="balanced"))
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    return {"clusters": cross_val_predict(model, features, truth, cv=folds)}


def each_seed(method: Callable[..., Arrays], seeds: Sequence[int], *arguments: object) -> Arrays:
    """Stack `method(*arguments, seed)`. Each gets one thread: the order of a parallel sum would change the map."""
    pools = ThreadpoolController()

    def run(seed: int) -> Arrays:
        with pools.select(user_api="openmp").limit(limits=1):  # this limit is kept per thread
            return method(*arguments, seed)

    with pools.select(user_api="blas").limit(limits=1):
        results = run_all(run, seeds)
    return {name: np.stack([result[name] for result in results]) for name in results[0]}
