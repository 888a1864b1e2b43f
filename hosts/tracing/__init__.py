"""Seeing a run: traces, the pacing report, and the last ticks before a fault."""
