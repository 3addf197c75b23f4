"""`sdx score`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sdx_core.cli.options import AssayOption, QuestionId, ReferenceFile, UnitOption
from sdx_core.cli.workers import share_out
from sdx_core.profile import Assay, Unit

if TYPE_CHECKING:
    from sdx_core.assessment.result import Assessment


def _in_words(result: "Assessment") -> str:
    lines = [
        f"{result.sample}{' (SIMULATED)' * result.simulated}: {result.sentence}",
        *result.reasons,
        *result.hints,
        result.baseline.sentence,
        f"Reference: {result.reference.name}",
        *map(str, result.track_record),
        *(f"Next: {advice.text}" for advice in result.next_tests),
    ]
    return "\n  ".join(lines)


def _results(
    files: list[Path],
    question: str,
    reference: Path | None,
    unit: Unit | None,
    assay: Assay | None,
    as_json: bool,
) -> list[str]:
    from sdx_core.assessment.batch import assess_files
    from sdx_core.readers import ReadOptions, read_paths
    from sdx_core.references.bundle import load_reference

    chosen = load_reference(reference) if reference else None
    profiles = (read_paths([file], ReadOptions(unit=unit, assay=assay)) for file in files)
    return [
        result.model_dump_json(ensure_ascii=True) if as_json else _in_words(result)
        for result in assess_files(profiles, question, chosen)
    ]


def score(
    files: Annotated[list[Path], typer.Argument(help="Expression files, or a folder or zip of one run.")],
    question: QuestionId,
    reference: ReferenceFile = None,
    unit: UnitOption = None,
    assay: AssayOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole results as JSON.")] = False,
) -> None:
    """Put a question to every sample of the files."""
    from sdx_core.references.question import get_question

    get_question(question)  # a mistyped one is refused before any file is read
    work = partial(_results, question=question, reference=reference, unit=unit, assay=assay, as_json=as_json)
    results = share_out(work, files, *filter(None, [reference]))
    if as_json:
        typer.echo("[" + ",\n".join(results) + "]")
    else:
        from sdx_core.assessment.result import RESEARCH_USE

        typer.echo("\n".join([*results, RESEARCH_USE]))
