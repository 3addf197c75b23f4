"""`sdx score`."""

import gc
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sdx_core.cli.options import AssayOption, QuestionId, ReferenceFile, UnitOption
from sdx_core.profile import Assay, Unit

if TYPE_CHECKING:
    from sdx_core.assessment.result import Assessment

FILES_A_WORKER = 32  # fewer do not repay its start
MAX_WORKERS = 8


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
    results = _shared_out(work, files)
    if as_json:
        typer.echo("[" + ",\n".join(results) + "]")
    else:
        from sdx_core.assessment.result import RESEARCH_USE

        typer.echo("\n".join([*results, RESEARCH_USE]))


def _shared_out(work: "partial[list[str]]", files: list[Path]) -> list[str]:
    """Reading is most of the work, and a case stands alone, so each core takes a run of the files."""
    workers = min(os.cpu_count() or 1, MAX_WORKERS, len(files) // FILES_A_WORKER)
    if workers < 2:
        return work(files)
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    size = -(-len(files) // workers)
    first, *rest = (files[start : start + size] for start in range(0, len(files), size))
    # Started afresh, as on Windows: a fork of a process with threads can hang.
    with ProcessPoolExecutor(len(rest), get_context("spawn"), gc.set_threshold, gc.get_threshold()) as pool:
        others = pool.map(work, rest)
        return work(first) + [result for results in others for result in results]
