"""Class discovery by cross-validated k-means metaclustering (Davicioni et al. 2009).

Each run holds out a tenth of the samples, picks the genes that differ between the starting groups in
the rest, clusters the rest, and gives each held-out sample its nearest centroid. Two samples'
similarity is the share of the runs that held out both in which they got the same centroid.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from sdx_core.errors import SdxError
from sdx_core.explore.progress import Progress, unwatched
from sdx_core.explore.selection import by_variance, complete

RUNS = 2000
P_VALUE = 1e-5
SIGNATURE = 0.5  # the paper's genes are those used in this share of the runs
MIN_SAMPLES = 12
MIN_GROUP = 3
MAX_CANDIDATES = 10_000  # the most variable; the paper's own filter left 11,694 probe sets
MAX_GENES = 500  # the most significant in each run; the paper's rounds used 199 to 485
_BATCH = 50  # runs whose genes are tested in one matrix product


@dataclass(frozen=True, eq=False)
class Metaclusters:
    clusters: pd.Series  # "Cluster 1" is the largest
    similarity: pd.DataFrame  # in the order of its tree; NaN for a pair never held out together
    scaling: pd.DataFrame  # two coordinates for each sample
    stability: pd.Series  # each sample's mean similarity to the others of its cluster
    gene_frequency: pd.Series  # share of runs that picked each gene, highest first
    runs: int  # those that found genes to cluster on
    test: str

    @property
    def signature(self) -> list[str]:
        return list(self.gene_frequency.index[self.gene_frequency >= SIGNATURE])


def metacluster(
    levels: pd.DataFrame,
    groups: pd.Series,
    k: int,
    *,
    runs: int = RUNS,
    p_value: float = P_VALUE,
    seed: int = 0,
    progress: Progress = unwatched,
) -> Metaclusters:
    """For a second round, pass the first round's clusters as `groups`.

    A sample with no group, or in a very small one, is clustered but has no say in the choice of genes.
    """
    from sklearn.cluster import KMeans

    sizes = groups.reindex(levels.index).value_counts()
    codes = sizes.index[sizes >= MIN_GROUP].get_indexer(groups.reindex(levels.index))
    if len(levels) < max(MIN_SAMPLES, 3 * k) or codes.max() < 1:
        raise SdxError(
            f"Finding {k} clusters needs at least {max(MIN_SAMPLES, 3 * k)} samples, and two starting groups "
            f"of {MIN_GROUP} or more. Samples: {len(levels)}; such groups: {codes.max() + 1}."
        )
    table = complete(levels, by_variance(levels)[:MAX_CANDIDATES])
    values, n = table.to_numpy(), len(table)
    random = np.random.default_rng(seed)
    held_out = np.array([random.choice(n, max(2, round(n / 10)), replace=False) for _ in range(runs)])
    by_gene = np.ascontiguousarray((values - values.mean(axis=0)).T, dtype=np.float32)
    together, tried = np.zeros((n, n), np.int32), np.zeros((n, n), np.int32)
    picked, clustered = np.zeros(table.shape[1]), 0
    chosen = _genes_of_runs(values, codes, held_out, p_value)
    for run, (test, genes) in enumerate(zip(held_out, chosen, strict=True)):
        progress(run / runs)
        if len(genes) < 2:
            continue
        points = by_gene[genes].T
        training = np.delete(points, test, axis=0)
        if len(np.unique(training.sum(axis=1))) < k:  # too few distinct points for k centroids
            continue
        start = int(random.integers(2**31))
        nearest = KMeans(k, init="random", n_init=1, random_state=start).fit(training).predict(points[test])
        together[np.ix_(test, test)] += nearest[:, None] == nearest
        tried[np.ix_(test, test)] += 1
        picked[genes] += 1
        clustered += 1
    if clustered < runs / 2:
        raise SdxError(
            f"Only {clustered:,} of {runs:,} runs found genes that differ between the starting groups at "
            f"p < {p_value:g}. The groups are alike, or too small for that threshold: try a larger one."
        )
    similarity = np.where(tried > 0, together / np.maximum(tried, 1), np.nan)
    np.fill_diagonal(similarity, 1)
    frequency = pd.Series(picked / runs, index=table.columns).sort_values(ascending=False, kind="stable")
    test_name = "t test" if codes.max() == 1 else "Kruskal-Wallis test"
    return _summarise(similarity, table.index, k, frequency[frequency > 0], clustered, test_name)


def _genes_of_runs(
    values: np.ndarray, codes: np.ndarray, held_out: np.ndarray, p_value: float
) -> Iterator[np.ndarray]:
    """Each run's significant genes, from the labels of its training samples alone.

    Both tests are functions of the share of variance that lies between the groups: of the values for
    the t test, of the ranks for Kruskal-Wallis. Ranks are taken once, which needs no labels.
    """
    n_groups = codes.max() + 1
    scores = values if n_groups == 2 else scipy.stats.rankdata(values, axis=0)
    scores = (scores - scores.mean(axis=0)).astype(np.float32)
    squares = scores**2
    for start in range(0, len(held_out), _BATCH):
        tests = held_out[start : start + _BATCH]
        training = np.tile((codes >= 0).astype(np.float32), (len(tests), 1))
        np.put_along_axis(training, tests, 0, axis=1)
        n = training.sum(axis=1, keepdims=True)
        total, between = np.zeros((2, len(tests), scores.shape[1]))
        for group in range(n_groups):
            members = training[:, codes == group]
            sums = members @ scores[codes == group]
            total += sums
            between += sums**2 / np.maximum(members.sum(axis=1, keepdims=True), 1)
        spread = training @ squares - total**2 / n
        # A gene that varies only in the held-out samples has nothing left here but rounding error.
        varies = spread > 1e-4 * squares.sum(axis=0)
        shares = np.where(varies, (between - total**2 / n) / np.where(varies, spread, 1), 0)
        if n_groups == 2:
            needed = scipy.stats.beta.isf(p_value, 0.5, (n - 2) / 2)
        else:
            needed = scipy.stats.chi2.isf(p_value, n_groups - 1) / (n - 1)
        for share, least in zip(shares, needed, strict=True):
            significant = np.flatnonzero(share > least)
            yield significant[np.argsort(-share[significant])[:MAX_GENES]]


def _summarise(
    similarity: np.ndarray, samples: pd.Index, k: int, frequency: pd.Series, runs: int, test: str
) -> Metaclusters:
    distance = 1 - np.where(np.isnan(similarity), np.nanmean(similarity), similarity)
    tree = hierarchy.linkage(squareform(distance, checks=False), "average")
    cut = pd.Series(hierarchy.fcluster(tree, k, "maxclust"), index=samples)
    clusters = cut.map({code: f"Cluster {rank}" for rank, code in enumerate(cut.value_counts().index, 1)})
    fellows = (cut.to_numpy()[:, None] == cut.to_numpy()) & ~np.eye(len(cut), dtype=bool)
    stability = pd.DataFrame(similarity, index=samples).where(fellows).mean(axis=1)
    order = hierarchy.leaves_list(tree)
    return Metaclusters(
        clusters=clusters,
        similarity=pd.DataFrame(similarity, index=samples, columns=samples).iloc[order, order],
        scaling=pd.DataFrame(_classical_scaling(distance), index=samples, columns=["Axis 1", "Axis 2"]),
        stability=stability,
        gene_frequency=frequency,
        runs=runs,
        test=test,
    )


def _classical_scaling(distance: np.ndarray) -> np.ndarray:
    squared = distance**2
    inner = (squared.mean(axis=0) + squared.mean(axis=1, keepdims=True) - squared - squared.mean()) / 2
    sizes, axes = scipy.linalg.eigh(inner, subset_by_index=[len(inner) - 2, len(inner) - 1])
    return (axes * np.sqrt(sizes.clip(min=0)))[:, ::-1]
