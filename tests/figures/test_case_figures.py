import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.stats import chi2

from sdx_core.assessment.assess import assess
from sdx_core.assessment.explain import case_levels, drivers
from sdx_core.errors import SdxError
from sdx_core.figures import case_data
from sdx_core.figures.case_plots import scatter_figure
from sdx_core.figures.case_strips import marker_figure, strip_figure
from sdx_core.figures.strips import THIS_CASE, baseline_strip, marker_strip, score_caption, score_strip
from sdx_core.figures.style import marks
from sdx_core.references.library import built_in_references
from sdx_core.references.question import questions
from sdx_core.simulate.examples import example_profile, example_reference


@pytest.fixture(scope="module", params=["simulated", "built-in"])
def case(request):
    profile = example_profile("thigh-mass")
    reference = example_reference("thigh-mass")
    if request.param == "built-in":
        reference = built_in_references("round-cell")[0]
    [assessment] = assess(profile, "round-cell", reference)
    levels = case_levels(reference, profile, assessment.sample)
    return reference, assessment, levels, drivers(reference, assessment, levels)


def test_each_class_keeps_its_own_mark_in_every_question():
    seen = {}
    for question in questions().values():
        own = marks(diagnosis.id for diagnosis in question.classes)
        assert (
            len({mark.colour for mark in own.values()})
            == len({mark.symbol for mark in own.values()})
            == len(own)
        )
        assert all(seen.setdefault(label, mark) == mark for label, mark in own.items())


def test_the_score_strip_holds_the_case_the_cut_off_and_every_scored_sample(case):
    reference, assessment, *_ = case
    strip = score_strip(reference, assessment)
    figure = strip_figure(strip, simulated=False, height=100)
    go.Figure(figure.to_dict())  # it was built unchecked, for speed
    assert next(trace.x[0] for trace in figure.data if trace.name == THIS_CASE) == assessment.score
    assert reference.classifier.cutoffs["cic"] in [shape.x0 for shape in figure.layout.shapes]
    scores = reference.cohort.evidence[:, :1] if strip.shared else reference.cohort.evidence
    listed = strip.table().set_index("group").drop(THIS_CASE)["value"]
    np.testing.assert_array_equal(np.sort(listed), np.sort(scores[~np.isnan(scores)]))

    # Only a dot that one of its own group would hide, in the same lane, is left undrawn.
    low, high = strip.limits()
    [dots] = [trace for trace in figure.data if trace.name != THIS_CASE]
    assert set(dots.x) <= set(listed)
    for row, lane in enumerate(strip.lanes):
        for spread in lane.spreads:
            own = np.char.startswith(dots.hovertext, f"{spread.group}<br>")
            drawn = np.array(dots.x)[own & (np.round(dots.y) == row)]
            assert np.abs(spread.values[:, None] - drawn).min(axis=1).max() <= (high - low) / 200
    assert strip.reaches_a_call()


def test_separate_signatures_get_a_lane_and_a_cut_off_each():
    reference = built_in_references("round-cell")[0]
    [assessment] = assess(example_profile("pelvic-bone"), "round-cell", reference)
    lanes = score_strip(reference, assessment).lanes
    assert [lane.case for lane in lanes] == [assessment.evidence[label] for label in ("cic", "ewing")]
    assert {lane.zones[-1].label: lane.zones[-1].low for lane in lanes} == reference.classifier.cutoffs


def test_the_baseline_strip_and_the_dot_plot_agree_with_the_result(case):
    reference, assessment, levels, _ = case
    for strip in (baseline_strip(reference, assessment), marker_strip(reference, levels, "ETV4")):
        assert strip.table().set_index("item").loc[THIS_CASE, "value"] == assessment.baseline.value
        assert strip.reaches_a_call() == assessment.baseline.positive


def test_an_unmeasured_marker_is_not_drawn_as_zero(case):
    reference, _, levels, _ = case
    figure = marker_figure([marker_strip(reference, levels.drop("WT1"), "WT1")], simulated=False)
    assert THIS_CASE not in [trace.name for trace in figure.data]
    assert "not measured" in [note.text for note in figure.layout.annotations]


def test_the_case_is_in_the_pair_the_map_and_the_heatmap(case):
    reference, _, levels, pushes = case
    pair = case_data.pair_points(reference, levels, case_data.marker_pair(reference, pushes)).iloc[-1]
    assert (pair["sample"], pair["x"], pair["y"]) == (THIS_CASE, levels["ETV4"], levels["WT1"])
    place = case_data.map_points(reference, levels).iloc[-1]
    assert [place["x"], place["y"]] == list(reference.cohort.map.place(levels)[:2])
    heat = case_data.heatmap_levels(reference, levels, pushes).loc["ETV4"]
    assert heat[THIS_CASE].item() > 3 > heat[heat.index.get_level_values(0).str.startswith("Ewing")].max()


def test_drivers_say_which_way_a_marker_lies(case):
    reference, _, levels, _ = case
    table = case_data.driver_table(reference, levels, pd.Series({"ETV4": 0.1, "PAX7": 0.1, "WT1": 0.0}))
    assert table["level"].to_dict() == {"ETV4": "high", "PAX7": "low"}


def test_a_contour_is_the_chi_squared_ellipse():
    reference = built_in_references("round-cell")[0]
    member, contour = next(iter(case_data.pair_contours(reference).items()))
    x, y, xx, xy, yy = reference.cohort.pair_moments[member]
    offsets = contour - (x, y)
    squared = (offsets @ np.linalg.inv([[xx, xy], [xy, yy]]) * offsets).sum(axis=1)
    np.testing.assert_allclose(squared, chi2.ppf(case_data.CONTOUR_SHARE, 2))


@pytest.mark.parametrize(("typed", "cause"), [("NOSUCH1", "not a name"), ("XIST", "no levels of XIST")])
def test_a_gene_that_cannot_be_plotted_says_why(typed, cause):
    with pytest.raises(SdxError, match=cause):
        case_data.find_marker(example_reference("thigh-mass"), typed)


def test_markup_in_a_cohort_stays_text(case):
    reference, _, levels, _ = case
    groups = tuple(group.model_copy(update={"label": "<a href='x'>"}) for group in reference.cohort.groups)
    marked = reference.model_copy(update={"cohort": reference.cohort.model_copy(update={"groups": groups})})
    for figure in (
        marker_figure([marker_strip(marked, levels, "ETV4")], simulated=False),
        scatter_figure(marked, case_data.map_points(marked, levels), ("x", "y"), simulated=False),
    ):
        assert "&lt;a href" in str(figure.to_dict())
        assert "<a href" not in str(figure.to_dict())


def test_mimics_that_score_as_a_call_but_were_turned_away_are_explained():
    assert "separate checks" in score_caption(built_in_references("uterine")[0])
    # Round cell mimics score low, and serum mimics really are called.
    for question_id in ("round-cell", "serum"):
        reference = built_in_references(question_id)[0]
        assert score_caption(reference) == reference.classifier.model.score_meaning
