"""Prints the figures of docs/rollback.md: `PYTHONPATH=tests python -m netplay.rollback_costs`."""

from statistics import mean
from time import process_time

from netplay.rolling import Bench, follow
from netplay.test_rollback_matches import bytes_a_second, surprise

import tickwork as tw

_WARM_TICKS, _TIMED_TICKS = 150, 180


def milliseconds(work):
    started = process_time()
    work()
    return (process_time() - started) * 1000


def frame_costs(name):
    """Of a server's tick, and of a client's frame with no rollback and with one."""
    bench, ticks, frames = Bench(tw.load(name), players=1, lead=10), [], []
    follow(bench.sides[0].session)
    for _ in range(_WARM_TICKS + _TIMED_TICKS):
        surprise(bench)
        ticks.append(milliseconds(bench.tick))
        frames.append(milliseconds(bench.draw))
    bench.finish()
    return (
        mean(ticks[_WARM_TICKS:]),
        mean(frames[_WARM_TICKS::2]),
        mean(frames[_WARM_TICKS + 1 :: 2]),
    )


if __name__ == "__main__":
    for name in ("pong", "duel", "sandbox", "shooter", "rooms", "platformer", "flock"):
        print(name, *(f"{each:.1f} ms" for each in frame_costs(name)))
    for device in ("sticks", "pointers"):
        print(device, *(f"{n}: {bytes_a_second(device, n, 20) / 1000:.1f} kB/s" for n in (2, 4, 8)))
