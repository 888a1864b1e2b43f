"""Telling the user of trouble that the game plays through."""

import sys

NOTICES_MAX = 100


class Notices:
    """Says each text once, since a mistake in a game tends to recur 60 times a second."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def say(self, text: str) -> None:
        if text in self._said or len(self._said) == NOTICES_MAX:
            return
        self._said.add(text)
        print(text, file=sys.stderr, flush=True)
        if len(self._said) == NOTICES_MAX:
            print(f"That makes {NOTICES_MAX} sound problems; no more are shown.", file=sys.stderr)
