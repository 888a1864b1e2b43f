"""A pseudo-terminal, and the cells that the Node front end has drawn on it."""

import os
import re
import select
import termios
import threading

# The front end draws whole lines: a move to the line, an erasure, the cells, and a reset.
LINE = re.compile(rb"\x1b\[(\d+)H\x1b\[\d+G\x1b\[K\r(.*?)\x1b\[0m")
CELL = re.compile(r"(?:\x1b\[38;2;(\d+;\d+;\d+);48;2;(\d+;\d+;\d+)m)?(.)")


class Screen:
    def __init__(self, columns, rows):
        self._ours, self.fd = os.openpty()
        self.path = os.ttyname(self.fd)
        termios.tcsetwinsize(self.fd, (rows, columns))
        self._lines, self._open = {}, True
        # A terminal that nobody reads would hold the front end up.
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self):
        unread = b""
        while self._open:
            if select.select([self._ours], [], [], 0.05)[0]:
                unread += os.read(self._ours, 1 << 16)
                while line := LINE.search(unread):
                    self._lines = {**self._lines, int(line[1]) - 1: line[2].decode()}
                    unread = unread[line.end() :]

    def type(self, keys):
        os.write(self._ours, keys)

    @property
    def text(self):
        return "\n".join("".join(c[2] for c in CELL.findall(line)) for line in self._lines.values())

    def pixels(self, *rgb):
        """Where that colour is."""
        wanted, found = ";".join(map(str, rgb)), set()
        for row, line in self._lines.items():
            colors = ("", "")
            for column, (upper, lower, glyph) in enumerate(CELL.findall(line)):
                colors = (upper, lower) if upper else colors
                if glyph == "▀":
                    found |= {(column, 2 * row + half) for half in (0, 1) if colors[half] == wanted}
        return found

    def close(self):
        self._open = False
        self._reader.join()
        os.close(self._ours)
        os.close(self.fd)
