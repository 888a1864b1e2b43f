"""Runs a kernel's source as g++ compiles it, and compares Tickwork with that.

Functions that have one right answer are the C library's. The others are our own source, compiled
by g++ too, so that whole programs can agree to the bit; test_maths.py measures their error.
"""

import ctypes
import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from tickwork.content.kernels.arguments import launch_of
from tickwork.content.kernels.compiler import compile_source
from tickwork.content.kernels.functions import FUNCTIONS
from tickwork.content.kernels.maths.library import definitions
from tickwork.messages.compute import Launch

FLAGS = ["-std=c++20", "-ffp-contract=off", "-fwrapv", "-fno-builtin", "-fPIC", "-shared", "-w"]
EXACT = [
    "sqrt",
    "fabs",
    "floor",
    "ceil",
    "trunc",
    "round",
    "rint",
    "fmod",
    "copysign",
    "fma",
    "fdim",
]
IN_HEADER = ["fmin", "fmax", "ldexp"]
REAL = [name for name in FUNCTIONS if name + "f" in FUNCTIONS and name not in IN_HEADER]
INEXACT = [name for name in REAL if FUNCTIONS[name][0].function not in EXACT + IN_HEADER]


@dataclass
class Program:
    source: str
    launch: Launch
    # Numpy arrays and numpy scalars, of the parameters' own types.
    arguments: list
    name: str = "run"

    def fresh_arguments(self):
        return [argument.copy() for argument in self.arguments]


def program_of(source, name, grid, block, *arguments, shared_bytes=0):
    return Program(source, launch_of(grid, block, shared_bytes), list(arguments), name)


def _spelled(name):
    count = len(FUNCTIONS[name][0].parameters)
    passed = ", ".join("abc"[:count])
    text = ""
    for real, suffix in ("float", "f"), ("double", ""):
        declared = ", ".join(f"{real} {letter}" for letter in "abc"[:count])
        callee = f"__builtin_{name}{suffix}" if name in EXACT else f"of_{real}::tw_{name}"
        if name in INEXACT:
            text += f"namespace of_{real} {{ inline {real} tw_{name}({declared}); }}\n"
        for spelling in {name, name + suffix, *({f"__{name}f"} & set(FUNCTIONS) if suffix else ())}:
            text += f"inline {real} {spelling}({declared}) {{ return {callee}({passed}); }}\n"
    common = "(typename Real<decltype((all + ...))>::type)"
    return (
        text + f"template <class... A> auto {name}(A... all) {{ return {name}({common}all...); }}\n"
    )


def _apart(namespace, source):
    """In a namespace, with its macros gone afterwards."""
    source = re.sub(r'#include.*|extern "C"', "", source)
    source = re.sub(r"extern __shared__ (\w+) (\w+)\[\]", r"\1* \2 = (\1*)extern_shared", source)
    undone = "".join(f"#undef {name}\n" for name in re.findall(r"#define (\w+)", source))
    return f"namespace {namespace} {{\n{source}\n}}\n{undone}"


@cache
def _prelude():
    text = Path(__file__).with_name("oracle.h").read_text() + "namespace cuda {\n"
    text += "".join(map(_spelled, EXACT + INEXACT))
    for real in "float", "double":
        source = "".join(definitions(real).values()).replace("__device__", "inline")
        text += _apart(f"of_{real}", source)
    return (
        text + "inline void sincosf(float x, float* s, float* c) { *s = sinf(x); *c = cosf(x); }}"
    )


def build(text, *flags):
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "built.so")
        command = ["g++", *FLAGS, *flags, "-xc++", "-", "-o", library]
        done = subprocess.run(command, input=text, text=True, capture_output=True)
        assert done.returncode == 0, done.stderr[:4000]
        return ctypes.CDLL(str(library))


def under_gcc(programs, level="-O1"):
    """For each program, its arguments after it has run. All are built at once."""
    sources = {source: at for at, source in enumerate(dict.fromkeys(p.source for p in programs))}
    text = _prelude() + "namespace cuda {\n"
    text += "".join(_apart(f"source{at}", source) for source, at in sources.items())
    for at, program in enumerate(programs):
        passed = ", ".join(f"Argument{{given[{n}]}}" for n in range(len(program.arguments)))
        callee = f"source{sources[program.source]}::{program.name}"
        text += f'extern "C" void entry{at}(void** given) {{ {callee}({passed}); }}\n'
    library = build(text + "}", level)
    return [_launch(library, library[f"entry{at}"], program) for at, program in enumerate(programs)]


def _launch(library, entry, program):
    arguments = [np.array(argument) for argument in program.arguments]
    addresses = (ctypes.c_void_p * len(arguments))(*(array.ctypes.data for array in arguments))
    sizes = (ctypes.c_uint * 6)(*program.launch.grid, *program.launch.block)
    library.launch(entry, addresses, sizes, "__syncthreads" in program.source)
    return arguments


def under(runner, program, arguments=None):
    """The same, from a back end."""
    arguments = arguments or program.fresh_arguments()
    kernel = compile_source(program.source, "program.cu")[program.name]
    runner.run(kernel, program.launch, [a if np.ndim(a) else a.item() for a in arguments])
    return arguments


def bits(values):
    """With every NaN alike."""
    values = np.ravel(values)
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), values.dtype.type("nan"), values)
    return values.view(f"u{values.itemsize}")


def differences(ours, theirs):
    found = []
    for at, (our, their) in enumerate(zip(ours, theirs, strict=True)):
        if (wrong := np.flatnonzero(bits(our) != bits(their))).size:
            first = wrong[0]
            found.append(
                f"argument {at} differs at {wrong.size} places, first [{first}]: "
                f"{our.flat[first]!r}, where gcc gives {their.flat[first]!r}"
            )
    return found
