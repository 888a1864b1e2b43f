"""Asking for levels, and what comes and goes with them."""

from pathlib import Path

import pytest
from level_changes.vault import ROAMING, level_text, write_vault
from manual.pages import snippets

import tickwork as tw

levels = tw.levels


def kind(world, name):
    return world.blueprint.type_named(name)


def coins(world):
    return world.count(kind(world, "Coin"))


def log(world):
    return world[kind(world, "Log")].lines


def heard(entry):
    return [(e.name.removeprefix("tw:level_"), *e.data.values()) for e in entry.events]


def test_a_world_begins_in_its_first_level_with_references_bound(folder):
    world = tw.load(folder).world()
    assert (levels.current(world), levels.pending(world)) == ("hall", None)
    assert levels.entity(world, "door")[kind(world, "Door")].key == levels.entity(world, "coin-0")
    assert levels.entity(world, "coin-9") is None
    assert log(world) == ["enter hall 0 2"]
    assert levels.names(world) == ["attic", "cave", "cursed", "hall", "torn"]


def test_what_came_with_a_level_or_during_it_goes_unless_kept(folder):
    world = tw.load(folder).world()
    hero, door = world.first(kind(world, "Hero")), levels.entity(world, "door")
    stray, pet, collar = (world.spawn(tw.Pos()) for _ in range(3))
    levels.keep(pet)
    tw.family.attach(collar, pet)
    tw.audio.set_bus_volume(world, "music", 0.5)
    for name in ("attic", "hall"):
        assert heard(world.step([levels.Load(name)]))[-1] == ("entered", name)
        assert [e.alive for e in (hero, pet, collar, door, stray)] == [True] * 3 + [False] * 2
        assert (world.count(tw.Circle), world.count(tw.SoundBus)) == (3, 1)
    assert log(world)[1:3] == ["exit hall 2", "enter attic 0 3"]
    world.step([levels.Unload()])
    assert (levels.current(world), coins(world), world.count(tw.Pos)) == (None, 0, 3)


def test_a_delay_fixes_the_tick_and_asking_again_does_not_move_it(folder):
    world = tw.load(folder).world()
    assert levels.load(world, "attic", delay=0.05)
    for _ in range(3):
        world.step()
        assert not levels.load(world, "attic", delay=0.05)
        assert (levels.current(world), levels.pending(world)) == ("hall", "attic")
    assert heard(world.step()) == [("entered", "attic")]


def test_reloading_gives_the_level_afresh_with_its_arguments(folder):
    world = tw.load(folder).world(seed=3)
    world.step([levels.Load("cave", args={"depth": 10})])
    count, first = coins(world), levels.entity(world, "coin-0")
    first.destroy()
    assert levels.entity(world, "coin-0") is None
    world.step([levels.Reload()])
    assert log(world)[-1] == f"enter cave 10 {count}" and count >= 12
    assert levels.arguments(world) == {"depth": 10}
    assert levels.entity(world, "coin-0").alive and len(levels.document(world).entities) == count


@pytest.mark.parametrize(
    ("order", "reason", "said"),
    [
        (levels.Load("atic"), "missing", "no such level. Did you mean 'attic'?"),
        (levels.Load("torn"), "invalid", "torn.world.json"),
        (levels.Load("cursed"), "refused", "it is cursed"),
        (levels.Load("attic", args={"depth": "deep"}), "refused", "its argument 'depth'"),
    ],
)
def test_a_failure_leaves_the_active_level_and_is_told(folder, capsys, order, reason, said):
    play = tw.Playtest(folder)
    before = play.world.snapshot()
    play.give(order)
    after = play.world.snapshot()
    assert heard(after.entry)[-1] == ("failed", order.name, reason)
    assert (after.stores, log(play.world)) == (before.stores, ["enter hall 0 2"])
    assert (
        after.generations is before.generations or (after.generations == before.generations).all()
    )
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"The level {order.name!r} was not entered: ") and said in line


def test_a_level_may_have_the_room_that_the_last_one_leaves(folder):
    (folder / "levels/big.world.json").write_text(level_text(8))
    (folder / "levels/vast.world.json").write_text(level_text(13))
    world = tw.load(folder).world(entities_max=13)
    assert heard(world.step([levels.Load("vast")]))[-1] == ("failed", "vast", "full")
    assert heard(world.step([levels.Load("big")])) == [("entered", "big")]


