"""What the views share: the open cohort, the user's selection and added columns, and finished work."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar
from uuid import uuid4

import pandas as pd
import streamlit as st

from pages.widgets.session import current_case, kept, remembered
from pages.widgets.text import escape
from sdx_core.errors import SdxError
from sdx_core.explore.case import Visitor, visit
from sdx_core.explore.dataset import Dataset, group_columns
from sdx_core.explore.progress import Progress
from sdx_core.explore.selection import by_variance
from sdx_core.figures.cohort_samples import Colouring, colouring
from sdx_core.figures.strips import group_marks

T = TypeVar("T")
SELECTION = "selection"


@dataclass(eq=False)
class Workspace:
    """Lasts as long as its cohort is open."""

    dataset: Dataset
    added: dict[str, pd.Series] = field(default_factory=dict)  # columns: clusters, calls
    selected: tuple[str, ...] = ()
    focus: tuple[str, ...] = ()  # the only samples analysed; none for all
    gene_lists: dict[str, Sequence[str]] = field(default_factory=dict)  # found by one view, for the others
    _work: dict[str, dict[Hashable, Any]] = field(default_factory=dict)
    _id: str = field(default_factory=lambda: uuid4().hex[:8])

    @property
    def simulated(self) -> bool:
        return self.dataset.simulated or self.visitor.simulated

    @property
    def has_levels(self) -> bool:
        return not self.dataset.levels.columns.empty

    @property
    def levels(self) -> pd.DataFrame:
        whole = self.dataset.levels
        return self.once("levels", (), lambda: whole.loc[list(self.focus)], keep=1) if self.focus else whole

    @property
    def ranked(self) -> pd.Index:
        return (
            self.once("ranked", (), lambda: by_variance(self.levels)) if self.focus else self.dataset.ranked
        )

    @property
    def whole_sheet(self) -> pd.DataFrame:
        sheet = self.dataset.sheet.assign(**self.added)
        if self.selected:
            sheet[SELECTION] = [
                "selected" if chosen else "the rest" for chosen in sheet.index.isin(self.selected)
            ]
        return sheet

    @property
    def sheet(self) -> pd.DataFrame:
        return self.whole_sheet.loc[self.levels.index]

    @property
    def visitor(self) -> Visitor:
        if (case := current_case()) is None:
            return Visitor()
        key = (self._id, case.profile, case.sample)  # not the file's hash, which all its sheets share
        return remembered("visitor", key, lambda: visit(self.dataset, case.profile, case.sample))

    def once(self, name: str, settings: Hashable, compute: Callable[[], T], *, keep: int = 4) -> T:
        """`compute()`, kept for the last few settings and sets of samples."""
        return kept(self._work.setdefault(name, {}), (self.focus, settings), compute, keep)

    def is_done(self, name: str, settings: Hashable) -> bool:
        return (self.focus, settings) in self._work.get(name, {})

    def long(self, name: str, settings: Hashable, label: str, compute: Callable[[Progress], T]) -> T:
        """As `once`, with a progress bar."""

        def watched() -> T:
            with progress_bar(label) as progress:
                return compute(progress)

        return self.once(name, settings, watched)

    def widget(self, name: str) -> dict[str, Any]:
        """Options for a widget that keeps its value while this cohort is open, whatever the view."""
        return {"key": f"cohort-{self._id}-{name}", "persist_state": "session"}

    def colouring(self, column: str | None) -> Colouring:
        sheet, reference = self.whole_sheet, self.dataset.reference
        if reference is None or column != "diagnosis":
            return colouring(sheet, column, self.dataset.class_ids)
        labels = [group.label for group in reference.cohort.groups]  # marked as on the Case page
        return Colouring(column, sheet[column], dict(zip(labels, group_marks(reference), strict=True)))

    def choose_groups(self, label: str, name: str, **options: Any) -> str | None:
        """A column that sorts the samples into groups."""
        return st.selectbox(label, group_columns(self.sheet), **self.widget(name), **options)

    def choose_colour(self) -> Colouring:
        sheet = self.whole_sheet
        columns = list(dict.fromkeys([*group_columns(sheet), *sheet.columns]))
        return self.colouring(st.selectbox("Colour by", columns, **self.widget("colour")))

    def choose_contrast(self) -> tuple[pd.Series, str, str]:
        """Each sample's label, and the two labels to compare."""
        column = self.choose_groups("Groups", "contrast")
        if column is None:
            raise SdxError(
                "No column sorts these samples into groups. Add a sample sheet, or select samples on a map."
            )
        labels = self.sheet[column]
        groups = [group for group in self.colouring(column).marks if (labels == group).any()]
        first = st.selectbox("Compare", groups, **self.widget(f"first-{column}"))
        others, rest = [group for group in groups if group != first], "all other groups"
        base = st.selectbox(
            "With", [*others, rest] if len(others) > 1 else others, **self.widget(f"base-{column}")
        )
        if base == rest:
            labels = labels.where((labels == first) | labels.isna(), rest)
        return labels, first, base

    def selecting(self, name: str) -> dict[str, Any]:
        """Options for `show_figure` with which a lasso or box sets the selection."""
        # A new key after each change, so that a cleared selection does not linger in the chart.
        key = f"{name}-{self._id}-{hash((self.selected, self.focus)) % 10**8}"

        def take() -> None:
            if samples := picked(st.session_state[f"chart-{key}"]):
                self.selected = tuple(sample for sample in self.levels.index if sample in samples)

        return {"key": key, "on_select": take, "selection_mode": ("box", "lasso")}

    def show_case_note(self, placing: bool) -> None:
        """Says why the case is missing from a plot, or how far to trust where it is."""
        visitor = self.visitor
        if visitor.unplaced and (placing or visitor.levels is None):
            note = f"**The case is not placed.** {escape(visitor.unplaced)}"
        elif visitor.caveat:
            note = f"**The case's levels are approximate.** {escape(visitor.caveat)}"
        elif visitor.unplaced:
            note = f"**The case is unlike this cohort.** {escape(visitor.unplaced)}"
        else:
            return
        st.warning(note, icon=":material/warning:")


def picked(event: Any) -> set[str]:
    """The names of a chart's selected points."""
    return {point["customdata"][0] for point in event["selection"]["points"] if point.get("customdata")}


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    slot, shown = st.empty(), -1

    def update(share: float) -> None:
        nonlocal shown
        if int(share * 50) > shown:
            shown = int(share * 50)
            slot.progress(share, label)

    update(0)
    try:
        yield update
    finally:
        slot.empty()
