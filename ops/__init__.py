"""The command line, set-up and benchmarks."""
