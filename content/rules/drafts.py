"""A definition on its way from clauses to code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tickwork.content.rules.catalog import ABSENT, Definition, DefTime, Formula, Search
from tickwork.content.rules.operands import check_ticks
from tickwork.content.rules.operations import Op
from tickwork.content.rules.program import Program
from tickwork.content.rules.scope import Routine, Scope, Setting
from tickwork.content.rules.sets import of_member, steady
from tickwork.content.rules.syntax import Mistake, Node, noting
from tickwork.content.rules.templates import Clause
from tickwork.content.rules.values import Code, Type, Value, branch, one, push
from tickwork.messages.num import SCALE

WORLD_CLOCK = "world"


@dataclass(slots=True)
class Draft:
    program: Program
    definition: Definition
    clauses: list[Clause]
    setting: Setting = field(default_factory=Setting)
    ancestors: list[str] = field(default_factory=list)
    # Those that the compiler adds for it, by what follows the dot.
    parts: dict[str, "Draft"] = field(default_factory=dict)
    # Each variable's own part of a `var` or a `takes`, by name.
    variables: dict[str, Clause] = field(default_factory=dict)

    def having(self, *words: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.word in words]

    def scope(self, clause: Clause, **changes: Any) -> Scope:
        """For a new routine."""
        setting = replace(self.setting, **changes) if changes else self.setting
        return Scope(Routine(self.program, setting), clause.bindings)

    def formula(
        self, node: Node | None, clause: Clause, type: Type = Type.NUMBER, **changes: Any
    ) -> Formula:
        if node is None:
            return ABSENT
        scope = self.scope(clause, **changes)
        return scope.routine.finish(scope.typed(node, type), node)

    def steps(
        self,
        clauses: Sequence[Clause],
        when: Node | None = None,
        first: Code | None = None,
        **changes: Any,
    ) -> Formula:
        """One routine for the steps of all the clauses. An area's hook has code to run `first`."""
        if not clauses and not first:
            return ABSENT
        opening = clauses[0] if clauses else self.having("area")[0]
        node, scope = opening.node, self.scope(opening, may_be_random=True, **changes)
        scope.it = None if first is None else first_argument(node)
        test, code = scope.truth(when) if when else [], list(first or ())
        for clause in clauses:
            with noting(self.program.mistakes, clause.uses):
                scope.routine.depth = 0  # a mistake may have left it anywhere
                code += scope.seeing(clause.bindings).value(clause.node.parts[-1]).code
        if when:
            code = branch(test, code, [], when)
        return scope.routine.finish(Value(Type.STEPS, code + push(0, node)), node)

    def search(
        self, mark: Node | None, options: dict[str, Node], clause: Clause, it: Type = Type.ACTOR
    ) -> Search:
        scope = self.scope(clause)
        found = Search(reach=self.formula(options.get("within"), clause))
        if mark and scope.word(mark) != "actors":
            found.mark = fixed_mark(mark, scope)
        found.is_steady = found.reach == ABSENT or found.reach % 2 == 0
        if where := options.get("where"):
            scope.it = first_argument(where)._replace(type=it)
            test = of_member(where, Type.TRUTH, scope, 0)
            found.where = scope.routine.finish(test, where)
            found.is_steady &= steady(test.code)
        return found

    def clock(self, node: Node | None, clause: Clause, usual: int = 0) -> int:
        scope = self.scope(clause)
        if not node:
            return usual
        return 0 if scope.word(node) == WORLD_CLOCK else scope.fixed(node, Type.STAT)

    def time(self, node: Node, clause: Clause, **changes: Any) -> Formula:
        formula = self.formula(node, clause, **changes)
        if formula < 0 and formula != ABSENT:
            raise Mistake("a time cannot be negative.", node)
        check_ticks(node, self.scope(clause))
        return formula

    def timed(self, clause: str, length: Formula, clock: int, effect: str = "") -> DefTime:
        """A part of a tick counts as a whole one."""
        ticks = None if length % 2 else -(-length // 2 // SCALE)
        return DefTime(clause, effect, ticks, self.program.catalog.stats[clock].name or WORLD_CLOCK)


Compiler = Callable[[Draft, Clause], None]


def first_argument(node: Node) -> Value:
    return Value(Type.ACTOR, one(Op.LOAD, node, 0))


def fixed_mark(node: Node, scope: Scope) -> int:
    usual = Type.TAG, Type.ARCHETYPE, Type.EFFECT, Type.ABILITY
    return scope.fixed(node, *usual, Type.CHOICE, Type.STAGE, Type.COOLDOWN)
