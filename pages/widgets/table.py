"""A table offered for download."""

from typing import Any

import pandas as pd
import streamlit as st

from sdx_core.spreadsheet import to_csv


def file_name(name: str, simulated: bool) -> str:
    return f"simulated-{name}" if simulated else name


def offer_table(
    table: pd.DataFrame,
    name: str,
    simulated: bool = False,
    label: str = "Save the table as CSV",
    **button: Any,
) -> None:
    """`button` overrides the options of `st.download_button`."""
    look: dict[str, Any] = {"key": f"table-{name}", "icon": ":material/download:", "type": "tertiary"}
    st.download_button(
        label,
        lambda: to_csv(table, simulated=simulated),
        f"{file_name(name, simulated)}.csv",
        "text/csv",
        on_click="ignore",
        **look | button,
    )
