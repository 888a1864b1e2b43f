"""A lockstep service with nothing to say, and a bare ZeroMQ echo to hold it against."""

import sys
from collections.abc import Sequence

import zmq

from tickwork.messages.protocol import Message, Orders, TickRequest
from tickwork.messages.service import Service


class Idle(Service):
    kind = "lockstep"

    def handle(self, message: Message) -> Sequence[Message]:
        return [Orders()] if type(message) is TickRequest else []


def echo(address: str) -> None:
    with zmq.Context() as context, context.socket(zmq.REP) as socket:
        socket.connect(address)
        socket.rcvtimeo = 60_000  # so that it cannot outlive a benchmark that was killed
        while data := socket.recv():
            socket.send(data)


if __name__ == "__main__":
    echo(sys.argv[1])
