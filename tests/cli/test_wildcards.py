from pathlib import Path

from sdx_core.cli import expand


def test_brackets_are_part_of_a_name(tmp_path):
    (tmp_path / "case1.tsv").touch()
    asked = ["score", str(tmp_path / "case[1].tsv")]
    assert expand(asked) == asked


def test_a_wildcard_gives_its_files_in_order_or_stays(tmp_path):
    folder = tmp_path / "run [2]"
    folder.mkdir()
    for name in ("b.tsv", "a.tsv", "c.csv"):
        (folder / name).touch()
    found = expand([str(folder / "*.tsv"), str(folder / "*.gct")])
    assert [Path(path).name for path in found] == ["a.tsv", "b.tsv", "*.gct"]
