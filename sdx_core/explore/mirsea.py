"""MicroRNA set enrichment analysis (miRSEA), with the settings of Tan et al. 2022.

A pathway's set is the microRNAs that target any of its genes. Each one's fold change is multiplied by
1 + w, where w is 1 minus the hypergeometric p of its targets in the pathway. A weighted
Kolmogorov-Smirnov statistic then says whether the set gathers at either end of the ranked microRNAs.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from sdx_core.errors import SdxError
from sdx_core.explore.enrichment import GeneSets
from sdx_core.explore.progress import Progress, unwatched
from sdx_core.explore.selection import by_variance, complete, two_groups

PERMUTATIONS = 5000
MIN_SET, MAX_SET = 10, 200  # `_Sets` counts a set's members in one byte
MIN_MEASURED = 0.5
P_VALUE, Q_VALUE = 0.01, 0.05  # the paper's thresholds
MIN_GROUP = 5  # with fewer in each group, no shuffling of the labels can reach the paper's p
_BLOCK = 3_000_000  # members' steps held at a time
_ONE = 2**30  # the walk is in fixed point: integers add up several times as fast


@dataclass(frozen=True, eq=False)
class Mirsea:
    # By pathway: microRNAs, es, nes, pvalue, qvalue, significant, leading_edge, targets. A positive score
    # means that the microRNAs which target the pathway are higher in the first group.
    table: pd.DataFrame
    fold_changes: pd.Series
    weights: pd.DataFrame  # pathways by microRNAs: 1 + w for a member, NaN otherwise
    skipped: int  # pathways outside the limits on size or on the share measured

    def walk(self, pathway: str) -> pd.DataFrame:
        """The microRNAs in rank order: score, member, and the running enrichment score."""
        order, score, member, running = _walk(
            self.fold_changes.to_numpy(), self.weights.loc[pathway].to_numpy()
        )
        steps = {"score": score, "member": member, "running": running}
        return pd.DataFrame(steps, index=self.fold_changes.index[order])


def mirsea(
    levels: pd.DataFrame,
    labels: pd.Series,
    first: str,
    base: str,
    targets: GeneSets,
    pathways: GeneSets,
    *,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
    progress: Progress = unwatched,
) -> Mirsea:
    """`targets` maps each microRNA, named as in `levels`, to its target genes."""
    in_first = two_groups(labels.reindex(levels.index), first, base, MIN_GROUP)
    compared = levels.loc[in_first.index]
    table = complete(compared, by_variance(compared))
    weights = _weights(targets, pathways, table.columns)
    contrast = np.where(in_first, 1 / in_first.sum(), -1 / (~in_first).sum())
    shuffled = np.random.default_rng(seed).permuted(np.tile(contrast, (permutations, 1)), axis=1)
    changes = (np.vstack([contrast, shuffled]) @ table.to_numpy()).astype(np.float32)
    scores = _enrichment_scores(changes, weights.to_numpy(dtype=np.float32), progress)
    fold_changes = pd.Series(changes[0].astype(float), index=table.columns)
    result = _significance(scores).set_index(weights.index)
    result.insert(0, "microRNAs", weights.count(axis=1))
    edges = {
        name: table.columns[_leading_edge(fold_changes.to_numpy(), weight)].tolist()
        for name, weight in zip(weights.index, weights.to_numpy(), strict=True)
    }
    result["leading_edge"] = [", ".join(edge) for edge in edges.values()]
    result["targets"] = [
        ", ".join(sorted(frozenset().union(*(targets[mirna] & pathways[name] for mirna in edge))))
        for name, edge in edges.items()
    ]
    order = np.lexsort((-result["nes"].abs(), result["pvalue"]))
    return Mirsea(result.iloc[order], fold_changes, weights, len(pathways) - len(weights))


def _weights(targets: GeneSets, pathways: GeneSets, measured: pd.Index) -> pd.DataFrame:
    from sklearn.preprocessing import MultiLabelBinarizer

    members = MultiLabelBinarizer(sparse_output=True).fit_transform([*pathways.values(), *targets.values()])
    by_pathway, by_mirna = (
        scipy.sparse.csr_array(part) for part in (members[: len(pathways)], members[len(pathways) :])
    )
    shared = (by_pathway @ by_mirna.T).toarray()
    mirnas = pd.Index(list(targets))
    present = mirnas.isin(measured)
    targeting, seen = (shared > 0).sum(axis=1), (shared[:, present] > 0).sum(axis=1)
    kept = (targeting >= MIN_SET) & (targeting <= MAX_SET) & (seen >= MIN_MEASURED * targeting)
    kept &= seen < len(measured)  # a set of everything has nothing to be ranked against
    if not kept.any():
        raise SdxError(
            f"None of the {len(pathways):,} pathways is targeted by {MIN_SET} to {MAX_SET} microRNAs of "
            f"which at least half were measured. The cohort has {present.sum():,} of the target table's "
            f"{len(mirnas):,} microRNAs. Check that both files are human and name genes by symbol."
        )
    shared = shared[kept][:, present]
    rows, columns = np.nonzero(shared)
    sizes, reach = by_pathway.sum(axis=1)[kept], by_mirna.sum(axis=1)[present]
    weights = np.full(shared.shape, np.nan)
    weights[rows, columns] = 1 + _chance_of_fewer(
        shared[rows, columns], members.shape[1], sizes[rows], reach[columns]
    )
    names = pd.Index(list(pathways), name="pathway")[kept]
    return pd.DataFrame(weights, index=names, columns=mirnas[present]).reindex(columns=measured)


def _chance_of_fewer(hits: np.ndarray, genes: int, sizes: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """1 minus the hypergeometric p. Hits are few, so adding up the terms is far quicker than SciPy's `sf`."""
    starts = np.cumsum(hits) - hits
    fewer = np.arange(hits.sum()) - starts.repeat(hits)
    terms = scipy.stats.hypergeom.logpmf(fewer, genes, sizes.repeat(hits), reach.repeat(hits))
    return np.add.reduceat(np.exp(terms), starts)


