"""What marks an entity as one of the rules' actors."""

from tickwork.kernel.component import Component


class Actor(Component):
    """Only the rules give it. Its stats, pools and effects are read through `tw.rules`."""

    # Physics passes over one that has no `Pos`, where it would refuse any other entity.
    MAY_STAND_NOWHERE = True

    archetype: str
