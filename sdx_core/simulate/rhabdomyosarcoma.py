"""Arrays and genotypes shaped like Davicioni's cohort: histology disagrees in part with molecular class."""

from functools import cache

import numpy as np
import pandas as pd

from sdx_core.explore.gene_sets import ARMS, collection
from sdx_core.explore.loh import Genotypes
from sdx_core.features import typical_levels
from sdx_core.profile import Assay, FeatureKind, Profile, Unit
from sdx_core.simulate.generator import Population, invent_tissue, stream

POSITIVE, WELL, MODERATE, NON_RMS = (
    "fusion-positive",
    "well differentiated",
    "moderately differentiated",
    "non-RMS",
)
# (tissue, histology, number)
TUMOURS = (
    (POSITIVE, "alveolar", 55),
    (WELL, "alveolar", 5),
    (WELL, "embryonal", 24),
    (MODERATE, "alveolar", 9),
    (MODERATE, "embryonal", 35),
    (NON_RMS, "embryonal", 20),
    (NON_RMS, "undifferentiated", 12),
)
FIVE_YEAR_SURVIVAL = {POSITIVE: 0.5, WELL: 0.87, MODERATE: 0.72, NON_RMS: 0.62}
_MARKERS = {
    POSITIVE: {"TFAP2B": 5.0, "CDH3": 3.0, "MYOG": 4.5, "MYOD1": 3.5, "DES": 3.0},
    WELL: {"HMGA2": 4.0, "MYOG": 4.0, "MYOD1": 3.5, "DES": 4.5},
    MODERATE: {"HMGA2": 4.0, "MYOG": 2.5, "MYOD1": 2.5, "DES": 2.5},
    NON_RMS: {"HMGA2": 2.5},
}
_MEGABASES = (
    248, 242, 198, 190, 181, 170, 159, 145, 138, 133, 135, 133, 114, 107, 101, 90, 83, 80, 58, 64, 46, 50,
)  # fmt: skip
_SNPS = 11_555


@cache
def array_population() -> Population:
    """Each class raises the chromosome arm and the nerve or muscle genes that it did in the paper."""
    arms, terms = collection(ARMS), collection("GO cellular component")
    muscle, nerve = terms["sarcomere (GO:0030017)"], terms["growth cone (GO:0030426)"]
    markers = {gene for changes in _MARKERS.values() for gene in changes}
    genes = pd.Index(sorted({*typical_levels().index[::3], *muscle, *nerve, *markers}))
    usual = pd.Series(stream("array levels").normal(7.5, 1.5, len(genes)), index=genes)

    def raised(members: frozenset[str], by: float) -> dict[str, float]:
        return dict.fromkeys(genes[genes.isin(members)], by)

    changes = {
        POSITIVE: raised(arms["6q"], 0.9) | raised(nerve, 0.9) | raised(muscle, 0.6),
        WELL: raised(arms["8q"], 0.7) | raised(muscle, 1.8),
        MODERATE: raised(arms["8q"], 0.7) | raised(muscle, 0.7),
        NON_RMS: {},
    }
    tissues = {
        name: invent_tissue(f"{name} rms", usual, changes[name] | _MARKERS[name], 120, 0.6, markers)
        for name in changes
    }
    return Population("rhabdomyosarcoma", genes, tissues, FeatureKind.GENE, Assay.ARRAY, Unit.LOG_INTENSITY)


def array_cohort() -> tuple[Profile, pd.DataFrame]:
    """The sheet has diagnosis (by histology), fusion, and the simulated class."""
    rng, source = stream("rhabdomyosarcoma cohort"), array_population()
    rows = [(histology, tissue) for tissue, histology, n in TUMOURS for _ in range(n)]
    samples = [f"SIM-M{number:03}" for number in range(1, len(rows) + 1)]
    sheet = pd.DataFrame(
        rows, columns=["diagnosis", "simulated class"], index=pd.Index(samples, name="sample")
    )
    sheet.insert(
        1, "fusion", np.where(sheet["simulated class"] == POSITIVE, "fusion-positive", "fusion-negative")
    )
    amounts = np.concatenate([source.amounts({tissue: 1}, n, rng) for tissue, _, n in TUMOURS])
    return source.measure(amounts, samples, rng), sheet


def genotype_cohort() -> Genotypes:
    """Sixteen tumours on a 10K SNP array. Most embryonal ones have lost 11p; few alveolar ones have."""
    rng = stream("rhabdomyosarcoma genotypes")
    lengths = np.array(_MEGABASES) * 10**6
    chromosome = rng.choice(np.arange(1, 23), _SNPS, p=lengths / lengths.sum())
    loci = pd.DataFrame({"chromosome": chromosome, "position": rng.integers(1, lengths[chromosome - 1])})
    loci = loci.sort_values(["chromosome", "position"], ignore_index=True)
    frequency = rng.uniform(0.15, 0.85, _SNPS)
    fractions = {}
    for histology, n, at_11p, others in (("embryonal", 10, 0.8, 4), ("alveolar", 6, 0.2, 1)):
        for number in range(1, n + 1):
            first, second = rng.random((2, _SNPS)) < frequency
            lost = loci["chromosome"].isin(rng.choice([4, 6, 8, 9, 10, 14, 16, 17], rng.poisson(others)))
            if rng.random() < at_11p:
                lost |= (loci["chromosome"] == 11) & (loci["position"] < rng.choice([30e6, 50e6, 135e6]))
            share = np.where(lost, 0.94, 0.5)  # normal cells keep a little of the lost allele
            noise = rng.normal(0, 0.03, _SNPS)
            fractions[f"SIM {histology} {number}"] = (share * first + (1 - share) * second + noise).clip(0, 1)
    return Genotypes(loci, pd.DataFrame(fractions), simulated=True)


def genotype_sheet(genotypes: Genotypes) -> pd.DataFrame:
    names = genotypes.fractions.columns
    return pd.DataFrame({"diagnosis": names.str.extract("(embryonal|alveolar)", expand=False)}, index=names)
