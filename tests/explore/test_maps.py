import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from sdx_core.errors import SdxError
from sdx_core.explore.heatmap import DISTANCES, branches, cluster_heatmap
from sdx_core.explore.maps import MAX_EXACT, embed, fit_pca, place_by_neighbours
from sdx_core.explore.selection import by_variance, find_features
from sdx_core.paths import APP_ROOT
from sdx_core.profile import FeatureKind
from tests.explore.cohorts import real_dataset
from tests.shared_data import shared


def test_pca_of_deseq2s_own_levels():
    levels = pd.read_csv(shared("oracle", "panel", "vst.tsv"), sep="\t", index_col=0).T.head(18)
    top = pd.read_csv(shared("oracle", "panel", "top100.tsv"), sep="\t")["gene"]
    assert list(by_variance(levels)[:100]) == list(top)
    pca = fit_pca(levels, top)
    spread = np.linalg.eigvalsh(np.cov(levels[top].T))[::-1]
    assert pca.variance == pytest.approx(spread[:10] / spread.sum())
    assert pca.place(levels.iloc[3]) == pytest.approx(pca.coordinates[3])


@pytest.mark.parametrize("size", [MAX_EXACT, MAX_EXACT + 1])
def test_pca_is_scikit_learns_exact_one_on_either_side_of_the_size_limit(size):
    random = np.random.default_rng(0)
    signal = random.normal(size=(size, 3)) * [3, 2, 1] @ random.normal(size=(3, 520))
    levels = pd.DataFrame(5 + signal + random.normal(size=signal.shape)).rename(columns=str)
    pca, theirs = fit_pca(levels, levels.columns, 3), PCA(3, svd_solver="full")
    assert np.abs(pca.coordinates - theirs.fit_transform(levels.to_numpy())).max() < 1e-6
    assert pca.variance == pytest.approx(theirs.explained_variance_ratio_)


@pytest.mark.parametrize("method", ["t-SNE", "UMAP"])
def test_held_out_round_cell_tumours_land_among_their_own_kind(method):
    cohort = real_dataset("khan-srbct")
    known, diagnosis = cohort.levels[cohort.sheet["split"] == "train"], cohort.sheet["diagnosis"]
    new = cohort.levels.drop(known.index).loc[lambda rows: diagnosis[rows.index].isin(diagnosis[known.index])]
    # Khan's tumours and cell lines differ more than their diagnoses do, so map the diagnoses' own genes.
    means = known.groupby(diagnosis).mean()
    pca = fit_pca(known, list((means.var() / known.var()).nlargest(100).index), 30)
    spots = embed(pca, method, 15)
    places = [place_by_neighbours(pca, spots, levels) for _, levels in new.iterrows()]
    beside = diagnosis[known.index].to_numpy()[cdist(places, spots).argmin(axis=1)]
    assert len(new) >= 15
    assert (beside == diagnosis[new.index]).mean() >= 0.9


def test_nothing_but_umap_itself_imports_umap():
    views = "import sys, pages.cohort_views.maps, pages.cohort_views.sources; print('umap' in sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", views], cwd=APP_ROOT, capture_output=True, text=True, check=True
    )
    assert run.stdout.strip() == "False"


def test_clustering_parts_gist_leiomyosarcoma_and_synovial_sarcoma():
    cohort = real_dataset("nielsen-spindle")
    heatmap = cluster_heatmap(cohort.levels, cohort.ranked[:500], linkage="average")
    cut = pd.crosstab(
        hierarchy.fcluster(heatmap.sample_tree, 3, "maxclust"), cohort.sheet["diagnosis"].to_numpy()
    )
    assert cut.max().sum() >= 0.9 * len(cohort.levels)
    assert cut.idxmax().nunique() == 3


@pytest.fixture
def levels():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(12, 8)), list("abcdefghijkl"), list("ABCDEFGH"))


@pytest.mark.parametrize("distance", DISTANCES)
def test_trees_are_scipys(levels, distance):
    centred = levels - levels.mean()
    rows = centred.rank(axis=1) if distance == "spearman" else centred
    metric = {"euclidean": "euclidean", "manhattan": "cityblock"}.get(distance, "correlation")
    tree = cluster_heatmap(levels, levels.columns, distance=distance).sample_tree
    assert tree[:, 2] == pytest.approx(hierarchy.linkage(rows, "complete", metric)[:, 2])
    drawn = hierarchy.dendrogram(tree, no_plot=True)
    ours = branches(tree)[0].reshape(-1, 5)[:, :4] * 10 + 5
    assert sorted(ours.tolist()) == sorted(drawn["icoord"])


def test_a_case_joins_the_heatmap_without_moving_anyone(levels):
    alone = cluster_heatmap(levels, levels.columns, z_scored=True).values
    case = (levels.iloc[0] + 50).rename("case").drop("B")
    joined = cluster_heatmap(levels, levels.columns, z_scored=True, case=case).values
    pd.testing.assert_frame_equal(joined[alone.columns], alone)
    assert np.isnan(joined.loc["B", "case"])


def test_features_that_do_not_vary_are_no_map(levels):
    with pytest.raises(SdxError, match="vary"):
        fit_pca(levels.assign(B=1.0), ["A", "B"])


def test_a_pasted_list_takes_any_separator_and_old_symbols():
    found = find_features("etv4, FKHR\nWT1 nonsense;ETV4", ["ETV4", "FOXO1", "WT1"], FeatureKind.GENE)
    assert found == (["ETV4", "FOXO1", "WT1"], ["nonsense"])
