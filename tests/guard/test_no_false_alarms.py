"""Sound games, which must play as they do with no guard."""

import pytest
from guard.planting import planted, play

import tickwork as tw

DRAW = "\n@game.draw\ndef show(screen):\n    "
SOUND = [
    ("import math", "held.value = math.sqrt(2) + math.floor(math.radians(90)) + math.pow(3, 2)"),
    ("import numpy as np", "held.value = np.power(np.arange(3.0), 2) + np.arange(3.0) ** 0.5"),
    ("", "held.value = pow(world.tick, 2) + world.tick**2 * 0.5 + pow(2, 5, 7)"),
    ("import random", "r = random.Random(1); held.value = r.sample(range(9), 3), r.random()"),
    ("import random", "r = random.Random(); r.seed(2); held.value = r.randint(0, 99)"),
    ("import random", "assert isinstance(random.Random(1), random.Random)"),
    ("import numpy as np", "held.value = np.random.default_rng(4).integers(0, 9, 3)"),
    ("import time", "time.sleep(0); held.value = time.strftime('%H', time.gmtime(0))"),
    (
        "from datetime import date",
        "assert isinstance(date(1, 1, 1), date | None) or date.today",
    ),
    ("import random\nrandom.seed(1)\nMAZE = [random.random()]", "held.value = MAZE[0]"),
    ("import random\nMAZE = [random.Random(1).random()]", "held.value = MAZE[0]"),
    (f"import random, math, time\nSTARS = [random.random()]{DRAW}STARS.append(time.time())", "0"),
    (
        f"import math\ndef wave(x): return math.sin(x) if x else 0{DRAW}wave(1)",
        "held.value = wave(0) + tw.math.sin(1)",
    ),
    (
        "class Look:\n    frames = 0\n    def __init__(self): self.speed, self.trail = 2, []\n"
        "    def draw(self): Look.frames += 1; self.trail.append(1); self.shown = len(self.trail)\n"
        f"look = Look(){DRAW}look.draw()",
        "held.value = look.speed",
    ),
    ("import functools\n@functools.cache\ndef f(n): return [n]", "held.value = f(2)[0]"),
    (
        "import functools\nclass K:\n    @functools.cached_property\n"
        "    def size(self): return 4\nk = K()",
        "held.value = k.size",
    ),
    ("import collections\nBONUS = collections.defaultdict(int, a=1)", "held.value = BONUS['b']"),
    ("import enum\nF = enum.Flag('F', 'a b')", "held.value = (F.a | F.b).value"),
    ("import enum\nclass F(enum.IntFlag): A = 1; B = 2", "held.value = getattr(F(3), 'value')"),
    ("import numpy as np", "n = 2.0; a = np.ones(2); a **= n; a **= 0.5; held.value = a**n + n**n"),
    ("", "held.value = world.tick * 2 ** (1 / 12) + 2**world.tick"),
    (f"import math\nWAVE = [math.sin(1)]{DRAW}WAVE[0]", "held.value = math.sqrt(2)"),
    ("import math\nSIZES = [math.pow(2, 3), math.sqrt(2)]", "held.value = SIZES[0]"),
    ("import math\nwith tw.unguarded():\n    BITS = round(math.log2(8))", "held.value = BITS"),
    (
        "import random\nSTARS, WALLS, x = [], [], 1\ndef fill(mix=False):\n"
        "    x = random.random(); STARS.append(x); WALLS.append(1)\n"
        "    if mix: random.shuffle(WALLS)\nfill()",
        "held.value = WALLS[0] + x",
    ),
    ("import copy\nclass K:\n    n = 1\nk = K()", "held.value = copy.deepcopy(k).n"),
    ("import logging, warnings\nlog = logging.getLogger('x')", "log.warning('a'); print('b')"),
    ("import warnings", "warnings.simplefilter('ignore'); warnings.warn('c')"),
    ("import re\nWORD = re.compile('a')", "held.value = bool(WORD.match('a'))"),
    ("", "import colorsys, os.path, tempfile; tempfile.mktemp(); held.value = os.path.sep"),
    ("heapq = None", "global heapq; import heapq; held.value = heapq.nlargest(1, [1, 2])"),
    ("ITEMS = [[1]]", "held.value = [list(row) for row in ITEMS]; held.value[0].append(2)"),
    ("NAN = [float('nan')]", "held.value = len(NAN) + game.size[0] + len(game.name)"),
    (
        "import threading, time",
        "t = threading.Thread(target=lambda: time.time()); t.start(); t.join()",
    ),
    (
        "import time\nT0, TIMES, calls = time.time(), [], 0",
        "global calls\nwith tw.unguarded():\n    calls += 1; TIMES.append(time.time() - T0)",
    ),
    ("import time\n@tw.unguarded()\ndef now(): print(time.time())", "now(); now()"),
    (
        "import math, numba, numpy as np\n@numba.njit\n"
        "def f(n): return np.zeros(n).sum() + math.pow(n, 2) + pow(n, 2) + np.power(n, 2)",
        "held.value = f(4) if world.tick else (np.sin(1), math.sin(1), pow(1, 1))",
    ),
]


@pytest.mark.parametrize(("top", "body"), SOUND, ids=[case[1][:40] for case in SOUND])
def test_a_sound_game_plays_as_without_the_guard(tmp_path, top, body):
    guarded, free = planted(tmp_path, top, body), planted(tmp_path, top, body)
    free.guard = False
    assert play(guarded).hash() == play(free).hash()


@pytest.mark.parametrize("size", [3, 20_000])
def test_a_test_may_change_module_state_between_ticks(tmp_path, size):
    game = planted(tmp_path, f"SPEED, TABLE = 1, [0] * {size}", "held.value = SPEED + TABLE[0]")
    world, names = play(game, ticks=1), game.namespaces[0]
    names["SPEED"] = names["TABLE"][0] = 4
    for _ in range(60):
        world.step()
    assert world[names["Held"]].value == 8 and names["TABLE"][0] == 4


def test_a_system_may_log_to_a_tests_own_list_but_not_read_it():
    logging, reading, seen = tw.Game("logging"), tw.Game("reading"), []
    logging.system(lambda world: seen.append(world.tick))
    play(logging, ticks=2)
    assert seen == [1, 2]
    reading.system(lambda world: seen.append(len(seen)))
    with pytest.raises(tw.DesyncError, match="closure variable `seen`"):
        play(reading)


def test_the_escape_covers_only_its_block(tmp_path):
    body = "with tw.unguarded():\n    time.time()\ntime.time()"
    with pytest.raises(tw.DesyncError):
        play(planted(tmp_path, "import time", body))


def test_a_debuggers_prompt_may_read_the_clock(tmp_path, capsys):
    top = "import io, pdb, sys, time\ntyped = lambda: io.StringIO('p time.time() > 0\\nc\\n')"
    body = """
        pdb.Pdb(stdin=typed(), stdout=sys.stdout, nosigint=True, readrc=False).set_trace()
        held.value = held.value and time.time()
    """
    play(planted(tmp_path, top, body))
    assert "True" in capsys.readouterr().out


def test_the_switch(tmp_path, monkeypatch):
    (tmp_path / "rules.py").write_text(
        "import time, tickwork as tw\nrules = tw.Plugin()\nrules.system(lambda: time.time())"
    )
    (tmp_path / "game.toml").write_text('name = "a"\nsystems = ["rules.py"]\nguard = false')
    assert play(tw.load(tmp_path)).tick == 5
    monkeypatch.setenv("TICKWORK_GUARD", "off")
    assert play(planted(tmp_path, "import time", "time.time()")).tick == 5
