from datetime import date
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from sdx_core.report.case import score_case
from sdx_core.store import boards, cases, database
from tests.report import toy
from tests.store.disk import sql


@pytest.fixture
def board():
    board_id = boards.create_board("Tuesday", date(2027, 1, 5), "ana").id
    cases.add_cases(board_id, [toy.case(), score_case(toy.run(), "Jensen-18", "custom")], "ana")
    return boards.open_board(board_id)


def open_page(**address):
    app = AppTest.from_file(Path(__file__).parents[2] / "app.py", default_timeout=120)
    app.switch_page("pages/board.py").query_params.update(address)
    return checked(app.run())


def checked(app):
    assert not app.exception
    return app


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_the_arrows_save_the_order(board):
    checked(open_page().button(f"move-Down-{board.cases[0].case_id}").click().run())
    assert boards.open_board(board.id).cases == board.cases[::-1]


def test_an_entry_that_could_not_be_saved_is_held_for_another_try(board, monkeypatch):
    app = open_page(board=board.id, case=board.cases[0].case_id)
    with monkeypatch.context() as patch:
        patch.setattr(database, "_SETTINGS", (*database._SETTINGS, "query_only = ON"))
        checked(labelled(app.text_input, "Site").set_value("Thigh").run())
    assert "Not saved" in app.error[0].value
    assert labelled(app.text_input, "Site").value == ""
    assert not checked(app.button("retry-site").click().run()).error
    assert cases.history(board.cases[0].case_id)[0].record.details.site == "Thigh"


def test_two_boards_of_one_title_and_date_stay_apart(board):
    boards.create_board(board.title, board.meeting, "ana")
    assert len(set(open_page().sidebar.selectbox[0].options)) == 2


def test_a_link_to_what_was_deleted_says_so(board):
    cases.delete_case(board.cases[0], "ana")
    assert "deleted" in open_page(board=board.id, case=board.cases[0].case_id).warning[0].value
    assert "deleted" in open_page(board="B-22222-22222").warning[0].value


@pytest.mark.parametrize("view", ["", "Markers", "Heatmap", "PCA", "Drivers"])
def test_no_view_in_the_room_names_a_patient_of_the_reference(board, view):
    app = open_page(board=board.id, mode="present", view=view)
    charts = [chart.proto.spec for chart in app.get("plotly_chart")]
    assert charts
    assert not any(name in "".join(charts) for name in ("archive-patient", "Kowalska"))


def test_a_gene_with_no_reference_is_set_among_the_case_s_own(board):
    address = {"board": board.id, "case": board.cases[1].case_id, "mode": "present"}
    app = open_page(**address, gene="wt1")
    values = toy.run().values.loc["Jensen-18"]
    assert (
        f"above {(values < values['WT1']).mean():.0%} of the genes" in app.get("plotly_chart")[0].proto.spec
    )
    assert "no other tumour" in app.warning[0].value
    assert "not measured" in open_page(**address, gene="TP53").error[0].value


def test_a_damaged_board_does_not_bar_the_others(board):
    older = boards.create_board("Last week", date(2026, 12, 29), "ana")
    sql("UPDATE versions SET record = '{'")
    app = open_page()
    assert "damaged" in app.error[0].value
    assert checked(app.sidebar.selectbox[0].select(older.id).run()).title[0].value == "Last week"


def test_a_damaged_case_is_named_and_does_not_bar_its_board(board):
    (third,) = cases.add_cases(board.id, [toy.case("Moreau-19")], "ana")
    bad, second = (version.case_id for version in board.cases)
    sql(f"UPDATE versions SET record = '{{' WHERE case_id = '{bad}'")
    room = open_page(board=board.id, mode="present")
    assert not room.error
    assert any("1 damaged case left out" in item.proto.body for item in room.get("html"))
    assert bad in open_page(board=board.id, case=bad, mode="present").error[0].value
    app = checked(open_page().button(f"move-Down-{second}").click().run())
    assert [bad in error.value for error in app.error] == [True]
    assert not checked(labelled(app.button, "Delete them for good").click().run()).error
    assert sql("SELECT id FROM cases ORDER BY position") == [(third,), (second,)]


def test_a_case_whose_earlier_version_is_damaged_can_be_deleted_alone(board):
    bad, other = board.cases
    cases.amend(cases.finalise(bad, "A. Signer", "ana"), "New FISH result", "ana")
    sql("DROP TRIGGER final_never_changes")
    sql(f"UPDATE versions SET record = '{{' WHERE case_id = '{bad.case_id}' AND number = 1")
    app = open_page()
    assert bad.case_id in app.error[0].value
    assert not checked(labelled(app.button, "Delete them for good").click().run()).error
    assert sql("SELECT id FROM cases") == [(other.case_id,)]


def test_an_accession_in_the_name_of_a_test_is_hidden_in_the_room(board):
    cases.edit_details(board.cases[0], "ana", accession="H27-001", tests={"SOX10 on H27-001": "negative"})
    page = " ".join(item.proto.body for item in open_page(board=board.id, mode="present").get("html"))
    assert "SOX10 on [hidden]" in page
    assert "H27-001" not in page
