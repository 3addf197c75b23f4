"""Differential expression, with a volcano plot that clicks through to the gene."""

import streamlit as st

from pages.cohort_views.genes import show_dots
from pages.cohort_views.parts import COLUMNS
from pages.cohort_views.workspace import Workspace, picked
from pages.widgets.figure import show_figure
from pages.widgets.table import offer_table
from pages.widgets.text import escape
from sdx_core.explore.differential import Differential, compare_dataset
from sdx_core.figures.cohort_results import volcano_figure

LISTED = 1000


def choose_comparison(work: Workspace) -> tuple[Differential, str, float, float]:
    """The result, its column of the sheet, and the thresholds on adjusted p and log2 fold change."""
    with st.container(horizontal=True):
        labels, first, base = work.choose_contrast()
        padj = st.selectbox("Adjusted p below", (0.1, 0.05, 0.01, 0.001), 2, width=130, **work.widget("padj"))
        fold = st.selectbox(
            "Fold change",
            (0, 1, 2),
            0,
            lambda log2: f"{2**log2} or more" if log2 else "Any",
            width=130,
            **work.widget("fold"),
        )
    result = work.long(
        "differential",
        (tuple(labels.fillna("")), first, base),
        "Testing every gene",
        lambda progress: compare_dataset(work.dataset, labels, first, base, progress),
    )
    work.gene_lists["Differentially expressed"] = result.significant(padj, fold).index
    return result, str(labels.name), padj, fold


def show(work: Workspace) -> None:
    result, column, padj, fold = choose_comparison(work)
    found, colours, simulated = result.significant(padj, fold), work.colouring(column), work.dataset.simulated
    listed = result.ranked.head(LISTED)
    # Each comparison has its own charts, and remembers its own gene.
    key = f"volcano-{id(result)}"

    def from_chart() -> None:
        if genes := picked(st.session_state[f"chart-{key}"]):
            st.session_state[f"{key}-gene"] = min(genes)

    def from_table() -> None:
        if rows := st.session_state[f"{key}-table"]["selection"]["rows"]:
            st.session_state[f"{key}-gene"] = listed.index[rows[0]]

    volcano, gene = st.columns([1.15, 1], gap="medium")
    with volcano:
        figure = volcano_figure(result, padj, fold, colours.marks, simulated=simulated)
        show_figure(
            figure, result.table, "Volcano plot", key=key, on_select=from_chart, selection_mode="points"
        )
    with gene:
        if len(listed):
            show_dots(work, [st.session_state.get(f"{key}-gene", listed.index[0])], colours, "clicked")
            st.caption("Click a point or tick a row to see that gene.")
            work.show_case_note(placing=False)
    st.markdown(
        escape(
            f"{result.test}: {len(found):,} of {result.table['padj'].count():,} tested differ between "
            f"{result.first} ({result.sizes[0]} samples) and {result.base} ({result.sizes[1]})."
        )
    )
    if "patient" in work.sheet and work.sheet["patient"].dropna().duplicated().any():
        st.caption("Some patients have several samples, which this test takes as independent.")
    st.dataframe(
        listed,
        column_config=COLUMNS,
        key=f"{key}-table",
        on_select=from_table,
        selection_mode="single-row",
        height=320,
    )
    offer_table(
        result.table, "differential-expression", simulated, f"Save all {len(result.table):,} rows as CSV"
    )
