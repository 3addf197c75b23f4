"""Small pieces that several views of a board draw."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import streamlit as st

from pages.widgets.text import show_error
from sdx_core.errors import SdxError
from sdx_core.report.ancillary import Bearing, Comparison
from sdx_core.report.case import Record
from sdx_core.wording import plural

_BEARINGS = {Bearing.CONFLICTS: "Conflicts", Bearing.AGREES: "Agrees", Bearing.NEUTRAL: ""}


def attempt(action: Callable[..., object], *args: Any, **kwargs: Any) -> None:
    """For callbacks: a refusal is shown above the page, which goes on to draw what is really saved."""
    try:
        action(*args, **kwargs)
    except SdxError as error:
        st.session_state["board_refusal"] = error


def show_refusal() -> None:
    with st.container(key="board-refusal"):
        if error := st.session_state.pop("board_refusal", None):
            show_error(error)


def tags(record: Record) -> str:
    conflicts = len(record.conflicts)
    shown = {
        "sdx-simulated": "Simulated data" if record.assessment.simulated else "",
        "sdx-board-conflict": plural(conflicts, "conflict") if conflicts else "",
        "sdx-board-final" if record.sign_off else "sdx-board-draft": record.status,
    }
    return "".join(f'<span class="sdx-tag {tone}">{text}</span>' for tone, text in shown.items() if text)


def comparison_list(comparisons: Sequence[Comparison], brief: bool = False) -> str:
    """`brief` explains only what does not simply agree, and leaves out sources."""

    def item(comparison: Comparison) -> str:
        text = "" if brief and comparison.bearing == Bearing.AGREES else escape(comparison.text)
        source = "" if brief else f" <cite>{escape(comparison.source)}</cite>"
        return (
            f'<li class="sdx-{comparison.bearing}"><b>{escape(comparison.finding)}</b>'
            f"<em>{_BEARINGS[comparison.bearing]}</em><p>{text}{source}</p></li>"
        )

    return f'<ul class="sdx-tests">{"".join(map(item, comparisons))}</ul>'
