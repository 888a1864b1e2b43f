"""The statements that need no jump: assignments, stores, atomics and short branches."""

from tickwork.content.kernels import ir, walking
from tickwork.services.compute.wasm import layout, scalars, vectors
from tickwork.services.compute.wasm.arrays import Arrays
from tickwork.services.compute.wasm.code import ON, Function, get
from tickwork.services.compute.wasm.divergence import Divergence
from tickwork.services.compute.wasm.expressions import Expressions, divides
from tickwork.services.compute.wasm.interior import Promises
from tickwork.services.compute.wasm.vectors import Lanes

# A branch of up to this many operations costs less to run for no lane than to jump over.
_SHORT_BRANCH = 24
_SHORT_CALLS = {"fabs", "abs", "min", "max", "fmin", "fmax", "floor", "ceil"}


class Effects:
    def __init__(
        self,
        code: Function,
        divergence: Divergence,
        promises: Promises,
        addresses: dict[str, int],
    ) -> None:
        self._code, self._divergence = code, divergence
        self._arrays = Arrays(code, addresses)
        self.values = Expressions(code, divergence, self._arrays, promises.inside)
        self._promises = promises

    def _effect(self, statement: ir.Assign | ir.Store | ir.Atomic | ir.Clear) -> None:
        match statement:
            case ir.Assign(target, value) if self.values.stride(target) is not None:
                [(name, kind)] = self.values.locals_of(target)
                self._code.set(name, self.values.scalar(value), kind)
                self._assigned(target)
            case ir.Assign(target, value):
                self._assign(statement, target, self.values.lanes(value))
            case ir.Store():
                self._store(statement)
            case ir.Atomic():
                self._atomic(statement)
            case ir.Clear(array):
                self._arrays.clear(array)

    def _assigned(self, variable: ir.Var) -> None:
        """For a kernel with barriers."""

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
                    self._effect(statement)
                    continue
                if self._is_held(branch, target):
                    own = vectors.each("v128.and", side, vectors.mask_of(code, ON))
                self._assign(statement, target, self.values.lanes(statement.value), own)


def is_short(block: ir.Block) -> bool:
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
