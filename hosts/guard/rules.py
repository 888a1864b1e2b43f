"""The functions that give another result on another run or machine, and what to use instead."""

import sys
from collections.abc import Callable, Iterator
from numbers import Real
from types import BuiltinMethodType
from typing import Any, NamedTuple

import numpy as np


def _always(*_: Any, **__: Any) -> bool:
    return True


class Rule(NamedTuple):
    name: str
    cause: str
    remedy: str
    # Given a call's arguments, whether it is at fault.
    applies: Callable[..., bool] = _always


RANDOM = "gives other numbers in a replay, after a load and for each player"
CLOCK = "reads this machine's clock, which a replay does not repeat"
LIBM = "rounds differently from one machine to another"
_DEVICE = "reads this machine's devices, which a replay does not repeat"
_TIME = "Use world.time, in seconds, or world.tick. For a delay, use world.after."
_UNIQUE = "Use an entity's id or a counter in a tw.State, or draw on world.random."
ANY_RANDOM = "Use world.random, which has random, uniform, randint, gauss, chance, choice, shuffle."

_DRAWS = {
    **dict.fromkeys(("random", "rand", "random_sample", "ranf"), "random()"),
    **dict.fromkeys(("randint", "randrange", "getrandbits"), "randint(low, high), with both ends"),
    **dict.fromkeys(("gauss", "normalvariate", "normal", "randn"), "gauss(mean, deviation)"),
    **dict.fromkeys(("choice", "choices"), "choice(items, weights)"),
    **dict.fromkeys(("shuffle", "sample", "permutation"), "shuffle(items)"),
    "uniform": "uniform(low, high)",
}
# The methods of `random.Random` that call libm.
LIBM_DRAWS = [
    "betavariate", "binomialvariate", "expovariate", "gammavariate", "gauss", "lognormvariate",
    "normalvariate", "paretovariate", "vonmisesvariate", "weibullvariate",
]  # fmt: skip
_PORTED = ("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "exp", "log")
_OF_EXP_AND_LOG = (
    "log1p", "expm1", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "arcsinh", "arccosh",
    "arctanh", "erf", "erfc", "gamma", "lgamma", "logaddexp", "logaddexp2", "logspace", "geomspace",
)  # fmt: skip
_MATHS = {
    **{name: f"tw.math.{name}" for name in _PORTED},
    **{f"arc{name}": f"tw.math.a{name}" for name in ("sin", "cos", "tan", "tan2")},
    **dict.fromkeys(("pow", "power", "float_power", "exp2", "cbrt"), "tw.math.pow"),
    **dict.fromkeys(("hypot", "dist"), "tw.math.hypot"),
    **dict.fromkeys(("log2", "log10"), "tw.math.log(x) / tw.math.log(base)"),
    **dict.fromkeys(("phase", "angle"), "tw.math.atan2"),
    **dict.fromkeys(("rect", "sinc"), "tw.math.sin and tw.math.cos"),
    "polar": "tw.math.hypot and tw.math.atan2",
    **dict.fromkeys(_OF_EXP_AND_LOG, "a formula in tw.math.exp and tw.math.log"),
}
_CLOCKS = ["time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime"]


def is_fraction(exponent: Any) -> bool:
    if isinstance(exponent, Real):
        return bool(exponent % 1)
    return bool(np.any(np.asarray(exponent) % 1))


def _has_fraction(base: Any = 0, exponent: Any = 0, *_: Any, **named: Any) -> bool:
    return is_fraction(named.get("exp", exponent))


def _has_no_seed(seed: Any = None, *_: Any, **named: Any) -> bool:
    return seed is None and all(value is None for value in named.values())


def _lacks_argument(index: int) -> Callable[..., bool]:
    return lambda *given: len(given) <= index or given[index] is None


def draw_remedy(name: str) -> str:
    if name == "seed":
        return "Use world.random, which the world's seed decides: --seed, or game.world(seed)."
    return f"Use world.random.{_DRAWS[name]}." if name in _DRAWS else ANY_RANDOM


def clock_rules(value: object) -> dict[str, Rule]:
    """By method, if it is one of pygame's clocks."""
    if (type(value).__module__, type(value).__name__) != ("pygame.time", "Clock"):
        return {}
    names = ("tick", "tick_busy_loop", "get_time", "get_rawtime", "get_fps")
    return {name: Rule(f"Clock.{name}", CLOCK, "Use world.dt, in seconds.") for name in names}


def _maths(module: Any) -> Iterator[Rule]:
    for name, remedy in _MATHS.items():
        is_power = name in ("pow", "power", "float_power")
        yield Rule(name, LIBM, f"Use {remedy}.", _has_fraction if is_power else _always)


def _random(module: Any) -> Iterator[Rule]:
    for name in module.__all__:
        if name in ("default_rng", "RandomState", "SeedSequence", "PCG64", "MT19937", "Random"):
            yield Rule(name, f"has no seed, so it {RANDOM}", ANY_RANDOM, _has_no_seed)
        elif name.islower() or name == "SystemRandom":
            yield Rule(name, RANDOM, draw_remedy(name))


def _time(module: Any) -> Iterator[Rule]:
    yield from (Rule(name + end, CLOCK, _TIME) for name in _CLOCKS for end in ("", "_ns"))
    for name in ("localtime", "gmtime", "ctime", "asctime", "strftime"):
        yield Rule(name, CLOCK, _TIME, _lacks_argument(name == "strftime"))


def _each(names: str, cause: str, remedy: str) -> Callable[[Any], Iterator[Rule]]:
    return lambda _: (Rule(name, cause, remedy) for name in names.split())


_MODULES: dict[str, Callable[[Any], Iterator[Rule]]] = {
    "math": _maths,
    "cmath": _maths,
    "numpy": _maths,
    "random": _random,
    "numpy.random": _random,
    "time": _time,
    "timeit": _each("default_timer", CLOCK, _TIME),
    "datetime.datetime": _each("now utcnow today", CLOCK, _TIME),
    "datetime.date": _each("today", CLOCK, _TIME),
    "uuid": _each("uuid1 uuid4", RANDOM, _UNIQUE),
    "os": _each("urandom getrandom getpid times", RANDOM, ANY_RANDOM),
    "secrets": _each(
        "choice randbelow randbits token_bytes token_hex token_urlsafe", RANDOM, ANY_RANDOM
    ),
    "pygame.time": _each("get_ticks", CLOCK, _TIME),
    "pygame.key": _each("get_pressed get_mods", _DEVICE, "Use world.input[player]."),
    "pygame.mouse": _each("get_pos get_pressed get_rel", _DEVICE, "Use world.input[player]."),
}
# What leads to one of those, by the name of its attribute.
HOLDERS = {
    "numpy": ("random",),
    "datetime": ("datetime", "date"),
    "pygame": ("time", "key", "mouse"),
    "secrets": (),
}
POWER = Rule("pow with a fraction", LIBM, "Use tw.math.pow or tw.math.sqrt.", _has_fraction)


class Rules:
    """Those of the modules that have been imported so far."""

    def __init__(self) -> None:
        # By the id of the module or class, and then by attribute; by the id of the function.
        self.members: dict[int, dict[str, Rule]] = {}
        self._functions: dict[int, tuple[object, Rule]] = {id(pow): (pow, POWER)}
        self._read: set[str] = set()

    def catch_up(self) -> None:
        for path in _MODULES:
            if path not in self._read and (holder := _imported(path)) is not None:
                self._read.add(path)
                members = self.members[id(holder)] = {}
                for rule in _MODULES[path](holder):
                    if (function := getattr(holder, rule.name, None)) is not None:
                        members[rule.name] = named = rule._replace(name=f"{path}.{rule.name}")
                        self._functions.setdefault(id(function), (function, named))

    def of(self, value: Any) -> Rule | None:
        if found := self._functions.get(id(value)):
            return found[1]
        if type(value) is BuiltinMethodType:  # each `datetime.now` is a new object
            return self.members.get(id(value.__self__), {}).get(value.__name__)
        return None


def _imported(path: str) -> Any:
    module, _, name = path.rpartition(".")
    if module == "datetime":
        return getattr(sys.modules.get(module), name, None)
    return sys.modules.get(path)


RULES = Rules()
