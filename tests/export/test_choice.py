"""What an export carries, judged without building one."""

import ast
import subprocess
import sys

import pytest

import tickwork as tw
from tickwork.hosts.authoring.packing import files_of
from tickwork.ops.export import cargo
from tickwork.ops.export.needs import PARTS, needs_of

START = "import tickwork as tw\ngame = tw.Game('small')\n"


def needs(place, *forced):
    game = tw.load(place)
    game.content.pin_assets()
    return needs_of(game, files_of(game.content, game.file.name), forced)


@pytest.fixture
def small(tmp_path):
    def make(later="pass", *forced):
        (tmp_path / "main.py").write_text(f"{START}def later():\n    {later}\n")
        return needs(tmp_path, *forced)

    return make


def test_a_plain_game_carries_no_optional_part_and_no_tool(small):
    found = small()
    carried = cargo.distributions(found)
    assert not found.parts
    assert {"wgpu", "numpy", "cffi"} <= carried
    assert {"lupa", "numba", "llvmlite", "wasmtime", "dask", "pytest"} <= {
        *cargo.excluded(found, carried)
    }
    files = [str(file) for file in cargo.engine_files(found)]
    assert "launch/desktop.toml" in files and "services/render/window3d.wgsl" in files
    absent = ("content/games", "services/editor", "services/render/spatial", "services/compute")
    assert not [file for file in files if file.startswith(absent)]


@pytest.mark.parametrize(
    ("sample", "wanted", "unwanted"),
    [
        ("platformer", {"lua", "physics", "kernels"}, {"3d", "rules"}),
        ("sokoban", set(), set(PARTS)),
        ("valley", {"3d"}, {"lua"}),
        ("duel", {"rules"}, {"3d", "kernels"}),
    ],
)
def test_samples(sample, wanted, unwanted):
    parts = needs(sample).parts
    assert wanted <= parts and not unwanted & parts


@pytest.mark.parametrize(
    ("line", "part"),
    [
        ("tw.Paths", "paths"),
        ("from tickwork import Flow as F", "paths"),
        ("getattr(tw, 'near')", "near"),
        ("tw.Kernel('')", "kernels"),
        ("tw.Camera3D()", "3d"),
        ("import tickwork.kernel.systems.paths.api", "paths"),
    ],
)
def test_what_only_a_later_tick_uses_is_carried(small, line, part):
    assert small(line).parts == {part}


def test_lua_is_read_but_for_its_comments(tmp_path):
    (tmp_path / "game.toml").write_text("name = 'small'\nscene = 'main'\n")
    (tmp_path / "scenes").mkdir()
    (tmp_path / "scenes/main.lua").write_text("-- near the end\nlocal p = _ENV['paths']\n")
    assert needs(tmp_path).parts == {"lua", "paths"}


def test_libraries_come_with_what_they_require(small, tmp_path):
    (tmp_path / "mine.py").write_text("import sqlite3, not_installed\nfrom jinja2 import Template")
    found = small("import mine, importlib; importlib.import_module('numba')")
    assert found.libraries == ["jinja2", "numba"] and found.missing == {"not_installed"}
    assert "sqlite3" in found.modules
    left_out = cargo.excluded(found, cargo.distributions(found))
    assert not {"jinja2", "markupsafe", "numba", "llvmlite"} & {*left_out}


def test_a_plug_in_from_elsewhere_is_read_too(small, tmp_path_factory, monkeypatch):
    elsewhere = tmp_path_factory.mktemp("library")
    (elsewhere / "herding.py").write_text("import jinja2, tickwork\nfind = tickwork.near")
    monkeypatch.syspath_prepend(elsewhere)
    found = small("import herding")
    assert found.parts == {"near"} and found.libraries == ["herding", "jinja2"]


def test_more_can_be_forced_in(small):
    found = small("pass", "Lua", "jinja2")
    assert found.parts == {"lua"} and found.libraries == ["jinja2"]
    assert small("pass", "all").parts == set(PARTS)
    with pytest.raises(tw.ContentError, match="'physics'"):
        small("pass", "phisics")


def test_the_bundler_hears_of_each_module_outside_the_engine_and_of_no_mere_name(small):
    found = small("from json import loads, decoder; from tickwork.ops import diff")
    imported = cargo.imported(found, cargo.excluded(found, cargo.distributions(found)))
    assert {"json.decoder", "PIL.Image", "zmq", "time"} <= imported
    assert not {"json.loads", "numba", "tickwork"} & imported
    files = cargo.engine_files(found)
    assert {"__init__.py", "ops/diff.py", "ops/soak/flags.py"} <= {*map(str, files)}
    assert "ops/soak/command.py" not in map(str, files)
    for file in (cargo.ENGINE / file for file in files[::8] if file.suffix == ".py"):
        read = cargo._imports_of(file)
        for node in statements(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                assert {start + each.name for each in node.names} <= read, file


def statements(node):
    for field in ("body", "orelse", "handlers", "finalbody", "cases"):
        for each in getattr(node, field, ()):
            yield each
            yield from statements(each)


def test_each_public_name_works_without_the_parts_unless_it_gives_one_away(small):
    found = small()
    telling = {word for part in PARTS.values() for word in part.python.split()}
    absent = {*cargo.excluded(found, cargo.distributions(found))} - {"tickwork"}
    absent |= {f"tickwork.{module}" for module in cargo.engine_left_out(found)}
    probe = f"""
import sys, tickwork
sys.modules.update(dict.fromkeys({sorted(absent)}))
import tickwork.ops.cli, tickwork.ops.serve, tickwork.ops.join, tickwork.ops.mods
import tickwork.ops.controls, tickwork.hosts.ticking.kernel_process, tickwork.hosts.outside.process
import tickwork.hosts.supervision.descendants, tickwork.hosts.monitoring.exporter, psutil
for name in sorted({set(tw.__all__) - telling}):
    try:
        getattr(tickwork, name)
    except ImportError as error:
        print(name, error)
"""
    done = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("", "")
