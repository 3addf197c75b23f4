"""Measurements to a Profile: name the rows, settle the unit, merge repeats."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from sdx_core.errors import SdxError
from sdx_core.profile import Assay, FeatureKind, Profile, Unit
from sdx_core.readers import assays, identifiers, limits, scaling
from sdx_core.readers.document import Document
from sdx_core.readers.formats.qpcr import CONTROL_WELLS
from sdx_core.readers.headings import hinted
from sdx_core.readers.measurements import Measurements
from sdx_core.readers.table import is_total, key
from sdx_core.readers.units import Rows
from sdx_core.wording import some


def distinct_names(samples: Sequence[str]) -> tuple[list[str], list[str]]:
    """The names with repeats numbered, and a note if there were any."""
    taken, seen, names = set(samples), Counter[str](), []
    for sample in samples:
        seen[sample] += 1
        name = sample
        while seen[sample] > 1 and (name := f"{sample} ({seen[sample]})") in taken:
            seen[sample] += 1
        taken.add(name)
        names.append(name)
    repeated = [sample for sample, count in seen.items() if count > 1]
    return names, [f"Samples with the same name were numbered: {some(repeated)}."] if repeated else []


def twins(values: pd.DataFrame) -> list[str]:
    """A note on samples whose values are all the same."""
    if len(values) < 2 or values.shape[1] < 5:
        return []
    matrix, groups = values.to_numpy(), defaultdict(list)
    totals = pd.Series(np.nansum(matrix[:, :: values.shape[1] // 500 + 1], axis=1))
    for row in np.flatnonzero(totals.duplicated(keep=False)):
        groups[hashlib.sha256(matrix[row].tobytes()).digest()].append(values.index[row])
    same = [" = ".join(group) for group in groups.values() if len(group) > 1]
    return [f"The same sample appears twice, with identical values: {some(same)}."] if same else []


def _keep(found: Measurements, rows: Sequence[bool]) -> Measurements:
    if not any(rows):
        raise SdxError("No row names a gene or a microRNA. Upload the table of expression values.")
    if all(rows):
        return found
    ids = [list(compress(column, rows)) for column in found.ids]
    return replace(found, ids=ids, values=found.values.compress(rows, axis=1))


def _drop_other_rows(found: Measurements) -> Measurements:
    """Leave out rows that are not features, and report the reads that they account for."""
    if "" in found.ids[0]:
        found.ids[0] = [first or second for first, second in zip(found.ids[0], found.ids[-1], strict=True)]
    ids = found.ids[0]
    other = identifiers.not_features(tuple(ids))
    if dropped := list(compress(ids, other)):
        found.notes.append(f"Left out rows that are not genes ({len(dropped):,}): {some(dropped)}.")
        if any(text.upper().startswith("POS_") for text in dropped):
            found.assay = found.assay or Assay.NANOSTRING
        for what, starts in (("were not assigned to a gene", ("N_", "__")), ("are ERCC spike-ins", "ERCC")):
            rows = [row for row in compress(range(len(ids)), other) if ids[row].startswith(starts)]
            if rows and np.isfinite(total := np.nansum(found.values, axis=1)).all() and total.min() > 0:
                share = np.nansum(found.values[:, rows], axis=1) / total
                span = " to ".join(dict.fromkeys([f"{share.min():.0%}", f"{share.max():.0%}"]))
                found.notes.append(f"{span} of reads {what}.")
    if unnamed := ids.count(""):
        found.notes.append(f"Left out rows with no identifier ({unnamed:,}).")
    if "\n" in "".join(ids):
        start = next(text for text in ids if "\n" in text).split()[0]
        raise SdxError(f"A quotation mark before {some([start])} is not closed on its line. Remove it.")
    if ids and not dropped and not unnamed:
        return found
    return _keep(found, [bool(text) and not is_other for text, is_other in zip(ids, other, strict=True)])


def _drop_other_samples(found: Measurements) -> Measurements:
    """Leave out totals, and footnotes or spare columns with no values."""
    empty = np.isnan(found.values).all(axis=1)
    others = [is_total(name) or key(name) in CONTROL_WELLS for name in found.samples]
    keep = [not (blank or other) for other, blank in zip(others, empty, strict=True)]
    if all(keep) or not any(keep):
        return found
    dropped = [name for name, kept in zip(found.samples, keep, strict=True) if not kept]
    found.notes.append(f"Left out totals, blanks and samples with no values: {some(dropped)}.")
    facts = None if found.characteristics is None else found.characteristics[keep]
    return replace(
        found, samples=list(compress(found.samples, keep)), values=found.values[keep], characteristics=facts
    )


def _combine(block: np.ndarray, starts: np.ndarray, unit: Unit) -> tuple[np.ndarray, str]:
    """Reduce runs of columns that measure one feature. Each sample's result rests on its own values."""

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values.astype(float), starts, axis=1)

    measured, finite = total(~np.isnan(block)), np.isfinite(block)
    if unit in (Unit.INTENSITY, Unit.LOG_INTENSITY):
        return np.fmax.reduceat(block, starts, axis=1), "Took the strongest of"
    if unit in (Unit.CT, Unit.DELTA_CT, Unit.RELATIVE):
        detected = total(finite)
        mean = total(np.where(finite, block, 0)) / np.maximum(detected, 1)
        result, verb = np.where(2 * detected >= measured, mean, np.inf), "Averaged"
    elif unit in scaling.SEQUENCING_LOGS:
        result, verb = (
            np.log2(total(np.where(finite, np.exp2(block) - 1, 0).clip(0)) + 1),
            "Summed, unlogged,",
        )
    else:
        result, verb = total(np.where(finite, block, 0)), "Summed"
    return np.where(measured > 0, result, np.nan), verb


