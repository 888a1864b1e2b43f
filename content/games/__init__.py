"""The sample games. They are user code, and import only `tickwork`."""
