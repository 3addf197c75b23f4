"""A dossier in words and counts. The screen, the PDF and the terminal all show these tables."""

from collections.abc import Sequence
from typing import NamedTuple

from sdx_core.figures.strips import capitalised
from sdx_core.references.question import Question, get_question
from sdx_core.references.record import Proportion, Role, TrackRecord
from sdx_core.training.archive import Changes, Result
from sdx_core.training.labels import describe_target
from sdx_core.training.performance import ClassPerformance, Estimate, Totals, judged_calls
from sdx_core.training.stress import RELIABLE, Series
from sdx_core.training.validation import Dossier
from sdx_core.wording import plural

NONE = "–"


class Table(NamedTuple):
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]  # a cell's second line, if any, is its interval


def percent(share: float) -> str:
    """Never rounds to 0% or 100% what is neither."""
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"


def counts(share: Proportion) -> str:
    if not share.total:
        return NONE
    return f"{share} ({percent(share.count / share.total)})\n{share.describe_interval()}"


def _estimate(estimate: Estimate | None) -> str:
    return (
        f"{percent(estimate.value)}\n{percent(estimate.low)} to {percent(estimate.high)}"
        if estimate
        else NONE
    )


def _auc(auc: Estimate) -> str:
    return f"{auc.value:.3f}" + (f"\n95% CI {auc.low:.2f}–{auc.high:.2f}" if auc.low < auc.high else "")


def _p(value: float | None) -> str:
    return NONE if value is None else "< 0.001" if value < 0.001 else f"{value:.2g}"


def named(question: Question, label: str) -> str:
    return capitalised(question.diagnosis(label).label)


def outcome_words(question: Question, result: Result) -> str:
    words = result.outcome.replace("-", " ").capitalize()
    return f"{words} {question.diagnosis(result.call).label}" if result.call else words


def headline(totals: Totals) -> list[tuple[str, str]]:
    figures = {
        "Patients who got a call": totals.called,
        "Calls that were right": totals.right,
        "Mimics and normals wrongly called": totals.others_called,
    }
    return [(name, counts(share) if share.total else "None to count") for name, share in figures.items()]


def confusion(record: TrackRecord, question: Question, classes: Sequence[str]) -> Table:
    """Columns for the classes that anyone was called, if there are many."""
    called = [
        label for label in classes if len(classes) <= 4 or any(label in t.calls for t in record.tallies)
    ]
    tallies = sorted(
        record.tallies,
        key=lambda t: (list(Role).index(t.role), classes.index(t.group) if t.group in classes else 0),
    )
    rows = [
        [
            capitalised(question.diagnosis(tally.group).patients_have)
            + ("" if tally.role in (Role.CLASS, Role.NORMAL) else f"\n{tally.role.replace('-', ' ')}"),
            *(f"{count:,}" for count in (tally.patients, *(tally.calls.get(label, 0) for label in called))),
            *(f"{count:,}" for count in (tally.indeterminate, tally.unlike, tally.not_assessable)),
        ]
        for tally in tallies
    ]
    header = ["Diagnosis", "Patients", *(f"Called {question.diagnosis(label).label}" for label in called)]
    header += ["Indeterminate", "Unlike reference", "Not assessable"]
    return Table("Confusion matrix", "Each patient counts once, by their first sample.", header, rows)


def accuracy(performance: Sequence[ClassPerformance], question: Question) -> Table:
    negatives = "".join(
        f" “{named(question, item.label)}” is a negative result, so it is judged against rivals alone."
        for item in performance
        if question.diagnosis(item.label).is_negative
    )
    return Table(
        "Sensitivity and specificity",
        "A patient with no call counts as missed, and one who was not assessable is not counted. Specificity "
        f"counts rivals, mimics and normal tissue.{negatives} Intervals are exact (Clopper-Pearson).",
        ["Call", "Sensitivity", "Specificity", "Such calls that were right"],
        [
            [
                named(question, item.label),
                *map(counts, (item.sensitivity, item.specificity, item.calls_right)),
            ]
            for item in performance
        ],
    )


