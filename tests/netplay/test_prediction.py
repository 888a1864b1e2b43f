"""What a client shows under server authority, in a small game with no rules."""

from itertools import pairwise

import pytest
from manual.pages import snippets
from netplay.matches import BAD, Table, world_of
from netplay.rolling import follow

import tickwork as tw
from tickwork.messages.orders import SOUND_EVENT, Call, SetControl
from tickwork.messages.viewing import TELEPORT_EVENT

STRIDE = 3
YARD = """
import tickwork as tw

game = tw.Game("yard", size=(2000, 2000), players=2)
game.netplay("authority", delay_ticks=0)
game.axis("walk", keys=("a", "d"))
for name in ("fire", "peek"):
    game.button(name, keys=name[0])

class Hero(tw.Component):
    player: int
    stunned: int = 0
    shot: tw.Entity | None = None
    hat: int = 0

class Shot(tw.Component):
    life: int = 50

class Secret(tw.State):
    divisor: int = 0

class Stun(tw.Order):
    pass

class Banish(tw.Order):
    pass

class Wear(tw.Order):
    hat: int

class Recall(tw.Order):
    shot: tw.Entity

game.share(Hero, Shot)

@game.start
def start(world: tw.World, secret: Secret):
    secret.divisor = 1
    for player in range(2):
        world.spawn(Hero(player), tw.Pos(0, 100 * player), tw.Box(8, 8))

@game.system(predicted=PREDICTED)
def act(world: tw.World, secret: Secret):
    for hero, pos in world.each(Hero, tw.Pos):
        controls = world.input[hero.player]
        if not hero.stunned:
            pos.x += 3 * controls.axis("walk")
            if controls.pressed("fire"):
                hero.shot = world.spawn(Shot(), tw.Pos(pos.x, pos.y), tw.Box(1, 1))
                world.beep(440)
        if controls.held("peek"):
            pos.y += 1 / secret.divisor

@game.system(predicted=PREDICTED)
def fly(world: tw.World):
    for entity, shot, pos in world.each(tw.Entity, Shot, tw.Pos):
        pos.y, shot.life = pos.y + 5, shot.life - 1
        if not shot.life:
            world.destroy(entity)

@game.system
def recover(world: tw.World):
    for hero in world.each(Hero):
        hero.stunned = max(hero.stunned - 1, 0)

@game.order
def stun(order: Stun, world: tw.World, player: int):
    world.beep(100)
    for hero in world.each(Hero):
        hero.stunned = 40 * (hero.player != player)

@game.order
def banish(order: Banish, world: tw.World):
    for entity, _, pos in world.each(tw.Entity, Hero, tw.Pos):
        tw.teleport(entity, pos.x + 200, pos.y)

@game.order(predicted=PREDICTED)
def wear(order: Wear, world: tw.World, player: int):
    for hero in world.each(Hero):
        if hero.player == player:
            hero.hat = order.hat

@game.order
def recall(order: Recall, world: tw.World):
    world.destroy(order.shot)
"""

RINK = """
import tickwork as tw

game = tw.Game("rink", players=2)
game.netplay("authority", delay_ticks=0)
game.physics(predicted=True)
game.button("jump", keys="space")

class Hero(tw.Component):
    player: int

game.share(Hero, tw.Body, tw.Collider)

@game.start
def start(world: tw.World):
    world.spawn(tw.Pos(320, 310), tw.Collider.box(640, 20))
    for player in range(2):
        world.spawn(Hero(player), tw.Pos(99 << player, 290), tw.Collider.box(20, 20), tw.Body())

@game.system(phase="intent", predicted=True)
def jump(world: tw.World):
    for hero, body in world.each(Hero, tw.Body):
        if world.input[hero.player].pressed("jump"):
            body.vy = -150
"""
TAG_MANIFEST = """
name = "tag"
scene = "main"
players = 2
[axes]
run = { keys = ["a", "d"] }
[netplay]
mode = "authority"
"""
TAG_SCENE = """
local main = {}
function main.init() state.runner = world:spawn({ Pos = {}, Box = { width = 8, height = 8 } }) end
function main.update() state.runner:move_by(input:axis("run", 0), 0) end
function main.render()
  local pos, n = world:columns("Pos")
  ui:text(n > 0 and ("at " .. math.floor(pos.x[1])) or "nobody", 8, 8)
  if state.runner then ui:text("a secret", 8, 30) end
end
return main
"""


def begun(game, **options):
    table = Table(game, **BAD | options)
    table.start()
    table.run(30)
    return table


@pytest.fixture
def yard(tmp_path):
    def begin(predicted=True, **options):
        path = tmp_path / "yard.py"
        path.write_text(YARD.replace("PREDICTED", str(predicted)))
        return begun(path, **options)

    return begin


