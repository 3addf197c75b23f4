"""Over-representation of gene sets in a list, by the EASE score that Davicioni et al. used."""

from collections.abc import Collection, Mapping

import pandas as pd
import scipy

from sdx_core.errors import SdxError

GeneSets = Mapping[str, frozenset[str]]


def over_representation(genes: Collection[str], measured: Collection[str], sets: GeneSets) -> pd.DataFrame:
    """The sets that hold two or more of the genes, the most over-represented first.

    The background is the measured genes that are in any set. The EASE score is Fisher's one-sided p
    with one gene taken off the list's hits, so that a set resting on a gene or two counts for little.
    """
    background = frozenset(measured) & frozenset().union(*sets.values())
    listed = background.intersection(genes)
    if len(listed) < 2:
        raise SdxError(
            f"Only {len(listed)} of the {len(genes):,} genes in the list are both measured and in a gene "
            "set. Choose a longer list, or sets that name human genes."
        )
    table = pd.DataFrame(
        [
            (name, len(hits := listed & members), size, ", ".join(sorted(hits)))
            for name, members in sets.items()
            if (size := len(background & members)) >= 2
        ],
        columns=["set", "hits", "size", "genes"],
    ).set_index("set")
    table.insert(2, "list", len(listed))
    table.insert(3, "background", len(background))
    table.insert(4, "fold", table["hits"] / len(listed) / (table["size"] / len(background)))
    table.insert(
        5,
        "ease",
        scipy.stats.hypergeom.sf(table["hits"] - 2, len(background), table["size"], len(listed) - 1),
    )
    table.insert(6, "padj", scipy.stats.false_discovery_control(table["ease"].clip(0, 1)))
    return table[table["hits"] >= 2].sort_values("ease", kind="stable")
