"""The sentences of a result."""

import math

from sdx_core.assessment.result import BaselineResult, Outcome
from sdx_core.references.question import Question
from sdx_core.references.reference import Reference

IN_COHORT = "The reference was fitted on this very sample, so its result is not an independent test."
LINEAGE_NOT_SHOWN = "the lineage that the question presumes is not shown"
_NO_CALL = {
    Outcome.INDETERMINATE: "Indeterminate: expression does not settle this question.",
    Outcome.UNLIKE: "No call: this sample is unlike the tumours that the question covers.",
    Outcome.NOT_ASSESSABLE: "Not assessable: no score can be given.",
}


def outcome_sentence(question: Question, outcome: Outcome, call: str | None) -> str:
    if call is None:
        return _NO_CALL[outcome]
    diagnosis = question.diagnosis(call)
    verb = "supports" if outcome == Outcome.SUPPORTS else "leans towards"
    return diagnosis.sentence or f"Expression {verb} {diagnosis.label}."


def evidence_reason(
    question: Question, reference: Reference, evidence: dict[str, float], call: str | None
) -> str:
    """Where the numbers stand against the cut-offs."""
    model, cutoffs = reference.classifier.model, reference.classifier.cutoffs
    if call is None and model.evidence_total is not None and len(model.classes) > 2:
        labels = [max(evidence, key=lambda label: evidence[label])]
    else:
        labels = [call] if call else [label for label in model.classes if label in evidence]
    if model.evidence_total is not None and len(model.classes) == 2:
        first, second = model.classes
        if cutoffs.get(first) == model.evidence_total - cutoffs.get(second, math.nan):  # no grey zone
            raised = f"{cutoffs[first]:.2f} or more points to {question.diagnosis(first).label}"
            return f"{model.score_name} {evidence[first]:.2f}; {raised}."
        limits = [
            f"{question.diagnosis(label).label} at {limit:.2f} or {side}"
            for label, limit, side in (
                (first, cutoffs.get(first, math.nan), "more"),
                (second, model.evidence_total - cutoffs.get(second, math.nan), "less"),
            )
            if label in labels and label in cutoffs
        ]
        calls = f"this reference calls {', and '.join(limits)}" if limits else "this reference makes no calls"
        return f"{model.score_name} {evidence[first]:.2f}; {calls}."
    parts = [
        f"{question.diagnosis(label).label} {evidence[label]:.2f} "
        + (f"(called from {cutoffs[label]:.2f})" if label in cutoffs else "(never called)")
        for label in labels
    ]
    return f"{model.score_name}: {'; '.join(parts)}."


def baseline_result(
    reference: Reference, marker: str, level: float, positive: float, call: str | None
) -> BaselineResult:
    baseline = reference.classifier.baseline
    if baseline is None or math.isnan(level):
        return BaselineResult(marker=marker, sentence=f"No level for {marker}.")
    is_positive = bool(positive)
    state = {(True, False): "high", (False, False): "not high", (True, True): "low", (False, True): "not low"}
    first, second = reference.classifier.model.classes[:2]
    # A negative marker tells the first class from the second, and says nothing for any further one.
    silent = call is None or not (is_positive or call in (first, second))
    agrees = None if silent else is_positive == (call == first)
    verdict = {None: "", True: ", and agrees", False: ", and disagrees"}[agrees]
    return BaselineResult(
        marker=marker,
        value=level,
        positive=is_positive,
        threshold=baseline.threshold,
        agrees=agrees,
        sentence=f"{marker} alone is {state[is_positive, baseline.is_low]}{verdict}.",
    )
