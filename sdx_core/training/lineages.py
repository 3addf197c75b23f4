"""The built-in lineage checks, lent to a local reference.

A cohort of sarcomas cannot teach what a carcinoma looks like, and a varied one makes room for it.
"""

from dataclasses import dataclass

import pandas as pd

from sdx_core.profile import Profile
from sdx_core.references.classifier import LineageScreen
from sdx_core.references.guards import Effect
from sdx_core.references.library import built_in_references
from sdx_core.references.marker_guards import LineageGuard

# A check that stops more than this share of a cohort's own cases does not suit its assay.
MAX_OWN_STOPPED = {Effect.UNLIKE: 0.15, Effect.LEAN: 0.5}


@dataclass(frozen=True, eq=False)
class LentChecks:
    screen: LineageScreen
    objects: pd.DataFrame  # the cohort's own cases by guard

    def suiting(self, samples: pd.Index) -> LineageScreen:
        """Only the checks that these training cases pass."""
        shares = self.objects.loc[samples].mean()
        kept = tuple(
            guard
            for guard, share in zip(self.screen.guards, shares, strict=True)
            if share <= MAX_OWN_STOPPED[guard.effect]
        )
        return self.screen.model_copy(update={"guards": kept})


def lend_checks(question_id: str, profile: Profile, labels: pd.Series) -> LentChecks | None:
    """None where no built-in reference with such checks can read this assay."""
    if profile.simulated:
        return None
    for reference in built_in_references(question_id):
        lender = reference.classifier
        # A poorly differentiated tumour of the class may have lost its lineage, so it keeps a weaker call.
        guards = tuple(
            guard.model_copy(update={"effect": Effect.LEAN}) if guard.expected else guard
            for guard in lender.guards
            if isinstance(guard, LineageGuard) and guard.effect == Effect.UNLIKE
        )
        if guards and not lender.misfit(profile):
            levels = lender.normaliser.apply_listed(profile.select(list(labels.index)))
            objects = [
                [
                    bool(finding and finding.effect == guard.effect)
                    for finding in guard.check(levels, list(labels))
                ]
                for guard in guards
            ]
            screen = LineageScreen(normaliser=lender.normaliser, guards=guards)
            return LentChecks(screen, pd.DataFrame(objects, columns=labels.index).T)
    return None
