"""Benchmarks: each runs Tickwork and its peer in turn, in one run, and gives the ratio."""
