"""One plain file, or one sheet of a workbook, in which a format looks for its table."""

import codecs
import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple
from unicodedata import normalize

from sdx_core.errors import SdxError
from sdx_core.readers import limits, workbook
from sdx_core.readers.numbers import PADDING, is_missing, is_number
from sdx_core.readers.table import Table, key, split
from sdx_core.readers.upload import ReadOptions, Upload

HDF5 = b"\x89HDF"
csv.field_size_limit(limits.MAX_LINE_BYTES)  # fusion callers list every read in one cell

_DELIMITERS = "\t;,"
_BLANK = PADDING + _DELIMITERS
_NOT_TABLES = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"BAM\x01": "aligned reads (BAM)",
    b"@HD\t": "aligned reads (SAM)",
    b"##fileformat=VCF": "a list of variants (VCF)",
    b"[CEL]": "a raw Affymetrix scan (CEL)",
    b"X\n\x00\x00": "an R object",
    b"RDX": "an R workspace",
    b"PK\x03\x04": "an archive inside an archive",
    b"BZh9": "compressed with bzip2",
    b"7z\xbc\xaf": "a 7-Zip archive",
}
_FASTQ = re.compile(rb"@.*\r?\n[ACGTN]{20,}\r?\n\+")
# A quoted cell may hold line breaks, as a heading wrapped in a spreadsheet does.
_LINE = re.compile(rb'(?:[^\n"]++|(?<![^\t;,\n])"[^"\t]{0,200}+"(?![^\t;,\n])|")++')
_WORD_AFTER_FIRST_CELL = re.compile(r"[\t;,][ \"]*[A-Za-z](?![Aa]\b)")
_SEPARATOR_NOTE = re.compile(r'"?sep=."?')  # Excel's
_ASK = "Upload the table of expression values as text, Excel, gzip or zip."
# What heads a column of identifiers, by `key`.
ID_HEADER = re.compile(
    r"(hugo|hgnc|ensembl|entrez|ncbi|refseq|external|official|approved|mature|tracking)?"
    r"(genes?|features?|mirnas?|micrornas?|mir|probes?(set)?|targets?|transcripts?|tx|markers?|assay|detector"
    r"|samples?|patient|case|row)?(short)?(id|ids|idref|identifier|symbols?|names?)?|unnamed0|x|index"
)


class Line(NamedTuple):
    start: int
    end: int
    text: str

    def cells(self, delimiter: str) -> list[str]:
        if '"' in self.text or delimiter == " ":
            text = self.text.replace("\n", " ")
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
        else:
            cells = self.text.split(delimiter)
        return [cell.strip(PADDING) for cell in cells]


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


@cache  # every file is asked about every format's columns
def _spellings(columns: tuple[str, ...]) -> list[set[str]]:
    return [set(map(key, column.split("|"))) for column in columns]


def _is_one_short(header: list[str], rows: list[list[str]]) -> bool:
    """Whether the header lacks its first cell, as R writes it, and not its last."""
    names = trimmed(header)
    longer = [row for row in map(trimmed, rows) if len(row) == len(names) + 1]
    if not names or len(longer) <= len(rows) / 2:
        return False
    if not ID_HEADER.fullmatch(key(names[0])):
        return True
    second, last = (
        2 * sum(is_number(row[i]) or is_missing(row[i]) for row in longer) > len(longer) for i in (1, -1)
    )
    if not last or not second:
        return last
    if len(names) == 1 or len(header) > len(names):
        return False
    raise SdxError(
        f"The header has {len(names)} cells and the rows have {len(names) + 1}, so values cannot be "
        "matched to samples. Give every column a name, the first too."
    )


