"""What the source means, and what the IR made of it looks like."""

import numpy as np
import pytest
from manual.pages import snippets

from tickwork.content.kernels import ir
from tickwork.content.kernels.compiler import compile_source
from tickwork.content.kernels.printing import print_ir
from tickwork.content.kernels.walking import statements
from tickwork.messages.compute import KernelFault, Launch
from tickwork.services.compute.wasm.machine import Machine

ONE_THREAD = Launch((1, 1, 1), (1, 1, 1))


@pytest.fixture(scope="module")
def machine():
    return Machine()


def compiled(body, before=""):
    source = f"{before}\n__global__ void k(double* out, int* a, int n) {{\n{body}\n}}"
    return compile_source(source, "k.cu")["k"]


def result(machine, body, before=""):
    """With `a` as 10, 20, 30, 40 and `n` as 2."""
    out = np.zeros(1)
    machine.run(compiled(body, before), ONE_THREAD, [out, np.int32([10, 20, 30, 40]), 2])
    return out[0]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("010 + 0x10 + 0b10 + 1'000", 1026),
        ("-1 < 1u", 0),
        ("0xffffffff > 0", 1),
        ("-2147483648 / -1", -(2**31)),
        ("-7 / 2 * 10 + -7 % 2", -31),
        ("(1 << 33) + (-8 >> 1u)", -2),
        ("true + true + -true + ~false", 0),
        ("(bool)0.1f + !NAN", 1),
        ("(int)1e20 + (int)NAN + (unsigned)-1.0", 2**31 - 1),
        ("16777217 + 0.0f", 16777216),
        ("0.1f + 0.2f", float(np.float32(0.1) + np.float32(0.2))),
        ("1.00000005960464477539062500000000001f", 1 + 2**-23),
        ("1.000000059604644775390625f", 1),
        ("0x1.000001000000000000001p0f", 1 + 2**-23),
        ("1 / -0.0", -np.inf),
        ("1 / ceil(-0.5)", -np.inf),
        ("FLT_MAX * 2", np.inf),
        ("1 ? 1 : 2.5f", 1),
        ("sizeof(double[3]) + sizeof(1.0f) + sizeof n++", 32),
        ("max(-1, 1u)", 2**32 - 1),
        ("float(1) / 2 + static_cast<int>(2.9) + unsigned(1.5)", 3.5),
        ("__float2int_rn(2.5f) + __float2int_ru(0.1f)", 3),
    ],
)
def test_constants_are_folded_as_c_would(expression, value):
    [store] = compiled(f"*out = {expression};").body
    assert store.value == ir.Const("float64", value)


@pytest.mark.parametrize(
    ("before", "expression", "value"),
    [
        ("#define F(x) x * x", "F(1 + 2)", 5),
        ("#define F(x, y) x##y\n#define G 3", "F(1, 2) + F(, G) + F(G, )", 18),
        ("#define F(...) max(__VA_ARGS__)", "F(F(1, 7), 3)", 7),
        ("const int A = 2;\n#define A (A + 1)", "A", 3),
        ("#define F(x) x + G\n#define G(x) 2 * x", "F(1)(4)", 9),
        ("#define A 1\nconst int first = A;\n#undef A\n#define A 2", "first * 10 + A", 12),
        ("#define A \\\n 4 // four \\\n + 1", "A", 4),
        ("#if defined(B) || !defined A && 1L << 40\n#define R 1\n#endif", "R", 1),
        ("#if 0\n#if ? it's\n#else\n#endif\n#elif B == 0\n#define R 2\n#else\n$\n#endif", "R", 2),
        ("enum { A, B = 5, C }; typedef enum Way { UP = C } Way;", "(Way)Way::UP + A", 6),
    ],
)
def test_macros_and_enums(before, expression, value):
    assert compiled(f"*out = {expression};", before).body[0].value.value == value


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("int x; float t[9]; *out = x + t[n];", 0),
        ("for (int i = 0; i < n; i++) { int x, t[2]; *out += ++x + ++t[1]; }", 4),
        ("int i = n; *out = i++ * 10 + i++;", 23),
        ("int i = 0; a[i++] = i; *out = a[0];", 0),
        ("int i = 0; a[i++] += 1; *out = a[0] + i;", 12),
        ("int x = n; x *= 1.75; x <<= 1; *out = x;", 6),
        ("int x = n, y = x; x = 9; *out = y;", 2),
        ("int x = 1; for (int i = 0; i < n; i++) { *out += x; x = 5; }", 6),
        ("*out = (n > 2 && a[99]) + (n || 1 / (n - 2)) + (n ? 1 : a[-1]);", 2),
        ("int i = 0; do { if (++i < 3) continue; *out += i; } while (a[i] < 40);", 3),
        ("switch (n) { case 1: *out += 1; default: *out += 2; case 3: *out += 4; }", 6),
        ("for (int i = 0; i < 3; i++) { switch (i) { case 1: continue; } *out += 1; }", 2),
        ("int t[2][2][2] = {{1}, 5, 6, {7}}; *out = t[1][1][0] * 10 + t[0][1][n - 1];", 70),
        ("int t[][2] = {1, 2, 3, 4}; int (*row)[2] = t; row++; *out = **row + (row - t);", 4),
        ("int *p = a + 3, *q = &a[n]; *out = (p - q) + (p > q) + p[-3] + 1[q];", 52),
        ("int x = 1, y = 2, *p = n ? &y : &x; *p += 5; *out = x * 10 + y;", 17),
        ("int *p = NULL; if (n) p = a; *out = p ? *p : -1;", 10),
        (
            "int x = 1, y = 2, *p = a, *q = &x, *r = &y;"
            "for (int i = 0; i <= n; i++) { *out += *p; int* t = p; p = q; q = r; r = t; }",
            13,
        ),
        ("auto x = 1.5f, y = x; auto* p = a; auto& r = p[1]; r += y; *out = ::abs(a[1]);", 21),
        ("int tmp = n, tmp_1 = a[0]++; { int n = tmp + 1; *out = n + tmp_1; }", 13),
    ],
)
def test_statements(machine, body, value):
    assert result(machine, body) == value


