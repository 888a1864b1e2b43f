"""The macros that every kernel has, in place of the headers of C and CUDA."""

_ROUNDINGS = {"rn": "rint", "rz": "trunc", "rd": "floor", "ru": "ceil"}
_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}

# What follows each name in its `#define`.
PRELUDE = {
    "__CUDACC__": " 1",
    "__CUDA_ARCH__": " 600",
    "__cplusplus": " 201703L",
    "__TICKWORK__": " 1",
    "NULL": " nullptr",
    "INFINITY": " __builtin_inff()",
    "HUGE_VALF": " INFINITY",
    "HUGE_VAL": " ((double)INFINITY)",
    "NAN": " __builtin_nanf()",
    "INT_MAX": " 2147483647",
    "INT_MIN": " (-INT_MAX - 1)",
    "UINT_MAX": " 4294967295u",
    "INT32_MAX": " INT_MAX",
    "INT32_MIN": " INT_MIN",
    "UINT32_MAX": " UINT_MAX",
    "FLT_MAX": " 0x1.fffffep127f",
    "FLT_MIN": " 0x1p-126f",
    "FLT_EPSILON": " 0x1p-23f",
    "DBL_MAX": " 0x1.fffffffffffffp1023",
    "DBL_MIN": " 0x1p-1022",
    "DBL_EPSILON": " 0x1p-52",
    "M_E": " 2.7182818284590452354",
    "M_LOG2E": " 1.4426950408889634074",
    "M_LOG10E": " 0.43429448190325182765",
    "M_LN2": " 0.69314718055994530942",
    "M_LN10": " 2.30258509299404568402",
    "M_PI": " 3.14159265358979323846",
    "M_PI_2": " 1.57079632679489661923",
    "M_PI_4": " 0.78539816339744830962",
    "M_1_PI": " 0.31830988618379067154",
    "M_2_PI": " 0.63661977236758134308",
    "M_2_SQRTPI": " 1.12837916709551257390",
    "M_SQRT2": " 1.41421356237309504880",
    "M_SQRT1_2": " 0.70710678118654752440",
    "CUDART_PI": " M_PI",
    "CUDART_PI_F": " 3.141592654f",
    "CUDART_INF_F": " INFINITY",
    "CUDART_NAN_F": " NAN",
    "__launch_bounds__": "(...)",
    "__align__": "(...)",
    "alignas": "(...)",
    "__attribute__": "(...)",
    "_Pragma": "(...)",
    "noexcept": "",
    "__ldg": "(p) (*(p))",
    "__mul24": "(a, b) (((int)(a) << 8 >> 8) * ((int)(b) << 8 >> 8))",
    "__umul24": "(a, b) (((unsigned)(a) & 0xffffffu) * ((unsigned)(b) & 0xffffffu))",
    "__int2float_rn": "(x) ((float)(int)(x))",
    "__uint2float_rn": "(x) ((float)(unsigned)(x))",
    "__frcp_rn": "(x) (1.0f / (float)(x))",
    **{
        f"__{real}2{name}_{mode}": f"(x) (({whole}){function}(({real})(x)))"
        for mode, function in _ROUNDINGS.items()
        for real in ("float", "double")
        for name, whole in (("int", "int"), ("uint", "unsigned"))
    },
    **{
        f"__{real[0]}{name}_rn": f"(a, b) (({real})(a) {operator} ({real})(b))"
        for name, operator in _OPERATORS.items()
        for real in ("float", "double")
    },
}
