"""Trials of a real server and its clients, in one process and over a simulated network."""

from tickwork.ops.soak.net.planning import plan, suits
from tickwork.ops.soak.net.running import run

__all__ = ["plan", "run", "suits"]
