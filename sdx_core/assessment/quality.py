"""Whether a sample can be scored at all."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sdx_core.assessment.result import Check
from sdx_core.profile import Profile, Unit
from sdx_core.references.classifier import Classifier
from sdx_core.references.guards import levels_of
from sdx_core.wording import some


@dataclass(frozen=True)
class Quality:
    checks: tuple[Check, ...]
    failures: tuple[str, ...]  # any of these makes the sample not assessable
    missing: tuple[str, ...] = ()  # the model's features that have no level


def depth_and_detection(profile: Profile, features: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's total on `features`, and the share of those it measured that are above zero."""
    columns = profile.values.columns.get_indexer(features)
    amounts = profile.linear().to_numpy().take(columns[columns >= 0], axis=1)
    measured = (~np.isnan(amounts)).sum(axis=1)
    return np.nansum(amounts, axis=1), (amounts > 0).sum(axis=1) / np.maximum(measured, 1)


def misfit_quality(profile: Profile, reason: str) -> Quality:
    return Quality((assay_check(profile, passed=False),), (reason,))


def check_quality(classifier: Classifier, profile: Profile, levels: pd.DataFrame) -> list[Quality]:
    limits, kind = classifier.limits, classifier.feature_kind.label
    features = np.array(classifier.model.features)
    absent = profile.values.reindex(columns=features).isna().to_numpy()
    depths, detections = depth_and_detection(profile, levels.columns)
    measured = levels.notna().sum(axis=1).to_numpy()
    # A normaliser that takes plain logarithms has no level for a zero, and a model would take it for a gap.
    undetected = np.isnan(levels_of(levels, classifier.model.features)) & ~absent & (measured > 0)[:, None]
    assay = assay_check(profile, passed=True)

    def judge(row: int, sample: str) -> Quality:
        missing = (
            *features[absent[row]].tolist(),
            *(f"{name} (not detected)" for name in features[undetected[row]]),
        )
        found = len(features) - len(missing)
        checks, failures = [assay], []

        def check(name: str, value: str, passed: bool, failure: str) -> None:
            checks.append(Check(name=name, value=value, passed=passed))
            if not passed:
                failures.append(failure)

        if sample in profile.failures:
            check("File check", "failed", False, profile.failures[sample])
        if profile.unit == Unit.COUNTS:
            least = max(limits.depth, limits.depth_per_feature * measured[row])
            check(
                "Depth",
                f"{_count(depths[row])} counts",
                bool(depths[row] >= least),
                f"Too few reads: {depths[row]:,.0f} counts, where this reference needs {least:,.0f}.",
            )
        else:
            checks.append(Check(name="Depth", value="not in this file"))
        if limits.detected:
            check(
                "Detected",
                f"{detections[row]:.0%} of {kind}",
                bool(detections[row] >= limits.detected),
                f"Only {detections[row]:.0%} of the {kind} measured were detected, where this reference "
                f"needs {limits.detected:.0%}. The RNA may be scant or degraded.",
            )
        check(
            "Model genes" if kind == "genes" else "Model markers",
            f"{found} of {len(features)} found",
            found >= limits.model_share * len(features),
            f"The file lacks {len(missing)} of the model's {len(features)} {kind}: {some(missing)}.",
        )
        if not failures and not measured[row]:
            check("Normalisation", "not possible", False, classifier.normaliser.failure)
        return Quality(tuple(checks), tuple(failures), missing)

    return [judge(row, sample) for row, sample in enumerate(profile.samples)]


def assay_check(profile: Profile, passed: bool) -> Check:
    return Check(name="Assay", value=f"{profile.assay.label}, {profile.unit.label}", passed=passed)


def _count(total: float) -> str:
    return f"{total / 1e6:.1f} million" if total >= 1e6 else f"{total:,.0f}"
