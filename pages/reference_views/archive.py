"""A locked reference over an archive: a screen without labels, a dossier with them."""

import pandas as pd
import streamlit as st

from pages.reference_views import parts
from pages.widgets.figure import show_figure
from pages.widgets.session import remembered
from pages.widgets.table import offer_table
from pages.widgets.text import escape, plain_errors
from pages.widgets.upload import expression_upload, label_upload
from sdx_core.figures import validation as figures
from sdx_core.figures import validation_screen as screen_figures
from sdx_core.profile import Profile
from sdx_core.references.library import describe_reference
from sdx_core.references.question import Question
from sdx_core.references.reference import Reference, ReferenceKind
from sdx_core.report.dossier import dossier_pdf
from sdx_core.report.dossier_tables import Table, changes_table, dossier_tables, headline, named
from sdx_core.report.reference_tables import screen_tables
from sdx_core.simulate.cohorts import ROUTINE, simulated_cohort
from sdx_core.training.archive import changed_calls, screen_archive
from sdx_core.training.labels import apply_mapping
from sdx_core.training.performance import class_performance
from sdx_core.training.validation import Dossier, validate


def _routine_cases() -> Profile:
    profile, sheet = simulated_cohort("round-cell")
    return profile.select(sheet.index[sheet["study"] == ROUTINE])


def _inputs(reference: Reference) -> tuple[Profile | None, pd.DataFrame | None]:
    left, right = st.columns(2, gap="large")
    with left:
        readings = expression_upload(
            "archive", "The archive: a matrix, or one file a sample", merge=True
        ).readings
        profile = readings[0].profile if readings else None
        offered = (
            profile is None
            and reference.kind == ReferenceKind.SIMULATED
            and reference.question == "round-cell"
        )
        if offered and st.toggle("Screen 1,335 simulated routine cases, shaped like Schlieben's"):
            return remembered("routine-cases", None, _routine_cases), None
    with right:
        labels = label_upload("archive-labels", profile.samples if profile else [], "Label sheet (optional)")
    return profile, labels


def _screen(reference: Reference, profile: Profile, question: Question) -> None:
    classes, simulated = reference.classifier.model.classes, profile.simulated
    label = st.selectbox("Look for", classes, format_func=lambda label: named(question, label), width=420)
    with st.spinner("Scoring the archive"):
        screen = remembered(
            "screen", (reference.sha256, profile, label), lambda: screen_archive(reference, profile, label)
        )
    counts, candidates, marker_only = screen_tables(screen, reference)
    parts.show_headline((f"{name}{' (simulated)' * simulated}", value) for name, value in counts)
    left, right = st.columns(2, gap="large")
    with left:
        parts.section("Scores", "The dashed line is the cut-off. A high score alone makes no candidate.")
        show_figure(
            *screen_figures.histogram_figure(screen, reference, simulated=simulated), "Archive scores"
        )
    if screen.pair is not None:
        with right:
            parts.section(
                " against ".join(screen.pair.columns), "A dashed line is the single marker's threshold."
            )
            show_figure(
                *screen_figures.pair_figure(screen, screen.pair, reference, simulated=simulated),
                "Archive markers",
            )
    parts.show_table(candidates)
    if marker_only.rows:
        parts.show_table(marker_only)
    offer_table(screen.table, "screen", simulated, "Every sample's result")
    if min(screen.predictors.shape) > 2:
        parts.section(
            "Top predictors", "Mean-centred levels. A true candidate clusters with the reference's own cases."
        )
        show_figure(
            *screen_figures.predictors_figure(screen, reference, simulated=simulated), "Archive heatmap"
        )


def _with_prevalence(dossier: Dossier, question: Question) -> Dossier:
    shares = {}
    with st.expander("Your laboratory's prevalence, for the predictive values"):
        st.caption("Of the cases that you put to this question, the percentage with each diagnosis.")
        columns = st.columns(3)
        for index, item in enumerate(dossier.performance):
            given = columns[index % 3].number_input(
                f"{escape(named(question, item.label))} (%)",
                0.001,
                99.999,
                None,
                1.0,
                "%g",
                key=f"prevalence-{question.id}-{item.label}",
                placeholder=f"{100 * item.prevalence:.0f}, as in the archive",
            )
            if given:
                shares[item.label] = given / 100
    return dossier.model_copy(
        update={"performance": class_performance(dossier.record, question, dossier.classes, shares)}
    )


