"""The engine's processes, forked from one that has done their imports, which is most of their cost.

`install` puts this beneath `subprocess.Popen`, for `tickwork` and `python -m tickwork...` alone.
Each is still a process of its own and a child of whoever asked, with its own files, variables,
session and exit status. What a fork cannot show is a first import, another layout of memory, or the
interpreter's own start and end.

A test of those takes the mark `cold`, and `pytest --cold` gives it to every test.
"""