def heroes(world):
    kind = world.blueprint.type_named("Hero")
    return {hero.player: (entity, hero) for entity, hero in world.each(tw.Entity, kind)}


def place(world, player):
    return heroes(world)[player][0][tw.Pos]


def shots(world):
    return [entity for entity, _ in world.each(tw.Entity, world.blueprint.type_named("Shot"))]


def frames(table, client, ticks, read):
    """What `read` gives on each of the client's next ticks."""
    world, found = world_of(client), []
    for _ in range(ticks):
        table.until(lambda shown=world.tick: world.tick > shown)
        found.append(read(world))
    return found


def tap(client, name):
    client.give([SetControl(0, name, 1.0), SetControl(0, name, 0.0)])


def steps(values):
    return [b - a for a, b in pairwise(values)]


def test_walking_answers_on_the_next_frame_and_is_never_corrected(yard):
    table = yard(loss=0, jitter_ms=0)
    ann = table.clients[0]
    ann.give([SetControl(0, "walk", 1.0)])
    xs = frames(table, ann, 40, lambda world: place(world, 0).x)
    assert xs == [STRIDE * n for n in range(1, 41)]
    assert place(table.world, 0).x < xs[-1] - 4 * STRIDE


def test_only_a_predicted_handler_runs_at_once(yard):
    table = yard()
    ann = table.clients[0]
    ann.give([Call("Wear", {"hat": 7}), Call("Stun")])
    seen = frames(table, ann, 40, lambda w: (heroes(w)[0][1].hat, heroes(w)[1][1].stunned))
    assert seen[0] == (7, 0) and {hat for hat, _ in seen} == {7} and seen[-1][1]


def test_nobody_jumps_under_loss_and_a_stun(yard):
    table = yard(seed=1)
    ann, bob = table.clients
    for client in (ann, bob):
        client.give([SetControl(0, "walk", 1.0)])

    def read(world):
        return place(world, 0).x, place(world, 1).x

    seen = frames(table, ann, 60, read)
    bob.give([Call("Stun")])
    own, other = map(steps, zip(*seen, *frames(table, ann, 120, read), strict=True))
    # It had walked on for a round trip, which is over ten strides, and is drawn back gradually.
    assert sum(step for step in own if step < 0) < -5 * STRIDE
    assert max(map(abs, own)) < 4 * STRIDE
    assert min(other) >= 0 and max(other) < 3 * STRIDE
    assert sum(step == 0 for step in other[40:]) < 8
    for client in (ann, bob):
        client.give([SetControl(0, "walk", 0.0)])
    table.run(60)
    assert read(world_of(ann)) == read(table.world)


def test_a_teleport_snaps(yard):
    table = yard()
    ann, bob = table.clients
    watcher = follow(ann.session)
    ann.give([SetControl(0, "walk", 1.0)])
    table.run(30)
    bob.give([Call("Banish")])
    seen = frames(table, ann, 40, lambda w: (ann.session.publish(), place(w, 0).x, place(w, 1).x))
    for xs in list(zip(*seen, strict=True))[1:]:
        *rest, longest = sorted(map(abs, steps(xs)))
        assert longest >= 200 and max(rest) < 3 * STRIDE
    assert len(watcher.heard(TELEPORT_EVENT)) == 2


def test_shots_are_one_entity_and_one_sound_each(yard):
    table = yard(seed=1)
    ann, bob = table.clients
    watchers, paths = [follow(each.session) for each in (ann, bob)], {}

    def read(world):
        for client in (ann, bob):
            client.session.publish()
        for shot in shots(world):
            paths.setdefault(shot.id, []).append((world.tick, shot[tw.Pos].y))
        return heroes(world)[0][1].shot

    for count in range(1, 6):
        tap(ann, "fire")
        held = frames(table, ann, 4 * count, read)
        assert {each.id for each in held} == {list(paths)[count - 1]}
    frames(table, ann, 90, read)
    assert len(paths) == ann.stats()["ties"] == 5
    for path in paths.values():
        ticks, ys = zip(*path, strict=True)
        assert len(ticks) > 45 and max(steps(ticks)) <= 2 and 0 < min(steps(ys)) < max(ys) / 20
    assert [len(each.heard(SOUND_EVENT)) for each in watchers] == [5, 5]
    assert not any(frame.undone for each in watchers for frame in each.frames)


def test_a_shot_that_the_server_refuses_goes(yard):
    table = yard(loss=0, jitter_ms=0)
    ann, bob = table.clients
    bob.give([Call("Stun")])
    table.run(3)
    tap(ann, "fire")
    counts = frames(table, ann, 30, lambda world: len(shots(world)))
    assert counts[0] == 1 and counts[-1] == 0 and counts == sorted(counts, reverse=True)


