"""What an entity keeps of its place in a world file."""

from tickwork.kernel.component import Component


class Authored(Component):
    """The id and the name that its world file gave it. Its UUID never enters the world."""

    id: str
    name: str = ""
