"""Reading through the Python API, beside pandas splitting the same bytes into a table and no more."""

import gzip
import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import inputs
from benchmarks.measure import Row, seconds
from sdx_core.readers import Upload, assemble, identifiers, read_profile
from sdx_core.readers.evidence import SteadyGenes
from tests.shared_data import shared

# A folder of real files, and what pandas must be told to get through its largest.
FORMATS: dict[str, dict[str, object]] = {
    "gdc_star_counts": {"comment": "#"},
    "star_readspergene": {},
    "salmon_quant_sf": {},
    "rsem_genes_results": {},
    "nfcore_salmon_merged": {},
    "geo_series_matrix": {"comment": "!"},
    "gct": {"skiprows": 2},
    "gdc_mirna_isoforms": {},
}


def read_afresh(upload: Upload) -> None:
    """As the first file with these genes. A later one finds their names already resolved."""
    for remembered in (*vars(assemble).values(), *vars(identifiers).values(), SteadyGenes.among):
        if hasattr(remembered, "cache_clear"):
            remembered.cache_clear()
    read_profile([upload])


def _compare(work: str, name: str, data: bytes, **options: object) -> Row:
    theirs = seconds(lambda: pd.read_csv(io.BytesIO(data), sep="\t", low_memory=False, **options))
    ours = seconds(partial(read_afresh, Upload(name, data)))
    return Row(f"{work}, {len(data) / 1e6:.1f} MB", ours, "`read_csv`", theirs)


def reading(folder: Path) -> Iterator[Row]:
    for name, options in FORMATS.items():
        path = max(shared("formats", name).iterdir(), key=lambda path: path.stat().st_size)
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        yield _compare(name, path.name, data, **options)
    drawn, _ = inputs.more(inputs.counts(), 200)
    logs = np.log2(drawn.div(drawn.sum(axis=1), axis=0) * 1e6 + 1).round(4)
    for work, table in (("20 transcriptomes", drawn[:20]), ("200 as counts", drawn), ("200 as logs", logs)):
        yield _compare(work, "matrix.tsv", inputs.write_matrix(table, folder / "matrix.tsv").read_bytes())
