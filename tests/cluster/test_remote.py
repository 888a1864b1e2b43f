import socket
import threading
from contextlib import ExitStack

import pytest
from cluster import jobs
from cluster.farm import Farm, certify, is_gone
from distributed import Client, Security
from live import until
from msgspec.structs import replace
from packs.kit import write

from tickwork.hosts.cluster import connecting, dispatch
from tickwork.hosts.cluster.cluster import open_cluster
from tickwork.hosts.cluster.flags import Where
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.ops.bench.namespaces import kill


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    # Dask then gives a task up at the first loss, as it otherwise does at the fourth.
    hasty = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
    with ExitStack() as stack:
        yield Farm(stack, tmp_path_factory.mktemp("farm"), **hasty)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return write(tmp_path_factory.mktemp("adder"), jobs.GAME)


def test_a_job_outlives_the_only_worker_and_a_late_one_gets_the_game(farm, game, tmp_path, capsys):
    first, note, found, told = farm.add_worker(), tmp_path / "note", [], []
    given = [None, note, None, None]
    with open_cluster(farm.where) as cluster:
        cargo = cluster.ship(game)
        results = cluster.results(jobs.linger, cargo, given)
        (caller := threading.Thread(target=found.extend, args=(results,), daemon=True)).start()
        pids = until(lambda: jobs.lingering(note))
        first.kill()
        until(lambda: all(map(is_gone, pids)))
        until(lambda: told.append(capsys.readouterr().err) or "no workers" in "".join(told))
        second = farm.add_worker()
        caller.join()
        assert sorted(found, key=str) == sorted(((each, "done") for each in given), key=str)
        assert [*cluster.results(jobs.played, cargo, [5])] == [(5, jobs.played(game, 5))]
    kill(second)


def test_a_worker_with_other_code_or_none_is_named(farm, game, tmp_path, monkeypatch):
    where = farm.where
    files = {"tls_client_cert": where.tls_cert, "tls_client_key": where.tls_key}
    security = Security(tls_ca_file=where.tls_ca_file, **files)
    monkeypatch.setattr(dispatch, "release", lambda: "Tickwork 9")
    hollow = write(tmp_path, {"tickwork/__init__.py": "raise ImportError('none here')"})
    cases = {"has Tickwork 0.*this is Tickwork 9": {}, "cannot load": {"PYTHONPATH": str(hollow)}}
    with Client(farm.address, security=security, set_as_default=False) as client:
        with open_cluster(Where(), client) as cluster:
            cargo = cluster.ship(game)
            for cause, variables in cases.items():
                worker = farm.add_worker(**variables)
                with pytest.raises(ContentError, match=f"worker at tls://127.0.0.1:.* {cause}"):
                    list(cluster.results(jobs.pid, cargo, [0]))
                kill(worker)
        assert not any(client.get_metadata("tickwork").values())


def test_failures_to_connect_say_why(farm, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(connecting, "CONNECT_S", 1)
    other, where = certify(tmp_path), farm.where
    stranger = replace(where, tls_cert=str(other / "me.pem"), tls_key=str(other / "me.key"))
    plain = farm.address.replace("tls", "tcp")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        cases = [
            (replace(where, tls_ca_file=str(other / "ca.pem")), "its certificate"),
            (stranger, "--tls-cert is from the authority"),
            (replace(where, tls_key=stranger.tls_key), "key that belongs"),
            (replace(where, scheduler=plain), "not encrypted"),
            (Where(plain), "TLS or neither"),
            (Where(f"127.0.0.1:{deaf.getsockname()[1]}"), "no scheduler answers"),
            (Where("127.0.0.1:port"), "no scheduler's address"),
            (Where("127.0.0.1"), "no scheduler's address"),
            (Where("http://127.0.0.1"), "no scheduler's address"),
        ]
        for each, cause in cases:
            with pytest.raises(ContentError, match=cause), open_cluster(each):
                pass
    assert capfd.readouterr() == ("", "")


def test_a_lost_scheduler_ends_the_run(game, tmp_path, monkeypatch):
    with ExitStack() as stack:
        farm = Farm(stack, tmp_path)
        cluster = stack.enter_context(open_cluster(farm.where))
        cargo = cluster.ship(game)

        def given():
            yield 0
            kill(farm.scheduler)

        with pytest.raises(TickworkError, match="scheduler was lost"):
            list(cluster.results(jobs.pid, cargo, given()))
