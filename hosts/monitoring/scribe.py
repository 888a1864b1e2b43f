"""The one writer of a JSON log. Run as a script, on a pipe that is a run's output and errors.

A line that begins with the secret mark is a record. Any other, such as a C library's, is wrapped
in one. As a process of its own, it still writes the last words of a run that crashes.
"""

import json
import os
import signal
import sys
from datetime import UTC, datetime

_LINE_BYTES_MAX = 2**20
MESSAGE_LENGTH_MAX = 32_768


def encoded(event: str, text: str, level: str, run: str, /, source: str, **fields: object) -> str:
    """In ASCII, so that no reader finds a line break or a terminal's escape in it."""
    if len(text) > MESSAGE_LENGTH_MAX:  # a traceback's cause is at its end
        half = MESSAGE_LENGTH_MAX // 2
        text = f"{text[:half]}\n[...]\n{text[-half:]}"
    time = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    head = {"time": time, "level": level, "run": run, "source": source, "event": event}
    known = {name: value for name, value in fields.items() if value is not None}
    return json.dumps({**head, **known, "message": text}, default=str)


def main(run: str, source: str) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGINT)):
        signal.signal(number, signal.SIG_IGN)
    mark = os.environ["TICKWORK_MARK"]
    while data := sys.stdin.buffer.readline(_LINE_BYTES_MAX):
        if not (line := data.decode(errors="replace").rstrip()):
            continue
        try:
            if not line.startswith(mark):
                raise ValueError
            line = line.removeprefix(mark)
            json.loads(line)  # fails if it was cut short
        except ValueError:
            line = encoded("output", line.replace(mark, ""), "info", run, source)
        try:  # noqa: SIM105 (contextlib would be most of this script's start)
            print(line, file=sys.stderr, flush=True)
        except OSError:
            pass  # a full disk or a lost reader must not stop the run


if __name__ == "__main__":
    main(*sys.argv[1:])
