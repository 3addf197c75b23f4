"""Differential expression between two groups: DESeq2's method on counts, Welch's t test on other units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy

from sdx_core.explore.dataset import Dataset
from sdx_core.explore.deseq import COLUMNS, deseq
from sdx_core.explore.progress import Progress, unwatched
from sdx_core.explore.selection import two_groups
from sdx_core.normalise.choose import fit_normaliser
from sdx_core.profile import Profile, Unit


@dataclass(frozen=True, eq=False)
class Differential:
    table: pd.DataFrame  # DESeq2's columns, by gene; a positive fold change is higher in `first`
    first: str
    base: str
    sizes: tuple[int, int]
    test: str

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The tested genes, the strongest evidence first. In a large cohort many p values are zero."""
        tested = self.table.dropna(subset="pvalue")
        return tested.iloc[np.lexsort((-tested["stat"].abs(), tested["pvalue"]))]

    def significant(self, padj: float, log2_fold: float = 0) -> pd.DataFrame:
        return self.ranked[(self.ranked["padj"] < padj) & (self.ranked["log2FoldChange"].abs() >= log2_fold)]


def compare_profile(
    profile: Profile, labels: pd.Series, first: str, base: str, progress: Progress = unwatched
) -> Differential:
    """Samples of other groups take no part, not even in normalisation."""
    in_first = two_groups(
        labels[labels.index.isin(profile.samples) & ~labels.index.isin(profile.failures)], first, base
    )
    if profile.unit == Unit.COUNTS:
        table = deseq(profile.values, in_first, progress)
        return Differential(table, first, base, _sizes(in_first), "DESeq2's Wald test")
    compared = profile.select(in_first.index)
    return compare_levels(fit_normaliser(compared).apply(compared), labels, first, base)


def compare_dataset(
    dataset: Dataset, labels: pd.Series, first: str, base: str, progress: Progress = unwatched
) -> Differential:
    """A reference keeps levels and no counts, so it gets the t test whatever its assay."""
    if dataset.profile is None:
        return compare_levels(dataset.levels, labels, first, base)
    return compare_profile(dataset.profile, labels, first, base, progress)


def compare_levels(levels: pd.DataFrame, labels: pd.Series, first: str, base: str) -> Differential:
    """`baseMean` is the mean level. A feature needs two values in each group, and some spread."""
    in_first = two_groups(labels[labels.index.isin(levels.index)], first, base)
    sides = [levels.loc[in_first.index[chosen]].astype(float) for chosen in (in_first, ~in_first)]
    (mean_a, error_a, n_a), (mean_b, error_b, n_b) = (
        (side.mean(), side.var() / side.count(), side.count()) for side in sides
    )
    variance = (error_a + error_b).where(lambda total: total > 1e-12)
    statistic = (mean_a - mean_b) / np.sqrt(variance)
    freedom = variance**2 / (error_a**2 / (n_a - 1) + error_b**2 / (n_b - 1))
    p = pd.Series(2 * scipy.stats.t.sf(statistic.abs(), freedom), index=levels.columns).dropna()
    adjusted = pd.Series(scipy.stats.false_discovery_control(p), index=p.index)
    mean = (mean_a * n_a + mean_b * n_b) / (n_a + n_b)
    columns = [mean, mean_a - mean_b, np.sqrt(variance), statistic, p, adjusted]
    table = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)), index=levels.columns.rename("gene"))
    return Differential(table, first, base, _sizes(in_first), "Welch's t test on log2 levels")


def _sizes(in_first: pd.Series) -> tuple[int, int]:
    return int(in_first.sum()), int((~in_first).sum())
