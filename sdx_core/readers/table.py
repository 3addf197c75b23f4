"""Delimited text, split into columns that stay text until a format asks for numbers."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from sdx_core.errors import SdxError
from sdx_core.readers import numbers
from sdx_core.wording import some

_BATCH_CELLS = 1_000_000
_SHORT = 1000  # rows
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def key(name: str) -> str:
    """A column's name without case, spaces or punctuation. QuantStudio spells Ct with a Cyrillic т."""
    return _NOT_ALPHANUMERIC.sub("", name.casefold().replace("т", "t").replace("δ", "delta"))


def is_total(name: str) -> bool:
    return key(name) in ("total", "totals", "grandtotal", "sum", "mean", "average")


@lru_cache(maxsize=64)
def spread(count: int, most: int) -> tuple[int, ...]:
    """At most this many positions, evenly spaced."""
    return tuple(np.linspace(0, count - 1, min(count, most)).astype(int).tolist())


@dataclass
class Table:
    header: list[str]
    cells: pa.Table
    delimiter: str
    short_row: tuple[int, int] | None = None  # the line and width of the shortest row that was padded
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return self.cells.num_rows

    @cached_property
    def keys(self) -> list[str]:
        return [key(name) for name in self.header]

    def find(self, *names: str) -> int | None:
        """The position of the first of these columns that the table has."""
        return next((self.keys.index(key(name)) for name in names if key(name) in self.keys), None)

    def position(self, column: int | str) -> int:
        found = column if isinstance(column, int) else self.find(column)
        if found is None or found >= len(self.header):
            raise SdxError(f"The column {column} is missing. Upload the file as the pipeline wrote it.")
        return found

    def refuse_repeated(self, column: str) -> None:
        """For a format that holds one sample, where reading the first column would lose the others."""
        if (repeats := self.keys.count(key(column))) > 1:
            raise SdxError(
                f"There are {repeats} columns named {column}, so several samples were put side by side. "
                "Upload each sample's own file, or keep one column for each, headed with its name."
            )

    def text(self, column: int | str, most: int | None = None) -> list[str]:
        """With `most`, only so many cells, evenly spaced."""
        cells = self.cells.column(self.position(column))
        rows = spread(len(self), most) if most and most < len(self) else None
        if len(self) > _SHORT:
            chosen = cells.take(np.array(rows)) if rows else cells
            return pc.utf8_trim(chosen, numbers.PADDING).to_numpy().tolist()
        texts = cells.to_pylist()  # quicker than setting Arrow to work
        return [text.strip(numbers.PADDING) for text in (map(texts.__getitem__, rows) if rows else texts)]

    def distinct(self, column: int) -> int:
        return pc.count_distinct(self.cells.column(column)).as_py()

    def is_numeric(self, column: int) -> bool:
        cells = [cell for cell in self.text(column, 40) if not numbers.is_missing(cell)]
        return sum(map(numbers.is_number, cells)) >= len(cells) / 2

    def numbers(self, columns: Sequence[int | str], words: dict[str, str] | None = None) -> np.ndarray:
        """One row of floats for each column."""
        positions = [self.position(column) for column in columns]
        if self.short_row and len(positions) > 1 and max(positions) >= self.short_row[1]:
            raise SdxError(
                f"Line {self.short_row[0]} has {self.short_row[1]} cells where the others have "
                f"{len(self.header)}, so its values cannot be matched to samples. Fill gaps with NA."
            )
        chosen = [positions[i] for i in spread(len(positions), max(4, 4000 // max(len(self), 20)))]
        notation = numbers.find_notation([c for i in chosen for c in self.text(i, 1000)], self.delimiter)
        if notation.note and notation.note not in self.notes:
            self.notes.append(notation.note)
        values = np.empty((len(positions), len(self)))
        step = _BATCH_CELLS // (len(self) + 1) + 1
        for start in range(0, len(positions), step):
            batch = positions[start : start + step]
            cells = pa.chunked_array(
                [chunk for i in batch for chunk in self.cells.column(i).chunks], pa.string()
            )
            try:
                parsed = numbers.parse(cells, notation, words or {})
            except numbers.NotANumberError as error:
                column, row = divmod(error.position, len(self))
                raise SdxError(
                    f'Found "{some([self.text(batch[column])[row]])}" where a number should be, in row '
                    f"{some([self.text(0)[row]])}, column {self.header[batch[column]] or batch[column] + 1}. "
                    "Correct it, or empty the cell if the value is unknown."
                ) from None
            values[start : start + step] = parsed.reshape(len(batch), len(self))
        return values

    def where(self, keep: Sequence[bool] | np.ndarray) -> "Table":
        cells = self.cells.filter(pa.array(keep, pa.bool_()))
        return Table(self.header, cells, self.delimiter, self.short_row, self.notes)

    def frame(self) -> pd.DataFrame:
        frame = pd.DataFrame({i: self.text(i) for i in range(len(self.header))}, dtype=object)
        return frame.set_axis(self.header, axis=1)


def _columns(body: bytes | memoryview, delimiter: str, width: int) -> pa.Table:
    names = [str(i) for i in range(width)]
    return arrow_csv.read_csv(
        pa.BufferReader(body),
        arrow_csv.ReadOptions(column_names=names, block_size=max(1 << 22, width * 8192), use_threads=False),
        arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def _squared(text: str, delimiter: str, width: int, first_line: int) -> tuple[bytes, tuple[int, int] | None]:
    """Rewrite ragged rows to one width, without the comments among them."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    output = io.StringIO()
    writer = csv.writer(output, delimiter="\t", lineterminator="\n")
    short: tuple[int, int] | None = None
    cut, line = False, first_line
    try:
        for row in reader:
            if any(row) and not (row[0].startswith("#") and len(row) != width):
                if any(cell.strip() for cell in row[width:]):
                    raise SdxError(
                        f"Line {line} has {len(row)} cells where the others have {width}. Check it for a "
                        "stray separator, or a comma inside a name or number."
                    )
                cut = len(row) < width and any(map(numbers.is_number, row[1:]))
                if cut and (short is None or len(row) < short[1]):
                    short = (line, len(row))
                writer.writerow(row[:width] + [""] * (width - len(row)))
            line = first_line + reader.line_num
    except csv.Error as error:
        raise SdxError(f"Line {line} opens a quotation mark that is never closed. Remove it.") from error
    if cut and not text.endswith("\n"):
        raise SdxError(f"The file stops in the middle of line {line - 1}. Copy or download it again.")
    return output.getvalue().encode(), short


def split(body: memoryview, delimiter: str, header: list[str], first_line: int) -> Table:
    """The rows under a header, without empty rows and without columns that are empty and unnamed."""
    short = None
    try:
        cells = _columns(body, delimiter, len(header))
    except pa.ArrowInvalid:
        squared, short = _squared(str(body, "utf-8"), delimiter, len(header), first_line)
        if not squared:
            raise SdxError("There are no rows under the header. Upload the complete file.") from None
        cells = _columns(squared, "\t", len(header))

    def filled(column: int) -> np.ndarray:
        return pc.binary_length(pc.utf8_trim(cells.column(column), numbers.PADDING)).to_numpy() > 0

    if len(header) > 1 and not all(header):
        used = [i for i, name in enumerate(header) if name or filled(i).any()] or [0]
        header, cells = [header[i] for i in used], cells.select(used)
    keep = filled(0)
    for column in range(1, len(header)):
        if keep.all():
            break
        keep = keep | filled(column)
    table = Table(header, cells, delimiter, short)
    if not keep.any():
        raise SdxError("There are no rows under the header. Upload the complete file.")
    return table if keep.all() else table.where(keep)
