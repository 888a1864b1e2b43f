"""The one typed IR. It has no pointers, no user functions and no implicit conversions.

Device functions are inlined, and each pointer has become an array and an index into it, so every
access names the array whose bounds it must keep. Expressions have no effects, though a `Load` or a
whole-number division can fail. What C leaves undefined is defined here, so that all machines agree.
"""

from dataclasses import dataclass
from typing import Literal

# The names of numpy's dtypes. A bool takes one byte in a buffer, where any but 0 is true.
Type = Literal["bool", "int32", "uint32", "float32", "float64"]
Space = Literal["buffer", "shared", "local", "constant"]


@dataclass(frozen=True, slots=True)
class Const:
    type: Type
    # Already wrapped or rounded to its type.
    value: bool | int | float


@dataclass(frozen=True, slots=True)
class Var:
    """A scalar of one thread. Its name is unique in its kernel, and a valid C identifier."""

    type: Type
    name: str


@dataclass(frozen=True, slots=True)
class Array:
    """Flat, whatever its dimensions were. Shared ones are zero as a block begins."""

    type: Type
    name: str
    space: Space
    # 0 where a launch decides it: for a buffer, and for `extern __shared__`.
    length: int = 0
    # Of a constant array.
    values: tuple[bool | int | float, ...] = ()


@dataclass(frozen=True, slots=True)
class Place:
    """Where a thread is in its launch, such as `threadIdx.x`."""

    name: Literal["threadIdx", "blockIdx", "blockDim", "gridDim"]
    axis: int
    type: Type = "uint32"


@dataclass(frozen=True, slots=True)
class Unary:
    type: Type
    op: Literal["-", "~", "!"]
    operand: "Expression"


@dataclass(frozen=True, slots=True)
class Binary:
    """Both sides have one type, which is the result's too unless it is a comparison.

    Whole numbers wrap, even the least int over -1, and a shift takes its count modulo 32. Their
    `/` and `%` fail on zero. On bools, `&`, `|` and `^` are logical, and evaluate both sides.
    """

    type: Type
    op: Literal[
        "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "==", "!=", "<", "<=", ">", ">="
    ]
    left: "Expression"
    right: "Expression"
    line: int = 0


@dataclass(frozen=True, slots=True)
class Convert:
    """As C's cast. A float that does not fit a whole number saturates, and NaN gives 0."""

    type: Type
    operand: "Expression"


@dataclass(frozen=True, slots=True)
class Select:
    """Neither side can fail, so both may be evaluated."""

    type: Type
    condition: "Expression"
    then: "Expression"
    otherwise: "Expression"


@dataclass(frozen=True, slots=True)
class Call:
    """One of the functions in `functions.py`, by its name for doubles. It cannot fail."""

    type: Type
    function: str
    arguments: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Load:
    """The index is an int32 or a uint32, and fails outside the array."""

    type: Type
    array: Array
    index: "Expression"
    line: int


Expression = Const | Var | Place | Unary | Binary | Convert | Select | Call | Load


@dataclass(frozen=True, slots=True)
class Assign:
    target: Var
    value: Expression


@dataclass(frozen=True, slots=True)
class Store:
    array: Array
    index: Expression
    value: Expression
    line: int


@dataclass(frozen=True, slots=True)
class Clear:
    """Zero a local array."""

    array: Array


@dataclass(frozen=True, slots=True)
class Atomic:
    """On a buffer or a shared array. `target`, if any, gets the value that was there before."""

    op: Literal["add", "min", "max", "and", "or", "xor", "exchange"]
    array: Array
    index: Expression
    value: Expression
    target: Var | None
    line: int


@dataclass(frozen=True, slots=True)
class If:
    condition: Expression
    then: "Block"
    otherwise: "Block" = ()


@dataclass(frozen=True, slots=True)
class Loop:
    """While `condition` holds: `body`, then `step`, where a `Continue` goes on.

    A condition that needs statements is a true constant here, and a `Break` at the top of `body`
    or, for `do`, at the end of `step`.
    """

    condition: Expression
    body: "Block"
    step: "Block"
    line: int


@dataclass(frozen=True, slots=True)
class Scope:
    """A block that `Leave` can jump to the end of: an inlined function, or a `switch`."""

    label: int
    body: "Block"


@dataclass(frozen=True, slots=True)
class Leave:
    label: int


@dataclass(frozen=True, slots=True)
class Break:
    """Out of the innermost `Loop`, through any `Scope`."""


@dataclass(frozen=True, slots=True)
class Continue:
    pass


@dataclass(frozen=True, slots=True)
class Return:
    pass


@dataclass(frozen=True, slots=True)
class Barrier:
    """`__syncthreads()`. Threads that have returned are not waited for."""

    line: int


Statement = (
    Assign
    | Store
    | Clear
    | Atomic
    | If
    | Loop
    | Scope
    | Leave
    | Break
    | Continue
    | Return
    | Barrier
)
Block = tuple[Statement, ...]


@dataclass(frozen=True, slots=True)
class Kernel:
    name: str
    # For messages.
    file: str
    line: int
    # Under the names that the source gives them. A kernel never assigns to one of these `Var`s.
    parameters: tuple[Var | Array, ...]
    # The names of the buffers that it may store to.
    writes: frozenset[str]
    # Every other variable, each assigned before it is read, and every other array.
    variables: tuple[Var, ...]
    arrays: tuple[Array, ...]
    body: Block
    # Where it, or something that it uses, says `double`. 0 if only literals make its doubles.
    double_line: int = 0
