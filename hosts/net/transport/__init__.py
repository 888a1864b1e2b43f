"""Encrypted links over datagrams. docs/net-protocol.md has the bytes.

It knows nothing of rooms but their numbers, and nothing of what messages mean.
"""

from tickwork.hosts.net.transport.dialling import Dialled, dial
from tickwork.hosts.net.transport.identity import Identity
from tickwork.hosts.net.transport.invitation import Invitation, InvitationError
from tickwork.hosts.net.transport.listener import Listener
from tickwork.hosts.net.transport.simulated import Datagram, SimulatedNetwork
from tickwork.hosts.net.transport.udp import NetworkError, UdpNetwork

__all__ = [
    "Datagram",
    "Dialled",
    "Identity",
    "Invitation",
    "InvitationError",
    "Listener",
    "NetworkError",
    "SimulatedNetwork",
    "UdpNetwork",
    "dial",
]