def test_a_cancellation_and_a_newer_request_are_told(folder):
    world = tw.load(folder).world()
    world.step([levels.Load("attic", 1)])
    assert heard(world.step([levels.Load("cave", 1)])) == [("cancelled", "attic", "superseded")]
    assert heard(world.step([levels.Cancel()])) == [("cancelled", "cave", "cancelled")]
    for _ in range(70):
        world.step()
    assert log(world) == ["enter hall 0 2"]


@pytest.mark.parametrize(
    "order", [levels.Load(""), levels.Load("a\n"), levels.Load("hall", -1), levels.Unload(1e9)]
)
def test_a_bad_request_is_refused(folder, order):
    world, twin = (tw.load(folder).world() for _ in range(2))
    assert world.step([order]).outcomes[0].refused
    twin.step()
    assert world.hash() == twin.hash()


def test_a_bad_first_level_stops_the_start(folder):
    (folder / "levels/hall.world.json").write_text("{")
    with pytest.raises(tw.ContentError, match=r"hall\.world\.json"):
        tw.load(folder).world()


def test_a_game_with_no_levels_says_so_and_gains_nothing():
    game = tw.load("pong")
    with pytest.raises(tw.WorldError, match="has no levels"):
        levels.load(game.world(), "one")
    with pytest.raises(tw.ContentError, match="pong has no levels"):
        tw.Playtest(game, level="one")
    assert levels.names(game.world()) == [] and levels.Load.NAME not in game.handlers


def test_a_save_or_a_rollback_on_any_tick_goes_on_exactly(tmp_path):
    game = tw.load(write_vault(tmp_path / "vault", ROAMING))
    world, hashes, pending = game.world(seed=5), [], 0
    ring = tw.SnapshotRing(world, 8)
    for tick in range(60):
        ring.take()
        game.save(world, tmp_path / "a.save")
        pending += bool(levels.pending(world))
        world.step()
        hashes.append(world.hash())
        loaded = game.load(tmp_path / "a.save")
        loaded.step()
        assert loaded.hash() == hashes[-1]
        ring.rollback(back := max(tick - tick % 5, 0))
        for _ in range(back, tick + 1):
            world.step()
        assert world.hash() == hashes[-1]
    assert pending > 10 and len(log(world)) > 4


def test_a_file_from_outside_plays_as_it_does_inside(folder, tmp_path):
    game, outside = tw.load(folder), tmp_path / "attic.world.json"
    outside.write_text(level_text(3).replace("\n", "\r\n"))
    given, named = tw.Playtest(game, level=outside), tw.Playtest(game, level="attic")
    assert given.world.hash() == named.world.hash()
    assert tw.Playtest(game, level="hall").world.hash() == game.world().hash()
    outside.write_text(level_text(7))
    assert coins(tw.Playtest(game, level=outside).world) == 7
    assert coins(tw.Playtest(game, level="attic").world) == 3
    assert levels.current(game.world()) == "hall"


def test_the_first_program_of_the_manual(tmp_path):
    (tmp_path / "levels").mkdir()
    (tmp_path / "main.py").write_text(snippets("levels", "python")[0])
    (tmp_path / "levels/hall.world.json").write_text(snippets("levels", "json")[0])
    play = tw.Playtest(tmp_path)
    play.hold("move")
    play.until(lambda: levels.current(play.world) == "cave", seconds=5)
    assert play.world.count(tw.Circle) == 30


def test_a_stored_save_with_a_level_on_its_way_still_opens(folder):
    world = tw.load(folder).load(Path(__file__).parents[1] / "fixtures/v2/levels.save")
    assert (levels.current(world), levels.pending(world)) == ("cave", "attic")
    hero, (kept,) = world.first(kind(world, "Hero")), world.each(tw.Entity, tw.Box)
    assert levels.entity(world, "coin-1")[kind(world, "Coin")].worth == 1
    for _ in range(30):
        world.step()
    assert (levels.current(world), coins(world), hero.alive, kept[0].alive) == (
        "attic",
        3,
        True,
        True,
    )
