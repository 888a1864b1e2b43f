"""Kernels are untrusted input. Each of these is far above what one needs."""

SOURCE_CHARACTERS_MAX = 2**19
TOKEN_CHARACTERS_MAX = 200
# Read or made by the preprocessor, macros' expansions included.
TOKENS_MAX = 2**18
MACRO_DEPTH_MAX = 48
BRACKETS_MAX = 64
# Of statements and expressions together, through inlined calls.
NESTING_MAX = 100
# Statements and expressions of one file, once its functions are inlined.
NODES_MAX = 2**17
DIMENSIONS_MAX = 8
PARAMETERS_MAX = 64
LOCAL_BYTES_MAX = 16 * 1024
SHARED_BYTES_MAX = 48 * 1024
CONSTANT_BYTES_MAX = 64 * 1024