@lru_cache(maxsize=2)  # files with the same genes then share one index, and the time it takes to build
def _numbered(names: tuple[str, ...]) -> tuple[np.ndarray, pd.Index]:
    return pd.factorize(pd.Index(names, dtype=object))


def _merge_repeats(
    values: np.ndarray, names: list[str], unit: Unit
) -> tuple[np.ndarray, pd.Index, list[str]]:
    codes, shared = _numbered(tuple(names))
    distinct = shared.view()  # with a name of its own, which a caller may set
    if len(distinct) == len(names):
        return values, distinct, []
    repeats = np.bincount(codes)
    alike = np.bincount(repeats)[2:].max() > 0.75 * len(distinct) > 20
    if alike and np.mean(codes[1:] == codes[:-1]) < 0.1 and unit in scaling.SEQUENCING:
        raise SdxError(
            "The table lists its genes again and again, as if several samples were put one under another. "
            "Give each sample a column or a file of its own."
        )
    repeated = np.flatnonzero(repeats[codes] > 1)
    repeated = repeated[np.argsort(codes[repeated], kind="stable")]
    targets, starts = np.unique(codes[repeated], return_index=True)
    combined, verb = _combine(values.take(repeated, axis=1), starts, unit)
    firsts, merged = np.unique(codes, return_index=True)[1], values[:, : len(distinct)]
    for row, sample in enumerate(values):  # in place, to spare a second copy of the matrix
        merged[row] = sample.take(firsts)
    merged[:, targets] = combined
    which = some(sorted(distinct[targets]))
    return merged, distinct, [f"{verb} the rows that share a name ({len(targets):,}): {which}."]


def assemble(found: Measurements, document: Document, platform: Mapping[str, str]) -> Profile:
    options = document.options
    limits.check(len(found.samples), limits.MAX_SAMPLES, "samples")
    found = _drop_other_samples(_drop_other_rows(found))
    resolution = identifiers.resolve(found.ids, platform)
    # A row with neither a known name nor a value is a footnote.
    empty = np.isnan(found.values).all(axis=0)
    if empty.all():
        raise SdxError("The table names its rows but holds no values. Export it again with the values.")
    keep = [
        bool(n) and (k or not e)
        for n, k, e in zip(resolution.names, resolution.known, empty.tolist(), strict=True)
    ]
    found, names = _keep(found, keep), list(compress(resolution.names, keep))
    kind = resolution.kind

    file_name = PurePosixPath(document.name).name
    hint, says_log2 = hinted(found.hint) or hinted(file_name), "log2" in f"{found.hint} {file_name}".lower()
    scale = scaling.settle(found, Rows(names, kind, hint, says_log2), options.unit)
    values, columns, merging = _merge_repeats(found.values, names, scale.unit)
    samples, numbering = distinct_names(found.samples)
    failures = {
        new: found.failures[old]
        for old, new in zip(found.samples, samples, strict=True)
        if old in found.failures
    }
    failures |= {samples[position]: reason for position, reason in scale.failures.items()}
    notes = [*found.notes, *resolution.notes, *scale.notes, *merging, *numbering]

    if missing := int(np.isnan(values).sum()):
        notes.append(f"Empty cells count as not measured ({missing:,}).")

    assay = options.assay or found.assay or assays.infer_assay(scale.unit, kind, columns, scale.flat)
    if options.assay:
        notes.append(f"The assay was set by the user to {assay.label}.")
    elif assay is Assay.NANOSTRING and not found.assay:
        notes.append(
            "Taken for NanoString, as no count is zero and long genes count no more than short ones."
        )
    whole = kind is FeatureKind.GENE and len(columns) >= assays.TRANSCRIPTOME
    if whole and assay in (Assay.RNA_SEQ, Assay.RNA_PANEL):
        panels, blanking, uneven = assays.blank_unmeasured(values, columns, scale.unit)
        notes += blanking
        failures |= {samples[position]: reason for position, reason in uneven.items()}
        if not options.assay:
            assay = Assay.RNA_PANEL if panels.mean() >= 0.5 else Assay.RNA_SEQ
            for position in np.flatnonzero(panels != (assay is Assay.RNA_PANEL)):
                failures[samples[position]] = (
                    "The file mixes panel runs with transcriptomes. Upload this sample on its own."
                )
        if panels.all():
            measured = ~np.isnan(values).all(axis=0)
            values, columns = values[:, measured], columns[measured]

    frame = pd.DataFrame(values, index=pd.Index(samples, dtype=object), columns=columns, copy=False)
    return Profile(
        frame,
        scale.unit,
        assay,
        kind,
        source=document.name,
        format=found.format,
        notes=(*notes, *twins(frame)),
        recognised=sum(compress(resolution.known, keep)) / len(names),
        characteristics=None if found.characteristics is None else found.characteristics.set_axis(samples),
        failures=failures,
        simulated=b"SIMULATED by SDx" in document.data[:4000],
    )
