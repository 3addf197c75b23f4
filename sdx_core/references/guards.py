"""Checks that stand between a score and a call."""

from abc import abstractmethod
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from sdx_core.frozen import Frozen


class Effect(StrEnum):
    """In rising order of force."""

    NOTE = "note"  # said beside the result
    LEAN = "lean"  # a call stops at `leans`
    WITHHOLD = "withhold"  # the outcome is `indeterminate`
    UNLIKE = "unlike"  # `unlike-reference`
    REFUSE = "refuse"  # `not-assessable`


class Finding(NamedTuple):
    effect: Effect
    text: str
    markers: str = ""  # those that it rests on


def levels_of(levels: pd.DataFrame, features: Sequence[str]) -> np.ndarray:
    """Samples by `features`, with NaN for those that `levels` lacks."""
    return np.ascontiguousarray(levels.reindex(columns=list(features)), dtype=float)


class Guard(Frozen):
    @abstractmethod
    def check(self, levels: pd.DataFrame, calls: Sequence[str | None]) -> list[Finding | None]:
        """One item a sample, judged alone. `calls` are the classes that the scores would give."""
