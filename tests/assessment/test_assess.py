from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sdx_core import features
from sdx_core.assessment.assess import assess
from sdx_core.assessment.explain import case_levels, drivers, nearest_cases, score_zones
from sdx_core.assessment.fusions import compare_fusions
from sdx_core.errors import SdxError
from sdx_core.profile import Assay, FeatureKind, Profile, Unit
from sdx_core.references.library import built_in_references
from tests.cases import CIC, as_profile, median_levels, sarcoma

SERUM = {"4736": 8, "6836-3p": 9.5, "4281": 11.2, "762": 13.3, "658": 7, "4649-5p": 11, "4665-3p": 6.5}
SERUM |= {"149-3p": 9.6, "2861": 12.3, "4463": 10.5}


def serum(shift=0, **changes):
    values = pd.DataFrame([SERUM | changes], index=["serum"]).add_prefix("hsa-miR-") + shift
    return Profile(values, Unit.LOG_INTENSITY, Assay.MIRNA_ARRAY, FeatureKind.MATURE)


def counts(levels, reads):
    profile = as_profile(case=levels)
    expected = profile.values * features.gene_lengths()[profile.values.columns]
    drawn = np.random.default_rng(0).poisson(expected * reads / expected.sum(axis=1).item())
    return replace(profile, values=expected * 0 + drawn, unit=Unit.COUNTS)


def test_counts_and_tpm_of_one_tumour_score_alike():
    levels = sarcoma(CIC, ETV1=6, ETV5=6.5)
    from_tpm, from_counts = (
        assess(p, "round-cell")[0] for p in (as_profile(case=levels), counts(levels, 5e7))
    )
    assert from_counts.score == pytest.approx(from_tpm.score, abs=0.02)
    assert from_counts.baseline.value == pytest.approx(from_tpm.baseline.value, abs=0.05)


def test_a_scant_sample_has_no_score_but_still_a_next_test():
    result = assess(counts(median_levels("ddlps-mimics", "ddlps"), 5e4), "ddlps-mimics")[0]
    assert (result.outcome, result.score, result.baseline.value) == ("not-assessable", None, None)
    assert "Too few reads" in result.reasons[0]
    assert "MDM2 FISH" in result.next_tests[0].text


def test_centred_values_are_not_levels():
    result = assess(replace(as_profile(case=sarcoma(CIC)), unit=Unit.RELATIVE), "round-cell")[0]
    assert result.outcome == "not-assessable"
    assert "centred" in result.reasons[0]


def test_a_failed_instrument_check_stops_scoring():
    result = assess(replace(serum(), failures={"serum": "Too many flagged probes."}), "serum")[0]
    assert (result.outcome, result.reasons) == ("not-assessable", ("Too many flagged probes.",))


def test_admixed_lung_does_not_turn_a_clear_cic_tumour_away():
    lung = dict.fromkeys(("EPCAM", "CDH1", "CLDN4", "ELF3", "KRT19", "ESRP1", "MUC1"), 8)
    clear, partial = assess(
        as_profile(a=sarcoma(CIC, lung), b=sarcoma(lung, ETV4=9, ETV1=8, ETV5=8)), "round-cell"
    )
    assert clear.call == "cic"
    assert "Epithelial" in clear.hints[0]
    assert partial.outcome == "unlike-reference"


def test_markers_that_were_not_measured_are_not_said_to_be_off():
    muscle = ["ACTG2", "TAGLN", "CNN1", "ACTA2", "MYH11", "LMOD1", "MYLK", "CALD1"]
    result = assess(as_profile(case=median_levels("uterine", "leiomyoma").drop(muscle)), "uterine")[0]
    assert result.call is None
    assert result.reasons == (
        f"A check that this call needs could not be made: the file lacks {', '.join(muscle)}.",
    )


def test_a_note_does_not_repeat_the_reason():
    result = assess(as_profile(case=median_levels("rms", "normal skeletal muscle")), "rms")[0]
    assert "mature skeletal muscle" in result.reasons[0]
    assert not any("muscle" in hint for hint in result.hints)


