"""What one browser tab remembers. Nothing here is shared between users or written to disk."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from sdx_core.assessment.result import Assessment
from sdx_core.profile import Profile
from sdx_core.references.reference import Reference

if TYPE_CHECKING:
    from sdx_core.readers import Fusion, ReadOptions, Upload

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Case:
    """The case that is open on the Case page."""

    profile: Profile  # the whole file
    assessment: Assessment
    reference: Reference | None  # None where the question has only a published panel
    uploads: "tuple[Upload, ...]" = ()  # none for an example
    options: "ReadOptions | None" = None
    fusions: "tuple[Fusion, ...] | None" = None  # None if no fusion calls are attached

    @property
    def sample(self) -> str:
        return self.assessment.sample


def current_case() -> Case | None:
    return st.session_state.get("current_case")


def set_current_case(case: Case | None) -> None:
    st.session_state["current_case"] = case


def remembered(name: str, key: Hashable, compute: Callable[[], T], *, keep: int = 1) -> T:
    """`compute()`, kept under `name` for the last `keep` keys. Unlike `st.cache_data`, it copies nothing."""
    return kept(st.session_state.setdefault(f"remembered-{name}", {}), key, compute, keep)


def kept(cache: dict[Hashable, Any], key: Hashable, compute: Callable[[], T], keep: int) -> T:
    cache[key] = cache.pop(key) if key in cache else compute()
    while len(cache) > keep:
        del cache[next(iter(cache))]
    return cache[key]
