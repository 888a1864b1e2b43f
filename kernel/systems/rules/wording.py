"""Refusals, in words for a player."""

from tickwork.content.rules import operations
from tickwork.content.rules.catalog import Catalog, Refused
from tickwork.kernel.systems.rules.holdings import title_of
from tickwork.kernel.systems.rules.machine import Denial
from tickwork.kernel.systems.rules.results import Outcome, Reason
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.num import SCALE, Num

_USUAL = {
    Reason.Gone: "That is not there.",
    Reason.NotGranted: "That ability is not available.",
    Reason.Requirement: "That cannot be used now.",
    Reason.NoTarget: "That needs a target.",
    Reason.BadTarget: "That is not a valid target.",
    Reason.OutOfReach: "That is out of reach.",
    Reason.TooManyTargets: "That is too many targets.",
    Reason.BadProperty: "That cannot have this X.",
    Reason.IdTaken: "That id is taken.",
    Reason.Countered: "That was prevented.",
    Reason.NotRunning: "That is not under way.",
    Reason.AlreadyMet: "It has met that one already.",
    Reason.NotHeld: "That is not being held.",
    Reason.NoChoice: "That is not on offer.",
    Reason.InsideItself: "That cannot go inside itself.",
    Reason.NotYours: "That is not yours to command.",
    Reason.Forbidden: "That is not allowed now.",
    Reason.Fault: "The rules cannot carry that out.",
}
_NAMING = {
    Refused.Busy: "Busy with {}.",
    Refused.Blocked: "Blocked by {}.",
    Refused.Immune: "Immune, through {}.",
}
_WITH_TEXT = (Refused.Requirement, Refused.BadTarget, Refused.Countered)


class Declined(Exception):
    """An order is refused before it reaches the interpreter."""

    def __init__(self, reason: Reason, words: str = "") -> None:
        self.outcome = refused(reason, words)


def refused(reason: Reason, words: str = "", fault: str = "") -> Outcome:
    return Outcome(reason, words or _USUAL[reason], fault=fault)


def denied(catalog: Catalog, denial: Denial) -> Outcome:
    reason = Reason[denial.reason.name]
    words = _words(catalog, denial) or _USUAL[reason]
    return Outcome(reason, words, needed=Num.from_raw(denial.needed), had=Num.from_raw(denial.had))


def _words(catalog: Catalog, denial: Denial) -> str:
    reason, detail, needed, had = denial
    if reason in _WITH_TEXT:
        return catalog.texts[detail]
    if reason in _NAMING:
        blamed = catalog.definitions[detail]
        # The one who is refused may not be of the side that holds it.
        is_secret = reason is Refused.Immune and blamed.hidden
        return "Immune." if is_secret else _NAMING[reason].format(title_of(blamed))
    if reason is Refused.Cooldown:
        tenths = -(-needed * 10 // (SCALE * TICKS_PER_SECOND))
        wait = "yet" if needed == operations.FOREVER else f"for {Num.ratio(tenths, 10)} s"
        return f"{title_of(catalog.definitions[detail])} is not ready {wait}."
    if reason is Refused.Unaffordable:
        pool = catalog.pools[detail].name
        return f"That needs {Num.from_raw(needed)} {pool}, and there is {Num.from_raw(had)}."
    if reason is Refused.BadProperty and detail:
        return f"That needs a fitting {catalog.properties[detail]}."
    return ""
