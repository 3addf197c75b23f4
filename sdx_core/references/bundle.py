"""The .sdxref file: a zip of one JSON description and NumPy arrays, with a hash over them all."""

import hashlib
import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from sdx_core.errors import SdxError
from sdx_core.files import write_atomically
from sdx_core.references.guards import Effect
from sdx_core.references.reference import Reference

FORMAT_VERSION = 2  # adds checks that stop a call at `leans`; a reference without one is still format 1
MAX_UNPACKED_BYTES = 2 * 1024**3
_SEAL = "seal.json"
_DESCRIPTION = "reference.json"
_ARRAY = "$array"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError)


def _members(reference: Reference) -> dict[str, bytes]:
    members: dict[str, bytes] = {}

    def store(array: np.ndarray) -> dict[str, str]:
        name = f"arrays/{len(members):04}.npy"
        buffer = io.BytesIO()
        np.save(buffer, np.ascontiguousarray(array), allow_pickle=False)
        members[name] = buffer.getvalue()
        return {_ARRAY: name}

    members[_DESCRIPTION] = json.dumps(reference.model_dump(exclude={"sha256"}), default=store).encode()
    return members


def _digest(members: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(members):
        digest.update(f"{name}:{len(members[name])}:".encode())
        digest.update(members[name])
    return digest.hexdigest()


def lock(reference: Reference) -> Reference:
    """The reference with the hash of its contents, which every result then carries."""
    return reference.model_copy(update={"sha256": _digest(_members(reference))})


def to_bytes(reference: Reference) -> bytes:
    members = _members(reference)
    screen = reference.classifier.screen
    leans = screen and any(guard.effect == Effect.LEAN for guard in screen.guards)
    seal = json.dumps({"format": FORMAT_VERSION if leans else 1, "sha256": _digest(members)}).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in {_SEAL: seal, **members}.items():
            entry = zipfile.ZipInfo(name)  # its fixed date and system keep the bytes reproducible
            entry.create_system = 3
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def from_bytes(data: bytes, name: str) -> Reference:
    def restore(item: dict[str, Any]) -> Any:
        if _ARRAY not in item:
            return item
        array = np.load(io.BytesIO(members[item[_ARRAY]]), allow_pickle=False)
        array.setflags(write=False)
        return array

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise SdxError(f"{name} unpacks to more than 2 GB, the limit for a reference.")
            members = {member: archive.read(member) for member in archive.namelist()}
        seal = json.loads(members.pop(_SEAL))
        if seal["format"] > FORMAT_VERSION:
            raise SdxError(f"{name} was written by a newer version of SDx. Update SDx to open it.")
        if seal["sha256"] != _digest(members):
            raise SdxError(f"{name} was altered after it was locked. Get a fresh copy from its maker.")
        return Reference(**json.loads(members[_DESCRIPTION], object_hook=restore), sha256=seal["sha256"])
    except _DAMAGE as error:
        raise SdxError(f"{name} is damaged or is not an SDx reference. Get a fresh copy.") from error


def save_reference(reference: Reference, path: Path) -> None:
    write_atomically(path, to_bytes(reference))


def load_reference(path: Path) -> Reference:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SdxError(f"Could not open {path}: {error.strerror}.") from error
    return from_bytes(data, path.name)
