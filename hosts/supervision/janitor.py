"""Ends a run's processes and removes its folder once the supervisor is gone, however it went.

Run as a script with the folder as its argument. It reads "+PID" and "-PID" lines, for process
groups that begin and end, until the supervisor's end of the pipe closes.
"""

import os
import signal
import sys


def main(folder: str) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGINT)):
        signal.signal(number, signal.SIG_IGN)
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
    import shutil
    import time
    from contextlib import suppress

    if sys.platform != "win32":  # which has ended them itself
        for group in groups:
            with suppress(OSError):
                os.killpg(group, signal.SIGKILL)
    # One that is dying may yet write there, or on Windows have a file open.
    for _ in range(100):
        shutil.rmtree(folder, ignore_errors=True)
        if not (groups and os.path.exists(folder)):
            break
        time.sleep(0.01)


if __name__ == "__main__":
    main(sys.argv[1])
