"""Who pays for compiled code, and when."""

import subprocess
import sys

from tickwork.kernel.systems.compiling import loading


def test_a_game_without_physics_loads_no_numba():
    program = "import sys, tickwork as tw; tw.load('pong').world().step(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "tickwork.kernel.world" in loaded and "numba" not in loaded


def test_only_a_first_compile_shows_its_progress(tmp_path, monkeypatch, capsys):
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny" / "compiled.py").write_text(
        "from tickwork.kernel.systems.compiling.decorators import Library\n"
        "LIBRARY = Library(__file__)\n"
        "@LIBRARY.entry\n"
        "def twice(x: int) -> int: return 2 * x\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for shown in (["0%", "100%"], []):
        loading.load("tiny", ["compiled"], "the sum")
        assert sys.modules.pop("tiny.compiled").twice(4) == 8
        lines = capsys.readouterr().err.splitlines()
        assert lines == [f"Compiling the sum, just this once: {each}" for each in shown]
