"""The token by which a server knows a player again, after their process has been killed."""

import hmac
import os
import secrets
from functools import cache
from pathlib import Path

from tickwork.content.user_files import make_folders, user_folder
from tickwork.messages.system.files import open_file, read_at, write_at
from tickwork.messages.system.locks import lock_byte, locked_folder

TOKEN_BYTES = 16
_SECRET_BYTES = 32
_TWINS_MAX = 64


def token_for(invitation: object, name: str = "") -> bytes:
    """The same for this user, room and name, but never that of another process that is running.

    It tells a server nothing of the user's other tokens.
    """
    try:
        descriptor, secret = _secret(user_folder() / "netplay.key")
    except OSError:
        return secrets.token_bytes(TOKEN_BYTES)  # it still serves for dialling again
    for twin in range(_TWINS_MAX):
        token = hmac.digest(secret, ascii((str(invitation), name, twin)).encode(), "sha256")
        try:
            # A byte of its own, far past the file's end. The system frees it as the process ends.
            _hold(descriptor, _SECRET_BYTES + int.from_bytes(token[-5:]))
        except OSError:
            continue
        return token[:TOKEN_BYTES]
    return secrets.token_bytes(TOKEN_BYTES)


# Remembered, since on Windows a process's own lock would bar it.
_hold = cache(lock_byte)


@cache
def _secret(path: Path) -> tuple[int, bytes]:
    """The file stays open, since to close it would give up the locks."""
    make_folders(path.parent)
    descriptor = open_file(path, os.O_RDWR | os.O_CREAT, 0o600)
    with locked_folder(path.parent):
        if len(secret := read_at(descriptor, _SECRET_BYTES, 0)) < _SECRET_BYTES:
            write_at(descriptor, secret := secrets.token_bytes(_SECRET_BYTES), 0)
    return descriptor, secret
