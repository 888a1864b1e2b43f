"""Random C expressions that have no effects and no undefined behaviour."""

from dataclasses import dataclass, field, replace

WHOLES = ("int", "unsigned", "bool")
REALS = ("float", "double")
MACROS = """#define ROWS 3
#define LOCAL (ROWS + 2)
#define MIX(a, b) ((a) * 31u + \\
    (b))
#define WITHIN(i, count) ((unsigned)(i) % (count))
"""
_LEVELS = ["?:", "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"]
_BINDING = {op: level for level, ops in enumerate(_LEVELS) for op in ops.split()}
_TIGHT = len(_LEVELS)
_WHOLE_LITERALS = """0 1 1 2 3 4 5 7 8 16 31 32 100 255 017 0x7f 0xFFFF 65537 2147483647 0u 1u 3U
    10u 0x80000000 0xffffffff 2654435761u true false ROWS LOCAL"""
_FLOAT_LITERALS = "0.0f 1.0f 2.f .5f 0.1f 3.0f 1e-3f 7.25F 1e10f 16777216.0f 0x1.8p1f 1e-40f"
_DOUBLE_LITERALS = "0.0 1.0 2. 0.5 0.1 3.0 1e-9 3.141592653589793 1e100 4294967296.0"
_EXACT_OF_ONE = "fabs floor ceil trunc round rint sqrt"
_OF_ONE = """sin cos tan exp exp2 exp10 expm1 log log2 log10 log1p asin acos atan sinh cosh tanh
    asinh acosh atanh cbrt rsqrt erf erfc sinpi cospi"""


@dataclass(frozen=True)
class Code:
    text: str
    binding: int = _TIGHT

    def __str__(self):
        return self.text

    @property
    def bracketed(self):
        return f"({self.text})"

    def at(self, binding):
        """In brackets only if it must be, so that precedence is tested too."""
        return self.text if self.binding >= binding else self.bracketed


def binary(left, op, right):
    level = _BINDING[op]
    left, right = (Code(side) if isinstance(side, str) else side for side in (left, right))
    return Code(f"{left.at(level)} {op} {right.at(level + 1)}", level)


@dataclass
class Scope:
    """What a place in a program can see. Each name has its type."""

    values: dict = field(default_factory=dict)
    variables: dict = field(default_factory=dict)
    # Those that no other thread writes, each with its type and its length.
    arrays: dict = field(default_factory=dict)
    # Values from 0 to below `n`.
    indices: tuple = ()
    in_loop: bool = False
    # Whether all the threads that have not returned come here together.
    together: bool = False
    # The type that `return` takes; "void" in the kernel.
    returns: str = "void"

    def inner(self, **changes):
        copies = {name: dict(getattr(self, name)) for name in ("values", "variables", "arrays")}
        return replace(self, **copies, **changes)

    def without(self, name):
        scope = self.inner()
        scope.variables.pop(name)
        return scope


