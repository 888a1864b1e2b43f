"""What a guess must not do, and what a desync leaves behind."""

import json
import shutil

import pytest
from netplay.rolling import Bench, follow
from travel.kit import MILL

import tickwork as tw
from tickwork.hosts.net.rollback import wire
from tickwork.hosts.net.rollback.desync import Desynced
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.hosts.recordings.chronicle import Chronicle
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.recordings.state_folder import StateFolder
from tickwork.hosts.saves.compare import first_difference
from tickwork.hosts.saves.save import Save
from tickwork.hosts.supervision.plan import Plan, Settings
from tickwork.hosts.switchboard.peers import SocketPeer
from tickwork.hosts.ticking.embedded import embedded
from tickwork.hosts.ticking.recovery import open_world
from tickwork.launch.profile import load_profile
from tickwork.messages.errors import GameFault
from tickwork.messages.orders import Emit
from tickwork.ops.cli import main

SHOP = """
import tickwork as tw

game = tw.Game("shop", players=2)
game.button("buy", keys="b")
game.button("shut", keys="s")

class Till(tw.State):
    is_shut: bool = False
    takings: int = 0

class Progress(tw.Profile):
    sales: int = 0
    best: int = 0

class Sold(tw.Event):
    takings: int

@game.system
def sell(world: tw.World, till: Till, progress: Progress):
    till.is_shut ^= world.input[1].pressed("shut")
    if world.input[0].pressed("buy") and not till.is_shut:
        till.takings += 1
        progress.sales += 1
        progress.best = max(progress.best, till.takings)
        print("sold", till.takings)
        world.emit(Sold(till.takings))
        tw.saves.save(world, f"sale{world.tick}")

@game.follower
def ledger(event: Sold):
    with open("ledger.txt", "a") as file:
        file.write(f"{event.takings};")
"""

ICE_PY = """
import tickwork as tw

game = tw.Game("ice")

class Ice(tw.State):
    plank: bool = False
    step: bool = False

@game.system
def cross(world: tw.World, ice: Ice):
    ice.plank |= bool(world.events("plank"))
    ice.step |= bool(world.events("step"))

@game.draw
def draw(screen: tw.Screen, ice: Ice):
    assert ice.plank or not ice.step, "fell in"
    screen.text("across" if ice.step else "ashore", (0, 0))
"""

ICE_LUA = """
local ice = {}
function ice.on_event(name) state[name] = true end
function ice.render()
  assert(state.plank or not state.step, "fell in")
  ui:text(state.step and "across" or "ashore", 0, 0)
end
return ice
"""


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.py").write_text(SHOP)
    return tw.load(tmp_path / "shop.py")


def trade(bench):
    """Player 0 predicts two sales, of which only the first, on tick 10, was made."""
    buyer, keeper = bench.sides
    assert buyer.tap("buy") == 10
    bench.run(2)
    keeper.tap("shut")
    bench.run(2)
    buyer.tap("buy")
    bench.run(2)
    assert buyer.world[bench.game.type_named("Till")].takings == 2


def test_prints_saves_profiles_and_followers_wait_for_confirmation(shop, tmp_path, capsys):
    profile = tmp_path / "data/tickwork/games/shop/profile.json"
    profile.parent.mkdir(parents=True)
    profile.write_text('{"best": 50}')
    saves, ledger = profile.with_name("saves"), tmp_path / "ledger.txt"
    settings = Settings(paced=False, outside=True, progress_of="default")
    with embedded(settings, load_profile("server"), shop) as run:
        bench, outside = Bench(shop, sessions=[run.session]), run.session.outside
        trade(bench)
        assert (capsys.readouterr().out, saves.exists()) == ("", False)
        assert outside.progress.kept().held == '{"best": 50, "sales": 0}'
        assert not outside._bridging.owed().count
        bench.run(30)
        bench.finish()
    # The server's, and then each client's.
    assert capsys.readouterr().out == "[tick 10] sold 1\n" * 3
    assert ledger.read_text() == "1;"
    (save,) = (saves / "online").iterdir()
    assert (save.stem, Save.decode(save.read_bytes(), save).head.tick) == ("sale10", 10)
    assert json.loads(profile.read_text()) == {"best": 50, "sales": 1}


