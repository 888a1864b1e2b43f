"""The ground's heights, which the kernel and the renderer each work out, to the same bits.

So all of it is integer hashes, comparisons and + - * / sqrt.
"""
