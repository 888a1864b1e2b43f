"""A body with barriers, as a coroutine. Each gang runs to a barrier, and later goes on from it.

Constructs that hold a barrier are laid out flat, so that one `br_table` can enter them. Variables
that outlive a barrier are written through to the gang's frame, and read back on entry.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from tickwork.content.kernels import ir, walking
from tickwork.content.kernels.walking import has_barrier
from tickwork.messages.errors import ContentError
from tickwork.services.compute.wasm import layout
from tickwork.services.compute.wasm.code import ON, UNLIKELY, Function, Site, get, i32
from tickwork.services.compute.wasm.divergence import Divergence
from tickwork.services.compute.wasm.interior import Promises
from tickwork.services.compute.wasm.statements import Statements

FRAME = get("$frame")
# What `$meeting`, the site of the barrier that a block's gangs wait at, is if they just end.
END = -1


class Coroutine(Statements):
    def __init__(
        self,
        code: Function,
        divergence: Divergence,
        promises: Promises,
        kernel: ir.Kernel,
        places: layout.Layout,
    ) -> None:
        super().__init__(code, divergence, promises, places.addresses)
        self._kernel, self._frames, self._frame_bytes = kernel, places.frames, places.local_bytes
        self._slots: dict[str, int] = {}
        self._flat: list[str] = []
        self._entries: list[str] = []
        self._lasting = 0

    def rounds(self, body: ir.Block, gangs: AbstractContextManager[None]) -> None:
        """In each, every gang of the block runs to the next barrier."""
        code, kernel, meeting = self._code, self._kernel, get("$meeting")
        code.set("$meeting", i32(0))
        with code.nested("loop $rounds"):
            code.set("$resuming", meeting)
            code.set("$meeting", i32(0))
            code.set("$frame", i32(self._frames))
            with gangs:
                code.set("$entry", f"(select {self._saved('$entry')} {i32(0)} {get('$resuming')})")
                self.body(body)
                code.set("$frame", f"(i32.add {FRAME} {i32(layout.aligned(self._frame_bytes))})")
            code.add(f"(br_if $rounds (i32.gt_s {meeting} {i32(0)}))")
        if self._frame_bytes > layout.FRAME_BYTES_MAX:
            raise ContentError(
                f"{kernel.file}:{kernel.line}: kernel {kernel.name!r} keeps more than "
                f"{layout.FRAME_BYTES_MAX // layout.LANES:,} bytes a thread across barriers. "
                "Use fewer variables and local arrays."
            )

    def body(self, body: ir.Block) -> None:
        code, live = self._code, self._divergence.liveness
        for statement in walking.statements(body):
            if isinstance(statement, ir.Barrier | ir.Loop) and has_barrier(statement):
                self._lasting |= self._live_at(statement)
        self._lasting &= ~sum(live.bit(p) for p in self._kernel.parameters if isinstance(p, ir.Var))
        with code.nested("block $paused"), code.nested("loop $enter"):
            start = len(code.lines)
            self._entry()
            self._note_meeting(0)
            super().body(body)
            with code.when(ON):
                self._meet(code.site(Site("barrier", self._kernel.line)), i32(END))
            self._save("$entry", i32(END))
            openings = [f"block {label}" for label in reversed(self._flat)]
            table = f"(br_table {' '.join(self._entries)} $paused {get('$entry')})"
            code.lines[start:start] = [f"          {line}" for line in (*openings, table)]

    def _live_at(self, statement: ir.Barrier | ir.Loop) -> int:
        live = self._divergence.liveness
        table = live.head if isinstance(statement, ir.Loop) else live.after
        return table[id(statement)] | self._divergence.held[id(statement)]

    def _slot(self, name: str, kind: str) -> str:
        if name not in self._slots:
            size = 16 if kind == "v128" else 8
            self._slots[name] = layout.aligned(self._frame_bytes, size)
            self._frame_bytes = self._slots[name] + size
        return f"offset={self._slots[name]} {FRAME}"

    def _save(self, name: str, value: str, kind: str = "i32") -> None:
        self._code.add(f"({kind}.store {self._slot(name, kind)} {value})")

    def _saved(self, name: str, kind: str = "i32") -> str:
        return f"({kind}.load {self._slot(name, kind)})"

    def _assigned(self, variable: ir.Var) -> None:
        if self._lasting & self._divergence.liveness.bit(variable):
            for name, kind in self.values.locals_of(variable):
                self._save(name, get(name), kind)

    def _end(self, label: str) -> None:
        self._flat.append(label)
        self._code.add(f"end {label}")

    def _entry(self) -> None:
        self._entries.append(self._code.label("entry"))
        self._end(self._entries[-1])

    def _masks(self) -> list[str]:
        if self._all_on():
            return []
        return ["$on", *(end.waiting for end in self._exits if end.waiting)]

    def _leave(self) -> None:
        for name in self._masks():
            self._save(name, get(name))

    def _enter(self, statement: ir.Barrier | ir.Loop) -> None:
        self._entry()
        for name in self._masks():
            self._code.set(name, self._saved(name))
        if self._all_on():
            self._code.set("$on", i32(layout.ALL))
        for variable in self._divergence.liveness.members(self._live_at(statement) & self._lasting):
            for name, kind in self.values.locals_of(variable):
                self._code.set(name, self._saved(name, kind), kind)

    @contextmanager
    def _labelled(self, label: str, inside: ir.Block) -> Iterator[None]:
        if has_barrier(*inside):
            yield
            self._end(label)
        else:
            with super()._labelled(label, inside):
                yield

    @contextmanager
    def _repeated(self, loop: ir.Loop) -> Iterator[None]:
        if not has_barrier(loop):
            with super()._repeated(loop):
                yield
            return
        head = len(self._entries)
        self._leave()
        self._enter(loop)
        yield
        self._leave()
        self._code.set("$entry", i32(head))
        self._code.add("br $enter")

    def _barrier(self, barrier: ir.Barrier) -> None:
        site = self._code.site(Site("barrier", barrier.line))
        self._meet(site, i32(site))
        self._note_meeting(site)
        self._save("$entry", i32(len(self._entries)))
        self._leave()
        self._code.add("br $paused")
        self._enter(barrier)

    def _note_meeting(self, site: int) -> None:
        if self._divergence.splits_at_barriers:
            self._save("$met", ON)
            self._save("$site", i32(site))

    def _meet(self, site: int, place: str) -> None:
        """Fail for a lane that missed the gang's last barrier, or if other gangs are elsewhere."""
        code, meeting = self._code, get("$meeting")
        if self._divergence.splits_at_barriers:
            missed = code.keep(f"(i32.and {ON} (i32.xor {self._saved('$met')} {i32(-1)}))", "i32")
            with code.when(missed, UNLIKELY):
                code.fail(site, missed, self._saved("$site"))
        with code.when(f"(i32.ne {meeting} {place})", UNLIKELY):
            with code.when(meeting, UNLIKELY):
                code.fail(site, ON, meeting)
            code.set("$meeting", place)