def _section_figures(name: str, dossier: Dossier, question: Question) -> list[tuple[str, figures.Drawn]]:
    if name == "roc":
        return [
            (f"ROC against {roc.against}", figures.roc_figure(roc, dossier.baseline)) for roc in dossier.roc
        ]
    if name == "calibration" and dossier.calibration:
        return [("Calibration", figures.calibration_figure(dossier))]
    if name == "limits" and dossier.detection_limits:
        limits = {limit.label: limit for limit in dossier.detection_limits}
        label = st.selectbox("Call", limits, format_func=lambda label: named(question, label), width=420)
        return [
            (f"Limit of detection {n}", figures.fates_figure(series))
            for n, series in enumerate(limits[label].series, 1)
        ]
    return []


def _show_section(name: str, table: Table, dossier: Dossier, question: Question) -> None:
    parts.section(table.title, table.note)
    drawn = _section_figures(name, dossier, question)
    cells = st.columns(max(len(drawn), 2), gap="large") if drawn else []
    for cell, (title, (figure, data)) in zip(cells, drawn, strict=False):
        with cell:
            show_figure(figure, data, title)
    with cells[1] if len(drawn) == 1 else st.container():
        parts.show_rows(table)


def _dossier(
    reference: Reference,
    profile: Profile,
    labels: pd.DataFrame,
    question: Question,
    earlier: Reference | None,
) -> None:
    with st.expander("What each label is", expanded=True):
        mapping = parts.map_labels(labels, question, "archive", reference.classifier.model.classes)
    sheet = apply_mapping(labels, mapping)
    key = (reference.sha256, profile, sheet.to_csv(), earlier and earlier.sha256)
    with st.spinner("Scoring the archive, and altered copies of it"):
        measured = remembered(
            "dossier", key, lambda: validate(reference, profile, sheet, mapping, earlier=earlier)
        )
    dossier = _with_prevalence(measured, question)
    with st.container(horizontal=True):
        st.download_button(
            "Dossier as PDF",
            lambda: dossier_pdf(dossier),
            "validation.pdf",
            "application/pdf",
            type="primary",
            icon=":material/picture_as_pdf:",
            on_click="ignore",
        )
        st.download_button(
            "JSON",
            lambda: dossier.model_dump_json(indent=1),
            "validation.json",
            icon=":material/download:",
            on_click="ignore",
        )
        results = pd.DataFrame(map(dict, dossier.cases))
        offer_table(results, "validation", label="Every sample's result", type="secondary")
    parts.show_cautions(dossier.cautions)
    parts.show_headline(headline(dossier.totals))
    for name, table in dossier_tables(dossier).items():
        if name != "labels":
            _show_section(name, table, dossier, question)


def show(question: Question) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        reference = parts.choose_reference(question, "archive-reference")
    if reference is None:
        st.info("This question has no reference to validate yet. Build one, or import one.")
        return
    others = {
        key: other for key, other in parts.references_for(question.id).items() if key != reference.sha256
    }
    chosen = right.selectbox(
        "Show the calls that change from",
        others,
        None,
        lambda sha256: describe_reference(others[sha256]),
        placeholder="No other reference",
    )
    earlier = others[chosen] if chosen else None
    profile, labels = _inputs(reference)
    if profile is None:
        st.caption(
            "Without labels, the archive is screened for candidates, as Schlieben did. With them you get a "
            "dossier: accuracy, the single marker beside it, discordant cases and the limit of detection."
        )
    elif labels is not None:
        _dossier(reference, profile, labels, question, earlier)
    else:
        if earlier:
            with plain_errors():
                key = (earlier.sha256, reference.sha256, profile)
                changes = remembered("changes", key, lambda: changed_calls(earlier, reference, profile))
                table = changes_table(changes, question)
                parts.show_table(table)
                rows = pd.DataFrame(table.rows, columns=table.header)
                offer_table(rows, "changes", profile.simulated, "Calls that change")
        _screen(reference, profile, question)
