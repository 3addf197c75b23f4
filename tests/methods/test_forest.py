import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from sdx_core.figures.method_charts import out_of_bag_figure
from sdx_core.methods.forest import FOREST
from sdx_core.methods.grow import grow
from sdx_core.methods.method import Training
from sdx_core.methods.trees import Forest, Trees
from sdx_core.profile import Unit
from tests.methods.cohorts import as_profile, planted
from tests.shared_data import cohort_file, shared


def oracle(*parts):
    return pd.read_csv(shared("oracle", *parts), sep="\t", index_col=0)


@pytest.mark.parametrize("genes", ["panel", "transcriptome"])
def test_it_matches_deseq2_and_random_forest_in_r(genes):
    source = shared("oracle", "counts.tsv") if genes == "panel" else cohort_file("uterine-kim-counts")
    profile = as_profile(pd.read_csv(source, sep="\t", index_col=0).T, Unit.COUNTS)
    sheet = oracle("samples.tsv")
    taught, new = (sheet.index[sheet["split"] == split] for split in ("train", "new"))
    fit = FOREST.fit(Training(profile, sheet.loc[taught, "diagnosis"], ("leiomyosarcoma", "leiomyoma")))
    vst, votes = fit.normaliser, oracle(genes, "forest_votes.tsv")

    sizes = oracle(genes, "size_factors.tsv").loc[profile.samples, "size_factor"]
    assert vst.size_factors(profile) == pytest.approx(sizes.to_numpy(), abs=1e-6)
    trend = oracle(genes, "dispersion_trend.tsv")["value"]
    assert [vst.asymptote, vst.extra_poisson] == pytest.approx(list(trend), rel=1e-3)
    if genes == "panel":
        assert (vst.apply(profile) - oracle(genes, "vst.tsv").T).abs().max(axis=None, skipna=False) < 1e-3
    assert list(fit.model.features) == list(oracle(genes, "top100.tsv").index)
    assert (votes.loc[new, "mean"] - fit.evidence(profile.select(new))[:, 0]).abs().mean() < 0.03
    out_of_bag = fit.diagnose().table("out_of_bag")["mean"].to_numpy()
    assert (votes.loc[taught, "mean"] - out_of_bag).abs().mean() < 0.05
    levels = vst.apply(profile.select(new))[list(fit.model.features)].to_numpy()
    low, high = fit.model.evidence_and_range(levels)[1].T
    assert (high - low).mean() == pytest.approx((votes["max"] - votes["min"])[new].mean(), rel=0.3)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_a_tree_offered_every_feature_is_scikit_learns(n_classes):
    rng = np.random.default_rng(0)
    levels = rng.normal(size=(400, 6)).round(1).astype(np.float32).astype(float)  # with ties
    codes = np.digitize(
        levels[:, :3].sum(axis=1) + rng.normal(size=400), np.linspace(-2, 2, n_classes + 1)[1:-1]
    )
    bags = rng.integers(400, size=(4, 400))
    grown = grow(levels, codes, bags, 6, rng, max_depth=2)
    for number, bag in enumerate(bags):
        theirs = DecisionTreeClassifier(max_depth=2).fit(levels[bag], codes[bag]).tree_
        assert grown.trees.feature[number] == theirs.feature[0]
        assert grown.trees.threshold[number] == pytest.approx(theirs.threshold[0])
        assert grown.gini[number] / 400 == pytest.approx(theirs.compute_feature_importances(normalize=False))


def test_full_trees_fit_their_own_bags_even_when_grown_in_several_batches():
    rng = np.random.default_rng(0)
    levels, codes, bags = (
        rng.normal(size=(150, 20)),
        rng.integers(3, size=150),
        rng.integers(150, size=(400, 150)),
    )
    grown = grow(levels, codes, bags, 10, rng)
    _, _, leaf, _ = grown.trees.leaves(levels)
    votes = grown.vote[leaf].reshape(150, 400).T
    assert (np.take_along_axis(votes, bags, axis=1) == codes[bags]).all()


def test_a_case_that_every_tree_drew_has_no_out_of_bag_score_rather_than_zero():
    profile, labels = planted(n=90)
    labels.iloc[1] = "rare"
    diagnostics = FOREST.fit(Training(profile, labels, ("a", "b", "rare"))).diagnose()
    scores = diagnostics.table("out_of_bag")
    assert scores["group"].value_counts().to_dict() == {"a": 45, "b": 44}
    assert "1 of 90 cases" in diagnostics.facts.values()
    figure = out_of_bag_figure(scores, {label: label for label in diagnostics.classes}, "Vote share")
    assert [len(trace.x) for trace in figure.data] == [45, 44, 0]


def test_identical_samples_of_different_classes_end_in_one_leaf():
    grown = grow(np.ones((4, 3)), np.array([0, 1, 0, 0]), np.arange(4)[None], 2, np.random.default_rng(0))
    assert (list(grown.trees.feature), list(grown.vote)) == ([-1], [0])


def test_a_vote_divides_at_a_missing_gene():
    trees = Trees(
        count=1,
        feature=np.array([0, -1, 1, -1, -1]),
        threshold=np.zeros(5),
        child=np.array([1, 0, 3, 0, 0]),
        share=np.array([0.25, 1, 0.5, 1, 1]),
    )
    forest = Forest(
        classes=("a", "b"),
        features=("X", "Y"),
        score_name="",
        score_meaning="",
        trees=trees,
        vote=np.array([0, 1, 0, 1, 0]),
        seeds=1,
    )
    levels = np.array([[1, 1], [np.nan, 1], [np.nan, np.nan], [-1, np.nan]])
    assert list(forest.evidence(levels)[:, 0]) == [1, 0.75, 0.375, 0]
