import io
import json
import zipfile

import numpy as np
import pytest

from sdx_core.errors import SdxError
from sdx_core.references.bundle import from_bytes, lock, save_reference, to_bytes
from sdx_core.references.library import built_in_references


@pytest.fixture
def reference():
    return built_in_references("serum")[0]


def rewritten(data, name, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return buffer.getvalue()


def test_a_reference_comes_back_the_same(reference):
    data = to_bytes(reference)
    loaded = from_bytes(data, "r")
    assert to_bytes(loaded) == data
    assert loaded.sha256 == lock(reference).sha256
    np.testing.assert_array_equal(loaded.classifier.model.weights, reference.classifier.model.weights)


def test_any_change_gives_another_hash(reference):
    assert lock(reference.model_copy(update={"name": "Other"})).sha256 != lock(reference).sha256


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("reference.json", lambda text: text.replace(b"Index VI", b"Index IX"), "altered"),
        ("arrays/0000.npy", lambda array: array[:-1] + b"\x01", "altered"),
        ("seal.json", lambda seal: json.dumps(json.loads(seal) | {"format": 3}), "newer"),
        ("seal.json", lambda seal: b"[]", "damaged"),
    ],
)
def test_a_tampered_or_newer_file_is_refused(reference, member, change, message):
    with pytest.raises(SdxError, match=message):
        from_bytes(rewritten(to_bytes(reference), member, change), "r")


def test_a_damaged_file_is_refused_or_unharmed(reference):
    data, generator = to_bytes(reference), np.random.default_rng(0)
    refused = 0
    for position in generator.integers(len(data), size=100):
        for damaged in (data[:position], data[:position] + b"\xff" + data[position + 1 :]):
            try:
                assert from_bytes(damaged, "r").sha256 == lock(reference).sha256
            except SdxError:
                refused += 1
    assert refused > 150


def test_one_flipped_bit_that_names_another_compression_is_damage(reference):
    data = bytearray(to_bytes(reference))
    data[data.index(b"PK\x01\x02") + 10] = zipfile.ZIP_BZIP2
    with pytest.raises(SdxError, match="damaged"):
        from_bytes(bytes(data), "r")


def test_a_failed_write_leaves_the_old_file(reference, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "kept" / "r.sdxref"
    path.parent.mkdir()
    path.write_bytes(b"old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(SdxError, match="No space"):
        save_reference(reference, path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]
