"""A case in two dimensions, its heatmap, and what drove its score."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sdx_core.assessment.result import PanelValue
from sdx_core.figures.strips import THIS_CASE, group_marks
from sdx_core.figures.style import (
    CASE,
    DIVERGING,
    INK,
    MUTED,
    OTHER,
    Mark,
    cutoff_line,
    marks,
    new_figure,
    padded,
    plain,
    quick_figure,
    room_for,
    translucent,
)
from sdx_core.references.question import Question
from sdx_core.references.reference import Reference

HEATMAP_RANGE = 4  # log2, either side of the median
MAX_DRIVERS = 15


def scatter_figure(
    reference: Reference,
    points: pd.DataFrame,
    titles: tuple[str, str],
    *,
    simulated: bool,
    contours: Mapping[int, np.ndarray] | None = None,
    x_cutoffs: Sequence[float] = (),
    y_cutoffs: Sequence[float] = (),
) -> go.Figure:
    """`points` as `case_data` gives them."""
    styles, classes = group_marks(reference), reference.classifier.model.classes
    groups = reference.cohort.groups
    traces: list[dict[str, Any]] = []
    members = dict(list(points.groupby("member")))
    case = members.pop(-1, None)
    # Drawn from the background forwards, and listed in the cohort's order.
    for member in sorted(members, key=lambda member: (styles[member] != OTHER, groups[member].id in classes)):
        rows, mark = members[member], styles[member]
        is_mean = reference.cohort.levels is None and contours is not None
        shared = {"type": "scatter", "legendgroup": str(member), "legendrank": member + 1}
        if contours and member in contours:
            outline = {"x": contours[member][:, 0], "y": contours[member][:, 1], "fill": "toself"}
            fill, rim = (0.15, 1) if groups[member].id in classes else (0, 0.45)
            line = {"color": translucent(mark.colour, rim), "width": 1.2}
            look = {"fillcolor": translucent(mark.colour, fill), "line": line}
            traces.append(
                shared | outline | look | {"mode": "lines", "showlegend": False, "hoverinfo": "skip"}
            )
        size = 9 if is_mean or groups[member].id in classes else 5 if mark == OTHER else 7
        name = f"{rows['group'].iloc[0]} · {groups[member].size:,}"
        traces.append(shared | _dots(rows, mark, size, name))
    if case is not None:
        label = {"mode": "markers+text", "text": [f"<b>{THIS_CASE}</b>"], "textposition": "top center"}
        on_top = {"legendrank": 0, "cliponaxis": False, "textfont": {"shadow": "auto"}}
        traces.append(_dots(case, CASE, 22, THIS_CASE) | label | on_top)
    shapes = [*map(cutoff_line, x_cutoffs), *(cutoff_line(y, "y") for y in y_cutoffs)]
    x_range, y_range = (
        list(padded(np.concatenate([cutoffs, *(trace[axis] for trace in traces)])))
        for axis, cutoffs in (("x", x_cutoffs), ("y", y_cutoffs))
    )
    return quick_figure(
        traces,
        simulated=simulated,
        height=520,
        margin={
            "l": 58,
            "r": 66 + room_for((trace.get("name", "") for trace in traces), 12),
            "t": 36,
            "b": 50,
        },
        xaxis={"title": {"text": plain(titles[0])}, "range": x_range},
        yaxis={"title": {"text": plain(titles[1])}, "range": y_range},
        legend={"tracegroupgap": 0, "itemsizing": "trace", "font": {"size": 12}},
        shapes=shapes,
    )


def _dots(rows: pd.DataFrame, mark: Mark, size: int, name: str) -> dict[str, Any]:
    rim = {"color": "white", "width": 1 if mark in (OTHER, CASE) or size > 7 else 0}  # rims are slow to draw
    group = plain(rows["group"].iloc[0])
    return {
        "type": "scatter",
        "name": plain(name),
        "x": rows["x"].to_numpy(dtype=np.float32),
        "y": rows["y"].to_numpy(dtype=np.float32),
        "hovertext": rows["sample"].map(plain).to_numpy(),
        "mode": "markers",
        "marker": {"color": mark.colour, "symbol": mark.symbol, "size": size, "line": rim},
        "hovertemplate": f"{group}<br>%{{hovertext}}: %{{x:.2f}}, %{{y:.2f}}<extra></extra>",
    }


def heatmap_figure(table: pd.DataFrame, *, simulated: bool) -> go.Figure:
    """Of `case_data.heatmap_levels`. Widths grow slowly, so that a large group hides no small one."""
    rows = [plain(marker) for marker in table.index]
    traces: list[dict[str, Any]] = []
    ticks = {}
    left, first = 0.0, 0
    blocks = [
        (group, [sample for _, sample in heads]) for group, heads in groupby(table.columns, lambda h: h[0])
    ]
    widths = np.array([len(samples) for _, samples in blocks]) ** 0.4
    widths[0] = widths[1:].mean() * 0.8 if len(table.columns) > len(blocks) else 1
    for index, ((group, samples), width) in enumerate(zip(blocks, widths, strict=True)):
        traces.append(
            {
                "type": "heatmap",
                "z": table.iloc[:, first : first + len(samples)].to_numpy(dtype=np.float32),
                "x": np.linspace(left, left + width, len(samples) + 1),
                "y": rows,
                "coloraxis": "coloraxis",
                "hoverongaps": False,
                "hovertemplate": f"{plain(group)}<br>%{{y}}: %{{z:+.1f}}<extra></extra>",
            }
        )
        ticks[left + width / 2] = plain(group) if index else f"<b>★ {THIS_CASE}</b>"
        left += width + widths.sum() * (0.003 if index else 0.015)
        first += len(samples)
    frame = {
        "type": "rect",
        "x0": 0,
        "x1": widths[0],
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": INK},
    }
    return quick_figure(
        traces,
        simulated=simulated,
        height=240 + 17 * len(rows),
        margin={
            "l": room_for(rows, 13) + 8,
            "r": 108,
            "t": 36,
            "b": round(0.8 * room_for(ticks.values(), 13)) + 20,
        },
        xaxis={
            "tickvals": list(ticks),
            "ticktext": list(ticks.values()),
            "range": [0, traces[-1]["x"][-1]],
            "tickangle": -50,
            "ticklabeloverflow": "allow",
            "showgrid": False,
        },
        yaxis={"type": "category", "range": [len(rows) - 0.5, -0.5], "showgrid": False, "dtick": 1},
        coloraxis={
            "colorscale": [[step / (len(DIVERGING) - 1), colour] for step, colour in enumerate(DIVERGING)],
            "cmin": -HEATMAP_RANGE,
            "cmax": HEATMAP_RANGE,
            "colorbar": {
                "title": {"text": "log2 against<br>the median", "font": {"size": 12}},
                "thickness": 10,
                "lenmode": "pixels",
                "len": 170,
                "y": 1,
                "yanchor": "top",
            },
        },
        shapes=[frame],
        plot_bgcolor="#cfd5d9",
    )


def drivers_figure(table: pd.DataFrame, label: str, colour: str, *, simulated: bool) -> go.Figure:
    """`table` as `case_data.driver_table` gives it."""
    rows = table.head(MAX_DRIVERS).sort_values("contribution")
    shown = rows["contribution"]
    names = [f"<b>{plain(marker)}</b> {level}" for marker, level in rows["level"].items()]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shown.to_numpy(),
        "y": names,
        "marker": {"color": [colour if push > 0 else OTHER.colour for push in shown]},
        "texttemplate": "%{x:+.2f}" if shown.abs().max() >= 0.1 else "%{x:+.3f}",
        "textposition": "outside",
        "cliponaxis": False,
        "hovertemplate": "%{y}: %{x:+.3f}<extra></extra>",
    }
    return quick_figure(
        [bars],
        simulated=simulated,
        height=110 + 26 * len(shown),
        margin={"l": room_for(names, 13) + 16, "r": 8, "t": 36, "b": 46},
        xaxis={
            "title": {"text": f"← against {plain(label)} · for it →"},
            "range": list(padded(np.append(1.15 * shown.to_numpy(), 0))),  # room for each bar's number
            "zeroline": True,
            "zerolinecolor": INK,
        },
        yaxis={"type": "category", "ticklabelstandoff": 8, "range": [-0.5, len(shown) - 0.5]},
        bargap=0.35,
    )


def panel_figure(panel: Sequence[PanelValue], question: Question, *, simulated: bool) -> go.Figure:
    """The case's levels, marked by the diagnosis in which the paper found each one higher."""
    styles = marks(diagnosis.id for diagnosis in question.classes)
    rows = {
        item.marker: plain(f"{item.marker} (as {item.measured_as})" if item.measured_as else item.marker)
        for item in panel
    }
    traces = []
    for diagnosis in question.classes:
        items = [item for item in panel if item.higher_in == diagnosis.label and item.value is not None]
        mark = styles[diagnosis.id]
        traces.append(
            {
                "type": "scatter",
                "name": f"Expected higher in {plain(diagnosis.label)}",
                "x": [item.value for item in items],
                "y": [rows[item.marker] for item in items],
                "mode": "markers+text",
                "texttemplate": "%{x:+.1f}",
                "textposition": "middle right",
                "cliponaxis": False,
                "marker": {"color": mark.colour, "symbol": mark.symbol, "size": 10},
                "hoverinfo": "skip",
            }
        )
    absent = {"text": "no value", "xref": "paper", "x": 0.5, "showarrow": False, "font": {"color": MUTED}}
    return new_figure(
        traces,
        simulated=simulated,
        height=75 + 19 * len(panel),
        margin={"l": 0, "r": 4, "t": 16, "b": 0},
        showlegend=True,
        xaxis={"title": {"text": "log2 against the mean of the case's detected microRNAs"}},
        yaxis={
            "type": "category",
            "categoryarray": list(rows.values()),
            "range": [len(panel) - 0.5, -0.5],
            "dtick": 1,
        },
        annotations=[absent | {"y": row} for row, item in enumerate(panel) if item.value is None],
    )
