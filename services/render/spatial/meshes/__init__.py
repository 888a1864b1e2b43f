"""Entities that have a `Model`."""
