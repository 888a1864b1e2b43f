"""Where compiled code is kept between runs."""

from pathlib import Path

from platformdirs import user_cache_path
from xxhash import xxh3_64_hexdigest


def cache_folder(module_file: str, variant: str) -> Path:
    """One for each state of the module's package, as numba misses an edit to a callee's file."""
    package = Path(module_file).parent
    sources = b"".join(file.read_bytes() for file in sorted(package.glob("*.py")))
    return user_cache_path("tickwork") / f"{package.name}-{xxh3_64_hexdigest(sources)}-{variant}"
