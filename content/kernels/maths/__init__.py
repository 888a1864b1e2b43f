"""The maths functions of kernels, written in the kernel language from plain IEEE operations.

Their results decide worlds, so no bit of them may change.
"""
