"""One look for every figure: each class keeps one colour-blind-safe colour and one shape."""

import html
import re
from collections.abc import Iterable
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

INK = "#1b2830"
MUTED = "#566670"
LINE = "#d9e0e5"
GRID = "#edf1f3"
ACCENT = "#0f5c6e"
GREY_ZONE = "#e4e8eb"
SIMULATED_COLOUR = "#7a3e9d"
SIMULATED = "Simulated data"
DIVERGING = ("#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b")
FONT = '"Source Sans", "Source Sans Pro", "Segoe UI", Helvetica, Arial, sans-serif'


class Mark(NamedTuple):
    colour: str
    symbol: str  # Plotly's name


CASE = Mark(INK, "star")
OTHER = Mark("#7f8d96", "circle-open")

# Okabe and Ito's colours.
_VERMILION = Mark("#d55e00", "circle")
_BLUE = Mark("#0072b2", "square")
_GREEN = Mark("#009e73", "diamond")
_PALETTE = (
    _VERMILION,
    _BLUE,
    _GREEN,
    Mark("#cc79a7", "triangle-up"),
    Mark("#e69f00", "triangle-down"),
    Mark("#56b4e9", "cross"),
    Mark("#6b4c9a", "x"),
    Mark("#8c6d31", "pentagon"),
    Mark("#566670", "hexagon"),
    Mark("#999933", "triangle-left"),
    Mark("#882255", "triangle-right"),
)
_CLASSES = {
    **dict.fromkeys(("cic", "fusion-positive", "leiomyosarcoma", "sarcoma", "ddlps"), _VERMILION),
    **dict.fromkeys(("ewing", "fusion-negative", "leiomyoma", "not-detected", "wdlps"), _BLUE),
    **dict.fromkeys(("non-rms", "lipoma", "mfs-ups"), _GREEN),
}

_MARK_HEIGHT = 16
_AXIS = {
    "automargin": True,
    "gridcolor": GRID,
    "linecolor": LINE,
    "zeroline": False,
    "tickfont": {"color": MUTED},
    "title": {"font": {"size": 13, "color": MUTED}, "standoff": 6},
}
_LOOK = {
    "colorway": [mark.colour for mark in _PALETTE],
    "hovermode": "closest",
    "hoverlabel": {"bgcolor": "white", "font": {"color": INK}},
    "legend": {"itemsizing": "constant"},
    "title": {"x": 0, "xref": "paper", "font": {"size": 15}},
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}


def padded(values: np.ndarray) -> tuple[float, float]:
    """An axis's range: every finite value, with a margin."""
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    margin = 0.06 * (high - low) or 0.5
    return low - margin, high + margin


def marks(groups: Iterable[str]) -> dict[str, Mark]:
    """A mark for each group: its own for a question's class, else the next free one."""
    ids = list(dict.fromkeys(groups))
    fixed: dict[str, Mark] = {}
    for group in ids:
        if group in _CLASSES and _CLASSES[group] not in fixed.values():
            fixed[group] = _CLASSES[group]
    free = cycle(mark for mark in _PALETTE if mark not in fixed.values())
    return {group: fixed.get(group) or next(free) for group in ids}


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: object) -> str:
    """Text that Plotly will not read as HTML, nor as a %{field} of a hover template."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def cutoff_line(value: float, axis: str = "x") -> dict[str, Any]:
    other = "y" if axis == "x" else "x"
    place = {f"{axis}0": value, f"{axis}1": value, f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}
    return {"type": "line", "line": {"color": INK, "width": 1, "dash": "4px,3px"}} | place


def room_for(labels: Iterable[str], size: float) -> int:
    """A margin that these labels should fit. Plotly widens one that is too narrow, but by drawing twice."""
    lines = (re.sub("</?b>", "", line) for label in labels for line in label.split("<br>"))
    widths = (sum(0.6 if letter.isupper() else 0.47 for letter in line) for line in lines)
    return round(14 + size * max(widths, default=0))


def new_figure(traces: Iterable[Any] = (), *, simulated: bool = False, **layout: Any) -> "Figure":
    """A figure in the product's look. Passing traces and layout here is quicker than updating it."""
    from plotly.graph_objects import Figure  # the PDF shares these colours, and starts sooner without it

    return Figure(list(traces), _layout(layout, simulated) | {"template": {"layout": _LOOK}})


def quick_figure(traces: Iterable[dict[str, Any]], *, simulated: bool, **layout: Any) -> "Figure":
    """For what is drawn with every case. It takes plotly.js's own names, with no shorthand.

    Streamlit hands Plotly a copy of each figure just after drawing it. Plotly skips that second drawing
    only if there is a `datarevision`, no template and no packed array. It then forgets any automatic
    range, and would label the wrong point under the mouse, so every axis needs a range of its own.
    """
    from plotly.graph_objects import Figure

    axes = {name: _AXIS for name in layout if "axis" in name and name != "coloraxis"}
    assert all("range" in layout[name] for name in ("xaxis", "yaxis", *axes))
    merged = _merged(_LOOK | axes, _layout(layout, simulated)) | {"datarevision": 1}
    listed = [
        {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in trace.items()}
        for trace in traces
    ]
    figure = Figure(listed, merged, _validate=False)
    figure.layout.template = None
    return figure


def _merged(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    nested = [name for name in own if isinstance(own[name], dict) and name in base]
    return base | own | {name: _merged(base[name], own[name]) for name in nested}


def _layout(layout: dict[str, Any], simulated: bool) -> dict[str, Any]:
    base: dict[str, Any] = {
        # Streamlit fills these in unless the layout itself has them.
        "font": {"family": FONT, "size": 13, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 8, "r": 8, "t": 36, "b": 8},
    }
    layout = base | layout
    if simulated:
        top = max(layout["margin"].get("t", 0), _MARK_HEIGHT)
        layout["margin"] = layout["margin"] | {"t": top}
        layout["annotations"] = [*layout.get("annotations", ()), _simulated_mark(top)]
    return layout


def _simulated_mark(top_margin: float) -> dict[str, Any]:
    """In the figure's top margin, so that the mark goes wherever the image does."""
    return {
        "text": SIMULATED.upper(),
        "name": SIMULATED,
        "xref": "paper",
        "yref": "paper",
        "x": 1,
        "y": 1,
        "xanchor": "right",
        "yanchor": "bottom",
        "yshift": top_margin - _MARK_HEIGHT,
        "showarrow": False,
        "font": {"size": 10, "color": SIMULATED_COLOUR},
    }


def is_simulated(figure: "Figure") -> bool:
    return any(annotation.name == SIMULATED for annotation in figure.layout.annotations)
