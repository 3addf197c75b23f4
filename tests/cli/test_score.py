import json
import os
import subprocess
import sys

import pytest

from sdx_core.cli.workers import FILES_A_WORKER
from sdx_core.paths import APP_ROOT
from tests.cases import CIC, as_profile, sarcoma

HEAVY = {"sklearn", "scipy", "umap", "plotly", "streamlit", "statsmodels", "typst"}


def sdx(*arguments, options=()):
    command = [sys.executable, *options, "-m", "sdx_core", *map(str, arguments)]
    env = os.environ | {"PYTHONIOENCODING": "utf-8"}  # Windows would give the pipe its code page
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=APP_ROOT, env=env, check=False)


@pytest.fixture
def case_file(tmp_path):
    path = tmp_path / "case.tsv"
    as_profile(thigh=sarcoma(CIC), other=sarcoma()).values.T.round(3).to_csv(
        path, sep="\t", index_label="gene"
    )
    return path


def test_json_has_one_item_a_sample_and_no_heavy_library_is_loaded(case_file):
    run = sdx("score", case_file, "--question", "round-cell", "--json", options=("-X", "importtime"))
    thigh, other = json.loads(run.stdout)
    assert (thigh["sample"], thigh["outcome"], thigh["call"]) == ("thigh", "leans", "cic")
    assert thigh["score"] > other["score"]
    assert (thigh["baseline"]["marker"], thigh["baseline"]["positive"]) == ("ETV4", True)
    assert len(thigh["reference"]["sha256"]) == 64
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "pandas" in imported
    assert not imported & HEAVY


def test_a_unit_is_taken_as_people_spell_it(case_file):
    assert "leans towards CIC" in sdx("score", case_file, "--question", "round-cell", "--unit", "FPKM").stdout


def test_a_file_that_does_not_suit_the_question_is_not_an_error(case_file):
    run = sdx("score", case_file, "--question", "serum")
    assert run.returncode == 0
    assert "thigh: Not assessable" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--question", "ewing"], "no question"),
        (["--question", "rms", "--unit", "litres"], "no unit"),
        (["--question", "rms", "--reference", "none.sdxref"], "Could not open"),
    ],
)
def test_bad_input_exits_2_with_one_message(case_file, arguments, message):
    run = sdx("score", case_file, *arguments)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)
    assert message in run.stderr


def test_many_files_shared_between_cores_keep_their_order_and_their_results(tmp_path):
    profile = as_profile(cic=sarcoma(CIC), other=sarcoma()).values.round(3)
    files = [tmp_path / f"{number}.tsv" for number in range(2 * FILES_A_WORKER)]
    for number, path in enumerate(files):
        profile.iloc[number % 2].rename(f"S{number}").to_csv(path, sep="\t", index_label="gene")
    together = json.loads(sdx("score", *files, "--question", "round-cell", "--json").stdout)
    assert [result["sample"] for result in together] == [f"S{number}" for number in range(len(files))]
    assert together[-2:] == json.loads(sdx("score", *files[-2:], "--question", "round-cell", "--json").stdout)

    for bad in (files[-1], files[0]):
        bad.write_bytes(b"%PDF")
        run = sdx("score", *files, "--question", "round-cell", "--json")
        assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)
        assert run.stderr.startswith(f"{bad.name}: This is a PDF")
