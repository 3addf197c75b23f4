"""Loss of heterozygosity in 15 Mb windows, and fractional allelic loss (Davicioni et al. 2009).

A window has lost heterozygosity when it holds far fewer balanced SNPs than expected. With a matched
normal, the normal says how many to expect. Alone, the tumour's own most heterozygous windows do.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd
import scipy

from sdx_core.errors import SdxError

WINDOW = 15_000_000
# Distances of a B-allele fraction from one half. A third copy puts a heterozygous SNP at 0.17.
BALANCED, GAINED, HETEROZYGOUS = 0.1, 0.2, 0.3
KEPT = 0.4  # lost: fewer than this share of the expected balanced SNPs remain
CERTAIN = 0.95
MIN_EXPECTED = 8  # balanced SNPs
MIN_MEGABASES = 3  # that hold SNPs; a shorter run of homozygosity is common in normal DNA
MIN_RATE = 0.05  # of balanced SNPs in a sample's best windows
MAX_NEW = 0.2  # share of a tumour's balanced SNPs at which its normal may be homozygous


class State(StrEnum):
    LOST = "LOH"
    IMBALANCED = "Allelic imbalance"  # both alleles remain: a gain, or a loss diluted by normal cells
    RETAINED = "Retained"
    UNKNOWN = "Cannot tell"


@dataclass(frozen=True, eq=False)
class Genotypes:
    loci: pd.DataFrame  # chromosome (1 to 22) and position
    fractions: pd.DataFrame  # loci by samples: B-allele fraction; a call is 0, 0.5 or 1; NaN if none
    notes: tuple[str, ...] = ()
    simulated: bool = False


@dataclass(frozen=True, eq=False)
class Loh:
    # Columns sample, chromosome, start_mb, snps, balanced, expected, probability, state.
    windows: pd.DataFrame
    # By sample: compared with, informative windows, windows with LOH, fractional allelic loss, 11p15.5.
    samples: pd.DataFrame
    notes: tuple[str, ...]


def find_loh(genotypes: Genotypes, normals: Mapping[str, str] | None = None) -> Loh:
    """`normals` maps a tumour to its matched normal, which is then not reported itself."""
    normals = normals or {}
    tumours = [name for name in genotypes.fractions if name in normals or name not in normals.values()]
    windows = {tumour: _windows(genotypes, tumour, normals.get(tumour)) for tumour in tumours}
    samples = pd.DataFrame.from_dict(
        {tumour: _summary(table, normals.get(tumour)) for tumour, table in windows.items()}, orient="index"
    )
    notes = [
        f"{tumour} has too few heterozygous SNPs to judge. It may have lost heterozygosity throughout, or "
        "the file may hold too few SNPs; a matched normal tells which."
        for tumour in samples.index[samples["informative windows"] == 0]
    ]
    if (covered := genotypes.loci["chromosome"].nunique()) < 22:
        notes.append(
            f"The file covers {covered} of 22 autosomes, and fractional allelic loss is for those alone."
        )
    table = pd.concat(windows, names=["sample"]).reset_index()
    return Loh(table, samples.rename_axis("sample"), tuple(notes))


def _windows(genotypes: Genotypes, tumour: str, normal: str | None) -> pd.DataFrame:
    offset = (genotypes.fractions[tumour] - 0.5).abs()
    usable, germline_balanced = offset.notna(), None
    if normal is not None:
        germline = (genotypes.fractions[normal] - 0.5).abs()
        _check_pair(offset, germline, tumour, normal)
        usable &= germline <= GAINED
        germline_balanced = usable & (germline <= BALANCED)
    loci = genotypes.loci
    keys = [loci["chromosome"], (loci["position"] // WINDOW * (WINDOW // 10**6)).rename("start_mb")]
    flags = {
        "snps": usable,
        "balanced": usable & (offset <= BALANCED),
        "near": usable & (offset > BALANCED) & (offset <= GAINED),
        "far": usable & (offset > GAINED) & (offset <= HETEROZYGOUS),
    }
    table = pd.DataFrame(flags).groupby(keys).sum()
    broad = (loci["position"] // 10**6).where(usable).groupby(keys).nunique() >= MIN_MEGABASES
    if germline_balanced is not None:
        rate = germline_balanced.sum() / max(usable.sum(), 1)
    else:
        rate = _usual_rate(table[broad])
    expected = rate * table["snps"]
    informative = broad & (expected >= MIN_EXPECTED) & (rate >= MIN_RATE)
    # Jeffreys' posterior for the window's true rate of balanced SNPs.
    probability = scipy.stats.beta.cdf(
        KEPT * rate, table["balanced"] + 0.5, table["snps"] - table["balanced"] + 0.5
    )
    both_alleles = (table["near"] > table["far"]) & (table["near"] >= KEPT * expected)
    depleted = probability >= CERTAIN
    state = np.select(
        [~informative, depleted & both_alleles, depleted, probability <= 0.5],
        [State.UNKNOWN, State.IMBALANCED, State.LOST, State.RETAINED],
        State.UNKNOWN,
    )
    shown = informative & (state != State.IMBALANCED)
    return table[["snps", "balanced"]].assign(
        expected=expected, probability=np.where(shown, probability, np.nan), state=state
    )


def _usual_rate(windows: pd.DataFrame) -> float:
    """The rate of balanced SNPs where nothing is lost: the median of the windows near the highest."""
    rates = (windows["balanced"] / windows["snps"])[windows["snps"] >= 2 * MIN_EXPECTED]
    return float(rates[rates >= rates.quantile(0.95) / 2].median()) if len(rates) else 0.0


def _check_pair(offset: pd.Series, germline: pd.Series, tumour: str, normal: str) -> None:
    """A tumour can lose an allele but not gain a new one, so new ones mean a swap or another patient."""
    if tumour == normal:
        raise SdxError(f"{tumour} is given as its own normal. Choose another sample, or none.")
    new = germline[(offset <= BALANCED) & germline.notna()] > HETEROZYGOUS
    if len(new) >= 50 and new.mean() > MAX_NEW:
        raise SdxError(
            f"{normal} is homozygous at {new.mean():.0%} of the SNPs where {tumour} is heterozygous. They "
            "are from different patients, or tumour and normal are the wrong way round. Check the pairing."
        )


def _summary(windows: pd.DataFrame, normal: str | None) -> dict[str, object]:
    states = windows["state"]
    informative, lost = (states != State.UNKNOWN).sum(), (states == State.LOST).sum()
    return {
        "compared with": normal or "itself",
        "informative windows": informative,
        "windows with LOH": lost,
        "fractional allelic loss": lost / informative if informative else np.nan,
        # The band is the tip of the short arm, so it lies in the chromosome's first window.
        "window with 11p15.5": states.get((11, 0), "Not covered"),
    }
