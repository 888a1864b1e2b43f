"""Whether a row can be used now, and why not."""

from typing import cast

from msgspec.structs import replace

from tickwork.content.rules.catalog import Refused
from tickwork.content.rules.operations import Op
from tickwork.hosts.kit import words
from tickwork.hosts.kit.aiming import OF_TARGETS, price_at, refusal_at, targets_for, tried
from tickwork.hosts.kit.rows import Aim, Aimed, Fill, OpenChoice, Row, Target, keyed, rows_of
from tickwork.hosts.kit.sight import Sighted
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules.machine import Denial
from tickwork.kernel.systems.rules.results import Choice, Outcome, Reason
from tickwork.kernel.systems.rules.wording import denied
from tickwork.messages.keys import known

TRIED_MAX, OPTIONS_MAX = 64, 64
_AIMS = ("pointer", "sole", "nearest")


def assessed(read: Sighted, row: Row, aim: Aim, fill: Fill) -> Row:
    """With what it takes, its target, its price there, and whether it can be used."""
    row = _filled(read, row, fill)
    aimed = None if row.aim == "none" else aim(row) if callable(aim) else aim
    aimed = cast(Aimed, known(aimed, _AIMS, "aim")) if isinstance(aimed, str) else aimed
    if aimed == "pointer":
        row, aimed = replace(row, follows_pointer=True), None
    elif aimed == "nearest":
        row, aimed = replace(row, takes_nearest=True), None
    elif isinstance(aimed, str):
        fitting = targets_for(read, row, 2) if row.aim == "actor" else []
        aimed = fitting[0] if len(fitting) == 1 else None
    if row.lacks:
        return replace(row, why=f"takes {row.lacks}, not given")
    if aimed is not None or row.aim == "none":
        row = replace(row, target=aimed, is_aimed=aimed is not None)
        if isinstance(aimed, Entity) and not read.sees(aimed):
            row = replace(row, target=None, is_aimed=False)
        else:
            return _judged(read, row, aimed, refusal_at(read, row, aimed))
    if row.aim != "actor":
        x, y = read.view.place(row.caster) or (0, 0)
        refusal = refusal_at(read, row, (x + (row.aim == "direction"), y))
        if refusal is not None and refusal.refusal in OF_TARGETS:
            refusal = _unaffordable(read, row)
        # One that fails where the caster stands may hold elsewhere.
        is_ready = refusal is None or refusal.refusal == Reason.Requirement
        return replace(_judged(read, row, None, refusal), is_ready=is_ready)
    return _at_the_nearest(read, row)


def _at_the_nearest(read: Sighted, row: Row) -> Row:
    passing, blamed, is_cut_short = tried(read, row, 1, TRIED_MAX)
    target = passing[0] if passing else None
    refusal = refusal_at(read, row, target or blamed)
    if refusal is None or refusal.refusal not in OF_TARGETS:
        return _judged(read, replace(row, target=target), target, refusal)
    if (refusal := _unaffordable(read, row)) is not None or is_cut_short:
        return _judged(read, row, None, refusal)
    return replace(row, is_ready=True, why="No target in reach." if row.reach else "No target.")


def _judged(read: Sighted, row: Row, target: Target | None, refusal: Outcome | None) -> Row:
    price = row.price
    if row.given or (target is not None and _has_formulas(read, row)):
        price = price_at(read, row, target)
    if refusal is None:
        return replace(row, price=price, usable=True, is_ready=True)
    return replace(row, price=price, why=refusal.words, is_ready=refusal.refusal in OF_TARGETS)


def _has_formulas(read: Sighted, row: Row) -> bool:
    return any(cost.amount & 1 for cost in read.definition(row.ability).costs)


def _filled(read: Sighted, row: Row, fill: Fill) -> Row:
    own, given, lacks = read.definition(row.ability), {}, ""
    for takes in read.view.takes(row.ability) if own.takes_x or own.variables else ():
        if takes.by == "order":
            value = fill(row, takes.name) if callable(fill) else (fill or {}).get(takes.name)
            if value is not None:
                given[takes.name] = value
            elif takes.required or takes.name == "X":
                lacks = lacks or takes.name
    return replace(row, given=given, lacks=lacks) if given or lacks else row


def _unaffordable(read: Sighted, row: Row) -> Outcome | None:
    """For a row with no target, as the rules look at the target before the price."""
    with read.asking() as ask:
        for name, needed in row.price.items():
            had = ask.call(Op.POOL, row.caster.id, pool := ask.names.pool(name))
            if had < needed.raw:
                return denied(ask.catalog, Denial(Refused.Unaffordable, pool, needed.raw, had))
    return None


def opened(read: Sighted, choice: Choice, fill: Fill) -> OpenChoice:
    grants = [each for each in read.view.abilities(choice.holder) if each.grant == choice.number]
    answers, rows = rows_of(read, choice.holder, grants), []
    for row in answers:
        if row.aim != "actor" or not choice.options or row.targets_max > 1:
            rows.append(assessed(read, row, None, fill))
            continue
        is_alone = sum(each.aim == "actor" for each in answers) == 1
        for option in choice.options[:OPTIONS_MAX]:
            about = read.view.about(read.view.archetype(option))
            label = about.title if is_alone else f"{row.title}: {about.title}"
            identity, text = (*row.identity[:3], option.id), about.text or row.text
            own = replace(row, identity=identity, label=label, text=text, option=option)
            rows.append(assessed(read, own, option, fill))
    left = words.countdown(choice.ticks_left)
    return OpenChoice(choice.title, choice.text, left, tuple(keyed(read, rows, None, None)))