@dataclass
class Document:
    name: str
    data: bytes = field(repr=False)  # UTF-8 with \n line ends, unless it is HDF5
    options: ReadOptions = field(default_factory=ReadOptions)
    sheet: str | None = None
    first_line: int = 1

    @cached_property
    def head(self) -> list[Line]:
        """The first lines that hold anything; fewer if they are long."""
        lines: list[Line] = []
        for match in _LINE.finditer(self.data):
            start, end = match.span()
            limits.check(end - start, limits.MAX_LINE_BYTES, "characters on one line")
            text = match[0].decode(errors="replace")
            if text.strip(_BLANK) and not ("sep=" in text and _SEPARATOR_NOTE.fullmatch(text)):
                lines.append(Line(start, end + 1, text))
            if len(lines) >= (10 if start >= 1_000_000 else 30 if start >= 60_000 else 200):
                break
        return lines

    def line_at(self, position: int) -> int:
        """Its number in the file, for a message."""
        return self.first_line + self.data.count(b"\n", 0, position)

    @cached_property
    def delimiter(self) -> str:
        """The first separator that gives most of the later lines one width."""
        lines = [line for line in self.head if not line.text.startswith("#")] or self.head
        lines = lines[len(lines) // 3 :][-12:]
        shares = {}
        for delimiter in _DELIMITERS + " |":
            widths = Counter(len(line.cells(delimiter)) for line in lines if delimiter in line.text)
            del widths[1]
            agreeing = widths.total() if delimiter == "\t" else max(widths.values(), default=0)
            shares[delimiter] = agreeing / max(len(lines), 1)
            if shares[delimiter] > 0.7:
                return delimiter
        return max(shares, key=shares.__getitem__)

    @cached_property
    def _headings(self) -> list[tuple[Line, str, set[str]]]:
        return [
            (line, delimiter, set(map(key, line.text[:800].split(delimiter))))
            for line in self.head[:100]
            if _WORD_AFTER_FIRST_CELL.search(line.text, 0, 800)
            for delimiter in _DELIMITERS
            if delimiter in line.text
        ]

    def find(self, *columns: str) -> tuple[Line, str] | None:
        """The line that names all these columns, and its separator. `a|b` accepts either name."""
        wanted = _spellings(columns)
        return next(
            ((line, sep) for line, sep, keys in self._headings if all(w & keys for w in wanted)), None
        )

    def table_with(self, *columns: str) -> Table | None:
        found = self.find(*columns)
        return None if found is None else self.table(found[0], delimiter=found[1])

    def table(self, header: Line | None, first: Line | None = None, delimiter: str | None = None) -> Table:
        """The rows from `first` on, or else those under `header`."""
        delimiter = delimiter or self.delimiter
        start = first.start if first else header.end if header else 0
        names = trimmed(header.cells(delimiter)) if header else []
        rows = [line.cells(delimiter) for line in [ln for ln in self.head if ln.start >= start][:9]]
        width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 1
        notes = []
        if header and _is_one_short(header.cells(delimiter), rows):
            names = ["", *names]
            notes.append("The header is one cell short, as R writes it, and was realigned.")
        names += [""] * (width - len(names))
        limits.check_shape(self.data.count(b"\n", start), len(names))
        body = memoryview(self.data)[start:]
        if delimiter == " ":
            body = memoryview(re.sub(rb"(?m)^ +| +(?= )", b"", body))
        table = split(body, delimiter, names, self.line_at(start))
        table.notes += notes
        return table

    def section(self, start: bytes, end: bytes) -> "Document | None":
        """The lines between one that begins with the pattern `start` and the next that begins with `end`."""
        # Patterns that begin with a line end are searched much faster than those anchored with ^.
        opening = re.match(rb'(?i)[ "]*(?:' + start + rb").*", self.data)
        opening = opening or re.search(rb'(?i)\n[ "\t;,]*(?:' + start + rb").*", self.data)
        if opening is None:
            return None
        closing = re.compile(rb'(?i)\n[ "]*(?:' + end + b")").search(self.data, opening.end())
        data = self.data[opening.end() : closing.start() + 1 if closing else None]
        return replace(self, data=data, first_line=self.line_at(opening.end()))

    def mentions(self, pattern: str) -> bool:
        """Whether one of the first lines begins with the pattern."""
        return re.search(rf"\0(?i:{pattern})", self._openings) is not None

    @cached_property
    def _openings(self) -> str:
        return "".join("\0" + line.text.lstrip(' "\t')[:200] for line in self.head)


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """What is not Unicode came from Excel on Windows."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", errors="replace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)


def _as_text(data: bytes) -> bytes:
    for magic, kind in _NOT_TABLES.items():
        if data.startswith(magic):
            raise SdxError(f"This is {kind}, not a table. {_ASK}")
    if _FASTQ.match(data[:2000]):
        raise SdxError(f"These are raw reads (FASTQ), which must be quantified first. {_ASK}")
    encoding = json.detect_encoding(data)  # UTF-8, 16 or 32, by the byte-order mark or where the zeros fall
    if encoding != "utf-8" or not (data.isascii() or b"\0" in data):
        data = normalize("NFKC", data.decode(encoding, errors="windows-1252")).encode()
    if b"\0" in data or re.search(rb"[\x01-\x08]", data[:2000]):
        raise SdxError(f"This is a binary file of a kind that SDx does not read. {_ASK}")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removesuffix(b"\x1a")


def documents(file: Upload, options: ReadOptions) -> Iterator[Document]:
    """An unpacked file as one document, or as one for each sheet."""
    if file.data.startswith(HDF5):
        yield Document(file.name, file.data, options)
        return
    texts = workbook.sheets(file.data, options.sheet) if workbook.is_workbook(file.data) else None
    empty = True
    for sheet, text in texts or [(None, _as_text(file.data))]:
        # Two sections of a file can each hold a table.
        limits.check(text.count(b"\n"), 2 * limits.MAX_ROWS, "lines")
        document = Document(file.name, text, options, sheet)
        if document.head:
            empty = False
            yield document
    if empty:
        raise SdxError("The file is empty. Export it again.")
