"""GEO series matrices: !Series_ and !Sample_ lines, then a table between two markers."""

import re
from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from sdx_core.errors import SdxError
from sdx_core.readers.document import Document, Line, trimmed
from sdx_core.readers.measurements import Measurements
from sdx_core.wording import some


@dataclass(frozen=True, eq=False)
class SeriesHeader:
    accession: str
    title: str
    platform: str
    kind: str  # such as "Expression profiling by array"
    supplementary_files: tuple[str, ...]
    characteristics: pd.DataFrame  # indexed by GSM accession
    has_values: bool


def _table(document: Document) -> Document | None:
    section = document.section(b"!series_matrix_table_begin", b"!series_matrix_table_end")
    return section if section and len(section.head) > 1 else None


def header(document: Document) -> SeriesHeader:
    fields: dict[str, list[list[str]]] = defaultdict(list)
    above = document.data[: document.data.find(b"!series_matrix_table_begin")]
    for match in re.finditer(rb'(?m)^"?(!S(?:eries|ample)_\w+)"?([\t,;])(.*)', above):
        cells = Line(0, 0, match[3].decode()).cells(match[2].decode())
        fields[match[1].decode()].append(cells)

    def series(name: str) -> list[str]:
        return [cells[0] for cells in fields[f"!Series_{name}"] if cells]

    samples = trimmed(next(iter(fields["!Sample_geo_accession"]), []))
    if not samples or len(set(samples)) < len(samples):
        raise SdxError("The series matrix does not name each of its samples once. Download it again.")
    species = {name for cells in fields["!Sample_organism_ch1"] for name in cells if name}
    if species and "Homo sapiens" not in species:
        raise SdxError(f"The samples are from {some(sorted(species))}. SDx reads human samples only.")
    facts: dict[str, dict[str, str]] = defaultdict(dict)
    for name, column in (("title", "title"), ("source_name_ch1", "source"), ("description", "description")):
        for cells in fields[f"!Sample_{name}"][:1]:
            facts[column] = dict(zip(samples, cells, strict=False))
    # One line may hold different characteristics for different samples.
    for number, cells in enumerate(fields["!Sample_characteristics_ch1"], 1):
        for sample, cell in zip(samples, cells, strict=False):
            name, colon, value = cell.partition(":")
            if cell:
                facts[name.strip() if colon else f"characteristic {number}"][sample] = (
                    value.strip() if colon else cell
                )
    return SeriesHeader(
        accession="".join(series("geo_accession")[:1]),
        title="".join(series("title")[:1]),
        platform=next((cells[0] for cells in fields["!Sample_platform_id"] if cells), ""),
        kind="; ".join(series("type")),
        supplementary_files=tuple(series("supplementary_file")),
        characteristics=pd.DataFrame(facts, index=samples, dtype=object).fillna(""),
        has_values=_table(document) is not None,
    )


def read(document: Document) -> Measurements | None:
    if not document.mentions("!Series_|!Sample_geo_accession"):
        return None
    series, section = header(document), _table(document)
    if b"!series_matrix_table_end" not in document.data[-100_000:]:
        raise SdxError("The series matrix stops before the end of its table. Download it again.")
    if section is None:
        files = [address.rpartition("/")[2] for address in series.supplementary_files]
        raise SdxError(
            "This series matrix describes the samples but has no rows of values: the data is in the series' "
            f"supplementary files{f' ({some(files)})' if files else ''}. Upload the counts from there."
        )
    table = section.table(section.head[0])
    if len(table.header) < 2:
        raise SdxError("The table of the series matrix has no samples. Download it again.")
    samples = table.header[1:]
    return Measurements(
        "GEO series matrix",
        samples,
        [table.text(0)],
        table.numbers(range(1, len(table.header))),
        hint="array" if "by array" in series.kind and "sequencing" not in series.kind else "",
        notes=[*table.notes, f"Series {series.accession}, on platform {series.platform}."],
        characteristics=series.characteristics.reindex(samples, fill_value=""),
    )
