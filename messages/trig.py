"""Cosines and sines of whole degrees, from one table, so that no machine's libm decides them."""

from tickwork.messages.num import Num, NumLike

__all__ = ["COSINES", "cos", "direction", "sin"]

# From 0 to 90 degrees, each to the nearest millionth.
_QUARTER = (
    1000000, 999848, 999391, 998630, 997564, 996195, 994522, 992546, 990268, 987688,
    984808, 981627, 978148, 974370, 970296, 965926, 961262, 956305, 951057, 945519,
    939693, 933580, 927184, 920505, 913545, 906308, 898794, 891007, 882948, 874620,
    866025, 857167, 848048, 838671, 829038, 819152, 809017, 798636, 788011, 777146,
    766044, 754710, 743145, 731354, 719340, 707107, 694658, 681998, 669131, 656059,
    642788, 629320, 615661, 601815, 587785, 573576, 559193, 544639, 529919, 515038,
    500000, 484810, 469472, 453990, 438371, 422618, 406737, 390731, 374607, 358368,
    342020, 325568, 309017, 292372, 275637, 258819, 241922, 224951, 207912, 190809,
    173648, 156434, 139173, 121869, 104528, 87156, 69756, 52336, 34899, 17452,
    0,
)  # fmt: skip
_HALF = (*_QUARTER[:90], *(-raw for raw in _QUARTER[:0:-1]))
# Millionths, by degrees from 0 to 359.
COSINES = (*_HALF, *(-raw for raw in _HALF))


def cos(degrees: NumLike) -> Num:
    """An angle that is not whole goes to the nearest degree, half to even, as in rules."""
    return Num.from_raw(COSINES[_whole(degrees) % 360])


def sin(degrees: NumLike) -> Num:
    """The sine of a whole number of degrees."""
    return cos(_whole(degrees) - 90)


def direction(degrees: NumLike) -> tuple[Num, Num]:
    """A step of length 1, turned from +x toward +y."""
    return cos(degrees), sin(degrees)


def _whole(degrees: NumLike) -> int:
    return degrees if type(degrees) is int else round(Num(degrees))