@pytest.mark.parametrize("ending", ["settled", "abandoned"])
def test_a_clients_recording_has_only_what_was_so_and_replays(shop, tmp_path, capsys, ending):
    session, path = open_session(shop, shop.world()), tmp_path / "client.twrec"
    session.chronicle.record(path, full=False)
    bench = Bench(shop, sessions=[session])
    trade(bench)
    assert len(Recording(path, until_damage=True).stretches[-1].ticks) == 4
    bench.run(17)
    last = 23 if ending == "settled" else 20
    wanted = bench.session.simulation.save_of(last).head.hash
    if ending == "settled":
        bench.finish()
    session.chronicle.close()
    capsys.readouterr()
    assert main(["replay", str(path), "--json"]) == 0
    result = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert (result["hash"], result["verified"]) == (wanted, last)


@pytest.fixture
def mill(tmp_path):
    """Its Python fails on a "spanner" and its Lua on "grit", unless it was propped up first."""
    folder = shutil.copytree(MILL, tmp_path / "mill", ignore=lambda *_: ["__pycache__"])
    rules, scene = folder / "rules.py", folder / "scenes/main.lua"
    text = rules.read_text()
    rules.write_text(text.replace('events("spanner")', 'events("spanner") and not store.propped'))
    scene.write_text(
        scene.read_text().replace(
            'if name == "grit" then error("grit in the gears") end',
            'if name == "grit" then print("props", game.props); game.count = game.count + 100\n'
            'assert(game.props > 0, "grit in the gears") end',
        )
    )
    return tw.load(folder)


def survive(bench, trouble):
    side = bench.sides[0]
    bench.orders[8] = [Emit("prop", by="host")]
    side.give(Emit(trouble))
    bench.run(5)
    assert side.follower.tick == (9 if trouble == "spanner" else 10)
    bench.run(20)
    assert side.follower.tick == 34 and not side.follower.desyncs
    bench.finish()


@pytest.mark.parametrize("trouble", ["spanner", "grit"])
def test_a_fault_on_a_guess_that_proves_wrong_is_none(mill, trouble, capsys):
    survive(Bench(mill, players=1), trouble)
    assert capsys.readouterr().err == "[tick 11] props\t1\n" * 2 * (trouble == "grit")


def test_lua_in_a_process_rolls_back_survives_a_wrong_guess_and_prints_once(mill, capfd):
    profile = load_profile("server")
    profile.services["script"].placement = "process"
    with embedded(Settings(paced=False), profile, mill) as run:
        bench = Bench(mill, players=1, sessions=[run.session])
        survive(bench, "grit")
        assert isinstance(run.session.hub.seats["script"].peer, SocketPeer)
    assert capfd.readouterr().err.count("[tick 11] props\t1\n") == 2


def test_a_fault_counts_once_its_tick_is_confirmed(shop, tmp_path):
    """Only the client's copy fails, as the server would end the match itself."""
    bench = Bench(shop, sessions=[session_of_edited(tmp_path, "assert world.tick != 14")])
    bench.run(13)
    assert bench.sides[0].follower.tick == 13
    with pytest.raises(GameFault, match="tick 14"):
        bench.run(1)


def session_of_edited(folder, line):
    (folder / "odd.py").write_text(
        SHOP.replace("    till.is_shut ^", f"    {line}\n    till.is_shut ^")
    )
    odd = tw.load(folder / "odd.py")
    return open_session(odd, odd.world())


def corrupt(bench, side):
    side.world[bench.game.type_named("Till")].takings += 7
    bench.run(20)


def test_a_desync_between_kinds_of_machine_names_both(shop, monkeypatch):
    monkeypatch.setattr("tickwork.hosts.saves.save.this_machine", lambda: "an\x1babacus")
    bench = Bench(shop)
    bench.run(2)
    corrupt(bench, bench.sides[1])
    (told,) = bench.sides[1].told
    assert "The other machine is an abacus, and this is " in told and "`**`" in told


