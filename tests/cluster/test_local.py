import ctypes
import itertools
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
from cluster import jobs
from cluster.farm import is_gone
from live import until
from packs.kit import command, frame, pack, runner, write

import tickwork as tw
from tickwork.hosts.cluster import cargo as cargoes
from tickwork.hosts.cluster import worker
from tickwork.hosts.cluster.cluster import Died, open_cluster
from tickwork.hosts.cluster.flags import Where
from tickwork.messages.errors import ContentError


@pytest.fixture(scope="module")
def cluster():
    with open_cluster(Where(workers=2)) as opened:
        yield opened


@pytest.fixture(scope="module")
def cargo(cluster, tmp_path_factory):
    return cluster.ship(write(tmp_path_factory.mktemp("adder"), jobs.GAME))


def one(cluster, cargo, function, **options):
    ((_, result),) = cluster.results(jobs.call, cargo, [function], **options)
    return result


def test_jobs_are_drawn_lazily_and_each_comes_back_once(cluster, cargo):
    endless = itertools.count()
    taken = dict(itertools.islice(cluster.results(jobs.pid, cargo, endless), 60))
    assert len(taken) == 60 and next(endless) <= 60 + 2 * 16
    assert cluster.slots == 2 >= len(set(taken.values()))
    assert not [each for each in psutil.Process().net_connections() if each.status == "LISTEN"]


def test_a_fresh_child_has_done_nothing_else(cluster, cargo):
    warm = one(cluster, cargo, lambda entry: os.getpid())
    fresh = {pid for _, pid in cluster.results(jobs.pid, cargo, range(3), fresh=True)}
    assert len(fresh - {warm}) == 3 and all(map(is_gone, fresh))


def test_a_child_is_pinned_and_private(cluster, cargo, capsys):
    def look(entry):
        print(f"at {entry}")
        is_main = threading.current_thread() is threading.main_thread()
        mode = entry.parents[2].stat().st_mode & 0o777
        return sys.flags.hash_randomization, is_main, mode, os.environ["XDG_DATA_HOME"]

    *found, data = one(cluster, cargo, look)
    assert found == [0, True, 0o700] and data != os.environ["XDG_DATA_HOME"]
    assert capsys.readouterr() == ("", f"at {cargo.entry}\n")
    one(cluster, cargo, look, quiet=True)
    assert capsys.readouterr() == ("", "")


def test_the_game_is_as_it_was_shipped(cluster, cargo):
    expected = jobs.played(cargo.entry, 5)
    write(cargo.entry.parent, {"step.txt": "4"})
    assert cargo.name == "adder" and jobs.played(cargo.entry, 5) != expected
    assert [*cluster.results(jobs.played, cargo, [5])] == [(5, expected)]
    listed = one(cluster, cargo, lambda entry: sorted(os.listdir(entry.parent)))
    assert listed == ["main.py", "step.txt"]


def test_errors_and_results_name_the_users_files(cluster, cargo):
    with pytest.raises(ValueError, match="too far") as caught:
        list(cluster.results(jobs.played, cargo, [60]))
    told = f"{caught.value} {caught.value.__cause__}"
    assert (
        str(cargo.entry) in told and f'{jobs.__file__}", line' in told and cargo.digest not in told
    )
    deep = one(cluster, cargo, lambda entry: {"a": [entry, f"{entry}:3"]})
    assert deep == {"a": [cargo.entry, f"{cargo.entry}:3"]}


def test_what_cannot_be_pickled_is_still_reported(cluster, cargo):
    def fail(entry):
        raise ValueError(threading.Lock())

    with pytest.raises(RuntimeError, match="ValueError: <unlocked"):
        one(cluster, cargo, fail)
    with pytest.raises(ContentError, match="cannot be sent"):
        list(cluster.results(jobs.pid, cargo, [threading.Lock()]))


def test_a_crash_or_a_hang_costs_only_its_job(cluster, cargo, tmp_path):
    crash = one(cluster, cargo, lambda entry: ctypes.string_at(0))
    assert not crash.is_stall and "SIGSEGV" in crash.message and "string_at" in crash.message
    assert one(cluster, cargo, lambda _: sys.exit(3)) == Died(
        False, "its process exited with status 3"
    )

    def chatter(entry):
        while True:
            print("x" * 500)

    loud = one(cluster, cargo, chatter, seconds_max=0.5, quiet=True)
    assert loud.is_stall and "in chatter" in loud.message and "xxx" not in loud.message
    assert one(cluster, cargo, lambda entry: 7) == 7


