"""The sample sheet: adding to it, selecting by it, and handing the cohort to the reference builder."""

import pandas as pd
import streamlit as st

from pages.cohort_views.workspace import Workspace
from pages.widgets.table import offer_table
from pages.widgets.text import escape, plain_errors
from pages.widgets.upload import label_upload
from sdx_core.explore.dataset import calls, tidy
from sdx_core.references.question import get_question, questions


def offer_builder(work: Workspace, diagnoses: pd.Series, question_id: str | None) -> None:
    """A reference is built from the values as read, which only an uploaded or public cohort has."""
    profile = work.dataset.profile
    needs = None if profile else "A reference does not keep the values that it was built from. Upload them."
    if (
        st.button("Build a reference", icon=":material/library_add:", disabled=profile is None, help=needs)
        and profile
    ):
        sheet = work.sheet.assign(diagnosis=diagnoses).dropna(subset="diagnosis")
        st.session_state["handed_cohort"] = (profile.select(list(sheet.index)), sheet, question_id)
        st.switch_page("pages/references.py")


def show(work: Workspace) -> None:
    table, controls = st.columns([3, 1], gap="medium")
    with controls:
        if column := work.choose_groups("Select by", "select-by"):
            groups = st.multiselect("Groups", sorted(work.sheet[column].dropna().unique()))
            chosen = tuple(work.sheet.index[work.sheet[column].isin(groups)])
            st.button(
                "Select these samples", disabled=not chosen, on_click=setattr, args=(work, "selected", chosen)
            )
        _add_calls(work)
        if work.has_levels:
            more = label_upload(
                work.widget("more")["key"], list(work.dataset.sheet.index), "Add columns from a sheet"
            )
            if more is not None:
                work.added |= {
                    f"{name} (added)" if name in work.dataset.sheet else name: values
                    for name, values in tidy(more).items()
                }
    with table:
        st.dataframe(work.sheet, height=440, placeholder="")
        with st.container(horizontal=True, vertical_alignment="center"):
            if "diagnosis" in work.sheet:
                offer_builder(work, work.sheet["diagnosis"], work.dataset.question)
            offer_table(work.sheet, "samples", work.dataset.simulated)
        if work.dataset.reference:
            st.caption(escape(" ".join(work.dataset.reference.sources)))


def _add_calls(work: Workspace) -> None:
    if (profile := work.dataset.profile) is None:
        return
    question_id = st.selectbox(
        "Add each sample's call",
        questions(),
        None,
        lambda id: get_question(id).title,
        placeholder="Choose a question",
    )
    if st.button("Add calls", disabled=question_id is None) and question_id:
        with plain_errors(), st.spinner("Scoring"):
            work.added[f"call ({question_id})"] = calls(profile, question_id)
