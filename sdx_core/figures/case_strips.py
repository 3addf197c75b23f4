"""Strips and marker dot plots."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
import plotly.graph_objects as go

from sdx_core.figures.strips import THIS_CASE, Lane, Spread, Strip, jitter
from sdx_core.figures.style import (
    CASE,
    GREY_ZONE,
    INK,
    MUTED,
    OTHER,
    Mark,
    plain,
    quick_figure,
    room_for,
    translucent,
)
from sdx_core.wording import shortened

_CASE_ROW = -0.95
_ROW_GAP = 84  # pixels
# Dots of one group that share a cell of about two pixels hide each other, so only one is drawn.
_CELLS, _CELL_HEIGHT = 200, 0.08


def strip_figure(strip: Strip, *, simulated: bool, height: int) -> go.Figure:
    """One strip, for the first screen."""
    traces, shapes, notes = _draw(strip, "x", "y", _CELLS)
    lanes = _lane_axis(strip, width=35 if strip.shared else 24, lines=1 if strip.shared else 2)
    return quick_figure(
        traces,
        simulated=simulated,
        height=height,
        showlegend=False,
        margin={"l": room_for(lanes["ticktext"], 11.5), "r": 8, "t": 16 if simulated else 2, "b": 37},
        xaxis=_value_axis(strip)
        | {"title": {"text": plain(strip.axis), "font": {"size": 11}, "standoff": 6}},
        yaxis=lanes,
        shapes=shapes,
        annotations=notes,
    )


def marker_figure(strips: Sequence[Strip], *, simulated: bool, columns: int = 1) -> go.Figure:
    """Markers in rows, each row sharing one list of groups."""
    columns = min(columns, len(strips))
    rows, lanes = math.ceil(len(strips) / columns), _lane_axis(strips[0], width=42, lines=1)
    tall = 29 + (22 if len(strips[0].lanes) > 10 else 30) * len(strips[0].lanes)  # pixels
    body = rows * (tall + _ROW_GAP) - _ROW_GAP
    traces, shapes, notes = [], [], []
    axes = {}
    for index, strip in enumerate(strips):
        row, column = divmod(index, columns)
        x, y = (str(number + 1) if number else "" for number in (index, row))
        drawn = _draw(strip, f"x{x}", f"y{y}", 2 * _CELLS // columns)
        traces += drawn[0]
        shapes += drawn[1]
        title = f"<b>{plain(strip.title)}</b>"
        notes += [*drawn[2], _note(title, 0.5, 1, f"x{x} domain", f"y{y} domain", yanchor="bottom", size=14)]
        domain = [column / columns + 0.008, (column + 1) / columns - 0.008]
        axes[f"xaxis{x}"] = _value_axis(strip) | {"domain": domain, "anchor": f"y{y}"}
        if not column:
            bottom = (rows - 1 - row) * (tall + _ROW_GAP)
            axes[f"yaxis{y}"] = lanes | {"domain": [bottom / body, (bottom + tall) / body], "anchor": f"x{x}"}
            middle = min(len(strips) - index, columns) / columns / 2
            scale = plain(strip.axis)
            notes.append(_note(scale, middle, 0, "paper", f"y{y} domain", yanchor="top", yshift=-22))
    return quick_figure(
        traces,
        simulated=simulated,
        height=body + 86,
        showlegend=False,
        margin={"l": room_for(lanes["ticktext"], 11.5), "r": 18, "t": 40, "b": 46},
        shapes=shapes,
        annotations=notes,
        **axes,
    )


def _value_axis(strip: Strip) -> dict[str, Any]:
    ticks = {"ticks": "outside", "ticklen": 3, "tickcolor": MUTED, "tickfont": {"size": 11}}
    return {"range": strip.limits(), "fixedrange": True, "showgrid": False, "showline": True, **ticks}


def _lane_axis(strip: Strip, width: int, lines: int) -> dict[str, Any]:
    def label(text: str) -> str:
        if lines == 1:
            return plain(shortened(text, width))
        return "<br>".join(map(plain, textwrap.wrap(text, width, max_lines=lines, placeholder="…")))

    ticks = {float(row): label(lane.label) for row, lane in enumerate(strip.lanes)}
    if strip.shared:
        ticks[_CASE_ROW] = f"<b>{THIS_CASE}</b>"
    return {
        "range": [len(strip.lanes) - 0.5, _CASE_ROW - 0.6 if strip.shared else -0.5],
        "tickvals": list(ticks),
        "ticktext": list(ticks.values()),
        "tickfont": {"size": 11.5, "color": INK},
        "ticklabelstandoff": 5,
        "showgrid": False,
        "fixedrange": True,
    }


def _note(text: str, x: float, y: float, xref: str, yref: str, size: int = 12, **more: Any) -> dict[str, Any]:
    place = {"x": x, "y": y, "xref": xref, "yref": yref}
    return {"text": text, "showarrow": False, "font": {"size": size}, **place, **more}


def _draw(strip: Strip, xref: str, yref: str, cells: int) -> tuple[list[Any], list[Any], list[Any]]:
    """Traces, shapes and annotations."""
    low, high = strip.limits()
    traces, shapes, notes = _cohort_traces(strip, (high - low) / cells), [], []
    last = len(strip.lanes) - 0.5
    for row, lane in enumerate(strip.lanes[:1] if strip.shared else strip.lanes):
        top, bottom = (-0.5, last) if strip.shared else (row - 0.45, row + 0.45)
        span = {"xref": xref, "yref": yref, "y0": top, "y1": bottom, "layer": "below"}
        for zone in lane.zones:
            fill = translucent(strip.colours[zone.label], 0.1) if zone.label else translucent(GREY_ZONE, 0.6)
            ends = {"x0": max(zone.low, low), "x1": min(zone.high, high)}
            shapes.append({"type": "rect", "fillcolor": fill, "line": {"width": 0}, **ends, **span})
        for edge in sorted({edge for zone in lane.zones for edge in zone[:2] if math.isfinite(edge)}):
            dashes = {"color": MUTED, "width": 1, "dash": "3px,2px"}
            shapes.append({"type": "line", "x0": edge, "x1": edge, "line": dashes, **span})
        y = _CASE_ROW if strip.shared else row - 0.26
        if lane.case is None:
            notes.append(_note("not measured", (low + high) / 2, y, xref, yref))
            continue
        stem = {"x0": lane.case, "x1": lane.case, "y0": y, "layer": "between"}
        shapes.append({"type": "line", "line": {"color": INK, "width": 1.5}, **span, **stem})
        traces.append(_case_trace(lane, y, on_left=lane.case > (low + high) / 2))
    return [trace | {"type": "scatter", "xaxis": xref, "yaxis": yref} for trace in traces], shapes, notes


def _case_trace(lane: Lane, y: float, on_left: bool) -> dict[str, Any]:
    return {
        "name": THIS_CASE,
        "x": [lane.case],
        "y": [y],
        "mode": "markers+text",
        "text": [f"<b>{lane.case:.2f}</b>".replace("-", "−")],
        "textfont": {"shadow": "auto"},
        "textposition": "middle left" if on_left else "middle right",
        "marker": {
            "symbol": CASE.symbol,
            "color": CASE.colour,
            "size": 16,
            "line": {"color": "white", "width": 1},
        },
        "hovertemplate": f"{THIS_CASE}: %{{x:.2f}}<extra></extra>",
        "cliponaxis": False,
    }


def _cohort_traces(strip: Strip, cell_width: float) -> list[dict[str, Any]]:
    """A few traces, however many groups there are: Plotly's cost is per trace."""
    middle, depth = (0, 0.64) if strip.shared else (0.18, 0.42)  # the case then needs room in each lane
    dots: dict[Mark, list[tuple[str, float, float, str]]] = defaultdict(list)
    boxes: dict[Mark, list[tuple[Spread, float, float]]] = defaultdict(list)
    for row, lane in enumerate(strip.lanes):
        for place, spread in enumerate(lane.spreads):
            group = plain(spread.group)
            if spread.names is not None:
                offsets = middle + depth * jitter(len(spread.values), place)
                names = plain("\0".join(spread.names)).split("\0")  # one call is far quicker than one each
                dots[spread.mark] += zip(
                    repeat(group), spread.values.tolist(), (row + offsets).tolist(), names
                )
                continue
            thickness = 0.66 / len(lane.spreads)
            y = row - 0.33 + thickness * (place + 0.5)
            if not np.isnan(spread.values[2]):
                dots[spread.mark].append((group, spread.values[2], y, "median"))
            if not np.isnan(spread.values).any():
                boxes[spread.mark].append((spread, y, thickness * 0.42))
    traces = [_box_trace(mark, members) for mark, members in boxes.items()]
    seen = {
        (mark, group, x // cell_width, y // _CELL_HEIGHT): (mark, x, y, f"{group}<br>{name}")
        for mark in sorted(dots, key=lambda mark: mark != OTHER)
        for group, x, y, name in dots[mark]
    }
    if seen:
        styles, x, y_values, text = map(list, zip(*seen.values(), strict=True))
        marker = {
            "color": [mark.colour for mark in styles],
            "symbol": [mark.symbol for mark in styles],
            "size": [4 if mark == OTHER else 6 for mark in styles],
            "opacity": 0.8,
            "line": {"width": 0},  # Plotly rims dots of several sizes
        }
        hover = {"hovertext": text, "hovertemplate": "%{hovertext}: %{x:.2f}<extra></extra>"}
        traces.append({"x": x, "y": y_values, "mode": "markers", "marker": marker} | hover)
    return traces


def _box_trace(mark: Mark, members: list[tuple[Spread, float, float]]) -> dict[str, Any]:
    xs: list[float] = []
    ys: list[float] = []
    for spread, y, half in members:
        low, first, _, third, high = spread.values.tolist()
        xs += [low, first, first, third, third, high, third, third, first, first, math.nan]
        ys += [y, y, y - half, y - half, y, y, y, y + half, y + half, y, math.nan]
    return {
        "x": np.array(xs, dtype=np.float32),
        "y": np.array(ys, dtype=np.float32),
        "mode": "lines",
        "fill": "toself",
        "fillcolor": translucent(mark.colour, 0.22),
        "line": {"color": translucent(mark.colour, 0.8), "width": 1},
        "hoverinfo": "skip",
    }
