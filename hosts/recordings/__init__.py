"""Recordings: a run from start to end, in one file that only ever grows or is cut back."""
