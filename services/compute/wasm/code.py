"""A WAT function as it is written, and the places in it that can fail."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from tickwork.content.kernels import ir
from tickwork.services.compute.wasm import layout

ON = "(local.get $on)"
UNLIKELY = '(@metadata.code.branch_hint "\\00")'
LIKELY = '(@metadata.code.branch_hint "\\01")'
INSTRUCTIONS_MAX = 2**18
# All at once, they fit in the stack that the engine allows.
LOCALS_MAX = 2**14
_INDENT_MAX = 24


@dataclass(frozen=True, slots=True)
class Site:
    cause: Literal["index", "division", "budget", "barrier"]
    line: int
    # Of an index.
    array: ir.Array | None = None
    signed: bool = False
    stride: int | None = 0


def i32(value: int) -> str:
    return f"(i32.const {value})"


def get(name: str) -> str:
    return f"(local.get {name})"


class Function:
    """The int32 `$on` has a bit for each lane that is on. No statement runs with none on."""

    def __init__(self, in_library: bool = False) -> None:
        # The maths library takes no steps of the budget, and never depends on a NaN's bits.
        self.in_library = in_library
        self.sites: list[Site] = []
        self.lines: list[str] = []
        self._locals: dict[str, str] = {}
        self._temporaries: Counter[str] = Counter()
        self._labels = 0
        self._depth = 2

    def add(self, *lines: str) -> None:
        indent = "  " * min(self._depth, _INDENT_MAX)
        self.lines += [indent + line for line in lines]

    def local(self, name: str, kind: str = "i32") -> str:
        self._locals[name] = kind
        return name

    def set(self, name: str, value: str, kind: str = "i32") -> None:
        self.add(f"(local.set {self.local(name, kind)} {value})")

    def temporary(self, kind: str) -> str:
        """A local that lasts until `next_statement`."""
        self._temporaries[kind] += 1
        return self.local(f"${kind}.{self._temporaries[kind]}", kind)

    def keep(self, value: str, kind: str = "v128") -> str:
        """Evaluate `value` here, and give something cheap to repeat."""
        if value.count("(") == 1:
            return value
        self.set(name := self.temporary(kind), value, kind)
        return get(name)

    def next_statement(self) -> None:
        self._temporaries.clear()

    def label(self, purpose: str) -> str:
        self._labels += 1
        return f"${purpose}.{self._labels}"

    @contextmanager
    def nested(self, opening: str) -> Iterator[None]:
        self.add(opening)
        self._depth += 1
        yield
        self._depth -= 1
        self.add("end")

    @contextmanager
    def when(self, condition: str, hint: str = "") -> Iterator[None]:
        self.add(condition)
        with self.nested(f"{hint} if".lstrip()):
            yield

    def otherwise(self) -> None:
        self.lines.append("  " * min(self._depth - 1, _INDENT_MAX) + "else")

    def site(self, site: Site) -> int:
        """Its number, from 1."""
        self.sites.append(site)
        return len(self.sites)

    def fail(self, site: int, lanes: str = ON, detail: str = "") -> None:
        notes = {layout.SITE: i32(site), layout.ON: lanes, layout.DETAIL: detail}
        notes[layout.ALONG] = get("$along")
        self.add(*(f"(i32.store {i32(at)} {note})" for at, note in notes.items() if note), "return")

    @property
    def too_large(self) -> bool:
        instructions = sum(line.count("(") or 1 for line in self.lines)
        return instructions > INSTRUCTIONS_MAX or len(self._locals) > LOCALS_MAX

    def text(self, heading: str, parameters: frozenset[str] = frozenset()) -> str:
        declared = [
            f"    (local {name} {kind})"
            for name, kind in self._locals.items()
            if name not in parameters
        ]
        return "\n".join([f"  (func {heading}", *declared, *self.lines, "  )"])
