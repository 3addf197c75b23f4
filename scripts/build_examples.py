"""Rebuilds the simulated references in assets/examples, which the example cases are scored against.

Run from the project's folder: python -m scripts.build_examples
"""

import pandas as pd

from sdx_core.assessment.decision import decide
from sdx_core.references.bundle import save_reference
from sdx_core.references.classifier import Baseline
from sdx_core.references.library import built_in_references
from sdx_core.references.marker_guards import LineageGuard
from sdx_core.references.question import get_question
from sdx_core.references.reference import Reference
from sdx_core.simulate import lipomatous
from sdx_core.simulate.cohorts import CURATED, ROUTINE, simulated_cohort
from sdx_core.simulate.examples import reference_path
from sdx_core.simulate.round_cell import CIC_LIKE
from sdx_core.training.build import BuildOptions, build_reference
from sdx_core.training.summary import MAP_FEATURES, summarise

ETV4_PERCENTILE = 97
HINTED = {"BCOR", "CCNB3", "PDGFB", "SSX1", "SSX2"}


def marker_hints(routine: pd.DataFrame) -> tuple[LineageGuard, ...]:
    """The built-in reference's hints, moved to the simulated cohort's scale."""
    hints = []
    for guard in built_in_references("round-cell")[0].classifier.guards:
        if isinstance(guard, LineageGuard) and set(guard.signature.features) <= HINTED:
            off = routine[list(guard.signature.features)].quantile(0.99).to_numpy()
            signature = guard.signature.model_copy(update={"off": off, "on": off + 1})
            hints.append(guard.model_copy(update={"signature": signature}))
    return tuple(hints)


def round_cell_reference() -> Reference:
    """Schlieben's design: the forest learns from 10 CIC-rearranged and 13 Ewing sarcomas, then screens the
    rest, and ETV4's threshold is a percentile of the routine cases."""
    profile, sheet = simulated_cohort("round-cell")
    to_find = (sheet["group"] == CIC_LIKE) | ((sheet["group"] == "cic") & (sheet["study"] != CURATED))
    options = BuildOptions(name="Simulated forest, shaped like Schlieben's cohorts", seed=0)
    reference = build_reference(profile, sheet[~to_find], "round-cell", options)
    decisions = decide(reference.classifier, profile)
    held_out = pd.DataFrame(reference.cohort.evidence, reference.cohort.samples, decisions.evidence.columns)
    evidence = pd.concat([held_out, decisions.evidence[to_find]])
    routine = decisions.levels[sheet["study"] == ROUTINE]
    baseline = Baseline(
        marker="ETV4",
        threshold=routine["ETV4"].quantile(ETV4_PERCENTILE / 100),
        rule=f"{ETV4_PERCENTILE}th percentile of the routine cases",
    )
    guards = (*marker_hints(routine), *reference.classifier.guards)
    classifier = reference.classifier.model_copy(update={"baseline": baseline, "guards": guards})
    levels = decisions.levels.round(2)  # halves the file
    mapped = levels[sheet["study"] == CURATED].var().nlargest(MAP_FEATURES).index
    cohort = summarise(levels, evidence, sheet, get_question("round-cell"), classifier, True, list(mapped))
    return reference.model_copy(update={"classifier": classifier, "cohort": cohort})


def whole_cohort_reference(question_id: str, name: str) -> Reference:
    return build_reference(*simulated_cohort(question_id), question_id, BuildOptions(name=name, seed=0))


def main() -> None:
    references = [
        round_cell_reference(),
        whole_cohort_reference("custom", "Simulated forest for seven soft tissue tumours"),
        *(
            whole_cohort_reference(question_id, "Simulated qPCR panel, shaped like Tan's cohort")
            for question_id in lipomatous.QUESTIONS
        ),
    ]
    for reference in references:
        save_reference(reference, reference_path(reference.question))
        print(f"{reference.question}: {len(reference.cohort.membership):,} simulated samples")


if __name__ == "__main__":
    main()
