"""Fast trials: the real host in one process, over a simulated clock, network and disk."""

from pathlib import Path

from tickwork.ops.soak.fast.planning import fault_kinds, plan
from tickwork.ops.soak.fast.running import run

__all__ = ["fault_kinds", "plan", "run", "suits"]


def suits(entry: Path) -> bool:
    """Any game does."""
    return True
