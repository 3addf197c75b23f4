"""The dossier: what a locked reference did on a labelled archive."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sdx_core import __version__
from sdx_core.assessment.decision import decide
from sdx_core.assessment.result import ReferenceId
from sdx_core.errors import SdxError
from sdx_core.frozen import Frozen
from sdx_core.profile import Profile
from sdx_core.references.fingerprints import take_fingerprints
from sdx_core.references.question import get_question
from sdx_core.references.record import Role, TrackRecord
from sdx_core.references.reference import Caution, Reference, ReferenceKind
from sdx_core.training import stress
from sdx_core.training.archive import Changes, Result, changed_calls, score_archive
from sdx_core.training.cautions import merge_duplicates
from sdx_core.training.cohort import is_cell_line
from sdx_core.training.discrimination import Bin, Paired, Roc, calibration, paired, roc
from sdx_core.training.performance import ClassPerformance, Totals, class_performance, totals
from sdx_core.training.track_record import measure

MAX_STRESSED = 20  # samples of each class


class Case(Result):
    diagnosis: str  # as the sheet has it
    group: str
    role: Role
    counted: bool  # False for a training sample, and for a patient's second sample


class Overlap(Frozen):
    sample: str
    reason: str


class DetectionLimit(Frozen):
    """From altered copies of rightly called samples."""

    label: str
    samples: int
    series: tuple[stress.Series, ...]
    simulated: bool = True


class Dossier(Frozen):
    question: str
    reference: ReferenceId
    classes: tuple[str, ...]
    cutoffs: dict[str, float]
    score_name: str
    score_is_share: bool
    baseline: str | None
    archive: str
    archive_sha256: str
    mapping: dict[str, str]  # each label's place
    cautions: tuple[Caution, ...]
    overlap: tuple[Overlap, ...]
    record: TrackRecord  # the confusion matrix, with each mimic's false calls
    totals: Totals
    performance: tuple[ClassPerformance, ...]
    roc: tuple[Roc, ...]
    calibration: tuple[Bin, ...]
    paired: tuple[Paired, ...]
    discordant: tuple[Case, ...]  # wrong calls, then the classes' patients who got none
    detection_limits: tuple[DetectionLimit, ...]
    changes: Changes | None
    cases: tuple[Case, ...]
    version: str = __version__


def find_overlap(reference: Reference, profile: Profile, sheet: pd.DataFrame) -> tuple[Overlap, ...]:
    """Samples that the reference has seen, under any name, and other samples of their patients."""
    trained = set(reference.patients)
    reasons = {
        sample: "its patient is in the reference's cohort"
        for sample, patient in sheet["patient"].items()
        if patient in trained
    }
    names = reference.cohort.samples or ()
    for prints in reference.fingerprints:
        for row, column in prints.matches(profile):
            named = f" ({names[column]})" if len(names) == len(prints.ratios) else ""
            reasons[profile.samples[row]] = f"same values as a training sample{named}"
    related = sheet["patient"].isin(sheet.loc[list(reasons), "patient"])
    fallback = "same patient as a sample that is in the reference's cohort"
    return tuple(Overlap(sample=name, reason=reasons.get(name, fallback)) for name in sheet.index[related])


def _cautions(reference: Reference, sheet: pd.DataFrame, overlap: tuple[Overlap, ...]) -> list[Caution]:
    seen = tuple(item.sample for item in overlap)
    fresh = sheet.drop(index=list(seen))
    namesakes = tuple(fresh.index[fresh.index.isin(reference.cohort.samples or ())])
    lines = tuple(fresh.index[is_cell_line(fresh)])
    found = {
        f"{len(seen)} of {len(sheet)} samples overlap with training, and are left out of every figure.": seen,
        f"{len(namesakes)} counted samples have a training sample's name, but other values.": namesakes,
        f"{len(lines)} of the samples counted are cell lines, which are no evidence about patients.": lines,
    }
    cautions = [Caution(text=text, samples=samples) for text, samples in found.items() if samples]
    if not reference.fingerprints and reference.kind == ReferenceKind.BUILT_IN:
        text = (
            "This reference holds no fingerprints, so overlap with the public cohorts behind it is unchecked."
        )
        cautions.append(Caution(text=text))
    return cautions


def _detection_limits(reference: Reference, profile: Profile, counted: pd.DataFrame) -> list[DetectionLimit]:
    normal_samples = counted.index[(counted["role"] == Role.NORMAL) & counted["score"].notna()]
    right = counted[counted["call"] == counted["group"]].groupby("group").head(MAX_STRESSED)
    if right.empty:
        return []
    profile = stress.on_reference_features(reference, profile.select([*right.index, *normal_samples]))
    if len(normal_samples):
        normals = {"the archive's normal tissue": profile.select(normal_samples).linear().mean().to_numpy()}
    else:
        normals = stress.reference_normals(reference, profile.select(right.index[:1]))
    limits = []
    for label in reference.classifier.model.classes:
        if samples := list(right.index[right["group"] == label]):
            chosen, calls = profile.select(samples), [label] * len(samples)
            series = [stress.thin(reference, chosen, calls)]
            series += [
                stress.dilute(reference, chosen, calls, name, amounts) for name, amounts in normals.items()
            ]
            if tried := tuple(filter(None, series)):
                limits.append(DetectionLimit(label=label, samples=len(samples), series=tried))
    return limits


def _discrimination(reference: Reference, scored: pd.DataFrame) -> tuple[list[Roc], list[Paired]]:
    baseline, first = reference.classifier.baseline, reference.classifier.model.classes[0]
    positive, is_class = (scored["group"] == first).to_numpy(), (scored["role"] == Role.CLASS).to_numpy()
    scores, marker = scored["score"].to_numpy(dtype=float), scored["marker"].to_numpy(dtype=float)
    marker = -marker if baseline and baseline.is_low else marker
    sides = {"the rival diagnoses": is_class, "mimics and normal tissue": positive | ~is_class}
    curves = [roc(name, scores[rows], marker[rows], positive[rows]) for name, rows in sides.items()]
    ours = (scored["call"] == first).to_numpy() == positive
    theirs = scored["marker_positive"].eq(True).to_numpy() == positive
    measured = ~np.isnan(marker)
    strata = {"with the diagnosis": measured & positive, "without it": measured & ~positive, "all": measured}
    tests = [paired(name, ours[rows], theirs[rows]) for name, rows in strata.items() if rows.any()]
    return list(filter(None, curves)), tests


def validate(
    reference: Reference,
    profile: Profile,
    sheet: pd.DataFrame,
    mapping: Mapping[str, str],
    prevalence: Mapping[str, float] | None = None,
    earlier: Reference | None = None,
) -> Dossier:
    """`sheet` is `mapping` applied to the labels. With an `earlier` reference, changed calls are listed."""
    if profile.simulated or reference.kind == ReferenceKind.SIMULATED:
        raise SdxError(
            "Simulated data never yields an accuracy figure. Validate a real reference on real cases."
        )
    classifier, profile = reference.classifier, profile.select(sheet.index)
    question, classes = get_question(reference.question), classifier.model.classes
    results = score_archive(reference, profile)
    if all(result.score is None for result in results):
        raise SdxError(f"No sample is assessable. For {results[0].sample}: {results[0].reason}")
    # To this reference, a class that it was not trained on is a mimic.
    unknown = (sheet["role"] == Role.CLASS) & ~sheet["group"].isin(classes)
    sheet = sheet.assign(role=sheet["role"].mask(unknown, Role.MIMIC))
    merged, duplicates = merge_duplicates(sheet, take_fingerprints(profile).matches(profile))
    overlap = find_overlap(reference, profile, sheet)
    is_counted = ~sheet.index.isin([item.sample for item in overlap])
    is_counted[is_counted] = ~merged[is_counted].duplicated(["group", "patient"])

    described = sheet[["diagnosis", "group", "role"]].assign(counted=is_counted).to_dict("index")
    cases = [Case(**result.model_dump(), **described[result.sample]) for result in results]
    counted = pd.DataFrame([case.model_dump() for case in cases]).set_index("sample")[is_counted]
    scored = counted[counted["score"].notna()]
    how = "A locked reference on an archive, one sample a patient"
    record = measure(decide(classifier, profile), classifier, merged[is_counted], profile.assay, how)
    curves, tests = _discrimination(reference, scored)
    wrong = [
        case
        for case in cases
        if case.counted
        and case.call is not None
        and case.call != case.group
        and (case.role == Role.CLASS or not question.diagnosis(case.call).is_negative)
    ]
    missed = [case for case in cases if case.counted and case.role == Role.CLASS and case.call is None]
    is_share = classifier.model.evidence_total != 0 and bool(scored["score"].between(0, 1).all())
    return Dossier(
        question=reference.question,
        reference=ReferenceId.of(reference),
        classes=classes,
        cutoffs=classifier.cutoffs,
        score_name=classifier.model.score_name,
        score_is_share=is_share,
        baseline=classifier.baseline.marker if classifier.baseline else None,
        archive=profile.source,
        archive_sha256=profile.sha256,
        mapping=dict(mapping),
        cautions=(*_cautions(reference, sheet, overlap), *duplicates),
        overlap=overlap,
        record=record,
        totals=totals(record, question),
        performance=class_performance(record, question, classes, prevalence),
        roc=tuple(curves),
        calibration=calibration(
            scored["score"].to_numpy(dtype=float),
            (scored["group"] == classes[0]).to_numpy(),
            is_share=is_share,
        ),
        paired=tuple(tests),
        discordant=(*wrong, *missed),
        detection_limits=tuple(_detection_limits(reference, profile, counted)),
        changes=changed_calls(earlier, reference, profile) if earlier else None,
        cases=tuple(cases),
    )
