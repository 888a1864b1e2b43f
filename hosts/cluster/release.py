"""Telling whether two machines have the same Tickwork, which a version number cannot."""

import os
import sys
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from tickwork.messages.packages import PACKAGES

_SUFFIXES = (".py", ".lua", ".lark", ".toml", ".wgsl")
# A sample is shipped like any other game.
_SKIPPED = ("__pycache__", "games")


@cache
def release() -> str:
    code = sha256()
    for package in PACKAGES:
        spec = find_spec(f"tickwork.{package}")
        assert spec and spec.origin
        top = os.path.dirname(spec.origin)
        for parent, folders, names in os.walk(top):
            folders[:] = sorted(set(folders).difference(_SKIPPED))
            for name in sorted(each for each in names if each.endswith(_SUFFIXES)):
                file = Path(parent, name)
                code.update(f"{file.relative_to(top).as_posix()}\0".encode())
                code.update(file.read_bytes().replace(b"\r\n", b"\n"))
    python = "{}.{}".format(*sys.version_info)
    return f"Tickwork {version('tickwork')} (code {code.hexdigest()[:12]}) on Python {python}"
