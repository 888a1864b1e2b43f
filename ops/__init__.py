"""The command line, and the tools that only it uses: set-up, soaks, export and benchmarks.

It leaves playing a game to `hosts`. It may import any package, and none imports it.
"""
