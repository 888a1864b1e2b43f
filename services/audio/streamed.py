"""Playing in a browser: the device's mix, paced by the clock and passed to the renderer."""

import time
from contextlib import suppress

import zmq

from tickwork.messages import local
from tickwork.messages.notices import Notices
from tickwork.messages.streaming import sound_address
from tickwork.services.audio.bank import Bank
from tickwork.services.audio.device import BLOCK_FRAMES, Device
from tickwork.services.audio.sources import RATE_HZ, Stereo

# After a longer stall the page has run dry, and making up for it would only add delay.
_LATE_FRAMES_MAX = RATE_HZ // 20
# Past this many unsent blocks, new ones are dropped.
_BLOCKS_QUEUED_MAX = 32


class _Outlet:
    """Stands where a device's stream would."""

    active = True

    def __init__(self, address: str) -> None:
        self._address, self._is_bound = address, False
        self._context = zmq.Context()
        self._socket: zmq.Socket[bytes] = self._context.socket(zmq.PUB)
        self._socket.setsockopt(zmq.LINGER, 0)
        self._socket.setsockopt(zmq.SNDHWM, _BLOCKS_QUEUED_MAX)
        self._bind()

    def _bind(self) -> None:
        """In a swap, the service before this one may still have the port."""
        with suppress(zmq.ZMQError):
            local.bind(self._socket, self._address)
            self._is_bound = True

    def send(self, block: Stereo) -> None:
        if not self._is_bound:
            self._bind()
        self._socket.send((block * 32767).round().astype("<i2").tobytes())

    def close(self) -> None:
        self._context.destroy()


class Streamed(Device):
    def __init__(self, bank: Bank, notices: Notices) -> None:
        super().__init__(bank, notices)
        self._address = sound_address("audio")
        # The end of what was sent, in frames of the monotonic clock.
        self._sent_to = 0

    def _open(self) -> None:
        self._stream = _Outlet(self._address)

    def _refill(self) -> None:
        if self._is_mixing or self._stream is None:
            return
        now = time.monotonic_ns() * RATE_HZ // 10**9
        self._sent_to = max(self._sent_to, now - _LATE_FRAMES_MAX * self._is_fed)
        self._blocks_ahead = (now - self._sent_to) // BLOCK_FRAMES + 1
        super()._refill()
        self._is_fed = bool(self._mixer.voices)
        while self._blocks:
            self._stream.send(self._blocks.popleft())
            self._sent_to += BLOCK_FRAMES
