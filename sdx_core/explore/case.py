"""The current case among a cohort's samples: on its scale, and on its maps only if it is like them."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sdx_core.assessment.assess import assess
from sdx_core.assessment.explain import case_levels, nearest_cases
from sdx_core.assessment.result import Outcome
from sdx_core.explore.dataset import Dataset
from sdx_core.explore.selection import complete
from sdx_core.features import coding_genes, gene_lengths
from sdx_core.normalise.centred import kindred_units
from sdx_core.profile import Assay, FeatureKind, Profile, Unit
from sdx_core.references.envelope import departures
from sdx_core.references.reference import Reference
from sdx_core.wording import some

COMPARED = 1000  # of the most variable features
NEAREST = 5
MIN_FOR_RANKS = 200  # shared features
MARGIN = 1.25  # over what the cohort's own more unusual samples reach
MIN_DEPARTURE = 2.0  # log2; in a large cohort hardly any sample leaves the range of the rest
_BY_LENGTH = kindred_units(Unit.COUNTS)
_SEQUENCING = (Assay.RNA_SEQ, Assay.RNA_PANEL)


@dataclass(frozen=True, eq=False)
class Visitor:
    """A case that is shown with a cohort but is no part of it."""

    levels: pd.Series | None = None  # None if it cannot be put on the cohort's scale
    unplaced: str | None = None  # why it is on no map or tree
    caveat: str | None = None  # about its levels, wherever they are shown
    nearest: pd.DataFrame = field(default_factory=pd.DataFrame)  # by sample
    simulated: bool = False

    @property
    def placed(self) -> pd.Series | None:
        return None if self.unplaced else self.levels


def visit(dataset: Dataset, profile: Profile, sample: str) -> Visitor:
    case = profile.select([sample])
    if dataset.simulated and not case.simulated:
        return Visitor(unplaced="A real case is never shown among simulated samples.")
    if case.feature_kind != dataset.feature_kind:
        return Visitor(
            unplaced=f"The case holds {case.feature_kind.label} and the cohort {dataset.feature_kind.label}."
        )
    if dataset.reference is not None:
        return _visit_reference(dataset, dataset.reference, case)
    if case.unit == Unit.RELATIVE or Unit.RELATIVE in dataset.normaliser.units:
        return Visitor(unplaced="Centred values and ratios cannot be compared between files.")
    caveat = None
    same_assay = case.assay in dataset.assays or {case.assay, *dataset.assays} <= set(_SEQUENCING)
    if same_assay and case.unit in dataset.normaliser.units:
        levels = dataset.normaliser.apply(case).iloc[0]
    else:
        levels = _matched_by_rank(dataset, case)
        caveat = (
            f"It was measured in another way than the cohort ({case.assay.label}, {case.unit.label}) and is "
            "matched to it by rank, so any one level may be several-fold out."
        )
    levels = levels.rename(f"Case {sample}")
    shared = dataset.ranked[levels.reindex(dataset.ranked).notna()]
    if len(shared) < max(3, min(MIN_FOR_RANKS, len(dataset.ranked) / 2)):
        return Visitor(unplaced="The case and the cohort share too few measured features to be compared.")
    nearest, remote = _nearest(dataset.levels, levels, shared)
    unplaced = _strays(dataset, levels, shared) or remote
    if unplaced and caveat:  # the genes that stray then say more about the assay than about the tumour
        unplaced = f"{caveat} That leaves it too far from every sample; the dot plots still show it."
    return Visitor(levels, unplaced, caveat, nearest, case.simulated)


def _visit_reference(dataset: Dataset, reference: Reference, case: Profile) -> Visitor:
    """A reference's own guards decide, so that this page never disagrees with the result."""
    result = assess(case, reference.question, reference)[0]
    if result.outcome == Outcome.NOT_ASSESSABLE:
        return Visitor(unplaced=result.reasons[0])
    levels = case_levels(reference, case, result.sample).rename(f"Case {result.sample}")
    if result.outcome == Outcome.UNLIKE:
        return Visitor(levels, result.reasons[0], simulated=case.simulated)
    if reference.cohort.levels is None:
        nearest = nearest_cases(reference, levels, NEAREST).set_index("sample")[["distance"]]
    else:
        nearest, _ = _nearest(dataset.levels, levels, dataset.ranked[levels.reindex(dataset.ranked).notna()])
    return Visitor(levels, nearest=nearest, simulated=case.simulated)


