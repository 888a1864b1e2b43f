"""Whatever a source holds, it compiles or is refused with its place and a remedy."""

import random
import re
from pathlib import Path

import pytest

from tickwork.content.kernels import ir, limits
from tickwork.content.kernels.compiler import compile_source
from tickwork.content.kernels.printing import print_ir
from tickwork.content.kernels.walking import assigned, expressions, statements
from tickwork.messages.errors import ContentError

TUTORIALS = Path(__file__).with_name("tutorials.cu").read_text()


def kernel(body, before=""):
    return f"{before}\n__global__ void k(float* a, const int* b, int n) {{\n{body}\n}}\n"


def refusal(source):
    with pytest.raises(ContentError) as caught:
        compile_source(source, "k.cu")
    return str(caught.value)


# The caret is to be under what follows the `@`.
@pytest.mark.parametrize(
    ("body", "before", "said"),
    [
        ("", "@struct P { float x; };", "`struct` is not supported"),
        ("@float3 p = make_float3(0, 0, 0);", "", "vector type"),
        ("", "__device__ void f(const @float2* p) {}", "vector type"),
        ("", "__device__ @float4 f() {}", "vector type"),
        ("for (@size_t i = 0; i < n; i++) {}", "", "64-bit"),
        ("", "__global__ void f(float* a, @size_t n) {}", "64-bit"),
        ("", "__global__ void f(int n, @float2* a) {}", "vector type"),
        ("a[(@size_t)n] = 0;", "", "64-bit"),
        ("unsigned @long long x;", "", "64-bit"),
        ("unsigned @char c;", "", "32 bits"),
        ("@uint8_t* p;", "", "32 bits"),
        ("n = n * @2654435761;", "", "Write 2654435761u"),
        ("n = @1L;", "", "Remove the L"),
        ("n = @09;", "", "octal"),
        ("a[0] = @1f;", "", "Write 1.0f"),
        ("a[0] = @1e39f;", "", "too large"),
        ("", "@template <typename T> T f(T x) { return x; }", "`template`"),
        ("@goto end;", "", "`goto`"),
        ('@printf("%d", n);', "", "to a buffer"),
        ("", "int @main() { float* p; cudaMalloc(&p, 4); }", "host code"),
        ("k@<<<1, 1>>>(a, b, n);", "", "host code"),
        ("", "float @f(float x) { return x; }", "without `__device__`"),
        ("n = @__shfl_down_sync(0xffffffff, n, 1);", "", "warps"),
        ("@atomicCAS(a, 0, 1);", "", "The atomics are"),
        ("float x; @atomicAdd(&x, 1);", "", "buffers and `__shared__`"),
        ("", "__device__ int f(int x) { return x ? @f(x - 1) : 0; }", "recursion"),
        ("", "__device__ int @counter;", "pass it to the kernel"),
        ("", "__constant__ float @weights[9];", "pass it to the kernel"),
        ("@b[0] = 1;", "", "`const`"),
        ("const int c = 1; @c++;", "", "`const`"),
        ("int* p = @(int*)b;", "", "`const`"),
        ("@t[0] = 1;", "__constant__ int t[] = {1};", "`const`"),
        ("n = *@(int*)a;", "", "__float_as_int"),
        ("float*@* p;", "", "pointers to pointers"),
        ("float t[@n];", "", "must be known"),
        ("int t[2] = {1, 2, @3};", "", "more values"),
        ("a[@1.5f] = 0;", "", "whole number"),
        ("n = @threadidx.x;", "", "Did you mean 'threadIdx'?"),
        ("a[0] = @sqrf(2);", "", "Did you mean 'sqrtf'?"),
        ("@flaot x = 1;", "", "Did you mean 'float'?"),
        ("n = @min(1);", "", "takes 2 arguments, not 1"),
        ("int x = @x + 1;", "", "no value yet"),
        ("int x; float @x;", "", "already declared"),
        ("int x = 1@\nint y;", "", "`;` is missing"),
        ("n = 1 + @;", "", "expected a value"),
        ("int half = 2; half = @;", "", "expected a value"),
        ("n = 1 @\u2212 2;", "", "U+2212"),
        ("@/* open", "", "never ends"),
        ("@break;", "", "not inside a loop"),
        ("switch (n) { case 1: @case 1: ; }", "", "already"),
        ("", '#@include "mine.cuh"', "Paste the text"),
        ("", "#@if 1", "#endif"),
        ("", "#@error too old", "too old"),
        ("n = @TWICE(1, 2);", "#define TWICE(x) 2 * x", "takes (x)"),
        ("n = @BAD;", "#define BAD (1 + nope)", "in the macro `BAD`"),
        ("n = TWICE(\n  @nope);", "#define TWICE(x) \\\n 2 * x", "no variable 'nope'"),
        ("\t/* é */ n = 1 + \\\n @nope;", "", "no variable 'nope'"),
        (
            "volatile __shared__ int s[64]; s[n] += s[n + 32]; @s[n] += s[n + 16]; a[0] = s[0];",
            "",
            "warp",
        ),
        ("float @t[5000]; a[0] = t[n];", "", "limit is 16,384"),
        ("__shared__ float @t[128][128]; a[0] = t[n][n];", "", "limit is 49,152"),
    ],
)
def test_a_refusal_says_where_and_why(body, before, said):
    marked = kernel(body, before)
    lines = marked[: marked.index("@")].split("\n")
    source = marked.replace("@", "")
    first, shown, caret = refusal(source).split("\n")
    assert said in first
    assert first.startswith(f"k.cu:{len(lines)}:{len(lines[-1]) + 1}: ")
    assert shown == "    " + source.split("\n")[len(lines) - 1]
    assert caret == "    " + " " * len(lines[-1]) + "^"


