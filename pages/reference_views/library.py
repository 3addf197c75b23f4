"""The references at hand: their track records, the default, import, export and deletion."""

from html import escape as html

import streamlit as st

from pages.reference_views import parts
from pages.widgets.evidence import show_separations, show_tallies
from pages.widgets.figure import show_figure
from pages.widgets.text import escape, plain_errors
from pages.widgets.upload import drop_zone
from sdx_core.errors import SdxError
from sdx_core.figures.method_views import method_views
from sdx_core.figures.validation import held_out_figure
from sdx_core.readers import Upload
from sdx_core.references import library
from sdx_core.references.bundle import from_bytes, to_bytes
from sdx_core.references.question import Question
from sdx_core.references.reference import Reference, ReferenceKind
from sdx_core.report.dossier_tables import accuracy, confusion, headline, named
from sdx_core.report.reference_tables import earned
from sdx_core.store.log import note
from sdx_core.training.build import without_samples
from sdx_core.training.performance import class_performance, totals
from sdx_core.wording import plural, slug

NEWS = "references-news"


def record_action(action: str, reference: Reference) -> None:
    note(
        st.session_state["user"],
        action,
        "",
        detail=f"{reference.name} ({reference.question}, {reference.sha256})",
    )


def open_reference(reference: Reference, news: str) -> None:
    """Shows it in the library at the next run."""
    st.session_state[NEWS] = (reference.question, reference.sha256, news)


def _import(upload: Upload) -> None:
    reference = from_bytes(upload.data, upload.name)
    if reference.kind == ReferenceKind.BUILT_IN:
        raise SdxError(f"{upload.name} is a built-in reference. Those come with SDx, and are not imported.")
    stored = library.add_local(reference)
    record_action("imported a reference", stored)
    open_reference(stored, "Imported. Validate it on your own cases before you make it the default.")


def show_import() -> None:
    help_text = "An .sdxref file from another laboratory, or from sdx build."
    for upload in drop_zone("reference", "Import a reference", help_text, many=False):
        with plain_errors():
            _import(upload)
            st.rerun()


def _toggle_default(reference: Reference, was_default: bool) -> None:
    """As the button said, whatever someone else has done since it was drawn."""
    (library.clear_default if was_default else library.set_default)(reference)
    record_action("cleared the default reference" if was_default else "set the default reference", reference)


def _delete(reference: Reference) -> None:
    library.remove_local(reference.sha256)
    record_action("deleted a reference", reference)


def _downloads(reference: Reference) -> None:
    stem = slug(f"{reference.question} {reference.name}")[:80]
    st.download_button(
        "Without per-sample values",
        lambda: to_bytes(without_samples(reference)),
        f"{stem}.sdxref",
        on_click="ignore",
        type="primary",
        width="stretch",
    )
    kept = "It keeps unnamed scores, map positions and fingerprints"
    if reference.classifier.model.kind == "svm":
        kept += ", and the support vectors, which are unnamed levels of the panel's markers"
    st.caption(f"Scores alike, with no sample's name or expression profile. {kept}.")
    if reference.cohort.samples:
        st.download_button(
            "With per-sample values",
            lambda: to_bytes(reference),
            f"{stem}-full.sdxref",
            on_click="ignore",
            width="stretch",
        )
        st.caption("Holds sample and patient names and every sample's levels. Treat it as patient data.")


def _actions(reference: Reference, is_stored: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if is_stored and reference.kind == ReferenceKind.LOCAL:
            is_default = library.is_default(reference)
            st.button(
                "Stop using it by default" if is_default else "Make it the default",
                type="secondary" if is_default else "primary",
                help=f"For this question on {reference.classifier.assays[0].label}, and for every user.",
                on_click=_toggle_default,
                args=(reference, is_default),
            )
        st.button(
            "Validate on an archive", on_click=st.session_state.update, args=({parts.VIEW: parts.VALIDATE},)
        )
        if is_stored:
            with st.popover("Export", icon=":material/download:"):
                _downloads(reference)
            with st.popover("Delete", icon=":material/delete:", key=f"delete-{reference.sha256}"):
                st.write("This cannot be undone. Saved cases keep their own copy of it.")
                st.button("Delete this reference", type="primary", on_click=_delete, args=(reference,))


def _heading(reference: Reference) -> None:
    simulated = reference.kind == ReferenceKind.SIMULATED
    tags = f'<span class="sdx-tag{" sdx-simulated" * simulated}">{reference.kind.capitalize()}</span>'
    tags += '<span class="sdx-tag">Default</span>' * library.is_default(reference)
    assays = ", ".join(assay.label for assay in reference.classifier.assays)
    size = plural(len(reference.cohort.membership), "sample")
    facts = f"{size} · {assays}<br>Locked as {reference.sha256[:16]}"
    st.html(f'<div class="sdx-heading"><h1>{html(reference.name)}</h1>{tags}<p>{facts}</p></div>')


def _track_record(reference: Reference, question: Question) -> None:
    record, classes = reference.record, reference.classifier.model.classes
    if not record.tallies:
        st.info("A simulated reference has no track record, and never scores a patient.")
    elif reference.kind == ReferenceKind.BUILT_IN:
        # Its studies differ too much for a pooled figure.
        parts.section("Track record", " ".join([record.method, *reference.caveats]))
        show_tallies(reference)
    else:
        parts.section("Track record", f"{record.method}. {' '.join(reference.caveats)}")
        parts.show_headline(headline(totals(record, question)))
        parts.show_table(earned(reference, question))
        parts.show_table(confusion(record, question, classes))
        parts.show_table(accuracy(class_performance(record, question, classes), question))
    if record.separations:
        parts.section(
            "Against the baseline", "Area under the ROC curve, for the first diagnosis against its rivals."
        )
        show_separations(reference)


def _held_out(reference: Reference, question: Question) -> None:
    classes = reference.classifier.model.classes
    parts.section(
        "Held-out scores",
        "Each sample by a model that never saw its patient. The dashed line is the cut-off.",
    )
    label = classes[0]
    if len(classes) > 2:
        label = st.selectbox(
            "Diagnosis", classes, format_func=lambda label: named(question, label), width=420
        )
    show_figure(
        *held_out_figure(reference, label, reference.kind == ReferenceKind.SIMULATED), "Held-out scores"
    )


def _method(reference: Reference, question: Question) -> None:
    panel = st.expander("How the method went", key="references-method", on_change="rerun")
    if not panel.open:
        return
    with panel:
        st.write(escape(reference.description))
        if reference.diagnostics is None:
            return
        for view in method_views(reference.diagnostics, question):
            parts.section(view.title, view.caption)
            if view.figure is not None:
                show_figure(view.figure, view.table, view.title)
            elif view.code:
                st.code(view.code, language=None, wrap_lines=True)
            elif view.table is not None:
                st.dataframe(view.table, hide_index=True)


def show(question: Question) -> None:
    reference = parts.choose_reference(question, "library-reference")
    if reference is None:
        st.info("This question has no reference yet. Build one from your laboratory's cases, or import one.")
        return
    _heading(reference)
    _actions(reference, any(own.sha256 == reference.sha256 for own in library.local_references(question.id)))
    parts.show_cautions(reference.cautions)
    with plain_errors():
        _track_record(reference, question)
        if reference.kind != ReferenceKind.BUILT_IN:
            _held_out(reference, question)
        _method(reference, question)
