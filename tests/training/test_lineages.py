from dataclasses import replace

from sdx_core.assessment.assess import assess
from sdx_core.readers import read_paths
from sdx_core.references.bundle import from_bytes, lock, to_bytes
from sdx_core.references.library import built_in_references
from sdx_core.references.record import Role
from sdx_core.training.build import BuildOptions, build_reference
from sdx_core.training.lineages import lend_checks
from tests.cases import as_profile, sarcoma
from tests.shared_data import cohort_file, cohort_sheet

EPITHELIUM = dict.fromkeys(("EPCAM", "CDH1", "CLDN4", "ELF3", "KRT19", "ESRP1", "MUC1"), 10)


def test_a_check_that_the_cohorts_own_cases_fail_is_dropped():
    profile = as_profile(a=sarcoma(), b=sarcoma(), c=sarcoma(EPITHELIUM))
    labels = profile.values[[]].assign(group="leiomyosarcoma")["group"]
    lent = lend_checks("uterine", profile, labels)

    def checks_epithelium(samples):
        return any(guard.text.startswith("Epithelial") for guard in lent.suiting(samples).guards)

    assert checks_epithelium(labels.index[:2])
    assert not checks_epithelium(labels.index)


def test_a_reference_without_such_checks_keeps_its_hash():
    reference = built_in_references("round-cell")[0]
    assert lock(reference).sha256 == reference.sha256


def test_a_reference_that_never_saw_a_carcinosarcoma_turns_most_away():
    labels = cohort_sheet("uterine-kim-counts")
    sheet = labels[[]].assign(group=labels["diagnosis"], role=Role.CLASS, patient=labels.index, study="Kim")
    profile = read_paths([cohort_file("uterine-kim-counts")])
    mimics = read_paths([cohort_file("carcinosarcoma")])
    shared = profile.values[profile.values.columns.intersection(mimics.values.columns)]
    built = build_reference(replace(profile, values=shared), sheet, "uterine", BuildOptions(method="forest"))
    reference = from_bytes(to_bytes(built), "local")

    def calls(**changes):
        # Without its own guard, so that only the lent checks stand in the way.
        classifier = reference.classifier.model_copy(update={"guards": (), **changes})
        results = assess(mimics, "uterine", reference.model_copy(update={"classifier": classifier}))
        return sum(bool(result.call) for result in results)

    assert calls() <= len(mimics.samples) / 4
    assert calls(screen=None) >= 30
    assert "no mimics" in str(assess(mimics, "uterine", reference)[0].track_record[-1])

    # Given a perfect record, a tumour without smooth muscle still only leans, and one with it is supported.
    perfect = [
        tally.model_copy(update={"calls": {tally.group: tally.patients}, "unlike": 0})
        for tally in reference.record.tallies
    ]
    earned = reference.model_copy(
        update={
            "record": reference.record.model_copy(update={"tallies": perfect}),
            "classifier": reference.classifier.model_copy(update={"guards": ()}),
        }
    )
    called = [result for result in assess(mimics, "uterine", earned) if result.call]
    assert {result.outcome for result in called} == {"leans"}
    assert all("Smooth muscle markers are not on" in " ".join(result.reasons) for result in called)
    assert "supports" in {result.outcome for result in assess(profile, "uterine", earned)}