def test_admixed_muscle_is_pointed_out():
    tumour = median_levels("rms", "fusion-negative")
    muscle = median_levels("rms", "normal skeletal muscle").reindex(tumour.index)
    result = assess(as_profile(case=np.log2(0.98 * 2**tumour + 0.02 * 2**muscle)), "rms")[0]
    assert result.call == "fusion-negative"
    assert "muscle is admixed" in result.hints[0]


@pytest.mark.parametrize("shift", [0, -2.5])
def test_index_vi_is_the_published_formula_whatever_the_array_brightness(shift):
    published = 0.87 * 8 + 0.52 * 9.5 - 1.14 * 11.2 + 1.31 * 13.3 + 0.59 * 7 - 0.22 * 11 - 0.15 * 6.5 - 15.9
    assert assess(serum(shift), "serum")[0].score == pytest.approx(published)


def test_a_low_serum_index_never_says_no_sarcoma():
    result = assess(serum(**{"4736": 5}), "serum")[0]
    assert result.call == "not-detected"
    assert "does not exclude sarcoma" in result.sentence


@pytest.mark.parametrize("mirna", ["hsa-miR-762", "hsa-miR-2861"])
def test_the_serum_index_names_what_it_lacks(mirna):
    profile = serum()
    result = assess(replace(profile, values=profile.values.drop(columns=mirna)), "serum")[0]
    assert result.outcome == "not-assessable"
    assert mirna in result.reasons[0]


def test_a_question_without_patients_shows_its_panel_and_makes_no_call():
    ct = pd.DataFrame(
        {"hsa-miR-196a-5p": [24.0], "hsa-miR-18a-5p": [28.0], "hsa-miR-769-5p": [np.inf]}, index=["a"]
    )
    result = assess(Profile(ct, Unit.CT, Assay.QPCR, FeatureKind.MATURE), "lipoma-wdlps")[0]
    shown = {item.marker: (item.value, item.higher_in) for item in result.panel}
    assert shown["hsa-miR-196a-5p"] == (2, "well-differentiated liposarcoma")
    assert shown["hsa-miR-18a-5p"] == (-2, "lipoma")
    assert shown["hsa-miR-769-5p"][0] is None
    assert result.call is None
    assert "local reference" in result.reasons[-1]


def test_a_reference_answers_only_its_own_question():
    with pytest.raises(SdxError, match="round-cell"):
        assess(as_profile(case=sarcoma()), "rms", built_in_references("round-cell")[0])


def test_drivers_are_the_markers_that_are_on_and_off():
    reference, profile = built_in_references("round-cell")[0], as_profile(case=sarcoma(CIC, WT1=0))
    pushes = drivers(reference, assess(profile, "round-cell")[0], case_levels(reference, profile, "case"))
    assert set(pushes.index) == set(CIC)
    assert pushes["WT1"] < 0 < pushes["ETV4"]


def test_a_typical_melanoma_lies_among_the_melanomas():
    nearest = nearest_cases(built_in_references("round-cell")[0], median_levels("round-cell", "melanoma"))
    assert list(nearest["group"]) == ["melanoma"] * 5


def test_the_zones_of_the_score_axis():
    assert [zone.label for zone in score_zones(built_in_references("uterine")[0])] == [
        "leiomyoma",
        None,
        "leiomyosarcoma",
    ]
    assert [zone.label for zone in score_zones(built_in_references("round-cell")[0])] == [None, "cic"]


@pytest.mark.parametrize(
    ("pair", "conflict", "words"),
    [
        (("CIC", "DUX4"), False, "as expression does"),
        (("FLI1", "EWSR1"), True, "Ewing sarcoma"),
        (("BCOR", "CCNB3"), True, "BCOR sarcoma"),
        (("FGFR3", "TACC3"), False, "excludes nothing"),
    ],
)
def test_fusions_are_compared_with_the_call(pair, conflict, words):
    (note,) = compare_fusions(assess(as_profile(case=sarcoma(CIC)), "round-cell")[0], [pair])
    assert note.conflict == conflict
    assert words in note.text
