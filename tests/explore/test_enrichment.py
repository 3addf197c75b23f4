import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sdx_core.errors import SdxError
from sdx_core.explore.differential import compare_profile
from sdx_core.explore.enrichment import over_representation
from sdx_core.explore.gene_sets import ARMS, collection, read_gmt, read_targets
from sdx_core.explore.mirsea import mirsea
from sdx_core.profile import FeatureKind
from sdx_core.readers import Upload, load_uploads
from sdx_core.simulate.exploring import PLANTED, example_cohort, example_targets
from tests.explore.cohorts import real_dataset
from tests.shared_data import shared


def annotation(name):
    return load_uploads([shared("annotation", name)])[0]


def test_davids_worked_example():
    """3 of a list's 300 genes are among a pathway's 40, of 30,000: Fisher's p is 0.007 and EASE 0.06."""
    genome = [str(number) for number in range(30_000)]
    sets = {"p53": frozenset(genome[:40]), "all": frozenset([*genome, "unmeasured"])}
    row = over_representation(genome[37:337], genome, sets).loc["p53"]
    assert row["ease"] == pytest.approx(0.06, abs=0.002)
    assert row[["hits", "size", "list", "background", "fold"]].tolist() == pytest.approx(
        [3, 40, 300, 30_000, 7.5]
    )


def test_genes_raised_in_leiomyosarcoma_are_those_of_the_cell_cycle():
    cohort = real_dataset("uterine-barlin")
    found = compare_profile(cohort.profile, cohort.sheet["diagnosis"], "leiomyosarcoma", "leiomyoma")
    raised = found.significant(0.01, 1).query("log2FoldChange > 0").index
    for sets in (collection("GO biological process"), read_gmt(annotation("ReactomePathways.gmt"))):
        best = over_representation(raised, cohort.levels.columns, sets).iloc[0]
        assert "cell cycle" in best.name.lower().replace("-", " ")
        assert best["padj"] < 1e-10


def test_the_amplicon_of_dedifferentiated_liposarcoma_is_on_12q():
    cohort = real_dataset("nakayama-soft-tissue")
    labels = cohort.sheet["diagnosis"].where(
        cohort.sheet["diagnosis"] == "dedifferentiated liposarcoma", "other"
    )
    found = compare_profile(cohort.profile, labels, "dedifferentiated liposarcoma", "other").table
    table = over_representation(found["log2FoldChange"].nlargest(50).index, found.index, collection(ARMS))
    assert table.index[0] == "12q"
    assert "MDM2" in table["genes"].iloc[0]


def test_mirsea_finds_the_planted_pathway_and_nothing_under_shuffled_labels():
    cohort = example_cohort("lipoma-wdlps")
    labels = cohort.sheet["diagnosis"].replace({cohort.sheet["diagnosis"].iloc[40]: "wdlps"})
    result = mirsea(cohort.levels, labels, "wdlps", "lipoma", *example_targets(), permutations=1000)
    assert result.table.index[0] == PLANTED
    assert result.table.loc[PLANTED, "significant"]
    assert result.table.loc[PLANTED, "nes"] > 0
    for pathway, score in result.table["es"].items():  # the quick score is the plain walk's extreme
        running = result.walk(pathway)["running"]
        assert score == pytest.approx(running[running.abs().idxmax()], abs=1e-4)
    shuffled = pd.Series(np.random.default_rng(0).permutation(labels), index=labels.index)
    by_chance = mirsea(cohort.levels, shuffled, "wdlps", "lipoma", *example_targets(), permutations=1000)
    assert not by_chance.table["significant"].any()


def test_mirsea_on_real_tumours_finds_the_muscle_micrornas_of_leiomyosarcoma():
    cohort = real_dataset("sarcoma-mirna-precursor")
    targets = read_targets(annotation("mirtarbase_hsa_strong.tsv.gz"), cohort.feature_kind)
    pathways = read_gmt(annotation("ReactomePathways.gmt"))
    chosen = {name: genes for name, genes in pathways.items() if "uscle" in name}
    result = mirsea(
        cohort.levels, cohort.sheet["diagnosis"], "STLMS", "DDLPS", targets, chosen, permutations=300
    )
    contraction = result.table.loc["Smooth-Muscle-Contraction"]
    assert contraction["es"] > 0
    assert {"hsa-mir-1-1", "hsa-mir-133a-1"} <= set(contraction["leading_edge"].split(", "))


