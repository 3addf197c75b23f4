"""The Python API at a usual size and at ten times the samples, genes or saved cases."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import inputs
from benchmarks.commands import TENFOLD
from benchmarks.measure import Row, call
from benchmarks.reading import read_afresh
from sdx_core.assessment.assess import assess
from sdx_core.explore import gene_sets, maps, selection
from sdx_core.explore.dataset import open_profile
from sdx_core.explore.differential import compare_profile
from sdx_core.explore.enrichment import over_representation
from sdx_core.explore.genotypes import read_genotypes
from sdx_core.explore.heatmap import cluster_heatmap
from sdx_core.explore.loh import find_loh
from sdx_core.explore.metacluster import metacluster
from sdx_core.explore.mirsea import mirsea
from sdx_core.explore.survival import kaplan_meier
from sdx_core.methods.method import Training
from sdx_core.methods.registry import METHODS
from sdx_core.profile import Profile
from sdx_core.readers import Upload, load_uploads, read_paths
from sdx_core.report.case import score_case
from sdx_core.report.pdf import board_pdf, case_pdf
from sdx_core.store import boards, cases, exchange
from sdx_core.training.build import BuildOptions, build_reference
from sdx_core.training.stress import check_robustness
from sdx_core.training.validation import validate
from tests.shared_data import cohort_file, cohort_sheet, shared

Job = Callable[[], Any]
GENES = 3_700  # a tenth of the transcriptome
USER = "benchmark"


def _grown(work: str, size: int, what: str, prepare: Callable[[int], Job], quadratic: bool = False) -> Row:
    small = prepare(size)
    small()  # imports and look-up tables would flatter the ratio
    tenth, whole = call(small), call(prepare(10 * size))
    limit = None if quadratic else TENFOLD
    note = " (quadratic by nature)" if quadratic else ""
    return Row(f"{work}, {10 * size:,} {what}{note}", whole, f"{size:,}", tenth, limit, limit)


@cache
def _cohort(samples: int, genes: int | None = None) -> tuple[Profile, pd.Series]:
    """On the panel, made up to `genes` from across the transcriptome."""
    real = inputs.panel()
    if genes:
        rest = inputs.counts().drop(columns=real.columns)
        real = real.join(rest.sample(genes - real.shape[1], axis=1, random_state=0))
    table, labels = inputs.more(real, samples)
    return inputs.as_profile(table), labels


def _build(samples: int, genes: int | None = None) -> Job:
    profile, labels = _cohort(samples, genes)
    return partial(
        build_reference, profile, inputs.as_sheet(labels), "uterine", BuildOptions(method="forest", seed=0)
    )


def classifying(folder: Path) -> Iterator[Row]:
    def read(samples: int, genes: int) -> Job:
        table = _cohort(samples, genes)[0].values.astype(int)
        return partial(read_afresh, *load_uploads([inputs.write_matrix(table, folder / "matrix.tsv")]))

    def score(samples: int, genes: int | None = None) -> Job:
        return partial(assess, _cohort(samples, genes)[0], "round-cell")

    def fit(method: str, samples: int) -> Job:
        return partial(METHODS[method].fit, Training(*_cohort(samples), inputs.CLASSES, in_fold=True))

    def check(samples: int) -> Job:
        profile, labels = _cohort(samples)
        reference, mapping = _build(30)(), {label: label for label in inputs.CLASSES}
        archive = inputs.as_profile(inputs.more(inputs.panel(), samples, seed=1)[0].set_axis(profile.samples))
        return partial(validate, reference, archive, inputs.as_sheet(labels), mapping)

    def stress(genes: int) -> Job:
        profile = _cohort(30, genes)[0]
        reference = _build(30, genes)()
        called = next(result for result in assess(profile, "uterine", reference) if result.call)
        return partial(check_robustness, reference, profile, called.sample)

    yield _grown("Read", 30, "samples", lambda n: read(n, GENES))
    yield _grown("Read", GENES, "genes", partial(read, 30))
    yield _grown("Score", inputs.ROUTINE_CASES, "panel cases", score)
    yield _grown("Score 30 cases", GENES, "genes", partial(score, 30))
    for method in METHODS:
        yield _grown(f"One of a build's 16 fits, {method}", 30, "panel samples", partial(fit, method))
    yield _grown("Build a forest", 30, "panel samples", _build)
    yield _grown("Build a forest", GENES, "genes", partial(_build, 30))
    yield _grown("Validate", 100, "panel samples", check)
    yield _grown("Robustness of a call", GENES, "genes", stress)


def exploring(folder: Path) -> Iterator[Row]:
    def levels(samples: int) -> pd.DataFrame:
        return open_profile(_cohort(samples, GENES)[0], None, "Timing").levels

    def opened(samples: int, genes: int) -> Job:
        return partial(open_profile, _cohort(samples, genes)[0], None, "Timing")

    def differ(samples: int, genes: int) -> Job:
        return partial(compare_profile, *_cohort(samples, genes), *inputs.CLASSES)

    def on_top_genes(view: Callable[..., object], samples: int) -> Job:
        table = levels(samples)
        return partial(view, table, list(selection.by_variance(table)[:100]))

    def embed(method: str, samples: int) -> Job:
        return partial(maps.embed, on_top_genes(maps.fit_pca, samples)(), method, 15)

    def discover(samples: int) -> Job:
        return partial(metacluster, levels(samples), _cohort(samples, GENES)[1], 2, runs=500)

    def survive(samples: int) -> Job:
        labels, random = _cohort(samples)[1], np.random.default_rng(0)
        time = pd.Series(random.exponential(60, samples), labels.index)
        return partial(kaplan_meier, time, (time.round() % 2).map({0: "dead", 1: "alive"}), ["dead"], labels)

    def enrich(genes: int) -> Job:
        measured = list(inputs.counts().columns)
        return partial(over_representation, measured[::7][:genes], measured, gene_sets.collection(collection))

    def walk(samples: int) -> Job:
        name = "sarcoma-mirna-mature"
        real = open_profile(read_paths([cohort_file(name)]), None, name)
        targets, pathways = load_uploads(
            shared("annotation", file) for file in ("mirtarbase_hsa_strong.tsv.gz", "ReactomePathways.gmt")
        )
        labels = (cohort_sheet(name)["diagnosis"][:samples] == "DDLPS").map({True: "DDLPS", False: "other"})
        sets = gene_sets.read_targets(targets, real.feature_kind), gene_sets.read_gmt(pathways)
        return partial(
            mirsea, real.levels.loc[labels.index], labels, "DDLPS", "other", *sets, permutations=1000
        )

    def loh(loci: int) -> Job:
        snps = pd.read_csv(shared("cohorts", "loh-chr1", "snps.tsv.gz"), sep="\t")[:loci]
        upload = Upload("snps.tsv", snps.to_csv(sep="\t", index=False).encode())
        return lambda: find_loh(read_genotypes([upload]))

    collection = gene_sets.COLLECTIONS[0]
    for work, prepare in (("Open a cohort", opened), ("Differential expression", differ)):
        yield _grown(work, 30, "samples", partial(prepare, genes=GENES))
        yield _grown(work, GENES, "genes", partial(prepare, 30))
    yield _grown("PCA", 100, "samples", partial(on_top_genes, maps.fit_pca))
    for method in ("t-SNE", "UMAP"):
        yield _grown(method, 50, "samples", partial(embed, method), quadratic=True)
    yield _grown("Clustered heatmap", 100, "samples", partial(on_top_genes, cluster_heatmap), quadratic=True)
    yield _grown("Class discovery", 30, "samples", discover, quadratic=True)
    yield _grown("Survival", 200, "patients", survive)
    yield _grown("Gene Ontology enrichment", 200, "genes", enrich)
    yield _grown("miRSEA", 25, "samples", walk)
    yield _grown("Loss of heterozygosity", 7000, "SNPs", loh)


def saving(folder: Path) -> Iterator[Row]:
    profile = inputs.as_profile(inputs.more(inputs.counts(), 100)[0])
    drafts = [score_case(profile, sample, "uterine") for sample in profile.samples]

    def save(count: int) -> str:
        board = boards.create_board("Timing", date.today(), USER)
        cases.add_cases(board.id, drafts[:count], USER)
        return board.id

    saved = cache(save)

    def print_board(count: int) -> Job:
        versions = cycle(boards.open_board(saved(100)).cases)  # Typst remembers pages that it has just set
        return lambda: board_pdf("Timing", date.today(), map(cases.open_case, islice(versions, count)))

    def carry(count: int) -> Job:
        board_id = save(count)

        def there_and_back() -> None:
            data = exchange.export_board(board_id, USER)
            boards.delete_board(boards.open_board(board_id), USER)
            exchange.import_board(data, USER)

        return there_and_back

    def among(held: int) -> Job:
        board_id, small = saved(10), [score_case(_cohort(10)[0], _cohort(10)[0].samples[0], "uterine")] * 10
        for _ in range(held // 10 - len(boards.list_boards())):
            cases.add_cases(boards.create_board("Earlier", date.today(), USER).id, small, USER)
        return lambda: (boards.list_boards(), cases.open_case(boards.open_board(board_id).cases[0]))

    def report(genes: int) -> Job:
        several = _cohort(10, genes)[0]  # it holds the panel, so this question has a score and its figures
        scored = cycle([score_case(several, sample, "round-cell") for sample in several.samples])
        return lambda: case_pdf(next(scored))

    yield _grown("Open a case in the record", 200, "saved cases", among)
    yield _grown("Case PDF", GENES, "genes", report)
    yield _grown("Save a board", 10, "transcriptomes", lambda count: partial(save, count))
    yield _grown("Open a board", 10, "cases", lambda count: partial(boards.open_board, saved(count)))
    yield _grown("Board PDF", 5, "cases", print_board)
    yield _grown("Export, delete and import a board", 10, "cases", carry)
