"""Parts that several views use: headings, tables, lists of features, and files of other kinds."""

import html
from collections.abc import Sequence

import streamlit as st

from pages.cohort_views.workspace import Workspace
from pages.widgets.text import escape
from pages.widgets.upload import drop_zone, file_row
from sdx_core.explore.dataset import predictors
from sdx_core.explore.selection import find_features
from sdx_core.readers import Upload
from sdx_core.wording import some

VARIABLE, PREDICTORS, PASTED = "Most variable", "Top predictors", "Pasted list"


COLUMNS = {
    name: st.column_config.NumberColumn(label, format=style)
    for name, label, style in (
        ("baseMean", "mean", "%.1f"),
        ("log2FoldChange", "log2 fold change", "%.2f"),
        ("lfcSE", "its standard error", "%.2f"),
        ("stat", "statistic", "%.2f"),
        ("pvalue", "p", "%.1e"),
        ("padj", "adjusted p", "%.1e"),
        ("qvalue", "q", "%.3f"),
        ("hits", "in the list", "%d"),
        ("size", "in the set", "%d"),
        ("fold", "times expected", "%.1f"),
        ("ease", "EASE score", "%.1e"),
        ("es", "score", "%.2f"),
        ("nes", "normalised", "%.2f"),
        ("fractional allelic loss", None, "%.2f"),
    )
}


def show_heading(title: str, *lines: str, simulated: bool = False) -> None:
    tag = '<span class="sdx-tag sdx-simulated">Simulated</span>' * simulated
    aside = "<br>".join(map(html.escape, lines))
    st.html(f'<div class="sdx-heading"><h1>{html.escape(title)}</h1>{tag}<p>{aside}</p></div>')


def held_files(key: str, label: str, help_text: str, many: bool = False) -> tuple[Upload, ...]:
    """Kept until they are removed, whatever the view or page."""
    held: dict[str, Upload] = st.session_state.setdefault(f"held-{key}", {})
    if dropped := drop_zone(key, label, help_text, many):
        if not many:
            held.clear()
        held.update({upload.name: upload for upload in dropped})

    def remove(name: str) -> None:
        held.pop(name, None)

    for number, name in enumerate(held):
        file_row(name, "", f"held-{key}-{number}", remove, name)
    return tuple(held.values())


def typed_features(work: Workspace, text: str, measured: Sequence[str]) -> list[str]:
    found, missing = find_features(text, measured, work.dataset.feature_kind)
    if missing:
        st.caption(f":material/search_off: Not in this cohort: {escape(some(missing, 10))}.")
    return found


def choose_features(work: Workspace, name: str, counts: Sequence[int], default: int) -> tuple[str, ...]:
    """The most variable features, a model's predictors, a list that another view found, or a pasted one."""
    lists: dict[str, Sequence[str]] = {VARIABLE: work.ranked}
    if (reference := work.dataset.reference) is not None:
        lists[PREDICTORS] = work.once("predictors", (), lambda: predictors(reference, work.dataset.levels))
    lists |= work.gene_lists
    kind = work.dataset.feature_kind.label
    source = st.selectbox(kind[0].upper() + kind[1:], [*lists, PASTED], **work.widget(f"{name}-source"))
    if source == PASTED:
        text = st.text_area(
            "Names", placeholder="Separated by spaces, commas or lines", **work.widget("pasted")
        )
        return tuple(typed_features(work, text, work.levels.columns))
    count = st.select_slider("At most", counts, default, **work.widget(f"{name}-count"))
    return tuple(lists[source][:count])
