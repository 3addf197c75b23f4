"""From a run's files to saved cases. A sample that is not chosen is not kept."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

import streamlit as st

from pages.board_views import place
from pages.widgets.text import escape, plain_errors
from pages.widgets.upload import Reading, Uploaded, expression_upload, forget_upload
from sdx_core.errors import SdxError
from sdx_core.references.question import get_question, questions
from sdx_core.report.case import Case, score_case
from sdx_core.report.details import LABELS, MAX_LINE, Details
from sdx_core.report.example_board import EXAMPLE_TITLE, example_cases
from sdx_core.store import boards, cases
from sdx_core.store.boards import Board
from sdx_core.wording import plural, some

MAX_AT_ONCE = 48


@dataclass(frozen=True)
class Row:
    reading: Reading
    sample: str
    question: str | None
    details: dict[str, object]
    fusion_file: str | None


def show_intake(board: Board, user: str) -> None:
    key = f"intake-{st.session_state.get('intakes', 0)}"
    uploaded = expression_upload(key, "A run's expression files, and any fusion calls")
    samples = _samples(uploaded)
    if not samples:
        if not board.cases:
            show_examples_button(user, board)
        return
    alone = [label for label, (reading, _) in samples.items() if len(reading.profile.samples) == 1]
    chosen = st.multiselect(
        "Samples to add",
        samples,
        alone[:MAX_AT_ONCE],
        max_selections=MAX_AT_ONCE,
        placeholder="Choose the board's samples",
        help="Only these samples' values are kept. The files themselves are not.",
    )
    if not chosen:
        return
    usual = _ask_question("Question for all", f"{key}-question", None)
    with st.form(f"{key}-form", border=False, enter_to_submit=False):
        rows = [_ask_row(label, *samples[label], usual, list(uploaded.fusions), key) for label in chosen]
        label = f"Save {plural(len(rows), 'case')} to the board"
        with plain_errors():
            if st.form_submit_button(label, type="primary"):
                cases.add_cases(board.id, _drafts(board, rows, uploaded), user)
                forget_upload(key)
                _show_worklist()


def show_examples_button(user: str, board: Board | None = None) -> None:
    if st.button("Try it with six simulated cases", type="tertiary", icon=":material/science:"):
        drafts = example_cases()
        board = board or boards.create_board(EXAMPLE_TITLE, date.today(), user)
        cases.add_cases(board.id, drafts, user)
        place.go(board.id)
        _show_worklist()


def _show_worklist() -> None:
    st.session_state["intakes"] = st.session_state.get("intakes", 0) + 1
    st.rerun()


def _samples(uploaded: Uploaded) -> dict[str, tuple[Reading, str]]:
    """By a label that tells apart samples of the same name in different files."""
    pairs = [(reading, sample) for reading in uploaded.readings for sample in reading.profile.samples]
    uses = Counter(sample for _, sample in pairs)
    return {
        sample
        if uses[sample] == 1
        else f"{sample} in {reading.profile.source} ({reading.profile.sha256[:6]})": (
            reading,
            sample,
        )
        for reading, sample in pairs
    }


def _ask_question(label: str, key: str, usual: str | None) -> str | None:
    return st.selectbox(
        label,
        questions(),
        None,
        lambda id_: get_question(id_).title,
        key,
        placeholder=get_question(usual).title if usual else "Choose a question",
    )


def _ask_row(
    label: str, reading: Reading, sample: str, usual: str | None, fusion_files: list[str], key: str
) -> Row:
    key = f"{key}-{reading.profile.sha256}-{sample}"

    def line(name: str) -> object:
        return st.text_input(LABELS[name], key=f"{key}-{name}", max_chars=MAX_LINE, autocomplete="off")

    def number(name: str, most: int) -> object:
        return st.number_input(LABELS[name], 0, most, None, key=f"{key}-{name}")

    details, fusion_file = {}, None
    with st.container(border=True, gap="xsmall"):
        st.write(f"**{escape(label)}** · {reading.profile.assay.label}")
        first, second = st.columns([5, 3, 2]), st.columns([2, 3, 3, 2])
        with first[0]:
            question = _ask_question("Question", f"{key}-question", usual) or usual
        with first[1]:
            details["accession"] = line("accession")
        with first[2]:
            details["age"] = number("age", 120)
        with second[0]:
            details["site"] = line("site")
        with second[1]:
            details["differential"] = line("differential")
        with second[2]:
            # Never matched by name: one patient's fusion on another's report is the worse fault.
            fusion_file = st.selectbox(
                "Fusion calls",
                fusion_files,
                None,
                key=f"{key}-fusions",
                placeholder="None",
                disabled=not fusion_files,
            )
        with second[3]:
            details["tumour_content"] = number("tumour_content", 100)
    return Row(reading, sample, question, details, fusion_file)


def _drafts(board: Board, rows: list[Row], uploaded: Uploaded) -> list[Case]:
    if unasked := [row.sample for row in rows if row.question is None]:
        raise SdxError(f"Nothing was saved. Choose a question for {some(unasked)}.")
    drafts = []
    for row in rows:
        assert row.question
        fusions = uploaded.fusions[row.fusion_file] if row.fusion_file else None
        pairs = None if fusions is None else [(fusion.first, fusion.second) for fusion in fusions]
        details = Details().changed(**row.details).with_fusions(pairs)
        options = row.reading.options.to_json()
        drafts.append(score_case(row.reading.profile, row.sample, row.question, None, details, options))
    if repeated := [
        draft.record.assessment.sample for draft in drafts if board.holds(draft.record.assessment)
    ]:
        raise SdxError(f"Nothing was saved. The board already has this result for {some(repeated)}.")
    return drafts
