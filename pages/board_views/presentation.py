"""One case a screen, for the room."""

from html import escape

import streamlit as st

from pages.board_views import place
from pages.board_views.parts import comparison_list, tags
from pages.widgets.case_views import Plots, show_gene
from pages.widgets.result import show_result
from pages.widgets.session import Case, remembered
from sdx_core.report.case import Record
from sdx_core.report.masking import masked
from sdx_core.store import cases
from sdx_core.store.boards import Board
from sdx_core.store.versions import Version
from sdx_core.wording import plural

RESULT = "Result"
_VIEWS = ("Markers", "Heatmap", "PCA", "Drivers")
# Sent only while presenting: a body:has() rule would restyle every page at each change, plots and all.
_WHOLE_SCREEN = """<style>
body :is([data-testid="stHeader"], [data-testid="stSidebar"], .st-key-account) { display: none; }
body [data-testid="stMainBlockContainer"] { padding: 0.5rem 1.2rem; max-width: none; }
</style>"""


def present(board: Board, index: int) -> None:
    st.html(_WHOLE_SCREEN)
    with st.container(key="presentation", gap="xsmall"):
        with st.container(
            key="presentation-controls", horizontal=True, wrap=False, vertical_alignment="center"
        ):
            index = _step(board, index)
            st.html(f"<b>{index + 1} of {len(board.cases)}</b>", width="content")
            if board.damaged:
                left_out = f"{plural(len(board.damaged), 'damaged case')} left out"
                st.html(f'<span class="sdx-tag sdx-board-conflict">{left_out}</span>', width="content")
            st.space("stretch")
            version, record = board.cases[index], board.cases[index].record
            view, gene = _look(version)
            identified = _show_identifiers()
            if st.button("Leave", icon=":material/close:"):
                place.go(board.id)
                st.rerun()
        title = record.name if identified else f"Case {index + 1}"
        clinical, main = st.columns([1, 3.5])
        clinical.html(_clinical(board, record, identified))
        with main:
            if view == RESULT and not gene:
                show_result(record.assessment, cases.open_reference(version, named=identified), title)
            else:
                st.html(
                    f'<div class="sdx-case-head"><div><h1>{escape(title)}</h1>'
                    f"<b>{escape(record.assessment.sentence)}</b></div></div>"
                )
                _show_plot(version, view, gene, identified)
    # Once this case is on the screen, so that the next one does not wait for its reference.
    if index + 1 < len(board.cases):
        cases.open_reference(board.cases[index + 1])


def _step(board: Board, index: int) -> int:
    by = st.button("Previous", shortcut="Left") * -1 + st.button("Next", shortcut="Right")
    with st.container(key="presentation-clicker"):
        by += st.button("Page up", shortcut="PageUp") * -1 + st.button("Page down", shortcut="PageDown")
    if by and 0 <= index + by < len(board.cases):
        index += by
        place.go(board.id, board.cases[index].case_id, place.PRESENT)
    return index


def _look(version: Version) -> tuple[str, str]:
    """The view and the gene that are asked for."""
    view, gene = place.get("view") if place.get("view") in _VIEWS else RESULT, place.get("gene")
    # New widgets for each new look: they give up the keyboard, so the arrow keys go on working.
    key = f"{version.case_id}-{view}-{gene}"

    def ask(name: str) -> None:
        if wanted := (st.session_state[f"{name}-{key}"] or "").strip():
            place.go(version.board_id, version.case_id, place.PRESENT, **{name: wanted})

    st.segmented_control(
        "View",
        [RESULT, *_VIEWS],
        default=None if gene else view,
        key=f"view-{key}",
        required=not gene,
        disabled=version.record.assessment.score is None and not gene,
        label_visibility="collapsed",
        on_change=ask,
        args=("view",),
    )
    st.text_input(
        "Plot a gene",
        key=f"gene-{key}",
        placeholder="Plot a gene",
        autocomplete="off",
        max_chars=60,
        label_visibility="collapsed",
        width=150,
        on_change=ask,
        args=("gene",),
    )
    return view, gene


def _show_identifiers() -> bool:
    """Not a toggle, whose state a browser would send again after a restart."""
    identified = st.session_state.get("identified", False)
    label, icon = ("Hide", "visibility_off") if identified else ("Show", "visibility")
    if st.button(f"{label} identifiers", icon=f":material/{icon}:"):
        st.session_state["identified"] = not identified
        st.rerun()
    return identified


def _clinical(board: Board, record: Record, identified: bool) -> str:
    def shown(text: str) -> str:
        known = ((case.record.assessment.sample, case.record.details) for case in board.cases)
        return text if identified else masked(text, known)

    details = record.details
    about = {
        "Patient": details.patient if identified else "",
        "Age": "" if details.age is None else f"{details.age} years",
        "Site": shown(details.site),
        "Tumour": "" if details.tumour_content is None else f"{details.tumour_content}% of the specimen",
        "Differential": shown(details.differential),
    }
    facts = "".join(f"<dt>{name}</dt><dd>{escape(fact)}</dd>" for name, fact in about.items() if fact)
    found = [item.model_copy(update={"finding": shown(item.finding)}) for item in record.comparisons]
    tests = f"<h3>Other tests</h3>{comparison_list(found, brief=True)}" if found else ""
    comment = (
        f'<h3>Comment</h3><p class="sdx-entered">{escape(shown(details.comment))}</p>'
        if details.comment
        else ""
    )
    return f'<aside class="sdx-clinical"><div>{tags(record)}</div><dl>{facts}</dl>{tests}{comment}</aside>'


def _show_plot(version: Version, view: str, gene: str, identified: bool) -> None:
    result = version.record.assessment
    reference = cases.open_reference(version, named=identified)
    key = (version.case_id, result.question, version.reference, identified)
    case = remembered(
        "board-case", key, lambda: Case(cases.open_case(version).profile, result, reference), keep=4
    )
    if gene:
        show_gene(case, gene)
    elif reference and result.score is not None and view in (views := Plots.of(case, reference).views()):
        views[view]()
    else:
        st.info("This plot is not available for this case.")
