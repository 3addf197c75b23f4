"""Reading and writing one version of a case."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from sdx_core.errors import SdxError
from sdx_core.report.case import Record, sha256
from sdx_core.store.database import Conflict


@dataclass(frozen=True)
class Version:
    """A record as someone saw it. Every change starts from one, so that a stale view is caught."""

    record: Record
    board_id: str
    reference: str | None  # the kept copy's hash; not the record's if it came without per-sample values
    seal: str = ""  # the hash of the stored text, once final

    @property
    def case_id(self) -> str:
        return self.record.case_id


def parse(text: str, board_id: str, reference: str | None, seal: str | None) -> Version:
    damaged = SdxError("A case was altered or damaged after it was saved. Restore it from a backup.")
    try:
        record = Record.model_validate_json(text)
    except ValueError:
        raise damaged from None
    if seal != (sha256(text) if record.sign_off else None):
        raise damaged
    return Version(record, board_id, reference, seal or "")


def of_case(db: sqlite3.Connection, case_id: str) -> list[Version]:
    """The oldest first."""
    rows = db.execute(
        """SELECT record, board_id, reference, seal FROM versions JOIN cases ON id = case_id
           WHERE case_id = ? ORDER BY number""",
        (case_id,),
    ).fetchall()
    if not rows:
        raise Conflict("This case is no longer in the record: it has been deleted.")
    return [parse(*row) for row in rows]


def of_board(db: sqlite3.Connection, board_id: str) -> tuple[Version, ...]:
    """The latest of each case, in the board's order, without any that has a damaged version."""
    rows = db.execute(
        """SELECT id, record, board_id, reference, seal FROM cases JOIN versions ON case_id = id
           WHERE board_id = ? ORDER BY position, id, number""",
        (board_id,),
    ).fetchall()
    sound = []
    for _, history in groupby(rows, lambda row: row[0]):
        with suppress(SdxError):
            sound.append([parse(*row[1:]) for row in history][-1])
    return tuple(sound)


def insert(db: sqlite3.Connection, record: Record, reference: str | None, text: str | None = None) -> None:
    """`text` is the record as another installation stored and sealed it."""
    text = text or record.model_dump_json()
    db.execute(
        "INSERT INTO versions (case_id, number, reference, seal, record) VALUES (?, ?, ?, ?, ?)",
        (record.case_id, record.version, reference, sha256(text) if record.sign_off else None, text),
    )


def update(db: sqlite3.Connection, record: Record, reference: str | None) -> Version:
    text = record.model_dump_json()
    db.execute(
        "UPDATE versions SET reference = ?, seal = ?, record = ? WHERE case_id = ? AND number = ?",
        (reference, sha256(text) if record.sign_off else None, text, record.case_id, record.version),
    )
    return of_case(db, record.case_id)[-1]


def seal_note(version: Version) -> str:
    """How the log names a final version."""
    return f"version {version.record.version}, seal {version.seal}"


def seal_is_logged(db: sqlite3.Connection, version: Version) -> bool:
    query = "SELECT 1 FROM log WHERE board_id = ? AND case_id = ? AND detail = ?"
    return bool(db.execute(query, (version.board_id, version.case_id, seal_note(version))).fetchone())
