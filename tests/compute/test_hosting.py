"""The compute service in real runs: wherever it is and whatever befalls it, one hash."""

import re
import signal
from pathlib import Path

import pytest
from hosts.outfit import profile
from live import cpu_s, lab, until

from tickwork.hosts.authoring.loading import load
from tickwork.hosts.recordings.reader import Recording
from tickwork.messages import protocol
from tickwork.messages.orders import Computed

__all__ = ["lab"]

MILL = Path(__file__).with_name("mill.py")
END = 200
BRIEF = {"TURNS": 5}
# One block keeps to one core, so its CPU time is no more than the time that passed.
ENDLESS = {"BLOCKS": 1, "TURNS": 2**31 - 1}
# A clock so slow that a test can pause the run before its first tick.
SLOW = "[clock]\nrate = 5\n"
APART = 'services.compute.placement = "process"'
HASHES = {}


def mill(lab, name="mill.py", **constants):
    changes = "".join(f"{key} = {value}\n" for key, value in constants.items())
    return lab.write(name, MILL.read_text().replace('SOURCE = """', f'{changes}SOURCE = """'))


def hash_of(path, ticks=END):
    """With no service, and so with nothing to disturb."""
    key = path.read_text(), ticks
    if key not in HASHES:
        world = load(path).world()
        for _ in range(ticks):
            world.step()
        HASHES[key] = world.hash()
    return HASHES[key]


def undisturbed():
    return hash_of(MILL)


def bare(lab, *lines):
    """A kernel and the compute service, each in a process."""
    others = [f"services.{name} = false" for name in ("render", "audio", "input")]
    return profile(lab, 'extends = "desktop"', *others, *lines, SLOW)


