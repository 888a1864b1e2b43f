"""`tw.Undo`, and the orders for grids and undo."""

import copy
import random
from dataclasses import dataclass

import pytest

import tickwork as tw
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.kernel.systems.looking import reading
from tickwork.kernel.systems.undo import history
from tickwork.kernel.systems.undo.deltas import delta, pack, patched
from tickwork.messages.protocol import ReadGrid, ReadSteps

game = tw.Game("undoing")


@dataclass
class Piece:
    rank: int


class Table(tw.State):
    cells: tw.Grid = tw.Grid(20, 20, ".")
    log: list[object] = []
    piece: Piece | None = None


class Tally(tw.State):
    moves: int = 0
    seconds: int = 0


HISTORY = tw.Undo(Table, "Tally.moves")


def test_a_random_walk_agrees_with_two_lists(tmp_path):
    world, dice, past, future = game.world(), random.Random(1), [], []
    limited = tw.Undo(Table, "Tally.moves", steps_max=70)

    def now():
        return copy.deepcopy((world[Table], world[Tally].moves))

    for turn in range(900):
        world[Tally].seconds = turn
        if (roll := dice.random()) < (0.6 if turn < 500 else 0.03):
            limited.mark(world)
            past, future = [*past, now()][-70:], []
            world[Table].cells[dice.randrange(20), dice.randrange(20)] = dice.choice("ab")
            world[Table].log.insert(
                dice.randrange(9), dice.choice([1, 1.0, True, (2,), {"a": turn}])
            )
            world[Tally].moves += 1
        else:
            source, target, move = (
                (past, future, limited.undo) if roll < 0.85 else (future, past, limited.redo)
            )
            left = now()
            assert move(world) == bool(source)
            if source:
                target.append(left)
                assert repr(now()) == repr(wanted := source.pop()) and now() == wanted
        assert (limited.depth(world), limited.redo_depth(world)) == (len(past), len(future))
        assert world[Tally].seconds == turn
        if turn % 200 == 150:
            game.save(world, tmp_path / "a.twsave")
            world = game.load(tmp_path / "a.twsave")
    limited.clear(world)
    assert not world.snapshot().stores


def test_deltas_keep_types():
    trees = [0, 0.0, -0.0, False, [], [1], [True], [1, 2, 1], {"a": 1}, {"a": 1.0}, {"b": 1}]
    trees += [bytes(40), bytes(39) + b"x", [[1], 2, 3, [4]], [[1], [4]]]
    assert all(pack(patched(a, delta(a, b))) == pack(b) for a in trees for b in trees)


