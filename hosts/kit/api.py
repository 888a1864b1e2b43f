"""`tw.kit`: bars, tooltips and cues that show the rules to one side."""

from tickwork.hosts.kit.bar import Bar, Look
from tickwork.hosts.kit.cues import Cue, Cues, Playing
from tickwork.hosts.kit.kit import Kit
from tickwork.hosts.kit.readings import Casting, Effect, Pool, Readings
from tickwork.hosts.kit.rows import OpenChoice, Row
from tickwork.hosts.kit.tooltips import Tooltip

__all__ = [
    "Bar", "Casting", "Cue", "Cues", "Effect", "Kit", "Look", "OpenChoice", "Playing", "Pool",
    "Readings", "Row", "Tooltip",
]  # fmt: skip
