"""Statements for a gang. Lanes that part are switched off, and wait in a bit set to rejoin."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tickwork.content.kernels import ir, walking
from tickwork.services.compute.wasm import layout, scalars, vectors
from tickwork.services.compute.wasm.arrays import Arrays
from tickwork.services.compute.wasm.code import LIKELY, ON, UNLIKELY, Function, Site, get, i32
from tickwork.services.compute.wasm.departures import TestedInside
from tickwork.services.compute.wasm.divergence import Divergence
from tickwork.services.compute.wasm.expressions import Expressions, divides
from tickwork.services.compute.wasm.interior import Promises
from tickwork.services.compute.wasm.liveness import Target, target_of
from tickwork.services.compute.wasm.vectors import Lanes

# A branch of up to this many operations costs less to run for no lane than to jump over.
_SHORT_BRANCH = 24
_SHORT_CALLS = {"fabs", "abs", "min", "max", "fmin", "fmax", "floor", "ceil"}
STEPS = get("$steps")


@dataclass(slots=True)
class Exit:
    """The end of a construct that is being written."""

    target: Target | None
    label: str
    # The local with the lanes that wait there, if any can.
    waiting: str | None
    # Whether lanes may have left for somewhere beyond it, and in the statement just written.
    left_for_beyond: bool = False


class Statements:
    def __init__(
        self,
        code: Function,
        divergence: Divergence,
        promises: Promises,
        addresses: dict[str, int],
        budgeted: bool,
    ) -> None:
        self._code, self._divergence, self._budgeted = code, divergence, budgeted
        self._arrays = Arrays(code, addresses)
        self.values = Expressions(code, divergence, self._arrays, promises.inside)
        self._promises = promises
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

    def _assigned(self, variable: ir.Var) -> None:
        """For a kernel with barriers."""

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
            case ir.Assign(target, value) if self.values.stride(target) is not None:
                self._code.set(*self._with_value(target, self.values.scalar(value)))
                self._assigned(target)
            case ir.Assign(target, value):
                self._assign(statement, target, self.values.lanes(value))
            case ir.Store():
                self._store(statement)
            case ir.Atomic():
                self._atomic(statement)
            case ir.Clear(array):
                self._arrays.clear(array)
            case ir.If() | ir.Loop() | ir.Scope():
                self._construct(statement)
            case ir.Barrier():
                self._barrier(statement)
            case _:
                self._jump(statement)

    def _with_value(self, variable: ir.Var, value: str) -> tuple[str, str, str]:
        [(name, kind)] = self.values.locals_of(variable)
        return name, value, kind

    def _is_held(self, statement: ir.Statement, variable: ir.Var) -> bool:
        return bool(self._divergence.held[id(statement)] & self._divergence.liveness.bit(variable))

    def _assign(self, at: ir.Statement, target: ir.Var, value: Lanes, mask: Lanes = ()) -> None:
        code = self._code
        if self._is_held(at, target):
            mask = mask or vectors.mask_of(code, ON)
            value = vectors.select(code, target.type, mask, value, self.values.lanes(target))
        # All parts first, as any of them may read the old value.
        code.add(*value)
        code.add(*(f"local.set {name}" for name, _ in reversed(self.values.locals_of(target))))
        self._assigned(target)

    def _store(self, store: ir.Store) -> None:
        code, values, type = self._code, self.values, store.array.type
        alike = values.stride(store.index) == values.stride(store.value) == 0
        if alike and store.array.space != "local":
            value = scalars.canonical(code, type, values.scalar(store.value))
            code.add(scalars.store(type, values.access(store).first, value))
        else:
            lanes = values.lanes(store.value)
            self._arrays.store(values.access(store), lanes)

    def _atomic(self, atomic: ir.Atomic) -> None:
        code, values, type = self._code, self.values, atomic.array.type
        if values.stride(atomic.value) == 0:
            each = [code.keep(values.scalar(atomic.value), scalars.KINDS[type])] * layout.LANES
        else:
            lanes = vectors.keep(code, values.lanes(atomic.value))
            each = [vectors.lane(type, lanes, at) for at in range(layout.LANES)]
        found = self._arrays.atomic(atomic.op, values.access(atomic), each)
        if atomic.target:
            self._assign(atomic, atomic.target, found)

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
            case ir.If(_, then, otherwise) if _is_short(then + otherwise):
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

    def _blended_if(self, branch: ir.If) -> None:
        code = self._code
        chosen = [code.local(f"$chosen:{at}", "v128") for at in range(vectors.parts("bool"))]
        for name, part in zip(chosen, self.values.lanes(branch.condition), strict=True):
            code.set(name, part, "v128")
        mask = [get(name) for name in chosen]
        for block, side in (branch.then, mask), (branch.otherwise, vectors.each("v128.not", mask)):
            for statement in block:
                assert isinstance(statement, ir.Assign)
                target, own = statement.target, side
                if not self._is_held(statement, target):
                    self._statement(statement)
                    continue
                if self._is_held(branch, target):
                    own = vectors.each("v128.and", side, vectors.mask_of(code, ON))
                self._assign(statement, target, self.values.lanes(statement.value), own)

    def _prepay(self, loop: ir.Loop) -> bool:
        """Charge for all its turns at once, if their number is known."""
        test, values = loop.condition, self.values
        if id(loop) not in self._promises.counted or values.stride(test) != 0:
            return False
        assert isinstance(test, ir.Binary)
        first, limit = (
            self._code.keep(values.scalar(side), "i32") for side in (test.left, test.right)
        )
        turns = f"(select (i32.sub {limit} {first}) {i32(0)} (i32.lt_s {first} {limit}))"
        charge(self._code, f"(i32.mul {turns} (i32.popcnt {ON}))", loop.line)
        return True

    def _loop(self, loop: ir.Loop) -> None:
        code, values = self._code, self.values
        prepaid = self._prepay(loop)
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
            if self._budgeted and not prepaid:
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


def _is_short(block: ir.Block) -> bool:
    """Whether it only assigns, cheaply, and cannot fail."""
    if not all(isinstance(statement, ir.Assign) for statement in block):
        return False
    work = [expression for statement in block for expression in walking.expressions(statement)]
    return len(work) <= _SHORT_BRANCH and not any(
        isinstance(expression, ir.Load)
        or divides(expression)
        or (isinstance(expression, ir.Call) and expression.function not in _SHORT_CALLS)
        for expression in work
    )
