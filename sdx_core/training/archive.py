"""A locked reference over an archive: Schlieben's screen, and the calls that another reference changes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sdx_core.assessment.assess import assess
from sdx_core.assessment.result import Outcome, ReferenceId
from sdx_core.errors import SdxError
from sdx_core.frozen import Frozen
from sdx_core.profile import Profile
from sdx_core.references.question import get_question
from sdx_core.references.record import Role
from sdx_core.references.reference import Reference

TOP_PREDICTORS = 20
MAX_IN_HEATMAP = 50  # of each kind of sample
CANDIDATE, MARKER_ONLY, REST = "candidate", "marker only", "other"


class Result(Frozen):
    sample: str
    outcome: Outcome
    call: str | None
    score: float | None
    marker: float | None
    marker_positive: bool | None
    reason: str


class Change(Frozen):
    before: Result
    after: Result


class Changes(Frozen):
    before: ReferenceId
    after: ReferenceId
    samples: int
    changed: tuple[Change, ...]  # a call gained, lost or reversed; reversals first


@dataclass(frozen=True, eq=False)
class Screen:
    label: str  # the class looked for; the table's score is the evidence for it
    table: pd.DataFrame  # a Result a row, by sample, highest score first, with its `kind`
    pair: pd.DataFrame | None  # the question's two markers, or else the two top predictors
    predictors: pd.DataFrame  # their levels in the candidates, the marker's other positives and the reference
    kinds: pd.Series  # of each row of `predictors`: CANDIDATE, MARKER_ONLY or a class


def score_archive(reference: Reference, profile: Profile, label: str | None = None) -> list[Result]:
    """With a `label`, the score is the evidence for that class."""
    if misfit := reference.classifier.misfit(profile):
        raise SdxError(f"“{reference.name}” cannot score this archive. {misfit}")
    return [
        Result(
            sample=result.sample,
            outcome=result.outcome,
            call=result.call,
            score=result.evidence.get(label) if label else result.score,
            marker=result.baseline.value,
            marker_positive=result.baseline.positive,
            reason=result.reasons[0],
        )
        for result in assess(profile, reference.question, reference)
    ]


def changed_calls(before: Reference, after: Reference, profile: Profile) -> Changes:
    if before.question != after.question:
        raise SdxError(f"One reference answers {before.question!r} and the other {after.question!r}.")
    pairs = zip(score_archive(before, profile), score_archive(after, profile), strict=True)
    changed = [Change(before=old, after=new) for old, new in pairs if old.call != new.call]
    changed.sort(key=lambda change: not (change.before.call and change.after.call))
    return Changes(
        before=ReferenceId.of(before),
        after=ReferenceId.of(after),
        samples=len(profile.values),
        changed=tuple(changed),
    )


def top_predictors(reference: Reference, levels: pd.DataFrame) -> list[str]:
    """A forest's by its Gini importance; any other model's by their pull on the highest-scoring `levels`."""
    model = reference.classifier.model
    if reference.diagnostics and "importance" in reference.diagnostics.tables:
        ranked = reference.diagnostics.table("importance")["feature"]
    else:
        ranked = model.ranked_features(levels[list(model.features)].to_numpy(dtype=float)[:10])
    return [name for name in ranked if levels[name].notna().any()][:TOP_PREDICTORS]


def _reference_rows(reference: Reference, features: list[str]) -> tuple[pd.DataFrame, pd.Series]:
    """Its own samples of each class or, where it keeps none, each class's median."""
    cohort, classes = reference.cohort, reference.classifier.model.classes
    if cohort.levels is None or cohort.samples is None:
        medians = cohort.medians[features]
        kinds = pd.Series(
            {f"Median, {group.label}": group.id for group in cohort.groups if group.id in classes}
        )
        return medians.loc[kinds].set_axis(kinds.index), kinds
    names = [f"{sample} (reference)" for sample in cohort.samples]
    levels = pd.DataFrame(cohort.levels, index=names, columns=list(cohort.features))
    groups = [cohort.groups[index] for index in cohort.membership]
    kinds = pd.Series([group.id for group in groups], names)[[group.role == Role.CLASS for group in groups]]
    kinds = kinds.groupby(kinds).head(2 * MAX_IN_HEATMAP // len(classes))
    return levels.loc[kinds.index, features], kinds


def screen_archive(reference: Reference, profile: Profile, label: str | None = None) -> Screen:
    """Candidates are the samples called `label`, by default the first class."""
    classifier = reference.classifier
    first = classifier.model.classes[0]
    label = label or first
    table = pd.DataFrame([result.model_dump() for result in score_archive(reference, profile, label)])
    table = table.astype({"score": float, "marker": float}).set_index("sample")
    if table["score"].isna().all():
        raise SdxError(f"No sample is assessable. For {table.index[0]}: {table['reason'].iloc[0]}")
    table = table.sort_values("score", ascending=False, kind="stable")
    flagged = table["marker_positive"].eq(True) & (label == first)
    table["kind"] = np.select([table["call"] == label, flagged], [CANDIDATE, MARKER_ONLY], REST)

    levels = classifier.normaliser.apply(profile).loc[table.index[table["score"].notna()]]
    features = top_predictors(reference, levels)
    markers = get_question(reference.question).markers.get(profile.feature_kind)
    measured = set(levels.columns[levels.notna().any()])
    pair = list(markers.pair) if markers and markers.pair and set(markers.pair) <= measured else features[:2]
    kinds = table.loc[table["kind"] != REST, "kind"]
    kinds = kinds.groupby(kinds).head(MAX_IN_HEATMAP)
    own_rows, own_kinds = _reference_rows(reference, features)
    return Screen(
        label=label,
        table=table,
        pair=levels[pair] if len(pair) == 2 else None,
        predictors=pd.concat([rows for rows in (levels.loc[kinds.index, features], own_rows) if len(rows)]),
        kinds=pd.Series(dict(kinds) | dict(own_kinds)),
    )
