"""Whole matches from a seed, for the tests of every part of netplay."""

from tickwork.hosts.net.table import Table

__all__ = ["BAD", "Table", "world_of"]

# A round trip of 150 ms, and one packet in ten lost each way.
BAD = {"delay_ms": 75, "jitter_ms": 10, "loss": 0.1}


def world_of(client):
    return client.session.simulation.world
