"""Each kind of mistake, planted in a game that a test steps itself."""

import sys

import pytest
from guard.planting import assert_stopped, planted, play

import tickwork as tw

CLASS = "class Player:\n    lives = 3\n    def __init__(self): self.at = [0, 0]; self.hp = 5\n"
STATE = [
    ("score = 0", "global score\nif held.value: score = 0\nscore += 1  # here", "`score`"),
    ("", "global fresh\nfresh = 1  # here", "module variable `fresh`"),
    ("n = 0", "globals()['n'] += 1  # here", "`n`"),
    ("FOES = []", "FOES.append(1)  # here", "`FOES`"),
    ("FOES = [1]", "alias = FOES\nalias += [2]  # here", "`FOES`"),
    ("FOES = []\npush = FOES.append", "push(1)  # here", "`push`"),
    ("import heapq\nH = []", "heapq.heappush(H, 1)  # here", "`H`"),
    ("DECK = list(range(9))", "world.random.shuffle(DECK)  # here", "`DECK`"),
    ("MEMO = {}", "MEMO[1] = 2  # here", "functools.cache"),
    ("SEEN = set()", "SEEN.add(1)  # here", "`SEEN`"),
    ("import collections\nQ = collections.deque([1])", "Q.popleft()  # here", "`Q`"),
    ("import collections\nD = collections.defaultdict(int)", "D[1] += 1  # here", "`D`"),
    ("L = ({'a': [[0]]},)", "for row in L[0]['a']:\n    row[0] = 1  # here", "`L[0]['a'][0]`"),
    ("import numpy as np\nA = np.zeros(4)", "A[1:] += 1  # here", "`A`"),
    ("import collections\nU = collections.UserDict()", "U[1] = 2  # here", "`U.data`"),
    ("B = bytearray(4)", "B[0] = 1  # here", "`B`"),
    ("G = tw.Grid(3, 3)", "G[1, 1] = 5  # here", "`G.array`"),
    ("START = tw.Pos(0, 0)", "START.x += 1  # here", "`START.x`"),
    (CLASS + "p = Player()", "p.hp -= 1  # here", "`p.hp`"),
    (
        CLASS + "    def go(self):\n        self.at[0] += 1  # here\np = Player()",
        "p.go()",
        "`p.at`",
    ),
    (CLASS, "Player.lives -= 1  # here", "class attribute `Player.lives`"),
    (CLASS, "type(Player()).lives = 1  # here", "`Player.lives`"),
    ("class Foe:\n    all = []", "Foe().all.append(1)  # here", "`Foe.all`"),
    ("", "Held.value = 1  # here", "world[Held].value"),
    ("import types\ng = types.SimpleNamespace(n=0)", "g.n = 1  # here", "`g.n`"),
    ("game.score = 0", "game.score += 1  # here", "`game.score`"),
    ("game.foes = []", "game.foes.append(1)  # here", "`game.foes`"),
    ("", "world.score = 1  # here", "`world.score`"),
    ("def f(seen=[]):\n    seen.append(1)  # here", "f()", "default value of f's parameter `seen`"),
    ("def f(): pass", "f.calls = 1  # here", "function attribute `f.calls`"),
    (
        "def make():\n    n = 0\n    def f():\n        nonlocal n\n        n += 1  # here\n"
        "    return f\ncount = make()",
        "count()",
        "closure variable `n`",
    ),
    ("import itertools\nids = itertools.count()", "next(ids)  # here", "`ids`"),
    ("import itertools\nnew = itertools.count().__next__", "new()  # here", "`new`"),
    ("waves = (n for n in range(9))", "for _ in waves:  # here\n    break", "`waves`"),
    ("import random\nrng = random.Random(1)", "rng.random()  # here", "`rng`"),
    ("import numpy as np\nrng = np.random.default_rng(1)", "rng.random()  # here", "`rng`"),
    (
        "ITEMS = [[1], [2]]\n@game.start\ndef fill(held: Held):\n    held.value = ITEMS",
        "held.value[1].pop()  # here",
        "Held.value[1] is the very same object",
    ),
    ("BIG = list(range(100_000))", "BIG[5] = 0  # here", "`BIG`"),
    (
        "BIG = [[0] * 300 for _ in range(300)]\ndef poke(row):\n    row[0] = 1  # here",
        "poke(BIG[200])",
        "`BIG[200]`",
    ),
    (
        "phase = 0\n@game.draw\ndef show(screen):\n    global phase\n    phase += 1  # here",
        "held.value = phase",
        "while drawing",
    ),
]
OUTSIDE = [
    ("import random", "random.randint(1, 6)", "world.random.randint"),
    ("import random as r", "r.choice([1])", "world.random.choice"),
    ("from random import *", "uniform(0, 1)", "world.random.uniform"),
    ("", "import random; random.random()", "world.random.random"),
    ("", "from time import time; time()", "world.time"),
    ("import random", "random.seed(1)", "--seed"),
    ("import random", "random.Random().random()", "no seed"),
    ("import random", "random.Random(1).gauss(0, 1)", "world.random.gauss"),
    ("import numpy as np", "np.random.rand(3)", "numpy.random.rand"),
    ("import numpy as np", "np.random.default_rng()", "no seed"),
    ("import time", "time.perf_counter()", "world.time"),
    ("import time", "time.strftime('%H')", "clock"),
    ("import datetime", "datetime.datetime.now()", "datetime.now"),
    ("from datetime import date", "date.today()", "date.today"),
    ("import uuid", "uuid.uuid4()", "uuid.uuid4"),
    ("import secrets", "secrets.token_hex()", "world.random"),
    ("import os", "os.urandom(1)", "os.urandom"),
    ("import math", "math.atan2(1, 2)", "tw.math.atan2"),
    ("import math", "m = math; m.exp(1)", "tw.math.exp"),
    ("import math", "getattr(math, 'cos')(1)", "tw.math.cos"),
    ("import math", "list(map(math.sin, [1]))", "tw.math.sin"),
    ("import math", "math.pow(2, 1.5)", "tw.math.pow"),
    ("from math import hypot as length", "length(1, 2)", "tw.math.hypot"),
    ("import math\nEASE = {'wave': math.sin}", "EASE['wave'](1)", "tw.math.sin"),
    ("import math\nclass K:\n    f = math.log", "K().f(2)", "tw.math.log"),
    ("import math, functools\nf = functools.partial(math.atan2, 1)", "f(2)", "tw.math.atan2"),
    ("import cmath", "cmath.rect(1, 2)", "tw.math.sin"),
    ("import numpy as np", "np.arctan2([1], [2])", "tw.math.atan2"),
    ("from numpy import cos", "cos([1])", "tw.math.cos"),
    ("", "held.value = (world.tick * 2.0) ** 0.5", "tw.math.sqrt"),
    ("", "[n ** 1.5 for n in range(3)]", "tw.math.pow"),
    ("", "held.value = 0.9**world.dt", "tw.math.pow"),
    ("", "speed = 2.0; speed **= 0.5", "tw.math.sqrt"),
    ("", "held.value **= world.dt", "tw.math.pow"),
    ("import numpy as np", "2 ** np.array([1, 1.5])", "tw.math.pow"),
    ("", "pow(world.tick, 0.5)", "tw.math.pow"),
    (
        "import random, dataclasses as d\n@d.dataclass\nclass K:\n"
        "    n: float = d.field(default_factory=random.random)",
        "K()",
        "world.random",
    ),
]
ELSEWHERE = [
    ("@game.start\ndef more():\n    FOES.append(1)  # here", "`FOES`"),
    ("@game.start\ndef more():\n    random.random()  # here", "world.random"),
    ("@game.autopilot\ndef pilot():\n    FOES.append(1)  # here", "`FOES`"),
    ("@game.autopilot\ndef pilot():\n    random.random()  # here", "world.random"),
    ("@game.system\ndef f(draw=random.random):\n    draw()  # here", "world.random"),
    ("@game.system\ndef f():\n    try:\n        time.time()  # here\n    except: pass", "clock"),
    ("T = time.time()  # here\n@game.system\ndef f(): return T", "`T` is made with time.time"),
    ("random.shuffle(FOES)  # here\n@game.system\ndef f(): return FOES", "`FOES` is made"),
    (
        "def dig():\n    return [random.random() for _ in 'ab']  # here\nMAZE = dig()\n"
        "@game.system\ndef f(): return MAZE",
        "`MAZE` is made",
    ),
    (
        "import math\nSIN = [math.sin(n) for n in range(9)]  # here\n"
        "@game.system\ndef f(): return SIN[1]",
        "tw.math.sin",
    ),
    (
        "def fill():\n    for _ in 'ab':\n        x = random.random()  # here\n"
        "        FOES.append(x)\nfill()\n@game.system\ndef f(): return FOES",
        "`FOES` is made",
    ),
    ("class Foe(tw.Component):\n    speed: float = random.random()  # here", "`Foe.speed` is made"),
]


