"""Telling the user of trouble that the game plays through."""

import sys

NOTICES_MAX = 100


class Notices:
    """One line for each subject, since a mistake in a game tends to recur 60 times a second."""

    def __init__(self) -> None:
        self._subjects: set[str] = set()

    def is_new(self, subject: str) -> bool:
        return subject not in self._subjects and len(self._subjects) < NOTICES_MAX

    def say(self, text: str, subject: str = "") -> None:
        """With no `subject`, the text is its own."""
        if self.is_new(subject or text):
            self._subjects.add(subject or text)
            print(text, file=sys.stderr, flush=True)
            if len(self._subjects) == NOTICES_MAX:
                print(f"That makes {NOTICES_MAX} problems; no more are shown.", file=sys.stderr)


def stamped(tick: int, text: str) -> str:
    """What a game printed, with the tick before each line."""
    return "\n".join(f"[tick {tick}] {line}" for line in text.split("\n"))
