"""`tw.rules`: the orders that `tw.Rules` takes, and the types that it answers in."""

from tickwork.content.rules.catalog import DefTime
from tickwork.kernel.systems.rules.components import Actor
from tickwork.kernel.systems.rules.faults import RuleFault
from tickwork.kernel.systems.rules.handle import Rules, View
from tickwork.kernel.systems.rules.journal import Cursor
from tickwork.kernel.systems.rules.orders import (
    Activate,
    Advance,
    AdvanceTo,
    Apply,
    Begin,
    Cancel,
    Create,
    Deal,
    Destroy,
    Draw,
    Heal,
    HostCancel,
    HostRelease,
    IntoPlay,
    Lasting,
    Move,
    PlayerOrder,
    Put,
    Raise,
    Release,
    Remove,
    RemoveInstance,
    Report,
    Reschedule,
    Reseed,
    RulesOrder,
    Seat,
    Set,
    SetGlobal,
    SetLink,
    Shuffle,
    TurnTo,
    Use,
    is_host_only,
)
from tickwork.kernel.systems.rules.receipts import Placing, Sort
from tickwork.kernel.systems.rules.results import (
    FOREVER,
    Ability,
    About,
    ActivationId,
    Cast,
    Choice,
    Entry,
    Forecast,
    HeldOrder,
    Hold,
    Outcome,
    PoolChange,
    Reason,
    Takes,
)

__all__ = [
    "FOREVER", "Ability", "About", "Activate", "ActivationId", "Actor",
    "Advance", "AdvanceTo", "Apply", "Begin", "Cancel", "Cast", "Choice", "Create", "Cursor",
    "Deal", "DefTime", "Destroy", "Draw", "Entry", "Forecast", "Heal", "HeldOrder", "Hold",
    "HostCancel", "HostRelease", "IntoPlay", "Lasting", "Move", "Outcome", "Placing", "PlayerOrder",
    "PoolChange", "Put", "Raise", "Reason", "Release", "Remove", "RemoveInstance", "Report",
    "Reschedule", "Reseed", "RuleFault", "Rules", "RulesOrder", "Seat", "Set", "SetGlobal",
    "SetLink", "Shuffle", "Sort", "Takes", "TurnTo", "Use", "View", "is_host_only",
]  # fmt: skip
