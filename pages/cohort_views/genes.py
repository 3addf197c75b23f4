"""Dot plots by group, and one gene against another."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from pages.cohort_views.parts import typed_features
from pages.cohort_views.workspace import Workspace
from pages.widgets.figure import show_figure
from pages.widgets.session import current_case
from sdx_core.explore.dataset import markers
from sdx_core.figures import case_data
from sdx_core.figures.case_plots import scatter_figure as group_scatter_figure
from sdx_core.figures.case_strips import marker_figure
from sdx_core.figures.cohort_samples import Colouring, dot_figure, scatter_figure
from sdx_core.figures.strips import marker_strip
from sdx_core.references.reference import Reference

ACROSS, MOST = 3, 12


def show(work: Workspace) -> None:
    reference = None if work.has_levels else work.dataset.reference
    measured = reference.cohort.features if reference else work.levels.columns
    kind = work.dataset.feature_kind.label
    typing, grouping = st.columns([3, 1])
    with typing:
        case = current_case()
        question_id = work.dataset.question or (case.assessment.question if case else None)
        suggested = ", ".join(markers(work.dataset, question_id)[:ACROSS])
        text = st.text_input(f"Any {kind}, up to {MOST}", suggested, **work.widget("genes"))
        features = typed_features(work, text, measured)[:MOST]
    work.show_case_note(placing=False)
    if reference:
        _show_quantiles(work, reference, features)
        return
    with grouping:
        colours = work.colouring(work.choose_groups("Group by", "gene-groups"))
    for start in range(0, len(features), ACROSS):
        show_dots(work, features[start : start + ACROSS], colours, f"dots-{start}")
    st.caption("Each point is a sample. The bar is its group's median, and the shading the middle half.")
    if len(features) > 1:
        _show_pair(work, features, colours)


def show_dots(work: Workspace, features: Sequence[str], colours: Colouring, key: str) -> None:
    levels, case = work.levels[list(features)], work.visitor.levels
    figure = dot_figure(
        levels,
        colours,
        work.dataset.normaliser.scale,
        simulated=work.simulated,
        case=case,
        selected=work.selected,
    )
    show_figure(figure, _table(levels, colours, case), f"Dot plot of {' '.join(features)}", key=key)


def _table(levels: pd.DataFrame, colours: Colouring, case: pd.Series | None) -> pd.DataFrame:
    shown = levels if case is None else pd.concat([levels, case.reindex(levels.columns).to_frame().T])
    return shown.rename_axis("sample").assign(group=colours.labels)


def _show_pair(work: Workspace, features: list[str], colours: Colouring) -> None:
    plot, controls = st.columns([3, 1], gap="medium")
    with controls:
        x = st.selectbox("Across", features, **work.widget("pair-across"))
        y = st.selectbox("Up", [name for name in features if name != x], **work.widget("pair-up"))
        levels, case = work.levels[[x, y]], work.visitor.levels
        if pd.notna(correlation := levels.corr("spearman").iloc[0, 1]):
            st.caption(f"Spearman correlation {correlation:.2f} in {len(levels.dropna()):,} samples.")
    with plot:
        figure = scatter_figure(
            levels.add_suffix(f", {work.dataset.normaliser.scale}"),
            colours,
            simulated=work.simulated,
            case=None if case is None else case.reindex([x, y]).to_numpy(dtype=float),
            selected=work.selected,
            height=460,
        )
        figure.update_layout(dragmode="lasso")
        show_figure(figure, _table(levels, colours, case), f"{x} against {y}", **work.selecting("pair"))


def _show_quantiles(work: Workspace, reference: Reference, features: list[str]) -> None:
    case = work.visitor.levels
    levels = pd.Series(dtype=float) if case is None else case
    if strips := [marker_strip(reference, levels, name) for name in features]:
        figure = marker_figure(strips, simulated=work.simulated, columns=ACROSS)
        show_figure(figure, pd.concat([strip.table() for strip in strips]), "Quantiles")
    st.caption(
        "This reference keeps no single samples. Points are group medians, boxes the middle half and "
        "whiskers the 5th to 95th percentile; a very small group has only the medians of the question's "
        "markers."
    )
    if pair := case_data.marker_pair(reference, pd.Series(dtype=float)):
        points, scale = case_data.pair_points(reference, levels, pair), work.dataset.normaliser.scale
        titles, contours = (f"{pair[0]}, {scale}", f"{pair[1]}, {scale}"), case_data.pair_contours(reference)
        figure = group_scatter_figure(reference, points, titles, simulated=work.simulated, contours=contours)
        show_figure(
            figure, points[["group", "x", "y"]].set_axis(["group", *titles], axis=1), " against ".join(pair)
        )
        st.caption("Group means and contours. Any other pair needs single samples.")
