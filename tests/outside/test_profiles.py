"""A user's profile, through every jump and kill of a real run."""

import json
import resource
import signal

import pytest

from tickwork.hosts.supervision import plan
from tickwork.messages import protocol
from tickwork.messages.orders import Call
from tickwork.ops.live import request

GAME = """
import enum
import tickwork as tw

game = tw.Game("a/../cade")

class Medal(enum.Enum):
    NONE = enum.auto()
    GOLD = enum.auto()

class Progress(tw.Profile):
    starts: int = 0
    ticks: int = 0
    best: float = float("inf")
    medals: dict[int, Medal] = {}

class Run(tw.State):
    nth: int = 0

class Win(tw.Order):
    level: int

@game.start
def start(progress: Progress, run: Run):
    progress.starts += 1
    run.nth = progress.starts

@game.system
def count(progress: Progress):
    progress.ticks += 1

@game.order
def win(order: Win, progress: Progress):
    progress.medals[order.level] = Medal.GOLD

@game.autopilot
def pilot():
    return {}
"""


@pytest.fixture
def file(lab):
    lab.write("cade.py", GAME)
    path = lab.folder / "data/tickwork/games/a%2f%%2e%%2e%%2f%cade/profile.json"
    path.parent.mkdir(parents=True)
    return path


def read(file):
    return json.loads(file.read_text()) if file.exists() else {}


def play(lab, *flags, ticks=5):
    words = ("run", "cade.py", "--profile", "server", "--unpaced", "--json", "--ticks", ticks)
    run = lab.call(*words, *flags)
    assert run.status == 0
    return run


def give(run, *orders, for_tick=0):
    guest = run.guest("hand", "source")
    guest.send(protocol.Submit(list(orders), ticket=1, for_tick=for_tick))
    guest.expect(protocol.Outcomes)
    guest.close()


def test_no_jump_or_kill_reverts_loses_or_doubles_it_and_a_replay_has_its_own(lab, file):
    file.write_text('{"starts": 6, "ticks": 1000}')
    run = lab.run("cade.py", "apart.toml", "--record", "a.twrec", "--watch")

    def kill_kernel():
        restarts = run.rows()["kernel"].restarts
        run.signal("kernel", signal.SIGKILL)
        run.until_restarted("kernel", restarts + 1)

    kill_kernel()
    played = run.act("pause").tick
    run.act("save")
    tick = run.act("step", 10).tick
    give(run, Call("Win", {"level": 3}), for_tick=tick - 5)
    run.act("load")
    run.act("step", 10)
    run.act("rewind", 4)
    kill_kernel()
    run.act("step", 10)
    lab.write("cade.py", GAME.replace('best: float = float("inf")', "best: str = ''"))
    run.until_logged("Reloaded")
    run.act("step", 10)
    run.act("restart")
    played += 40 + run.act("pause").tick
    run.act("stop")
    assert run.wait().status == 0
    assert read(file) == {"starts": 8, "ticks": 1000 + played, "medals": {"3": "GOLD"}}

    file.write_text("{}")
    assert lab.call("replay", "a.twrec", "--json").result["hash"] == run.result["hash"]
    assert read(file) == {}


def test_whose_profile_each_kind_of_run_has(lab, file):
    bare = play(lab, "--save", "bare.twsave").result["hash"]
    file.write_text('{"starts": 6}')
    personal = ("--profile", "apart.toml")
    for flags in ((), (*personal, "--autopilot"), (*personal, "--no-user")):
        assert play(lab, *flags).result["hash"] == bare
    assert lab.call("synctest", "cade.py", "--ticks", 5).status == 0
    assert file.read_text() == '{"starts": 6}'
    play(lab, "--user", "../Ann")
    assert read(file.parent / "users/%2e%%2e%%2f%ann/profile.json") == {"starts": 1, "ticks": 5}
    play(lab, *personal, "--load", "bare.twsave", ticks=2)
    assert read(file) == {"starts": 6, "ticks": 2}


@pytest.mark.parametrize(
    ("text", "told", "after"),
    [
        ('{"starts": 4, "tic', "not valid JSON", {"starts": 1}),
        ('\ufeff{"starts": "x", "old": [1]}', "Progress.starts", {"starts": 1, "old": [1]}),
    ],
)
def test_a_file_that_does_not_fit_is_told_and_kept(lab, file, text, told, after):
    file.write_text(text)
    log = play(lab, "--user", "default").log
    (copy,) = file.parent.glob("profile.kept-*.json")
    assert told in log
    assert copy.name in log
    assert copy.read_text() == text
    assert read(file).items() >= (after | {"ticks": 5}).items()


def test_two_runs_at_once_keep_each_others_medals(lab, file):
    runs = [lab.run("cade.py", "server", "--user", "default") for _ in range(2)]
    for level, run in enumerate(runs):
        give(run, Call("Win", {"level": level}))
    runs[0].until(lambda: len(read(file).get("medals", ())) == 2)
    for run in runs:
        request(run.folder, plan.Act("stop"))
    assert [run.wait().status for run in runs] == [0, 0]
    assert read(file)["medals"] == {"0": "GOLD", "1": "GOLD"}


def test_a_full_disk_is_told_and_the_game_goes_on(lab, file):
    file.write_text(json.dumps({"ballast": "x" * 100_000}))
    run = lab.run("cade.py", "server", "--user", "default")
    pid, unlimited = run.process.pid, resource.RLIM_INFINITY
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (50_000, unlimited))
    run.until_logged("cannot write it")
    run.act("step", 3)
    assert len(read(file)["ballast"]) == 100_000
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    tick = run.act("stop").tick
    assert (run.wait().status, read(file)["ticks"]) == (0, tick)


def test_a_state_folder_resumes_with_the_profile_as_it_is_now(lab, file):
    flags = ("--user", "default", "--state", "kept")
    play(lab, *flags)
    file.write_text('{"starts": 1, "ticks": 100}')
    play(lab, *flags)
    assert read(file) == {"starts": 1, "ticks": 105}


def test_a_first_scene_is_set_up_from_it(lab, file):
    scene = """
title = tw.Scene("title")

@title.enter
def set_up(progress: Progress):
    progress.best /= 2
"""
    lab.write("cade.py", GAME.replace('cade")', 'cade", scene="title")') + scene)
    file.write_text('{"best": 9}')
    play(lab, "--user", "default")
    assert read(file)["best"] == 4.5
