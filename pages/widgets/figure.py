"""A figure with its downloads."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.widgets.table import file_name, offer_table
from sdx_core.figures.style import is_simulated
from sdx_core.wording import slug


def show_figure(figure: go.Figure, data: pd.DataFrame, name: str, *, key: str = "", **chart: Any) -> Any:
    """Draws it above SVG, PNG and CSV downloads.

    `name` describes the figure and names its files. It is also its key, unless `key` is given. The
    other options, and the result, are those of `st.plotly_chart`.
    """
    simulated = is_simulated(figure)
    file, key = file_name(slug(name), simulated), key or slug(name)
    config = {"displayModeBar": "hover" if "on_select" in chart else False, "showTips": False}
    with st.container(key=f"figure-{key}", gap=None):
        event = st.plotly_chart(figure, theme=None, key=f"chart-{key}", config=config, alt=name, **chart)
        with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
            buttons = "".join(
                f'<button data-sdx-format="{kind}" data-sdx-name="{file}">{kind.upper()}</button>'
                for kind in ("svg", "png")
            )
            st.html(f'<div class="sdx-save"><span>Save as</span>{buttons}</div>', width="content")
            offer_table(data, slug(name), simulated, "CSV", key=f"data-{key}", icon=None)
    return event
