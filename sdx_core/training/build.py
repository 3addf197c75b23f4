"""From a labelled cohort to a locked reference."""

import numpy as np
import pandas as pd
from pydantic import Field

from sdx_core.frozen import Frozen
from sdx_core.methods.method import Options
from sdx_core.methods.registry import get_method
from sdx_core.profile import Profile
from sdx_core.references.bundle import lock
from sdx_core.references.question import get_question
from sdx_core.references.record import MIN_RIGHT, Role
from sdx_core.references.reference import Caution, Reference, ReferenceKind
from sdx_core.training.cautions import CONFOUNDED
from sdx_core.training.cohort import TrainingCohort, prepare_cohort
from sdx_core.training.cross_validation import Progress, cross_validate
from sdx_core.training.labels import UNNAMED
from sdx_core.training.summary import summarise
from sdx_core.wording import some


class BuildOptions(Frozen):
    name: str = ""  # by default, from the method and the cohort's size
    method: str = ""  # by default, the question's own
    seed: int = Field(default=0, ge=0)
    method_options: Options = Field(default_factory=Options)


def no_progress(share: float, step: str) -> None:
    """For a caller with nobody to tell."""


def build_reference(
    profile: Profile,
    sheet: pd.DataFrame,
    question_id: str,
    options: BuildOptions | None = None,
    progress: Progress = no_progress,
) -> Reference:
    """`sheet` chooses the samples and gives each its group, role, patient and study.

    The same input and seed give the same reference. Nothing is written.
    """
    options = options or BuildOptions()
    question = get_question(question_id)
    method = get_method(options.method or question.method)
    cohort = prepare_cohort(profile, sheet, question)
    trained = cross_validate(
        cohort, method, options.method_options, options.seed, lambda share, step: progress(0.85 * share, step)
    )
    progress(0.85, "Working out the method's own tables and curves")
    named = sheet.loc[cohort.sheet.index, "patient"]  # before duplicates took one patient's name
    classifier, sheet = trained.classifier, cohort.sheet
    levels = classifier.normaliser.apply(cohort.profile)
    untested = [item.patients_have for item in question.classes if item.id not in cohort.classes]
    reference = Reference(
        name=options.name.strip() or f"{method.title}, {len(sheet):,} samples",
        question=question.id,
        kind=ReferenceKind.SIMULATED if profile.simulated else ReferenceKind.LOCAL,
        method=method.id,
        description=method.description,
        classifier=classifier,
        record=trained.record,
        cohort=summarise(levels, trained.held_out.evidence, sheet, question, classifier, keep_samples=True),
        caveats=_caveats(cohort),
        leans_only=f"its cohort had too few patients with {some(untested)}" if untested else "",
        cautions=(*cohort.cautions, *_uncalled(cohort, classifier.cutoffs)),
        # They hold error rates, which simulated cases must never yield.
        diagnostics=None if profile.simulated else trained.fit.diagnose(),
        fingerprints=(cohort.fingerprints,),
        patients=tuple(sorted({name for name in named if not name.startswith(UNNAMED)})),
    )
    return lock(reference)


def without_samples(reference: Reference) -> Reference:
    """For handing on: it scores alike, but holds no sample's name or expression values."""
    cohort = reference.cohort
    # The median of a group of one, such as a rare mimic, is that patient's own level.
    alone = np.array([group.size == 1 for group in cohort.groups])
    pair = cohort.pair_moments
    # With nearly as many components as samples, a map gives back each sample's levels.
    telling = cohort.map is not None and len(cohort.membership) <= 3 * cohort.map.loadings.shape[1]
    bare = {
        "map": None if telling else cohort.map,
        "samples": None,
        "levels": None,
        "quantiles": np.where(alone[:, None, None], np.nan, cohort.quantiles),
        "pair_moments": None if pair is None else np.where(alone[:, None], np.nan, pair),
    }
    return lock(
        reference.model_copy(
            update={
                "cohort": cohort.model_copy(update=bare),
                "cautions": tuple(Caution(text=caution.text) for caution in reference.cautions),
                "patients": (),
            }
        )
    )


def _caveats(cohort: TrainingCohort) -> tuple[str, ...]:
    if cohort.profile.simulated:
        return ("Made from simulated cases, so it says nothing about accuracy.",)
    caveats = ["Cross-validated within one cohort; other laboratories' cases may do worse."]
    if not (cohort.sheet["role"] == Role.MIMIC).any():
        caveats.insert(
            0, "Its cohort held no mimics, so it is not known how often another disease gets a call."
        )
    if any(caution.text.startswith(CONFOUNDED) for caution in cohort.cautions):
        caveats.insert(0, "In its cohort, diagnosis went with batch, so this record may flatter it.")
    return tuple(caveats)


def _uncalled(cohort: TrainingCohort, cutoffs: dict[str, float]) -> list[Caution]:
    never = [cohort.question.diagnosis(label).label for label in cohort.classes if label not in cutoffs]
    text = (
        f"Never called, because no cut-off gave enough calls on held-out patients with {MIN_RIGHT:.0%} "
        f"of them right, counting mimics: {some(never, 10)}. More cases, or another method, may help."
    )
    return [Caution(text=text)] if never else []
