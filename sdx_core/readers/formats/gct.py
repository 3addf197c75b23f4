"""GCT 1.2 and 1.3: a version line, the matrix's size, then a header.

Version 1.3 also counts its columns that describe features, and its rows that describe samples.
"""

import pandas as pd

from sdx_core.errors import SdxError
from sdx_core.readers import identifiers
from sdx_core.readers.document import Document
from sdx_core.readers.measurements import Measurements


def read(document: Document) -> Measurements | None:
    lines = document.head
    version = lines[0].text.strip('\t,; "')
    if version not in ("#1.2", "#1.3"):
        return None
    sizes = lines[1].text.replace(",", " ").replace(";", " ").split() if len(lines) > 3 else []
    if len(sizes) != (2 if version == "#1.2" else 4) or not all(
        size.isdecimal() and len(size) < 9 for size in sizes
    ):
        raise SdxError("The second line of a GCT file must give the size of its matrix. Export it again.")
    rows, columns, about_rows, about_samples = [*map(int, sizes), 1, 0][:4]
    table = document.table(lines[2])
    first = 1 + about_rows
    if (len(table) - about_samples, len(table.header) - first) != (rows, columns) or not rows or not columns:
        raise SdxError(
            f"Line {document.line_at(lines[1].start)} promises {rows:,} rows and {columns:,} samples, but "
            f"there are {len(table) - about_samples:,} and {len(table.header) - first:,}. If the file was "
            "cut short, copy it again; if you edited it, correct that line."
        )
    described = table.where([row < about_samples for row in range(len(table))])
    body = table.where([row >= about_samples for row in range(len(table))]) if about_samples else table
    others = [i for i in range(1, first) if identifiers.known_share(body.text(i, 100)) > 0.5]
    ids = [
        body.text(i)
        for i in ([0, *others] if identifiers.known_share(body.text(0, 100)) > 0.1 else others or [0])
    ]
    values = body.numbers(range(first, len(table.header)))
    found = Measurements(f"GCT {version[1:]}", table.header[first:], ids, values, notes=table.notes)
    if about_samples:
        facts = described.frame().to_numpy()
        found.characteristics = pd.DataFrame(facts[:, first:].T, columns=facts[:, 0])
    return found
