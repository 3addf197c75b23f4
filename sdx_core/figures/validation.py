"""Figures of a validation. Each comes with the table behind it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from sdx_core.figures.strips import capitalised
from sdx_core.figures.style import ACCENT, LINE, MUTED, Mark, cutoff_line, marks, new_figure, plain
from sdx_core.references.question import get_question
from sdx_core.references.record import Proportion
from sdx_core.references.reference import Reference
from sdx_core.training.compare import Comparison
from sdx_core.training.discrimination import Roc
from sdx_core.training.performance import totals
from sdx_core.training.stress import Loss, Series
from sdx_core.training.validation import Dossier
from sdx_core.wording import shortened

Drawn = tuple[Figure, pd.DataFrame]

HEIGHT = 340
LEGEND = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "font": {"size": 12}}
# Clear of the mark for simulated data.
LEGEND_BELOW = LEGEND | {"y": -0.24, "yanchor": "top", "traceorder": "normal"}
_CHANCE = {"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": {"color": LINE}, "layer": "below"}
_FATES = {
    "kept": ("Same call", ACCENT),
    "withheld": ("No call", "#b9c3c9"),
    "refused": ("Not assessable", "#e4e8eb"),
    "changed": ("Another call", "#a8281e"),
}


def titled(text: str, **axis: Any) -> dict[str, Any]:
    return {"title": {"text": plain(text)}} | axis


def _share_axis(text: str) -> dict[str, Any]:
    return titled(text, range=[-0.03, 1.03], tickformat=".0%")


def _shares(shares: Sequence[Proportion]) -> tuple[np.ndarray, dict[str, Any]]:
    """Their values, and whiskers for their exact intervals."""
    values = np.array([share.count / share.total if share.total else np.nan for share in shares])
    low, high = np.array([share.interval for share in shares]).T
    return values, {"array": high - values, "arrayminus": values - low, "thickness": 1, "width": 3}


def roc_figure(roc: Roc, marker: str | None) -> Drawn:
    curves = [("Classifier", roc.score, {"color": ACCENT, "width": 2.5})]
    if roc.baseline:
        curves.append((f"{marker} alone", roc.baseline, {"color": MUTED, "width": 1.5, "dash": "5px,3px"}))
    traces = [
        {"x": curve.false_positive, "y": curve.true_positive, "mode": "lines", "line": line}
        | {"name": plain(f"{name} ({curve.auc.value:.2f})")}
        for name, curve, line in curves
    ]
    rows = [
        (name, *at)
        for name, curve, _ in curves
        for at in zip(curve.false_positive, curve.true_positive, strict=True)
    ]
    figure = new_figure(
        traces,
        height=HEIGHT,
        xaxis=_share_axis(f"1 − specificity, against {roc.against}"),
        yaxis=_share_axis("Sensitivity"),
        shapes=[_CHANCE],
        legend=LEGEND,
        showlegend=True,
    )
    return figure, pd.DataFrame(rows, columns=["curve", "false positive rate", "true positive rate"])


def calibration_figure(dossier: Dossier) -> Drawn:
    bands = dossier.calibration
    observed, whiskers = _shares([band.observed for band in bands])
    trace = {
        "x": [band.mean for band in bands],
        "y": observed,
        "error_y": whiskers,
        "mode": "markers",
        "marker": {"color": ACCENT, "size": 9},
        "text": [str(band.observed) for band in bands],
        "hovertemplate": "%{text}<extra></extra>",
    }
    figure = new_figure(
        [trace],
        height=HEIGHT,
        xaxis=titled(dossier.score_name, range=[-0.03, 1.03] if dossier.score_is_share else None),
        yaxis=_share_axis("Patients with the diagnosis"),
        shapes=[_CHANCE] if dossier.score_is_share else [],
    )
    rows = [(band.low, band.high, band.mean, band.observed.count, band.observed.total) for band in bands]
    return figure, pd.DataFrame(rows, columns=["from", "to", "mean score", "with the diagnosis", "patients"])


def _step_axis(series: Series) -> tuple[list[str], dict[str, Any]]:
    title = f"Tumour, mixed with {series.diluent}" if series.diluent else "Reads kept"
    return [f"{100 * step.share:g}%" for step in series.steps], titled(title, type="category")


def _steps(series: Series) -> pd.DataFrame:
    return pd.DataFrame([step.model_dump() for step in series.steps])


def fates_figure(series: Series) -> Drawn:
    """What became of many samples' calls. The copies are simulated, and the figure says so."""
    table, (ticks, axis) = _steps(series), _step_axis(series)
    traces = [
        {"type": "bar", "x": ticks, "y": table[fate], "name": name, "marker": {"color": colour}}
        for fate, (name, colour) in _FATES.items()
    ]
    room = titled("Samples", range=[0, 1.12 * series.steps[0].total])
    layout = {"barmode": "stack", "legend": LEGEND_BELOW, "height": 320}
    return new_figure(traces, simulated=True, xaxis=axis, yaxis=room, **layout), table


def _fate_dots(x: Sequence[Any], scores: pd.Series, fates: pd.Series, size: int) -> list[dict[str, Any]]:
    symbols = {"kept": "circle", "withheld": "circle-open", "changed": "x"}
    return [
        {
            "x": np.array(x)[fates == fate],
            "y": scores[fates == fate].astype(float),
            "mode": "markers",
            "name": _FATES[fate][0],
            "marker": {
                "color": MUTED if fate == "withheld" else _FATES[fate][1],
                "symbol": symbol,
                "size": size,
            },
            "hovertemplate": "%{x}: %{y:.2f}<extra></extra>",
        }
        for fate, symbol in symbols.items()
        if (fates == fate).any()
    ]


