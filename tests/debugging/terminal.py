"""A command on a real terminal, as its user would type at it."""

import os
import pty
import select
import subprocess

from live import TICKWORK, TIMEOUT_S, until
from warm.asking import take_terminal

PROMPT = "(Pdb) "


class Terminal:
    def __init__(self, lab, *words, program=TICKWORK):
        self._master, slave = pty.openpty()
        self.seen, self._read_to = "", 0
        self.process = subprocess.Popen(
            [*map(str, (*program, *words))],
            cwd=lab.folder,
            env={**lab.environment, "TERM": "dumb", "HOME": str(lab.folder)},
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
            preexec_fn=take_terminal,
        )
        os.close(slave)

    def _read(self):
        """Whether the terminal is still open."""
        try:
            while select.select([self._master], [], [], 0)[0]:
                self.seen += os.read(self._master, 65536).decode(errors="replace").replace("\r", "")
        except OSError:
            return False
        return True

    def expect(self, text=PROMPT):
        """What was written up to `text`, since the last."""

        def found():
            is_open = self._read()
            assert is_open or text in self.seen[self._read_to :], f"no {text!r} in:\n{self.seen}"
            return text in self.seen[self._read_to :]

        try:
            until(found, repr(text), TIMEOUT_S / 2)
        except AssertionError:
            print(self.seen)
            raise
        start, self._read_to = self._read_to, self.seen.index(text, self._read_to) + len(text)
        return self.seen[start : self._read_to - len(text)]

    def type(self, keys):
        os.write(self._master, keys.encode())

    def ask(self, command):
        """The debugger's answer, without the echo."""
        self.type(command + "\n")
        return self.expect().partition("\n")[2].strip()

    def wait(self):
        until(lambda: (self._read(), self.process.poll())[1] is not None, "its end")
        self._read()
        os.close(self._master)
        print(self.seen)
        return self.process.returncode
