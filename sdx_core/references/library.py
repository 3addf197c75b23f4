"""The references at hand: those built in, and the user's own with their defaults."""

import re
from pathlib import Path

from sdx_core.errors import SdxError
from sdx_core.files import remove, write_atomically
from sdx_core.paths import ASSETS, data_folder
from sdx_core.profile import Profile
from sdx_core.references.bundle import load_reference, lock, save_reference
from sdx_core.references.question import questions
from sdx_core.references.reference import Reference, ReferenceKind

BUILT_IN = ASSETS / "references"
_loaded: dict[Path, tuple[int, Reference]] = {}


def built_in_references(question_id: str) -> tuple[Reference, ...]:
    """In order of preference."""
    return tuple(_load(path) for path in sorted((BUILT_IN / question_id).glob("*.sdxref")))


def local_references(question_id: str) -> list[Reference]:
    """Newest first. A damaged file is left out here; as a default it stops scoring instead."""
    references = []
    for path in sorted(_folder(question_id).glob("*.sdxref"), key=lambda path: -path.stat().st_mtime):
        try:
            references.append(_load(path))
        except SdxError:
            continue
    return references


def add_local(reference: Reference) -> Reference:
    if reference.question not in questions():
        raise SdxError(
            f"This reference answers {reference.question!r}, a question that this SDx does not have."
        )
    locked = lock(reference)
    save_reference(locked, _folder(locked.question) / f"{locked.sha256}.sdxref")
    return locked


def remove_local(sha256: str) -> None:
    for question_id in questions():
        for marker in _folder(question_id).glob("*.default"):
            if _default_in(marker) == sha256:
                remove(marker)
    if path := _local_path(sha256):
        remove(path)
        _loaded.pop(path, None)


def set_default(reference: Reference) -> None:
    """Makes it the default for its question on each kind of assay that it scores."""
    if reference.kind == ReferenceKind.SIMULATED:
        raise SdxError("A simulated reference cannot be a default: it never scores a patient.")
    stored = add_local(reference)
    for marker in _markers(stored):
        write_atomically(marker, stored.sha256.encode())


def clear_default(reference: Reference) -> None:
    for marker in _markers(reference):
        if _default_in(marker) == reference.sha256:
            remove(marker)


def is_default(reference: Reference) -> bool:
    return any(_default_in(marker) == reference.sha256 for marker in _markers(reference))


def describe_reference(reference: Reference) -> str:
    """For a menu, which knows an option only by its label: two references can have one name."""
    standing = "default" if is_default(reference) else reference.kind
    return f"{reference.name} ({standing}, {reference.sha256[:8]})"


def suitable_references(question_id: str, profile: Profile) -> list[Reference]:
    """Those that can score this file: the user's default, then built-in ones, then other local ones."""
    default = _default_for(question_id, profile)
    candidates = [
        *([default] if default else []),
        *built_in_references(question_id),
        *local_references(question_id),
    ]
    unique = {reference.sha256: reference for reference in candidates}
    return [
        reference
        for reference in unique.values()
        if not reference.classifier.misfit(profile)
        and (profile.simulated or reference.kind != ReferenceKind.SIMULATED)
    ]


def choose_reference(question_id: str, profile: Profile) -> Reference | None:
    """The user's default, or else the built-in one that fits best, which may yet decline the file."""
    if default := _default_for(question_id, profile):
        return default
    nearest = None
    for path in sorted((BUILT_IN / question_id).glob("*.sdxref")):
        reference = _load(path)
        if not reference.classifier.misfit(profile):
            return reference
        same_kind = reference.classifier.feature_kind == profile.feature_kind
        if nearest is None or (same_kind and nearest.classifier.feature_kind != profile.feature_kind):
            nearest = reference
    return nearest


def _default_for(question_id: str, profile: Profile) -> Reference | None:
    sha256 = _default_in(_folder(question_id) / f"{profile.assay}.{profile.feature_kind}.default")
    return _load(_folder(question_id) / f"{sha256}.sdxref") if sha256 else None


def _folder(question_id: str) -> Path:
    return data_folder("references", question_id)


def _markers(reference: Reference) -> list[Path]:
    classifier = reference.classifier
    return [
        _folder(reference.question) / f"{assay}.{classifier.feature_kind}.default"
        for assay in classifier.assays
    ]


def _default_in(marker: Path) -> str | None:
    return marker.read_text(encoding="ascii") if marker.exists() else None


def _local_path(sha256: str) -> Path | None:
    if not re.fullmatch("[0-9a-f]{64}", sha256):
        return None
    return next(data_folder("references").glob(f"*/{sha256}.sdxref"), None)


def _load(path: Path) -> Reference:
    """Read again only if the file has changed. One copy of each is kept."""
    modified = path.stat().st_mtime_ns if path.exists() else 0
    kept = _loaded.get(path)
    if kept is None or kept[0] != modified:
        kept = _loaded[path] = (modified, load_reference(path))
    return kept[1]