FUNCTIONS = """
__device__ int bump(int& x) { return ++x; }
__device__ int* larger(int* p, int* q) { if (*p > *q) return p; return q; }
__device__ void exchange(int*& p, int*& q) { int* t = p; p = q; q = t; }
__device__ int sum(const int* v, int count = 2);
__device__ int sum(const int* v, int count) { int s = 0; while (count--) s += *v++; return s; }
__device__ int ends(int x) { if (x > 5) return 1; }
__device__ int kind(int) { return 1; }
__device__ int kind(double) { return 2; }
__device__ int min(int x, int y) { return 7; }
"""


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("*out = n * 100 + bump(n) * 10 + n;", 233),
        ("int x = 50; *larger(a, &x) += 1; *out = x;", 51),
        ("int t[1] = {5}, *p = a, *q = t; exchange(p, q); *out = *p + *q * 10;", 105),
        ("int t[3] = {n, 1}; *out = sum(a) + sum(t, 3);", 33),
        ("*out = ends(n);", 0),
        ("*out = kind(true) * 10 + kind(1.0f);", 12),
        ("*out = min(1, 2) + min(0.5f, 1.0f);", 7.5),
    ],
)
def test_functions(machine, body, value):
    assert result(machine, body, FUNCTIONS) == value


@pytest.mark.parametrize(
    "body",
    [
        "int unused = a[4];",
        "a[9];",
        "*out = 0 * (1 / (n - 2));",
        "*out = 1 % 0;",
        "if (a[-1]) {}",
        "*out = a[4] && false;",
        "int t[2]; t[2] = 1;",
        "int x = 0; (&x)[n] = 1;",
        "int* p; *out = *p;",
        "int* p = n ? nullptr : a; *p = 1;",
    ],
)
def test_no_failure_is_optimised_away(machine, body):
    with pytest.raises(KernelFault, match=r"k\.cu\D+3\b"):
        result(machine, body)


def test_the_ir_of_a_plain_kernel_is_plain():
    kernel = compiled(
        """const bool debug = false;
        int unused = n * 3, d[2] = {n, 1};
        if (debug) a[0] = 1;
        for (int i = threadIdx.x; i < n && i >= 0; i++) out[i] = twice(a[i]) + d[0];
        return;""",
        "__device__ int twice(int x) { return x * (3 - 1); }",
    )
    assert kernel.writes == {"out"}
    assert print_ir(kernel) == (
        "kernel k(out: written float64[], a: int32[], n: int32) {\n"
        "    var i: int32\n"
        "    var tmp_1: int32\n"
        "    var twice_result: int32\n"
        "    i = int32(threadIdx.x)\n"
        "    while (i < n) & (i >= 0) {\n"
        "        tmp_1 = a[i]\n"
        "        twice_result = tmp_1 * 2\n"
        "        out[i] = float64(twice_result + n)\n"
        "    } step {\n"
        "        i = i + 1\n"
        "    }\n"
        "}\n"
    )


def test_early_returns_become_branches():
    kernel = compiled(
        "*out = sign(n);", "__device__ int sign(int x) { if (x) return 1; return 0; }"
    )
    assert not any(isinstance(s, ir.Scope | ir.Leave) for s in statements(kernel.body))


@pytest.mark.parametrize(
    ("value", "line"), [("a[0] * 0.5 + M_PI", 0), ("(wide)a[0]", 4), ("T[0]", 4), ("one()", 4)]
)
def test_a_kernel_knows_where_it_says_double(value, line):
    source = f"""typedef double wide; const wide T[] = {{1}};
        __device__ double one() {{ return 1; }}
        __global__ void k(float* a) {{
            a[0] = {value}; }}"""
    assert compile_source(source, "k.cu")["k"].double_line == line


def test_files_as_editors_save_them():
    clean = "#define N \\\n 3\n// größe\n__global__ void k(int* a) {\n\ta[N] = 1;\n}"
    for saved in "\ufeff" + clean, clean.replace("\n", " \r\n"), clean.replace("\n", "\r"):
        assert compile_source(saved, "k.cu") == compile_source(clean, "k.cu")


def test_the_manuals_kernel(machine):
    [kernel] = compile_source(snippets("kernel-language", "c")[0], "k.cu").values()
    height, speed = np.float32([10, 0]), np.float32([0, -4])
    machine.run(kernel, Launch((1, 1, 1), (64, 1, 1)), [height, speed, 0.5, 2])
    assert (height.tolist(), speed.tolist()) == ([8, 4], [-4, 4])
