"""Where a plain table's header and values begin, among titles, comments and rows of groups or units."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sdx_core.errors import SdxError
from sdx_core.readers import identifiers
from sdx_core.readers.document import ID_HEADER, Document, Line, trimmed
from sdx_core.readers.numbers import is_missing, is_value
from sdx_core.readers.table import key, spread
from sdx_core.wording import some

WANTED = "Upload a table with a gene or microRNA in each row and a sample in each column."
_TYPICAL = 20  # rows


class Top(NamedTuple):
    titles: list[Line]
    header: Line | None
    descriptions: list[Line]  # text between the header and the values
    first: Line


class _Rows:
    """Each line's cells, split when first wanted: most lines never are."""

    def __init__(self, document: Document) -> None:
        self.lines, self.delimiter = document.head, document.delimiter
        self._split: dict[int, list[str]] = {}

    def __getitem__(self, index: int) -> list[str]:
        if index not in self._split:
            self._split[index] = self.lines[index].cells(self.delimiter)
        return self._split[index]

    def valued(self, first: int) -> Iterator[list[str]]:
        rows = map(self.__getitem__, range(first, len(self.lines)))
        return (
            row for row in rows if len(trimmed(row)) > 1 and any(map(is_value, row[:-101:-1] + row[:100]))
        )

    def typical(self) -> list[list[str]]:
        """Rows of values from the later half, clear of titles and of a table's odd first rows."""
        if len(later := list(islice(self.valued(len(self.lines) // 2), _TYPICAL))) == _TYPICAL:
            return later
        valued = list(self.valued(0))
        return valued[len(valued) // 2 :][:_TYPICAL]


class _Shape:
    """Which columns hold numbers and which names the row."""

    def __init__(self, body: list[list[str]]) -> None:
        self.width = Counter(len(trimmed(row)) for row in body).most_common(1)[0][0]
        tested = sorted({*spread(self.width, 30), *range(min(self.width, 30))})
        columns = {i: [row[i] for row in body if i < len(row) and not is_missing(row[i])] for i in tested}
        used = [i for i in tested if columns[i]]
        texts = [i for i in used if 2 * sum(map(is_value, columns[i])) < len(columns[i])]
        self.margin = used[0] if used else 0
        self.label = texts[0] if texts else self.margin
        self.numeric = [i for i in used if i != self.label and i not in texts]

    def name(self, row: list[str]) -> str:
        return row[self.label] if self.label < len(row) else ""

    def cells(self, row: list[str]) -> list[str]:
        return [row[i] for i in self.numeric if i < len(row) and row[i]]

    def heads_ids(self, row: list[str]) -> bool:
        return self.name(row) not in ("+", "-") and ID_HEADER.fullmatch(key(self.name(row))) is not None

    def holds_values(self, row: list[str]) -> bool:
        cells = [cell for cell in self.cells(row) if not is_missing(cell)]
        # Samples may be named by numbers, so a heading over the identifiers also makes a header.
        named = not self.heads_ids(row) and not row[0].startswith("#") and not self.name(row).endswith(":")
        return named and 2 * sum(map(is_value, cells)) > len(cells) and len(row) >= self.width - 1

    def is_wide(self, row: list[str]) -> bool:
        filled, full = sum(map(bool, row)), self.width - self.margin
        one_short = len(row) == self.width - 1 == filled and (filled > 1 or " " not in row[0])  # as R writes
        return (bool(self.cells(row)) and filled >= full / 2) or (one_short and not row[0].startswith("#"))


def locate(document: Document) -> Top:
    lines, rows = document.head, _Rows(document)
    shape = _Shape(typical) if (typical := rows.typical()) else None

    def next_values(first: int) -> int | None:
        return next((i for i in range(first, len(lines)) if shape and shape.holds_values(rows[i])), None)

    start = next_values(0)
    if shape is None or start is None:
        found = "names, but no rows under them" if len(lines) == 1 else "no rows with a name and numbers"
        number, text = document.line_at(lines[0].start), some([lines[0].text.strip()])
        raise SdxError(f'Found {found}; line {number} reads "{text}". {WANTED}')

    # A title can hold a number too ("Run, 12"), but then a header follows it.
    for index in range(start + 1, min(start + 15, len(lines) - 1)):
        below = shape.heads_ids(rows[index]) and shape.is_wide(rows[index]) and next_values(index)
        if below and not any(identifiers.is_feature(shape.name(rows[i])) for i in range(start, index)):
            if shape.name(rows[index]):
                start = below
            break
    above = [i for i in range(start) if shape.is_wide(rows[i])]
    # A row of missing or mistyped values is still a row.
    while start and len(rows[start - 1]) >= shape.width:
        row = rows[start - 1]
        blank = shape.cells(row) and all(map(is_missing, shape.cells(row))) and not shape.heads_ids(row)
        headed = any(i < start - 1 for i in above) or not shape.cells(row)
        if not blank and not (headed and identifiers.is_feature(shape.name(row))):
            break
        start -= 1
    above = [i for i in above if i < start]

    if not above:
        names, cells = [shape.name(rows[i]) for i in range(start, len(lines))], shape.cells(rows[start])
        numbered = len(set(cells)) == len(cells) > 1 and all(cell.isdecimal() for cell in cells)
        if numbered and not identifiers.is_feature(names[0]) and identifiers.known_share(names[1:]) > 0.95:
            return Top(lines[:start], lines[start], [], lines[start + 1])
        return Top(lines[:start], None, [], lines[start])

    def fitness(index: int) -> tuple[bool, int, int]:
        """Samples' names differ from column to column, where groups and units repeat."""
        row = rows[index]
        heading = bool(shape.name(row)) and shape.heads_ids(row) and not shape.name(row).endswith(":")
        return heading, len(set(shape.cells(row))), index

    header = max(above, key=fitness)
    return Top(lines[:header], lines[header], lines[header + 1 : start], lines[start])
