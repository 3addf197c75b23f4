"""Breiman's classification trees, a whole forest at a time.

On a cohort of tens of samples a tree is a few nodes, and growing trees one by one costs mostly overhead.
Here every open node of every tree is split in the same few array operations.
"""

from typing import NamedTuple

import numpy as np

from sdx_core.methods.trees import Trees

_DRAWS = 400_000  # candidate splits weighed at a time


class Grown(NamedTuple):
    trees: Trees
    vote: np.ndarray  # each node's commonest class
    gini: np.ndarray  # trees by features: the fall in impurity, weighted by samples


def _best_splits(
    ranks: np.ndarray, codes: np.ndarray, copies: np.ndarray, node: np.ndarray, totals: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each node: the best candidate, the ranks on either side of its cut, and its purity (-1 if none).

    `ranks` is candidates by draws, the draws being in order of `node`; `totals` is nodes by classes.
    """
    class_bits, copy_bits, rank_bits = (int(part.max()).bit_length() for part in (codes, copies, ranks))
    carried = copy_bits + class_bits
    # One sort of integers puts each node's draws in order of level and carries their copies and classes.
    width = "int32" if len(totals) << (rank_bits + carried) < 2**31 else "int64"
    keys = ranks.astype(width) << carried
    keys |= ((node << (rank_bits + carried)) | (copies << class_bits) | codes).astype(width)
    keys.sort(axis=1)
    ordered, classes = keys >> carried, keys & (2**class_bits - 1)
    copies = (keys >> class_bits) & (2**copy_bits - 1)
    starts = np.searchsorted(node, np.arange(len(totals)))
    left, right, n_left = np.zeros((3, *keys.shape), np.int32)
    for code, total in enumerate(totals.T.astype(np.int32)):
        below = np.cumsum(copies * (classes == code), axis=1, dtype=np.int32)
        below -= (np.cumsum(total, dtype=np.int32) - total)[node]
        n_left += below
        left += below * below
        below -= total[node]
        right += below * below
    purity = left / n_left
    purity += right / np.maximum(totals.sum(axis=1, dtype=np.int32)[node] - n_left, 1)
    purity[:, starts - 1] = -1  # each node's last draw
    purity[:, :-1][ordered[:, 1:] == ordered[:, :-1]] = -1
    by_candidate = np.maximum.reduceat(purity, starts, axis=1)
    candidate, best = by_candidate.argmax(axis=0), by_candidate.max(axis=0)
    draws = np.arange(len(node))
    cut = np.minimum.reduceat(
        np.where(purity[candidate[node], draws] == best[node], draws, len(node)), starts
    )
    mask = 2**rank_bits - 1
    return candidate, ordered[candidate, cut] & mask, ordered[candidate, cut + 1] & mask, best


def grow(
    levels: np.ndarray,
    codes: np.ndarray,
    bags: np.ndarray,
    per_split: int,
    rng: np.random.Generator,
    max_depth: int | None = None,
) -> Grown:
    """Each row of `bags` lists the samples drawn for one tree, which grows until its leaves are pure."""
    n_trees, n_features, n_classes = len(bags), levels.shape[1], codes.max() + 1
    ascending = np.sort(levels.T, axis=1)
    ranks = np.stack([np.searchsorted(*pair) for pair in zip(ascending, levels.T, strict=True)])
    ranks, tree = ranks.astype(np.int32), np.arange(n_trees)
    # A sample that a tree drew several times goes down it once, with its number of copies.
    times = np.bincount((tree[:, None] * len(levels) + bags).ravel())
    node, sample = np.divmod(np.flatnonzero(times), len(levels))
    copies = times[times > 0]
    gini = np.zeros((n_trees, n_features))
    layers: list[tuple[np.ndarray, ...]] = []
    n_nodes = n_trees
    while len(tree):
        totals = np.bincount(node * n_classes + codes[sample], copies, len(tree) * n_classes)
        totals = totals.astype(int).reshape(-1, n_classes)
        sizes, draws = totals.sum(axis=1), np.bincount(node, minlength=len(tree))
        feature, last_left, threshold = np.full(len(tree), -1), np.zeros(len(tree), int), np.zeros(len(tree))
        mixed = np.flatnonzero((totals.max(axis=1) < sizes) & (len(layers) != max_depth))
        batch_of = np.cumsum(sizes[mixed]) * per_split // _DRAWS
        starts = np.cumsum(draws) - draws
        for batch in np.unique(batch_of):
            nodes = mixed[batch_of == batch]
            local = np.repeat(np.arange(len(nodes)), draws[nodes])
            skipped = starts[nodes] - (np.cumsum(draws[nodes]) - draws[nodes])
            at = np.arange(len(local)) + skipped[local]
            offered = _draw_features(len(nodes), n_features, per_split, rng)
            cells = np.repeat(offered.astype(int) * len(levels), draws[nodes], axis=1) + sample[at]
            candidate, low, high, purity = _best_splits(
                ranks.take(cells), codes[sample[at]], copies[at], local, totals[nodes]
            )
            chosen, split = offered[candidate, np.arange(len(nodes))], purity > 0
            nodes, chosen, low, high = nodes[split], chosen[split], low[split], high[split]
            feature[nodes], last_left[nodes] = chosen, low
            threshold[nodes] = (ascending[chosen, low] + ascending[chosen, high]) / 2
            fall = purity[split] - (totals[nodes] ** 2).sum(axis=1) / sizes[nodes]
            np.add.at(gini, (tree[nodes], chosen), fall)
        parents = feature >= 0
        child = 2 * (np.cumsum(parents) - 1)
        sample, copies, node = (part[parents[node]] for part in (sample, copies, node))
        right = ranks[feature[node], sample] > last_left[node]
        share = 1 - np.bincount(node, right * copies, len(tree)) / sizes
        vote = (totals + rng.random(totals.shape)).argmax(axis=1)  # ties fall at random
        layers.append((feature, threshold, np.where(parents, n_nodes + child, 0), share, vote))
        node = child[node] + right
        order = np.argsort(node, kind="stable")
        sample, copies, node, tree = sample[order], copies[order], node[order], np.repeat(tree[parents], 2)
        n_nodes += len(tree)
    feature, threshold, child, share, vote = (np.concatenate(part) for part in zip(*layers, strict=True))
    trees = Trees(
        count=n_trees,
        feature=feature.astype(np.int32),
        threshold=threshold,
        child=child.astype(np.int32),
        share=share,
    )
    return Grown(trees, vote.astype(np.int16), gini)


def _draw_features(n_nodes: int, n_features: int, per_split: int, rng: np.random.Generator) -> np.ndarray:
    """Candidates by nodes, without replacement and in random order, which settles ties between features."""
    pool = np.tile(np.arange(n_features, dtype=np.int32), (n_nodes, 1))
    nodes = np.arange(n_nodes)
    offered = np.empty((per_split, n_nodes), dtype=np.int32)
    for position in range(per_split):
        picked = rng.integers(position, n_features, n_nodes)
        offered[position] = pool[nodes, picked]
        pool[nodes, picked] = pool[:, position]
    return offered
