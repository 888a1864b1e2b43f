from live import lab  # noqa: F401
