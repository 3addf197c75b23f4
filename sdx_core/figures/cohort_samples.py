"""A cohort's samples as points: maps, gene against gene, and dot plots."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sdx_core.explore.dataset import measure
from sdx_core.figures.strips import THIS_CASE, capitalised, jitter
from sdx_core.figures.style import (
    ACCENT,
    CASE,
    INK,
    LINE,
    OTHER,
    Mark,
    marks,
    new_figure,
    plain,
    translucent,
)
from sdx_core.wording import shortened

UNKNOWN = "not given"
MAX_GROUPS = 30  # the rest are pooled
MAX_COLOURS = 11
SEQUENTIAL = "Viridis"


@dataclass(frozen=True, eq=False)
class Colouring:
    """One column of the sample sheet, as groups with marks or as numbers."""

    name: str
    labels: pd.Series  # by sample; "all samples" throughout for numbers
    marks: Mapping[str, Mark]  # in the order of the legend
    numbers: pd.Series | None = None


def colouring(sheet: pd.DataFrame, name: str | None, class_ids: Mapping[str, str]) -> Colouring:
    """Made from the whole sheet, so that a group keeps its colour when only some samples are shown."""
    numbers = None if name is None else measure(sheet[name])
    if name is None or numbers is not None:
        everyone = pd.Series("all samples", index=sheet.index)
        return Colouring(name or "", everyone, {"all samples": Mark(ACCENT, "circle")}, numbers)
    labels = sheet[name].astype(str).where(sheet[name].notna())
    largest = list(labels.value_counts().index)
    largest.sort(key=lambda label: list(class_ids).index(label) if label in class_ids else len(class_ids))
    coloured = largest[:MAX_COLOURS] if class_ids.keys() & set(largest) else sorted(largest[:MAX_COLOURS])
    ids = [class_ids.get(label, label) for label in coloured]
    # Other columns start further along the palette, so that a bar of clusters is not read as diagnoses.
    skipped = 0 if name == "diagnosis" else min(3, MAX_COLOURS - len(ids))
    by_id = marks([*(f"\0{place}" for place in range(skipped)), *ids])
    chosen = {label: by_id[class_ids.get(label, label)] for label in coloured}
    labels = labels.where(labels.isin(largest[:MAX_GROUPS]) | labels.isna(), "others").fillna(UNKNOWN)
    grey = [
        label for label in [*largest[MAX_COLOURS:MAX_GROUPS], "others", UNKNOWN] if (labels == label).any()
    ]
    return Colouring(name, labels, chosen | {label: OTHER for label in grey if label not in chosen})


def scatter_figure(
    points: pd.DataFrame,
    colours: Colouring,
    *,
    simulated: bool,
    case: Sequence[float] | np.ndarray | None = None,
    selected: Collection[str] = (),
    height: int = 520,
) -> go.Figure:
    """`points` is by sample, and its two columns name the axes. A point's customdata is its sample."""
    traces = []
    for label, mark in colours.marks.items():
        rows = points[colours.labels.reindex(points.index) == label].dropna()
        if rows.empty:
            continue
        trace = _dots(rows.iloc[:, 0], rows.iloc[:, 1], mark, selected, len(points))
        trace["name"] = plain(f"{capitalised(shortened(label))} ({len(rows):,})")
        trace["hovertemplate"] = f"%{{hovertext}}<br>{plain(label)}<br>%{{x:.2f}}, %{{y:.2f}}<extra></extra>"
        if colours.numbers is not None:
            bar = {"title": {"text": plain(colours.name)}, "thickness": 10, "len": 0.6}
            shade = colours.numbers[rows.index].to_numpy(dtype=float)
            trace["marker"] |= {"color": shade, "colorscale": SEQUENTIAL, "colorbar": bar}
            trace["hovertemplate"] = "%{hovertext}<br>%{marker.color:.4g}<extra></extra>"
        traces.append(trace)
    if case is not None and np.isfinite(case).all():
        traces.append(_star(case[0], case[1]))
    return new_figure(
        traces,
        simulated=simulated,
        height=height,
        showlegend=colours.numbers is None,
        legend={"font": {"size": 12}, "title": {"text": plain(capitalised(colours.name))}},
        xaxis={"title": {"text": plain(points.columns[0])}},
        yaxis={"title": {"text": plain(points.columns[1])}},
    )


