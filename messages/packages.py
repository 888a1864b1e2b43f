"""The engine's packages, and telling what they define from what a game does."""

PACKAGES = ("content", "hosts", "kernel", "launch", "messages", "ops", "services")


def is_engines_module(name: object) -> bool:
    dotted = f"{name}."
    return dotted.startswith("tickwork.") and not dotted.startswith("tickwork.content.games.")


def is_engines_class(kind: type) -> bool:
    """Of a component or a state. The hosts make those that a game declares without Python."""
    return kind.__module__.startswith("tickwork.kernel.")


def is_engines_function(function: object) -> bool:
    """Of a system, a handler or a draw function."""
    module = getattr(function, "__module__", None) or ""
    return module.startswith(("tickwork.kernel.", "tickwork.hosts."))
