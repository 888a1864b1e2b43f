"""A game's numba functions. Nothing can stand in inside one, so all its code is judged."""

from types import ModuleType
from typing import Any

from tickwork.hosts.guard.owning import Owner
from tickwork.hosts.guard.rules import LIBM, RULES, Rule
from tickwork.hosts.guard.uses import uses_of

_REMEDY = "Work it out beforehand, with tw.math or world.random, and pass in the array."


def compiled_rule(value: Any, owner: Owner, callers: tuple[int, ...] = ()) -> Rule | None:
    """What a call of `value` breaks, if it is a compiled function of the game's."""
    if not str(type(value).__module__).startswith("numba") or id(value) in callers:
        return None
    function = getattr(value, "py_func", None)
    if function is None or not owner.owns(function.__globals__):
        return None
    name, uses = f"the compiled function {function.__name__}", uses_of(function.__code__)
    if value.targetoptions.get("fastmath"):
        return Rule(name, f"has fastmath, so it {LIBM}", "Leave fastmath off.")
    named = {each: function.__globals__.get(each) for each in sorted(uses.globals)}
    for _ in range(2):  # as far as `np.random.rand`
        for holder, attribute in sorted(uses.pairs):
            if isinstance(module := named.get(holder), ModuleType):
                named.setdefault(attribute, getattr(module, attribute, None))
    RULES.catch_up()
    for used in named.values():
        if (rule := RULES.of(used)) and rule.applies():
            return Rule(f"{name} uses {rule.name}, which", rule.cause, _REMEDY)
        if inner := compiled_rule(used, owner, (*callers, id(value))):
            return inner
    return None
