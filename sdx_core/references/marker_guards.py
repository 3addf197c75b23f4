"""Guards made of named markers."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from sdx_core.methods.signature import Signature
from sdx_core.references.guards import Effect, Finding, Guard, levels_of
from sdx_core.wording import some

OVERRULING = 0.8
UNCHECKED = "A check that this call needs could not be made: the file lacks {markers}."


class LineageGuard(Guard):
    """Speaks when a signature is on (a mimic's lineage), or off (a lineage that the question presumes)."""

    kind: Literal["lineage"] = "lineage"
    signature: Signature
    cutoff: float
    expected: bool = False
    effect: Effect
    text: str  # {markers} stands for those that were on, or off
    calls: tuple[str | None, ...] | None = None  # the calls that it applies to; all if None
    # Where one of these signatures is all but complete, the lineage is admixed tissue, and is only noted.
    overruled_by: tuple[Signature, ...] = ()

    def check(self, levels: pd.DataFrame, calls: Sequence[str | None]) -> list[Finding | None]:
        values = levels_of(levels, self.signature.features)
        share = self.signature.share(values)
        # An expected lineage whose markers were not measured is not taken on trust.
        speaks = ~(share >= self.cutoff) if self.expected else share >= self.cutoff
        overruled = np.zeros(len(calls), dtype=bool)
        for signature in self.overruled_by:
            overruled |= signature.share(levels_of(levels, signature.features)) >= OVERRULING
        findings: list[Finding | None] = [None] * len(calls)
        for row in np.flatnonzero(speaks).tolist():
            if self.calls is None or calls[row] in self.calls:
                switched, text = self.signature.switched(values[row]), self.text
                named = switched < 0.5 if self.expected else switched >= 0.5
                if np.isnan(share[row]):
                    named, text = np.isnan(values[row]), UNCHECKED
                markers = ", ".join(np.array(self.signature.features)[named]) or "several markers"
                effect = Effect.NOTE if overruled[row] else self.effect
                findings[row] = Finding(effect, text.format(markers=markers), markers)
        return findings


class LikenessGuard(Guard):
    """Turns away a sample that does not follow the cohort's typical levels, as with misaligned rows."""

    kind: Literal["likeness"] = "likeness"
    features: tuple[str, ...]
    typical: np.ndarray
    floor: float  # the lowest rank correlation accepted

    def correlations(self, levels: pd.DataFrame) -> np.ndarray:
        values = levels_of(levels, self.features)
        listed = ~np.isnan(values).all(axis=0)
        values = np.ascontiguousarray(values[:, listed])
        typical = np.where(np.isnan(values), np.nan, self.typical[listed])
        if not np.isnan(values).any():
            typical = typical[:1]  # ranked once for all
        own, usual = (pd.DataFrame(side).rank(axis=1).to_numpy() for side in (values, typical))
        middle = (np.isfinite(values).sum(axis=1, keepdims=True) + 1) / 2
        own, usual = np.nan_to_num(own - middle), np.nan_to_num(usual - middle)
        spread = np.sqrt((own**2).sum(axis=1) * (usual**2).sum(axis=1))
        return (own * usual).sum(axis=1) / np.maximum(spread, 1e-12)

    def check(self, levels: pd.DataFrame, calls: Sequence[str | None]) -> list[Finding | None]:
        text = (
            "Its overall pattern is unlike any reference sample (rank correlation {:.2f}; at least {:.2f} "
            "is needed). Check the kind of specimen, and that names and values are aligned in the file."
        )
        return [
            Finding(Effect.UNLIKE, text.format(correlation, self.floor)) if correlation < self.floor else None
            for correlation in self.correlations(levels)
        ]


class RangeGuard(Guard):
    """Speaks when a feature lies outside the range in which a published formula means anything."""

    kind: Literal["range"] = "range"
    features: tuple[str, ...]
    low: np.ndarray
    high: np.ndarray
    effect: Effect
    text: str  # {markers} stands for those outside

    def check(self, levels: pd.DataFrame, calls: Sequence[str | None]) -> list[Finding | None]:
        values, names = levels_of(levels, self.features), np.array(self.features)
        return [
            Finding(self.effect, self.text.format(markers=some(names[outside].tolist())))
            if outside.any()
            else None
            for outside in (values < self.low) | (values > self.high)
        ]