def dot_figure(
    levels: pd.DataFrame,
    colours: Colouring,
    scale: str,
    *,
    simulated: bool,
    case: pd.Series | None = None,
    selected: Collection[str] = (),
) -> go.Figure:
    """A panel for each feature, and in it a lane for each group, with its median and middle half."""
    labels = colours.labels.reindex(levels.index)
    groups = [label for label in colours.marks if (labels == label).any()]
    traces: list[dict[str, Any]] = []
    shapes, titles, axes = [], [], {}
    for panel, feature in enumerate(levels):
        suffix = str(panel + 1) if panel else ""
        on_panel = {"xref": f"x{suffix}", "yref": "y"}
        for lane, label in enumerate(groups):
            values, mark = levels.loc[labels == label, feature].dropna(), colours.marks[label]
            if values.empty:
                continue
            across = lane + 0.56 * jitter(len(values))
            hover = "%{hovertext}: %{x:.2f}<extra></extra>"
            traces.append(
                _dots(values, across, mark, selected, 3 * len(levels))
                | {"xaxis": f"x{suffix}", "hovertemplate": hover}
            )
            low, median, high = values.quantile([0.25, 0.5, 0.75])
            span = on_panel | {"y0": lane - 0.36, "y1": lane + 0.36}
            box = {"fillcolor": translucent(mark.colour, 0.14), "line": {"width": 0}, "layer": "below"}
            shapes.append(span | box | {"type": "rect", "x0": low, "x1": high})
            shapes.append(
                span | {"type": "line", "x0": median, "x1": median, "line": {"color": INK, "width": 2}}
            )
        if case is not None and pd.notna(level := case.get(feature)):
            traces.append(_star(level, -1) | {"xaxis": f"x{suffix}", "mode": "markers"})
            line = {"type": "line", "line": {"color": INK, "width": 1, "dash": "4px,3px"}}
            shapes.append(on_panel | line | {"x0": level, "x1": level, "y0": -1, "y1": len(groups) - 0.5})
        domain = [panel / levels.shape[1] + 0.01, (panel + 1) / levels.shape[1] - 0.01]
        axes[f"xaxis{suffix}"] = {"domain": domain, "anchor": "y", "title": {"text": plain(scale)}}
        place = {"xref": f"x{suffix} domain", "yref": "paper", "x": 0.5, "y": 1, "yanchor": "bottom"}
        titles.append(place | {"text": f"<b>{plain(feature)}</b>", "showarrow": False, "font": {"size": 14}})
    names = {
        lane: plain(f"{capitalised(shortened(label))} ({(labels == label).sum():,})")
        for lane, label in enumerate(groups)
    }
    if case is not None:
        names[-1] = f"<b>{THIS_CASE}</b>"
    return new_figure(
        traces,
        simulated=simulated,
        height=100 + len(names) * (64 if len(names) <= 5 else 40),
        showlegend=False,
        yaxis=label_axis(names) | {"range": [len(groups) - 0.4, min(names, default=0) - 0.7]},
        shapes=shapes,
        annotations=titles,
        **axes,
    )


def bar_figure(
    values: pd.Series,
    title: str,
    *,
    simulated: bool,
    tick_format: str = "",
    significant: pd.Series | None = None,
) -> go.Figure:
    """Named bars, in the order given; pale where they are not `significant`."""
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values.to_numpy(dtype=float),
        "y": np.arange(len(values)),
        "marker": {
            "color": ACCENT if significant is None else np.where(significant[values.index], ACCENT, LINE)
        },
        "hovertemplate": "%{y}: %{x}<extra></extra>",
    }
    names = {row: plain(shortened(name, 70)) for row, name in enumerate(values.index)}
    return new_figure(
        [bars],
        simulated=simulated,
        height=90 + 20 * len(values),
        margin={"l": 8, "r": 8, "t": 8, "b": 8},
        xaxis={"title": {"text": plain(title)}, "tickformat": tick_format},
        yaxis=label_axis(names) | {"range": [len(values) - 0.4, -0.6]},
    )


def label_axis(names: Mapping[Any, str]) -> dict[str, Any]:
    """Numbered positions with names, which unlike categories may repeat or look like numbers."""
    return {
        "tickvals": list(names),
        "ticktext": list(names.values()),
        "showgrid": False,
        "ticks": "",
        "ticklabelstandoff": 4,
    }


def _dots(x: pd.Series, y: Any, mark: Mark, selected: Collection[str], crowd: int) -> dict[str, Any]:
    rim = {"color": "white", "width": 1 if mark == OTHER else 0.5}
    size = 10 if crowd <= 100 else 8 if crowd <= 500 else 5
    marker: dict[str, Any] = {"color": mark.colour, "symbol": mark.symbol, "size": size, "line": rim}
    if selected:
        marker["opacity"] = np.where(x.index.isin(selected), 1, 0.2)
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x.to_numpy(dtype=np.float32),
        "y": np.asarray(y, dtype=np.float32),
        "customdata": [[sample] for sample in x.index],
        "hovertext": [plain(sample) for sample in x.index],
        "marker": marker,
    }


def _star(x: float, y: float) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers+text",
        "name": THIS_CASE,
        "x": [x],
        "y": [y],
        "text": [f"<b>{THIS_CASE}</b>"],
        "textposition": "top center",
        "marker": {
            "color": CASE.colour,
            "symbol": CASE.symbol,
            "size": 20,
            "line": {"color": "white", "width": 1},
        },
        "unselected": {"marker": {"opacity": 1}},
        "cliponaxis": False,
        "hovertemplate": f"{THIS_CASE}: %{{x:.2f}}<extra></extra>",
    }