def test_an_order_can_name_a_shot_once_it_is_tied(yard):
    table = yard(loss=0, jitter_ms=0)
    ann = table.clients[0]
    tap(ann, "fire")
    (shot,) = frames(table, ann, 1, shots)[0]
    recall = world_of(ann).call_of(table.game.handlers["Recall"][0](shot))
    assert ann.follower.outward(recall) is None
    table.until(lambda: ann.stats()["ties"])
    ann.give([recall])
    table.until(lambda: not shots(table.world), seconds=0.3)


def test_a_fault_in_a_guess_is_told_once_and_play_goes_on(yard, capsys):
    table = yard()
    ann = table.clients[0]
    ann.give([SetControl(0, "peek", 1.0)])
    table.run(60)
    assert ann.status == "playing" and ann.stats()["faults"] > 1 and place(world_of(ann), 0).y > 20
    said = capsys.readouterr().err
    assert said.count("A prediction failed in the system act") == 1 and "ZeroDivision" in said


def test_a_game_that_predicts_nothing_plays_with_latency(yard):
    table = yard(predicted=False)
    ann, watching = table.clients[0], table.join("eve", spectate=True)
    table.until(lambda: table.is_playing(watching))
    ann.give([SetControl(0, "walk", 1.0)])
    for client in (ann, watching):
        xs = frames(table, client, 60, lambda world: place(world, 0).x)
        assert min(steps(xs)) >= 0 and max(steps(xs)) < 2 * STRIDE and xs[-1] > xs[0] + 100
        assert client is watching or not any(xs[:9])
    result = table.finish()
    assert ann.result == watching.result == result and ann.stats()["holds_last_view"]
    assert place(world_of(ann), 0).x == place(table.world, 0).x
    place(world_of(ann), 0).x += 1
    assert not ann.follower._predictor.holds(world_of(ann), ann.follower.view)


def test_the_manuals_game_answers_at_once(tmp_path):
    (path := tmp_path / "manual.py").write_text(snippets("prediction", "python")[0])
    table = begun(path)
    table.clients[1].give([SetControl(0, "walk", 1.0)])
    assert frames(table, table.clients[1], 1, lambda world: place(world, 1).x) == [320 + STRIDE]


def test_predicted_physics_jumps_at_once_and_lands(tmp_path):
    (path := tmp_path / "rink.py").write_text(RINK)
    table = begun(path, loss=0, jitter_ms=0)
    tap(ann := table.clients[0], "jump")
    ys = frames(table, ann, 90, lambda world: place(world, 0).y)
    assert ys[0] < 288.5 and max(map(abs, steps(ys))) < 4 and max(ys) < 291
    assert ys[-1] == pytest.approx(place(table.world, 0).y, abs=0.1) and not ann.stats()["faults"]


def test_a_lua_client_draws_what_is_shared_and_runs_no_tick(tmp_path):
    (tmp_path / "scenes").mkdir()
    (tmp_path / "game.toml").write_text(TAG_MANIFEST)
    (tmp_path / "scenes/main.lua").write_text(TAG_SCENE)
    table = begun(tmp_path)
    ann = table.clients[0]

    def read(world):
        return [shape.text for shape in ann.session.lockstep.drawing(False, None).shapes]

    ann.give([SetControl(0, "run", 1.0)])
    seen = frames(table, ann, 60, read)
    assert seen[0] == ["at 0"] and seen[-1] == [f"at {int(next(world_of(ann).each(tw.Pos)).x)}"]
    assert len({text for (text,) in seen}) > 20


SPREAD = """
@game.system(predicted=True)
def spread(world: tw.World):
    for hero in world.each(Hero):
        if world.input[hero.player].pressed("fire"):
            hero.hat = world.stream("spread").randint(1, 10**9)
"""


@pytest.mark.parametrize("is_shared", [True, False])
def test_only_a_shared_stream_is_predicted_rightly(tmp_path, is_shared):
    path = tmp_path / "yard.py"
    sharing = 'game.share_stream("spread")\n' * is_shared
    path.write_text(YARD.replace("PREDICTED", "True") + sharing + SPREAD)
    table = begun(path, seed=5)
    ann, drawn = table.clients[0], set()
    for _ in range(3):
        tap(ann, "fire")
        hats = frames(table, ann, 30, lambda world: heroes(world)[0][1].hat)
        drawn.add(on_server := heroes(table.world)[0][1].hat)
        assert (hats[1] == on_server) == is_shared and hats[-1] == on_server
    assert len(drawn) == 3 and world_of(ann).seed != table.world.seed