def _predictive(dossier: Dossier, question: Question) -> Table:
    return Table(
        "Predictive values",
        "At the prevalence given, or else the archive's own, and if the other diagnoses are mixed as in this "
        "archive. The ranges take sensitivity and specificity at their exact limits together.",
        ["Call", "Prevalence", "Positive predictive value", "Negative predictive value"],
        [
            [named(question, item.label), percent(item.prevalence)]
            + [_estimate(value) for value in (item.positive_predictive, item.negative_predictive)]
            for item in dossier.performance
        ],
    )


def _mimics(dossier: Dossier, question: Question) -> Table:
    def row(group: str, patients: int, calls: dict[str, int], flagged: int | None) -> list[str]:
        made = ", ".join(f"{question.diagnosis(label).label} ({count})" for label, count in calls.items())
        alone = NONE if flagged is None else counts(Proportion(count=flagged, total=patients))
        return [
            named(question, group),
            counts(Proportion(count=sum(calls.values()), total=patients)),
            made or NONE,
            alone,
        ]

    others = [tally for tally in dossier.record.tallies if tally.role != Role.CLASS]
    others.sort(key=lambda tally: -sum(judged_calls(tally, question).values()))
    return Table(
        "False calls for each mimic",
        ""
        if others
        else "The archive holds no mimics, so it cannot show how often another disease gets a call.",
        ["Diagnosis", "Got a call", "Called", f"{dossier.baseline or 'Marker'} alone positive"],
        [row(t.group, t.assessed, judged_calls(t, question), t.baseline_positive) for t in others],
    )


def _areas(dossier: Dossier, question: Question) -> Table:
    rows = [
        [
            capitalised(item.against),
            f"{item.positives:,} against {item.negatives:,}",
            _auc(item.score.auc),
            _auc(item.baseline.auc) if item.baseline else "not measured",
            _p(item.p_value),
        ]
        for item in dossier.roc
    ]
    first = question.diagnosis(dossier.classes[0]).label
    note = f"Area under the curve for {first}, by score alone, with DeLong's interval and paired test."
    if any(item.baseline and item.baseline.auc.value > item.score.auc.value for item in dossier.roc):
        note += f" {dossier.baseline} alone has a larger area than the classifier here."
    header = ["Against", "Patients", "Classifier", f"{dossier.baseline or 'Marker'} alone", "P"]
    return Table(
        "ROC", note if rows else f"It needs two patients with {first} and two without.", header, rows
    )


def _paired(dossier: Dossier, question: Question) -> Table:
    first, marker = question.diagnosis(dossier.classes[0]).label, dossier.baseline or "the marker"
    note = f"Who was right about {first}, with McNemar's exact test. No call counts as a no."
    if dossier.paired and dossier.paired[-1].baseline_only > dossier.paired[-1].classifier_only:
        note += f" {marker} alone was right more often than the classifier."
    rows = [
        [capitalised(item.among)]
        + [f"{count:,}" for count in (item.both, item.classifier_only, item.baseline_only, item.neither)]
        + [_p(item.p_value)]
        for item in dossier.paired
    ]
    header = ["Patients", "Both right", "Only the classifier", f"Only {marker}", "Neither", "P"]
    return Table(
        "Against the baseline", note if rows else "The baseline marker was not measured.", header, rows
    )


def _calibration(dossier: Dossier, question: Question) -> Table:
    first = question.diagnosis(dossier.classes[0]).label
    return Table(
        "Calibration",
        "The score is not a probability. This is what each band of it meant at this archive's mix of cases.",
        [dossier.score_name, f"Patients with {first}"],
        [[f"{band.low:.2f} to {band.high:.2f}", counts(band.observed)] for band in dossier.calibration],
    )


def describe_series(series: Series) -> tuple[str, str, str]:
    """What was done, how far the calls held, and whether any became another call."""
    of = "tumour" if series.diluent else "of the reads"
    held = f"{100 * series.limit:g}% {of}" + (
        ", the least tried" if series.limit == series.steps[-1].share else ""
    )
    flips = "never" if series.flips_at is None else f"from {100 * series.flips_at:g}% {of}"
    return f"Mixed with {series.diluent}" if series.diluent else "Reads thinned", held, flips


