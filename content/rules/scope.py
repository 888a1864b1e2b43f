"""What can be named at some place in the rules, and compiling a node there to a wanted type."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tickwork.content.rules.catalog import (
    LOCALS_MAX,
    WORLD,
    Definition,
    Formula,
    Variable,
    constant,
)
from tickwork.content.rules.operations import Op
from tickwork.content.rules.program import INSTRUCTIONS_MAX, Program, too_much
from tickwork.content.rules.syntax import NESTING_MAX, Mistake, Node, either, unknown
from tickwork.content.rules.values import (
    MARKS,
    PLACES,
    Code,
    Type,
    Value,
    branch,
    known,
    one,
    push,
    run,
)
from tickwork.messages.num import SCALE

_CONSTANT_MAX = 2**61
_PARTS_MAX = 512
_ENDINGS = ("death", "dead", "die", "died", "dies", "killed")
_HINTS = {
    (Type.SELF, Type.ACTOR): "Write `holder`.",
    (Type.NUMBER, Type.TRUTH): "Compare it with something, as in `> 0`.",
    (Type.TRUTH, Type.NUMBER): "Write `if ... then 1 else 0`.",
    (Type.SET, Type.NUMBER): "Write `count(...)`.",
    (Type.SET, Type.TRUTH): "Write `any(...)`.",
    (Type.SET, Type.ACTOR): "Take one with `first`, `nearest` or `for each`.",
    (Type.ACTOR, Type.TRUTH): "Write `exists(...)`.",
    (Type.TAG, Type.TRUTH): "Write `has(holder, ...)`.",
    (Type.EFFECT, Type.TRUTH): "Write `has(holder, ...)`.",
    (Type.POINT, Type.ACTOR): "Find those near it with `for each ... within`.",
}
# What each reads of its actor, and what that gives.
READINGS = {
    Type.STAT: (Op.STAT, Type.NUMBER),
    Type.POOL: (Op.POOL, Type.NUMBER),
    Type.LINK: (Op.LINK, Type.ACTOR),
    Type.GLOBAL: (Op.LINK, Type.ACTOR),
    Type.PILE: (Op.PILE, Type.ITEMS),
}


class Argument(NamedTuple):
    """What a template or a macro was given, which is compiled wherever it is used."""

    node: Node
    bindings: "Bindings"


class Local(NamedTuple):
    value: Value
    # Its place, if it can be `set`.
    slot: int | None = None


Bindings = Mapping[str, Argument | Local]


class Applying(NamedTuple):
    """An `apply`, for its definition's times. `lasts` is None if it leaves that to the effect."""

    effect: Definition
    lasts: Value | None


@dataclass(slots=True)
class Setting:
    """Where a routine runs. With no `owner`, that is on an actor and not in an instance."""

    owner: Definition | None = None
    ability: Definition | None = None
    variables: Mapping[str, Variable] = field(default_factory=dict)
    applyings: list[Applying] = field(default_factory=list)
    has_area: bool = False
    # The cell that counts the beats that `self.beats` means, or 0.
    beats: int = 0
    event: int = 0
    is_before: bool = False
    # What `target` is in a flight's `do`, whatever the ability aims at.
    contact: Type | None = None
    may_be_random: bool = False


class Routine:
    __slots__ = ("depth", "local_count", "locals_used", "program", "setting")

    def __init__(self, program: Program, setting: Setting) -> None:
        self.program, self.setting = program, setting
        self.locals_used = self.local_count = 2
        self.depth = 0

    def finish(self, value: Value, node: Node) -> Formula:
        if value.known is not None and -_CONSTANT_MAX <= value.known < _CONSTANT_MAX:
            return constant(value.known)
        return self.program.add_routine(value.code, self.local_count, node)


