"""What the writers of one WGSL module share: its types, its helpers and its places of failure."""

import re
from dataclasses import dataclass
from functools import cache
from math import isfinite
from pathlib import Path
from typing import Literal

import numpy as np

from tickwork.content.kernels import ir
from tickwork.messages.errors import ContentError
from tickwork.services.render.compute.variant import Abilities, Variant

_NAMES = {"bool": "bool", "int32": "i32", "uint32": "u32", "float32": "f32", "float64": "f64"}
_HELPER_CALL = re.compile(r"\b([a-z][a-z0-9_]*)_(bool|i32|u32|f32|f64)\(")


@dataclass(frozen=True, slots=True)
class Site:
    """A place that can fail, which the shader reports by its number."""

    kind: Literal["index", "divisor", "turns", "cut"]
    line: int
    array: ir.Array | None = None
    signed: bool = False


def refusal(kernel: ir.Kernel, line: int, cause: str) -> ContentError:
    return ContentError(f"{kernel.file}: line {line}: kernel {kernel.name!r} {cause}")


class Module:
    def __init__(self, kernel: ir.Kernel, variant: Variant, abilities: Abilities) -> None:
        self.kernel, self.variant, self.abilities = kernel, variant, abilities
        # Whoever writes 0.5 for 0.5f means no double, and they are slow or missing on most GPUs.
        self.has_doubles = bool(kernel.double_line)
        if self.has_doubles and not abilities.doubles:
            cause = "uses `double`, which this GPU does not have. Use `float`."
            raise refusal(kernel, kernel.double_line, cause)
        self.functions: dict[str, str] = {}
        self.sites: dict[Site, int] = {}
        self.has_loops = False

    def actual(self, type: ir.Type) -> ir.Type:
        return "float32" if type == "float64" and not self.has_doubles else type

    def type(self, type: ir.Type) -> str:
        return _NAMES[self.actual(type)]

    def site(self, site: Site) -> str:
        return f"{self.sites.setdefault(site, len(self.sites))}u"

    def literal(self, type: ir.Type, value: bool | int | float) -> str:
        match self.actual(type):
            case "bool":
                return "true" if value else "false"
            case "int32":
                return f"{value}i" if value > -(2**31) else f"i32({value})"
            case "uint32":
                return f"{value}u"
        with np.errstate(over="ignore"):
            single = np.float32(value)
        if self.actual(type) == "float64" and isfinite(value):
            return f"{float(value)!r}lf"
        if isfinite(single):
            return f"{single!s}f"
        # WGSL refuses a constant expression that is infinite or NaN.
        bits = self.helper("keep", "uint32", f"{int(single.view(np.uint32)):#x}u")
        return f"{self.type(type)}(bitcast<f32>({bits}))"

    def has_helper(self, name: str, type: ir.Type) -> bool:
        return _helper_code(name, self.type(type)) is not None

    def helper(self, name: str, type: ir.Type, *arguments: str) -> str:
        """A call of the function `name_TYPE` in helpers.wgsl."""
        self._include(name, self.type(type))
        return f"{name}_{self.type(type)}({', '.join(arguments)})"

    def _include(self, name: str, type: str) -> None:
        if f"{name}_{type}" not in self.functions:
            code = _helper_code(name, type)
            assert code, (name, type)
            self.functions[f"{name}_{type}"] = code
            for needed in _HELPER_CALL.findall(code):
                self._include(*needed)


@cache
def _helper_code(name: str, type: str) -> str | None:
    helpers = _helpers()
    general = helpers.get(f"{name}_T")
    return helpers.get(f"{name}_{type}") or (general and re.sub(r"(?<![A-Za-z])T\b", type, general))


@cache
def _helpers() -> dict[str, str]:
    text = Path(__file__).with_name("helpers.wgsl").read_text(encoding="utf-8")
    found = re.finditer(r"^fn (\w+).*?^}", text, re.MULTILINE | re.DOTALL)
    return {function[1]: function[0] for function in found}
