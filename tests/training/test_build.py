import io
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sdx_core.assessment.assess import assess
from sdx_core.errors import SdxError
from sdx_core.methods.method import Options
from sdx_core.methods.registry import METHODS
from sdx_core.references.bundle import from_bytes, lock, to_bytes
from sdx_core.references.question import get_question
from sdx_core.references.record import Role
from sdx_core.training import cross_validation
from sdx_core.training.build import BuildOptions, no_progress, without_samples
from sdx_core.training.cohort import prepare_cohort
from sdx_core.training.compare import compare_methods
from sdx_core.training.folds import assign_folds
from sdx_core.training.job import Job
from sdx_core.training.labelled import read_labelled
from sdx_core.training.performance import totals
from sdx_core.training.stress import check_robustness
from sdx_core.training.thresholds import choose_cutoffs
from tests.shared_data import cohort_file, shared
from tests.training.cohorts import (
    BCOR,
    CIC,
    EWING,
    LYMPHOMA,
    NORMAL,
    build,
    draw,
    mapped,
    reference,
    training,
)

ROUND_CELL = get_question("round-cell")


def results(profile, chosen=None):
    chosen = chosen or reference()
    return [(result.outcome, result.call) for result in assess(profile, chosen.question, chosen)]


def cautions(profile, labels):
    return " ".join(map(str, prepare_cohort(profile, mapped(labels)[0], ROUND_CELL).cautions))


def test_a_clear_cohort_earns_supports_at_the_papers_cutoff():
    assert reference().classifier.cutoffs == {"cic": 0.75, "ewing": 0.75}
    assert reference().classifier.baseline.marker == "ETV4"
    assert not reference().cautions
    new, _ = draw({CIC: 5, EWING: 5}, seed=1)
    assert results(new) == [("supports", "cic")] * 5 + [("supports", "ewing")] * 5


@pytest.mark.parametrize("disease", [BCOR, NORMAL, LYMPHOMA])
def test_mimics_seen_or_unseen_are_unlike_the_reference(disease):
    assert set(results(draw({disease: 6}, seed=2)[0])) == {("unlike-reference", None)}


def test_a_mimic_with_the_classs_own_markers_is_turned_away_by_its_foreign_ones():
    profile, _ = draw({CIC: 4}, seed=3)
    profile.values.iloc[:, -15:] *= 30
    assert set(results(profile)) == {("unlike-reference", None)}


def test_shuffled_gene_names_get_no_call():
    profile, _ = draw({CIC: 5, EWING: 5}, seed=4)
    names = np.random.default_rng(0).permutation(profile.values.columns)
    assert set(results(replace(profile, values=profile.values.set_axis(names, axis=1)))) == {
        ("unlike-reference", None)
    }


def test_a_case_gets_the_same_result_alone_and_survives_one_wild_gene():
    profile, _ = draw({CIC: 2, BCOR: 2}, seed=5)
    together = assess(profile, "round-cell", reference())
    assert together == [
        assess(profile.select([name]), "round-cell", reference())[0] for name in profile.samples
    ]
    profile.values.iloc[0, -1] *= 1000
    assert results(profile)[0] == ("supports", "cic")


def test_limits_come_from_the_cohort():
    profile, _ = draw({CIC: 1}, seed=6)
    assert results(replace(profile, values=(profile.values / 20).round())) == [("not-assessable", None)]


@pytest.mark.parametrize("method", ["centroids", "linear-index"])
def test_shuffled_labels_give_chance_and_no_supports(method):
    profile, labels = draw({CIC: 20, EWING: 20})
    labels["diagnosis"] = np.random.default_rng(0).permutation(labels["diagnosis"])
    built = build(profile, labels, method=method)
    assert 0.2 < built.record.separations[0].auc < 0.72
    assert "supports" not in {outcome for outcome, _ in results(profile, built)}


def test_nothing_that_scores_a_fold_depends_on_that_fold(monkeypatch):
    profile, labels = draw({CIC: 8, EWING: 8, BCOR: 5}, fold=3)
    sheet = mapped(labels, "custom")[0]
    held = assign_folds(sheet, 0) == 0
    decide = cross_validation.decide

    def classifier_for_the_fold(values):
        seen = []

        def spy(classifier, part):
            if part.samples == list(sheet.index[held]):
                seen.append(classifier)
            return decide(classifier, part)

        monkeypatch.setattr(cross_validation, "decide", spy)
        cohort = prepare_cohort(replace(profile, values=values), sheet, get_question("custom"))
        cross_validation.cross_validate(cohort, METHODS["centroids"], Options(), 0, no_progress)
        assert seen[-1].cutoffs
        return lock(reference().model_copy(update={"classifier": seen[-1]})).sha256

    altered = profile.values.copy()
    altered[held] = np.random.default_rng(0).permuted(altered[held], axis=1)
    assert classifier_for_the_fold(profile.values) == classifier_for_the_fold(altered)


