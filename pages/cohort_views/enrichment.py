"""Over-representation for genes, and miRSEA for microRNAs."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from pages.cohort_views.differential import choose_comparison
from pages.cohort_views.parts import COLUMNS, PASTED, held_files, typed_features
from pages.cohort_views.workspace import Workspace
from pages.widgets.figure import show_figure
from pages.widgets.table import offer_table
from pages.widgets.text import escape
from sdx_core.errors import SdxError
from sdx_core.explore import gene_sets, mirsea
from sdx_core.explore.enrichment import over_representation
from sdx_core.explore.progress import Progress
from sdx_core.figures.cohort_results import walk_figure
from sdx_core.figures.cohort_samples import bar_figure
from sdx_core.profile import FeatureKind
from sdx_core.simulate.exploring import example_targets

SHOWN = 15
HIGHER, LOWER, OWN_SETS = "Higher in a comparison", "Lower in a comparison", "Your own GMT file"
_GMT = (
    "A line for each set: its name, a description, then gene symbols. Reactome and MSigDB offer such files."
)


def show(work: Workspace) -> None:
    if work.dataset.feature_kind == FeatureKind.OTHER:
        raise SdxError("Enrichment needs genes or microRNAs, and this cohort's rows are neither.")
    (_show_genes if work.dataset.feature_kind == FeatureKind.GENE else _show_mirsea)(work)


def _show_genes(work: Workspace) -> None:
    signatures = [name for name in work.gene_lists if "signature" in name]
    with st.container(horizontal=True):
        source = st.selectbox("Genes", [HIGHER, LOWER, *signatures, PASTED], **work.widget("enriched-list"))
        name = st.selectbox("Gene sets", [*gene_sets.COLLECTIONS, OWN_SETS], **work.widget("sets"))
    genes: Sequence[str]
    measured, described = work.ranked, "in the list"
    if source == PASTED:
        genes = typed_features(work, st.text_area("Names", **work.widget("pasted")), work.levels.columns)
    elif source in signatures:
        genes = work.gene_lists[source]
    else:
        result, _, padj, fold = choose_comparison(work)
        changes = result.significant(padj, fold)["log2FoldChange"]
        genes = changes.index[changes > 0 if source == HIGHER else changes < 0]
        # A gene that was not tested could not have been in the list.
        measured = result.table.index[result.table["padj"].notna()]
        described = f"{source.split()[0].lower()} in {result.first}"
    files = held_files("gmt", "GMT file", _GMT) if name == OWN_SETS else ()
    if (name == OWN_SETS and not files) or (source == PASTED and not genes):
        return
    with st.spinner("Counting"):
        sets = (
            work.once("gmt", files, lambda: gene_sets.read_gmt(files[0]), keep=1)
            if files
            else gene_sets.collection(name)
        )
        table = work.once(
            "enrichment",
            (tuple(genes), len(measured), name, files),
            lambda: over_representation(genes, measured, sets),
        )
    if table.empty:
        st.info("No set holds two or more of these genes.")
        return
    simulated = work.dataset.simulated
    st.markdown(
        escape(
            f"{(table['padj'] < 0.05).sum():,} sets are over-represented (adjusted EASE score below 0.05) "
            f"among {table['list'].iloc[0]:,} genes {described}, against {table['background'].iloc[0]:,} "
            "measured genes. Only genes that are in some set count."
        )
    )
    strongest = -np.log10(table["ease"].head(SHOWN).clip(lower=1e-300))
    figure = bar_figure(
        strongest,
        "−log10 EASE score (pale: not significant)",
        simulated=simulated,
        significant=table["padj"] < 0.05,
    )
    show_figure(figure, table, "Over-represented sets")
    st.dataframe(table.head(500).drop(columns=["list", "background"]), column_config=COLUMNS, height=320)


def _show_mirsea(work: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels, first, base = work.choose_contrast()
        shuffles = st.selectbox(
            "Permutations", (1000, mirsea.PERMUTATIONS), 1, width=130, **work.widget("shuffles")
        )
    left, right = st.columns(2)
    with left:
        targets = held_files("targets", "Target table", "Columns miRNA and Target Gene, as in miRTarBase.")
    with right:
        pathways = held_files("gmt", "Pathways as a GMT file", _GMT)
    supplied, simulated = bool(targets and pathways), work.dataset.simulated
    if not supplied and not simulated:
        st.info(
            "Tan's miRSEA asks which pathways the changed microRNAs target. Add a table of targets (the "
            "paper took miRTarBase's strong evidence) and a GMT file of pathways."
        )
        return
    if not supplied:
        st.caption("Until both files are added, this example uses simulated targets and pathways.")
    settings = (tuple(labels.fillna("")), first, base, shuffles, targets, pathways)
    if supplied and not work.is_done("mirsea", settings) and not st.button("Run miRSEA", type="primary"):
        return

    def run(progress: Progress) -> mirsea.Mirsea:
        sets = (
            example_targets()
            if not supplied
            else (
                gene_sets.read_targets(targets[0], work.dataset.feature_kind),
                gene_sets.read_gmt(pathways[0]),
            )
        )
        return mirsea.mirsea(
            work.levels, labels, first, base, *sets, permutations=shuffles, progress=progress
        )

    result = work.long("mirsea", settings, f"Shuffling the labels {shuffles:,} times", run)
    table = result.table
    st.markdown(
        escape(
            f"{table['significant'].sum():,} of {len(table):,} pathways reach p < {mirsea.P_VALUE} and q < "
            f"{mirsea.Q_VALUE} (not tested, for too few or too many microRNAs: {result.skipped:,}). A "
            f"positive score means that the microRNAs which target the pathway are higher in {first}."
        )
    )
    figure = bar_figure(
        table["nes"].head(SHOWN),
        "Normalised score (pale: not significant)",
        simulated=simulated,
        significant=table["significant"],
    )
    show_figure(figure, table, "miRSEA pathways")
    steps = result.walk(st.selectbox("Pathway", table.index))
    show_figure(
        walk_figure(steps, first, base, simulated=simulated), steps.rename_axis("microRNA"), "miRSEA walk"
    )
    st.dataframe(table, column_config=COLUMNS, height=320)
    offer_table(table, "mirsea", simulated)