def test_mirtarbases_own_columns_and_old_names():
    text = b"ID,miRNA,Target Gene\n1,hsa-miR-21-5p,PTEN\n2,HSA-MIR-21-5P,FKHR\n3,mmu-miR-21a-5p,Spry1\n"
    assert read_targets(Upload("t.csv", text), FeatureKind.MATURE) == {"hsa-miR-21-5p": {"PTEN", "FOXO1"}}
    assert list(read_targets(Upload("t.csv", text), FeatureKind.PRECURSOR)) == ["hsa-mir-21"]


def test_files_of_another_kind_are_refused():
    with pytest.raises(SdxError, match="no gene sets"):
        read_gmt(Upload("list.txt", b"ETV4\nWT1\n"))
    with pytest.raises(SdxError, match="needs a column named miRNA"):
        read_targets(Upload("t.csv", b"a,b\nx,y\n"), FeatureKind.MATURE)
    with pytest.raises(SdxError, match="longer list"):
        over_representation(["ETV4"], ["ETV4", "WT1"], collection(ARMS))


def plain_score(changes, weights):
    """The weighted Kolmogorov-Smirnov statistic, one microRNA at a time."""
    scores = {mirna: change * weights.get(mirna, 1) for mirna, change in changes.items()}
    total = sum(abs(scores[mirna]) for mirna in weights)
    running = extreme = 0
    for mirna in sorted(scores, key=scores.get, reverse=True):
        running += abs(scores[mirna]) / total if mirna in weights else -1 / (len(scores) - len(weights))
        extreme = max(extreme, running, key=abs)
    return extreme


def test_mirsea_equals_a_plain_loop_over_shuffles_pathways_and_micrornas(monkeypatch):
    monkeypatch.setattr("sdx_core.explore.mirsea._BLOCK", 5000)  # several blocks, the last one short
    random, shuffles = np.random.default_rng(1), 100
    levels = pd.DataFrame(random.normal(size=(14, 60)), columns=[f"miR-{number}" for number in range(60)])
    labels = pd.Series(["a"] * 6 + ["b"] * 8)

    def draw(size):
        return frozenset(random.choice(300, size, replace=False).astype(str).tolist())

    targets = {mirna: draw(random.integers(3, 15)) for mirna in [*levels.columns[5:], "unmeasured"]}
    pathways = {f"pathway {number}": draw(random.integers(15, 45)) for number in range(19)}
    result = mirsea(levels, labels, "a", "b", targets, pathways, permutations=shuffles, seed=3)

    genome = len(frozenset().union(*targets.values(), *pathways.values()))
    in_first = np.tile(labels == "a", (shuffles, 1))
    groupings = [in_first[0], *np.random.default_rng(3).permuted(in_first, axis=1)]
    changes = [(levels[first].mean() - levels[~first].mean()).to_dict() for first in groupings]
    assert len(result.table) == len(pathways)
    for name, genes in pathways.items():
        weights = {
            mirna: 2
            - stats.hypergeom.sf(len(genes & targets[mirna]) - 1, genome, len(genes), len(targets[mirna]))
            for mirna in levels.columns[5:]
            if genes & targets[mirna]
        }
        assert result.weights.loc[name].dropna().to_dict() == pytest.approx(weights, abs=1e-9)
        scores = np.array([plain_score(change, weights) for change in changes])
        same_sign = np.abs(scores[scores * scores[0] > 0])
        expected = [scores[0], scores[0] / same_sign.mean(), (same_sign >= abs(scores[0])).mean()]
        assert result.table.loc[name, ["es", "nes", "pvalue"]].tolist() == pytest.approx(expected, abs=1e-5)
