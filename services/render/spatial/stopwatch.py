"""How long the GPU takes over each pass."""

from typing import Any


class Stopwatch:
    def stamps(self, name: str) -> dict[str, Any] | None:
        return None