@pytest.mark.parametrize(("top", "body", "words"), STATE, ids=[case[2] for case in STATE])
def test_a_change_to_module_state_is_named(tmp_path, top, body, words):
    game = planted(tmp_path, top, body)
    assert_stopped(lambda: play(game), tmp_path / "planted.py", words)


@pytest.mark.parametrize(("top", "body", "words"), OUTSIDE, ids=[case[1] for case in OUTSIDE])
def test_an_outside_source_is_named(tmp_path, top, body, words):
    game = planted(tmp_path, top, f"{body}  # here")
    assert_stopped(lambda: play(game), tmp_path / "planted.py", words)


@pytest.mark.parametrize(("top", "words"), ELSEWHERE)
def test_all_deciding_code_is_guarded(tmp_path, top, words):
    game = planted(tmp_path, f"import random, time\nFOES = []\n{top}")
    assert_stopped(lambda: play(game), tmp_path / "planted.py", words)


def test_a_handler_faults_the_tick_and_does_not_refuse_the_order(tmp_path):
    top = "import time\nclass Buy(tw.Order): pass\n@game.order\ndef buy(order: Buy):\n"
    world = planted(tmp_path, top + "    time.time()  # here").world()
    assert_stopped(lambda: world.step([tw.orders.Call("Buy", {})]), tmp_path / "planted.py")