def _limits(dossier: Dossier, question: Question) -> Table:
    rows = [
        [f"{named(question, limit.label)}\n{plural(limit.samples, 'sample')}", *describe_series(series)]
        for limit in dossier.detection_limits
        for series in limit.series
    ]
    tried = {series.diluent is None for limit in dossier.detection_limits for series in limit.series}
    note = (
        f"Simulated from rightly called samples; no substitute for a dilution series at the bench. The limit "
        f"is the least at which {RELIABLE:.0%} of the calls were kept."
    )
    note += "" if True in tried else " Thinning needs read counts and a right call."
    note += (
        ""
        if False in tried
        else " Mixing needs normal tissue, in the archive or the reference, and a right call."
    )
    return Table(
        "Limit of detection (simulated)", note, ["Call", "Test", "Limit", "Another call appears"], rows
    )


def _score(result: Result) -> str:
    return NONE if result.score is None else f"{result.score:.2f}"


def _discordant(dossier: Dossier, question: Question) -> Table:
    wrong = sum(case.call is not None for case in dossier.discordant)
    return Table(
        "Discordant cases",
        f"{plural(wrong, 'wrong call')}, then {plural(len(dossier.discordant) - wrong, 'patient')} with "
        "one of the diagnoses and no call. Review the slides: a label may be what is wrong.",
        ["Sample", "Diagnosis", "Result", "Score", "Why"],
        [
            [case.sample, case.diagnosis, outcome_words(question, case), _score(case), case.reason]
            for case in dossier.discordant
        ],
    )


def _overlap(dossier: Dossier, question: Question) -> Table:
    note = "Looked for by patient, and by each sample's values, so that a renamed sample is found too."
    return Table(
        "Overlap with training",
        f"{note} {'These are in no figure.' if dossier.overlap else 'None was found.'}",
        ["Sample", "Why"],
        [[item.sample, capitalised(item.reason)] for item in dossier.overlap],
    )


def _labels(dossier: Dossier, question: Question) -> Table:
    rows = [
        [label or "(blank)", describe_target(place, question)] for label, place in dossier.mapping.items()
    ]
    return Table("How the labels were read", "", ["Label", "Taken as"], rows)


def changes_table(changes: Changes, question: Question) -> Table:
    reversed_calls = sum(bool(item.before.call and item.after.call) for item in changes.changed)
    gained = sum(item.before.call is None for item in changes.changed)
    return Table(
        "Calls that change",
        f"{len(changes.changed):,} of {plural(changes.samples, 'sample')}: {reversed_calls:,} reversed, "
        f"{gained:,} gained and {len(changes.changed) - reversed_calls - gained:,} lost.",
        ["Sample", *(f"{side.name} ({side.sha256[:8]})" for side in (changes.before, changes.after))],
        [
            [item.before.sample]
            + [f"{outcome_words(question, side)}\nscore {_score(side)}" for side in (item.before, item.after)]
            for item in changes.changed
        ],
    )


def dossier_tables(dossier: Dossier) -> dict[str, Table]:
    question = get_question(dossier.question)
    tables = {
        "confusion": confusion(dossier.record, question, dossier.classes),
        "accuracy": accuracy(dossier.performance, question),
        "predictive": _predictive(dossier, question),
        "mimics": _mimics(dossier, question),
        "roc": _areas(dossier, question),
        "baseline": _paired(dossier, question),
        "calibration": _calibration(dossier, question),
        "limits": _limits(dossier, question),
        "discordant": _discordant(dossier, question),
        "overlap": _overlap(dossier, question),
    }
    if not dossier.record.tallies:  # every sample was a training sample
        tables = {"overlap": tables["overlap"]}
    if dossier.changes:
        tables["changes"] = changes_table(dossier.changes, question)
    return tables | {"labels": _labels(dossier, question)}


def as_text(table: Table) -> str:
    """For a terminal."""
    lines = [table.title, *filter(None, [table.note])]
    if table.rows:
        cells = [[cell.replace("\n", ", ") for cell in row] for row in (table.header, *table.rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines += ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    return "\n".join(lines)
