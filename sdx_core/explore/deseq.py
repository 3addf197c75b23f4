"""DESeq2's Wald test of two groups (Love, Huber and Anders 2014), with its default settings.

Counts are samples by genes; `groups` is 0 for the base and 1 for the other.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from sdx_core.errors import SdxError
from sdx_core.explore.progress import Progress, unwatched
from sdx_core.normalise import negative_binomial as nb
from sdx_core.normalise.vst import pseudo_reference
from sdx_core.wording import some

COLUMNS = ["baseMean", "log2FoldChange", "lfcSE", "stat", "pvalue", "padj"]
MIN_TO_FLAG = 3  # samples in a group, for Cook's distance to withhold a p value
MIN_TO_REPLACE = 7  # and for an outlying count to be replaced instead
FILTER_ALPHA = 0.1
_BLOCK = 200_000  # counts at a time


@dataclass(frozen=True)
class _Model:
    """What all genes share."""

    sizes: np.ndarray
    groups: np.ndarray
    trend: nb.Trend
    spread: float  # of the log dispersions about the trend
    prior_variance: float


def deseq(counts: pd.DataFrame, in_first: pd.Series, progress: Progress = unwatched) -> pd.DataFrame:
    """A row for every gene; all NaN for one that some sample lacks."""
    values = np.ascontiguousarray(counts.loc[in_first.index].to_numpy(dtype=float)).clip(min=0).round()
    groups = in_first.to_numpy().astype(int)
    sizes = nb.size_factors(values, pseudo_reference(values))
    if np.isnan(sizes).any():
        empty = some(list(in_first.index[np.isnan(sizes)]))
        raise SdxError(
            f"These samples have no counts on the genes that the rest share: {empty}. Leave them out."
        )
    table = np.full((values.shape[1], 3), np.nan)
    table[:, 0] = (1 / sizes) @ values / len(sizes)
    expressed = np.flatnonzero(table[:, 0] > 0)
    blocks = np.array_split(np.arange(len(expressed)), -(-len(expressed) * len(sizes) // _BLOCK))
    genewise = np.empty(len(expressed))
    for done, block in enumerate(blocks):
        progress(0.4 * done / len(blocks))
        genewise[block] = nb.genewise_dispersions(values[:, expressed[block]], sizes, groups)
    model = _fit_model(sizes, groups, table[expressed, 0], genewise)
    withheld = np.zeros(len(table), dtype=bool)
    for done, block in enumerate(blocks):
        progress(0.4 + 0.6 * done / len(blocks))
        genes = expressed[block]
        table[genes], withheld[genes] = _test(values[:, genes], genewise[block], model)
    result = pd.DataFrame(table, index=counts.columns.rename("gene"), columns=COLUMNS[:3])
    result["stat"] = (result["log2FoldChange"] / result["lfcSE"]).mask(result["lfcSE"] == 0, 0)
    result["pvalue"] = (2 * scipy.special.ndtr(-result["stat"].abs())).mask(withheld)
    measured = result.dropna(subset="baseMean")
    result["padj"] = _filtered_adjustment(measured["pvalue"], measured["baseMean"])
    return result


def _fit_model(sizes: np.ndarray, groups: np.ndarray, means: np.ndarray, genewise: np.ndarray) -> _Model:
    informative = genewise >= 100 * nb.MIN_DISPERSION
    if not informative.any():
        raise SdxError(
            "The samples of each group are all but identical. Check the matrix for copied columns."
        )
    trend = nb.fit_trend(means, genewise)
    residuals = np.log(genewise / trend.at(means))[informative]
    spread = float(scipy.stats.median_abs_deviation(residuals, scale="normal"))
    freedom = len(sizes) - 2
    if freedom > 3:
        variance = spread**2 - float(scipy.special.polygamma(1, freedom / 2))
    else:
        variance = _matched_variance(residuals, freedom)
    return _Model(sizes, groups, trend, spread, max(variance, 0.25))


def _matched_variance(residuals: np.ndarray, freedom: int) -> float:
    """With very few samples the residuals are skewed, so match their whole histogram.

    DESeq2 simulates the expected histograms; here they are integrated.
    """
    edges = np.linspace(-10, 10, 41)
    observed = np.histogram(residuals, edges)[0] / np.sum(np.abs(residuals) <= 10)
    sampling = np.log(scipy.stats.chi2.ppf((np.arange(500) + 0.5) / 500, freedom) / freedom)
    variances = np.linspace(0.04, 8, 200)
    below = scipy.special.ndtr((edges[:, None] - sampling) / np.sqrt(variances)[:, None, None]).mean(axis=2)
    expected = np.diff(below) / (below[:, -1:] - below[:, :1])
    return float(variances[(observed * np.log(expected + 1e-4)).sum(axis=1).argmax()])


def _test(counts: np.ndarray, genewise: np.ndarray, model: _Model) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's mean, fold change and standard error, and whether one outlier withholds its p value."""
    table, fitted, leverage = _wald(counts, genewise, model)
    replicates = np.bincount(model.groups)[model.groups, None]
    if replicates.max() < MIN_TO_FLAG:
        return table, np.zeros(len(table), dtype=bool)
    cooks = _cooks_distances(counts, fitted, leverage, model)
    outlying = cooks > scipy.special.fdtri(2, len(counts) - 2, 0.99)

    if replicates.max() >= MIN_TO_REPLACE and (genes := np.flatnonzero(outlying.any(axis=0))).size:
        typical = _trimmed_mean(counts[:, genes] / model.sizes[:, None], 0.2)
        replace = outlying[:, genes] & (replicates >= MIN_TO_REPLACE)
        mended = np.where(replace, np.floor(np.outer(model.sizes, typical)), counts[:, genes])
        left = mended.any(axis=0)
        table[genes[~left]] = 0
        mended = mended[:, left]
        table[genes[left]] = _wald(mended, nb.genewise_dispersions(mended, model.sizes, model.groups), model)[
            0
        ]

    flagged = (outlying & (replicates >= MIN_TO_FLAG) & (replicates < MIN_TO_REPLACE)).any(axis=0)
    # A count that three others exceed is not what drives the gene's result.
    worst = np.take_along_axis(counts, cooks.argmax(axis=0)[None], axis=0)
    return table, flagged & ((counts > worst).sum(axis=0) < 3) & (table[:, 0] > 0)


