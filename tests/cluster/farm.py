"""Real `dask scheduler` and `dask worker` processes, set up as docs/cluster.md says."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from live import until
from manual.elsewhere import documented
from manual.pages import snippets

from tickwork.hosts.cluster.flags import Where
from tickwork.ops.bench.namespaces import HUB, kill

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def certify(folder):
    if not shutil.which("openssl"):
        pytest.skip("making certificates needs openssl")
    folder.mkdir(exist_ok=True)
    (script,) = (each for each in snippets("cluster", "sh") if each.startswith("umask"))
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True, **QUIET)
    return folder


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


class Farm:
    """On loopback, or with a `star` in its namespaces."""

    def __init__(self, stack, folder, star=None, **variables):
        self._stack, self._star, self.folder = stack, star, certify(folder)
        self._variables = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)} | variables
        file = folder / "scheduler.json"
        where = ("--host", HUB if star else "127.0.0.1", "--port", "0", "--scheduler-file", file)
        self.scheduler = self._start("hub", documented("dask scheduler *"), *where)
        until(lambda: file.exists() and file.read_text().rstrip().endswith("}"), "the scheduler")
        self.address = json.loads(file.read_text())["address"]
        files = [str(folder / name) for name in ("ca.pem", "me.pem", "me.key")]
        self.where = Where(self.address, None, *files)

    def add_worker(self, host="worker", **variables):
        address = self._star.addresses[host] if self._star else "127.0.0.1"
        words = documented("dask worker *", {"tls://hub:8786": self.address})
        options = ("--host", address, "--nthreads", "1", "--no-nanny")
        return self._start(host, words, *options, **variables)

    def wait_for_workers(self, count):
        until(lambda: (self.folder / "hub.log").read_text().count("Register worker") >= count)

    def _start(self, host, words, *more, **variables):
        command = [sys.executable, "-m", *words, *map(str, more)]
        log = self._stack.enter_context((self.folder / f"{host}.log").open("a"))
        options = {"cwd": self.folder, "env": self._variables | variables}
        options |= {"stdout": log, "stderr": log}
        if self._star:
            return self._star.start(host, command, **options)
        process = subprocess.Popen(command, start_new_session=True, **options)
        self._stack.callback(kill, process)
        return process