class Scope:
    """Unlike the bindings, `it` reaches into macros. `beside` names a member that it is not."""

    __slots__ = ("beside", "bindings", "it", "program", "routine", "setting")

    def __init__(
        self, routine: Routine, bindings: Bindings, it: Value | None = None, beside: str = ""
    ) -> None:
        self.routine, self.bindings, self.it, self.beside = routine, bindings, it, beside
        self.program, self.setting = routine.program, routine.setting

    def seeing(self, bindings: Bindings) -> "Scope":
        return Scope(self.routine, bindings, self.it, self.beside)

    def in_macro(self, bindings: Bindings) -> "Scope":
        """A macro's `it` might mean either of two members, and is then neither."""
        return Scope(self.routine, bindings, None if self.beside else self.it, self.beside)

    def reserve(self, node: Node, count: int = 1) -> int:
        """Locals, until the end of the step that is being compiled."""
        routine = self.routine
        first = routine.locals_used
        routine.locals_used += count
        if routine.locals_used > LOCALS_MAX:
            raise Mistake(f"this needs over {LOCALS_MAX} locals at once. Use fewer.", node)
        routine.local_count = max(routine.local_count, routine.locals_used)
        return first

    def kept(self, code: Code, node: Node) -> tuple[Code, Code]:
        """Code that works a value out once, and code that reads it from then on."""
        slot = self.reserve(node)
        return code + one(Op.STORE, node, slot), one(Op.LOAD, node, slot)

    def value(self, node: Node) -> Value:
        """As it is written: a stat's name is still a name."""
        routine = self.routine
        self.program.spend(node)
        if routine.depth == NESTING_MAX:
            remedy = "Split it up, and see that no macro uses itself."
            raise Mistake(f"this nests deeper than the limit of {NESTING_MAX}. {remedy}", node)
        if len(node.parts) > _PARTS_MAX and node.kind != "steps":
            raise Mistake("this has too many arguments or branches. Split it up.", node)
        routine.depth += 1
        value = self.program.writers[node.kind](node, self)
        routine.depth -= 1
        if len(value.code) > INSTRUCTIONS_MAX:
            raise too_much(node)
        return value

    def read(self, node: Node) -> Value:
        return self.reading(self.value(node), node)

    def reading(self, value: Value, node: Node) -> Value:
        """The name of a stat, a pool, a link or a pile stands for the holder's."""
        if value.known is not None and value.type in READINGS:
            op, type = READINGS[value.type]
            actor = one(Op.WORLD if value.type is Type.GLOBAL else Op.HOLDER, node)
            return Value(type, run(op, node, actor, value.code))
        if value.type in (Type.EVENT, Type.SELF, Type.TEXT):
            raise Mistake(f"{value.type} cannot be a value here. Read a part of it.", node)
        return value

    def typed(self, node: Node, wanted: Type) -> Value:
        value = self.value(node)
        return value if value.type is wanted else self.converted(value, wanted, node)

    def converted(self, value: Value, wanted: Type, node: Node) -> Value:
        if value.type in READINGS and wanted not in READINGS:
            value = self.reading(value, node)
        given = value.type
        if given is wanted or (wanted is Type.PLACE and given in PLACES):
            return value
        if given is Type.NONE and wanted in (Type.ACTOR, Type.PLACE, Type.TAG, Type.SET):
            return known(Type.ACTOR if wanted is Type.PLACE else wanted, 0, node)
        if given is Type.PLACE and wanted is Type.ACTOR:  # a point is negative, and so no actor
            return Value(wanted, run(Op.MAXIMUM, node, value.code, 0))
        if given is Type.ITEMS and wanted is Type.NUMBER:
            return Value(wanted, run(Op.COUNT, node, value.code))
        if given is Type.ITEMS and wanted is Type.SET:
            return Value(wanted, value.code)
        if given in MARKS and wanted is Type.SET:
            return Value(wanted, run(Op.ALL, node, self.as_mark(value, node).code, 0))
        raise mismatch(node, given, wanted, _HINTS.get((given, wanted), ""))

    def number(self, node: Node) -> Code:
        return self.typed(node, Type.NUMBER).code

    def truth(self, node: Node) -> Code:
        return self.typed(node, Type.TRUTH).code

    def actor(self, node: Node) -> Code:
        return self.typed(node, Type.ACTOR).code

    def place(self, node: Node) -> Code:
        return self.typed(node, Type.PLACE).code

    def mark(self, node: Node) -> Value:
        value = self.value(node)
        if value.type not in MARKS:
            raise mismatch(node, value.type, "a tag, an archetype, an effect or an ability")
        return self.as_mark(value, node)

    def as_mark(self, value: Value, node: Node) -> Value:
        """A tag that is `none` must not be the mark 0, which everything has."""
        if value.type is not Type.TAG or value.known:
            return value
        store, tag = self.kept(value.code, node)
        is_none = store + run(Op.EQUAL, node, tag, 0)
        return Value(Type.TAG, branch(is_none, push(-WORLD, node), tag, node))

    def fixed(self, node: Node, *wanted: Type) -> int:
        """The word of something that must be known as the rules load."""
        value = self._declared(node, wanted) or self.value(node)
        if value.type not in wanted:
            raise mismatch(node, value.type, either(wanted, quote=""))
        if value.known is None:
            raise Mistake("this must be known as the rules load. Write a constant.", node)
        return value.known

    def _declared(self, node: Node, wanted: Collection[Type]) -> Value | None:
        """Where only a declared name will do, a variable does not hide one."""
        self.program.spend(node)
        name = self.resolved(node)
        if name.kind != "name" or Type.NUMBER in wanted or Type.TEXT in wanted:
            return None
        word, names = name.words[0], self.program.names
        if word in names:
            return known(*names[word], name)
        if word in self.bindings or word in self.program.macros:
            return None if name is node or word not in self.bindings else self.value(node)
        what = " or ".join(type.split(" ", 1)[1] for type in wanted)
        raise unknown(what, word, (n for n, (type, _) in names.items() if type in wanted), name)

    def whole(self, node: Node, least: int, most: int) -> int:
        """A constant as a plain number."""
        whole, rest = divmod(self.fixed(node, Type.NUMBER), SCALE)
        if rest or not least <= whole <= most:
            raise Mistake(f"this must be a whole number from {least:,} to {most:,}.", node)
        return whole

    def resolved(self, node: Node) -> Node:
        """What was given for a parameter, or else the node itself."""
        bindings = self.bindings
        while node.kind == "name" and isinstance(bound := bindings.get(node.words[0]), Argument):
            node, bindings = bound
        return node

    def word(self, node: Node) -> str:
        """A name that formulas do not look up, such as an event's or a keyword."""
        node = self.resolved(node)
        return node.words[0] if node.kind == "name" else node.written

    def listed(self, what: str, node: Node) -> int:
        """The place of an event, a fact, a command, a stream or a property."""
        places, name = self.program.places[what], self.word(node)
        if name not in places:
            advice = f"Declare it with `{'takes' if what == 'property' else what} {name}`."
            if what == "event" and name.lower() in _ENDINGS:
                advice = "A pool that runs out raises `Depleted`, and an actor's end `Destroyed`."
            raise unknown(what, name, places, self.resolved(node), advice)
        return places[name]

    def stream(self, node: Node | None, use: Node) -> int:
        if not self.setting.may_be_random:
            raise Mistake(
                "only steps can be random, as this may be read any number of times. `set` a "
                "variable in `on start`.",
                use,
            )
        return self.listed("stream", node) if node else 0

    def visible(self) -> Iterator[str]:
        yield from self.bindings
        yield from self.setting.variables
        yield from self.program.names
        yield from self.program.macros


def mismatch(node: Node, given: Type, wanted: str, hint: str = "") -> Mistake:
    written = node.written
    shown = written if len(written) <= 60 else f"{written[:57]}..."
    return Mistake(f"`{shown}` is {given}, but {wanted} is needed here. {hint}".rstrip(), node)
