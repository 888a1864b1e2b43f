"""Control flow in a gang. Lanes that part are switched off, and wait in a bit set to rejoin."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tickwork.content.kernels import ir
from tickwork.services.compute.wasm import layout
from tickwork.services.compute.wasm.code import LIKELY, ON, UNLIKELY, Function, Site, get, i32
from tickwork.services.compute.wasm.departures import TestedInside
from tickwork.services.compute.wasm.divergence import Divergence
from tickwork.services.compute.wasm.effects import Effects, is_short
from tickwork.services.compute.wasm.interior import Promises
from tickwork.services.compute.wasm.liveness import Target, target_of

STEPS = get("$steps")


@dataclass(slots=True)
class Exit:
    """The end of a construct that is being written."""

    target: Target | None
    label: str
    # The local with the lanes that wait there, if any can.
    waiting: str | None
    # Whether the statement just written inside it can send lanes to its end or beyond.
    left_for_beyond: bool = False


class Statements(Effects):
    def __init__(
        self,
        code: Function,
        divergence: Divergence,
        promises: Promises,
        addresses: dict[str, int],
    ) -> None:
        super().__init__(code, divergence, promises, addresses)
        self._exits: list[Exit] = []

    def body(self, body: ir.Block) -> None:
        """Afterwards `$on` has the lanes that came to its end without a return."""
        with self._exit("return", 0, body):
            self._block(body)

    @contextmanager
    def _labelled(self, label: str, inside: ir.Block) -> Iterator[None]:
        with self._code.nested(f"block {label}"):
            yield

    @contextmanager
    def _repeated(self, loop: ir.Loop) -> Iterator[None]:
        with self._code.nested(f"loop {(again := self._code.label('again'))}"):
            yield
            self._code.add(f"br {again}")

    def _barrier(self, barrier: ir.Barrier) -> None:
        raise AssertionError("a barrier, in a body that was said to have none")

    @contextmanager
    def _exit(self, target: Target | None, key: int, inside: ir.Block) -> Iterator[Exit]:
        """Lanes that wait at its end are on again after it, except those of an `If`."""
        code, waiting = self._code, None
        if target != "return" and (target, key) in self._divergence.joins:
            waiting = f"$waiting.{len(self._exits)}"
            if target is not None:
                code.set(waiting, i32(0))
        self._exits.append(Exit(target, code.label("end"), waiting))
        self._arrays.all_on = self._all_on()
        with self._labelled(self._exits[-1].label, inside):
            yield self._exits[-1]
        self._exits.pop()
        if waiting and target is not None:
            code.set("$on", f"(i32.or {ON} {get(waiting)})")

    def _skip_if_none_on(self) -> None:
        """On to the nearest place where lanes may be waiting."""
        nearest = next((end for end in reversed(self._exits) if end.waiting), self._exits[0])
        self._code.add(f"(br_if {nearest.label} (i32.eqz {ON}))")

    def _block(self, block: ir.Block) -> None:
        for statement in block:
            self._code.next_statement()
            self._arrays.all_on = self._all_on()
            self._statement(statement)

    def _all_on(self) -> bool:
        some_returned = ("return", 0) in self._divergence.joins
        some_wait = any(end.waiting for end in self._exits)
        return self._promises.whole_gangs and not (some_returned or some_wait)

    def _statement(self, statement: ir.Statement) -> None:
        match statement:
            case ir.If() | ir.Loop() | ir.Scope():
                self._construct(statement)
            case ir.Barrier():
                self._barrier(statement)
            case ir.Break() | ir.Continue() | ir.Leave() | ir.Return():
                self._jump(statement)
            case _:
                self._effect(statement)

    def _jump(self, jump: ir.Break | ir.Continue | ir.Leave | ir.Return) -> None:
        code, target = self._code, target_of(jump)
        at = max(at for at, end in enumerate(self._exits) if end.target == target)
        goal = self._exits[at]
        if id(jump) in self._divergence.waiting_jumps:
            if goal.waiting:
                code.set(goal.waiting, f"(i32.or {get(goal.waiting)} {ON})")
            for end in self._exits[at:-1]:
                end.left_for_beyond = True
            goal = next(end for end in reversed(self._exits) if end.waiting)
        if goal is not self._exits[at] or target == "return":
            code.set("$on", i32(0))
        code.add(f"br {goal.label}")

    def _construct(self, statement: ir.If | ir.Loop | ir.Scope) -> None:
        around = self._exits[-1]
        around.left_for_beyond = False
        match statement:
            case ir.Scope(label, body):
                with self._exit(label, id(statement), body):
                    self._block(body)
            case ir.Loop():
                self._loop(statement)
            case ir.If(condition) if self.values.stride(condition) == 0:
                self._uniform_if(statement)
            case ir.If(_, then, otherwise) if is_short(then + otherwise):
                self._blended_if(statement)
            case ir.If():
                self._divergent_if(statement)
        if around.left_for_beyond:
            self._skip_if_none_on()

    def _uniform_if(self, branch: ir.If) -> None:
        code, condition = self._code, self.values.scalar(branch.condition)
        with self._exit(None, id(branch), (branch,)) as end:
            with self._labelled(otherwise := code.label("else"), branch.then):
                code.add(f"(br_if {otherwise} (i32.eqz {condition}))")
                self._block(branch.then)
                if branch.otherwise:
                    code.add(f"br {end.label}")
            self._block(branch.otherwise)

    def _divergent_if(self, branch: ir.If) -> None:
        code, waiting, around = self._code, f"$waiting.{len(self._exits)}", self._exits[-1]
        chosen = code.keep(f"(i32.and {ON} {self.values.bits(branch.condition)})", "i32")
        with self._labelled(untaken := code.label("untaken"), (branch,)):
            if not branch.otherwise:
                hint = LIKELY if branch.then[-1:] == (ir.Break(),) else ""
                code.add(f"(i32.eqz {chosen})", f"{hint} br_if {untaken}".lstrip())
            code.set(waiting, f"(i32.xor {ON} {chosen})")
            code.set("$on", chosen)
            self._side(branch, branch.then)
            if branch.otherwise:
                code.add(ON, get(waiting), "local.set $on", f"local.set {waiting}")
                self._side(branch, branch.otherwise)
            code.set("$on", f"(i32.or {ON} {get(waiting)})")
            if around.left_for_beyond:
                self._skip_if_none_on()
                around.left_for_beyond = False

    def _side(self, branch: ir.If, block: ir.Block) -> None:
        with self._exit(None, id(branch), block):
            if branch.otherwise:
                self._skip_if_none_on()
            self._block(block)

    def _counted_loop(self, loop: ir.Loop) -> None:
        """All its turns are charged for at once."""
        code, values, test = self._code, self.values, loop.condition
        assert isinstance(test, ir.Binary)
        with code.when(values.scalar(test)):
            turns = f"(i32.sub {values.scalar(test.right)} {values.scalar(test.left)})"
            gangs = self._promises.gangs * self._promises.rows
            threads = f"(i32.mul (i32.popcnt {ON}) {i32(gangs)})"
            charge(code, f"(i32.mul {turns} {threads})", loop.line)
            with code.nested(f"loop {(again := code.label('again'))}"):
                with self._exit("continue", id(loop), loop.body):
                    self._block(loop.body)
                self._block(loop.step)
                code.add(f"(br_if {again} {values.scalar(test)})")

    def _loop(self, loop: ir.Loop) -> None:
        code, values = self._code, self.values
        if id(loop) in self._promises.counted and values.stride(loop.condition) == 0:
            self._counted_loop(loop)
            return
        with self._exit("break", id(loop), (loop,)) as end, self._repeated(loop):
            if values.stride(loop.condition) == 0:
                code.add(f"(br_if {end.label} (i32.eqz {values.scalar(loop.condition)}))")
            else:
                assert end.waiting
                code.set(end.waiting, f"(i32.or {get(end.waiting)} {ON})")
                code.set("$on", f"(i32.and {ON} {values.bits(loop.condition)})")
                code.set(end.waiting, f"(i32.xor {get(end.waiting)} {ON})")
                self._skip_if_none_on()
            tests = int(isinstance(loop, TestedInside))
            self._block(loop.body[:tests])
            if not code.in_library:
                charge(code, f"(i32.popcnt {ON})", loop.line)
            end.left_for_beyond = False
            with self._exit("continue", id(loop), loop.body):
                self._block(loop.body[tests:])
            if end.left_for_beyond:
                self._skip_if_none_on()
            self._block(loop.step)


def charge(code: Function, steps: str, line: int) -> None:
    code.set("$steps", f"(i64.sub {STEPS} (i64.extend_i32_u {steps}))", "i64")
    # Atomic only so that the compiler reads it each time.
    with code.when(f"(i64.lt_s {STEPS} (i64.atomic.load {i32(layout.FLOOR)}))", UNLIKELY):
        code.fail(code.site(Site("budget", line)))
