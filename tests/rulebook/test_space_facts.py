import math
import random

import numpy as np
import pytest
from rulebook.yard import HEAD, begun, game_of, make, once, place, pos, steps

import tickwork as tw
from tickwork.kernel.systems.rules import answering, facts
from tickwork.kernel.systems.rules.running import running_of

ASKING = """
fact Seen
pool Answer
global subject
stat View = fact(Seen, holder, subject)
stat Own = fact(Seen, holder)
after Ask { for each body in Body { set body.Answer = 1000 + body.View } }
"""
PULLING = """
command Pull
ability Hook { target actor Body; do { request Pull target by 4; deal target.x to target } }
archetype Angler from Walker { grants Hook }
"""
ROOM = ["....", ".#..", "..~.", "...."]


class Cover(tw.Component):
    amount: float = 0.0
    small: tw.f32 = 0.0
    whole: int = 0
    a: tw.i32 = 0
    b: tw.i16 = 0
    c: tw.i8 = 0
    d: tw.u32 = 0
    e: tw.u16 = 0
    f: tw.u8 = 0
    is_on: bool = False
    label: str = ""


class Other(tw.Component):
    pass


class Weather(tw.State):
    range: int = 8


def asking(answer=None, **options):
    game = game_of(ASKING, Cover, Other, Weather, guard=False)
    add = game.fact("Seen", **options)
    if answer:
        add(answer)
    return game


def view(rules, a, b):
    rules.set_global("subject", b)
    return rules.get(a, "View")


def test_a_function_is_given_the_world_and_both_places():
    told = []

    def seen(world, a, b):
        told.append((a, b))
        return math.dist((a.x, a.y), (b.x, b.y)) <= world[Weather].range

    world, rules = begun(asking(seen))
    a, b = make(rules), make(rules, at=(18.5, 20))
    assert view(rules, a, b) == 0
    world[Weather].range = 9
    assert view(rules, a, b) == 1
    assert told[0] == (tw.Spot(a, 10, 20, True), tw.Spot(b, 18.5, 20, True))
    rules.get(a, "Own")
    assert told[-1][1] == tw.Spot(None, 0, 0, False)


@pytest.mark.parametrize(
    ("answer", "number"), [(None, 0), (np.True_, 1), (0.1, "0.1"), (tw.Num("2.5"), "2.5"), (-3, -3)]
)
def test_any_number_or_truth_is_an_answer(answer, number):
    _, rules = begun(asking(lambda world, a: answer))
    assert rules.get(make(rules), "Own") == tw.Num(number)


@pytest.mark.parametrize("answer", ["3", math.nan, math.inf, [1]])
def test_anything_else_is_refused(answer):
    _, rules = begun(asking(lambda world, a: answer))
    with pytest.raises(tw.WorldError, match="must give the rules a number"):
        rules.get(make(rules), "Own")


