"""A kernel with barriers, written so that every thread of a block reaches every one of them.

In WGSL, a barrier that some threads miss may hang the device. So no thread really jumps past one.
It notes in `jump` where it is going, and comes along idle until it is there.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby

from tickwork.content.kernels import ir, walking
from tickwork.content.kernels.walking import has_barrier
from tickwork.services.render.compute.statements import Statements

# Of shared memory, for `any_busy` in helpers.wgsl.
VOTE_BYTES = 8
VOTES = "var<workgroup> votes: array<atomic<u32>, 2>;\nvar<private> ballot: u32;"


class StatementsWithBarriers(Statements):
    def function(self, body: ir.Block) -> None:
        last = max(place for place, statement in enumerate(body) if has_barrier(statement))
        # Ordering buffers too is slow, and matters only to one that is written.
        self._orders_buffers = any(
            self._arrays.is_written_buffer(node.array)
            for statement in walking.statements(body[: last + 1])
            for node in (statement, *walking.expressions(statement))
            if isinstance(node, ir.Load | ir.Store | ir.Atomic)
        )
        with self._construct("kernel", breaks=False):
            self._together(body)

    def _return(self) -> None:
        self._jump(self._innermost("kernel"))

    def _together(self, block: ir.Block) -> None:
        for is_together, statements in groupby(block, has_barrier):
            if is_together:
                for statement in statements:
                    self._statement_together(statement)
                continue
            with self._unless_idle():
                self.block(tuple(statements))

    @contextmanager
    def _unless_idle(self) -> Iterator[None]:
        with self._construct("busy", breaks=False):
            self._say("if jump == 0u { switch 0u { default {")
            yield
            self._say("} } }")

    def _statement_together(self, statement: ir.Statement) -> None:
        match statement:
            case ir.Barrier():
                self._say("storageBarrier(); " * self._orders_buffers + "workgroupBarrier();")
            case ir.Scope(label, body):
                with self._construct(label, breaks=False):
                    self._together(body)
            case ir.If(condition, then, otherwise):
                with self._construct("if", breaks=False) as whole:
                    with self._construct("then", breaks=False):
                        self._idle_unless(condition)
                        self._together(then)
                        self._say(f"if jump == 0u {{ jump = {whole.number}u; }}")
                        whole.is_reached = True
                    self._together(otherwise)
            case ir.Loop():
                self._loop_together(statement)

    def _loop_together(self, loop: ir.Loop) -> None:
        self._module.has_loops = True
        with self._construct("loop", breaks=False):
            self._say("loop {")
            self._idle_unless(loop.condition)
            with self._unless_idle():
                self._charge(loop, "1i")
            self._say(f"if !{self._module.helper('any_busy', 'bool', 'jump == 0u')} {{ break; }}")
            with self._construct("turn", breaks=False):
                self._together(loop.body)
            self._together(loop.step)
            self._say("}")

    def _idle_unless(self, condition: ir.Expression) -> None:
        """Until the end of the innermost construct."""
        construct = self._open[-1]
        construct.is_reached = True
        self._say(f"if jump == 0u && !{self._write(condition)} {{ jump = {construct.number}u; }}")
