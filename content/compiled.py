"""Where compiled code is kept between runs, and a second process to help make it."""

import os
import subprocess
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path
from xxhash import xxh3_64_hexdigest


def cache_folder(
    compiler_file: str, constants: Collection[str], variant: str, shared: Collection[str] = ()
) -> Path:
    """One for each state of the sources, as numba misses an edit to a callee in another file.

    They are the modules beside `compiler_file` that import it, those named as `constants`, and the
    files in `shared`.
    """
    compiler = Path(compiler_file)
    texts = {file.stem: file.read_bytes() for file in sorted(compiler.parent.glob("*.py"))}
    mark = f".{compiler.stem} import".encode()
    sources = [text for name, text in texts.items() if mark in text or name in constants]
    sources += [Path(file).read_bytes() for file in shared]
    digest = xxh3_64_hexdigest(b"".join(sources))
    return user_cache_path("tickwork") / f"{compiler.parent.name}-{digest}-{variant}"


@contextmanager
def helper_process(module: str, *arguments: str) -> Iterator[None]:
    """Run that module for as long as the block lasts, if there is a core for it."""
    if (os.cpu_count() or 1) < 2:
        yield
        return
    command, nowhere = [sys.executable, "-P", "-m", module, *arguments], subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere) as helper:
        try:
            yield
        finally:
            helper.kill()
