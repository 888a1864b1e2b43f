"""Commands that step a world, and those that read what it leaves."""

from collections.abc import Iterator

from tickwork.ops.bench.scaling.commanding import RUN, game_of, kinds, timed
from tickwork.ops.bench.scaling.sweep import Work, case

_MODULE = """
import tickwork as tw

TABLE = {{"a": {n}, "b": [1, 2, 3]}}

class Tally{n}(tw.State):
    value: int = 0

def count{n}(tally: Tally{n}):
    tally.value += TABLE["a"]
"""


def _recording(ticks: int, name: str = "a") -> str:
    return f"{RUN} --ticks {ticks} --record {name}.twrec"


@case(50)
def ticks(size: int) -> Iterator[Work]:
    yield from timed(game_of(), f"{RUN} --ticks {size}")


@case(2000)
def entities(size: int) -> Iterator[Work]:
    yield from timed(game_of(size), f"{RUN} --ticks 10")


@case(5)
def systems(size: int) -> Iterator[Work]:
    yield from timed(game_of(more=kinds(size)), f"{RUN} --ticks 5")


@case(3)
def modules(size: int) -> Iterator[Work]:
    uses = "".join(f"import part{n}\ngame.system(part{n}.count{n})\n" for n in range(size))
    parts = {f"part{n}.py": _MODULE.format(n=n) for n in range(size)}
    yield from timed(game_of(more=uses) | parts, f"{RUN} --ticks 5")


@case(50)
def record(size: int) -> Iterator[Work]:
    yield from timed(game_of(), _recording(size))


@case(50)
def replay(size: int) -> Iterator[Work]:
    yield from timed(game_of(), _recording(size), "replay a.twrec --game .")


@case(50)
def seek(size: int) -> Iterator[Work]:
    yield from timed(game_of(), _recording(size), f"replay a.twrec --game . --seek {size - 1}")


@case(2000)
def load_and_save(size: int) -> Iterator[Work]:
    run = f"{RUN} --ticks 1 --save"
    yield from timed(game_of(size), f"{run} a.twsave", f"{run} b.twsave --load a.twsave")


@case(2000)
def diff_saves(size: int) -> Iterator[Work]:
    saving = (f"{RUN} --ticks {n} --save {n}.twsave" for n in (1, 2))
    yield from timed(game_of(size), *saving, "diff 1.twsave 2.twsave", status=1)


@case(30)
def diff_recordings(size: int) -> Iterator[Work]:
    recordings = _recording(size), _recording(size + 1, "b")
    yield from timed(game_of(), *recordings, "diff a.twrec b.twrec --game .", status=1)


@case(5)
def synctest_ticks(size: int) -> Iterator[Work]:
    yield from timed(game_of(), f"synctest . --ticks {size}")


@case(500)
def synctest_entities(size: int) -> Iterator[Work]:
    yield from timed(game_of(size), "synctest . --ticks 10")


@case(5)
def batch(size: int) -> Iterator[Work]:
    flags = f"--workers 0 --seeds {size} --ticks 2 --column Score.points --out a.csv"
    yield from timed(game_of(), f"batch . {flags}")
