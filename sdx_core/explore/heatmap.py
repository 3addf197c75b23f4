"""Two-way hierarchical clustering, as in Schlieben's, Davicioni's and Tan's heatmaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from sdx_core.errors import SdxError
from sdx_core.explore.selection import complete

LINKAGES = ("complete", "average", "ward", "single")
DISTANCES = ("pearson", "spearman", "euclidean", "manhattan")
MAX_FEATURES = 1000


@dataclass(frozen=True, eq=False)
class Heatmap:
    values: pd.DataFrame  # features by samples, both in the order of their trees; NaN if not measured
    sample_tree: np.ndarray  # SciPy linkage matrices
    feature_tree: np.ndarray
    z_scored: bool


def cluster_heatmap(
    levels: pd.DataFrame,
    features: Sequence[str],
    *,
    z_scored: bool = False,
    linkage: str = "complete",
    distance: str = "pearson",
    case: pd.Series | None = None,
) -> Heatmap:
    """A case, named by its Series, joins the tree but has no say in any feature's centre or spread."""
    if len(features) > MAX_FEATURES:
        raise SdxError(f"A heatmap shows up to {MAX_FEATURES:,} features, and {len(features):,} were chosen.")
    filled = complete(levels, features)
    shown = levels[filled.columns].astype(float)
    if case is not None:
        shown = pd.concat([shown, case.reindex(filled.columns).to_frame().T])
    shown = (shown - filled.mean()) / (filled.std() if z_scored else 1)
    values = shown.fillna(0).to_numpy()
    sample_tree = hierarchy.linkage(_distances(values, distance), linkage)
    feature_tree = hierarchy.linkage(_distances(values[: len(levels)].T, distance), linkage)
    ordered = shown.iloc[hierarchy.leaves_list(sample_tree), hierarchy.leaves_list(feature_tree)]
    return Heatmap(ordered.T, sample_tree, feature_tree, z_scored)


def branches(tree: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A dendrogram as one line, broken by NaN: position along the ordered leaves, and height."""
    leaves = len(tree) + 1
    position, height = np.zeros(2 * leaves - 1), np.concatenate([np.zeros(leaves), tree[:, 2]])
    position[hierarchy.leaves_list(tree)] = np.arange(leaves)
    left, right = tree[:, :2].astype(int).T
    for join in range(len(tree)):
        position[leaves + join] = (position[left[join]] + position[right[join]]) / 2
    gap = np.full(len(tree), np.nan)
    along = np.column_stack([position[left], position[left], position[right], position[right], gap])
    up = np.column_stack([height[left], tree[:, 2], tree[:, 2], height[right], gap])
    return along.ravel(), up.ravel()


def _distances(rows: np.ndarray, distance: str) -> np.ndarray:
    if distance in ("euclidean", "manhattan"):
        return pdist(rows, "euclidean" if distance == "euclidean" else "cityblock")
    if distance == "spearman":
        rows = scipy.stats.rankdata(rows, axis=1)
    # A flat row correlates with nothing, where a library would give NaN and stop the clustering.
    centred = rows - rows.mean(axis=1, keepdims=True)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    return squareform(1 - unit @ unit.T, checks=False).clip(min=0)
