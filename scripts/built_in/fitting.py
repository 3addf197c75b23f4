"""What the recipes share: the samples that a fold may learn from, and the held-out measurement."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from scripts.built_in.scales import pooled_levels
from scripts.built_in.studies import Study
from sdx_core import features
from sdx_core.assessment.decision import Decisions, decide
from sdx_core.assessment.quality import depth_and_detection
from sdx_core.methods.signature import Signature
from sdx_core.normalise.base import Normaliser
from sdx_core.profile import Unit
from sdx_core.references.classifier import Baseline, Classifier, Limits
from sdx_core.references.fingerprints import take_fingerprints
from sdx_core.references.marker_guards import LikenessGuard
from sdx_core.references.question import get_question
from sdx_core.references.record import Role, TrackRecord
from sdx_core.references.reference import Reference, ReferenceKind
from sdx_core.training.summary import MAP_FEATURES, summarise
from sdx_core.training.track_record import measure

FOLDS = 5
MIN_GROUP = 5  # smaller groups set no background
NOISE = 1.0  # below this level a few stray reads would look like expression
BY_STUDY = "Each study was scored with thresholds set without it."


@dataclass(frozen=True)
class Training:
    """The samples that one fit may learn from."""

    scale: Any  # the normaliser
    levels: pd.DataFrame
    sheet: pd.DataFrame  # with each sample's `depth` for a feature and its share `detected`

    def of(self, *groups: str) -> pd.DataFrame:
        return self.levels[self.sheet["group"].isin(groups)]

    def background(self, genes: Sequence[str], without: Sequence[str] = ()) -> pd.Series:
        """The high end of ordinary expression: the median, over kinds of tumour, of the 90th percentile."""
        others = (self.sheet["role"] != Role.NORMAL) & ~self.sheet["group"].isin(without)
        kinds = self.levels[list(genes)][others].groupby(self.sheet["group"])
        return kinds.quantile(0.9)[kinds.size() >= MIN_GROUP].median().clip(lower=NOISE)

    def baseline(self, marker: str, negatives: pd.Series, percentile: int, described: str) -> Baseline:
        """`percentile` under 50 makes it a marker that is positive when low."""
        threshold = self.levels[marker][negatives].quantile(percentile / 100)
        ordinal = f"{percentile}{'rd' if percentile % 10 == 3 else 'th'}"
        return Baseline(
            marker=marker,
            threshold=threshold,
            is_low=percentile < 50,
            rule=f"{ordinal} percentile of {described}",
        )

    def limits(self, model_share: float) -> Limits:
        """A tenth of the shallowest sample's depth, and 80% of the sparsest one's detection."""
        depth = self.sheet["depth"].min()
        detected = 0.8 * self.sheet["detected"].min()
        return Limits(
            depth_per_feature=0 if pd.isna(depth) else depth / 10, detected=detected, model_share=model_share
        )

    def likeness(self, allowance: float = 0.5, percentile: int = 0) -> LikenessGuard:
        """A case must reach `allowance` times the cohort's own correlation at `percentile`."""
        typical = self.levels[self._landmarks].groupby(self.sheet["group"]).median().median().dropna()
        guard = LikenessGuard(features=tuple(typical.index), typical=typical.to_numpy(), floor=0)
        lowest = np.percentile(guard.correlations(self.levels), percentile)
        return guard.model_copy(update={"floor": float(allowance * lowest)})

    @cached_property
    def _landmarks(self) -> list[str]:
        """About a thousand features, and the panel's genes, so that a panel can be judged too."""
        columns = self.levels.columns
        spaced = columns[:: max(len(columns) // 1000, 1)]
        return list(spaced.union(columns.intersection(features.trusight_genes())))


def ramp(
    anchor: pd.Series, off: float, on: float, least: int, weights: Sequence[float] | None = None
) -> Signature:
    """Markers that count from `off` to `on` log2 units above their anchor levels."""
    levels = anchor.to_numpy(dtype=float)
    return Signature(
        features=tuple(anchor.index),
        off=levels + off,
        on=levels + on,
        weights=np.array(weights or [1.0] * len(anchor)),
        least_markers=least,
    )


def by_study(sheet: pd.DataFrame) -> pd.Series:
    return sheet["study"]


def by_patient(sheet: pd.DataFrame) -> pd.Series:
    """Folds with each group dealt evenly, in a seeded order. A patient has one sample in a group."""
    shuffled = (
        sheet.sample(frac=1, random_state=0).drop_duplicates("patient").sort_values("group", kind="stable")
    )
    return sheet["patient"].map(dict(zip(shuffled["patient"], np.arange(len(shuffled)) % FOLDS, strict=True)))


def build(
    question_id: str,
    studies: Sequence[Study],
    scale: Normaliser,
    fit: Callable[[Training], Classifier],
    folds: Callable[[pd.DataFrame], pd.Series],
    held_out: str,
    map_from: Sequence[str] | None = None,
    unfitted: Sequence[str] = (),
    **about: Any,
) -> Reference:
    """Scores each fold with a classifier fitted without it, and keeps the one fitted on all folds.

    `unfitted` names the groups that set no weight or cut-off, and so stay usable for validation.
    """
    levels = pooled_levels(studies, scale)
    sheet = pd.concat([_with_quality(cohort, levels.columns) for cohort in studies])
    fold = folds(sheet).where(sheet["fit"], "never fitted")

    def fit_on(rows: pd.Series) -> Classifier:
        return fit(Training(scale, levels[rows], sheet[rows]))

    final = fit_on(sheet["fit"])
    classifiers = {name: fit_on(sheet["fit"] & (fold != name)) for name in fold[sheet["fit"]].unique()}
    records, evidence = [], []
    for cohort in studies:
        parts = cohort.sheet.groupby(fold[cohort.sheet.index].astype(object), sort=False).groups
        decisions = Decisions.join(
            [
                decide(classifiers.get(name, final), cohort.profile.select(list(rows)))
                for name, rows in parts.items()
            ]
        )
        records.append(measure(decisions, final, cohort.sheet, cohort.profile.assay))
        evidence.append(decisions.evidence)

    varied = (
        levels.loc[sheet["fit"], levels.columns.intersection(map_from)].dropna(axis=1).var()
        if map_from
        else None
    )
    summary = summarise(
        levels,
        pd.concat(evidence),
        sheet,
        get_question(question_id),
        final,
        keep_samples=False,
        map_features=None if varied is None else list(varied.nlargest(MAP_FEATURES).index),
    )
    # Sixteenths of a log2 unit are finer than any plot shows, and pack ten times smaller.
    quantiles = (np.round(summary.quantiles * 16) / 16).astype(np.float16)
    learned = sheet.index[sheet["fit"] & ~sheet["group"].isin(unfitted)]
    fitted = [cohort.profile.select(list(cohort.sheet.index.intersection(learned))) for cohort in studies]
    return Reference(
        question=question_id,
        kind=ReferenceKind.BUILT_IN,
        classifier=final,
        record=TrackRecord(
            method=held_out,
            tallies=tuple(tally for record in records for tally in record.tallies),
            separations=tuple(separation for record in records for separation in record.separations),
        ),
        cohort=summary.model_copy(update={"quantiles": quantiles}),
        sources=tuple(dict.fromkeys(cohort.credit for cohort in studies)),
        fingerprints=tuple(take_fingerprints(profile) for profile in fitted if profile.samples),
        **about,
    )


def _with_quality(cohort: Study, columns: pd.Index) -> pd.DataFrame:
    depth, detected = depth_and_detection(cohort.profile, columns)
    measured = len(columns.intersection(cohort.profile.values.columns))
    return cohort.sheet.assign(
        depth=depth / measured if cohort.profile.unit == Unit.COUNTS else np.nan, detected=detected
    )
