"""Any table of features and samples: either way round or as a list, with or without a header.

Titles and comments above the header are skipped. Columns that describe the features are not samples.
"""

import re

import numpy as np
import pandas as pd

from sdx_core.errors import SdxError
from sdx_core.profile import Unit
from sdx_core.readers import identifiers
from sdx_core.readers.document import ID_HEADER, Document
from sdx_core.readers.header import WANTED, locate
from sdx_core.readers.headings import hinted, refuse_turned_delta
from sdx_core.readers.measurements import Measurements, widen
from sdx_core.readers.numbers import UNDETECTED, is_missing, is_number, is_value
from sdx_core.readers.table import Table, key
from sdx_core.readers.upload import Orientation, sample_name
from sdx_core.wording import some

# By `key`: columns that describe a feature, or summarise the samples.
ANNOTATION = re.compile(
    r".*(entrez|hgnc|cosmic|omim|unigene|description|length|gccontent|chromosome).*"
    r"|(gene|tx|transcript|exon|eff|effective)?(len|size)(bp|kb)?|(num|n)?exons?(count)?|version|tax(on)?id"
    r"|basemean|aveexpr|min|maximum|minimum|stdev|variance"
    r"|(gene|tx|chrom)?(start|end|stop)(position|bp)?|chr|chrom|seqnames?|strand|width"
    r"|pos|position|locus|gc|(gene)?(bio)?type|(row)?(total|sum|mean|average|median|sd)|no|nr|rank"
)
_STATISTICS = {"log2foldchange", "logfc", "padj", "adjpval", "pvalue", "fdr"}
_MEASURE = re.compile(
    r"(?i)(?:^|[\W_]+)(?:log\d*[\W_]*)?(?:(?:raw|read|expected|est|norm\w*?ed)[\W_]*)?"
    r"(?:counts?|reads|tpm|fpkm|rpkm|cpm|rpm)\W*$"
)
_GDC_MEASURE = re.compile(r"(?i)read_count|reads_per_million")  # before a sample's name, in a merged table
_VALUE = re.compile(r"(log\d*)?(value|expression|level|abundance|signal|intensity|(delta|d)?c[tq]|v2|x|0)?")


def _identifier_columns(table: Table) -> tuple[list[int], float]:
    """The columns that name the rows, best first, and the share of the best that is known."""
    width = len(table.header)
    outer = sorted({*range(min(width, 12)), *range(max(width - 12, 0), width)})
    named = [i for i in outer if re.search("entrez|geneid", table.keys[i])]
    shares = {
        i: identifiers.known_share(table.text(i, 100))
        for i in outer
        if i == 0 or i in named or not table.is_numeric(i)
    }
    if len(shares) > 1 and table.is_numeric(0) and not ID_HEADER.fullmatch(table.keys[0]) and 0 not in named:
        shares[0] = 0.0  # most counts are also some gene's Entrez id
    best = max(shares.values())
    if best < 0.1:
        texts = [i for i in shares if not table.is_numeric(i)]
        return [texts[0] if texts and _is_row_number(table, 0) else 0], best
    useful = [i for i, share in shares.items() if share >= best / 2]
    return sorted(useful, key=lambda i: (table.is_numeric(i), shares[i] < best - 0.3))[:3], best


def _is_row_number(table: Table, column: int) -> bool:
    cells = table.text(column)[:50]
    return any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))


def _one_measure(table: Table, columns: list[int], wanted: Unit | None) -> list[int]:
    """Where a sample has both counts and TPM, say, the columns of one of them."""
    groups: dict[Unit | None, list[int]] = {}
    for column in columns:
        measure = _MEASURE.search(table.header[column]) or _GDC_MEASURE.match(table.header[column])
        groups.setdefault(hinted(measure[0]) if measure else None, []).append(column)
    if len(groups) == 1 and not all(_MEASURE.fullmatch(table.header[column]) for column in columns):
        return columns
    if len(groups.get(None, ())) * 2 > len(columns):
        return columns
    chosen = next(
        groups[unit] for unit in (wanted or Unit.COUNTS, Unit.COUNTS, Unit.TPM, Unit.CPM) if unit in groups
    )
    if (
        all(_MEASURE.fullmatch(table.header[column]) for column in chosen)
        and len({table.keys[i] for i in chosen}) > 1
    ):
        chosen = chosen[:1]
    if len(chosen) < len(columns):
        table.notes.append(f"The file has several measures; read {some([table.header[i] for i in chosen])}.")
    return chosen


