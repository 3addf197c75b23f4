"""From a cohort and its labels to a reference, in three steps."""

import pandas as pd
import streamlit as st

from pages.reference_views import parts
from pages.reference_views.library import open_reference, record_action
from pages.widgets.figure import show_figure
from pages.widgets.session import remembered
from pages.widgets.table import offer_table
from pages.widgets.text import escape, plain_errors
from pages.widgets.upload import expression_upload, label_upload
from sdx_core import readers
from sdx_core.errors import SdxError
from sdx_core.figures.validation import comparison_figure
from sdx_core.methods.learners import LEARNERS
from sdx_core.methods.method import Method, Options
from sdx_core.methods.registry import METHODS
from sdx_core.normalise.qpcr import read_curves
from sdx_core.profile import Profile, Unit
from sdx_core.references.library import add_local
from sdx_core.references.question import Question
from sdx_core.references.record import Role
from sdx_core.references.reference import Reference
from sdx_core.report.reference_tables import comparison_table
from sdx_core.simulate.cohorts import CURATED, simulated_cohort
from sdx_core.training.build import BuildOptions
from sdx_core.training.cohort import TrainingCohort, prepare_cohort
from sdx_core.training.compare import Comparison
from sdx_core.training.job import Job, Task
from sdx_core.training.labels import apply_mapping
from sdx_core.wording import plural

COHORT, JOB, COMPARISON = "references-cohort", "references-job", "references-comparison"


def _use_simulated(question_id: str) -> None:
    profile, sheet = simulated_cohort(question_id)
    st.session_state[COHORT] = (
        profile,
        sheet.loc[sheet["study"] == CURATED, ["diagnosis", "patient", "age", "sex"]],
    )


def _inputs(question: Question) -> tuple[Profile, pd.DataFrame] | None:
    parts.section(
        "1. Your cohort",
        "Cases with a settled diagnosis, all from one assay. Ten patients of each diagnosis let a result "
        "support a call. Add the mimics that you meet, so that the reference learns to turn them away.",
    )
    if held := st.session_state.get(COHORT):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            origin = "A simulated cohort" if held[0].simulated else escape(held[0].source)
            st.markdown(f"**{origin}**, {plural(len(held[1]), 'sample')}")
            st.button("Use other files", on_click=st.session_state.pop, args=(COHORT,))
        return held
    left, right = st.columns(2, gap="large")
    with left:
        readings = expression_upload("build", "A matrix, or one file a sample", merge=True).readings
        if not readings:
            st.button(
                "Try it with a simulated cohort",
                type="tertiary",
                icon=":material/science:",
                on_click=_use_simulated,
                args=(question.id,),
            )
    profile = readings[0].profile if readings else None
    with right:
        labels = label_upload("build-labels", profile.samples if profile else [])
        if profile and labels is None:
            blank = pd.DataFrame({"sample": profile.samples, "diagnosis": "", "patient": "", "batch": ""})
            offer_table(blank, "labels", label="A sheet to fill in")
    return (profile, labels) if profile and labels is not None else None


def _method_options(method: Method, cohort: TrainingCohort) -> Options:
    chosen: dict[str, object] = {}
    profile = cohort.profile
    if "learner" in method.options:
        left, right = st.columns(2)
        titles = {name: learner.title for name, learner in LEARNERS.items()} | {
            "best": "Whichever tunes best (slow)"
        }
        chosen["learner"] = left.selectbox("Learner", titles, format_func=titles.__getitem__)
        chosen["trials"] = right.number_input("Tuning trials", 1, 100, Options().trials)
    if "against_normal" in method.options and (cohort.sheet["role"] == Role.NORMAL).any():
        chosen["against_normal"] = st.checkbox("Train against normal tissue, as Kim did")
    if "curves" in method.options and profile.unit == Unit.CT:
        left, right = st.columns(2)
        help_text = "A table with the columns target, intercept and slope, or target, copies and ct."
        if file := left.file_uploader("Standard curves (optional)", help=help_text):
            table = readers.read_table(readers.Upload(file.name, file.getvalue()))
            chosen["curves"] = read_curves(table, profile.feature_kind)
        chosen["spike_ins"] = right.multiselect("Spike-ins (optional)", list(profile.values.columns))
    return Options.model_validate(chosen)


