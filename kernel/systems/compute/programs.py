"""A kernel as a value: its source, and which of the kernels there it is."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from tickwork.content.files import Content
from tickwork.content.kernels import ir
from tickwork.content.kernels.arguments import check_launch, launch_of, pick_kernel
from tickwork.content.kernels.sources import UNFILED, kernel_path
from tickwork.content.spelling import plain_source
from tickwork.messages.compute import BUDGET, Launch
from tickwork.messages.errors import ContentError

_BLOCKS = {1: (256,), 2: (16, 16), 3: (8, 8, 4)}


@dataclass(frozen=True)
class Program:
    source: str
    file: str = UNFILED
    name: str | None = None

    def kernels(self) -> dict[str, ir.Kernel]:
        """All those in the source. Raises `ContentError` if it does not compile."""
        from tickwork.content.kernels.compiler import compile_source  # only its users pay

        return compile_source(self.source, self.file)

    @cached_property
    def kernel(self) -> ir.Kernel:
        return pick_kernel(self.kernels(), self.name)

    @cached_property
    def encoded(self) -> bytes:
        return self.source.encode()


def from_text(text: str, name: str | None = None, file: str = UNFILED) -> Program:
    """The same program, and so the same hash, whatever line ends an editor or git gave it."""
    if not isinstance(text, str):
        raise ContentError(f"a kernel's source is a string, not a {type(text).__name__}")
    return _program(text, file, name)


@lru_cache(64)
def _program(text: str, file: str, name: str | None) -> Program:
    """Each dispatch of a script names its kernel anew."""
    return Program(plain_source(text), file, name)


def from_file(content: Content, file: str, name: str | None = None) -> Program:
    """`file` is "flock" for kernels/flock.cu."""
    content.pin_assets()
    path = kernel_path(content.hashes, file, lambda each: str(content.place(each)))
    return from_text(content.read(path).decode(errors="replace"), name, path)


def refuse_shadowed(kernel: ir.Kernel, positional: int, options: Container[str]) -> None:
    """A parameter that has an option's name cannot be given by that name."""
    for parameter in kernel.parameters[positional:]:
        if parameter.name in options:
            raise ContentError(
                f"kernel {kernel.name!r}: `{parameter.name}=` is an option of the launch. Give "
                "the parameter of that name by position, or rename it."
            )


def launch_for(
    kernel: ir.Kernel,
    threads: Any = None,
    grid: Any = None,
    block: Any = None,
    shared_bytes: Any = 0,
    budget: Any = BUDGET,
) -> Launch:
    """`threads` stands for the least grid that has so many along each axis."""
    if (threads is None) == (grid is None) or (grid is not None and block is None):
        raise ContentError(
            f"kernel {kernel.name!r}: say how many threads to run. Give either threads=n, or "
            "grid= and block=."
        )
    given = threads, grid, block, shared_bytes, budget
    is_plain = {int, type(None)}.issuperset(map(type, given))
    launch = (_remembered if is_plain else _launch)(*given)
    check_launch(kernel, launch)
    return launch


def _launch(threads: Any, grid: Any, block: Any, shared_bytes: Any, budget: Any) -> Launch:
    if threads is not None:
        wanted = _threads(threads)
        axes = max([1, *(axis for axis, side in enumerate(wanted, 1) if side > 1)])
        block = launch_of(0, _BLOCKS[axes] if block is None else block).block
        grid = [-(-side // size) for side, size in zip(wanted, block, strict=True)]
    return launch_of(grid, block, shared_bytes, budget)


_remembered = lru_cache(256)(_launch)


def _threads(given: Any) -> tuple[int, int, int]:
    try:
        return launch_of(given, 1).grid
    except ContentError as error:
        cause = str(error).removesuffix(" The grid counts blocks, not threads.")
        raise ContentError(cause.replace("grid", "threads", 1)) from None
