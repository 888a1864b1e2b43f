"""What `tickwork synctest` says of arithmetic that differs between machines."""

import json

import pytest

from tickwork.ops.cli import main

GAME = """
import math
import numpy as np
from numpy import dot as product
import tickwork as tw

game = tw.Game("sums")

class Base:
    def dot(self, x):
        return x

class Own(Base):
    def dot(self, x):
        return super().dot(x)

@game.system
def reckon(world: tw.World, pos: tw.Read[tw.Pos]):
    x, n, a, m, whole = 1.1, 3, np.arange(1.0, 5), np.eye(4), np.arange(4)
    {}

@game.draw
def draw(screen: tw.Screen):
    sum([0.1, 0.2, 0.3])
"""
FIRST_LINE = GAME.splitlines().index("    {}") + 1
DIFFERING = [
    "x**2", "x**n", "n**-1", "a**3", "a[0] **= 2", "x **= 2", "pow(x, 2)", "math.pow(x, 2)",
    "np.power(a, 3)", "m @ a", "np.dot(a, a)", "a.dot(a)", "product(a, a)", "np.linalg.norm(a)",
    "np.einsum('i,i', a, a)", "np.fft.rfft(a)", "sum(x for _ in range(3))", "np.argsort(a)",
    "whole.argsort()", "np.argpartition(a, 1)", "pos.x.argsort()", "pos.x.dot(pos.y)",
]  # fmt: skip
ALIKE = [
    "n**2", "n **= 2", "a**2", "a **= 2", "a**0.5", "2.0**n", "1.5**2", "pow(n, 2, 5)",
    "tw.math.pow(x, 3)", "whole @ whole", "np.linalg.norm(m, axis=1)", "sum(range(3))", "a.sum()",
    "math.fsum(a)", "a.argsort(kind='stable')", "Own().dot(x)", "'a b'.partition(' ')",
    "with tw.unguarded(): x**2", "np.linalg.norm(m, 2, 1, True)", "np.linalg.norm(a, np.inf)",
    "pos.x.argsort(kind='stable')",
]  # fmt: skip


def synctest(lines, tmp_path, capsys, *flags):
    (tmp_path / "sums.py").write_text(GAME.format("\n    ".join(lines)))
    status = main(["synctest", str(tmp_path / "sums.py"), "--ticks=1", *flags])
    return status, capsys.readouterr().out


def test_each_line_that_may_differ_is_named_and_no_other(tmp_path, capsys):
    lines = DIFFERING + ALIKE
    status, output = synctest(lines, tmp_path, capsys, "--json")
    places = [each.partition(": ")[0].rpartition(":") for each in json.loads(output)["cautions"]]
    assert status == 0 and {file for file, _, _ in places} == {str(tmp_path / "sums.py")}
    assert [lines[int(line) - FIRST_LINE] for _, _, line in places] == DIFFERING


@pytest.mark.parametrize("line", ["x**0.3", "math.pow(x, 0.3)"])
def test_the_guard_still_names_the_line_of_a_fraction(line, tmp_path, capsys):
    status, output = synctest([line], tmp_path, capsys)
    assert status == 1 and f"sums.py:{FIRST_LINE}: " in output
