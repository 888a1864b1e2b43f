"""Where the services that stream to a browser find each other, and what outlives them."""

import os
from pathlib import Path

from tickwork.messages import local
from tickwork.messages.errors import ContentError


def run_folder(service: str) -> Path:
    """Only this user can open it, and it goes when the run does."""
    address = os.environ.get("TICKWORK_ADDRESS", "")
    if not local.is_local(address):
        raise ContentError(
            f"{service}: it streams to a browser only from a process that the run itself starts. "
            'Give it the placement "process".'
        )
    return local.folder_of(address)


def sound_address(service: str) -> str:
    """Audio publishes blocks there: 48 kHz, left then right, as little-endian 16-bit samples."""
    return local.address_at(run_folder(service) / "sound")
