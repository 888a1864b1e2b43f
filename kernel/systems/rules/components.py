"""What marks an entity as one of the rules' actors."""

from tickwork.kernel.component import Component


class Actor(Component):
    """Only the rules give it. Its stats, pools and effects are read through `tw.rules`."""

    archetype: str
