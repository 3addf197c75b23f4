"""Loss of heterozygosity. It reads genotypes, not a cohort's expression."""

import streamlit as st

from pages.cohort_views.parts import COLUMNS, held_files, show_heading
from pages.widgets.figure import show_figure
from pages.widgets.session import remembered
from pages.widgets.table import offer_table
from pages.widgets.text import escape
from pages.widgets.upload import label_upload
from sdx_core.explore.dataset import MIN_SAMPLES
from sdx_core.explore.genotypes import read_genotypes
from sdx_core.explore.loh import Genotypes, Loh, find_loh
from sdx_core.figures.cohort_loh import allele_figure, allele_points, loh_figure
from sdx_core.figures.cohort_samples import colouring, dot_figure
from sdx_core.simulate.rhabdomyosarcoma import genotype_cohort, genotype_sheet

ALONE = "None: the tumour alone"
_HELP = (
    "Chromosome, position and a column of genotypes or B-allele fractions for each sample; or a GenomeStudio "
    "final report that includes Chr and Position."
)


def show() -> None:
    with st.sidebar:
        files = held_files("genotypes", "Genotypes or B-allele fractions", _HELP, many=True)
        example = not files and st.toggle("Try simulated tumours", key="loh-example", persist_state="session")
    show_heading("Loss of heterozygosity", simulated=example)
    if not files and not example:
        st.markdown(
            "Upload SNP genotypes in the side panel to map loss of heterozygosity (LOH) in 15 Mb windows, as "
            f"Davicioni did, from the tumour alone or with its matched normal.\n\n{_HELP}"
        )
        return
    with st.spinner("Reading"):
        genotypes = remembered(
            "genotypes", files, lambda: read_genotypes(files) if files else genotype_cohort()
        )
    samples, simulated = list(genotypes.fractions), genotypes.simulated
    pairs: dict[str, str] = remembered("normals", genotypes, dict)
    with st.sidebar:
        sample = st.selectbox("Tumour", samples)
        others = [ALONE, *(name for name in samples if name != sample)]
        key = f"loh-normal-{id(genotypes)}-{sample}"
        normal = st.selectbox("Its matched normal", others, others.index(pairs.get(sample, ALONE)), key=key)
    pairs.pop(sample, None)
    chosen = pairs if normal == ALONE else pairs | {sample: normal}
    loh = remembered("loh", (genotypes, tuple(sorted(chosen.items()))), lambda: find_loh(genotypes, chosen))
    pairs.update(chosen)  # only once the pairing has passed its check
    for note in loh.notes:
        st.info(escape(note))
    show_figure(loh_figure(loh, simulated=simulated), loh.windows, "LOH map")
    st.markdown(f"**{escape(sample)}**")
    points = allele_points(genotypes, sample)
    show_figure(allele_figure(points, loh, sample, simulated=simulated), points, "B-allele fractions")
    _show_by_diagnosis(loh, genotypes)
    st.dataframe(loh.samples, column_config=COLUMNS)
    offer_table(loh.samples, "fractional-allelic-loss", simulated)
    st.caption(
        "Fractional allelic loss is the share of informative windows with LOH. Allelic imbalance is a gain, "
        "or a loss diluted by normal cells. A loss much shorter than a window is missed, so a retained "
        "first window does not exclude one confined to 11p15.5. Without a normal, inherited homozygosity "
        "looks like LOH. " + escape(" ".join(genotypes.notes))
    )


def _show_by_diagnosis(loh: Loh, genotypes: Genotypes) -> None:
    """Davicioni's figure 4."""
    if len(loh.samples) < MIN_SAMPLES:
        return
    with st.sidebar:
        sheet = label_upload("loh-sheet", list(loh.samples.index), "Diagnoses, to compare groups")
    if sheet is None and genotypes.simulated:
        sheet = genotype_sheet(genotypes)
    if sheet is not None and "diagnosis" in sheet:
        loss = loh.samples[["fractional allelic loss"]].astype(float)
        colours = colouring(sheet.reindex(loss.index), "diagnosis", {})
        figure = dot_figure(loss, colours, "Share of informative windows", simulated=genotypes.simulated)
        show_figure(figure, loss.assign(diagnosis=colours.labels), "Fractional allelic loss by diagnosis")
