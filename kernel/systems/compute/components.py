"""Buffers and tickets are entities, so their ids, scenes and handles are those of any other."""

from tickwork.kernel.component import Component


class ComputeBuffer(Component):
    """The tag of a buffer."""


class ComputeTicket(Component):
    """The tag of a dispatch that has not landed."""


COMPONENTS = (ComputeBuffer, ComputeTicket)
