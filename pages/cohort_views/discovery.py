"""Class discovery by metaclustering."""

import numpy as np
import pandas as pd
import streamlit as st

from pages.cohort_views.samples import offer_builder
from pages.cohort_views.workspace import Workspace
from pages.widgets.figure import show_figure
from pages.widgets.table import offer_table
from pages.widgets.text import escape
from sdx_core.errors import SdxError
from sdx_core.explore.dataset import group_columns
from sdx_core.explore.metacluster import P_VALUE, RUNS, Metaclusters, metacluster
from sdx_core.figures.cohort_heatmaps import similarity_figure
from sdx_core.figures.cohort_results import frequency_figure
from sdx_core.figures.cohort_samples import colouring, scatter_figure
from sdx_core.wording import some

CLUSTER = "cluster"
GENES_SHOWN = 20
SMALL_COHORT = 50  # below which a rank test can hardly reach the paper's p


def show(work: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = work.choose_groups("Starting groups", "starting")
        if column is None:
            raise SdxError(
                "Metaclustering starts from groups, such as histology. Add a sample sheet that has them."
            )
        groups = work.sheet[column]
        k = st.number_input("Clusters", 2, 10, min(groups.nunique(), 4), **work.widget(f"k-{column}"))
        usual = 0 if len(groups) >= SMALL_COHORT else 2
        p = st.selectbox(
            "Genes at p below",
            (P_VALUE, 1e-4, 1e-3, 1e-2),
            usual,
            np.format_float_positional,
            **work.widget("gene-p"),
        )
        runs = st.selectbox("Runs", (500, RUNS, 5000), 1, **work.widget("runs"))
        settings = (tuple(groups.fillna("")), k, p, runs)
        done = work.is_done("metaclusters", (settings, 1))
        start = st.button("Find clusters", type="primary", disabled=done)
    if not (start or done):
        st.caption(
            "Davicioni's cross-validated k-means. Each run holds out a tenth of the samples, picks the "
            "genes that differ between the starting groups in the rest, and clusters on them. Samples that "
            "keep falling together when held out form a molecular class, whatever their labels."
        )
        return

    def run(number: int, labels: pd.Series) -> Metaclusters:
        return work.long(
            "metaclusters",
            (settings, number),
            f"Round {number}: {runs:,} runs",
            lambda progress: metacluster(
                work.levels, labels, k, runs=runs, p_value=p, seed=number, progress=progress
            ),
        )

    result = run(1, groups)
    if st.toggle("Second round: pick genes by the first round's clusters", **work.widget("second-round")):
        result = run(2, result.clusters)
        st.caption(
            "These groups came from the same data, so the second round sharpens them and cannot confirm them."
        )
    work.gene_lists["Metaclustering signature"] = result.signature
    _show_result(work, result, column)


def _show_result(work: Workspace, result: Metaclusters, column: str) -> None:
    simulated, clusters = work.dataset.simulated, result.clusters.rename(CLUSTER)
    colours = colouring(clusters.to_frame(), CLUSTER, {})
    matrix, scaling = st.columns([1.2, 1], gap="medium")
    with matrix:
        figure = similarity_figure(result.similarity, [colours, work.colouring(column)], simulated=simulated)
        show_figure(figure, result.similarity, "Similarity matrix")
    with scaling:
        figure = scatter_figure(
            result.scaling, work.colouring(column), simulated=simulated, selected=work.selected, height=500
        )
        figure.update_layout(dragmode="lasso", legend={"orientation": "h", "y": -0.15, "title": None})
        show_figure(figure, result.scaling.join(clusters), "Scaling plot", **work.selecting("scaling"))
    table, genes = st.columns([1.2, 1], gap="medium")
    with genes:
        frequency = result.gene_frequency.rename_axis("gene").rename("share of runs")
        show_figure(
            frequency_figure(frequency, simulated=simulated), frequency.to_frame(), "Gene frequencies"
        )
        st.caption(escape(f"Most used: {some(list(frequency.index), GENES_SHOWN)}."))
    with table:
        against = pd.crosstab(clusters, work.sheet[column].rename("group"))
        st.dataframe(
            against.assign(**{"mean similarity": result.stability.groupby(clusters).mean().round(2)})
        )
        st.caption(
            f"{result.runs:,} runs; genes by {result.test}. {len(result.signature):,} genes were used in at "
            "least half, and are offered as a list in the other views. The method always returns clusters: "
            "a mean similarity far below 1 marks one that does not hold together."
        )
        with st.container(horizontal=True):
            names = {
                cluster: st.text_input(
                    f"Name of {cluster.lower()}", cluster, width=150, **work.widget(cluster)
                ).strip()
                or cluster
                for cluster in against.index
            }
        labels = clusters.map(names)
        with st.container(horizontal=True, vertical_alignment="center"):
            name = CLUSTER if CLUSTER not in work.dataset.sheet else f"{CLUSTER} (found)"
            if st.button("Save as labels", icon=":material/label:"):
                work.added[name] = labels
            offer_builder(work, labels, "custom")
            sheet = labels.rename("diagnosis").to_frame().assign(similarity=result.stability)
            offer_table(sheet, "cluster-labels", simulated, "Label sheet")
        if name in group_columns(work.sheet):
            st.caption(f"Saved as the column **{escape(name)}**, for maps, comparisons and survival.")
        st.caption("A reference built on clusters is bound to reproduce them; that does not validate them.")