def _words(table: Table) -> dict[str, str]:
    return UNDETECTED if len(table) * len(table.header) < 2_000_000 else {}


def _samples_in_columns(table: Table, document: Document, ids: list[int]) -> Measurements:
    if statistics := [
        name for name, short in zip(table.header, table.keys, strict=True) if short in _STATISTICS
    ]:
        raise SdxError(
            f"This is the result of a comparison (it has {some(statistics)}), not the levels in samples. "
            "Upload the counts that it was computed from."
        )
    described = [
        i
        for i, name in enumerate(table.keys)
        if i not in ids
        and (
            ANNOTATION.fullmatch(name)
            or (name not in ("", "x", "sample", "case", "patient") and ID_HEADER.fullmatch(name))
            or (i < ids[0] and _is_row_number(table, i))
            or not _holds_values(table, i)
        )
    ]
    columns = sorted({*range(len(table.header))} - {*ids, *described})
    if not columns:
        raise SdxError(f"Found no column of expression values among {some(table.header, 8)}. {WANTED}")
    if described:
        skipped = [table.header[i] or f"column {i + 1}" for i in described]
        table.notes.append(f"These columns are not samples: {some(skipped, 12)}.")
    columns = _one_measure(table, columns, document.options.unit)
    headings = [table.header[i] for i in columns]
    refuse_turned_delta(headings[0])
    own = sample_name(document.name)
    if len(columns) == 1 and (_VALUE.fullmatch(key(headings[0])) or _MEASURE.fullmatch(headings[0])):
        samples = [own]
    else:
        samples = [
            sample_name(h) if h.endswith(".bam") else h or f"{own} column {i + 1}"
            for i, h in zip(columns, headings, strict=True)
        ]
    hints = {hinted(heading) for heading in headings[:20]}
    hint = headings[0] if len(hints) == 1 and (len(columns) == 1 or Unit.CT not in hints) else ""
    values = table.numbers(columns, _words(table))
    return Measurements("Table", samples, [table.text(i) for i in ids], values, hint=hint, notes=table.notes)


