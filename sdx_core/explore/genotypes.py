"""Genotype and B-allele tables.

Either a row for each SNP and a column for each sample, or a GenomeStudio final report, which has a row
for each SNP of each sample. Both need a chromosome and a position column.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sdx_core.errors import SdxError
from sdx_core.explore.loh import Genotypes
from sdx_core.readers import ReadOptions, Upload, limits
from sdx_core.readers.document import Document, documents
from sdx_core.readers.table import Table, split
from sdx_core.readers.unpack import naming, unpack
from sdx_core.readers.upload import sample_name
from sdx_core.wording import some

MAX_ROWS = 30_000_000
MAX_POSITION = 260_000_000  # past the end of chromosome 1
_CHROMOSOME = ("chromosome", "chr", "chrom", "chr_id")
_POSITION = ("position", "pos", "physical position", "chromosomal position", "mapinfo", "bp", "start", "x")
_FRACTION = ("B Allele Freq", "B allele frequency", "BAF")
_CALL = ("genotype", "GType", "call", "GT")
_STRANDS = ("AB", "Top", "Forward", "Plus", "Design")
_ANNOTATION = re.compile(
    r"(?i).*(score|theta|log.?r|lrr|ratio|alleles|strand|confidence|\bmaf)|.*\.[rxy]$|(snp|cn)$"
)
_SUFFIX = re.compile(r"(?i)[._ ](b.allele.freq|baf|gtype)$")


def read_genotypes(uploads: Sequence[Upload]) -> Genotypes:
    """Several files, such as a tumour's and its normal's, are joined by position."""
    tables, notes, simulated = [], [], False
    for file in (file for upload in uploads for file in unpack(upload)):
        with naming(file.name):
            table, unused = _fractions(_table(file), sample_name(file.name))
        tables.append(table)
        simulated |= b"SIMULATED by SDx" in file.data[:4000]
        if unused:
            notes.append(f"{file.name}: columns that hold no genotypes were not used: {some(unused)}.")
    joined = pd.concat(tables, axis=1).sort_index()
    if joined.columns.has_duplicates:
        twice = list(joined.columns[joined.columns.duplicated()])
        raise SdxError(f"More than one column or file is named {some(twice)}. Give each sample its own name.")
    return Genotypes(
        joined.index.to_frame(index=False), joined.reset_index(drop=True), tuple(notes), simulated
    )


def _table(file: Upload) -> Table:
    # A SNP array has more rows than any expression table may.
    rows = file.data.count(b"\n")
    limits.check(rows, MAX_ROWS, "rows")
    if rows > limits.MAX_ROWS:
        document = Document(file.name, file.data.replace(b"\r\n", b"\n"))
    else:
        document = next(documents(file, ReadOptions()))
    found = document.find("|".join(_CHROMOSOME), "|".join(_POSITION))
    if found is None:
        raise SdxError(
            "No chromosome and position columns were found. Name them chromosome and position, or in "
            "GenomeStudio add the fields Chr and Position to a standard final report."
        )
    header, delimiter = found
    names = header.cells(delimiter)
    limits.check(rows * len(names), 2 * limits.MAX_CELLS, "cells")
    return split(memoryview(document.data)[header.end :], delimiter, names, document.line_at(header.end))


def _fractions(table: Table, file_sample: str) -> tuple[pd.DataFrame, list[str]]:
    """B-allele fractions by locus and sample, and the columns that were passed over."""
    at_chromosome, at_position = table.find(*_CHROMOSOME), table.find(*_POSITION)
    assert at_chromosome is not None and at_position is not None
    numbered = {f"{prefix}{number}": number for prefix in ("", "chr") for number in range(1, 23)}
    chromosome = (
        _words(table, at_chromosome).map(lambda text: numbered.get(text.strip().lower(), 0)).astype(int)
    )
    position = table.numbers([at_position])[0]
    placed = (chromosome > 0).to_numpy() & (position > 0)
    if not placed.any():
        raise SdxError(
            "No SNP has a position on chromosomes 1 to 22. Check the chromosome and position columns."
        )
    if not 1000 < (last := position[placed].max()) <= MAX_POSITION:
        raise SdxError(f"The highest position is {last:,.0f}. Give positions in bases along each chromosome.")
    loci = {"chromosome": chromosome[placed].to_numpy(), "position": position[placed].astype(int)}

    if (single := _one_sample(table)) is not None:
        at_sample = table.find("Sample Name", "Sample ID", "sample")
        samples = file_sample if at_sample is None else _words(table, at_sample)[placed].array
        long = pd.DataFrame(loci | {"sample": samples, "fraction": single[placed]})
        wide = long.drop_duplicates(["chromosome", "position", "sample"]).pivot(
            index=["chromosome", "position"], columns="sample", values="fraction"
        )
        return wide.set_axis([str(name) for name in wide.columns], axis=1), []

    samples, unused = {}, []
    if len(set(table.header)) < len(table.header):
        raise SdxError("Two columns have the same name. Give each sample its own.")
    # Where a sample has both calls and fractions, the fractions come last and are kept.
    for column in sorted(range(len(table.header)), key=table.is_numeric):
        if column not in (at_chromosome, at_position):
            name = table.header[column]
            if not _ANNOTATION.match(name) and (values := _column(table, column)) is not None:
                samples[_SUFFIX.sub("", name)] = values[placed]
            else:
                unused.append(name)
    if not samples:
        raise SdxError(
            "No column holds genotypes (AA, AB, BB; two bases; 0/1) or B-allele fractions (0 to 1). "
            f"The columns are {some(table.header, 10)}."
        )
    wide = pd.DataFrame(samples, index=pd.MultiIndex.from_frame(pd.DataFrame(loci)))
    return wide[~wide.index.duplicated()], unused


def _one_sample(table: Table) -> np.ndarray | None:
    """The values of a table whose columns are named for what they hold, not for samples."""
    calls = None
    for strand in _STRANDS:
        first, second = (table.find(f"Allele{number} - {strand}") for number in (1, 2))
        if calls is None and first is not None and second is not None:
            one, other = (_words(table, at).map(_allele).astype(float).to_numpy() for at in (first, second))
            calls = np.where(np.isnan(one + other), np.nan, (one != other) / 2)
    if (at := table.find(*_FRACTION)) is not None and (fractions := _column(table, at)) is not None:
        return fractions
    if calls is None and (at := table.find(*_CALL)) is not None:
        return _column(table, at)
    return calls


def _column(table: Table, column: int) -> np.ndarray | None:
    """None unless most SNPs are homozygous, as in any genome; that turns away depths and copy numbers."""
    if not table.is_numeric(column):
        values = _words(table, column).map(_call).astype(float).to_numpy()
        return values if np.isfinite(values).mean() >= 0.5 else None
    values = table.numbers([column], {"nocall": "nan", "nc": "nan"})[0]
    known = values[np.isfinite(values)]
    if not known.size:
        return None
    if np.isin(known, (-1, 0, 1, 2)).all():  # counts of the B allele
        both = min((known == 0).mean(), (known == 2).mean()) > 0.05
        return np.where(values < 0, np.nan, values / 2) if both else None
    within = ((known > -0.25) & (known < 1.25)).mean() > 0.999
    return values if within and min((known < 0.25).mean(), (known > 0.75).mean()) > 0.05 else None


def _words(table: Table, column: int) -> pd.Series:
    """As categories, so that each distinct word is looked at once."""
    return table.cells.column(column).dictionary_encode().to_pandas()


def _allele(text: str) -> float:
    letter = text.strip().upper()
    return ord(letter) if letter in set("ABCGTID") else np.nan


def _call(text: str) -> float:
    match = re.fullmatch(r"([ABCGTID])[/| ]?([ABCGTID])|([01])[/|]([01])", text.strip().upper())
    if match is None:
        return np.nan
    first, second = filter(None, match.groups())
    return 0.5 if first != second else float(first in "BGT1")