def _wald(
    counts: np.ndarray, genewise: np.ndarray, model: _Model
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The table of `_test`, and every count's fitted value and leverage."""
    sizes, groups = model.sizes, model.groups
    means = (counts / sizes[:, None]).mean(axis=0)
    trend = model.trend.at(means)
    shrunken = nb.shrunken_dispersions(counts, sizes, groups, trend, model.prior_variance)
    # A gene far above the trend keeps its own estimate: shrinking it would overstate the evidence.
    dispersions = np.where(np.log(genewise / trend) > 2 * model.spread, genewise, shrunken)
    logs = np.stack([_log_mean(counts[groups == g], sizes[groups == g], dispersions) for g in (0, 1)])
    fitted = np.exp(logs)[groups] * sizes[:, None]
    weights = 1 / (1 / np.maximum(fitted, nb.MIN_MEAN) + dispersions)
    information = np.stack([weights[groups == g].sum(axis=0) for g in (0, 1)])
    change, error = logs[1] - logs[0], np.sqrt((1 / information).sum(axis=0))
    return (
        np.column_stack([means, change / np.log(2), error / np.log(2)]),
        fitted,
        weights / information[groups],
    )


def _log_mean(counts: np.ndarray, sizes: np.ndarray, dispersions: np.ndarray) -> np.ndarray:
    """One group's reweighted least squares. The floor on fitted counts keeps a group of zeros finite."""
    sizes = sizes[:, None]
    logs = np.log((counts / sizes).mean(axis=0) + 0.1)
    moving = np.arange(len(logs))
    for _ in range(100):
        fitted = np.maximum(np.exp(logs[moving]) * sizes, nb.MIN_MEAN)
        weights = 1 / (1 / fitted + dispersions[moving])
        working = np.log(fitted / sizes) + counts[:, moving] / fitted - 1
        step = (weights * working).sum(axis=0) / weights.sum(axis=0) - logs[moving]
        logs[moving] += step
        if not (moving := moving[np.abs(step) > 1e-6]).size:
            break
    return logs


def _cooks_distances(
    counts: np.ndarray, fitted: np.ndarray, leverage: np.ndarray, model: _Model
) -> np.ndarray:
    """On a trimmed estimate of variance, which the outlier itself cannot inflate."""
    normalised = counts / model.sizes[:, None]
    variance = np.zeros(counts.shape[1])
    for rows in (normalised[model.groups == 0], normalised[model.groups == 1]):
        if len(rows) >= MIN_TO_FLAG:
            trim, scale = (
                (1 / 3, 2.04) if len(rows) == 3 else (1 / 4, 1.86) if len(rows) < 24 else (1 / 8, 1.51)
            )
            variance = np.maximum(
                variance, scale * _trimmed_mean((rows - _trimmed_mean(rows, trim)) ** 2, trim)
            )
    mean = normalised.mean(axis=0)
    dispersions = np.maximum((variance - mean) / mean**2, 0.04)
    return (counts - fitted) ** 2 / (fitted + dispersions * fitted**2) / 2 * leverage / (1 - leverage) ** 2


def _trimmed_mean(values: np.ndarray, share: float) -> np.ndarray:
    cut = int(len(values) * share)
    return np.sort(values, axis=0)[cut : len(values) - cut].mean(axis=0)


def _filtered_adjustment(p_values: pd.Series, means: pd.Series) -> pd.Series:
    """Benjamini-Hochberg above the lowest mean count that gives about the most discoveries."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    lowest = (means == 0).mean()
    shares = np.linspace(lowest, 0.95 if lowest < 0.95 else 1, 50)
    cutoffs = np.quantile(means, shares)
    ordered = p_values.dropna().sort_values()
    p, mean = ordered.to_numpy(), means[ordered.index].to_numpy()
    found = np.array([_discoveries(p[mean >= cutoff]) for cutoff in cutoffs])
    chosen = 0
    if found.max() > 10:
        with np.errstate(divide="ignore", invalid="ignore"):  # a stretch with no residual has no weights
            smooth = lowess(found, shares, frac=1 / 5, return_sorted=False)
        chosen = int(np.argmax(found > smooth.max() - np.sqrt(np.mean((found - smooth)[found > 0] ** 2))))
    kept = ordered[mean >= cutoffs[chosen]]
    return pd.Series(scipy.stats.false_discovery_control(kept), index=kept.index)


def _discoveries(ordered: np.ndarray) -> int:
    passing = np.flatnonzero(ordered * len(ordered) < FILTER_ALPHA * np.arange(1, len(ordered) + 1))
    return int(passing[-1]) + 1 if passing.size else 0
