"""Trials of a real server and its clients, in one process and over a simulated network."""

from tickwork.ops.soak.net.planning import fault_kinds, plan, suits
from tickwork.ops.soak.net.running import run

__all__ = ["fault_kinds", "plan", "run", "suits"]