class _Sets:
    """The members of all pathways in one row, pathway after pathway.

    A pathway moves only its own members, so one ranking of the fold changes serves every pathway.
    """

    def __init__(self, weights: np.ndarray) -> None:
        pathway, mirna = np.nonzero(~np.isnan(weights))
        # Many pathways give a microRNA the same weight. Sorted, the distinct pairs are quick to look up.
        pairs, self.pair = np.unique(np.c_[mirna, weights[pathway, mirna]], return_inverse=True, axis=0)
        self.mirna, self.weight = pairs[:, 0].astype(int), pairs[:, 1].astype(np.float32)
        # A byte for each pathway, so that one 64-bit addition counts the members of eight.
        word, byte = np.divmod(pathway, 8)
        flags = np.zeros((word[-1] + 1, weights.shape[1], 8), np.uint8)
        flags[word, mirna, byte] = 1
        self.flags = flags.view(np.uint64)[:, :, 0]
        self.counts = np.zeros((len(flags), weights.shape[1] + 1), np.uint64)
        self.start = word * self.counts.strides[0] + byte

    def place(self, changes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each member's weighted change, and how many non-members have a lower one."""
        order = changes.argsort()
        self.flags.take(order, axis=1).cumsum(axis=1, out=self.counts[:, 1:])
        weighted = changes.take(self.mirna) * self.weight
        lower = changes[order].searchsorted(weighted).take(self.pair)
        return weighted.take(self.pair), lower - self.counts.view(np.uint8).take(self.start + 8 * lower)


def _enrichment_scores(changes: np.ndarray, weights: np.ndarray, progress: Progress) -> np.ndarray:
    """Pathways by rows of fold changes: the extreme of `_walk`, found from the members' steps alone."""
    sizes = (~np.isnan(weights)).sum(axis=1)
    sets = _Sets(weights[np.argsort(sizes, kind="stable")])  # those of one size are scored together
    alike = {size: np.flatnonzero(sizes == size) for size in np.unique(sizes).tolist()}
    scores, rows = np.empty((len(weights), len(changes))), _BLOCK // sizes.sum() + 1
    weighted, passed = np.empty((rows, sizes.sum()), np.float32), np.empty((rows, sizes.sum()), np.int32)
    for start in range(0, len(changes), rows):
        progress(start / len(changes))
        block = -changes[start : start + rows]  # the highest first
        for row, change in enumerate(block):
            weighted[row], passed[row] = sets.place(change)
        end = 0
        for size, pathways in alike.items():
            span = slice(end, end + len(pathways) * size)
            parts = [part[: len(block), span].reshape(len(block), -1, size) for part in (weighted, passed)]
            scores[pathways, start : start + rows] = _extremes(parts[0], parts[1], block.shape[1] - size).T
            end = span.stop
    return scores


def _extremes(weighted: np.ndarray, passed: np.ndarray, non_members: int) -> np.ndarray:
    """A set's members lie along the last axis. Both arrays rise together, so each is sorted alone."""
    heights = np.abs(np.sort(weighted)) + np.float32(1e-12)
    steps = (heights * (_ONE / heights.sum(axis=-1, keepdims=True))).astype(np.int32)
    after = steps.cumsum(axis=-1, dtype=np.int32) - np.sort(passed) * round(_ONE / non_members)
    peak, trough = after.max(axis=-1), (after - steps).min(axis=-1)
    return np.where(peak > -trough, peak, trough) / _ONE


def _walk(fold_changes: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, ...]:
    """The rank order, and in that order each score, membership and the running enrichment score."""
    score = fold_changes * np.nan_to_num(weight, nan=1)
    order = np.argsort(-score, kind="stable")
    score, member = score[order], ~np.isnan(weight[order])
    hits, misses = np.abs(score) * member, ~member
    return order, score, member, np.cumsum(hits / hits.sum() - misses / misses.sum())


def _leading_edge(fold_changes: np.ndarray, weight: np.ndarray) -> np.ndarray:
    order, _, member, running = _walk(fold_changes, weight)
    extreme = np.abs(running).argmax()
    edge = slice(extreme + 1) if running[extreme] > 0 else slice(None, extreme, -1)
    return order[edge][member[edge]]


def _significance(scores: np.ndarray) -> pd.DataFrame:
    """GSEA's normalised score, p and false discovery rate, each sign against shuffles of its own sign.

    The first column is the observed score. It counts among its shuffles, so that p is never zero.
    """
    observed = scores[:, 0]
    nes, p, q = np.zeros(len(scores)), np.ones(len(scores)), np.ones(len(scores))
    for sign in (1, -1):
        side = (sign * scores).clip(min=0)
        counts = np.maximum((side > 0).sum(axis=1), 1)
        scaled = side / np.maximum(side.sum(axis=1) / counts, 1e-12)[:, None]
        mine = side[:, 0] > 0
        if not mine.any():
            continue
        seen, null = scaled[mine, 0], np.sort(scaled[scaled > 0])
        nes[mine] = sign * seen
        p[mine] = ((side >= side[:, :1]).sum(axis=1) / counts)[mine]
        by_chance = 1 - np.searchsorted(null, seen) / len(null)
        rate = by_chance / (scipy.stats.rankdata(-seen, method="max") / len(seen))
        weakest_first = np.argsort(seen)
        rate[weakest_first] = np.minimum.accumulate(rate[weakest_first])
        q[mine] = rate.clip(max=1)
    significant = (p < P_VALUE) & (q < Q_VALUE)
    return pd.DataFrame({"es": observed, "nes": nes, "pvalue": p, "qvalue": q, "significant": significant})