CHANGES = {
    "spawn": lambda world, a: world.spawn(Other()),
    "emit": lambda world, a: world.emit("peeked"),
    "draw": lambda world, a: world.random.uniform(0, 1),
    "row": lambda world, a: setattr(a.actor[tw.Pos], "x", 99),
    "column": lambda world, a: setattr(world.query(tw.Pos, write=[tw.Pos])[0], "x", 99),
    "array": lambda world, a: world.query(tw.Pos, write=[tw.Pos])[0].x.fill(99),
    "state": lambda world, a: setattr(world[Weather], "range", 99),
    "order": lambda world, a: tw.Rules(world).deal(a.actor, 1),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_fact_cannot_change_the_world(change):
    game = asking(lambda world, a: CHANGES[change](world, a) and 1)
    world, rules = begun(game)
    walker, before = make(rules), world.hash()
    with pytest.raises(tw.WorldError, match="only read"):
        rules.get(walker, "Own")
    assert world.hash() == before and not world.read_only


def test_a_fact_sees_what_its_caller_assigned_and_leaves_the_callers_rows_good():
    def total(world, a):
        by_rows = sum(each.amount for each in world.each(Cover))
        return a.actor[Cover].amount + 10 * by_rows + 100 * world.query(Cover)[0].amount.sum()

    def ask(world, rules):
        for walker, cover in world.each(tw.Entity, Cover):
            cover.amount = 1
            answers.append(rules.get(walker, "Own"))
            cover.amount += 1

    game, answers = asking(total), []
    once(game, ask)
    world, rules = begun(game)
    for _ in range(2):
        make(rules).add(Cover())
    world.step()
    assert answers == [111, 331] and [each.amount for each in world.each(Cover)] == [2, 2]


@pytest.mark.parametrize("options", [{"column": "Cover.amount"}, {}])
def test_an_actor_made_by_the_same_order_has_its_prefab_and_in_a_preview_reads_0(options):
    game = asking(None if options else lambda world, a: a.actor[Cover].amount, **options)
    game.rules("after Nudge { repeat 2 { let w = create Walker; gain w.Own Answer on world } }")
    game.prefab("Walker", tw.Prefab(Cover(3)))
    _, rules = begun(game)
    with rules.preview():
        rules.raise_event("Nudge", rules.world_actor)
        assert rules.get(rules.world_actor, "Answer") == 0
    rules.raise_event("Nudge", rules.world_actor)
    assert rules.get(rules.world_actor, "Answer") == 6


@pytest.mark.parametrize("field", ["amount", "small", "whole", *"abcdef", "is_on"])
def test_a_column_answers_a_crowd_with_one_visit_to_python(field, monkeypatch):
    world, rules = begun(asking(column=f"Cover.{field}"))
    values = {"amount": -1.0000005001, "small": 0.1, "is_on": True} | dict.fromkeys("def", 200)
    value = values.get(field, -100)
    walkers = [make(rules) for _ in range(6)]
    walkers[1].add(Cover(**{field: value}))
    walkers[2].add(Cover(), Other())
    walkers[4].add(Cover(), Other())
    walkers[4][Cover].__setattr__(field, value)
    visits, real = [], facts.Inquiry.fact
    monkeypatch.setattr(facts.Inquiry, "fact", lambda *given: visits.append(1) or real(*given))
    rules.raise_event("Ask", rules.world_actor)
    number = tw.Num(+value)
    assert [rules.get(each, "Answer") - 1000 for each in walkers] == [0, number, 0, 0, number, 0]
    assert len(visits) == 1
    world.spawn_many(100, Cover())
    walkers[1][Cover].__setattr__(field, type(value)(0))
    assert [rules.get(walkers[n], "Own") for n in (1, 4)] == [0, number]


def test_a_grid_answers_for_a_cell_and_follows_edits():
    world, rules = begun(asking(grid="room", values={"#": 1, "~": 0.5}))
    with pytest.raises(tw.WorldError, match="the fact Seen: there is no grid 'room'"):
        rules.get(make(rules), "Own")
    grid = tw.grids.put(world, "room", tw.TileGrid.of(ROOM, {}, cell_size=10, at=(5, 0)))
    spots = [(15, 10), (14.9, 10), (30, 25), (4, 10), (200, 200), None]
    walkers = [make(rules, at=at) for at in spots]
    assert [float(rules.get(each, "Own")) for each in walkers] == [1, 0, 0.5, 0, 0, 0]
    grid[0, 1] = "#"
    assert rules.get(walkers[1], "Own") == 1


def test_a_line_over_a_grid_has_the_greatest_cell_that_it_passes():
    world, rules = begun(asking(grid="heights", along=True))
    chance = random.Random(4)
    cells = np.array(chance.sample(range(1, 49), 48)).reshape(6, 8)
    tw.grids.put(world, "heights", tw.TileGrid.of(cells, {}, cell_size=10, at=(20, 20)))
    a, b = make(rules), make(rules)
    for _ in range(150):
        start, end = np.array([chance.uniform(0, 120) for _ in range(4)]).round(3).reshape(2, 2)
        end[0] = start[0] if chance.random() < 0.1 else end[0]
        rules.put(a, tuple(start))
        rules.put(b, tuple(end))
        # Between each two crossings of the grid's lines, the way is in one cell.
        with np.errstate(divide="ignore", invalid="ignore"):
            crossings = (np.arange(0, 130, 10)[:, None] - start) / (end - start)
        cuts = np.unique([0, 1, *crossings[(crossings > 0) & (crossings < 1)]])
        middles = start + (cuts[1:] + cuts[:-1])[:, None] / 2 * (end - start)
        passed = [(x, y) for x, y in (middles // 10 - 2).astype(int) if 0 <= x < 8 and 0 <= y < 6]
        greatest = max((cells[y, x] for x, y in passed), default=0)
        assert view(rules, a, b) == view(rules, b, a) == int(greatest)


def test_a_compiled_function_answers_and_is_not_compiled_again_for_a_reload():
    def made():
        def below(ax, ay, bx, by, cells):
            return cells[int(by), int(bx)] - cells[int(ay), int(ax)] + math.sqrt(ax) / 4

        return below

    game = game_of(ASKING)
    game.fact("Seen", compiled=True, grid="heights")(made())
    world, rules = begun(game)
    tw.grids.put(world, "heights", tw.TileGrid.of([[1, 2], [3, 9]], {}))
    a, b = make(rules, at=(1, 0)), make(rules, at=(1, 1))
    assert view(rules, a, b) == tw.Num("7.25") and view(rules, a, None) == 0
    assert answering.from_function(made()) is answering.from_function(made())
    with pytest.raises(tw.WorldError, match="the fact Seen raised"):
        view(rules, a, make(rules, at=(1, 5)))


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda game: None, r"<rules 1>:\d+: the game does not answer the fact Seen. Write @game"),
        (lambda game: game.fact("seen", grid="a"), "It answers seen, which the rules do not"),
        (lambda game: game.fact("Seen", column="Cover.amont"), "Did you mean 'Cover.amount'"),
        (lambda game: game.fact("Seen", column="Covr.amount"), "Did you mean 'Cover'"),
        (lambda game: game.fact("Seen", column="Cover.label"), "must be one int, float or bool"),
        (lambda game: game.fact("Seen", grid="a", values={"ab": 1}), "`values` must give a number"),
        (lambda game: game.fact("Seen", column="a", grid="b"), "takes a `column`, or a `grid`"),
        (lambda game: game.fact("Seen")(lambda a: 1), r"must take \(world, a\) or"),
        (lambda game: [game.fact("Seen", grid="a") for _ in "12"], "answered twice"),
        (lambda game: game.fact(print), r'@game.fact\("Seen"\)'),
        (lambda game: game.fact("Seen", compiled=True)(lambda x, y: vars(x)), "cannot compile"),
        (lambda game: (game.fact("Seen", grid="a"), game.rules("command Pull")), "command Pull"),
    ],
)
def test_a_mistake_in_what_the_game_answers_is_told_as_it_loads(declare, message):
    game = game_of(ASKING, Cover)
    with pytest.raises(tw.ContentError, match=message):
        declare(game)
        game.info()


