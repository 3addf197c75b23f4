"""What a heading or a file's name says of the unit."""

import re

from sdx_core.errors import SdxError
from sdx_core.profile import Unit
from sdx_core.wording import some

_HINTS = {
    Unit.DELTA_CT: r"(?<!delta)(?<!delta )(delta ?|d|δ ?)c[tq]",
    Unit.CT: r"ct|cq|crt",
    Unit.RELATIVE: r"z ?scores?|ratios?|fold ?change|centr?ere?d",
    Unit.TPM: r"(log\d*)?(tpm|fpkm|rpkm)s?",
    Unit.CPM: r"(log\d*)?(cpm|rpm)s?|per million|vst|rlog|voom",
    Unit.INTENSITY: r"intensity|rma|gcrma|mas5|(micro)?array|signal",
    Unit.COUNTS: r"(raw|read|expected|est|num)?(counts?|reads)",
}
_HINT_WORDS = {unit: re.compile(rf"\b({words})\b") for unit, words in _HINTS.items()}
# -dCt, 40-dCt and 2^-dCt rise with the amount of RNA, where delta Ct falls.
_TURNED_DELTA = re.compile(r"(?i)(^|[\s,;(^_]|\b\d\d ?)[-−–] ?\(?(delta ?|d|δ ?){1,2}c[tqт]\b")


def hinted(text: str) -> Unit | None:
    """The unit that a heading or a file's name speaks of."""
    words = re.sub(r"[\W_]+", " ", text.casefold().replace("т", "t"))
    return next((unit for unit, word in _HINT_WORDS.items() if word.search(words)), None)


def refuse_turned_delta(heading: str) -> None:
    if _TURNED_DELTA.search(heading):
        raise SdxError(
            f"{some([heading.strip()])} rises with the amount of RNA, where Ct falls, and would be read "
            "the wrong way round. Upload the Ct or delta Ct values."
        )
