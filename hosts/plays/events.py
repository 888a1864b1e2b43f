"""Matching the journal against the events that a play writes."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

from tickwork.content.rules.catalog import Refused, Stop
from tickwork.content.rules.formulas import unquoted
from tickwork.content.rules.readings import NAME_TYPES
from tickwork.content.rules.syntax import NESTING_MAX, Mistake, Node, unknown
from tickwork.content.rules.values import DEFINITIONS, Type
from tickwork.hosts.plays.orders import number
from tickwork.hosts.plays.stage import Stage
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules.results import Entry

Test = Callable[[Entry], bool]
_NEAR_MAX = 4


@dataclass(frozen=True, slots=True)
class Pattern:
    node: Node
    kind: str
    tests: list[Test]

    def matches(self, event: Entry) -> bool:
        return event.kind == self.kind and all(test(event) for test in self.tests)


def pattern_of(stage: Stage, node: Node, depth: int = 0) -> Pattern:
    kind, *rest = node.parts
    if kind.written not in stage.catalog.events[1:]:
        raise unknown("event", kind.written, stage.catalog.events[1:], kind)
    if depth > NESTING_MAX:
        raise Mistake(f"this has over {NESTING_MAX} causes. Write fewer.", node)
    options = node.options("of", "by", "amount", "at", "reason", "tagged", "prevented")
    is_prevented = options.pop("prevented", None) is not None
    tests: list[Test] = [lambda event: event.prevented == is_prevented]
    tests += (_test(stage, word, option) for word, option in options.items())
    for part in rest:
        is_cause = part.kind == "pattern"
        tests.append(_caused(stage, part, depth) if is_cause else _named(stage, kind.written, part))
    return Pattern(node, kind.written, tests)


def tags_of(stage: Stage, option: Node) -> list[str]:
    return [stage.catalog.tags[stage.formulas.word(part, Type.TAG)] for part in option.parts]


def _named(stage: Stage, kind: str, node: Node) -> Test:
    """A name that no such event could have would make `expect no event` always true."""
    known = stage.formulas.scope(node).program.names
    wanted = NAME_TYPES.get(stage.catalog.events.index(kind))
    if not wanted:
        raise Mistake(f"{kind} has no name. Say whose it is with `of`.", node)
    kinds = {Type.EFFECT: (Type.EFFECT, Type.CHOICE), Type.DEFINITION: DEFINITIONS}
    names = [name for name, (type, _) in known.items() if type in kinds.get(wanted, (wanted,))]
    names += stage.catalog.commands[1:] * (wanted is Type.COMMAND)
    if node.written not in names:
        raise unknown(wanted.split()[1], node.written, names, node)
    return lambda event: event.name == node.written


def _test(stage: Stage, word: str, option: Node) -> Test:
    node = option.parts[0]
    if word in ("of", "by"):
        actor = stage.formulas.word(node, Type.ACTOR)
        wanted = Entity(stage.world, actor) if actor else None
        return lambda event: (event.subject if word == "of" else event.source) == wanted
    if word in ("amount", "at"):
        amount = number(stage, node)
        return lambda event: (event.amount if word == "amount" else event.tick) == amount
    if word == "tagged":
        tags = tags_of(stage, option)
        return lambda event: all(map(event.has, tags))
    if node.kind == "text":
        words = unquoted(node.words[0], node)
        return lambda event: words in event.reason
    if node.written not in (reasons := [*Stop.__members__, *Refused.__members__]):
        raise unknown("reason", node.written, reasons, node)
    return lambda event: event.reason == node.written


def _caused(stage: Stage, node: Node, depth: int) -> Test:
    cause = pattern_of(stage, node, depth + 1)
    # By an event's number, so that no chain is walked twice.
    answers: dict[int, bool] = {}

    def test(event: Entry) -> bool:
        walked, earlier = [], _cause_of(stage, event)
        while earlier and earlier.number not in answers and not cause.matches(earlier):
            walked.append(earlier.number)
            earlier = _cause_of(stage, earlier)
        answer = answers.get(earlier.number, True) if earlier else False
        answers.update(dict.fromkeys(walked, answer))
        return answer

    return test


def _cause_of(stage: Stage, event: Entry) -> Entry | None:
    place = bisect_left(stage.events, event.cause, key=lambda each: each.number)
    found = stage.events[place : place + 1]
    return found[0] if found and found[0].number == event.cause < event.number else None


def expect_heard(stage: Stage, line: Node) -> None:
    patterns = [pattern_of(stage, part) for part in line.parts]
    events, times = stage.events[stage.horizon :], tally(stage, line)
    if times is None:
        _expect_in_turn(stage, patterns, events)
    elif len(patterns) > 1:
        raise Mistake("`no` and `times` go with one event. Give each its own line.", line)
    elif len(found := [each for each in events if patterns[0].matches(each)]) != times:
        rows = "".join(f"\n  {stage.words.row(each)}" for each in found[:_NEAR_MAX])
        message = f"expected {patterns[0].node.written} {_times(times)}, but it came"
        raise Mistake(f"{message} {_times(len(found))}.{rows}", line)


def tally(stage: Stage, line: Node) -> int | None:
    """How many the line expects, or None for any but 0."""
    times = next((extra for extra in line.extras if extra.words[0] == "times"), None)
    if times and line.words[1] == "no":
        raise Mistake("`no` means `times 0`. Take one out.", times)
    return stage.count(times.parts[0]) if times else 0 if line.words[1] == "no" else None


def _times(count: int) -> str:
    return {0: "not at all", 1: "once"}.get(count, f"{count} times")


def _expect_in_turn(stage: Stage, patterns: list[Pattern], events: list[Entry]) -> None:
    left, after = iter(events), ""
    for pattern in patterns:
        if not (found := next(filter(pattern.matches, left), None)):
            near = [each for each in events if each.kind == pattern.kind][-_NEAR_MAX:]
            rows = "".join(f"\n  {stage.words.row(each)}" for each in near)
            others = f" The last of its kind:{rows}" if near else ""
            message = f"expected {pattern.node.written}{after}, but none came.{others}"
            raise Mistake(message, pattern.node)
        after = f" after event {found.number}"