def _matched_by_rank(dataset: Dataset, case: Profile) -> pd.Series:
    """Quantile normalisation to the cohort, on the features that both have."""
    amounts = case.linear().iloc[0].reindex(dataset.ranked)
    if case.feature_kind == FeatureKind.GENE:
        # Sequencing counts grow with a gene's length; no other unit does.
        in_case = case.assay in _SEQUENCING and case.unit in _BY_LENGTH
        in_cohort = dataset.assays[0] in _SEQUENCING and dataset.normaliser.units[0] in _BY_LENGTH
        amounts *= gene_lengths().reindex(amounts.index) ** (in_cohort - in_case)
    amounts = amounts.dropna()
    if len(amounts) < MIN_FOR_RANKS:
        return pd.Series(dtype=float)
    rows = dataset.levels.iloc[:: len(dataset.levels) // 50 + 1][amounts.index].to_numpy(dtype=float)
    usual = np.nanquantile(rows, np.linspace(0, 1, 1001), axis=1).mean(axis=1)
    return pd.Series(np.interp(amounts.rank(pct=True), np.linspace(0, 1, 1001), usual), index=amounts.index)


def _nearest(levels: pd.DataFrame, case: pd.Series, shared: pd.Index) -> tuple[pd.DataFrame, str | None]:
    """By Pearson correlation, and an objection if the best is poorer than the cohort's own samples find."""
    table = complete(levels, shared[:COMPARED])
    with np.errstate(invalid="ignore", divide="ignore"):  # a flat sample correlates with nothing
        correlations = np.nan_to_num(np.corrcoef(np.vstack([table, case[table.columns]])))
    np.fill_diagonal(correlations, -1)
    similarity = pd.Series(correlations[-1, :-1], index=table.index, name="similarity").nlargest(NEAREST)
    least = 1 - MARGIN * np.quantile(1 - correlations[:-1, :-1].max(axis=1), 0.95)
    objection = (
        f"Its best correlation with any sample is {similarity.max():.2f}, where the cohort's own samples "
        f"reach {least:.2f} or more."
    )
    return similarity.to_frame(), objection if similarity.max() < least else None


def _strays(dataset: Dataset, case: pd.Series, shared: pd.Index) -> str | None:
    """Another lineage shows in genes that hardly vary in the cohort, which no map of it looks at."""
    # Whether a non-coding RNA is seen at all depends on the library's preparation.
    if (
        dataset.feature_kind == FeatureKind.GENE
        and (coding := shared.isin(coding_genes())).sum() >= MIN_FOR_RANKS
    ):
        shared = shared[coding]
    values, own = dataset.levels[shared].to_numpy(), case[shared].to_numpy(dtype=float)
    (low, next_low), (high, next_high) = (
        sign * np.partition(sign * values, 1, axis=0)[:2] for sign in (1, -1)
    )
    # Against the second most extreme values, each sample is judged as if it had been left out.
    usual = np.nanquantile(departures(values, next_low, next_high), 0.9, axis=0)
    if (departures(own[None], low, high)[0] <= np.maximum(MARGIN * usual, MIN_DEPARTURE)).all():
        return None
    worst = np.argsort(-np.fmax(own - high, low - own))[:4]
    strays = [f"{shared[i]} {'high' if own[i] > high[i] else 'low'}" for i in worst]
    return (
        f"Its levels lie far outside those of every sample ({some(strays)}). It may be another kind of "
        "tumour, or another laboratory's or assay's way of measuring."
    )
