"""Times a world file of 100,000 entities, each with a `Pos` and three fields, one a reference."""

import json
import random
import time
from collections.abc import Callable, Iterator
from functools import partial

import tickwork as tw
from tickwork.ops.bench.measure import LimitRow

COUNT = 100_000
game = tw.Game("world files")


class Enemy(tw.Component):
    speed: tw.f32
    health: int
    target: tw.Entity | None


def _file() -> bytes:
    draw, records = random.Random(1), []
    for n in range(COUNT):
        pos = {axis: round(draw.uniform(0, 10_000), 2) for axis in "xy"}
        enemy = {"speed": 1.5, "health": 3, "target": f"guard-{draw.randrange(COUNT)}"}
        records.append(tw.worlds.Record(f"guard-{n}", {"Pos": pos, "Enemy": enemy}, "Guard"))
    return tw.worlds.encode(game, tw.worlds.Document(records))


def _seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def world_files() -> Iterator[LimitRow]:
    data = _file()
    plan = tw.worlds.prepare(game, data)
    steps: dict[str, Callable[[], object]] = {
        "json.loads": partial(json.loads, data),
        "parse": partial(tw.worlds.parse, game, data),
        "prepare": partial(tw.worlds.prepare, game, data),
        "spawn": lambda: plan.spawn(game.world()),
        "encode": partial(tw.worlds.encode, game, plan.document),
    }
    for name, work in steps.items():
        least_s = min(_seconds(work) for _ in range(3))
        yield LimitRow(f"world-files-{name}", round(least_s, 3), unit="s")
