"""Whole matches in rollback mode, at 150 ms and 10% loss."""

import math
import random

import pytest
from netplay.matches import BAD, Table, world_of
from netplay.rolling import Bench
from netplay.test_arena_online import quick  # noqa: F401

import tickwork as tw
from tickwork.hosts.computing.line import Line
from tickwork.hosts.ticking import heavy
from tickwork.messages.orders import Emit, MovePointer, SetControl

SNOW = '''
import tickwork as tw

game = tw.Game("snow", players=2)
game.axis("wind", keys=("a", "d"))
blow = tw.Kernel("""
__global__ void blow(float* x, float wind, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = x[i] * 0.99f + wind;
}
""")

@game.start
def start(world: tw.World):
    world.spawn_many(100, tw.Pos(world.random.uniform(0, 640, size=100), 0))

@game.system
def gust(world: tw.World):
    blow.dispatch(world, tw.Pos.x, sum(each.axis("wind") for each in world.input), tw.Kernel.ROWS)
'''
TAG_MANIFEST = """name = "tag"
scene = "main"
players = 2
[axes]
run = { keys = ["a", "d"] }
"""
TAG_SCENE = """local main = {}
function main.init() game.trail, game.sum = {}, 0 end
function main.update()
  for player = 0, 1 do
    local run = input:axis("run", player)
    game.sum = game.sum + run * math.random()
    if run > 0 then table.insert(game.trail, player) end
    if run < 0 then table.remove(game.trail, 1) end
  end
end
return main
"""
DRIFT_SCENE = """local main = {}
function main.init()
  for n = 1, 50 do world:spawn({ Pos = { x = n, y = 0 } }) end
end
function main.update()
  local pos, count = world:columns("Pos")
  for n = 1, count do pos.x[n] = pos.x[n] + 1 end
end
return main
"""


def game_named(name, folder):
    if name == "snow":
        (folder / "snow.py").write_text(SNOW)
        return tw.load(folder / "snow.py")
    if name == "tag":
        (folder / "scenes").mkdir()
        (folder / "game.toml").write_text(TAG_MANIFEST)
        (folder / "scenes/main.lua").write_text(TAG_SCENE)
        return tw.load(folder)
    return tw.load(name)


def fidgeting(game, seed):
    dice, axis = random.Random(seed), next(iter(game.controls))
    return lambda: [SetControl(0, axis, dice.choice([-1.0, 0.0, 1.0]))] * (dice.random() < 0.2)


def finish_in_step(table):
    result = table.finish()
    assert not result.is_fault
    for client in table.clients:
        assert (client.result, world_of(client).hash()) == (result, result.hash)
        assert not client.follower.desyncs


@pytest.mark.parametrize("name", ["pong", "shooter", "sandbox", "tag", "snow"])
def test_players_a_rejoiner_and_a_spectator_end_on_the_servers_hash(name, tmp_path):
    game = game_named(name, tmp_path)
    with Table(game, seed=5, autopilot=bool(game.pilot), mode="rollback", **BAD) as table:
        table.start()
        for seed, client in enumerate([] if game.pilot else table.clients):
            client.source = fidgeting(game, seed)
        stayer, leaver = table.clients
        table.until(lambda: stayer.follower.rollbacks > 5, seconds=5)
        table.kill(leaver)
        table.run(8)
        watcher = table.join("eye", spectate=True)
        table.rejoin(leaver)
        table.until(lambda: table.is_playing(watcher))
        table.run(12)
        assert watcher.follower.rollbacks == 0
        finish_in_step(table)


def surprise(bench):
    """The server's autopilot plays the next tick, so that no client's guess of it is right."""
    piloted = bench.session.autopilot_orders() if bench.game.pilot else []
    bench.orders[bench.world.tick + 1] = orders = [*piloted, Emit("nothing")]
    for order in orders:
        order.by = "input"


