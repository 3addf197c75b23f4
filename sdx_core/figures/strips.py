"""A case among its reference's cohort on one axis, as plain data that the screen and the PDF both draw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sdx_core.assessment.explain import Zone, score_zones
from sdx_core.assessment.result import Assessment
from sdx_core.figures.style import OTHER, Mark, marks, padded
from sdx_core.references.cohort import QUANTILES
from sdx_core.references.question import get_question
from sdx_core.references.record import Role
from sdx_core.references.reference import Reference

THIS_CASE = "This case"
MAX_CLASS_LANES = 4
MAX_COLOURED_GROUPS = 11
_GOLDEN = (math.sqrt(5) - 1) / 2
_CROWD = 300  # so large a group of mimics is the background of a plot
_POOLED = {Role.MIMIC: "Other diagnoses", Role.NORMAL: "Normal tissue", Role.CELL_LINE: "Cell lines"}


@dataclass(frozen=True)
class Spread:
    """One group: every sample's value, or its QUANTILES where the reference keeps no samples."""

    group: str
    mark: Mark
    values: np.ndarray
    names: Sequence[str] | None  # one a value; None where the values are quantiles


@dataclass(frozen=True)
class Lane:
    label: str
    spreads: tuple[Spread, ...]
    case: float | None
    zones: tuple[Zone, ...] = ()


@dataclass(frozen=True)
class Strip:
    title: str
    axis: str
    lanes: tuple[Lane, ...]
    colours: dict[str, str]  # of each zone's class
    shared: bool = True  # every lane shows the same quantity, so the case is one line across them

    def limits(self) -> tuple[float, float]:
        """Takes in every value, cut-off and the case, with a margin."""
        parts = [np.zeros(0)]
        for lane in self.lanes:
            edges = [edge for zone in lane.zones for edge in zone[:2]]
            parts += [spread.values for spread in lane.spreads] + [np.array([lane.case, *edges], dtype=float)]
        return padded(np.concatenate(parts))

    def reaches_a_call(self) -> bool:
        return any(
            zone.label and lane.case is not None and zone.low <= lane.case <= zone.high
            for lane in self.lanes
            for zone in lane.zones
        )

    def table(self) -> pd.DataFrame:
        rows: list[tuple[str, str, str, float | None]] = []
        quantiles = [f"percentile {100 * quantile:.0f}" for quantile in QUANTILES]
        for index, lane in enumerate(self.lanes):
            measure = self.title if self.shared else f"{self.title}: {lane.label}"
            if index == 0 or not self.shared:
                rows.append((measure, THIS_CASE, THIS_CASE, lane.case))
            for spread in lane.spreads:
                items = zip(spread.names or quantiles, spread.values.tolist(), strict=False)
                rows += [(measure, spread.group, name, value) for name, value in items]
        return pd.DataFrame(rows, columns=["measure", "group", "item", "value"]).dropna()


def jitter(count: int, place: int = 0) -> np.ndarray:
    """Even offsets within a half either way: the same every time, and other ones for each `place`."""
    return (np.arange(count) * _GOLDEN + 0.5 + place / 7) % 1 - 0.5


def capitalised(label: str) -> str:
    """Leaves alone a first word such as miR-21 or sRCS."""
    first = label.partition(" ")[0]
    return label[:1].upper() + label[1:] if first[:3].islower() and not first.startswith("hsa-") else label


def class_marks(reference: Reference) -> dict[str, Mark]:
    return marks(reference.classifier.model.classes)


def group_marks(reference: Reference) -> list[Mark]:
    """In the cohort's order. The classes, then the largest other groups, get colours; the rest are grey."""
    groups, classes = reference.cohort.groups, reference.classifier.model.classes
    others = sorted(
        (group for group in groups if group.id not in classes and group.size < _CROWD),
        key=lambda group: (group.role != Role.MIMIC, -group.size),
    )
    room = max(MAX_COLOURED_GROUPS - len(classes), 0)
    chosen = marks([*classes, *(group.id for group in others[:room])])
    return [chosen.get(group.id, OTHER) for group in groups]


def sample_names(reference: Reference) -> np.ndarray:
    return np.array(reference.cohort.names)


def has_one_score(reference: Reference) -> bool:
    """Whether one score decides between two classes. If not, each class has evidence of its own."""
    model = reference.classifier.model
    return model.evidence_total is not None and len(model.classes) == 2


def score_strip(reference: Reference, assessment: Assessment) -> Strip:
    """Out-of-sample scores: a lane for each kind of sample, or for each class's own evidence."""
    classifier, evidence = reference.classifier, reference.cohort.evidence
    model, colours = classifier.model, _colours(reference)
    if has_one_score(reference):
        spreads = _by_group(reference, evidence[:, 0])
        lanes = _pooled(reference, spreads, assessment.score, tuple(score_zones(reference)))
        return Strip(model.score_name, model.score_name, lanes, colours)

    def lane(label: str) -> Lane:
        cutoff = classifier.cutoffs.get(label, math.inf)
        zones = (Zone(-math.inf, cutoff, None), Zone(cutoff, math.inf, label))
        spreads = _by_group(reference, evidence[:, model.classes.index(label)])
        return Lane(
            _class_label(reference, label),
            tuple(spreads),
            assessment.evidence.get(label),
            tuple(zone for zone in zones if zone.low < zone.high),
        )

    strongest = sorted(model.classes, key=lambda label: -assessment.evidence.get(label, -math.inf))
    shown = [label for label in model.classes if label in strongest[:MAX_CLASS_LANES]]
    return Strip(model.score_name, model.score_name, tuple(map(lane, shown)), colours, shared=False)


