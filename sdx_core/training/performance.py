"""The usual figures of merit, from a track record's counts."""

from collections.abc import Iterable, Mapping

from sdx_core.errors import SdxError
from sdx_core.frozen import Frozen
from sdx_core.references.question import Question
from sdx_core.references.record import Proportion, Role, Tally, TrackRecord


class Estimate(Frozen):
    value: float
    low: float
    high: float


class Totals(Frozen):
    called: Proportion  # of the patients who have one of the classes
    right: Proportion  # of all calls, with the false ones in mimics and normal tissue
    others_called: Proportion  # of the mimics and normal tissue


class ClassPerformance(Frozen):
    """A patient who got no call is a miss. One who was not assessable is in neither denominator."""

    label: str
    sensitivity: Proportion
    specificity: Proportion
    calls_right: Proportion
    prevalence: float
    positive_predictive: Estimate | None
    negative_predictive: Estimate | None


def _patients(record: TrackRecord) -> list[Tally]:
    return [tally for tally in record.tallies if tally.role != Role.CELL_LINE]


def _assessed(tallies: Iterable[Tally]) -> int:
    return sum(tally.assessed for tally in tallies)


def judged_calls(tally: Tally, question: Question) -> dict[str, int]:
    """Those that are right or wrong. A negative result in a mimic or in normal tissue is neither."""
    return {
        label: count
        for label, count in tally.calls.items()
        if tally.role == Role.CLASS or not question.diagnosis(label).is_negative
    }


def totals(record: TrackRecord, question: Question) -> Totals:
    def called(tallies: list[Tally]) -> Proportion:
        made = sum(sum(judged_calls(tally, question).values()) for tally in tallies)
        return Proportion(count=made, total=sum(tally.patients for tally in tallies))

    classes = [tally for tally in _patients(record) if tally.role == Role.CLASS]
    others = [tally for tally in _patients(record) if tally.role != Role.CLASS]
    right = sum(tally.calls.get(tally.group, 0) for tally in classes)
    return Totals(
        called=called(classes),
        right=Proportion(count=right, total=called(classes + others).count),
        others_called=called(others),
    )


def baseline_totals(record: TrackRecord, first: str) -> tuple[Proportion, Proportion] | None:
    """How many patients of the `first` class, and of everyone else, the marker alone flags."""
    measured = [tally for tally in _patients(record) if tally.baseline_positive is not None]

    def flagged(tallies: list[Tally]) -> Proportion:
        return Proportion(
            count=sum(tally.baseline_positive or 0 for tally in tallies), total=_assessed(tallies)
        )

    own, rest = ([tally for tally in measured if (tally.group == first) == side] for side in (True, False))
    return (flagged(own), flagged(rest)) if measured else None


def _predictive(hit: Proportion, spared: Proportion, prior: float) -> Estimate | None:
    """Bayes' rule at the observed rates, and at both rates' exact limits together."""
    if not hit.total or not spared.total or (not hit.count and spared.count == spared.total):
        return None

    def posterior(hit_rate: float, spared_rate: float) -> float:
        true = hit_rate * prior
        return true / (true + (1 - spared_rate) * (1 - prior)) if true else 0.0

    low, high = map(posterior, hit.interval, spared.interval)
    return Estimate(value=posterior(hit.count / hit.total, spared.count / spared.total), low=low, high=high)


def class_performance(
    record: TrackRecord,
    question: Question,
    classes: tuple[str, ...],
    prevalence: Mapping[str, float] | None = None,
) -> tuple[ClassPerformance, ...]:
    """A class with no `prevalence` given has its share of the record's patients."""
    prevalence = prevalence or {}
    for label, share in prevalence.items():
        if label not in classes:
            raise SdxError(f"A prevalence was given for {label!r}. The classes are: {', '.join(classes)}.")
        if not 0 < share < 1:
            raise SdxError(
                f"The prevalence of {label} is {share:g}. Give a share between 0 and 1, such as 0.05."
            )
    tallies = _patients(record)

    def one(label: str) -> ClassPerformance:
        own = [tally for tally in tallies if tally.group == label]
        rest = [tally for tally in tallies if tally.group != label]
        if question.diagnosis(label).is_negative:
            rest = [tally for tally in rest if tally.role == Role.CLASS]
        right, false = (sum(tally.calls.get(label, 0) for tally in side) for side in (own, rest))
        sensitivity = Proportion(count=right, total=_assessed(own))
        specificity = Proportion(count=_assessed(rest) - false, total=_assessed(rest))
        prior = prevalence.get(label, sensitivity.total / max(_assessed(own + rest), 1))
        return ClassPerformance(
            label=label,
            sensitivity=sensitivity,
            specificity=specificity,
            calls_right=Proportion(count=right, total=right + false),
            prevalence=prior,
            positive_predictive=_predictive(sensitivity, specificity, prior),
            negative_predictive=_predictive(specificity, sensitivity, 1 - prior),
        )

    return tuple(map(one, classes))
