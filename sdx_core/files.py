"""Writing a file so that a reader sees all of it or none, and removing one."""

import os
import tempfile
from pathlib import Path

from sdx_core.errors import SdxError


def write_atomically(path: Path, data: bytes) -> None:
    try:
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".sdx-")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise SdxError(f"Could not write {path}: {error.strerror}.") from error


def remove(path: Path) -> None:
    try:
        path.unlink()
    except OSError as error:  # Windows refuses while any program has the file open
        raise SdxError(f"Could not remove {path}: {error.strerror}.") from error
