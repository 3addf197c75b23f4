"""The Case page: one tumour, one question."""

import pandas as pd
import streamlit as st

from pages.board_views.actions import case_actions
from pages.widgets import choices
from pages.widgets.access import current_user
from pages.widgets.case_views import Plots
from pages.widgets.result import OUTCOME_NAMES, show_panel, show_result
from pages.widgets.robustness import show_robustness
from pages.widgets.session import Case, remembered, set_current_case
from pages.widgets.shell import scroll_to_top
from pages.widgets.table import offer_table
from pages.widgets.text import escape, plain_errors
from pages.widgets.upload import expression_upload
from pages.widgets.welcome import show_questions, show_welcome
from sdx_core.assessment.assess import assess
from sdx_core.references.reference import ReferenceKind


def open_case() -> Case | None:
    """Draws the side panel, and whatever must be chosen before there is a result."""
    with st.sidebar:
        uploaded = expression_upload("case", label="Expression file", one_case=True)
        example = choices.open_example(uploaded)
        reading = choices.choose_file(uploaded, example)
        sample = choices.choose_sample(reading.profile) if reading else ""
        question_id = choices.choose_question(example)
    if reading is None:
        show_welcome(choices.set_example)
        return None
    profile = reading.profile
    if question_id is None:
        show_questions(profile, choices.set_question)
        return None
    with st.sidebar:
        reference = choices.choose_among_references(question_id, profile)
        fusions = None if example else choices.choose_fusions(uploaded, profile, sample)
        if example:
            st.caption(f"**{escape(example.title)}.** {escape(example.story)}")

    def assess_case() -> Case:
        [assessment] = assess(profile.select([sample]), question_id, reference)
        return Case(profile, assessment, reference, tuple(reading.uploads), reading.options, fusions)

    return remembered(
        "case", (profile, sample, question_id, reference and reference.sha256, fusions), assess_case
    )


def show_ways_on(case: Case) -> None:
    question_id = case.assessment.question
    if case.reference is None or case.reference.kind != ReferenceKind.LOCAL:
        label = "Build a local reference"
        if st.button(label, icon=":material/library_add:", type="tertiary" if case.reference else "primary"):
            st.session_state["build_question"] = question_id
            st.switch_page("pages/references.py")
    if question_id == "round-cell" and st.button(
        "Get public CIC tumours", icon=":material/public:", type="tertiary"
    ):
        st.session_state["public_question"] = question_id
        st.switch_page("pages/cohort.py")
    if st.button("How this question is answered", icon=":material/menu_book:", type="tertiary"):
        st.session_state["methods-question"] = question_id
        st.switch_page("pages/methods.py")


def show_all_samples(case: Case) -> None:
    results = remembered(
        "all-samples", case, lambda: assess(case.profile, case.assessment.question, case.reference)
    )
    table = pd.DataFrame(
        [
            (item.sample, OUTCOME_NAMES[item.outcome], item.sentence, item.score, item.baseline.sentence)
            for item in results
        ],
        columns=["Sample", "Outcome", "In words", "Score", "Single marker"],
    )
    if table["Score"].isna().all():
        table = table.drop(columns=["Score", "Single marker"])
    st.dataframe(
        table, hide_index=True, column_config={"Score": st.column_config.NumberColumn(format="%.2f")}
    )
    offer_table(table, "samples", case.assessment.simulated, "Save as CSV")


@st.fragment
def show_views(case: Case) -> None:
    assessment, reference = case.assessment, case.reference
    views = {}
    if reference and assessment.score is not None:
        views = Plots.of(case, reference).views()
        if assessment.call:
            views["Robustness"] = lambda: show_robustness(reference, case.profile, case.sample)
        if assessment.panel:
            views["Published panel"] = lambda: show_panel(assessment)
    if len(case.profile.samples) > 1:
        views["All samples"] = lambda: show_all_samples(case)
    if views:
        for tab, view in zip(
            st.tabs(list(views), key="case-view", on_change="rerun"), views.values(), strict=True
        ):
            if tab.open:
                with tab, plain_errors():
                    view()


current_user()
set_current_case(None)
if case := open_case():
    set_current_case(case)
    pairs = None if case.fusions is None else [(fusion.first, fusion.second) for fusion in case.fusions]
    scroll_to_top(f"{case.profile.sha256} {case.assessment.question}")
    show_result(case.assessment, case.reference, fusions=pairs)
    case_actions(case.assessment, case.reference, case.profile, case.options, pairs)
    with st.sidebar, st.container(gap=None):
        show_ways_on(case)
    show_views(case)
