"""Stopping a game's code where it would desync. The guard faults ticks, and decides nothing.

`reach` finds what the deciding code can get at. During a tick, `stand_ins` take the place of
whatever `rules` forbid, and afterwards `watches` say whether the rest has changed. Only then is
the line looked for, by `rerun` or else by `sites`.
"""
