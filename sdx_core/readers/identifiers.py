"""Which cells of a file are identifiers, and what they name."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from sdx_core import features
from sdx_core.features import Resolution
from sdx_core.features.genes import looks_like_entrez, refuse_other_species
from sdx_core.features.mirnas import MIRNA
from sdx_core.profile import FeatureKind
from sdx_core.readers.table import spread
from sdx_core.wording import some

# Rows that a pipeline adds to account for its reads, and the spike-ins and controls of an assay.
_NOT_FEATURES = (
    r"(?i)^(N_(unmapped|multimapping|noFeature|ambiguous)$|X?__[a-z_]+$|(no_feature|ambiguous|too_low_aQual)$"
    r"|(not_aligned|alignment_not_unique)$|miRNAtotal$|(grand )?totals?$|sum$|ERCC[-.]\d{5}|AFFX[-.]"
    r"|(POS|NEG)_[A-H]\b)"
)
PROBE = re.compile(r"\S+_(at|st)$|ILMN_\d|A_\d\d_P\d|TC\w+\.hg|\d+$", re.IGNORECASE)
NEEDS_ANNOTATION = "Add the platform's annotation"


def _some_of(ids: Sequence[str], most: int) -> list[str]:
    return [ids[i] for i in spread(len(ids), most)]


def _mirna_share(ids: Sequence[str]) -> float:
    return sum(bool(MIRNA.match(text)) for text in ids) / max(len(ids), 1)


def known_share(ids: Sequence[str]) -> float:
    """Roughly how many of these cells name a gene or a microRNA."""
    return _known_share(tuple(dict.fromkeys(_some_of(ids, 100))))


@lru_cache(maxsize=8)
def _known_share(ids: tuple[str, ...]) -> float:
    if (share := _mirna_share(ids)) >= 0.4:
        return share
    # Short words and sample names, such as S7, are often some gene's former symbol.
    found = features.resolve_genes(ids, by_alias=False)
    rows = zip(ids, found.names, found.known, strict=True)
    hits = sum(
        known and (len(text) > 3 or text.upper() == name or text.isdigit()) for text, name, known in rows
    )
    return hits / max(len(ids), 1)


@lru_cache(maxsize=4)
def not_features(ids: tuple[str, ...]) -> list[bool]:
    return pc.match_substring_regex(pa.array(ids, pa.string()), _NOT_FEATURES).to_numpy(False).tolist()


def is_feature(text: str) -> bool:
    return not_features((text,))[0] or known_share([text]) > 0


@lru_cache(maxsize=2)  # a laboratory's files all list the same genes
def look_up(*columns: tuple[str, ...]) -> Resolution:
    if any(_mirna_share(_some_of(column, 500)) >= 0.4 for column in columns):
        return features.resolve_mirnas(*columns)
    for column in columns:
        refuse_other_species(column)
    return features.resolve_genes(*columns)


def resolve(columns: Sequence[Sequence[str]], platform: Mapping[str, str]) -> Resolution:
    """Name each row, as a gene or a microRNA if enough rows are one, and else as it stands."""
    ids, notes = columns[0], []
    if platform and sum(text in platform for text in ids) > 0.3 * min(len(ids), len(platform)):
        columns = [[platform.get(text, "") for text in ids]]
        notes.append("Named the rows from the annotation that came with the file.")
    elif ids[0].endswith("_at") and all(re.fullmatch(r"\d+_at", text) for text in ids):
        numbers = [text.removesuffix("_at") for text in ids]
        if looks_like_entrez(numbers):
            columns = [numbers, *columns[1:]]
            notes.append("The probe sets are named for Entrez genes, and were read as those genes.")

    found = look_up(*map(tuple, columns))
    # A few chance matches among free text or probe numbers do not make a table of genes.
    if sum(found.known) >= min(0.2 * len(ids), 200) or found.kind is not FeatureKind.GENE:
        names = [
            name if known or not notes else text
            for name, known, text in zip(found.names, found.known, ids, strict=True)
        ]
        return Resolution(found.kind, names, found.known, (*notes, *found.notes))
    if sum(bool(PROBE.match(text)) for text in ids) > len(ids) / 2:
        note = (
            f"The rows are probes or numbers ({some(ids[:2])}), not genes. {NEEDS_ANNOTATION}, a table of "
            "probe and gene symbol, as a second file."
        )
    else:
        examples = some(list(dict.fromkeys(ids))[:3])
        note = f"The rows ({examples}) are not known genes or microRNAs, and keep their own names."
    return Resolution(FeatureKind.OTHER, list(ids), [False] * len(ids), (note,))
