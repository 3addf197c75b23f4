"""PCA, t-SNE and UMAP. A case never shapes a map: it is placed on the finished one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sdx_core.errors import SdxError
from sdx_core.explore.selection import complete
from sdx_core.references.cohort import PcaMap

COMPONENTS = 10
EMBEDDED_COMPONENTS = 30
MAX_EXACT = 500  # samples or features, whichever are fewer; past it, only the leading components are found
MIN_EMBEDDED = 10
PLACING_NEIGHBOURS = 5


def fit_pca(levels: pd.DataFrame, features: Sequence[str], components: int = COMPONENTS) -> PcaMap:
    """On centred, unscaled levels, as in Schlieben's figure 1."""
    return principal_components(complete(levels, features), components)


def principal_components(table: pd.DataFrame, most: int) -> PcaMap:
    """A gap counts as its feature's mean. Each component's largest loading is positive."""
    centre, count = table.mean(), min(most, len(table) - 1, table.shape[1])
    centred = (table - centre).fillna(0).to_numpy(dtype=float)
    if min(table.shape) <= MAX_EXACT:
        _, singular, axes = np.linalg.svd(centred, full_matrices=False)
        shares = singular**2 / np.sum(singular**2)
    else:
        from sklearn.decomposition import PCA

        pca = PCA(count, random_state=0).fit(centred)
        axes, shares = pca.components_, pca.explained_variance_ratio_
    axes = axes[:count].T
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), range(count)])
    return PcaMap(
        features=tuple(table.columns),
        centre=centre.to_numpy(dtype=float),
        loadings=axes,
        variance=shares[:count],
        coordinates=centred @ axes,
    )


def component_names(pca: PcaMap) -> list[str]:
    return [f"PC{number}" for number in range(1, len(pca.variance) + 1)]


def loadings(pca: PcaMap) -> pd.DataFrame:
    return pd.DataFrame(
        pca.loadings, index=pd.Index(pca.features, name="feature"), columns=component_names(pca)
    )


def embed(pca: PcaMap, method: str, neighbours: int) -> np.ndarray:
    """Two coordinates for each sample, from its components. `neighbours` is t-SNE's perplexity."""
    points = pca.coordinates
    if len(points) < MIN_EMBEDDED:
        raise SdxError(
            f"{method} needs at least {MIN_EMBEDDED} samples, and there are {len(points)}. Use PCA."
        )
    neighbours = min(neighbours, (len(points) - 1) // 3)
    if method == "t-SNE":
        from sklearn.manifold import TSNE

        return TSNE(perplexity=neighbours, random_state=0).fit_transform(points)
    from umap import UMAP  # compiles for half a minute, so nothing else may import it

    umap = UMAP(
        n_neighbors=neighbours, min_dist=0.5, init="pca", compatibility_layout=True, random_state=0, n_jobs=1
    )
    return umap.fit_transform(points)


def place_by_neighbours(pca: PcaMap, embedding: np.ndarray, levels: pd.Series) -> np.ndarray | None:
    """Beside the nearest samples. Of these the most central is taken as the anchor, because the mean of
    neighbours from two islands would lie in the sea between them, or on a third."""
    if (place := pca.place(levels)) is None:
        return None
    distances = np.linalg.norm(pca.coordinates - place, axis=1)
    nearest = np.argsort(distances)[:PLACING_NEIGHBOURS]
    spots, weights = embedding[nearest], 1 / (distances[nearest] ** 2 + 1e-9)
    apart = np.linalg.norm(spots[:, None] - spots, axis=2)
    anchor = (apart @ weights).argmin()
    close = apart[anchor] <= 0.1 * np.ptp(embedding, axis=0).max()
    return np.average(spots[close], axis=0, weights=weights[close])