def test_a_scenes_hooks_are_guarded_and_its_drawing_is_free(tmp_path):
    top = """
        import random
        title = tw.Scene("title")
        frames, FOES = [], []
        @title.draw
        def show(screen): frames.append(random.random())
        @title.enter
        def enter(world: tw.World): world.after(0.05, "leave")
        @title.system
        def wait(world: tw.World):
            if world.events("leave"): tw.scenes.switch(world, "title")
        @title.exit
        def leave():
            FOES.append(1)  # here
        game.use(title)
        game.scene = "title"
    """
    game = planted(tmp_path, top)
    assert_stopped(lambda: play(game, 9), tmp_path / "planted.py", "`FOES`")


@pytest.mark.parametrize("where", ["top", "body"])
@pytest.mark.parametrize("mistake", ["LOG.append(1)", "random.random()"])
def test_a_games_own_modules_are_guarded_however_imported(tmp_path, monkeypatch, where, mistake):
    (tmp_path / "aid.py").write_text(f"import random\nLOG = []\ndef go():\n    {mistake}  # here")
    monkeypatch.syspath_prepend(tmp_path)
    lines = ("import aid", "aid.go()") if where == "top" else ("", "import aid\naid.go()")
    try:
        game = planted(tmp_path, *lines)
        assert_stopped(lambda: play(game), tmp_path / "aid.py")
    finally:
        sys.modules.pop("aid", None)


def test_pygames_clock_is_named(tmp_path):
    pytest.importorskip("pygame")
    game = planted(tmp_path, "import pygame\nclock = pygame.time.Clock()", "clock.tick(60)  # here")
    assert_stopped(lambda: play(game), tmp_path / "planted.py", "world.dt")


def test_a_compiled_function_is_judged_by_its_code(tmp_path):
    top = "import math, numba\n@numba.njit\ndef wave(x): return math.sin(x)"
    game = planted(tmp_path, top, "wave(1.0)  # here")
    assert_stopped(lambda: play(game), tmp_path / "planted.py", "wave uses math.sin")


def test_a_hidden_change_to_a_large_table_is_found_by_the_sweep(tmp_path):
    top = "import operator\nBIG = list(range(100_000))\npoke = operator.methodcaller('reverse')"
    game = planted(tmp_path, top, "poke(BIG)  # here")
    assert_stopped(lambda: play(game, 200), tmp_path / "planted.py", "`BIG`")


def test_the_line_is_named_where_the_tick_cannot_be_made_again(tmp_path):
    body = "if held.value:\n    for foe in FOES:\n        foe['hp'] -= 1  # here"
    world = play(planted(tmp_path, "FOES = [{'hp': 3}]", body), ticks=2)
    next(iter(world.states.objects.values())).value = 1
    assert_stopped(world.step, tmp_path / "planted.py", "`FOES[0]`")


def test_a_stopped_tick_leaves_no_trace(tmp_path, capsys):
    game = planted(tmp_path, "import math\nFOES = []", "print('once', math)\nFOES.append(1)")
    world, names = play(game, ticks=2), dict(game.namespaces[0])
    good, before = world.snapshot(), world.hash()
    with pytest.raises(tw.DesyncError):
        world.step()
    assert game.namespaces[0] == names and names["FOES"] == []
    assert capsys.readouterr().out.count("once") == 1 and world.journal.last.tick == 2
    world.restore(good)
    assert world.hash() == before
