"""Finding a game's .cu files, and reading them alike everywhere."""

from collections.abc import Callable, Collection

from tickwork.content.assets import asset_paths
from tickwork.messages.errors import ContentError, suggest

FOLDER = "kernels"
# A ticket names its file, so this must not depend on where the text was written.
UNFILED = "<kernel>"


def kernel_path(files: Collection[str], file: str, place: Callable[[str], str] = str) -> str:
    """`file` is "flock" for kernels/flock.cu. `place` spells a path for a message."""
    if str(file).startswith(f"{FOLDER}/") and file in files:  # as each dispatch of a script has it
        return file
    paths = asset_paths(files, FOLDER)
    stem = str(file).replace("\\", "/").removesuffix(".cu")
    bare = stem.removeprefix(f"{FOLDER}/")
    if path := paths.get(stem) or paths.get(bare):
        return path
    remedy = suggest(stem, paths) if paths else "A game's .cu files go in kernels/."
    raise ContentError(f"{place(f'{FOLDER}/{bare[:200]}.cu')}: there is no such file. {remedy}")