def is_at_work(pid):
    return any(") R " in path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/stat"))


def until_grinding(run):
    """Nothing else that the service does while the run is paused takes a tenth of a second."""
    pid = run.rows()["compute"].pid
    before = cpu_s(pid)
    run.until(lambda: cpu_s(pid) > before + 0.1 and is_at_work(pid), "the long dispatch to run")


def grinding(lab, *lines, game=MILL, flags=()):
    run = lab.run_paused(game, bare(lab, *lines), "--ticks", END, *flags, at=100)
    until_grinding(run)
    return run


def finish(run):
    run.step_to(END)
    assert run.result["tick"] == END
    return run.result["hash"]


def played(lab, game, chosen, *flags, ticks=END):
    return lab.call(
        "run", game, "--profile", chosen, "--ticks", ticks, "--unpaced", "--json", *flags
    )


@pytest.mark.parametrize(
    "lines",
    [['extends = "offscreen"'], ['extends = "server"'], []],
    ids=["offscreen", "server", "a profile without it"],
)
def test_every_placement_gives_one_hash(lab, lines):
    game = mill(lab, **BRIEF)
    run = played(lab, game, profile(lab, *lines))
    assert (run.result["hash"], "tickwork:" in run.log) == (hash_of(game), False)
    lab.assert_nothing_left()


def test_a_remote_service_gives_that_hash(lab):
    game = mill(lab, **BRIEF)
    lab.call("keys", "kernel", "worker")
    listen = 'address = "tcp://127.0.0.1:*"\nkey = "kernel.key_secret"\nallow = ["worker.key"]'
    remote = 'services.compute.placement = "remote"'
    chosen = profile(lab, 'extends = "server"', remote, "[listen]", listen)
    run = lab.start("run", game, "--profile", chosen, "--ticks", END, "--unpaced", "--json")
    address = run.until(lambda: re.search(r"listening on (\S+)", run.log))[1]
    keys = ("--key", "worker.key_secret", "--server-key", "kernel.key")
    assert lab.call("service", "compute", "--connect", address, *keys).status == 0
    assert run.result["hash"] == hash_of(game)


def test_a_kill_and_a_stop_in_the_middle_of_a_dispatch_change_nothing(lab):
    run = grinding(lab, "services.compute.silence_s = 1")
    run.signal("compute", signal.SIGKILL)
    assert run.until_restarted("compute").last_death == "was killed by SIGKILL"
    run.act("step")
    until_grinding(run)  # again, so the first had not finished
    pid = run.signal("compute", signal.SIGSTOP)
    assert finish(run) == undisturbed()
    assert f"compute (pid {pid}) hung: no heartbeat" in run.log
    lab.assert_nothing_left()


def test_a_kernel_that_is_killed_with_tickets_pending_carries_on(lab):
    run = grinding(lab)
    run.signal("kernel", signal.SIGKILL)
    run.until_restarted("kernel")
    assert run.rows()["compute"].restarts == 0
    assert finish(run) == undisturbed()


def test_swaps_change_nothing_and_a_replacement_that_computes_wrongly_is_refused(lab):
    lab.write("wrong.py", WRONG)
    run = grinding(lab)
    assert lab.call("swap", "compute", "inline", "--json").result["placement"] == "inline"
    run.step_to(110)
    assert "got a trial job wrong" in lab.call("swap", "compute", "wrong.py:Wrong").log
    assert lab.call("swap", "compute", "process", "--json").result["placement"] == "process"
    assert finish(run) == undisturbed()


WRONG = """
import tickwork as tw
from tickwork.messages.jobs import Done

class Wrong(tw.Service):
    kind = "lockstep"

    def handle(self, message):
        return [tw.protocol.Results(done=[Done(task.key) for task in message.tasks])]

class Idle(tw.Service):
    kind = "lockstep"
"""


def test_a_service_that_beats_and_does_no_work_is_given_up(lab):
    lab.write("wrong.py", WRONG)
    settings = 'services.compute = {handler = "wrong.py:Idle", answer_s = 0.3, restart_limit = 0}'
    run = played(lab, mill(lab, **BRIEF), bare(lab, settings))
    assert (run.status, "hung: no answer" in run.log) == (1, True)


LUA = """
local main = {}
local SOURCE = "__global__ void grow(int* values) { values[threadIdx.x] += threadIdx.x + 1; }"
function main.init()
  game.values, game.grow, game.sum = buffer.create(4, "int32"), kernel.compile(SOURCE), 0
end
function main.update()
  game.sum = game.sum + buffer.download(game.values)[4]
  if game.sum == 4 * 45 then print("nine have landed") end
  kernel.dispatch(game.grow, 1, 4, game.values)
end
return main
"""


def test_lua_reads_on_the_next_tick_what_the_service_made(lab):
    (lab.folder / "scenes").mkdir()
    lab.write("game.toml", 'name = "growing"\nscene = "main"\n')
    lab.write("scenes/main.lua", LUA)
    served = played(lab, ".", "server", ticks=20)
    assert "nine have landed" in served.output + served.log
    lab.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    apart = played(lab, ".", bare(lab), ticks=20)
    assert apart.result["hash"] == served.result["hash"]
    loads = [line for line in apart.log.splitlines() if line.endswith(" wasmtime")]
    assert [line.split()[0] for line in loads] == ["[compute]"]


def test_a_save_with_tickets_pending_goes_on_in_a_new_run(lab):
    game = mill(lab, **BRIEF)
    played(lab, game, "server", "--save", "pending.twsave", ticks=120)
    loaded = played(lab, game, bare(lab), "--load", "pending.twsave", ticks=END - 120)
    assert loaded.result["hash"] == hash_of(game)


def test_a_rollback_across_an_issue_and_a_landing_computes_nothing_again(lab):
    game = mill(lab, **BRIEF)
    run = lab.run_paused(game, bare(lab), "--ticks", END, at=150)
    pid = run.signal("compute", signal.SIGSTOP)
    for back in (30, 60):  # into the long one's wait, and to before it was issued
        assert run.act("rewind", back).tick == 150 - back
        run.step_to(150)
    assert run.rows()["compute"].pid == pid  # stopped, and not missed
    run.signal("compute", signal.SIGCONT)
    assert finish(run) == hash_of(game)


@pytest.mark.parametrize("blocks", [2**24, 1], ids=["many blocks", "one block"])
def test_a_long_dispatch_overlaps_ticks_and_stops_when_cancelled(lab, blocks):
    turns, cancels = (2**10, 110) if blocks > 1 else (2**31 - 1, 101)
    game = mill(lab, BLOCKS=blocks, TURNS=turns, DELAY=1000, CANCELS=cancels)
    run = grinding(lab, game=game)  # before the next tick is asked for
    run.step_to(cancels - 1)
    until_grinding(run)
    run.step_to(cancels + 10)
    until(lambda: not is_at_work(run.rows()["compute"].pid), "the long dispatch to stop")
    assert finish(run) == hash_of(game)
    assert "tickwork:" not in run.log


@pytest.mark.parametrize(("base", "how"), [("server", "interrupt"), ("desktop", "stop")])
def test_a_late_result_holds_the_world_and_the_run_can_still_be_ended(lab, base, how):
    patient = "services.compute.answer_s = 0.6"
    chosen = bare(lab, patient) if base == "desktop" else "server"
    game = mill(lab, BEGINS=2, DELAY=2, **ENDLESS)
    run = lab.run(game, chosen, "--unpaced")
    pid = run.rows()["compute"].pid
    guest = run.guest()
    run.until(lambda: guest.ask(protocol.ReadState("Mill")).value["grinding"])
    before = cpu_s(pid)
    goal = before + (0.8 if base == "desktop" else 0.2)
    run.until(lambda: guest.ask(protocol.ReadState("Mill")).value and cpu_s(pid) > goal)
    guest.close()
    run.act("stop") if how == "stop" else run.process.send_signal(signal.SIGINT)
    assert (run.result["tick"], run.result["hash"]) == (3, hash_of(game, 3))
    assert "compute" not in run.log
    lab.assert_nothing_left()


def test_the_time_for_which_the_world_is_held_is_excluded(lab):
    chosen = profile(lab, 'extends = "server"', APART, "[clock]\nrate = 1000")
    game = mill(lab, DELAY=1)  # so that the job is late however slowly the ticks go
    run = lab.call("run", game, "--profile", chosen, "--ticks", END, "--json")
    assert run.result["hash"] == hash_of(game)
    assert run.result["clock"]["excluded_ns"] > 10**8


@pytest.mark.parametrize("flags", [(), ("--debug",)], ids=["plain", "debug"])
def test_a_fault_ends_the_run_on_the_tick_when_it_is_due(lab, flags):
    run = played(lab, mill(lab, BEYOND=1, **BRIEF), bare(lab), *flags)
    assert (run.status, run.result["tick"]) == (1, 139)
    assert re.search(r"grind.*thread", run.result["error"], re.DOTALL)
    again = lab.call("replay", run.result["recording"], "--json")
    assert (again.status, again.result["tick"]) == (1, 139)
    assert "grind" in again.result["error"]
    assert "--profile" not in run.log


def test_a_cancelled_dispatch_never_faults(lab):
    game = mill(lab, BEYOND=1, CANCELS=139, **BRIEF)
    assert played(lab, game, bare(lab)).result["hash"] == hash_of(game)


def test_under_watch_a_fault_holds_the_world_until_the_game_is_mended(lab):
    run = lab.run_paused(mill(lab, BEYOND=1, **BRIEF), bare(lab), "--watch", at=130)
    guest = run.guest(drawing=True)
    guest.follow(lambda: True)
    guest.close()
    run.act("resume")
    run.until_logged("The world is held")
    assert run.act("pause").tick == 139
    game = mill(lab, **BRIEF)
    run.until_logged("Reloaded")
    run.act("restart")
    assert run.step_to(END).tick == END
    assert run.act("stop").hash == hash_of(game)


def test_only_a_full_recording_holds_results_and_it_needs_no_engine(lab):
    game = mill(lab, **BRIEF)
    for name, flags in (("plain", ()), ("full", ("--full",))):
        played(lab, game, bare(lab) if flags else "server", "--record", name, *flags)
        recording = Recording(lab.folder / name)
        orders = recording.tick(recording.stretches[0], 50).orders
        assert [type(order) for order in orders] == [Computed] * len(flags)
    lab.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    for name, flags in (("plain", ("--seek", 120)), ("full", ())):
        replay = lab.call("replay", name, "--json", *flags)
        assert (replay.result["hash"], replay.result["verified"]) == (hash_of(game), END)
        assert ("wasmtime" in replay.log) == (name == "plain")


def test_synctest_passes(lab):
    game = mill(lab, BEGINS=5, DELAY=6, **BRIEF)
    run = lab.call("synctest", game, "--ticks", 20, "--json")
    assert (run.result["hash"], run.log) == (hash_of(game, 20), "")


def test_a_game_with_no_kernels_has_no_service_and_may_gain_them(lab):
    lab.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    game = lab.write("mill.py", "import tickwork as tw\ngame = tw.Game('mill')\n")
    run = lab.run(game, bare(lab), "--watch")
    assert list(run.rows()) == ["kernel"]
    assert not re.search("wasmtime|pycparser", run.log)
    run.act("pause")
    mill(lab, **BRIEF)
    run.until_logged("Reloaded")
    run.act("restart")
    run.step_to(120)
    run.signal("kernel", signal.SIGKILL)
    run.until_restarted("kernel")
    run.step_to(END)
    assert run.act("stop").hash == hash_of(game)


def test_a_profile_or_a_game_may_have_a_compute_of_its_own(lab):
    game = mill(lab, **BRIEF)
    own = 'kind = "lockstep"\nhandler = "tickwork.ops.bench.idle:Idle"'
    chosen = profile(lab, 'extends = "server"', "[services.compute]", own)
    assert played(lab, game, chosen).result["hash"] == hash_of(game)
    follower = "\n@game.follower\ndef compute(event: Ground):\n    print('heard')\n"
    event = "\nclass Ground(tw.Event):\n    pass\n"
    emits = "\n@game.start\ndef tell(world: tw.World):\n    world.emit(Ground())\n"
    lab.write("mill.py", game.read_text() + event + emits + follower)
    run = played(lab, game, bare(lab))
    assert (run.result["hash"], "heard" in run.log) == (hash_of(game), True)
