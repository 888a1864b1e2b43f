"""Tickwork: a deterministic game runtime."""