def _options(cohort: TrainingCohort) -> BuildOptions:
    question = cohort.question
    reasons = {
        name: method.unsuitable(cohort.profile, len(cohort.classes)) for name, method in METHODS.items()
    }
    suited = sorted(
        (name for name, reason in reasons.items() if not reason), key=lambda name: name != question.method
    )
    if not suited:
        raise SdxError(f"No method suits this cohort. {reasons[question.method]}")
    left, middle, right = st.columns([3, 3, 1])
    name = left.text_input(
        "Name",
        max_chars=80,
        placeholder="For example: Fusion panel, 2021 to 2026",
        key="build-name",
        persist_state="session",
    )
    chosen = middle.selectbox(
        "Method",
        suited,
        format_func=lambda name: f"{METHODS[name].title} ({METHODS[name].paper})",
        key=f"build-method-{question.id}-{len(suited)}",
        persist_state="session",
    )
    seed = right.number_input("Seed", 0, 10**6, help="The same files and seed give the same reference.")
    st.caption(escape(METHODS[chosen].description))
    if reasons[question.method]:
        st.caption(f"This question's own method does not suit the cohort. {reasons[question.method]}")
    return BuildOptions(
        name=name, method=chosen, seed=seed, method_options=_method_options(METHODS[chosen], cohort)
    )


def _start(
    task: Task, profile: Profile, sheet: pd.DataFrame, question_id: str, options: BuildOptions, key: object
) -> None:
    if JOB not in st.session_state:
        st.session_state[JOB] = (Job(task, profile, sheet, question_id, options), key)


def collect_job() -> None:
    """Takes in the result of a job that has finished."""
    if JOB not in st.session_state or not st.session_state[JOB][0].finished:
        return
    job, key = st.session_state.pop(JOB)
    with plain_errors():
        result = job.result()
        if isinstance(result, Reference):
            stored = add_local(result)
            record_action("built a reference", stored)
            open_reference(
                stored, "Built and locked. It scores a case only if you choose it, or make it the default."
            )
        else:
            st.session_state[COMPARISON] = (key, result)


@st.fragment(run_every=0.7)
def show_progress() -> None:
    job = st.session_state.get(JOB, [None])[0]
    if job is None or job.finished:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.progress(job.share, job.step)
        if st.button("Cancel"):
            st.session_state.pop(JOB)[0].cancel()
            st.rerun()


def _comparison(comparison: Comparison) -> None:
    table = comparison_table(comparison)
    parts.section(table.title, table.note)
    if comparison.entries:
        titles = {name: method.title for name, method in METHODS.items()}
        show_figure(*comparison_figure(comparison, titles), "Methods compared")
    parts.show_rows(table)
    for name, reason in comparison.unsuited.items():
        st.caption(escape(f"{METHODS[name].title} was not run. {reason}"))


def show(question: Question) -> None:
    if (inputs := _inputs(question)) is None:
        return
    profile, labels = inputs
    parts.section(
        "2. What each label is",
        "Check these. Mimics and normal tissue are never called: they teach the reference what to turn away, "
        "and count against it when it fails to. Give two labels the same place to merge them.",
    )
    mapping = parts.map_labels(labels, question, "build")
    sheet = apply_mapping(labels, mapping)
    key = (profile, question.id, sheet.to_csv())
    cohort = remembered("training-cohort", key, lambda: prepare_cohort(profile, sheet, question))
    parts.show_cautions(cohort.cautions)

    parts.section("3. Method")
    options = _options(cohort)
    busy, arguments = JOB in st.session_state, (profile, sheet, question.id, options, key)
    with st.container(horizontal=True):
        st.button(
            "Build the reference", type="primary", disabled=busy, on_click=_start, args=("build", *arguments)
        )
        st.button(
            "Compare methods",
            disabled=busy or profile.simulated,
            help="Every method that suits the cohort, on the same folds. Simulated cases yield no accuracy.",
            on_click=_start,
            args=("compare", *arguments),
        )
    if not busy and st.session_state.get(COMPARISON, [None])[0] == key:
        _comparison(st.session_state[COMPARISON][1])