def score_caption(reference: Reference) -> str:
    """What the score is, and why the strip may show far more mimics in a call's zone than were called."""
    classifier, cohort = reference.classifier, reference.cohort
    cutoffs = [classifier.cutoffs.get(label, math.inf) for label in classifier.model.classes]
    is_mimic = np.array([group.role == Role.MIMIC for group in cohort.groups])[cohort.membership]
    in_a_zone = int((cohort.evidence[is_mimic] >= cutoffs).any(axis=1).sum())
    mimics = [tally for tally in reference.record.tallies if tally.role == Role.MIMIC]
    called = sum(sum(tally.calls.values()) for tally in mimics)
    if mimics and in_a_zone > max(2 * called, is_mimic.sum() / 4):
        return (
            f"{classifier.model.score_meaning} Many other diagnoses score past a cut-off; "
            "separate checks turned most of them away."
        )
    return classifier.model.score_meaning


def baseline_strip(reference: Reference, assessment: Assessment) -> Strip | None:
    baseline, level = reference.classifier.baseline, assessment.baseline.value
    if baseline is None or level is None:
        return None
    spreads = _marker_spreads(reference, baseline.marker)
    lanes = _pooled(reference, spreads, level, _baseline_zones(reference, baseline.marker))
    return Strip(baseline.marker, reference.classifier.normaliser.scale, lanes, _colours(reference))


def marker_strip(reference: Reference, levels: pd.Series, marker: str) -> Strip:
    """A lane for every group of the cohort."""
    level = levels.get(marker)
    case = None if pd.isna(level) else float(level)
    zones = _baseline_zones(reference, marker)
    lanes = tuple(
        Lane(f"{spread.group} · {group.size:,}", (spread,), case, zones)
        for group, spread in zip(reference.cohort.groups, _marker_spreads(reference, marker), strict=True)
    )
    return Strip(marker, reference.classifier.normaliser.scale, lanes, _colours(reference))


def _colours(reference: Reference) -> dict[str, str]:
    return {label: mark.colour for label, mark in class_marks(reference).items()}


def _class_label(reference: Reference, label: str) -> str:
    return capitalised(get_question(reference.question).diagnosis(label).label)


def _baseline_zones(reference: Reference, marker: str) -> tuple[Zone, ...]:
    baseline = reference.classifier.baseline
    if baseline is None or baseline.marker != marker:
        return ()
    low, high = (-math.inf, baseline.threshold) if baseline.is_low else (baseline.threshold, math.inf)
    return (Zone(low, high, reference.classifier.model.classes[0]),)


def _axis_marks(reference: Reference) -> list[Mark]:
    """Where an axis names the groups, only the classes need a colour."""
    own = class_marks(reference)
    return [own.get(group.id, OTHER) for group in reference.cohort.groups]


def _by_group(reference: Reference, values: np.ndarray) -> list[Spread]:
    cohort, names = reference.cohort, sample_names(reference)
    spreads = []
    for index, (group, mark) in enumerate(zip(cohort.groups, _axis_marks(reference), strict=True)):
        rows = (cohort.membership == index) & ~np.isnan(values)
        spreads.append(Spread(capitalised(group.label), mark, values[rows], names[rows].tolist()))
    return spreads


def _marker_spreads(reference: Reference, marker: str) -> list[Spread]:
    cohort = reference.cohort
    if marker not in cohort.features:
        return _by_group(reference, np.full(len(cohort.membership), np.nan))
    column = cohort.features.index(marker)
    if cohort.levels is not None:
        return _by_group(reference, cohort.levels[:, column])
    return [
        Spread(capitalised(group.label), mark, quantiles, None)
        for group, mark, quantiles in zip(
            cohort.groups, _axis_marks(reference), cohort.quantiles[:, column], strict=True
        )
    ]


def _pooled(
    reference: Reference, spreads: list[Spread], case: float | None, zones: tuple[Zone, ...]
) -> tuple[Lane, ...]:
    """A lane for each of the first classes, and one for each other kind of sample."""
    named = reference.classifier.model.classes[:MAX_CLASS_LANES]
    lanes: dict[str, list[Spread]] = {}
    for group, spread in zip(reference.cohort.groups, spreads, strict=True):
        label = spread.group if group.id in named else _POOLED.get(group.role, _POOLED[Role.MIMIC])
        lanes.setdefault(label, []).append(spread)
    return tuple(Lane(label, tuple(members), case, zones) for label, members in lanes.items())
