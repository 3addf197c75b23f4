"""Why a case got its result, and where it stands among the reference's."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from sdx_core.assessment.result import Assessment
from sdx_core.profile import Profile
from sdx_core.references.reference import Reference


class Zone(NamedTuple):
    low: float
    high: float
    label: str | None  # the class called there; None where none is


def case_levels(reference: Reference, profile: Profile, sample: str) -> pd.Series:
    """On the cohort's scale; NaN throughout if the reference cannot take the file."""
    if reference.classifier.misfit(profile):
        return pd.Series(np.nan, index=list(reference.cohort.features), name=sample)
    normaliser = reference.classifier.normaliser
    return normaliser.apply_listed(profile.select([sample])).iloc[0].reindex(normaliser.features)


def drivers(reference: Reference, assessment: Assessment, levels: pd.Series) -> pd.Series:
    """Each measured feature's push towards the called class, or else the first; largest first."""
    model = reference.classifier.model
    label = assessment.call or model.classes[0]
    if assessment.score is None:
        return pd.Series(dtype=float, name=label)
    values = levels.reindex(model.features).to_numpy(dtype=float)
    pushes = pd.Series(model.contributions(values, label), index=list(model.features), name=label)
    return pushes[~np.isnan(values)].dropna().sort_values(key=abs, ascending=False, kind="stable")


def nearest_cases(reference: Reference, levels: pd.Series, n: int = 5) -> pd.DataFrame:
    """By distance on the reference's PCA map."""
    cohort = reference.cohort
    place = cohort.map.place(levels) if cohort.map else None
    if cohort.map is None or place is None:
        return pd.DataFrame(columns=["sample", "group", "distance"])
    table = pd.DataFrame(
        {
            "sample": cohort.names,
            "group": [cohort.groups[index].label for index in cohort.membership],
            "distance": np.linalg.norm(cohort.map.coordinates - place, axis=1),
        }
    )
    return table.dropna().nsmallest(n, "distance").reset_index(drop=True)


def score_zones(reference: Reference) -> list[Zone]:
    """The score axis from low to high. Its ends are infinite."""
    model, cutoffs = reference.classifier.model, reference.classifier.cutoffs
    first, second = model.classes[:2]
    upper = cutoffs.get(first, math.inf)
    lower = -math.inf
    if model.evidence_total is not None and len(model.classes) == 2 and second in cutoffs:
        lower = min(model.evidence_total - cutoffs[second], upper)
    zones = [Zone(-math.inf, lower, second), Zone(lower, upper, None), Zone(upper, math.inf, first)]
    return [zone for zone in zones if zone.low < zone.high]
