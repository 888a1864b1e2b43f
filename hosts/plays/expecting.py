"""The lines that begin with `expect`, and what each says when it is not so."""

from collections.abc import Iterator
from contextlib import suppress

from tickwork.content.rules.formulas import unquoted
from tickwork.content.rules.operands import pool_amount
from tickwork.content.rules.operations import Op
from tickwork.content.rules.syntax import Mistake, Node, unknown
from tickwork.content.rules.values import Type
from tickwork.hosts.plays.events import expect_heard
from tickwork.hosts.plays.formulas import SETS, SPOTS, Found
from tickwork.hosts.plays.holdings import expect_holding
from tickwork.hosts.plays.orders import activation, definition, number
from tickwork.hosts.plays.stage import Line, Stage
from tickwork.hosts.plays.words import listed, told
from tickwork.kernel.systems.rules.results import Outcome, Reason
from tickwork.kernel.systems.rules.running import running_of
from tickwork.messages.errors import GameFault
from tickwork.messages.num import Num


class Ended(Exception):
    """The rules have stopped as the play expected, so it can go no further."""


def _truth(stage: Stage, line: Node) -> None:
    test = line.parts[0]
    compiled = stage.formulas.compiled(test, Type.TRUTH)
    if not stage.formulas.result(compiled).word:
        failing = _failing(stage, test)
        raise Mistake(f"expected {failing.written}, but {readings(stage, failing)}.", failing)


def _failing(stage: Stage, test: Node) -> Node:
    """The first that is false of those that `and` joins."""
    while test.kind == "group" or test.words == ["and"]:
        test = next(part for part in test.parts if not stage.formulas.word(part, Type.TRUTH))
    return test


def readings(stage: Stage, test: Node) -> str:
    """What the parts of a condition that is false come to."""
    told = dict.fromkeys(_readings(stage, _failing(stage, test)))
    return " and ".join(told) or "it is false"


def _readings(stage: Stage, node: Node) -> Iterator[str]:
    # A part may not stand alone, or may be one that the whole never works out.
    with suppress(Mistake, GameFault):
        compiled = stage.formulas.compiled(node)
        if compiled.type is Type.TRUTH and node.kind in ("binary", "prefix", "group"):
            for part in node.parts:
                yield from _readings(stage, part)
            return
        value = stage.words.value(stage.formulas.result(compiled))
        if value != node.written and not (compiled.is_constant and node.kind != "name"):
            yield f"{node.written} is {value}"


def _listing(stage: Stage, line: Node) -> None:
    subject, *nodes = line.parts
    found = stage.formulas.read(subject)
    if found.type in SPOTS or stage.formulas.compiled(nodes[0]).type in SPOTS:
        found, wanted = (stage.formulas.read(each, Type.PLACE) for each in (subject, nodes[0]))
        if found.type not in SPOTS:
            found = _place_of(stage, found.word)
        is_so = len(nodes) == 1 and found.words[1:] == wanted.words[1:]
    else:
        if found.type is not Type.ACTOR and found.type not in SETS:
            found = stage.formulas.read(subject, Type.SET)
        actors = [word for word in found.words if word]
        nodes = [] if [node.written for node in nodes] == ["none"] else nodes
        matches = [
            _is(stage, *pair) for pair in zip([*actors, *[0] * len(nodes)], nodes, strict=False)
        ]
        is_so = len(actors) == len(nodes) and all(matches)
    if not is_so:
        wanted_words = ", ".join(part.written for part in line.parts[1:])
        message = f"expected {subject.written} to be {wanted_words}, but it is"
        raise Mistake(f"{message} {stage.words.value(found)}.", subject)


def _place_of(stage: Stage, actor: int) -> Found:
    call = running_of(stage.world).machine.call
    return Found(Type.PLACE, (actor, *(call(op, actor) for op in (Op.X, Op.Y, Op.PLACED))))


def _is(stage: Stage, actor: int, node: Node) -> bool:
    found = stage.formulas.read(node)
    if found.type is Type.ARCHETYPE:
        return bool(running_of(stage.world).machine.call(Op.HAS, actor, found.word))
    return actor == stage.formulas.word(node, Type.ACTOR)


def _outcome(stage: Stage, line: Node) -> None:
    wanted, quote = line.words[1], line.part("text")
    reason = next((part for part in line.parts if part is not quote), None)
    if reason and reason.written not in Reason.__members__:
        raise unknown("reason", reason.written, Reason.__members__, reason)
    if not stage.outcome:
        cause = "there was none" if wanted == "fault" else "the line before is no order or step"
        raise Mistake(f"expected {wanted}, but {cause}.", line)
    outcome, words = stage.outcome[1], unquoted(quote.words[0], quote) if quote else ""
    if isinstance(outcome, Outcome):
        found = told(outcome)
        is_so = found.split()[0] == wanted or (wanted == "done" and bool(outcome))
        is_so &= words in outcome.words and (not reason or outcome.refusal == reason.written)
    else:
        found, is_so = f"a fault: {outcome}", wanted == "fault" and words in str(outcome)
    if not is_so:
        raise Mistake(
            f"expected {line.written.partition(' ')[2]}, but it was {found}{'.' * found.isalpha()}",
            line,
        )
    stage.is_expected = True
    if wanted == "fault":
        raise Ended


def _price(stage: Stage, line: Node) -> None:
    amounts, wanted = line.parts[2:], dict[str, Num]()
    for amount in amounts if amounts[0].written != "none" or amounts[1:] else ():
        pool, node = pool_amount(amount, stage.formulas.scope(amount))
        wanted[stage.catalog.pools[pool].name] = number(stage, node)
    found = stage.rules.price(activation(stage, line))
    if any(found.get(pool, 0) != wanted.get(pool, 0) for pool in found | wanted):
        wanted_words, found_words = (
            listed(f"{amount} {pool}" for pool, amount in each.items()) for each in (wanted, found)
        )
        raise Mistake(f"expected a price of {wanted_words}, but it is {found_words}.", line)


def _times(stage: Stage, line: Node) -> None:
    name = definition(stage, line.parts[0], Type.ABILITY, Type.EFFECT, Type.ARCHETYPE, Type.CHOICE)
    wanted = [" ".join(unquoted(part.words[0], part).split()) for part in line.parts[1:]]
    found = []
    for time in stage.rules.times(name):
        ticks = "none" if time.ticks is None else str(time.ticks)
        clock = "" if time.clock == "world" else time.clock
        found.append(" ".join(filter(None, (time.clause, time.effect, ticks, clock))))
    if found != wanted:
        wanted_words, found_words = (listed(f'"{t}"' for t in each) for each in (wanted, found))
        raise Mistake(f"expected the times {wanted_words}, but they are {found_words}.", line)


def _receipt(stage: Stage, line: Node) -> None:
    actor, words = stage.actor(line.parts[0]), unquoted(line.parts[1].words[0], line)
    if stage.previews:
        raise Mistake("a preview keeps no receipts. Expect this outside it.", line)
    if stage.is_shaken:  # a receipt is no state, and does not outlast a restore
        return
    said = (text for sort in reversed(stage.sorts) for text in sort.lines(actor, stage.words.actor))
    found = next(said, None)
    if found is None or words not in found:
        found = f'it says "{found}"' if found else f"no sort has had {stage.words.actor(actor)}"
        raise Mistake(f'expected a receipt with "{words}", but {found}.', line)


LINES: dict[str, Line] = {
    "truth": _truth,
    "listing": _listing,
    "outcome": _outcome,
    "price": _price,
    "times": _times,
    "receipt": _receipt,
    "heard": expect_heard,
    "holding": expect_holding,
}
