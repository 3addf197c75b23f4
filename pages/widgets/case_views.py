"""The plots under a result. Only the open one is computed."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from pages.widgets.figure import show_figure
from pages.widgets.session import Case, remembered
from pages.widgets.text import escape, plain_errors
from sdx_core.assessment.explain import case_levels, drivers, nearest_cases, score_zones
from sdx_core.errors import SdxError
from sdx_core.figures import case_data
from sdx_core.figures.case_plots import drivers_figure, heatmap_figure, scatter_figure
from sdx_core.figures.case_strips import marker_figure
from sdx_core.figures.own_levels import own_level_figure
from sdx_core.figures.strips import class_marks, marker_strip
from sdx_core.references.question import get_question
from sdx_core.references.reference import Reference

MARKERS_ACROSS = 4
_POINTS = ["sample", "group", "x", "y"]


def show_gene(case: Case, typed: str) -> None:
    """Against the reference's groups if it holds the gene, or else among the case's own genes."""
    why = "This case has no score"
    if case.reference and case.assessment.score is not None:
        why = "The reference has no levels of it"
        with suppress(SdxError):
            name = case_data.find_marker(case.reference, typed)
            strip = marker_strip(case.reference, Plots.of(case, case.reference).levels, name)
            figure = marker_figure([strip], simulated=case.assessment.simulated)
            show_figure(figure, strip.table(), name, key="any-marker")
            return
    with plain_errors():
        show_figure(*own_level_figure(case.profile.select([case.sample]), typed), "Level within the case")
        st.warning(f"{why}, so this compares it with no other tumour and is not evidence for a diagnosis.")


@dataclass(frozen=True)
class Plots:
    """The views of a case that has a score."""

    case: Case
    reference: Reference
    levels: pd.Series
    pushes: pd.Series

    @classmethod
    def of(cls, case: Case, reference: Reference) -> "Plots":
        def compute() -> "Plots":
            levels = case_levels(reference, case.profile, case.sample)
            return cls(case, reference, levels, drivers(reference, case.assessment, levels))

        return remembered("plots", case, compute)

    @property
    def simulated(self) -> bool:
        return self.case.assessment.simulated

    def views(self) -> dict[str, Callable[[], None]]:
        cohort, baseline = self.reference.cohort, self.reference.classifier.baseline
        views = {"Markers": self.markers}
        if case_data.marker_pair(self.reference, self.pushes):
            views["Marker pair"] = self.pair
        if cohort.levels is not None and baseline:
            views[f"Score against {escape(baseline.marker)}"] = self.score_against_marker
        views["Heatmap"] = self.heatmap
        if cohort.map:
            views["PCA"] = self.pca
        return views | {"Drivers": self.drivers}

    def markers(self) -> None:
        kind = self.reference.classifier.feature_kind.label
        typed = st.text_input(f"Plot other {kind}", key="any-gene", width=320, placeholder="Name")
        with st.container():
            if typed.strip():
                show_gene(self.case, typed.strip())
        names = case_data.plotted_markers(self.reference, self.pushes)
        if strips := [marker_strip(self.reference, self.levels, name) for name in names]:
            figure = marker_figure(strips, simulated=self.simulated, columns=MARKERS_ACROSS)
            show_figure(figure, pd.concat([strip.table() for strip in strips]), "Markers")
        cohort = (
            "Each point is one reference sample."
            if self.reference.cohort.levels is not None
            else "Points are group medians, boxes the middle half and whiskers the 5th to 95th percentile. "
            "A very small group has only its median."
        )
        st.caption(f"{cohort} Numbers count each group. Shading is where the single marker is positive.")

    def _threshold(self, marker: str) -> list[float]:
        baseline = self.reference.classifier.baseline
        return [baseline.threshold] if baseline and baseline.marker == marker else []

    def _show_points(self, points: pd.DataFrame, titles: tuple[str, str], name: str, **extras: Any) -> None:
        if not (points["member"] < 0).any():
            st.info("The case is not on this plot: its file lacks the markers needed to place it.")
        figure = scatter_figure(self.reference, points, titles, simulated=self.simulated, **extras)
        show_figure(figure, points[_POINTS].rename(columns={"x": titles[0], "y": titles[1]}), name)

    def pair(self) -> None:
        pair = case_data.marker_pair(self.reference, self.pushes)
        assert pair
        scale, contours = self.reference.classifier.normaliser.scale, case_data.pair_contours(self.reference)
        self._show_points(
            case_data.pair_points(self.reference, self.levels, pair),
            (f"{pair[0]} · {scale}", f"{pair[1]} · {scale}"),
            f"{pair[0]} against {pair[1]}",
            contours=contours,
            x_cutoffs=self._threshold(pair[0]),
        )
        if contours:
            st.caption(
                f"Points are group means. Each contour would hold {case_data.CONTOUR_SHARE:.0%} of its group "
                "if levels were normally distributed. Click a name in the legend to hide it."
            )

    def score_against_marker(self) -> None:
        assessment, classifier = self.case.assessment, self.reference.classifier
        points = case_data.score_points(self.reference, assessment.score, assessment.baseline.value)
        assert points is not None
        marker = assessment.baseline.marker
        first = get_question(assessment.question).diagnosis(classifier.model.classes[0]).label
        self._show_points(
            points,
            (f"{marker} · {classifier.normaliser.scale}", f"{classifier.model.score_name} for {first}"),
            f"Score against {marker}",
            x_cutoffs=self._threshold(marker),
            y_cutoffs=[zone.low for zone in score_zones(self.reference) if math.isfinite(zone.low)],
        )
        st.caption(
            f"Dashed lines are the cut-offs. Samples past one and short of the other are those on which the "
            f"classifier and {escape(marker)} alone disagree."
        )

    def heatmap(self) -> None:
        table = case_data.heatmap_levels(self.reference, self.levels, self.pushes)
        flat = table.set_axis([": ".join(dict.fromkeys(head)) for head in table.columns], axis=1)
        show_figure(heatmap_figure(table, simulated=self.simulated), flat, "Heatmap")
        columns = (
            "every reference sample" if self.reference.cohort.levels is not None else "each group's median"
        )
        st.caption(f"Markers and the model's features, in the case and in {columns}. Grey was not measured.")

    def pca(self) -> None:
        pca = self.reference.cohort.map
        assert pca
        second = 1
        if len(pca.variance) > 2:
            second = st.segmented_control(
                "Vertical axis", range(1, len(pca.variance)), default=1, required=True, format_func=_component
            )
        points = case_data.map_points(self.reference, self.levels, (0, second))
        assert points is not None
        x, y = (f"{_component(axis)} ({pca.variance[axis]:.0%} of variance)" for axis in (0, second))
        self._show_points(points, (x, y), "PCA")
        nearest = nearest_cases(self.reference, self.levels)["group"].value_counts()
        if len(nearest):
            groups = "; ".join(f"{count} {group}" for group, count in nearest.items())
            st.caption(
                f"Fitted on {len(pca.features)} {self.reference.classifier.feature_kind.label} without the "
                f"case. Its nearest samples on {len(pca.variance)} components: {escape(groups)}. "
                "Tissue and laboratory also move a sample on this map, so nearness is not a diagnosis."
            )

    def drivers(self) -> None:
        called = str(self.pushes.name)
        label = get_question(self.reference.question).diagnosis(called).label
        colour = class_marks(self.reference)[called].colour
        table = case_data.driver_table(self.reference, self.levels, self.pushes)
        show_figure(drivers_figure(table, label, colour, simulated=self.simulated), table, "Drivers")
        st.caption(
            "Each bar is how far one marker moves this case's score for "
            f"{escape(label)}. High and low are against the level midway between the diagnoses."
        )


def _component(axis: int) -> str:
    return f"PC{axis + 1}"
