"""Levels against stored typical levels, comparable across laboratories, units and gene lists."""

from typing import Literal

import numpy as np
import pandas as pd

from sdx_core.normalise.base import Normaliser
from sdx_core.profile import Profile, Unit

MIN_ANCHORS = 30
_UNCORRECTED = (Unit.COUNTS, Unit.CPM, Unit.LOG_CPM)


class TypicalLevels(Normaliser):
    """Divides a sample by its median ratio to the typical levels of steadily expressed features.

    Unlike a per-million total, that ratio is nearly the same on a transcriptome and on a panel, and a
    few very abundant RNAs do not move it.
    """

    kind: Literal["typical-levels"] = "typical-levels"
    features: tuple[str, ...]
    typical: np.ndarray  # log2, for anchor features; NaN for the rest
    kilobases: np.ndarray | None = None  # for genes, whose counts grow with their length

    def apply(self, profile: Profile) -> pd.DataFrame:
        return self.apply_listed(profile).reindex(columns=pd.Index(self.features))

    def apply_listed(self, profile: Profile) -> pd.DataFrame:
        features = pd.Index(self.features)
        columns = profile.values.columns.get_indexer(features)
        listed = columns >= 0
        amounts = profile.linear().to_numpy()[:, columns[listed]]
        if self.kilobases is not None and profile.unit in _UNCORRECTED:
            amounts = amounts / self.kilobases[listed]
        typical = self.typical[listed]
        anchors = ~np.isnan(typical)
        detected = np.where(amounts[:, anchors] > 0, amounts[:, anchors], np.nan)
        ratios = np.log2(detected) - typical[anchors]
        enough = np.isfinite(ratios).sum(axis=1) >= MIN_ANCHORS
        size = np.full(len(amounts), np.nan)
        if enough.any():
            size[enough] = np.exp2(np.nanmedian(ratios[enough], axis=1))
        levels = np.log2(amounts / size[:, None] + 1)
        return pd.DataFrame(levels, index=profile.values.index, columns=features[listed])
