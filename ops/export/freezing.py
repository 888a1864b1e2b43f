"""PyInstaller's part: Python, the engine and the libraries in one folder, with no game yet."""

import compileall
import gc
import os
import py_compile
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from platformdirs import user_cache_path

from tickwork.messages.errors import TickworkError
from tickwork.messages.system.locks import locked_folder
from tickwork.ops.export import cargo
from tickwork.ops.export.needs import Needs, import_roots

# No identifier, so that a later pack never takes it for one of the game's packages.
RUNTIME = "game-runtime"
# A graphics or sound driver is built against the player's own copies of these, and fails to load
# beside older ones.
_PLAYERS_OWN = re.compile(
    r"lib(stdc\+\+|gcc_s|z|zstd|expat|tinfo|X\w*|xcb[\w-]*|xkbcommon[\w-]*|wayland-\w+|drm\w*|gbm"
    r"|E?GL\w*|vulkan|asound|pulse[\w-]*|dbus-1|systemd|udev|mvec|freetype|png16|brotli\w+"
    # JACK, which Debian's PortAudio links, links Berkeley DB, whose licence would bind the game.
    r"|db-[.\d]+)\.so[.\d]*"
)
_SPEC = """from tickwork.ops.export.freezing import specify
specify({order!r}, Analysis, PYZ, EXE, COLLECT)
"""


class _Order(msgspec.Struct):
    name: str
    needs: Needs
    # Gets each library that came from the system's folders, for its licence.
    record: str


@contextmanager
def workshop(name: str) -> Iterator[Path]:
    """A folder that is kept, since the bundler then redoes only what has changed."""
    folder = user_cache_path("tickwork") / "export" / name
    folder.mkdir(parents=True, exist_ok=True)
    with locked_folder(folder):
        yield folder


def freeze(name: str, needs: Needs, work: Path, into: Path) -> list[Path]:
    """Makes `into`. Returns the system's libraries that went in."""
    record, log = work / "system.json", work / "bundler.log"
    order = msgspec.json.encode(_Order(name, needs, str(record)))
    (spec := work / "game.spec").write_text(_SPEC.format(order=order))
    places = ["--workpath", str(work), "--distpath", str(into.parent)]
    with open(log, "w") as output:
        command = [sys.executable, "-P", "-m", "PyInstaller", "--noconfirm", *places, str(spec)]
        status = subprocess.call(command, stdout=output, stderr=output, cwd=work)
    if status:
        last = "\n".join(log.read_text(errors="replace").splitlines()[-8:])
        raise TickworkError(f"PyInstaller failed. Its log is {log}, which ends:\n{last}")
    (into.parent / "frozen").rename(into)
    _add_engine(needs, into / RUNTIME / "tickwork")
    return [Path(each) for each in msgspec.json.decode(record.read_bytes())]


def _add_engine(needs: Needs, folder: Path) -> None:
    """It stays as files: it runs some by their paths, and names compiled code by its sources."""
    for file in cargo.engine_files(needs):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(cargo.ENGINE / file, folder / file)
    (folder / "content" / "games").mkdir(exist_ok=True)
    # By hash, since a download does not keep a file's time.
    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(folder, ddir="tickwork", quiet=2, optimize=0, invalidation_mode=mode)


def specify(encoded: bytes, analysis: Any, archive: Any, program: Any, collect: Any) -> None:
    """Runs in PyInstaller's process, with the classes that it gives to a spec file."""
    gc.disable()  # the analysis makes millions of syntax nodes, and next to no cyclic garbage
    order = msgspec.json.decode(encoded, type=_Order)
    needs, carried = order.needs, cargo.distributions(order.needs)
    modules, files = _unseen(needs, carried)
    left_out = cargo.excluded(needs, carried)
    found = analysis(
        [str(Path(__file__).with_name("program.py"))],
        pathex=import_roots(needs),
        hiddenimports=sorted({*cargo.imported(needs, left_out), *modules}),
        datas=sorted(files),
        # It adds `__main__` to the list that it keeps, and starts afresh if the next differs.
        excludes=[*left_out, "__main__"],
        optimize=0,
    )
    binaries = [each for each in found.binaries if not _PLAYERS_OWN.fullmatch(each[0])]
    system = [source for _, source, _ in binaries if source.startswith(("/usr/lib", "/lib"))]
    Path(order.record).write_bytes(msgspec.json.encode(system))
    made = program(
        archive(found.pure),
        found.scripts,
        [("hash_seed=0", None, "OPTION"), ("u", None, "OPTION")],
        exclude_binaries=True,
        name=order.name,
        contents_directory=RUNTIME,
    )
    collect(made, binaries, found.datas, name="frozen")


def _unseen(needs: Needs, carried: set[str]) -> tuple[list[str], list[tuple[str, str]]]:
    """The modules and files that no `import` statement leads to."""
    from PyInstaller.utils import hooks

    def libraries(package: str, *patterns: str) -> list[tuple[str, str]]:
        return [*hooks.collect_dynamic_libs(package, search_patterns=list(patterns))]

    modules = ["_cffi_backend", "sdl2dll"]
    files = hooks.collect_data_files("font_source_sans_pro", includes=["**/*.ttf"])
    files += libraries("glfw", "*.so", "*.dylib")
    files += libraries("sdl2dll", "libSDL2*" if "sdl2" in needs.libraries else "libSDL2-*", "SDL2")
    if "wasmtime" in carried:
        files += libraries("wasmtime", "*.so", "*.dylib")
    engines = cargo.distributions(Needs(needs.parts, frozenset(), frozenset()))
    for top in set(needs.libraries) - engines:
        modules += hooks.collect_submodules(top, lambda name: "tests" not in name.split("."))
        files += hooks.collect_data_files(top, excludes=["**/tests"])
        files += hooks.collect_dynamic_libs(top)
    for name in (*carried, "tickwork"):
        files += (
            (os.path.join(folder, file), inside)
            for folder, inside in hooks.copy_metadata(name)
            for file in ("METADATA", "PKG-INFO", "entry_points.txt")
            if os.path.isfile(os.path.join(folder, file))
        )
    return modules, files
