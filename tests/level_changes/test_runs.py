"""Levels in real runs."""

import signal
import threading

from level_changes.vault import MAIN, ROAMING, level_text, write_vault

import tickwork as tw
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.embedded import embedded
from tickwork.launch.profile import load_profile

SERVER = ("--profile", "server", "--json")
RESTARTABLE = 'extends = "server"\n[kernel]\nplacement = "process"\n'
TELLING = MAIN.replace("    while dust.xs:", "    print(log.lines[-1])\n    while dust.xs:")


def hash_after(game, ticks, **options):
    play = tw.Playtest(game, **options)
    play.step(ticks)
    return play.world.hash()


def test_a_run_a_replay_and_a_save_agree_without_the_file(lab):
    game = write_vault(lab.folder / "vault", ROAMING)
    file = lab.write("my cellar.world.json", level_text(5))
    expected = [hash_after(game, ticks, level=file) for ticks in (3, 100)]
    flags = ("--level", file.name, "--unpaced", *SERVER)
    run = lab.call("run", game, *flags, "--ticks", 100, "--record", "a.twrec")
    assert run.result["hash"] == expected[1]
    assert "The level 'cursed' was not entered: it is cursed" in run.log
    assert lab.call("run", game, *flags, "--ticks", 3, "--save", "a.save").status == 0
    assert file.read_text() == level_text(5)
    assert lab.call("synctest", game, "--level", file, "--ticks", 30).status == 0
    file.unlink()
    assert lab.call("replay", "a.twrec", "--json").result["hash"] == expected[1]
    world = tw.load(game).load(lab.folder / "a.save")
    assert (world.hash(), tw.levels.current(world)) == (expected[0], "my cellar")


def test_a_bad_file_stops_the_run_before_it_starts(lab):
    game, torn = write_vault(lab.folder / "vault"), lab.write("a.world.json", "{")
    cases = [(game, torn, str(torn)), (game, "atic", "'attic'"), ("pong", torn, "has no levels")]
    runs = [
        lab.start("run", played, "--level", level, "--record", "a.twrec", *SERVER)
        for played, level, _ in cases
    ]
    for run, (_, _, said) in zip(runs, cases, strict=True):
        assert run.wait().status == 2 and said in run.log and "Traceback" not in run.log
    assert torn.read_text() == "{" and not (lab.folder / "a.twrec").exists()


def test_a_new_kernel_a_state_folder_and_the_r_key_keep_the_file(lab):
    game, file = write_vault(lab.folder / "vault"), lab.write("c.world.json", level_text(5))
    expected = hash_after(game, 0, level=file)
    profile = lab.write("own.toml", RESTARTABLE)
    run = lab.run(game, profile, "--level", file, "--state", "kept")
    before = run.act("pause")
    file.unlink()
    run.signal("kernel", signal.SIGKILL)
    run.until_restarted("kernel")
    assert run.act("pause").hash == before.hash
    assert run.act("restart").hash == expected
    run.act("stop")
    run.wait()
    assert lab.run(game, profile, "--state", "kept").act("restart").hash == expected


def test_edits_and_the_level_command_enter_levels_and_are_recorded(lab):
    game = write_vault(lab.folder / "vault", TELLING)
    run = lab.run(game, "server", "--watch", "--record", "a.twrec")
    hall, outside = game / "levels/hall.world.json", lab.write("c.world.json", level_text(7))
    hall.write_text(level_text(4))
    run.until(lambda: "enter hall 0 4" in run.output)
    hall.write_text("{")
    run.until_logged("The level 'hall' was not entered")
    assert lab.call("level", hall).status == 2
    assert lab.call("level", outside.name).status == 0
    run.until(lambda: "enter c 0 7" in run.output)
    outside.write_text("[]")
    run.until_logged(str(outside))
    hall.write_text(level_text(1))  # so that the game is reloaded, which must keep the outsider
    run.until(lambda: run.log.count("Reloaded") == 3)
    outside.write_text(level_text(9))
    run.until(lambda: "enter c 0 9" in run.output)
    run.act("stop")
    assert lab.call("replay", "a.twrec", "--json").result["hash"] == run.result["hash"]


def test_play_goes_on_while_a_thread_prepares_and_holds_when_that_is_late():
    game, gate, threads = tw.Game("slow", guard=False), threading.Event(), []
    game.level("far")(lambda request: tw.worlds.Document([tw.worlds.Record("a", {"Pos": {}})]))

    @game.prepare_level
    def dawdle(level):
        threads.append(threading.current_thread())
        assert gate.wait(30)

    with embedded(Settings(outside=True), load_profile("server"), game) as run:
        session, world = run.session, run.session.simulation.world
        session.advance([world.call_of(tw.levels.Load("far", delay=0.1))])
        for _ in range(5):
            session.advance([])
        assert tw.levels.pending(world) == "far"
        session.lockstep.should_stop = lambda: bool(gate.set())  # asked only while it holds
        session.advance([])
        assert threads != [threading.current_thread()] and len(threads) == 1
        bare = game.world()
        for orders in [[tw.levels.Load("far", delay=0.1)]] + [[]] * 6:
            bare.step(orders)
        assert (tw.levels.current(world), world.hash()) == ("far", bare.hash())
