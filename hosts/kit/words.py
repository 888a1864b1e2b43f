"""Numbers and times as a player reads them."""

import math
from collections.abc import Mapping

from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.num import SCALE, Num


def amount(value: Num) -> str:
    """To two decimals at most."""
    return f"{float(value):.2f}".rstrip("0").rstrip(".") if value.raw % SCALE else str(value)


def whole(value: Num) -> int:
    """Rounded down, so that it never promises a price. Only an empty pool reads 0."""
    return max(value.raw // SCALE, int(value.raw > 0))


def seconds(ticks: float) -> str:
    """As it is written in content."""
    return f"{round(ticks / TICKS_PER_SECOND, 2):g}s"


def countdown(ticks: float) -> str:
    """Rounded up, so that it reads 0 only once the time is up."""
    if math.isinf(ticks):
        return ""
    tenths = math.ceil(ticks * 10 / TICKS_PER_SECOND)
    if tenths < 100:
        return f"{tenths / 10:.1f}s"
    return f"{math.ceil(tenths / 10)}s" if tenths < 1000 else f"{math.ceil(tenths / 600)}m"


def counted(count: float, what: str) -> str:
    left = math.ceil(count)
    return f"{left} {'turn' if (left, what) == (1, 'turns') else what}"


def short(left: str) -> str:
    """For a corner, where "3 turns" would not fit."""
    count, _, unit = left.partition(" ")
    return count + unit[:1].lower()


def price(costs: Mapping[str, Num]) -> str:
    return ", ".join(f"{amount(cost)} {pool}" for pool, cost in costs.items() if cost)