def test_steps_are_small_and_the_oldest_give_way(monkeypatch):
    world, large = game.world(), tw.Undo("grid:land")
    tw.grids.put(world, "land", tw.TileGrid(300, 300))
    for step in range(300):
        large.mark(world)
        tw.grids.get(world, "land")[step, step] = 1
    (store,) = world.stores.values()
    assert store.size_bytes < 300 * 80 and len(store.tables) < 15
    monkeypatch.setattr(history, "BYTES_MAX", store.size_bytes // 2)
    large.mark(world)
    assert store.size_bytes <= history.BYTES_MAX
    depth = large.depth(world)
    while large.undo(world):
        pass
    assert 1 < depth < 300 and tw.grids.get(world, "land").count(1) == 301 - depth


def test_it_rewinds_with_the_world_and_brings_no_entity_back():
    world = game.world()
    world[Table].log = [kept := world.spawn(tw.Pos(0, 0)), gone := world.spawn(tw.Pos(1, 1))]
    before = world.snapshot()
    HISTORY.mark(world)
    world[Table].log = []
    gone.destroy()
    world.step()
    world.spawn(tw.Pos(2, 2))
    assert HISTORY.undo(world)
    assert [(each, each.alive) for each in world[Table].log] == [(kept, True), (gone, False)]
    world.restore(before)
    assert (HISTORY.depth(world), HISTORY.redo_depth(world)) == (0, 0)
    with pytest.raises(tw.WorldError, match="only read"), reading(world):
        HISTORY.undo(world)
    with pytest.raises(tw.WorldError, match="Did you mean 'moves'"):
        tw.Undo("Tally.move").mark(world)


SOURCE = """
from dataclasses import dataclass
import tickwork as tw
game = tw.Game("changing", version=1)
@dataclass
class Piece:
    rank: int
class Board(tw.State):
    held: object = None
    moves: int = 0
    seconds: int = 0
"""


@pytest.mark.parametrize(
    ("old", "new", "survives"),
    [
        ("", "", True),
        ("seconds: int", "seconds: float", True),
        ("moves: int", "moves: float", False),
        ("rank: int", "rank: str", False),
        ("Piece", "Pawn", False),
        ("version=1", "version=2", False),
    ],
)
def test_an_old_save_s_history_is_kept_only_if_it_still_fits(tmp_path, old, new, survives):
    def made(source):
        exec(source, names := {"__name__": "builtins"})
        return names

    names, steps = made(SOURCE), tw.Undo("Board.held", "Board.moves")
    world = names["game"].world()
    world[names["Board"]].held = names["Piece"](3)
    steps.mark(world)
    world[names["Board"]].held = None
    names["game"].save(world, tmp_path / "a.twsave")
    names = made(SOURCE.replace(old, new))
    world = names["game"].load(tmp_path / "a.twsave")
    assert (steps.depth(world), steps.undo(world)) == (survives, survives)
    assert world[names["Board"]].held == (names["Piece"](3) if survives else None)


def give(world, order, **fields):
    entry = world.step([tw.orders.Call(f"tw:{order}", fields)])
    return entry.outcomes[0].refused or entry.events


def test_all_by_orders_and_queries():
    simulation = Simulation(game, world := game.world())

    def text():
        return ["".join(row) for row in simulation.answer(ReadGrid("maze"))["cells"]]

    legend = {"#": {"color": "red", "solid": True}, ".": "floor"}
    assert not give(world, "make_grid", name="maze", cells=["....", ".."], legend=legend, at=[1, 2])
    assert not give(world, "mark_step", parts=["grid:maze"], note={"moves": 0})
    assert not give(world, "set_cells", name="maze", cells=[[0, 0, "#"]])
    assert not give(world, "fill_grid", name="maze", value="o", at=[3, 0])
    assert not give(world, "paste_grid", name="maze", cells="ab", at=[0, 1])
    assert not give(world, "change_grid", name="maze", layer=3, cell_size=[4, 5])
    assert text() == ["#..o", "ab o"]
    assert simulation.answer(ReadGrid("maze", (3, 1), (9, 9))) == {
        "width": 4,
        "height": 2,
        "layer": 3,
        "visible": True,
        "cell_size": [4, 5],
        "at": [1, 2],
        "cells": [["o"]],
    }
    (event,) = give(world, "undo", note={"moves": 1})
    assert (event.name, event.data["note"], text()) == ("tw:undone", {"moves": 0}, ["....", "..  "])
    assert give(world, "undo") == "there is nothing to undo"
    assert simulation.answer(ReadSteps()) == {"undo": 0, "redo": 1}
    assert give(world, "redo")[0].data["note"] == {"moves": 1}

    before = world.snapshot()
    for order, fields, cause in [
        ("set_cells", {"cells": [[0, 0, "x"], [9, 0, "x"]]}, "outside"),
        ("set_cells", {"cells": [[0, 0, "x"], [1, 0, 5]]}, "cannot hold"),
        ("change_grid", {"layer": 1, "legend": {"#": {"soild": True}}}, "Did you mean 'solid'"),
        ("change_grid", {"legend": {"#": {"friction": "high"}}}, "tile is wrong"),
        ("make_grid", {"size": [10**6, 10**6]}, "cells a side"),
        ("make_grid", {"cells": [[1], [1, 2]]}, "equal length"),
        ("make_grid", {"cells": []}, "equal length"),
        ("grid_from_map", {"map": "none", "layer": "a"}, "no map"),
        ("fill_grid", {"name": "mace", "value": "x"}, "Did you mean 'maze'"),
        ("mark_step", {"parts": ["Tabel"]}, "Did you mean 'Table'"),
    ]:
        assert cause in give(world, order, **{"name": "maze"} | fields)
        after = world.snapshot()
        assert (after.records["states"], after.stores) == (before.records["states"], before.stores)
    assert not give(world, "remove_grid", name="maze")
    assert simulation.answer(ReadGrid("maze")) is None