def test_a_desync_is_reported_at_both_ends_and_mended_a_few_times(shop):
    bench = Bench(shop)
    side = bench.sides[1]
    bench.run(2)
    corrupt(bench, side)
    (desync,) = side.follower.desyncs
    found = "Till.takings: 7 against 0"
    assert side.told == [
        f"Out of step with the server on tick 12: {found}. The report is in {desync.folder}"
    ]
    assert bench.log == [
        "Desync: player 1 (P1) is out of step from tick 12",
        f"Desync: player 1 (P1) reports: tick 12: {found}",
    ]
    assert found in (desync.folder / "report.txt").read_text()
    paths = [desync.folder / f"{name}.twsave" for name in ("client", "server")]
    assert str(first_difference(*(Save.decode(p.read_bytes(), p) for p in paths))) == found
    assert side.world.hash() == bench.sides[0].world.hash()

    for _ in range(wire.RECOVERIES_MAX - 1):
        corrupt(bench, side)
    with pytest.raises(Desynced, match="That makes 4 times"):
        corrupt(bench, side)


def test_the_first_bad_tick_is_found_between_two_that_are_compared(shop, tmp_path):
    bench = Bench(shop, sessions=[session_of_edited(tmp_path, "till.takings += world.tick == 14")])
    bench.run(30)
    assert list(map(str, bench.sides[0].follower.desyncs)) == ["tick 14: Till.takings: 1 against 0"]
    bench.finish()


def test_a_desync_too_old_for_the_server_is_reported_and_mended_all_the_same(shop):
    bench = Bench(shop)
    side = bench.sides[0]
    side.deaf = True
    corrupt(bench, side)
    bench.run(300)
    side.deaf = False
    bench.run(20)
    (desync,) = side.follower.desyncs
    assert sorted(path.name for path in desync.folder.iterdir()) == ["client.twsave", "report.txt"]
    bench.finish()


def test_no_rollback_writes_a_checkpoint_and_a_new_kernel_finds_only_final_ticks(shop, tmp_path):
    session, state = open_session(shop, shop.world()), StateFolder(tmp_path / "state", False)
    session.chronicle = Chronicle(session.simulation, [], b"run", state)
    bench = Bench(shop, sessions=[session])
    first = state.latest().path
    trade(bench)
    bench.run(17)
    assert bench.sides[0].follower.rollbacks and state.latest().path == first

    def recovered():
        opening = open_world(Plan(Settings(), load_profile("server"), "", b"run"), None, state)
        for orders in opening.ticks:
            opening.world.step(orders)
        return opening.world.tick, opening.world.hash()

    wanted = 20, bench.session.simulation.save_of(20).head.hash
    assert recovered() == wanted
    session.chronicle.checkpoint()
    assert recovered() == wanted and session.simulation.world.tick == 32
    bench.run(10)
    bench.finish()
    assert recovered() == (bench.world.tick, bench.world.hash())
    state.close()


@pytest.fixture
def thin_ice(tmp_path):
    """Its drawing fails after a step with no plank, in Python or in Lua."""

    def make(language):
        if language == "python":
            (tmp_path / "ice.py").write_text(ICE_PY)
            return tw.load(tmp_path / "ice.py")
        (tmp_path / "scenes").mkdir()
        (tmp_path / "game.toml").write_text('name = "ice"\nscene = "ice"\n')
        (tmp_path / "scenes/ice.lua").write_text(ICE_LUA)
        return tw.load(tmp_path)

    return make


@pytest.mark.parametrize("language", ["python", "lua"])
@pytest.mark.parametrize("has_plank", [True, False])
def test_a_drawing_that_fails_counts_only_on_a_confirmed_world(thin_ice, language, has_plank):
    bench = Bench(thin_ice(language), players=1)
    side = bench.sides[0]
    watcher = follow(side.session)
    bench.orders[8] = [Emit("plank", by="host")] * has_plank
    side.give(Emit("step"))
    bench.run(6)
    held = side.follower.tick
    assert held in (10, 11)
    if has_plank:
        bench.run(20)
        assert side.follower.tick == 35
        drawing = [frame.drawing for frame in watcher.frames if frame.drawing][-1]
        assert [shape.text for shape in drawing] == ["across"]
        bench.finish()
    else:
        bench.run(3)
        with pytest.raises(GameFault, match="fell in"):
            bench.run(3)