def _evidence_figure(
    traces: list[dict[str, Any]], axis: dict[str, Any], reference: Reference, call: str
) -> Figure:
    cutoff = reference.classifier.cutoffs[call]
    reached = np.concatenate([[cutoff], *(np.asarray(trace["y"], dtype=float) for trace in traces)])
    low, high = np.nanmin(reached), np.nanmax(reached)
    margin = max(0.2 * (high - low), 0.03)
    return new_figure(
        traces,
        simulated=True,
        height=280,
        xaxis=axis,
        yaxis=titled("Evidence for the call", range=[low - margin, high + margin]),
        shapes=[cutoff_line(cutoff, "y")],
        legend=LEGEND,
        showlegend=True,
    )


def survival_figure(series: Series, reference: Reference, call: str) -> Drawn:
    """One case's evidence at each step, against the cut-off."""
    table, (ticks, axis) = _steps(series), _step_axis(series)
    fates = np.select(
        [table["changed"] > 0, table["kept"] == series.steps[0].total], ["changed", "kept"], "withheld"
    )
    line = {"x": ticks, "y": table["score"].astype(float), "mode": "lines", "line": {"color": LINE}}
    traces = [
        line | {"showlegend": False, "hoverinfo": "skip"},
        *_fate_dots(ticks, table["score"], pd.Series(fates), 10),
    ]
    figure = _evidence_figure(traces, axis | {"range": [-0.5, len(ticks) - 0.5]}, reference, call)
    for position in np.flatnonzero(table["score"].isna()):
        figure.add_annotation(
            x=position,
            y=0.4,
            yref="paper",
            text="not assessable",
            textangle=-90,
            showarrow=False,
            font_color=MUTED,
        )
    return figure, table


def losses_figure(losses: Sequence[Loss], reference: Reference, call: str, shown: int = 12) -> Drawn:
    """The features whose loss costs the call most."""
    table = pd.DataFrame([loss.model_dump() for loss in losses]).astype({"score": float})
    table = table.assign(kept=table["call"] == call).sort_values(["kept", "score"], na_position="first")
    worst = table.head(shown).reset_index(drop=True)
    names = [plain(name.removeprefix("hsa-")) for name in worst["feature"]]
    fates = pd.Series(np.select([worst["kept"], worst["call"].isna()], ["kept", "withheld"], "changed"))
    axis = titled("Left out", type="category", categoryarray=names, range=[-0.5, len(names) - 0.5])
    return _evidence_figure(_fate_dots(names, worst["score"], fates, 10), axis, reference, call), table


def comparison_figure(comparison: Comparison, titles: Mapping[str, str]) -> Drawn:
    names = [titles[entry.method] for entry in comparison.entries]
    results = [totals(entry.record, get_question(comparison.question)) for entry in comparison.entries]
    measures = {
        "Calls that were right": ([result.right for result in results], Mark(ACCENT, "circle"), -0.14),
        "Patients who got a call": ([result.called for result in results], Mark(MUTED, "square-open"), 0.14),
    }
    traces, table = [], pd.DataFrame({"method": names})
    for name, (shares, mark, shift) in measures.items():
        values, whiskers = _shares(shares)
        table[name.lower()] = [str(share) for share in shares]
        marker = {"color": mark.colour, "symbol": mark.symbol, "size": 10}
        traces.append(
            {
                "x": values,
                "y": np.arange(len(names)) + shift,
                "error_x": whiskers,
                "marker": marker,
                "name": name,
            }
            | {"mode": "markers", "text": table[name.lower()], "hovertemplate": "%{text}<extra></extra>"}
        )
    lanes = {"tickvals": list(range(len(names))), "ticktext": names, "range": [len(names) - 0.5, -0.5]}
    layout: dict[str, Any] = {
        "height": 110 + 50 * len(names),
        "legend": LEGEND,
        "yaxis": lanes | {"showgrid": False},
    }
    return new_figure(
        traces, xaxis=_share_axis("Held-out patients, with exact 95% intervals"), **layout
    ), table


def held_out_figure(reference: Reference, label: str, simulated: bool) -> Drawn:
    """Every sample's held-out evidence for one class, a lane for each group."""
    cohort, model = reference.cohort, reference.classifier.model
    styles = marks([*model.classes, *(group.id for group in cohort.groups)])
    scores = cohort.evidence[:, model.classes.index(label)]
    names = np.array(cohort.samples or [""] * len(scores))
    traces = []
    for lane, group in enumerate(cohort.groups):
        rows, mark = cohort.membership == lane, styles[group.id]
        look = (
            {"color": mark.colour, "symbol": mark.symbol} if group.id in model.classes else {"color": MUTED}
        )
        traces.append(
            {
                "x": scores[rows],
                "y": lane + np.random.default_rng(lane).uniform(-0.25, 0.25, rows.sum()),
                "mode": "markers",
                "marker": look | {"size": 7, "opacity": 0.75},
                "text": [plain(name) for name in names[rows]],
                "hovertemplate": "%{text} %{x:.2f}<extra></extra>",
            }
        )
    lanes = [plain(f"{shortened(capitalised(group.label), 45)} ({group.size:,})") for group in cohort.groups]
    cutoffs = reference.classifier.cutoffs
    figure = new_figure(
        traces,
        simulated=simulated,
        height=110 + 32 * len(lanes),
        showlegend=False,
        xaxis=titled(f"Evidence for {get_question(reference.question).diagnosis(label).label}"),
        yaxis={"tickvals": list(range(len(lanes))), "ticktext": lanes, "range": [len(lanes) - 0.5, -0.9]},
        shapes=[cutoff_line(cutoffs[label])] if label in cutoffs else [],
    )
    groups = [cohort.groups[index].label for index in cohort.membership]
    return figure, pd.DataFrame({"sample": names, "group": groups, "evidence": scores})
