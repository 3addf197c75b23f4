"""A cohort reduced to what the plots need."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sdx_core.explore.maps import principal_components
from sdx_core.references.classifier import Classifier
from sdx_core.references.cohort import QUANTILES, Cohort, Group, PcaMap
from sdx_core.references.question import Question
from sdx_core.references.record import Role

# The quantiles of fewer samples would be those samples' own values.
MIN_FOR_QUANTILES = 6
MAP_FEATURES = 100  # as in Schlieben's figure 1
MAP_COMPONENTS = 5


def summarise(
    levels: pd.DataFrame,
    evidence: pd.DataFrame,
    sheet: pd.DataFrame,
    question: Question,
    classifier: Classifier,
    keep_samples: bool,
    map_features: Sequence[str] | None = None,
) -> Cohort:
    """`sheet` chooses the samples and gives each one's group and role.

    The map is drawn on `map_features`, or else on the most variable ones.
    """
    levels = levels.loc[sheet.index]
    classes = classifier.model.classes
    roles = dict(zip(sheet["group"], sheet["role"], strict=True))
    order = sorted(
        roles,
        key=lambda name: (
            classes.index(name) if name in classes else len(classes),
            list(Role).index(roles[name]),
        ),
    )
    membership = (
        sheet["group"].map({name: index for index, name in enumerate(order)}).to_numpy(dtype=np.int32)
    )
    members = [levels[membership == index] for index in range(len(order))]
    groups = tuple(
        Group(id=name, label=_label(question, name, roles[name]), role=roles[name], size=len(rows))
        for name, rows in zip(order, members, strict=True)
    )
    markers = question.markers.get(classifier.feature_kind)
    shown = {*classifier.model.features, *(markers.plotted if markers else ())}
    shown |= {classifier.baseline.marker} if classifier.baseline else set()
    pair = markers.pair if markers and markers.pair and set(markers.pair) <= set(levels.columns) else None
    return Cohort(
        groups=groups,
        membership=membership,
        evidence=evidence.loc[sheet.index].to_numpy(dtype=np.float32),
        features=tuple(levels.columns),
        quantiles=np.stack([_quantiles(rows, shown) for rows in members]).astype(np.float32),
        pair_moments=np.stack([_moments(rows[list(pair)]) for rows in members]) if pair else None,
        map=_map(levels, map_features),
        samples=tuple(sheet.index) if keep_samples else None,
        levels=levels.to_numpy(dtype=np.float32) if keep_samples else None,
    )


def _label(question: Question, name: str, role: Role) -> str:
    label = question.diagnosis(name).patients_have
    return f"{label} (cell line)" if role == Role.CELL_LINE and "line" not in label else label


def _quantiles(rows: pd.DataFrame, shown: set[str]) -> np.ndarray:
    values = np.sort(rows.to_numpy(dtype=float), axis=0)  # NaN sorts last
    measured = (~np.isnan(values)).sum(axis=0)
    # np.nanquantile loops over columns in Python, which is too slow for a transcriptome.
    positions = np.outer(QUANTILES, np.maximum(measured - 1, 0))
    below, above = (
        np.take_along_axis(values, side(positions).astype(int), axis=0) for side in (np.floor, np.ceil)
    )
    quantiles = (below + (above - below) * (positions % 1)).T
    few = measured < MIN_FOR_QUANTILES
    quantiles[np.ix_(few, np.array(QUANTILES) != 0.5)] = np.nan
    quantiles[few & ~rows.columns.isin(shown)] = np.nan
    return quantiles


def _moments(pair: pd.DataFrame) -> np.ndarray:
    pair = pair.dropna()
    spread = np.cov(pair.T)[np.triu_indices(2)] if len(pair) >= MIN_FOR_QUANTILES else np.full(3, np.nan)
    return np.concatenate([pair.mean(), spread])


def _map(levels: pd.DataFrame, features: Sequence[str] | None) -> PcaMap | None:
    if features is None:
        common = levels.loc[:, levels.notna().mean() >= 0.9]
        features = list(common.var().nlargest(MAP_FEATURES).index)
    chosen = levels[list(features)]
    fitted = chosen[chosen.notna().mean(axis=1) >= 0.8]
    fitted = fitted.dropna(axis=1, how="all")
    if len(fitted) < 3 or fitted.shape[1] < 2:
        return None
    pca = principal_components(fitted, MAP_COMPONENTS)
    places = [pca.place(row) for _, row in chosen.iterrows()]
    unplaced = np.full(len(pca.variance), np.nan)
    coordinates = np.array([unplaced if place is None else place for place in places])
    return pca.model_copy(update={"coordinates": coordinates.astype(np.float32)})
