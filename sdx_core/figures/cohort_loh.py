"""Davicioni's LOH map, and one sample's B-allele fractions along the same windows."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sdx_core.explore.loh import WINDOW, Genotypes, Loh, State
from sdx_core.figures.cohort_heatmaps import legend_key, stepped
from sdx_core.figures.cohort_samples import label_axis
from sdx_core.figures.style import ACCENT, INK, MUTED, new_figure, plain, translucent
from sdx_core.wording import shortened

MAX_SNPS = 8000  # drawn
_MEGABASES = WINDOW // 10**6
_COLOURS = {
    State.LOST: "#b2182b",
    State.IMBALANCED: "#f0b95e",
    State.RETAINED: "#cfe0ea",
    State.UNKNOWN: "#eeeeee",
}


def loh_figure(loh: Loh, *, simulated: bool) -> go.Figure:
    """Samples by windows, with each sample's fractional allelic loss beside it."""
    windows, samples = loh.windows, loh.samples.index
    starts = _starts(windows)
    row, column = samples.get_indexer(windows["sample"]), _columns(windows, starts)
    codes = np.full((len(samples), int(starts.iloc[-1])), np.nan)
    text = np.full(codes.shape, "", dtype=object)
    codes[row, column] = windows["state"].map({state: code for code, state in enumerate(_COLOURS)})
    text[row, column] = [
        f"Chromosome {w.chromosome}, {w.start_mb} to {w.start_mb + _MEGABASES} Mb<br>{w.state}: "
        f"{w.balanced:,} balanced SNPs, {w.expected:,.0f} expected"
        + ("" if np.isnan(w.probability) else f"<br>Probability of LOH {w.probability:.2f}")
        for w in windows.itertuples()
    ]
    cells = {"type": "heatmap", "z": codes, "x0": 0.5, "text": text, "showscale": False, "hoverongaps": False}
    cells |= {"ygap": 2 if len(samples) <= 40 else 0, "hovertemplate": "%{y}<br>%{text}<extra></extra>"}
    loss = loh.samples["fractional allelic loss"].astype(float)
    bars = {"type": "bar", "orientation": "h", "x": loss, "y": np.arange(len(samples)), "xaxis": "x2"}
    bars |= {
        "marker": {"color": MUTED},
        "showlegend": False,
        "hovertemplate": "%{y}: %{x:.2f}<extra></extra>",
    }
    names = label_axis({row: plain(shortened(sample)) for row, sample in enumerate(samples)})
    layout = _genome(starts)
    layout["xaxis"] |= {"domain": [0, 0.86]}
    return new_figure(
        [cells | stepped(list(_COLOURS.values())), bars, *(legend_key(*key) for key in _COLOURS.items())],
        simulated=simulated,
        height=140 + min(max(20 * len(samples), 40 * min(len(samples), 3)), 900),
        legend={"orientation": "h", "y": 1, "yanchor": "top", "yref": "container", "itemclick": False},
        margin={"l": 8, "r": 8, "t": 60, "b": 8},
        xaxis2={"domain": [0.88, 1], "title": {"text": "Fractional allelic loss"}, "rangemode": "tozero"},
        yaxis=names
        | {
            "range": [len(samples) - 0.5, -1.5 if simulated else -0.5],
            "showticklabels": len(samples) <= 70,
            "tickfont": {"size": 11},
        },
        **layout,
    )


def allele_points(genotypes: Genotypes, sample: str) -> pd.DataFrame:
    """At most MAX_SNPS of the sample's SNPs, evenly spaced."""
    points = genotypes.loci.assign(fraction=genotypes.fractions[sample]).dropna()
    return points.iloc[:: len(points) // MAX_SNPS + 1].reset_index(drop=True)


def allele_figure(points: pd.DataFrame, loh: Loh, sample: str, *, simulated: bool) -> go.Figure:
    """Heterozygous SNPs form the middle band, which LOH empties."""
    starts = _starts(loh.windows)
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": (points["chromosome"].map(starts) + points["position"] / WINDOW).to_numpy(dtype=np.float32),
        "y": points["fraction"].to_numpy(dtype=np.float32),
        "marker": {"color": ACCENT, "size": 2.5, "opacity": 0.6},
        "hoverinfo": "skip",
    }
    own = loh.windows[
        (loh.windows["sample"] == sample) & loh.windows["state"].isin([State.LOST, State.IMBALANCED])
    ]
    layout = _genome(starts)
    band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below", "line": {"width": 0}}
    layout["shapes"] += [
        band | {"x0": column, "x1": column + 1, "fillcolor": translucent(_COLOURS[state], 0.2)}
        for column, state in zip(_columns(own, starts), own["state"], strict=True)
    ]
    axis = {"title": {"text": "B-allele fraction"}, "tickvals": [0, 0.5, 1], "range": [-0.08, 1.15]}
    return new_figure([dots], simulated=simulated, height=300, yaxis=axis, **layout)


def _starts(windows: pd.DataFrame) -> pd.Series:
    """Each chromosome's first column, and under the key 0 the end of the last."""
    widths = windows.groupby("chromosome")["start_mb"].max() // _MEGABASES + 1
    return pd.Series([0, *widths.cumsum()], index=[*widths.index, 0])


def _columns(windows: pd.DataFrame, starts: pd.Series) -> np.ndarray:
    return (windows["chromosome"].map(starts) + windows["start_mb"] // _MEGABASES).to_numpy(dtype=int)


def _genome(starts: pd.Series) -> dict[str, Any]:
    """The shared axis: chromosomes, or megabases if there is only one, with 11p15.5 marked."""
    edges = starts.to_numpy()
    title, names = (
        "Chromosome",
        dict(zip((edges[:-1] + edges[1:]) / 2, map(str, starts.index[:-1]), strict=True)),
    )
    if len(names) == 1:
        title, names = (
            f"Chromosome {starts.index[0]}, Mb",
            {i: str(i * _MEGABASES) for i in range(edges[-1] + 1)},
        )
    border = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": MUTED, "width": 0.6}}
    notes = []
    if 11 in starts.index:
        arrow = {"ax": 0, "ay": -20, "arrowhead": 2, "arrowwidth": 1.2, "arrowcolor": INK}
        notes.append(arrow | {"text": "<b>11p15.5</b>", "x": starts[11] + 0.5, "yref": "paper", "y": 1})
    return {
        "xaxis": label_axis(names)
        | {"title": {"text": title}, "range": [0, edges[-1]], "tickangle": 0, "tickfont": {"size": 11}},
        "shapes": [border | {"x0": edge, "x1": edge} for edge in edges[1:-1]],
        "annotations": notes,
    }
