"""Schlieben 2024: ten random forests on the most variable genes."""

import numpy as np
import pandas as pd

from sdx_core.methods.centroids import contrasts
from sdx_core.methods.grow import Grown, grow
from sdx_core.methods.method import Diagnostics, Fit, Method, Training, candidates
from sdx_core.methods.trees import Forest
from sdx_core.methods.tuning import balanced_weights
from sdx_core.normalise.choose import fit_normaliser

GENES = 100
TREES = 100
SEEDS = 10
CUTOFF = 0.75
TOP_PREDICTORS = 20


def most_variable(levels: pd.DataFrame, count: int) -> pd.Index:
    return levels.columns[np.argsort(-levels.to_numpy().var(axis=0), kind="stable")[:count]]


def class_markers(levels: pd.DataFrame, codes: np.ndarray, count: int) -> pd.Index:
    """Each class in turn takes the gene that is most raised in it."""
    ranks = np.argsort(np.argsort(-contrasts(levels.to_numpy(), codes).statistics, axis=1), axis=1)
    return levels.columns[np.argsort(ranks.min(axis=0), kind="stable")[:count]]


def _out_of_bag(model: Forest, levels: np.ndarray, bags: np.ndarray) -> np.ndarray:
    """Samples by seeds by classes: vote shares among the trees that did not draw the sample.

    NaN where every tree drew it, as befalls a rare diagnosis when the classes are drawn equally.
    """
    unseen = np.ones((len(levels), len(bags)))
    unseen[bags, np.arange(len(bags))[:, None]] = 0
    sample, tree, leaf, _ = model.trees.leaves(levels)
    votes = np.zeros((len(levels), SEEDS, len(model.classes)))
    np.add.at(votes, (sample, tree // TREES, model.vote[leaf]), unseen[sample, tree])
    voters = votes.sum(axis=2, keepdims=True)
    return votes / np.where(voters > 0, voters, np.nan)


def _importance(grown: Grown, genes: pd.Index) -> pd.DataFrame:
    by_seed = pd.DataFrame(grown.gini.reshape(SEEDS, TREES, -1).mean(axis=1), columns=genes)
    among_top = (by_seed.rank(axis=1, ascending=False, method="first") <= TOP_PREDICTORS) & (by_seed > 0)
    table = by_seed.agg(["median", "min", "max"]).T.assign(forests=among_top.sum())
    return table.sort_values("median", ascending=False, kind="stable").rename_axis("feature").reset_index()


def _train(training: Training) -> Fit:
    cases, codes, classes = training.cases, training.codes, training.classes
    normaliser = fit_normaliser(cases)
    usable = candidates(normaliser.apply(cases))
    rng = np.random.default_rng(training.seed)
    if len(classes) == 2:
        genes, chances = most_variable(usable, GENES), None
    else:  # the commonest diagnoses would otherwise take all the genes and the votes
        genes, chances = class_markers(usable, codes, GENES), balanced_weights(codes) / len(codes)
    levels = usable[genes].to_numpy()
    bags = rng.choice(len(codes), (SEEDS * TREES, len(codes)), p=chances)
    grown = grow(levels, codes, bags, int(np.sqrt(len(genes))), rng)
    model = Forest(
        classes=classes,
        features=tuple(genes),
        score_name="Vote share",
        score_meaning="The share of trees in ten forests that voted for the diagnosis. Not a probability.",
        trees=grown.trees,
        vote=grown.vote,
        seeds=SEEDS,
    )

    def diagnose() -> Diagnostics:
        shares = _out_of_bag(model, levels, bags)
        # With two classes every case is shown on the score's axis; with more, on its own class's.
        shown = shares[np.arange(len(codes)), :, codes if len(classes) > 2 else 0]
        scored = ~np.isnan(shown).all(axis=1)
        out_of_bag = pd.DataFrame(
            {
                "group": training.labels.to_numpy()[scored],
                "mean": np.nanmean(shown[scored], axis=1),
                "min": np.nanmin(shown[scored], axis=1),
                "max": np.nanmax(shown[scored], axis=1),
            }
        )
        facts = {"Features": f"{len(genes)} of {usable.shape[1]:,}", "Scale": normaliser.scale}
        if not scored.all():
            facts["No out-of-bag score, as every tree drew them"] = (
                f"{(~scored).sum():,} of {len(codes):,} cases"
            )
        return Diagnostics.of(
            "forest", classes, facts, importance=_importance(grown, genes), out_of_bag=out_of_bag
        )

    return Fit(normaliser, model, dict.fromkeys(classes, CUTOFF), diagnose)


FOREST = Method(
    id="forest",
    title="Random forest",
    paper="Schlieben 2024",
    description=(
        "Counts are scaled and variance-stabilised against the training cohort, and the 100 most variable "
        "genes are kept. Ten forests of 100 trees vote, each split choosing among 10 genes. The score is the "
        "share of votes, averaged over the forests. With more than two diagnoses, each gets an equal share "
        "of the genes and of every tree's samples."
    ),
    train=_train,
)
