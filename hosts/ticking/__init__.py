"""The kernel's process: its loop, the orders of each tick, and its jumps."""
