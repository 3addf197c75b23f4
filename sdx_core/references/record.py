"""A reference's out-of-sample results, in counts, and what they have earned."""

from enum import StrEnum
from functools import lru_cache

import numpy as np

from sdx_core.frozen import Frozen
from sdx_core.profile import Assay

MIN_PATIENTS = 10
MIN_RIGHT = 0.90
MAX_RIVAL_CALLED = 0.05


class Role(StrEnum):
    CLASS = "class"  # patients with one of the question's diagnoses
    MIMIC = "mimic"  # patients with another disease
    NORMAL = "normal"
    CELL_LINE = "cell-line"  # shown, but never evidence about patients


@lru_cache(maxsize=1024)
def _lower_limit(count: int, total: int) -> float:
    """The rate at which `count` or more has a chance of 2.5%. Importing SciPy takes longer than scoring."""
    if not count:
        return 0.0
    hits = np.arange(1, total + 1)
    log_ways = np.cumsum(np.log((total + 1 - hits) / hits))[count - 1 :]
    hits = hits[count - 1 :]
    rate = 0.5
    for step in 0.5 ** np.arange(2, 50):
        chance = np.exp(log_ways + hits * np.log(rate) + (total - hits) * np.log1p(-rate)).sum()
        rate += step if chance < 0.025 else -step
    return float(rate)


class Proportion(Frozen):
    count: int
    total: int

    @property
    def interval(self) -> tuple[float, float]:
        """Exact (Clopper-Pearson) 95% limits."""
        return _lower_limit(self.count, self.total), 1 - _lower_limit(self.total - self.count, self.total)

    def __str__(self) -> str:
        return f"{self.count:,} of {self.total:,}"

    def describe_interval(self) -> str:
        low, high = (f"{100 * limit:.{1 if 0 < limit < 0.1 else 0}f}" for limit in self.interval)
        return f"95% CI {low}–{high}%"


class Tally(Frozen):
    """What one group of patients in one study got."""

    study: str
    assay: Assay
    group: str  # a class's id, or the name of a mimic
    role: Role
    patients: int
    calls: dict[str, int]  # class to the number of patients given that call
    unlike: int
    not_assessable: int
    baseline_positive: int | None  # None where the marker was not measured

    @property
    def assessed(self) -> int:
        return self.patients - self.not_assessable

    @property
    def indeterminate(self) -> int:
        return self.assessed - sum(self.calls.values()) - self.unlike


class Separation(Frozen):
    """Area under the ROC curve for the first class against its rivals, beside the baseline's."""

    study: str
    positives: int
    negatives: int
    auc: float
    baseline_auc: float | None


class TrackRecord(Frozen):
    """Empty for a simulated reference, which has no accuracy."""

    method: str = ""  # how samples were held out
    tallies: tuple[Tally, ...] = ()
    separations: tuple[Separation, ...] = ()

    def shortfall(self, call: str, classes: tuple[str, ...], assay: Assay) -> str | None:
        """Why `call` has not earned `supports` on this kind of assay; None if it has."""
        tallies = [tally for tally in self.tallies if tally.assay == assay and tally.role != Role.CELL_LINE]
        scored = dict.fromkeys(classes, 0)
        called = dict.fromkeys(classes, 0)
        for tally in tallies:
            if tally.role == Role.CLASS:
                scored[tally.group] += tally.assessed
                called[tally.group] += tally.calls.get(call, 0)
        if min(scored.values()) < MIN_PATIENTS:
            return f"fewer than {MIN_PATIENTS} patients of one diagnosis have been tested by {assay.label}"
        made = sum(tally.calls.get(call, 0) for tally in tallies)
        if not made or called[call] < MIN_RIGHT * made:
            return f"{called[call]} of {made} such calls were right in testing, short of {MIN_RIGHT:.0%}"
        if any(called[rival] > MAX_RIVAL_CALLED * scored[rival] for rival in classes if rival != call):
            return f"more than {MAX_RIVAL_CALLED:.0%} of a rival diagnosis got this call in testing"
        return None
