"""Each process pays for what it imports, so a feature that it does not use must stay unloaded."""

import subprocess
import sys

import pytest

import tickwork as tw

pytestmark = pytest.mark.cold

_NEEDED_BY_ALL = {"tickwork", "msgspec", "numpy", "typing_extensions", "xxhash", "zmq"}


def loaded_by(program):
    script = f"import sys; before = {{*sys.modules}}\n{program}\nprint(*{{*sys.modules}} - before)"
    output = subprocess.check_output([sys.executable, "-P", "-c", script], text=True)
    return set(output.splitlines()[-1].split())


def libraries_among(modules):
    names = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names
    return {name for name in names if not name.startswith(("_", "cython"))}


def test_a_command_loads_no_library_before_it_starts_again_with_pinned_hashes():
    assert libraries_among(loaded_by("import tickwork.ops.cli")) == {"tickwork"}


def test_a_plain_server_run_loads_no_feature_that_it_lacks():
    run = ["run", "pong", "--profile", "server", "--ticks", "1"]
    loaded = loaded_by(f"from tickwork.ops.cli import main; assert main({run}) == 0")
    assert libraries_among(loaded - {"pong"}) <= _NEEDED_BY_ALL | {
        "msgpack",
        "platformdirs",
        "zstandard",
    }
    unused = (
        "tickwork.services", "tickwork.content.maps", "tickwork.hosts.editing", "asyncio", "pdb",
        "tickwork.hosts.net.transport", "tickwork.kernel.systems.rules.engine", "multiprocessing",
    )  # fmt: skip
    assert not [name for name in loaded if name.startswith(unused)]


def test_services_load_no_kernel_and_no_decoder_until_they_need_one():
    services = ", ".join(f"tickwork.services.{n}.service" for n in ("audio", "input", "script"))
    loaded = loaded_by(f"import tickwork.messages.loop, {services}")
    assert libraries_among(loaded) <= _NEEDED_BY_ALL | {"lupa", "platformdirs"}
    assert not [name for name in loaded if name.startswith(("tickwork.kernel", "tickwork.hosts"))]


def test_cached_physics_runs_without_numbas_compiler():
    tw.load("sandbox").world()  # which fills the cache
    loaded = loaded_by("import tickwork as tw; tw.load('sandbox').world().step()")
    assert "numba" in loaded and not {"numba.np.arraymath", "scipy.linalg"} & loaded
