"""Schlieben's figure 4: an archive's scores, its two markers, and the heatmap of top predictors."""

import numpy as np
import pandas as pd

from sdx_core.explore.heatmap import cluster_heatmap
from sdx_core.figures.cohort_heatmaps import heatmap_figure
from sdx_core.figures.cohort_samples import Colouring, scatter_figure
from sdx_core.figures.strips import capitalised, class_marks
from sdx_core.figures.style import INK, OTHER, Mark, cutoff_line, new_figure, plain
from sdx_core.figures.validation import LEGEND_BELOW, Drawn, titled
from sdx_core.references.question import get_question
from sdx_core.references.reference import Reference
from sdx_core.training.archive import CANDIDATE, MARKER_ONLY, REST, Screen

BINS = 40


def _colouring(kinds: pd.Series, reference: Reference) -> Colouring:
    question, baseline = get_question(reference.question), reference.classifier.baseline
    styles = {
        REST: ("other samples", OTHER),
        MARKER_ONLY: (f"flagged by {baseline and baseline.marker} only", Mark("#cc79a7", "triangle-up")),
        CANDIDATE: ("candidates", Mark(INK, "diamond")),
    } | {
        label: (f"reference {question.diagnosis(label).label}", mark)
        for label, mark in class_marks(reference).items()
    }
    present = {kind: style for kind, style in styles.items() if (kinds == kind).any()}
    return Colouring("", kinds.map(lambda kind: styles[kind][0]), dict(present.values()))


def histogram_figure(screen: Screen, reference: Reference, *, simulated: bool) -> Drawn:
    """On a square-root scale, so that a few candidates show beside a thousand others."""
    table, model = screen.table.dropna(subset="score"), reference.classifier.model
    colours = _colouring(table["kind"], reference)
    edges = np.histogram_bin_edges(table["score"], BINS)
    counts = {
        name: np.histogram(table.loc[colours.labels == name, "score"], edges)[0] for name in colours.marks
    }
    traces, below = [], np.zeros(BINS)
    for name in reversed(counts):
        traces.append(
            {
                "type": "bar",
                "x": (edges[1:] + edges[:-1]) / 2,
                "y": np.sqrt(below + counts[name]) - np.sqrt(below),
                "name": plain(capitalised(name)),
                "marker": {"color": colours.marks[name].colour},
                "customdata": counts[name],
                "hovertemplate": "%{customdata} near %{x:.2f}<extra></extra>",
            }
        )
        below = below + counts[name]
    ticks = [tick for tick in (0, 1, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000) if tick <= below.max()]
    cutoff = reference.classifier.cutoffs.get(screen.label)
    label = get_question(reference.question).diagnosis(screen.label).label
    figure = new_figure(
        traces,
        simulated=simulated,
        height=400,
        barmode="stack",
        bargap=0.05,
        legend=LEGEND_BELOW,
        xaxis=titled(f"{model.score_name} for {label}"),
        yaxis=titled("Samples (square-root scale)", tickvals=np.sqrt(ticks), ticktext=ticks),
        shapes=[] if cutoff is None else [cutoff_line(cutoff)],
    )
    return figure, pd.DataFrame({"from": edges[:-1], "to": edges[1:], **counts})


def pair_figure(screen: Screen, pair: pd.DataFrame, reference: Reference, *, simulated: bool) -> Drawn:
    classifier, colours = reference.classifier, _colouring(screen.table["kind"], reference)
    points = pair.rename(columns=lambda name: f"{name} ({classifier.normaliser.scale})")
    figure = scatter_figure(points, colours, simulated=simulated, height=400).update_layout(
        legend=LEGEND_BELOW
    )
    for axis, name in zip("xy", pair.columns, strict=True):
        if classifier.baseline and classifier.baseline.marker == name:
            figure.add_shape(cutoff_line(classifier.baseline.threshold, axis))
    return figure, pair.assign(kind=colours.labels)


def predictors_figure(screen: Screen, reference: Reference, *, simulated: bool) -> Drawn:
    heatmap = cluster_heatmap(screen.predictors, list(screen.predictors.columns), distance="euclidean")
    return heatmap_figure(heatmap, [_colouring(screen.kinds, reference)], simulated=simulated), heatmap.values
