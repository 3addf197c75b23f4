"""One question put to each sample of a profile."""

import hashlib
from dataclasses import replace
from functools import cache

import numpy as np

from sdx_core.assessment import wording
from sdx_core.assessment.decision import decide
from sdx_core.assessment.panel import panel_values
from sdx_core.assessment.quality import Quality, assay_check
from sdx_core.assessment.record_lines import record_lines
from sdx_core.assessment.result import Assessment, BaselineResult, Outcome, RecordLine, ReferenceId
from sdx_core.errors import SdxError
from sdx_core.profile import Profile
from sdx_core.references.guards import Effect
from sdx_core.references.library import choose_reference
from sdx_core.references.question import Question, get_question
from sdx_core.references.reference import Reference, ReferenceKind
from sdx_core.wording import some

_BLOCK = 1500  # samples at a time, so that the working arrays stay small


def assess(profile: Profile, question_id: str, reference: Reference | None = None) -> list[Assessment]:
    """One result a sample. Without `reference`, the user's default or the built-in one is used."""
    question = get_question(question_id)
    reference = reference or choose_reference(question_id, profile)
    if reference is None:
        return assess_without_reference(profile, question)
    if reference.question != question_id:
        raise SdxError(f"The reference answers the question {reference.question!r}, not {question_id!r}.")
    if reference.kind == ReferenceKind.SIMULATED and not profile.simulated:
        raise SdxError(
            "This reference is simulated, so it cannot score a real sample. Choose a real reference."
        )
    blocks = (
        replace(profile, values=profile.values.iloc[start : start + _BLOCK], characteristics=None)
        for start in range(0, len(profile.values), _BLOCK)
    )
    return [result for block in blocks for result in _against(block, question, reference)]


def _against(profile: Profile, question: Question, reference: Reference) -> list[Assessment]:
    classifier, model = reference.classifier, reference.classifier.model
    decisions = decide(classifier, profile)
    evidence_rows = decisions.evidence.to_numpy()
    levels, positives = decisions.baseline.tolist(), decisions.baseline_positive.tolist()
    marker = classifier.baseline.marker if classifier.baseline else _baseline_marker(question, profile)
    identity = ReferenceId.of(reference)
    in_cohort = {row for prints in reference.fingerprints for row in prints.matches(profile)[:, 0].tolist()}
    panels = panel_values(question, profile)
    record_of = cache(lambda call: record_lines(question, reference, call, profile.assay))
    shortfall_of = cache(lambda call: _shortfall(question, reference, call, profile))

    def one(row: int, sample: str) -> Assessment:
        outcome, call, findings = decisions.outcomes[row], decisions.calls[row], decisions.findings[row]
        values = zip(model.classes, evidence_rows[row].tolist(), strict=True)
        evidence = {label: value for label, value in values if not np.isnan(value)}
        reasons = [finding.text for finding in findings if finding.effect not in (Effect.NOTE, Effect.LEAN)]
        doubts = [finding.text for finding in findings if finding.effect == Effect.LEAN]
        said = {finding.markers for finding in findings if finding.effect != Effect.NOTE} - {""}
        hints = [note.text for note in findings if note.effect == Effect.NOTE and note.markers not in said]
        if row in in_cohort:
            hints.append(wording.IN_COHORT)
        if evidence:
            if not reasons:
                reasons.append(wording.evidence_reason(question, reference, evidence, call))
            if call and (caution := question.diagnosis(call).caution):
                reasons.append(caution)
            reasons += doubts
            if call and (shortfall := wording.LINEAGE_NOT_SHOWN if doubts else shortfall_of(call)):
                reasons.append(f"It only leans, because {shortfall}.")
            elif call:
                outcome = Outcome.SUPPORTS
            reasons += _gaps(question, reference, evidence, decisions.quality[row])
        return Assessment(
            sample=sample,
            question=question.id,
            outcome=outcome,
            call=call,
            sentence=wording.outcome_sentence(question, outcome, call),
            score=evidence.get(model.classes[0]),
            score_range=decisions.ranges[row] if evidence else None,
            evidence=evidence,
            baseline=wording.baseline_result(reference, marker, levels[row], positives[row], call),
            reasons=tuple(dict.fromkeys(reasons)),
            hints=tuple(hints) if evidence else (),
            quality=decisions.quality[row].checks,
            track_record=record_of(call),
            next_tests=(question.diagnosis(call).next_tests if call else ()) or question.next_tests,
            cannot_see=question.cannot_see,
            panel=panels[row],
            reference=identity,
            simulated=profile.simulated,
            input_sha256=profile.sha256,
        )

    return [one(row, sample) for row, sample in enumerate(profile.samples)]


def _shortfall(question: Question, reference: Reference, call: str, profile: Profile) -> str | None:
    """Why a call stops at `leans`; None if it has earned `supports`."""
    if reference.kind == ReferenceKind.SIMULATED:
        return "a simulated reference has no track record"
    if reference.leans_only:
        return reference.leans_only
    if reference.kind == ReferenceKind.BUILT_IN and question.diagnosis(call).benign:
        return "a built-in reference never supports a benign call"
    return reference.record.shortfall(call, reference.classifier.model.classes, profile.assay)


def _gaps(
    question: Question, reference: Reference, evidence: dict[str, float], quality: Quality
) -> list[str]:
    unjudged = [
        question.diagnosis(label).label for label in reference.classifier.cutoffs if label not in evidence
    ]
    gaps = [f"Too few markers were measured to judge {' or '.join(unjudged)}."] if unjudged else []
    if quality.missing:
        gaps.append(f"Scored without {some(quality.missing)}, which the file lacks.")
    return gaps


def _baseline_marker(question: Question, profile: Profile) -> str:
    markers = question.markers.get(profile.feature_kind) or next(iter(question.markers.values()), None)
    return markers.baseline if markers else "best single feature"


def assess_without_reference(profile: Profile, question: Question) -> list[Assessment]:
    """No patients, so no call: the published panel's values, and the way on."""
    reasons = ["Build a local reference from your laboratory's cases to get a score for this question."]
    if question.panel:
        reasons.insert(
            0,
            "The paper gives markers and directions but no weights, and SDx has no patients to fit them on.",
        )
    identity = ReferenceId(
        name="No reference",
        sha256=hashlib.sha256(question.model_dump_json(include={"panel"}).encode()).hexdigest(),
        kind=ReferenceKind.BUILT_IN,
    )
    marker = _baseline_marker(question, profile)
    unsuited = ("The panel needs microRNA levels, which this file does not hold.",) if question.panel else ()
    return [
        Assessment(
            sample=sample,
            question=question.id,
            outcome=Outcome.NOT_ASSESSABLE,
            call=None,
            sentence="No call: this question has no reference yet.",
            score=None,
            baseline=BaselineResult(
                marker=marker,
                value=next((item.value for item in panel if item.marker == marker), None),
                sentence=f"{marker} alone has no threshold without a reference.",
            ),
            reasons=(*(() if panel else unsuited), *reasons),
            quality=(assay_check(profile, passed=bool(panel) or not question.panel),),
            track_record=(RecordLine(text="None: there is no reference."),),
            next_tests=question.next_tests,
            cannot_see=question.cannot_see,
            panel=panel,
            reference=identity,
            simulated=profile.simulated,
            input_sha256=profile.sha256,
        )
        for sample, panel in zip(profile.samples, panel_values(question, profile), strict=True)
    ]
