"""The parts of CUDA and C++ that kernels lack, each with what to write in its place."""

import re

HOST_CODE = (
    "is host code. Keep only `__global__` and `__device__` functions in this file: the game makes "
    "the buffers and launches the kernel."
)
_STRUCT = "is not supported. Give each field a variable or a buffer of its own."
_WIDE = "is a 64-bit type, and whole numbers in kernels have 32. Use `int` or `unsigned`."
_NARROW = "is not supported: whole numbers in kernels have 32 bits. Use `int` or `unsigned`."
_TEMPLATE = "is not supported. Write the function for one type, which a `typedef` can name."
_MEMORY = "is not supported. Use a local array of fixed size, or a buffer."
_LACKING = "is not part of the kernel language. Write this without it."

# No variable can have one of these names, so they are refused on sight.
KEYWORDS = {
    word: reason
    for words, reason in {
        "struct union class": _STRUCT,
        "long __int128": _WIDE,
        "short char": _NARROW,
        "template typename": _TEMPLATE,
        "new delete": _MEMORY,
        "goto": "is not supported. Use `break`, `continue` or `return`.",
        "namespace": "is not supported. Put its contents at the top level of the file.",
        "operator": "overloading is not supported. Write a function with a name.",
        "__managed__": "memory is not supported. Pass a buffer as a parameter.",
        "asm __asm__ try throw typeof decltype dynamic_cast _Complex _Atomic _Generic": _LACKING,
    }.items()
    for word in words.split()
}

# These are explained only where the file does not declare them: `half` is a fine variable.
_NAMES = {
    r"(u?(char|short|int|long|longlong)|float|double)[1-4]|make_\w+[1-4]|dim3|cu\w*Complex": (
        "is a vector type, which kernels lack. Use a variable for each of x, y and z, and index "
        "a plain buffer as `p[3 * i + 1]`."
    ),
    r"s?size_t|ptrdiff_t|u?int(64|ptr)_t|ulong": _WIDE,
    r"u?int(8|16)_t|uchar|ushort": _NARROW,
    r"(__)?half2?|__nv_bfloat16": "is not supported. Use `float`.",
    r"f?printf|puts|cout|assert": "is not supported. Write what you want to see to a buffer.",
    r"malloc|calloc|free|alloca": _MEMORY,
    r"mem(cpy|set|move)": "is not supported. Write a loop.",
    r"s?rand|curand\w*": "is not supported. Hash a seed parameter with the thread's index.",
    r"clock(64)?|time": "is not supported: results never depend on a clock. Pass the tick.",
    r"__(shfl|ballot|any|all|match|reduce|activemask|syncwarp)\w*|warpSize|cooperative_groups|cg": (
        "works on warps or groups, which kernels lack. Exchange values through a `__shared__` "
        "array, with `__syncthreads()`."
    ),
    r"__syncthreads_\w+": "is not supported. Use an atomic on a `__shared__` variable.",
    r"__threadfence\w*": "is not supported. Use `__syncthreads()`, or a second launch.",
    r"atomic(CAS|Inc|Dec)\w*": (
        "is not supported. The atomics are atomicAdd, Sub, Min, Max, And, Or, Xor and Exch."
    ),
    r"l?l(round|rint)f?": "gives a 64-bit number. Use `(int)roundf(x)` or `(int)rintf(x)`.",
    r"tex[123]D\w*|texture|surf[123]D\w*|cudaTextureObject_t": "needs textures. Pass a buffer.",
    r"numeric_limits": "is not supported. Use `FLT_MAX`, `INT_MAX`, `INFINITY` and the like.",
    r"(lerp|clamp|saturate|smoothstep|mix|fract?|modf|frexp|remainder|[lt]gamma|erfinv)f?": (
        "is not built in. Write it as a `__device__` function."
    ),
    r"swap": "is not built in. Swap through a third variable.",
    r"cuda[A-Z]\w*|thrust": HOST_CODE,
}


def refusal(name: str) -> str | None:
    for pattern, reason in _NAMES.items():
        if re.fullmatch(pattern, name):
            return f"`{name}` {reason}"
    return None
