"""Gives a back end the IR of a maths function, compiling only the text that it needs.

In the .cu files a definition starts at the margin, and `tw_sin` is the function `sin`. Those of
`shared/` serve both widths, with `real` for the type.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tickwork.content.kernels import ir
from tickwork.content.kernels.compiler import compile_source
from tickwork.content.kernels.functions import FUNCTIONS

_C_TYPES = {
    "bool": "bool", "int32": "int", "uint32": "unsigned", "float32": "float", "float64": "double",
}  # fmt: skip
_DEFINITION = re.compile(
    r"^#define (\w+) .*\n|^__device__ \w+ (\w+)\((?:.*\}\n|(?s:.*?)^\}\n)", re.M
)


@dataclass(frozen=True, slots=True)
class Routine:
    """It has no arrays, cannot fail, and ends whatever it is given."""

    name: str
    parameters: tuple[ir.Var, ...]
    variables: tuple[ir.Var, ...]
    body: ir.Block
    result: ir.Var


@cache
def definitions(real: str) -> dict[str, str]:
    """By name, each after those that it uses. A width's own comes before a shared one."""
    folder = Path(__file__).parent
    files = (f"{real}.cu", "shared/exact.cu", "shared/powers.cu", "shared/waves.cu")
    text = "".join((folder / file).read_text("utf-8") for file in files)
    text = re.sub(r" *//.*", "", text)
    text = re.sub(r"\breal\b", real, text)
    known: dict[str, str] = {}
    for found in _DEFINITION.finditer(text):
        known.setdefault(found[1] or found[2], found[0])
    return known


def _source(name: str, known: dict[str, str]) -> str:
    wanted, needed = {name}, []
    for defined, text in reversed(known.items()):
        if defined in wanted:
            needed.append(text)
            wanted.update(re.findall(r"\w+", text))
    return "".join(reversed(needed))


@cache
def routine(function: str, first: ir.Type) -> Routine:
    """For an `ir.Call` that is no primitive, and whose first argument has the type `first`."""
    signature = next(
        signature
        for signatures in FUNCTIONS.values()
        for signature in signatures
        if (signature.function, signature.parameters[0]) == (function, first)
    )
    declared = [f"{_C_TYPES[type]} in{at}" for at, type in enumerate(signature.parameters)]
    passed = ", ".join(f"in{at}" for at in range(len(declared)))
    source = _source("tw_" + function, definitions("double" if first == "float64" else "float"))
    source += f"__global__ void call({_C_TYPES[signature.result]}* out, {', '.join(declared)})"
    source += f"{{ out[0] = tw_{function}({passed}); }}"
    kernel = compile_source(source, f"maths/{function}")["call"]
    *body, store = kernel.body
    assert isinstance(store, ir.Store) and not kernel.arrays
    result = ir.Var(signature.result, "returned")
    return Routine(
        f"{function}_{first}",
        tuple(parameter for parameter in kernel.parameters if isinstance(parameter, ir.Var)),
        (*kernel.variables, result),
        (*body, ir.Assign(result, store.value)),
        result,
    )
