"""Telling the user of a problem that recurs every frame."""

import sys

NOTICES_MAX = 100


class Notices:
    """One line on stderr for each subject, and silence after `NOTICES_MAX` of them."""

    def __init__(self) -> None:
        self._subjects: set[str] = set()

    def is_new(self, subject: str) -> bool:
        return subject not in self._subjects and len(self._subjects) < NOTICES_MAX

    def say(self, subject: str, text: str) -> None:
        if self.is_new(subject):
            self._subjects.add(subject)
            print(text, file=sys.stderr)
