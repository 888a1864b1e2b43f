"""A kernel's IR as one WGSL module."""

from dataclasses import dataclass
from math import prod
from struct import Struct

import numpy as np

from tickwork.content.kernels import ir
from tickwork.content.kernels.maths.library import routine
from tickwork.content.kernels.walking import has_barrier
from tickwork.services.render.compute.arrays import Arrays, Binding
from tickwork.services.render.compute.barriers import (
    VOTE_BYTES,
    VOTES,
    StatementsWithBarriers,
)
from tickwork.services.render.compute.expressions import Expressions
from tickwork.services.render.compute.module import Module, Site
from tickwork.services.render.compute.statements import Statements
from tickwork.services.render.compute.variant import Abilities, Variant

# The maths library's loops end sooner, but only where arithmetic is exact.
_ROUTINE_TURNS_MAX = 1024
_FORMATS = {"bool": "I", "int32": "i", "uint32": "I", "float32": "f", "float64": "d"}
# `stopped` is not atomic, so that every thread can read it cheaply. Seeing it late does no harm.
_REPORT = """\
struct Report { stopped: u32, taken: atomic<u32>, site: u32, index: u32, length: u32,
                block: array<u32, 3>, thread: array<u32, 3> }

// The thread's first, as its site plus one, an index and a length.
var<private> fault: vec3u;

fn fail_if(fails: bool, site: u32, index: u32, length: u32) {
    fault = select(fault, vec3u(site + 1u, index, length), fails & (fault.x == 0u));
}

fn tell_fault() {
    if atomicExchange(&report.taken, 1u) == 0u {
        report.stopped = 1u;
        report.site = fault.x - 1u;
        report.index = fault.y;
        report.length = fault.z;
        report.block = array(blockIdx.x, blockIdx.y, blockIdx.z);
        report.thread = array(threadIdx.x, threadIdx.y, threadIdx.z);
    }
}"""


@dataclass(frozen=True, slots=True)
class Shader:
    """Bound in this order: `buffers`, the tables if any, the report if there are `sites`, and
    the launch unless it `is_immediate`."""

    code: str
    buffers: list[Binding]
    tables: bytes
    sites: list[Site]
    # The numbers of the scalar parameters. `launch` packs them, the grid and a thread's turns.
    scalars: list[int]
    launch: Struct
    is_immediate: bool
    shared_bytes: int
    local_bytes: int


def to_wgsl(kernel: ir.Kernel, variant: Variant | None = None) -> str:
    return translate(kernel, variant or Variant(), Abilities()).code


def translate(kernel: ir.Kernel, variant: Variant, abilities: Abilities) -> Shader:
    return _Writer(Module(kernel, variant, abilities)).shader()