class Expressions:
    def __init__(self, random, types):
        self.random, self.types = random, types
        self.reals = [type for type in types if type in REALS]
        # Each pure device function's name, result and parameters.
        self.functions = []

    def pick(self, options):
        return self.random.choice(options.split() if isinstance(options, str) else list(options))

    def chance(self, share):
        return self.random.random() < share

    def of(self, type, scope, depth=2):
        """Anything that may be converted to `type`."""
        if type == "bool":
            return self.condition(scope, depth)
        if type in REALS:
            return self.real(scope, depth) if self.chance(0.85) else self.whole(scope, depth)
        if self.reals and self.chance(0.1):
            return self.tamed(scope, depth - 1, signed=type == "int")
        return self.whole(scope, depth)

    def any(self, scope, depth):
        return self.of(self.pick(self.types), scope, depth)

    def tamed(self, scope, depth, signed=True):
        """A real that is no NaN, and that fits an int or an unsigned."""
        suffix = "f" * (self.pick(self.reals) == "float")
        low, high = ("-2e9f", "2e9f") if signed else ("0.0f", "4e9f")
        real = self.real(scope, depth)
        return Code(f"fmin{suffix}(fmax{suffix}({real}, {low}), {high})")

    def index(self, scope, length, depth):
        if length == "n" and scope.indices and self.chance(0.7):
            return self.pick(scope.indices)
        return "0" if self.chance(0.1) else f"WITHIN({self.whole(scope, depth)}, {length})"

    def leaf(self, kinds, scope, depth):
        names = [name for name, type in (scope.values | scope.variables).items() if type in kinds]
        arrays = [(name, length) for name, (type, length) in scope.arrays.items() if type in kinds]
        if arrays and depth > -2 and self.chance(0.3):
            name, length = self.pick(arrays)
            index = self.index(scope, length, depth - 1)
            return Code(f"{name}[{index}]" if self.chance(0.85) else f"*({name} + ({index}))")
        if names and self.chance(0.75):
            # Those declared last are the least tried.
            return Code(self.pick(names[-5:] if self.chance(0.5) else names))
        if kinds == WHOLES:
            return Code(self.pick(_WHOLE_LITERALS))
        return Code(
            self.pick({"float": _FLOAT_LITERALS, "double": _DOUBLE_LITERALS}[self.pick(self.reals)])
        )

    def call(self, kinds, scope, depth):
        if not (fitting := [function for function in self.functions if function[1] in kinds]):
            return self.leaf(kinds, scope, depth)
        name, _, parameters = self.pick(fitting)
        passed = ", ".join(str(self.of(type, scope, depth - 1)) for type in parameters)
        return Code(f"{name}({passed})")

    def choice(self, scope, depth, then, otherwise):
        return Code(f"{self.condition(scope, depth).at(1)} ? {then} : {otherwise}", 0)

    def cast(self, type, value):
        if self.chance(0.8):
            return Code(f"({type}){value.at(_TIGHT)}")
        return Code(f"static_cast<{type}>({value})")

    def divisor(self, scope, depth):
        if self.chance(0.5):
            return Code(self.pick("1 2 3 4 7 10 16 1000 -2 -7 3u 8u 0x80000001"))
        some = binary(self.whole(scope, depth), "&", "63")
        return binary(some, "+", "1") if self.chance(0.7) else binary("-2", "-", some)

    def count(self, scope, depth):
        if self.chance(0.5):
            return Code(str(self.random.randrange(32)))
        return binary(self.whole(scope, depth), "&", "31")

    def condition(self, scope, depth=2):
        below = depth - 1
        match self.pick("compare compare compare bit bit logic logic not plain test"):
            case "logic" if depth > 0:
                left, right = self.condition(scope, below), self.condition(scope, below)
                compared = {left.binding, right.binding} <= {_BINDING["=="], _BINDING["<"]}
                return binary(left, self.pick("&& || & | ^ !=" if compared else "&& ||"), right)
            case "not" if depth > 0:
                return Code(f"!{self.condition(scope, below).at(_TIGHT)}")
            case "bit":
                return binary(self.whole(scope, below), "&", self.pick("1 2 3 4 8"))
            case "plain" if depth > 0:
                return self.any(scope, below)
            case "test" if self.reals and depth > 0:
                return Code(
                    f"{self.pick('isnan isinf isfinite signbit')}({self.real(scope, below)})"
                )
        side = self.real if self.reals and self.chance(0.4) else self.whole
        return binary(side(scope, below), self.pick("< <= > >= < > == !="), side(scope, below))

    def whole(self, scope, depth=2):
        if depth <= 0:
            return self.leaf(WHOLES, scope, depth)
        below = depth - 1

        def one():
            return self.whole(scope, below)

        match self.pick("op op op op divide shift unary cast choice test call library macro leaf"):
            case "op":
                return binary(one(), self.pick("+ + - - * * & | ^"), one())
            case "divide":
                return binary(one(), self.pick("/ %"), self.divisor(scope, below))
            case "shift":
                return binary(one(), self.pick("<< >>"), self.count(scope, below))
            case "unary":
                return Code(f"{self.pick('- ~ ! +')} {one().at(_TIGHT)}")
            case "cast":
                type = self.pick(WHOLES)
                return self.cast(type, self.of(type, scope, below))
            case "choice":
                return self.choice(scope, below, one(), one())
            case "test":
                return binary(
                    self.any(scope, below), self.pick("< >= == && ||"), self.any(scope, below)
                )
            case "call":
                return self.call(WHOLES, scope, below)
            case "macro":
                return Code(f"MIX({one()}, {one()})")
            case "library" if self.reals and self.chance(0.2):
                name = self.pick("__float_as_int __float_as_uint")
                return Code(f"{name}({self.tamed(scope, below)})")
            case "library" if self.chance(0.6):
                return Code(f"{self.pick('min max min max __umulhi __mulhi')}({one()}, {one()})")
            case "library" if self.chance(0.3):
                return Code(f"abs((int){one().at(_TIGHT)} / 2)")
            case "library":
                return Code(f"{self.pick('__popc __clz __ffs __brev')}({one()})")
        return self.leaf(WHOLES, scope, depth)

    def real(self, scope, depth=2):
        if depth <= 0:
            return self.leaf(REALS, scope, depth)
        below, suffix = depth - 1, "f" * (self.chance(0.6) and "float" in self.reals)

        def one():
            return self.real(scope, below)

        match self.pick("op op op op mixed mixed negate cast choice call exact exact library leaf"):
            case "op":
                return binary(one(), self.pick("+ + - - * * /"), one())
            case "mixed":
                left, right = self.random.sample([one(), self.whole(scope, below)], 2)
                return binary(left, self.pick("+ - * /"), right)
            case "negate":
                return Code(f"- {one().at(_TIGHT)}")
            case "cast":
                return self.cast(self.pick(self.reals), self.any(scope, below))
            case "choice":
                return self.choice(scope, below, one(), self.any(scope, below))
            case "call":
                return self.call(REALS, scope, below)
            case "exact" if self.chance(0.5):
                return Code(f"{self.pick(_EXACT_OF_ONE)}{suffix}({one()})")
            case "exact" if self.chance(0.7):
                return Code(f"{self.pick('min max fminf fmaxf fdim')}({one()}, {one()})")
            case "exact":
                return Code(f"copysign{suffix}({one()}, {self.tamed(scope, below)})")
            case "library" if self.chance(0.2):
                return Code(f"{self.pick(_OF_ONE)}{suffix}({one()})")
            case "library" if self.chance(0.15):
                return Code(f"{self.pick('fmod pow atan2 hypot')}{suffix}({one()}, {one()})")
            case "library" if self.chance(0.05):
                return Code(f"fma{suffix}({one()}, {one()}, {one()})")
        return self.leaf(REALS, scope, depth)
