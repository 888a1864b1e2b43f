"""Remembering what follows from a class, without keeping each game that was ever loaded.

A class holds its module's globals, and so its game with all the content.
"""

import typing
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from tickwork.messages.packages import is_engines_class

Function = TypeVar("Function", bound=Callable[..., Any])
# `typing` has caches too, of forms such as `tw.Columns[Ball]`.
_clears: list[Callable[[], None]] = [*vars(typing)["_cleanups"]]


def class_cache(function: Function) -> Function:
    """As `functools.cache`, but only the results for the engine's classes outlast a load."""
    lasting = cache(function)

    @cache
    def recent(*given: Any) -> Any:
        is_engines = all(isinstance(each, type) and is_engines_class(each) for each in given)
        return (lasting if is_engines else function)(*given)

    _clears.append(recent.cache_clear)
    return cast(Function, recent)


def forget_games() -> None:
    for clear in _clears:
        clear()
