"""The clustered heatmap and the metaclustering similarity matrix, under annotation bars."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sdx_core.explore.heatmap import Heatmap, branches
from sdx_core.figures.cohort_samples import SEQUENTIAL, Colouring, label_axis
from sdx_core.figures.strips import THIS_CASE, capitalised
from sdx_core.figures.style import ACCENT, DIVERGING, INK, MUTED, new_figure, plain
from sdx_core.wording import shortened

MAX_NAMED_FEATURES, MAX_NAMED_SAMPLES = 110, 60
_BAR, _TREE, _GAP = 16, 70, 4  # pixels
_HIDDEN = {"visible": False, "fixedrange": True}


def heatmap_figure(
    heatmap: Heatmap, bars: Sequence[Colouring], *, simulated: bool, case: str | None = None
) -> go.Figure:
    """`case` names the column that is the current case."""
    table = heatmap.values
    named = len(table) <= MAX_NAMED_FEATURES
    body = max(200, len(table) * (16 if len(table) <= 30 else 11)) if named else 620
    total = body + _GAP + _BAR * len(bars) + _GAP + _TREE
    limit = float(np.nanquantile(np.abs(table.to_numpy()), 0.98))
    title = "z-score" if heatmap.z_scored else "Centred level"
    cells: dict[str, Any] = _cells(table, title) | {
        "colorscale": list(DIVERGING),
        "zmin": -limit,
        "zmax": limit,
    }
    cells["colorbar"] |= {"y": -(90 if table.shape[1] <= MAX_NAMED_SAMPLES else 8) / total}
    (along, up), (down, out) = branches(heatmap.sample_tree), branches(heatmap.feature_tree)
    line = {
        "type": "scatter",
        "mode": "lines",
        "line": {"color": MUTED, "width": 1},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    trees = [line | {"x": along, "y": up, "yaxis": "y3"}, line | {"x": out, "y": down, "xaxis": "x2"}]
    marked: dict[str, Any] = {}
    if case is not None:
        column = table.columns.get_loc(case)
        top = (total - _TREE) / total
        outline = {"type": "rect", "yref": "paper", "y0": 0, "y1": top, "line": {"color": INK, "width": 1.5}}
        pointer = {
            "text": f"<b>★ {THIS_CASE}</b>",
            "ax": 0,
            "ay": -_TREE - 10,
            "arrowhead": 2,
            "arrowwidth": 1.2,
        }
        marked = {
            "shapes": [outline | {"x0": column - 0.5, "x1": column + 0.5}],
            "annotations": [pointer | {"x": column, "yref": "paper", "y": top}],
        }
    return new_figure(
        [cells, *trees, *_bars(table.columns, bars)],
        simulated=simulated,
        height=total + (200 if table.shape[1] <= MAX_NAMED_SAMPLES else 110),
        xaxis=_sample_axis(table.columns) | {"domain": [0.08, 1]},
        xaxis2=_HIDDEN | {"domain": [0, 0.077], "autorange": "reversed"},
        yaxis=_names_axis(table.index, named)
        | {"domain": [0, body / total], "range": [len(table) - 0.5, -0.5], "side": "right"},
        yaxis2=_bar_axis(bars, (body + _GAP) / total, (total - _TREE - _GAP) / total),
        yaxis3=_HIDDEN | {"domain": [(total - _TREE) / total, 1], "rangemode": "nonnegative"},
        legend={"x": 1.13, "font": {"size": 12}, "itemclick": False, "itemdoubleclick": False},
        **marked,
    )


def similarity_figure(similarity: pd.DataFrame, bars: Sequence[Colouring], *, simulated: bool) -> go.Figure:
    body = 400
    total = body + _GAP + _BAR * len(bars)
    cells = _cells(similarity, "Share of runs together") | {
        "colorscale": ["#f4f7f8", ACCENT],
        "zmin": 0,
        "zmax": 1,
    }
    return new_figure(
        [cells, *_bars(similarity.columns, bars)],
        simulated=simulated,
        height=total + 110,
        xaxis=_sample_axis(similarity.columns) | {"showticklabels": False},
        yaxis=_names_axis(similarity.index, False)
        | {"domain": [0, body / total], "range": [len(similarity) - 0.5, -0.5]},
        yaxis2=_bar_axis(bars, (body + _GAP) / total, 1) | {"side": "left"},
        legend={"font": {"size": 12}, "itemclick": False, "itemdoubleclick": False},
    )


def _cells(table: pd.DataFrame, title: str) -> dict[str, Any]:
    return {
        "type": "heatmap",
        "z": table.to_numpy(dtype=np.float32),
        "hoverongaps": False,
        "hovertemplate": "%{x}<br>%{y}: %{z:.2f}<extra></extra>",
        "colorbar": {
            "title": {"text": title, "side": "top"},
            "orientation": "h",
            "thickness": 9,
            "len": 0.3,
            "y": -0.01,
            "yanchor": "top",
        },
    }


def _names_axis(names: pd.Index, shown: bool) -> dict[str, Any]:
    """Hidden names still label the hover."""
    axis = label_axis(
        {position: plain(shortened(name, 18 if shown else 60)) for position, name in enumerate(names)}
    )
    return axis | {"showticklabels": shown, "tickfont": {"size": 10}, "showline": False}


def _sample_axis(samples: pd.Index) -> dict[str, Any]:
    axis = _names_axis(samples, len(samples) <= MAX_NAMED_SAMPLES)
    return axis | {"range": [-0.5, len(samples) - 0.5], "tickangle": -90}


def _bar_axis(bars: Sequence[Colouring], bottom: float, top: float) -> dict[str, Any]:
    names = label_axis({row: plain(capitalised(shortened(bar.name, 18))) for row, bar in enumerate(bars)})
    look = {
        "side": "right",
        "fixedrange": True,
        "tickfont": {"size": 11, "color": INK},
        "visible": bool(bars),
    }
    return names | look | {"domain": [bottom, max(top, bottom + 1e-3)], "range": [len(bars) - 0.5, -0.5]}


def _bars(samples: pd.Index, bars: Sequence[Colouring]) -> list[dict[str, Any]]:
    """A strip of colour for each annotation, with its key in the legend."""
    traces: list[dict[str, Any]] = []
    for row, bar in enumerate(bars):
        strip = {
            "type": "heatmap",
            "y": [row - 0.45, row + 0.45],
            "yaxis": "y2",
            "showscale": False,
            "hoverongaps": False,
        }
        if bar.numbers is not None:
            numbers = bar.numbers.reindex(samples).astype(float)
            hover = "%{x}: %{z:.4g}<extra></extra>"
            traces.append(strip | {"z": [numbers.tolist()], "colorscale": SEQUENTIAL, "hovertemplate": hover})
            keys = {f"{numbers.min():.3g}": "#440154", f"{numbers.max():.3g}": "#fde725"}
        else:
            labels = bar.labels.reindex(samples)
            keys = {label: mark.colour for label, mark in bar.marks.items() if (labels == label).any()}
            traces.append(
                strip
                | stepped(list(keys.values()))
                | {
                    "z": [labels.map({label: code for code, label in enumerate(keys)}).tolist()],
                    "text": [[plain(label) for label in labels]],
                    "hovertemplate": "%{x}: %{text}<extra></extra>",
                }
            )
        group = {
            "legendgroup": str(row),
            "legendgrouptitle": {"text": plain(capitalised(shortened(bar.name)))},
        }
        traces += [legend_key(label, colour) | group for label, colour in keys.items()]
    return traces


def stepped(colours: Sequence[str]) -> dict[str, Any]:
    """A heatmap's scale on which 0, 1, 2 and so on each get one colour."""
    scale = [[(code + side) / len(colours), colour] for code, colour in enumerate(colours) for side in (0, 1)]
    return {"colorscale": scale, "zmin": -0.5, "zmax": len(colours) - 0.5}


def legend_key(label: str, colour: str) -> dict[str, Any]:
    return {
        "type": "scatter",
        "x": [None],
        "y": [None],
        "mode": "markers",
        "marker": {"color": colour, "symbol": "square", "size": 11},
        "name": plain(capitalised(shortened(label))),
        "showlegend": True,
    }
