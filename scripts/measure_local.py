"""Measures local references on public cohorts: the figures in docs/local-validation.md.

Run from the project's folder:
python -m scripts.measure_local [calls] [khan] [left-out] [elsewhere] [shuffled]
"""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from scripts.built_in.studies import COHORTS
from sdx_core.assessment.assess import assess
from sdx_core.profile import Profile
from sdx_core.references.question import get_question
from sdx_core.references.reference import Reference
from sdx_core.training.build import BuildOptions, build_reference
from sdx_core.training.labelled import read_labelled
from sdx_core.training.labels import apply_mapping, diagnoses, suggest_mapping

NAKAYAMA, KHAN = "nakayama-soft-tissue", "khan-srbct"
SEEDS = range(5)
MIN_LEFT_OUT = 9


def cohort(name: str) -> tuple[Profile, pd.DataFrame]:
    read = read_labelled(COHORTS / name / "expression.tsv.gz", COHORTS / name / "samples.tsv")
    labels = read.labels
    return read.profile, labels[labels["duplicate_of"].isna()] if "duplicate_of" in labels else labels


def build(
    profile: Profile, labels: pd.DataFrame, method: str, seed: int = 0, question: str = "custom"
) -> Reference:
    sheet = apply_mapping(labels, suggest_mapping(diagnoses(labels), get_question(question)))
    return build_reference(profile, sheet, question, BuildOptions(method=method, seed=seed))


def summary(reference: Reference) -> str:
    """Cell lines are counted here, as Khan counted them."""
    tallies = reference.record.tallies
    called = sum(sum(tally.calls.values()) for tally in tallies)
    right = sum(tally.calls.get(tally.group, 0) for tally in tallies)
    samples, unlike = sum(tally.patients for tally in tallies), sum(tally.unlike for tally in tallies)
    return f"{called} of {samples} called, {right} right, {unlike} unlike"


def outcomes(reference: Reference, profile: Profile) -> dict[str, int]:
    results = assess(profile, reference.question, reference)
    return dict(Counter(f"{result.outcome} {result.call or ''}".strip() for result in results))


def calls() -> None:
    for name in (NAKAYAMA, KHAN):
        profile, labels = cohort(name)
        for seed in SEEDS:
            print(name, f"seed {seed}:", summary(build(profile, labels, "forest", seed)))


def khan_split() -> None:
    profile, labels = cohort(KHAN)
    reference = build(profile, labels[labels["split"] == "train"], "centroids")
    tested = labels.loc[labels["split"] == "test", "diagnosis"]
    for label, samples in tested.groupby(tested):
        print(f"Khan's test set, {label}:", outcomes(reference, profile.select(samples.index)))


def left_out() -> None:
    for name in (NAKAYAMA, KHAN, "nielsen-spindle"):
        profile, labels = cohort(name)
        for label, size in labels["diagnosis"].value_counts().items():
            if size >= MIN_LEFT_OUT:
                out = labels["diagnosis"] == label
                reference = build(profile, labels[~out], "forest")
                print(
                    name, f"without {label} ({size}):", outcomes(reference, profile.select(labels.index[out]))
                )


def elsewhere() -> None:
    others = ("carcinosarcoma", "rectal-carcinoma", "melanoma", "glioma", "leiomyoma-a", "leiomyoma-b")
    for method in ("variance-ratio", "forest"):
        reference = build(*cohort("uterine-kim-counts"), method, question="uterine")
        print(f"uterine-kim-counts, {method}:", summary(reference))
        for name in others:
            print(f"  on {name}:", outcomes(reference, cohort(name)[0]))


def shuffled() -> None:
    profile, labels = cohort("sarcoma-mirna-mature")
    labels = labels[labels["diagnosis"].isin(["DDLPS", "UPS", "MFS"])]
    for method in ("forest", "centroids", "linear-index"):
        for seed in SEEDS[:3]:
            mixed = labels.assign(diagnosis=np.random.default_rng(seed).permutation(labels["diagnosis"]))
            reference = build(profile, mixed, method, question="ddlps-mimics")
            supported = sum(
                result.outcome == "supports" for result in assess(profile, "ddlps-mimics", reference)
            )
            auc = reference.record.separations[0].auc
            print(
                f"shuffled labels, {method} {seed}: AUC {auc:.2f}, {summary(reference)}, {supported} supports"
            )
    for name in (NAKAYAMA, KHAN):
        profile, labels = cohort(name)
        names = np.random.default_rng(0).permutation(profile.values.columns)
        renamed = replace(profile, values=profile.values.set_axis(names, axis=1))
        print(f"shuffled gene names, {name}:", outcomes(build(profile, labels, "forest"), renamed))


if __name__ == "__main__":
    parts = {
        "calls": calls,
        "khan": khan_split,
        "left-out": left_out,
        "elsewhere": elsewhere,
        "shuffled": shuffled,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
