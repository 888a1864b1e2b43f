import compileall
import gc
import os
import re
import sys
from pathlib import Path

import pytest

import tickwork

# As in the engine's own processes: its idle threads would spin on the other workers' cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# `python -m pytest` adds the checkout, whose hosts/ and ops/ would hide the tests' own.
sys.path[:] = [folder for folder in sys.path if Path(folder) != Path(__file__).parents[1]]


def pytest_addoption(parser):
    parser.addoption("--cold", action="store_true", help="start every process afresh")


def pytest_configure(config):
    config.addinivalue_line("markers", "cold: its processes start afresh. See tests/warm.")
    if sys.platform == "linux":
        from warm.plugin import Warm

        config.pluginmanager.register(Warm(config))


def pytest_sessionstart(session):
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the engine."""
    if hasattr(session.config, "workerinput"):
        return
    for package in Path(tickwork.__file__).parent.glob("[a-z]*/"):
        compileall.compile_dir(package, quiet=1, rx=re.compile(r"[/\\]games[/\\]"))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keeps the tests' rewritten assertions, and spares the collector what lasts to the end."""
    gc.disable()
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "dont_write_bytecode", False)
            return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000, 10, 5)
        gc.enable()


@pytest.fixture(scope="session", autouse=True)
def private_user_folder(tmp_path_factory):
    """Saves, fault recordings and bindings go here, and never among the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield
