"""The volcano plot, survival curves, gene frequencies and the miRSEA walk."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sdx_core.explore.differential import Differential
from sdx_core.explore.metacluster import SIGNATURE
from sdx_core.explore.survival import Survival
from sdx_core.figures.cohort_samples import label_axis
from sdx_core.figures.strips import capitalised
from sdx_core.figures.style import (
    ACCENT,
    INK,
    MUTED,
    OTHER,
    Mark,
    cutoff_line,
    new_figure,
    plain,
    translucent,
)
from sdx_core.wording import shortened

NAMED = 6  # genes on each side
_GRID = (300, 200)  # of the volcano plot: one point is drawn in each cell
_DASHES = ("solid", "dash", "dot", "dashdot")


def volcano_figure(
    result: Differential, padj: float, log2_fold: float, marks: Mapping[str, Mark], *, simulated: bool
) -> go.Figure:
    """A point's customdata is its gene. Points hidden under another are not drawn."""
    table = result.ranked
    points = pd.DataFrame({"x": table["log2FoldChange"], "y": -np.log10(table["pvalue"].clip(lower=1e-300))})
    passed = table.index.isin(result.significant(padj, log2_fold).index)
    cells = (points / points.abs().max().clip(lower=1e-9) * (_GRID[0] / 2, _GRID[1])).round()
    visible = ~cells.assign(passed=passed).duplicated()
    sides = [
        ("Not significant", ~passed, Mark("#b9c2c8", "circle")),
        (f"Higher in {shortened(result.first)}", passed & (points["x"] > 0), marks.get(result.first, OTHER)),
        (f"Higher in {shortened(result.base)}", passed & (points["x"] < 0), marks.get(result.base, OTHER)),
    ]
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": plain(f"{name} ({chosen.sum():,})"),
            "x": (rows := points[chosen & visible])["x"].to_numpy(dtype=np.float32),
            "y": rows["y"].to_numpy(dtype=np.float32),
            "customdata": [[gene] for gene in rows.index],
            "hovertext": [plain(gene) for gene in rows.index],
            "hovertemplate": "%{hovertext}<br>log2 fold change %{x:.2f}<extra></extra>",
            "marker": {"color": mark.colour, "symbol": mark.symbol, "size": 6, "opacity": 0.8},
            "unselected": {"marker": {"opacity": 0.8}},
            "selected": {"marker": {"color": INK, "size": 11, "opacity": 1}},
        }
        for name, chosen, mark in sides
    ]
    reach = max(float(points["x"].abs().max()), 1) * 1.25 if len(points) else 1
    return new_figure(
        traces,
        simulated=simulated,
        height=520,
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        xaxis={
            "title": {"text": "log2 fold change"},
            "range": [-reach, reach],
            "zeroline": True,
            "zerolinecolor": OTHER.colour,
        },
        yaxis={"title": {"text": "−log10 p"}, "rangemode": "tozero"},
        annotations=[
            note for _, chosen, _ in sides[1:] for note in _names(points[chosen], points["y"].max())
        ],
    )


def _names(points: pd.DataFrame, tallest: float) -> list[dict[str, Any]]:
    """The strongest genes, skipping any whose name would touch the one above."""
    notes: list[dict[str, Any]] = []
    for gene, x, y in points.head(4 * NAMED).itertuples():
        if len(notes) < NAMED and (not notes or notes[-1]["y"] - y > tallest / 32):
            side = {
                "xanchor": "left" if x > 0 else "right",
                "xshift": 4 if x > 0 else -4,
                "borderpad": 0,
                "bgcolor": translucent("#ffffff", 0.8),
            }
            notes.append(
                side | {"x": x, "y": y, "text": plain(gene), "showarrow": False, "font": {"size": 11}}
            )
    return notes