@pytest.mark.parametrize(("name", "ticks"), [("duel", 200), ("rooms", 40), ("platformer", 16)])
def test_rules_levels_and_luas_physics_bear_a_rollback_on_every_packet(name, ticks):
    bench = Bench(tw.load(name), players=1, lead=6)
    for _ in range(ticks):
        surprise(bench)
        bench.run(1)
    follower = bench.sides[0].follower
    assert (follower.rollbacks, follower.desyncs) == (ticks // 2, [])
    bench.finish()


def test_rules_end_on_the_servers_hash_over_a_bad_network(quick):  # noqa: F811
    with Table(quick, seed=5, autopilot=True, mode="rollback", **BAD) as table:
        table.start()
        table.until(lambda: all(client.follower.rollbacks > 2 for client in table.clients))
        table.kill(leaver := table.clients[1])
        table.rejoin(leaver)
        table.run(12)
        assert not table.contest.result
        finish_in_step(table)


def test_luas_columns_are_not_forgotten_while_a_rollback_may_need_them(tmp_path, monkeypatch):
    monkeypatch.setattr(heavy, "JOURNAL_HEAVY_BYTES", 1500)
    (tmp_path / "scenes").mkdir()
    (tmp_path / "game.toml").write_text(TAG_MANIFEST)
    (tmp_path / "scenes/main.lua").write_text(DRIFT_SCENE)
    bench = Bench(tw.load(tmp_path), players=1)
    for _ in range(6):
        surprise(bench)
        bench.run(13)
    side = bench.sides[0]
    assert side.follower.rollbacks == 6 and len(side.world.journal.ticks.records) < 25
    bench.finish()


def test_a_kernel_is_not_run_again_for_a_tick_that_has_the_same_inputs(tmp_path, monkeypatch):
    bench, done, hear = Bench(game_named("snow", tmp_path), players=1), [], Line.hear

    def noting(line, message):
        results = hear(line, message)
        done.extend(results if line.peer.hub is bench.sides[0].session.hub else ())
        return results

    monkeypatch.setattr(Line, "hear", noting)
    for tick in range(1, 41):
        bench.orders[tick] = [Emit("nothing", by="host")]
        bench.run(1)
    assert bench.sides[0].follower.rollbacks == 20 and 38 <= len(done) <= 42


def restless(device, seed, size=(1280, 720)):
    """A hand that never stops: two axes on every tick, or a mouse over a zoomed, moving camera."""
    dice, clock = random.Random(seed), iter(range(10**9))

    def source():
        tick = next(clock) + 37 * seed
        across, down = math.sin(tick / 11), math.cos(tick / 17)
        if device == "sticks":
            x, y = (min(max(v + dice.gauss(0, 0.04), -1), 1) for v in (across, down))
            return [SetControl(0, "x", x), SetControl(0, "y", y)]
        x = round(size[0] * (0.5 + 0.4 * across) + dice.gauss(0, 2)) * 0.75
        y = round(size[1] * (0.5 + 0.4 * down) + dice.gauss(0, 2)) * 0.75
        return [MovePointer(0, x / 1.3 + 2.7 * tick, y / 1.3, (x, y))]

    return source


def bytes_a_second(device, players, seconds=1):
    """Up and down together, with all headers, for the player who uses the most."""
    game = tw.Game("hands", players=players)
    game.axis("x", keys=("a", "d"))
    game.axis("y", keys=("w", "s"))
    game.pointer()
    with Table(game, players, seed=1, **BAD) as table:
        table.start()
        for seed, client in enumerate(table.clients):
            client.source = restless(device, seed)
        table.run(30)
        sent = table.network.record()
        table.run(60 * seconds)
        costs = [
            sum(len(each.data) + 28 for each in sent if address in (each.source, each.to))
            for address in (client.network.address for client in table.clients)
        ]
        assert all(client.follower.rollbacks > 20 * seconds for client in table.clients)
        finish_in_step(table)
    return max(costs) / seconds


@pytest.mark.parametrize("device", ["sticks", "pointers"])
def test_four_restless_players_cost_under_8_kb_a_second_each(device):
    assert bytes_a_second(device, 4) < 8000
