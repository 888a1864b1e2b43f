import math
import random
import struct

import pytest
from script.rig import Rig, evaluate, scene

from tickwork.messages import maths
from tickwork.messages.errors import GameFault

EDGES = [0.0, 0.5, 1.0, 2.0, 3.0, 63.0, 64.0, 709.9, 745.2, 1e9, 1.1e9, 2.0**53, 2.0**63, 1e308]
EDGES += [5e-324, 2.3e-308, math.sqrt(0.5), math.sqrt(2) - 1, math.pi / 2, math.pi, math.inf]
EDGES += [math.nan, *(-edge for edge in EDGES)]


def samples(seed, count=3000):
    chance = random.Random(seed)
    scaled = [chance.uniform(-1, 1) * chance.choice([1, 7, 800, 1e10]) for _ in range(count)]
    whole = [float(chance.randint(-70, 70)) for _ in range(count // 4)]
    values = [*scaled, *whole, *struct.unpack(f"{count}d", chance.randbytes(8 * count))]
    chance.shuffle(values)
    return values


def bits(value):
    return "nan" if value != value else value.hex()


def in_lua(call, pairs):
    data = "".join(f"\\{byte}" for pair in pairs for byte in struct.pack("<dd", *pair))
    setup = f"""local data, results = "{data}", {{}}
        for at = 1, #data, 16 do
          local x, y = string.unpack("<dd", data, at)
          results[#results + 1] = {call}
        end"""
    return evaluate("results", setup)


@pytest.mark.parametrize("name", ["sin", "cos", "tan", "asin", "acos", "atan", "exp", "log"])
def test_one_argument_gives_pythons_bits(name):
    values = [*EDGES, *samples(name)]
    results = in_lua(f"math.{name}(x)", [(x, 0) for x in values])
    assert [*map(bits, results)] == [bits(getattr(maths, name)(x)) for x in values]


@pytest.mark.parametrize(("name", "function"), [("atan", maths.atan2), ("pow", maths.pow)])
def test_two_arguments_give_pythons_bits(name, function):
    pairs = [(x, y) for x in EDGES for y in EDGES] + [*zip(samples(1), samples(2), strict=True)]
    results = in_lua(f"math.{name}(x, y)", pairs)
    assert [*map(bits, results)] == [bits(function(*pair)) for pair in pairs]


def test_the_operator_is_the_portable_power():
    chance = random.Random(3)
    pairs = [(chance.uniform(0, 90), chance.uniform(-9, 9)) for _ in range(500)]
    expected = [maths.pow(*pair) for pair in pairs]
    assert expected != [math.pow(*pair) for pair in pairs], "libm would pass"
    assert in_lua("x ^ y", pairs) == expected
    # Lua's compiler would work these out with libm.
    assert evaluate("{" + ",".join(f"{x!r} ^ {y!r}" for x, y in pairs) + "}") == expected


def test_plain_powers_are_exact():
    values = evaluate("{9 ^ 0.5, 2 ^ -1, 2 ^ 64, 10 ^ -3, (-2) ^ 3, 10 ^ 15, 0 ^ 0, 0 ^ -1}")
    assert values == [3.0, 0.5, 2.0**64, 0.001, -8.0, 1e15, 1.0, math.inf]


def test_render_is_told_what_to_do_instead_of_drawing_a_number():
    rig = Rig(scene(render="math.random()"))
    rig.tick()
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:3: .*render\(\).*keep it in `state`"):
        rig.draw()