def test_closing_the_results_ends_what_runs(cluster, cargo, tmp_path):
    results = cluster.results(jobs.linger, cargo, [note := tmp_path / "note", None])
    assert next(results) == (None, "done")
    pids = until(lambda: jobs.lingering(note))
    results.close()
    until(lambda: all(map(is_gone, pids)))


def test_mods_keep_their_places_and_recordings_replay_at_home(cluster, tmp_path, capsys):
    game = write(runner(tmp_path / "runner"), {"mods/z.wgf.json": frame("bundled")})
    extra = write(tmp_path / "extra", {"a.wgf.json": frame("extra")})
    cargo = cluster.ship(game, mods=[extra])

    def record(entry):
        content = tw.load(entry).content
        content.pin_assets()
        words = ["run", entry, "--profile", "server", "--unpaced", "--ticks", "5", "--json"]
        words += ["--record", file := Path(os.environ["TMPDIR"], "a.twrec")]
        told = subprocess.check_output([sys.executable, "-m", "tickwork.ops.cli", *words])
        places = {path: content.place(path) for path in content.hashes}
        return places, json.loads(told)["hash"], file.read_bytes()

    places, last_hash, recording = one(cluster, cargo, record)
    home = tw.load(game, mods=[extra])
    assert last_hash == jobs.played(home, 5)
    assert places == {path: home.content.place(path) for path in home.content.hashes}
    write(tmp_path, {"a.twrec": recording})
    assert command("replay", tmp_path / "a.twrec", "--profile", "server", "--unpaced") == 0


def test_a_strangers_pack_needs_trust_once(cluster, tmp_path, monkeypatch):
    code = "import tickwork as tw\ngame = tw.Game('odd')\n"
    file = pack(write(tmp_path / "odd", {"main.py": code}), tmp_path / "odd.twpack")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "another"))
    with pytest.raises(ContentError, match="--trust"):
        cluster.ship(file)
    cargo = cluster.ship(file, trust=True)
    assert one(cluster, cargo, lambda entry: tw.load(entry).name) == "odd"


def test_a_worker_checks_games_and_keeps_few(cluster, monkeypatch):
    from tickwork.content.packs import encode

    def shipped(text, damage=b""):
        data = encode("main.py", {"main.py": text.encode()})
        made = cargoes.Cargo(cargoes.sha256(data).hexdigest(), "made", Path("/made/main.py"))
        cluster._dispatch.publish(made, data + damage)
        return made

    with pytest.raises(ContentError, match="checksum"):
        one(cluster, shipped("damaged", b"!"), str)
    monkeypatch.setattr(worker, "GAMES_MAX", 1)
    for text in "ab":
        assert one(cluster, shipped(text), lambda entry: len(os.listdir(entry.parents[2]))) == 1


SCRIPT = """
import sys
from pathlib import Path
from cluster import jobs
from tickwork.hosts.cluster.cluster import open_cluster
from tickwork.hosts.cluster.flags import Where

def mine(entry, note):
    return jobs.linger(entry, note)

try:
    with open_cluster(Where(workers=1)) as cluster:
        list(cluster.results(mine, cluster.ship(sys.argv[1]), [Path(sys.argv[2])]))
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_plain_script_leaves_nothing_behind(cargo, tmp_path, number):
    write(tmp_path, {"script.py": SCRIPT, "temp/.keep": ""})
    variables = {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": str(tmp_path / "temp")}
    words = [sys.executable, tmp_path / "script.py", cargo.entry, note := tmp_path / "note"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(words, env=os.environ | variables, **pipes) as script:
        try:
            until(lambda: jobs.lingering(note))
            pids = [each.pid for each in psutil.Process(script.pid).children(recursive=True)]
        finally:
            script.send_signal(number)
        assert script.communicate()[0] == (b"stopped\n" if number == signal.SIGINT else b"")
    until(lambda: all(map(is_gone, pids)))
    assert not [*tmp_path.glob("temp/t*")]


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        (Where(workers=0), "from 1 to"),
        (Where(tls_cert="a.pem"), "--scheduler too"),
        (Where("tcp://127.0.0.1:1", workers=2), "for this machine"),
        (Where("tls://127.0.0.1:1"), "needs your certificate"),
        (Where("tls://127.0.0.1:1", tls_cert="/no/such.pem"), "no such file"),
        (Where("tls://127.0.0.1:1", None, __file__, __file__), "must be PEM"),
    ],
)
def test_mistakes_are_refused_before_connecting(where, cause):
    with pytest.raises(ContentError, match=cause), open_cluster(where):
        pass


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ContentError, match=r"tickwork\[cluster\]"), open_cluster(Where()):
        pass