def survival_figure(
    survival: Survival, marks: Mapping[str, Mark], time_title: str, *, simulated: bool, bands: bool = False
) -> go.Figure:
    groups = [group for group in marks if group in survival.at_risk.index]
    traces: list[dict[str, Any]] = []
    for row, group in enumerate(groups):
        curve, colour = survival.curves[survival.curves["group"] == group], marks[group].colour
        times = [0, *curve["time"]]
        shared = {"type": "scatter", "legendgroup": group, "showlegend": False, "hoverinfo": "skip"}
        if bands:
            for edge, fill in (("low", "none"), ("high", "tonexty")):
                band = {
                    "x": times,
                    "y": [1, *curve[edge].fillna(curve["survival"])],
                    "fill": fill,
                    "mode": "lines",
                }
                traces.append(
                    shared
                    | band
                    | {"line": {"width": 0, "shape": "hv"}, "fillcolor": translucent(colour, 0.12)}
                )
        line = {"color": colour, "shape": "hv", "width": 2, "dash": _DASHES[row // 3 % len(_DASHES)]}
        name = plain(capitalised(shortened(group)))
        steps = {"x": times, "y": [1, *curve["survival"]], "mode": "lines", "line": line, "name": name}
        traces.append(shared | steps | {"showlegend": True, "hoverinfo": "x+y+name"})
        censored = curve[curve["censored"] > 0]
        tick = {"symbol": "line-ns", "size": 8, "line": {"color": colour, "width": 1.3}}
        traces.append(
            shared | {"x": censored["time"], "y": censored["survival"], "mode": "markers", "marker": tick}
        )
        counts = survival.at_risk.loc[group]
        numbers = {"x": counts.index, "y": [row] * len(counts), "text": counts.astype(str).tolist()}
        traces.append(shared | numbers | {"mode": "text", "yaxis": "y2", "cliponaxis": False})
    table, plot = 20 * len(groups), 360
    total = table + 70 + plot
    longest = survival.curves["time"].max()
    corner = {"xref": "paper", "yref": "paper", "showarrow": False, "xanchor": "left", "yanchor": "bottom"}
    notes = [corner | {"text": "<b>Number at risk</b>", "x": 0, "y": table / total}]
    if survival.p_value is not None:
        p = "< 0.0001" if survival.p_value < 1e-4 else f"= {survival.p_value:.2g}"
        notes.append(corner | {"text": plain(f"Log-rank p {p}"), "x": 0.03, "y": (table + 78) / total})
    names = {row: plain(capitalised(shortened(group, 30))) for row, group in enumerate(groups)}
    return new_figure(
        traces,
        simulated=simulated,
        height=total + 44,
        showlegend=True,
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        xaxis={
            "title": {"text": plain(time_title)},
            "tickvals": list(survival.at_risk.columns),
            "range": [-0.025 * longest, 1.03 * longest],
        },
        yaxis={
            "title": {"text": "Free of the event"},
            "tickformat": ".0%",
            "range": [0, 1.04],
            "domain": [1 - plot / total, 1],
            "automargin": False,
        },
        yaxis2=label_axis(names)
        | {
            "domain": [0, table / total],
            "range": [len(groups) - 0.5, -0.5],
            "fixedrange": True,
            "showline": False,
            "ticklabelstandoff": 12,
        },
        margin={"l": 70, "r": 8, "t": 36, "b": 8},
        annotations=notes,
    )


def frequency_figure(frequency: pd.Series, *, simulated: bool) -> go.Figure:
    """How often metaclustering used each gene. Those above the line are its signature."""
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": np.arange(1, len(frequency) + 1),
        "y": frequency.to_numpy(),
        "marker": {"size": 5, "color": np.where(frequency >= SIGNATURE, ACCENT, OTHER.colour)},
        "hovertext": [plain(gene) for gene in frequency.index],
        "hovertemplate": "%{hovertext}: %{y}<extra></extra>",
    }
    return new_figure(
        [dots],
        simulated=simulated,
        height=300,
        xaxis={"title": {"text": "Genes, the most used first"}},
        yaxis={"title": {"text": "Runs that used it"}, "tickformat": ".0%", "range": [-0.03, 1.05]},
        shapes=[cutoff_line(SIGNATURE, "y")],
    )


def walk_figure(walk: pd.DataFrame, first: str, base: str, *, simulated: bool) -> go.Figure:
    """The running enrichment score, above a mark for each microRNA that targets the pathway."""
    ranks = np.arange(1, len(walk) + 1)
    members = walk["member"].to_numpy()
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": ranks,
            "y": walk["running"],
            "line": {"color": ACCENT},
            "hoverinfo": "skip",
        },
        {
            "type": "scatter",
            "mode": "markers",
            "x": ranks[members],
            "y": np.zeros(members.sum()),
            "yaxis": "y2",
            "marker": {"symbol": "line-ns", "size": 18, "line": {"color": INK, "width": 1}},
            "hovertext": [plain(name) for name in walk.index[members]],
            "hoverinfo": "text",
        },
    ]
    title = f"← higher in {shortened(first, 22)}  ·  higher in {shortened(base, 22)} →"
    return new_figure(
        traces,
        simulated=simulated,
        height=340,
        showlegend=False,
        xaxis={"title": {"text": plain(title)}, "anchor": "y2"},
        yaxis={
            "title": {"text": "Running score"},
            "domain": [0.14, 1],
            "zeroline": True,
            "zerolinecolor": MUTED,
        },
        yaxis2={"domain": [0, 0.12], "visible": False},
    )
