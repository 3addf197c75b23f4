"""The immutable result for one sample. The screen, the PDF and the JSON are views of it."""

from enum import StrEnum

from sdx_core import __version__
from sdx_core.frozen import Frozen
from sdx_core.references.question import Advice
from sdx_core.references.record import Proportion
from sdx_core.references.reference import Reference, ReferenceKind

RESEARCH_USE = "Decision support for research use. Read it with morphology and confirmatory tests."


class Outcome(StrEnum):
    SUPPORTS = "supports"
    LEANS = "leans"
    INDETERMINATE = "indeterminate"
    UNLIKE = "unlike-reference"
    NOT_ASSESSABLE = "not-assessable"


class BaselineResult(Frozen):
    marker: str
    value: float | None = None  # on the reference's scale; None if the assay lacks the marker
    positive: bool | None = None
    threshold: float | None = None
    agrees: bool | None = None  # with the call; None if either is missing
    sentence: str


class Check(Frozen):
    """One line of the quality panel."""

    name: str
    value: str
    passed: bool = True


class RecordLine(Frozen):
    text: str  # {} stands for the counts and {ci} for their exact interval
    counts: Proportion | None = None

    def __str__(self) -> str:
        if self.counts is None:
            return self.text
        return self.text.replace("{}", str(self.counts)).replace(
            "{ci}", f" ({self.counts.describe_interval()})"
        )


class PanelValue(Frozen):
    """One marker of a published panel that has directions but no weights."""

    marker: str
    higher_in: str  # a diagnosis, in words
    value: float | None  # log2, against the mean of the case's detected microRNAs
    measured_as: str | None = None  # the precursors, where the file does not separate arms


class ReferenceId(Frozen):
    name: str
    sha256: str
    kind: ReferenceKind

    @classmethod
    def of(cls, reference: Reference) -> "ReferenceId":
        return cls(name=reference.name, sha256=reference.sha256, kind=reference.kind)


class Assessment(Frozen):
    sample: str
    question: str
    outcome: Outcome
    call: str | None  # a class's id
    sentence: str  # the outcome in words
    score: float | None  # rises with the question's first class; None only if not assessable
    score_range: tuple[float, float] | None = None  # over seeds
    evidence: dict[str, float] = {}  # for each class
    baseline: BaselineResult
    reasons: tuple[str, ...]  # why this outcome, most important first
    hints: tuple[str, ...] = ()  # said beside the result, such as markers that stand out; never a call
    quality: tuple[Check, ...]
    track_record: tuple[RecordLine, ...]
    next_tests: tuple[Advice, ...]
    cannot_see: tuple[str, ...]
    panel: tuple[PanelValue, ...] = ()
    reference: ReferenceId
    simulated: bool
    input_sha256: str
    version: str = __version__