def _holds_values(table: Table, column: int) -> bool:
    stored = table.cells.column(column)
    if all(is_number(stored[row].as_py()) for row in (0, len(table) // 2, -1)):
        return True
    cells = [cell for cell in table.text(column, 20) if not is_missing(cell)]
    return 2 * sum(map(is_value, cells)) >= len(cells)


def _samples_in_rows(table: Table, document: Document) -> Measurements:
    width = len(table.header)
    outer = sorted({*range(min(width, 40)), *range(max(width - 40, 0), width)})
    genes = identifiers.known_share(table.header) > 0.3
    described = [
        i
        for i in outer
        if not _holds_values(table, i)
        or (genes and ID_HEADER.fullmatch(table.keys[i]))
        or (i == 0 and not identifiers.is_feature(table.header[0]))
        or re.fullmatch(r"age|sex|batch|grade|stage|purity|time|event|status", table.keys[i])
    ]
    columns = sorted({*range(width)} - {*described})
    if not columns:
        raise SdxError("Found no columns of numbers with samples in rows. Choose the other orientation.")
    named = [i for i in described if table.keys[i].startswith("sample")] or described
    samples = table.text(named[0]) if named else [""] * len(table)
    samples = [name or f"{sample_name(document.name)} row {row + 1}" for row, name in enumerate(samples)]
    facts = {table.header[i]: table.text(i) for i in described if i != named[0]}
    table.notes.append("Samples are in rows, so the table was turned.")
    if facts:
        table.notes.append(f"These columns describe the samples: {some(list(facts), 12)}.")
    values = np.ascontiguousarray(table.numbers(columns, _words(table)).T)
    found = Measurements("Table", samples, [[table.header[i] for i in columns]], values, notes=table.notes)
    found.characteristics = pd.DataFrame(facts) if facts else None
    return found


def _sample_column(table: Table, ids: list[int]) -> int | None:
    """In a list, the column that names the sample: by its heading, or as it tells a gene's rows apart."""
    column = table.find("sample", "sample name", "sample id", "case", "patient")
    if column is not None and column not in ids:
        lists = table.distinct(column) * table.distinct(ids[0]) <= 1.5 * len(table)
        return column if lists or (len(table.header) <= 12 and not _holds_values(table, column)) else None
    if not 3 <= len(table.header) <= 12 or not 3 <= (features := table.distinct(ids[0])) < 0.6 * len(table):
        return None
    for column in range(len(table.header)):
        if column not in ids and 2 * features <= table.distinct(column) * features <= 1.1 * len(table):
            pairs = set(zip(table.text(ids[0]), table.text(column), strict=True))
            if len(pairs) > 0.9 * len(table):
                return column
    return None


def _as_list(table: Table, document: Document, ids: list[int]) -> Measurements | None:
    """One row for each sample and feature."""
    if (column := _sample_column(table, ids)) is None:
        return None
    names = table.text(column)
    table.header[column] = table.keys[column] = "samplename"
    flat = _samples_in_columns(table, document, ids)
    if len(flat.samples) > 1:
        raise SdxError(
            f"This list of samples has several columns of values ({some(flat.samples)}). Keep one."
        )
    samples, features, values = widen(names, flat.ids[0], flat.values[0])
    return Measurements(
        "Table",
        samples,
        [features],
        values,
        hint=flat.hint,
        notes=["Each row is one sample and one feature."],
    )


def read(document: Document) -> Measurements:
    titles, header, descriptions, first = locate(document)
    table = document.table(header, first)
    if table.find("B allele freq", "B allele frequency") is not None:
        raise SdxError("These are genotypes, not expression values. Open them on the Cohort page instead.")
    ids, known = _identifier_columns(table)
    across = identifiers.known_share(table.header[1:]) if header else 0.0
    probes = sum(bool(identifiers.PROBE.match(name)) and not name.isdigit() for name in table.header[:200])
    if (
        table.find("diagnosis") is not None
        and len(table.header) < 100
        and across < 0.4
        and table.find("gene", "miRNA") is None
    ):
        raise SdxError("This is a label sheet, not expression values. Upload it where labels are asked for.")
    if max(known, across) < 0.1 and not probes and document.options.orientation is None:
        _refuse_other_tables(table)
    turned = across > max(known, 0.4) or (known < 0.1 and probes > 100)
    if orientation := document.options.orientation:
        turned = orientation is Orientation.SAMPLES_IN_ROWS
        table.notes.append(f"The orientation was set by the user to {orientation.label}.")
    if turned:
        found = _samples_in_rows(table, document)
    else:
        found = _as_list(table, document, ids) or _samples_in_columns(table, document, ids)
        found.format = _family(table, document) if header or len(found.samples) == 1 else "Table"
    if header is None:
        found.notes.append("The file has no header, so samples are named after it.")
    if titles:
        found.notes.append(f"Skipped the lines above the table ({len(titles)}).")
        found.hint += " ".join(["", *(line.text[:200] for line in titles)]) if not hinted(found.hint) else ""
    if descriptions:
        skipped = [
            line.cells(document.delimiter)[0] or f"line {document.line_at(line.start)}"
            for line in descriptions
        ]
        found.notes.append(f"Skipped rows of text under the header: {some(skipped)}.")
        found.hint += f" {descriptions[-1].text[:200]}"
    if not hinted(found.hint):
        found.hint = f"{table.header[0]} {document.sheet or ''}"
    return found


def _refuse_other_tables(table: Table) -> None:
    """A table in which nothing is recognised is read only if it has the look of expression data."""
    unnamed = not ID_HEADER.fullmatch(table.keys[0])
    if unnamed and (table.is_numeric(0) or (len(table) < 20 and len(table.header) < 20)):
        raise SdxError(
            f"Found no gene or microRNA names among the rows ({some(table.text(0), 3)}) or the columns "
            f"({some(table.header, 3)}). Upload a table with symbols, Ensembl ids or miRBase names."
        )


def _family(table: Table, document: Document) -> str:
    """Pipelines whose output is a plain table, by the marks that they leave on it."""
    keys, last = table.keys, table.text(0, 2)[-1]
    marks = {
        "featureCounts": keys[:6] == ["geneid", "chr", "start", "end", "strand", "length"],
        "HTSeq counts": last.startswith("__") or last == "alignment_not_unique",
        "BaseSpace counts": not any(keys) and ".counts.genes" in document.name.lower(),
        "cBioPortal": keys[0] in ("hugosymbol", "entrezgeneid"),
        "nf-core matrix": keys[:2] in (["geneid", "genename"], ["tx", "geneid"]),
        "Ion AmpliSeq": keys[:2] == ["gene", "target"] and table.text(1, 1)[0].startswith("AMPL"),
        "miRge": document.mentions("miRNAtotal"),
    }
    return next((name for name, marked in marks.items() if marked), "Table")
