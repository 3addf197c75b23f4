"""Kaplan-Meier curves, numbers at risk and the log-rank test."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from sdx_core.errors import SdxError
from sdx_core.wording import some

MAX_GROUPS = 12
_TIME = re.compile(r"time|days|months|years|follow|surviv", re.IGNORECASE)
_STATUS = re.compile(r"status|event|dead|death|vital|relapse|censor", re.IGNORECASE)
_EVENT = re.compile(
    r"1(\.0)?(:.*)?|true|yes|dead.*|deceased|died.*|dod|event|relapsed?|recur.*|progress.*", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Survival:
    # Columns group, time, at_risk, events, censored, survival, low, high: a row for each time observed.
    curves: pd.DataFrame
    at_risk: pd.DataFrame  # groups by evenly spaced times
    summary: pd.DataFrame  # by group: patients, events, median (NaN if not reached)
    chi_square: float | None  # None with one group, or with no events to compare
    p_value: float | None
    notes: tuple[str, ...]


def time_columns(sheet: pd.DataFrame) -> list[str]:
    """Columns that are mostly numbers, those named like a follow-up time first."""
    numeric = [
        name
        for name in sheet
        if (numbers := pd.to_numeric(sheet[name], errors="coerce")).nunique() > 2
        and numbers.count() >= sheet[name].count() / 2
    ]
    return sorted(numeric, key=lambda name: not is_time(name))


def is_time(name: str) -> bool:
    return bool(_TIME.search(name)) and not re.search(r"(?<![a-z])age(?![a-z])|birth", name.lower())


def status_columns(sheet: pd.DataFrame, time: str) -> list[str]:
    """Columns with a few values, the likeliest partner of the time column first (os_status for os_days)."""
    stem = re.split(r"[\W_]+", time.lower())[0]
    few = [name for name in sheet if name != time and 1 <= sheet[name].nunique() <= 6]
    return sorted(few, key=lambda name: (not _STATUS.search(name), not name.lower().startswith(stem)))


def likely_events(status: pd.Series) -> list[str]:
    """The values that plainly mean an event. Codes that could be read either way are left to the user."""
    values = list(status.dropna().astype(str).unique())
    if re.search("censor|alive|living|free", str(status.name).lower()) or {"2", "2.0"} & set(values):
        return []
    return [value for value in values if _EVENT.fullmatch(value) and "free" not in value.lower()]


def kaplan_meier(
    time: pd.Series,
    status: pd.Series,
    events: Collection[str],
    groups: pd.Series,
    patients: pd.Series | None = None,
) -> Survival:
    """`events` are the values of `status` that mean the event happened; any other is censored."""
    table = pd.DataFrame({"time": pd.to_numeric(time, errors="coerce"), "status": status, "group": groups})
    if len(wrong := table.index[(table["time"] < 0) | np.isinf(table["time"])]):
        raise SdxError(
            f"The follow-up time is negative or infinite for {some(list(wrong))}. Correct the sheet."
        )
    known = table.dropna()
    notes = []
    if len(known) < len(table):
        notes.append(f"Left out for lack of a time, a status or a group: {len(table) - len(known):,}.")
    if patients is not None:
        patient = patients.reindex(known.index)
        repeated = patient.duplicated() & patient.notna()
        if repeated.any():
            notes.append(f"Left out as further samples of a patient already counted: {repeated.sum():,}.")
        known = known[~repeated]
    if not 1 <= (n_groups := known["group"].nunique()) <= MAX_GROUPS:
        raise SdxError(
            f"The samples with a time and a status fall into {n_groups} groups. "
            f"Choose columns that give 1 to {MAX_GROUPS}."
        )
    known = known.assign(event=known["status"].astype(str).isin(events), group=known["group"].astype(str))
    by_group = dict(list(known.groupby("group")))
    curves = {group: _curve(rows) for group, rows in by_group.items()}
    ticks = _ticks(known["time"].max())
    at_risk = {
        group: (rows["time"].to_numpy()[:, None] >= ticks).sum(axis=0) for group, rows in by_group.items()
    }
    summary = known.groupby("group")["event"].agg(patients="size", events="sum")
    summary["median"] = [_median(curves[group]) for group in summary.index]
    return Survival(
        pd.concat(curves, names=["group"]).reset_index(),
        pd.DataFrame(at_risk, index=ticks).T,
        summary,
        *_log_rank(known),
        tuple(notes),
    )


def _curve(rows: pd.DataFrame) -> pd.DataFrame:
    """The product-limit estimate, with Greenwood's 95% interval on the log-log scale."""
    from statsmodels.duration.survfunc import SurvfuncRight

    curve = rows.groupby("time")["event"].agg(leaving="size", events="sum")
    at_risk, events = curve["leaving"][::-1].cumsum()[::-1], curve["events"]
    fit = SurvfuncRight(rows["time"], rows["event"].astype(int))
    steps = pd.DataFrame({"survival": fit.surv_prob, "error": fit.surv_prob_se}, index=fit.surv_times)
    steps = steps.reindex(curve.index, method="ffill")
    survival = steps["survival"].fillna(1)
    inside = survival.where((survival > 1e-9) & (survival < 1))
    error = steps["error"] / (inside * -np.log(inside))
    widening = np.exp(scipy.stats.norm.ppf(0.975) * error)
    return pd.DataFrame(
        {
            "at_risk": at_risk,
            "events": events,
            "censored": curve["leaving"] - events,
            "survival": survival,
            "low": inside**widening,
            "high": inside ** (1 / widening),
        }
    )


def _median(curve: pd.DataFrame) -> float:
    """Where the curve runs along one half exactly, the middle of that stretch, as in R."""
    reached = curve.index[curve["survival"] <= 0.5 + 1e-9]
    passed = curve.index[curve["survival"] < 0.5 - 1e-9]
    if reached.empty:
        return np.nan
    return float(reached[0] if passed.empty else (reached[0] + passed[0]) / 2)


def _log_rank(known: pd.DataFrame) -> tuple[float | None, float | None]:
    from statsmodels.duration.survfunc import survdiff

    # A group that has left before the first event says nothing, and would make the variance singular.
    first_event = known.loc[known["event"], "time"].min()
    compared = known[known.groupby("group")["time"].transform("max") >= first_event]
    if compared["group"].nunique() < 2:
        return None, None
    try:
        chi_square, _ = survdiff(compared["time"], compared["event"].astype(int), compared["group"])
    except np.linalg.LinAlgError:  # everyone at risk had the event at the same moment
        return None, None
    return float(chi_square), float(scipy.stats.chi2.sf(chi_square, compared["group"].nunique() - 1))


def _ticks(longest: float) -> np.ndarray:
    """Round times from zero, at most eight."""
    magnitude = 10 ** np.floor(np.log10(max(longest, 1e-6) / 7))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if longest / (magnitude * factor) < 8)
    return np.arange(longest // step + 1) * step
