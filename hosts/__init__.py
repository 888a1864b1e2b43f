"""Composition: games, the kernel's process, its clock and the supervisor.

It leaves stepping to `kernel`, devices to `services` and the command line to `ops`. Only `ops` and
the front door import it, and a game sees only what the front door exports.
"""
