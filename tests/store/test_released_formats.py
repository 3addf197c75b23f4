"""What a released SDx saved must open and verify in every later one. Add a file for each new format.

format-1.sdxboard is the toy run: two cases, one of them final with a draft amendment.
format-2.sdxref is built on the made-up cohort, with a check that stops a Ewing call at `leans`.
"""

import json
import zipfile
from io import BytesIO
from pathlib import Path

import pytest

from sdx_core.assessment.assess import assess
from sdx_core.references.bundle import load_reference, lock, to_bytes
from sdx_core.report.pdf import case_pdf
from sdx_core.store import boards, cases, exchange
from sdx_core.store.verify import verify_case
from tests.training.cohorts import CIC, EWING, draw


@pytest.mark.parametrize("name", ["format-1.sdxboard"])
def test_an_old_board_opens_verifies_and_prints(name):
    board = boards.open_board(exchange.import_board(Path(__file__).with_name(name).read_bytes(), "ana"))
    verdicts = [verdict for version in board.cases for verdict in verify_case(version.case_id)]
    assert [verdict.faults for verdict in verdicts] == [()] * 3
    assert case_pdf(cases.open_case(board.cases[0])).startswith(b"%PDF")


def test_a_reference_with_a_check_that_only_leans_opens_and_is_marked_as_format_2():
    reference = load_reference(Path(__file__).with_name("format-2.sdxref"))
    results = assess(draw({CIC: 1, EWING: 1}, seed=1)[0], "round-cell", reference)
    assert [(result.outcome, result.call) for result in results] == [("supports", "cic"), ("leans", "ewing")]
    assert lock(reference).sha256 == reference.sha256
    with zipfile.ZipFile(BytesIO(to_bytes(reference))) as archive:
        assert json.loads(archive.read("seal.json"))["format"] == 2