def test_a_file_needs_a_kernel():
    assert "no kernel" in refusal("")
    assert "no kernel" in refusal("__device__ int one() { return 1; }")


def doubling(count, first, each):
    return first + "".join(each.format(n=n + 1, m=n) for n in range(count))


BOMBS = {
    "size": kernel(" " * limits.SOURCE_CHARACTERS_MAX),
    "name": kernel("int " + "x" * 1000 + ";"),
    "brackets": kernel("n = " + "(" * 5000 + "1" + ")" * 5000 + ";"),
    "signs": kernel("n = " + "- " * 5000 + "1;"),
    "ifs": kernel("if (n) " * 5000 + ";"),
    "elses": kernel("if (n) ; else " * 150 + ";"),
    "assignments": kernel("n = " * 5000 + "1;"),
    "condition": kernel("", "#if " + "1 + " * 5000 + "1\n#endif"),
    "macros": kernel("A40", doubling(40, "#define A0 ;\n", "#define A{n} A{m} A{m}\n")),
    "arguments": kernel("F(" * 1000 + ")" * 1000, "#define F(x) x"),
    "inlining": kernel(
        "f30();",
        doubling(30, "__device__ void f0() {}", "__device__ void f{n}() {{ f{m}(); f{m}(); }}"),
    ),
    "calls": kernel(
        "f500();", doubling(500, "__device__ void f0() {}", "__device__ void f{n}() {{ f{m}(); }}")
    ),
    "literals": kernel("n = " + "(int[" * 25 + "1" + "]){0}" * 25 + ";"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_limits(name):
    message = refusal(BOMBS[name])
    assert "limit" in message
    assert len(message) < 600


def test_what_is_within_the_limits_compiles():
    depth = limits.BRACKETS_MAX - 2
    for body in (
        "a[0] = " + "(n + " * depth + "1" + ")" * depth + ";",
        "if (n) {" * depth + "a[0] = 1;" + "}" * depth,
        "if (n) a[0] = 1; else " * 90 + ";",
        "a[0] = " + "a[1] + " * 1000 + "1;",
        "switch (n) {" + "".join(f"case {n}:" for n in range(500)) + "a[0] = 1; }",
    ):
        assert "a[0] = " in print_ir(compile_source(kernel(body), "k.cu")["k"])


def check_well_formed(compiled):
    names = [part.name for part in compiled.parameters + compiled.variables + compiled.arrays]
    assert len(names) == len(set(names))
    assert set(assigned(compiled.body)) == set(compiled.variables)
    for statement in statements(compiled.body):
        if isinstance(statement, ir.Assign):
            assert statement.target.type == statement.value.type
        if isinstance(statement, ir.Store | ir.Atomic):
            assert statement.array.type == statement.value.type
        for part in expressions(statement):
            assert not isinstance(part, ir.Binary) or part.left.type == part.right.type


def test_mutated_sources_compile_or_are_refused():
    rng = random.Random(1)
    head, *kernels = re.split(r"\n\n(?=__global__)", TUTORIALS)
    pool = re.findall(r"\w+|\S", TUTORIALS)
    refused = 0
    for _ in range(400):
        words = re.findall(r"\w+|\s+|\S", head + "\n" + rng.choice(kernels))
        at = rng.randrange(len(words))
        words[at : at + rng.randrange(3)] = rng.choices(pool, k=rng.randrange(3))
        try:
            for compiled in compile_source("".join(words), "k.cu").values():
                check_well_formed(compiled)
        except ContentError as error:
            assert re.match(r"k\.cu:\d+:\d+: .*\n.*\n\s*\^$", str(error))
            refused += 1
    assert 100 < refused < 390