def test_a_world_can_be_given_its_own_answers():
    game = game_of(ASKING + PULLING)
    game.space.is_lenient = True
    (world, rules), (_, others) = begun(game), begun(game)
    a, b = make(rules, "Angler"), make(rules)
    running_of(world).host.supplied["Seen"] = lambda a, _: 10**6 if a.actor == b.id else None
    assert [rules.get(a, "Own"), rules.get(b, "Own"), others.get(make(others), "Own")] == [0, 1, 0]
    assert rules.activate(a, "Hook", b)


def test_a_folder_with_no_python_answers_from_its_manifest(tmp_path):
    files = {
        "game.toml": """name = "yard"
[components]
Shade = { depth = 0.0 }
[facts]
Seen = { column = "Shade.depth" }
Wall = { grid = "room", values = { 7 = 2, 1 = true } }
""",
        "prefabs/walker.toml": "Shade.depth = 1.5",
        "rules/all.rules": HEAD + ASKING + "fact Wall\nstat Stuck = fact(Wall, holder)",
        "mods/nosy/mod.toml": 'name = "nosy"',
        "mods/nosy/rules/more.rules": "\nfact Smelt",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    game = tw.load(tmp_path)
    world, rules = begun(game)
    tw.grids.put(world, "room", tw.TileGrid.of([[0, 7]], {}))
    walker = make(rules, at=(20, 1))
    assert (rules.get(walker, "Own"), rules.get(walker, "Stuck")) == (tw.Num("1.5"), 2)
    assert "more.rules:2: the game does not answer the fact Smelt" in game.content.skipped_mods[0]


def angling(*extras):
    game = game_of(PULLING, Other, Weather)

    @game.command("Pull")
    def pull(world, source, target, amount):
        rules = tw.Rules(world)
        rules.put(target, (rules.place(source)[0] + amount, 20), travels=True)
        for extra in extras:
            extra(world, tw.Spot(target, 0, 0, True))

    world, rules = begun(game)
    angler, fish = make(rules, "Angler", at=(2, 20)), make(rules, at=(50, 20))
    return world, rules, tw.rules.Activate(angler, "Hook", fish), fish


def test_a_command_acts_before_the_next_step():
    _, rules, hook, fish = angling()
    assert rules.give(hook)
    assert pos(fish) == place(fish) == (6, 20) and rules.get(fish, "Health") == 4


@pytest.mark.parametrize("change", [each for each in CHANGES if each != "order"])
def test_a_command_changes_nothing_outside_a_preview(change):
    world, rules, hook, fish = angling(CHANGES[change])
    plain = angling()
    before = world.hash()
    assert rules.forecast(hook).change(fish, "Health") == -6
    assert world.hash() == before and pos(fish) == (50, 20)
    rules.give(hook)
    plain[1].give(plain[2])
    assert world.hash() != plain[0].hash()


def test_a_games_own_distance_decides_reach_and_autos():
    game = game_of(
        """
        pool Rank
        ability Jab { target actor Body within 1; cooldown 1s; do { deal 1 to target } }
        archetype Soldier from Walker { auto Jab at Body within 1 }
        """
    )

    @game.distance
    def ranks(world, a, b):
        rules = tw.Rules(world)
        first, second = (rules.get(each.actor, "Rank") for each in (a, b))
        return abs(first - second) if first and second else None

    world, rules = begun(game)
    soldier, far, out = make(rules, "Soldier", None), make(rules, at=None), make(rules, at=None)
    rules.set(soldier, "Rank", 1)
    rules.set(far, "Rank", 3)
    steps(world, 3)
    assert rules.distance(soldier, far) == 2 and rules.distance(soldier, out) is None
    assert rules.get(far, "Health") == 10
    rules.set(far, "Rank", 2)
    world.step()
    assert [rules.get(each, "Health") for each in (far, out)] == [9, 10]


def test_a_line_that_is_asked_of_one_place_is_that_place():
    world, rules = begun(asking(grid="room", values={"#": 1}, along=True))
    tw.grids.put(world, "room", tw.TileGrid.of(ROOM, {}, cell_size=10))
    walled, free, nowhere = make(rules, at=(15, 15)), make(rules, at=(25, 15)), make(rules)
    rules.put(nowhere, None)
    assert [rules.get(each, "Own") for each in (walled, free, nowhere)] == [1, 0, 0]
    assert view(rules, walled, nowhere) == 0