class _Writer:
    def __init__(self, module: Module) -> None:
        self._module, self._kernel = module, module.kernel
        self._arrays = Arrays(module)
        scalars = [pair for pair in enumerate(module.kernel.parameters) if type(pair[1]) is ir.Var]
        # Doubles first, so that nothing is padded but the end.
        self._scalars = dict(sorted(scalars, key=lambda pair: pair[1].type != "float64"))
        self._launch = Struct(f"@{''.join(_FORMATS[s.type] for s in self._scalars.values())}4I0d")
        self._is_immediate = self._launch.size <= module.abilities.immediate_bytes

    def shader(self) -> Shader:
        module, arrays = self._module, self._arrays
        body, main = self._body(), self._main()
        parts = [self._declarations(), *[_REPORT] * bool(module.sites), *module.functions.values()]
        with np.errstate(over="ignore"):
            tables = [
                np.array(table.values, module.actual(table.type).replace("bool", "uint32"))
                for table in arrays.tables
            ]
        return Shader(
            "\n\n".join([*parts, body, main]) + "\n",
            arrays.bindings,
            b"".join(table.tobytes() for table in tables),
            list(module.sites),
            list(self._scalars),
            self._launch,
            self._is_immediate,
            arrays.bytes_in("shared") + VOTE_BYTES * self._votes(),
            arrays.bytes_in("local"),
        )

    def _votes(self) -> bool:
        return "any_busy_bool" in self._module.functions

    def _declarations(self) -> str:
        module, arrays = self._module, self._arrays
        fields = [
            f"v_{scalar.name}: {module.type(scalar.type).replace('bool', 'u32')}"
            for scalar in self._scalars.values()
        ]
        fields += ["grid_x: u32", "grid_y: u32", "grid_z: u32", "turns: u32"]
        lines = [f"struct Launch {{ {', '.join(fields)} }}"]
        bound = []
        for binding in arrays.bindings:
            array = self._kernel.parameters[binding.parameter]
            assert isinstance(array, ir.Array)
            access = "read_write" if binding.written else "read"
            bound.append(f"var<storage, {access}> {self._declared(array)};")
        if arrays.tables:
            lines.append(f"struct Tables {{ {', '.join(map(self._declared, arrays.tables))} }}")
            bound.append("var<storage, read> tables: Tables;")
        if module.sites:
            bound.append("var<storage, read_write> report: Report;")
        if self._is_immediate:
            lines.append("var<immediate> launch: Launch;")
        else:
            bound.append("var<uniform> launch: Launch;")
        lines += [f"@group(0) @binding({number}) {text}" for number, text in enumerate(bound)]
        lines += [f"var<workgroup> {self._declared(array)};" for array in arrays.within("shared")]
        lines += [VOTES] * self._votes()
        places = "threadIdx", "blockIdx", "blockDim", "gridDim"
        return "\n".join(lines + [f"var<private> {place}: vec3u;" for place in places])

    def _declared(self, array: ir.Array) -> str:
        return f"{self._arrays.name(array)}: {self._arrays.type(array)}"

    def _body(self) -> str:
        lines = [
            f"    let v_{scalar.name} = {self._module.type(scalar.type)}(launch.v_{scalar.name});"
            for scalar in self._scalars.values()
        ]
        lines += [f"    var {self._declared(array)};" for array in self._arrays.within("local")]
        statements = self._statements(self._kernel.variables, self._kernel.body, is_kernel=True)
        if any(site.kind == "turns" for site in self._module.sites):
            # Once one thread has failed, those that start later do not all take as long.
            lines.append("    var turns = select(i32(launch.turns), 0i, report.stopped != 0u);")
        return "\n".join(["fn kernel_body() {", *lines, *statements, "}"])

    def _statements(
        self, variables: tuple[ir.Var, ...], body: ir.Block, is_kernel: bool
    ) -> list[str]:
        expressions = Expressions(self._module, self._arrays, self._routine, strict=not is_kernel)
        writer = StatementsWithBarriers if has_barrier(*body) else Statements
        statements = writer(self._module, self._arrays, expressions, is_kernel)
        statements.function(body)
        lines = [f"    var v_{one.name}: {self._module.type(one.type)};" for one in variables]
        jumps = any("jump =" in line for line in statements.lines)
        return [*lines, *["    var jump = 0u;"] * jumps, *statements.lines]

    def _routine(self, function: str, type: ir.Type) -> str:
        module, found = self._module, routine(function, type)
        if found.name not in module.functions:
            parameters = [f"v_{one.name}: {module.type(one.type)}" for one in found.parameters]
            lines = [
                f"fn {found.name}({', '.join(parameters)}) -> {module.type(found.result.type)} {{",
                f"    var turns = {_ROUTINE_TURNS_MAX}i;",
                *self._statements(found.variables, found.body, is_kernel=False),
                f"    return v_{found.result.name};",
            ]
            module.functions[found.name] = "\n".join(lines) + "\n}"
        return found.name

    def _main(self) -> str:
        """Blocks are flat, since devices allow few threads along z."""
        module = self._module
        x, y, z = module.variant.block
        lines = [
            f"blockDim = vec3u({x}u, {y}u, {z}u);",
            "gridDim = vec3u(launch.grid_x, launch.grid_y, launch.grid_z);",
            f"threadIdx = vec3u(thread % {x}u, thread / {x}u % {y}u, thread / {x * y}u);",
            *(_UNFOLD if module.variant.folded else ["blockIdx = group;"]),
            *(self._clear_shared() if module.abilities.leaves_shared_dirty else []),
            "kernel_body();",
        ]
        if module.abilities.cuts_loops and module.has_loops:
            site = module.site(Site("cut", self._kernel.line))
            lines.append(f"fail_if(!{module.helper('still_loops', 'uint32')}, {site}, 0u, 0u);")
        if module.sites:
            lines.append("if fault.x != 0u { tell_fault(); }")
        return "\n    ".join([_ENTRY.format(threads=prod((x, y, z))), *lines]) + "\n}"

    def _clear_shared(self) -> list[str]:
        arrays, threads = self._arrays, prod(self._module.variant.block)
        lines = ["atomicStore(&votes[0], 0u); atomicStore(&votes[1], 0u);"] * self._votes()
        for array in arrays.within("shared"):
            self._module.has_loops = True
            store = arrays.store(array, "i", f"{self._module.type(array.type)}()")
            loop = f"for (var i = thread; i < {arrays.length(array)}u; i += {threads}u)"
            lines.append(f"{loop} {{ {store} }}")
        return lines and [*lines, "workgroupBarrier();"]


_ENTRY = """\
@compute @workgroup_size({threads})
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u,
        @builtin(num_workgroups) groups: vec3u) {{"""
_UNFOLD = [
    "let block = group.y * groups.x + group.x;",
    "blockIdx = vec3u(block, 0u, 0u);",
    "if block >= gridDim.x {",
    "    let row = block / gridDim.x;",
    "    blockIdx = vec3u(block % gridDim.x, row % gridDim.y, row / gridDim.y);",
    "    if blockIdx.z >= gridDim.z { return; }",
    "}",
]