def test_folds_keep_a_patient_together_and_share_out_each_class():
    sheet = pd.DataFrame(
        {"group": ["a"] * 20 + ["b"] * 5, "patient": [*np.arange(20) // 2, 0, 20, 21, 22, 23]}
    )
    folds = assign_folds(sheet, 3)
    assert folds.groupby(sheet["patient"]).nunique().max() == 1
    assert folds[sheet["group"] == "b"].nunique() == 5
    assert assign_folds(sheet[::-1], 3).sort_index().equals(folds)


def test_replicates_do_not_count_as_patients():
    profile, labels = draw({CIC: 12, EWING: 12})
    built = build(profile, labels.assign(patient=np.arange(24) // 3))
    assert totals(built.record, ROUND_CELL).called.total == 8
    assert {outcome for outcome, call in results(profile, built) if call} == {"leans"}


def test_a_cutoff_rises_above_a_mimic_and_a_hopeless_class_has_none():
    groups = ["a"] * 6 + ["mimic"] * 2 + ["b"] * 6
    roles = [Role.MIMIC if group == "mimic" else Role.CLASS for group in groups]
    sheet = pd.DataFrame({"group": groups, "role": roles, "patient": range(14)})
    first = np.array([0.99, 0.98, 0.97, 0.96, 0.9, 0.05, 0.8, 0.78, 0.1, 0.1, 0.2, 0.5, 0.5, 0.5])
    evidence = pd.DataFrame({"a": first, "b": 1 - first})
    assert choose_cutoffs(evidence, sheet, {"a": 0.75, "b": 0.75}) == {"a": pytest.approx(0.85)}


def test_renamed_copies_are_found_and_become_one_patient():
    profile, labels = draw({CIC: 10, EWING: 10})
    profile.values.loc["S01"] = profile.values.loc["S00"] * 3
    profile.values.loc["S19"] = profile.values.loc["S02"]
    cohort = prepare_cohort(profile, mapped(labels)[0], ROUND_CELL)
    assert cohort.sheet["patient"].nunique() == 18
    assert [caution.samples for caution in cohort.cautions[:2]] == [
        ("S00", "S01", "S02", "S19"),
        ("S02", "S19"),
    ]
    assert len(build(profile, labels).patients) == 20  # so that any of them is recognised in an archive


def test_a_training_sample_is_said_to_be_one_under_any_name():
    own, (new, _) = training()[0], draw({CIC: 1}, seed=1)
    values = pd.DataFrame({"renamed": own.values.iloc[0] * 2, "new": new.values.iloc[0]}).T
    renamed, fresh = assess(replace(own, values=values), "round-cell", reference())
    assert ("fitted on this" in " ".join(renamed.hints), fresh.hints) == (True, ())


def test_batch_is_a_warning_only_where_it_follows_the_diagnosis():
    profile, labels = draw({CIC: 10, EWING: 10})
    assert "confounded with batch" in cautions(profile, labels.assign(batch=np.arange(20) // 10))
    assert not cautions(profile, labels.assign(batch=np.arange(20) % 2, age=np.arange(20) // 10))
    profile.values.iloc[:10] *= 4
    assert "sequencing depth" in cautions(profile, labels)


def test_a_failed_sample_is_left_out_and_small_classes_are_named():
    profile, labels = draw({CIC: 5, EWING: 10})
    profile.values.loc["S00"] = 0
    said = cautions(profile, labels)
    assert "Left out: 1" in said
    assert "Small classes: CIC-rearranged sarcoma (4)" in said


def test_too_few_patients_is_an_error_that_names_the_unmatched_labels():
    with pytest.raises(SdxError, match=r"CIC-rearranged sarcoma \(1\).*BCOR sarcoma"):
        build(*draw({CIC: 1, EWING: 9, BCOR: 9}))


def test_a_class_of_two_is_learned_from_but_never_called():
    built = build(*draw({CIC: 2, EWING: 9}))
    assert set(built.classifier.cutoffs) == {"ewing"}
    assert "Too few patients ever to be called" in built.cautions[0].text


def test_a_cohort_without_one_of_the_questions_rivals_only_leans():
    profile, labels = draw({CIC: 12, EWING: 12})
    built = build(profile, labels.replace({CIC: "FP-RMS", EWING: "FN-RMS"}), "rms")
    assert {outcome for outcome, call in results(profile, built) if call} == {"leans"}


def test_a_custom_question_copes_with_tiny_classes():
    built = build(*draw({CIC: 8, EWING: 8, BCOR: 2, LYMPHOMA: 1}), question="custom")
    assert built.classifier.model.classes == (CIC, EWING, BCOR)
    assert set(built.classifier.cutoffs) == {CIC, EWING}


def test_a_simulated_cohort_gives_a_simulated_reference_with_no_accuracy():
    profile, labels = draw({CIC: 6, EWING: 6})
    profile = replace(profile, simulated=True)
    built = build(profile, labels)
    assert (built.kind, built.record.tallies, built.diagnostics) == ("simulated", (), None)
    with pytest.raises(SdxError, match="no accuracy"):
        compare_methods(profile, mapped(labels)[0], "round-cell")


def test_a_reference_without_samples_scores_alike_and_names_nobody():
    profile, labels = draw({CIC: 6, EWING: 6}, prefix="Smith")
    profile.values.iloc[1] = profile.values.iloc[0]
    full = build(profile, labels)
    data = to_bytes(without_samples(full))
    assert b"Smith" in zipfile.ZipFile(io.BytesIO(to_bytes(full))).read("reference.json")
    assert b"Smith" not in zipfile.ZipFile(io.BytesIO(data)).read("reference.json")
    bare = from_bytes(data, "bare")
    assert bare.cohort.levels is None
    assert full.cohort.map is not None
    assert bare.cohort.map is None  # twelve samples could be read back from it
    assert results(profile, bare) == results(profile, full)


def test_a_reference_without_samples_keeps_no_level_of_a_lone_patient():
    profile, labels = draw({CIC: 6, EWING: 6, NORMAL: 1})
    full = build(profile, labels)
    assert full.cohort.medians.loc["normal tissue"].notna().any()
    bare = without_samples(full)
    assert np.isnan(bare.cohort.quantiles[-1]).all()
    assert np.isnan(bare.cohort.pair_moments[-1]).all()
    assert bare.cohort.medians[:2].equals(full.cohort.medians[:2])
    assert without_samples(bare).sha256 == bare.sha256
    # With no levels of normal tissue, a dilution in it would change nothing and seem to be survived.
    assert [item.diluent for item in check_robustness(bare, profile, "S00").dilutions] == [
        "the reference's average sample"
    ]


def test_methods_are_compared_on_the_same_patients_or_excused():
    profile, labels = draw({CIC: 6, EWING: 6, BCOR: 6})
    comparison = compare_methods(profile, mapped(labels, "custom")[0], "custom")
    assert {entry.method for entry in comparison.entries} | set(comparison.unsuited) == set(METHODS)
    assert {totals(entry.record, get_question("custom")).called.total for entry in comparison.entries} == {18}
    assert "two diagnoses" in comparison.unsuited["linear-index"]


def test_another_process_builds_the_same_bytes():
    profile, labels = training()
    job = Job("build", profile, mapped(labels)[0], "round-cell", BuildOptions(method="forest"))
    assert to_bytes(job.result()) == to_bytes(reference())
    assert job.share > 0.8


def test_a_cancelled_job_leaves_nothing_and_a_refusal_comes_back(data_home):
    profile, labels = draw({CIC: 2, EWING: 2})
    arguments = ("build", profile, mapped(labels)[0], "round-cell", BuildOptions())
    job = Job(*arguments)
    job.cancel()
    with pytest.raises(SdxError, match="Nothing was saved"):
        job.result()
    assert not data_home.exists()
    with pytest.raises(SdxError, match="Too few patients"):
        Job(*arguments).result()


def test_khans_copies_are_found_and_a_left_out_class_is_mostly_unlike():
    khan = read_labelled(cohort_file("khan-srbct"), shared("cohorts", "khan-srbct", "samples.tsv"))
    out = khan.labels["diagnosis"] == "neuroblastoma"
    built = build(khan.profile, khan.labels[~out], "custom")
    copies = khan.labels["duplicate_of"].dropna()
    assert set(built.cautions[0].samples) == {*copies, *copies.index}
    unseen = results(khan.profile.select(khan.labels.index[out]), built)
    assert unseen.count(("unlike-reference", None)) >= 0.75 * len(unseen)
