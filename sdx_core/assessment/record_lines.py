"""A reference's track record for one call, in a few sentences."""

from collections.abc import Iterable

from sdx_core.assessment.result import RecordLine
from sdx_core.profile import Assay
from sdx_core.references.question import Question
from sdx_core.references.record import Proportion, Role, Tally
from sdx_core.references.reference import Reference, ReferenceKind


def record_lines(
    question: Question, reference: Reference, call: str | None, assay: Assay
) -> tuple[RecordLine, ...]:
    """Of `call`, or of the first class when there is none, on this kind of assay."""
    if reference.kind == ReferenceKind.SIMULATED:
        return (RecordLine(text="None: a simulated reference has no accuracy."),)
    tallies = [tally for tally in reference.record.tallies if tally.role != Role.CELL_LINE]
    lines = []
    if tallies and not any(tally.assay == assay for tally in tallies):
        lines.append(RecordLine(text=f"Not tested by {assay.label}. By {tallies[0].assay.label}:"))
        assay = tallies[0].assay
    tallies = [tally for tally in tallies if tally.assay == assay and tally.assessed]
    label = call or reference.classifier.model.classes[0]
    got = "got this call" if call else f"were called {question.diagnosis(label).label}"
    lines += _right_calls(question, label, tallies, got if call else "were identified")
    lines += _wrong_calls(question, label, tallies, got)
    return (*lines, *_baseline_wins(reference), *(RecordLine(text=text) for text in reference.caveats[:1]))


def _called(label: str, tallies: Iterable[Tally]) -> Proportion:
    counts = [(tally.calls.get(label, 0), tally.assessed) for tally in tallies]
    return Proportion(count=sum(count for count, _ in counts), total=sum(total for _, total in counts))


def _right_calls(question: Question, label: str, tallies: list[Tally], got: str) -> list[RecordLine]:
    """A line for each study that has the diagnosis. Studies are never pooled, as they differ in case mix."""
    diagnosis = question.diagnosis(label)
    counted = (Role.CLASS,) if diagnosis.is_negative else (Role.CLASS, Role.MIMIC, Role.NORMAL)
    lines = []
    for own in (tally for tally in tallies if tally.role == Role.CLASS and tally.group == label):
        found = _called(label, [own])
        made = _called(
            label, (tally for tally in tallies if tally.study == own.study and tally.role in counted)
        )
        right = (
            f"; {found.count} of {made.count} such calls were right"
            if made.count and made.total > found.total
            else ""
        )
        lines.append(
            RecordLine(
                text=f"{own.study}: {{}} with {diagnosis.patients_have} {got}{{ci}}{right}.", counts=found
            )
        )
    return lines or [RecordLine(text=f"Sensitivity for {diagnosis.label} has not been measured on patients.")]


def _wrong_calls(question: Question, label: str, tallies: list[Tally], got: str) -> list[RecordLine]:
    rivals = [tally for tally in tallies if tally.role == Role.CLASS and tally.group != label]
    names = {question.diagnosis(tally.group).patients_have for tally in rivals}
    shares = {
        f"with {names.pop() if len(names) == 1 else 'a rival diagnosis'}": _called(label, rivals),
        "with other diagnoses": _called(label, (tally for tally in tallies if tally.role == Role.MIMIC)),
    }
    normal = _called(label, (tally for tally in tallies if tally.role == Role.NORMAL))
    shares |= {"normal tissues": normal} if normal.count else {}
    tested = [(who, share) for who, share in shares.items() if share.total]
    if not tested:
        return []
    (who, first), *rest = tested
    also = f"; also {' and '.join(f'{share} {whom}' for whom, share in rest)}" if rest else ""
    return [RecordLine(text=f"{{}} {who} {got}{{ci}}{also}.", counts=first)]


def _baseline_wins(reference: Reference) -> list[RecordLine]:
    """Said of the latest study in which the single marker ranked patients better."""
    baseline = reference.classifier.baseline
    wins = [part for part in reference.record.separations if (part.baseline_auc or 0) > part.auc + 0.005]
    return [
        RecordLine(
            text=f"{baseline.marker} alone did better in {part.study}: AUC {part.baseline_auc:.2f} against "
            f"{part.auc:.2f}."
        )
        for part in wins[-1:]
        if baseline
    ]
