"""Running a play's lines in turn, with those that wait and those that hold others."""

from contextlib import suppress

from tickwork.content.plays.reading import OPENINGS
from tickwork.content.rules.syntax import GivingUp, Mistake, Node
from tickwork.content.rules.values import Type
from tickwork.hosts.plays import expecting, orders
from tickwork.hosts.plays.events import pattern_of
from tickwork.hosts.plays.formulas import Found
from tickwork.hosts.plays.stage import LINES_MAX, Line, Stage
from tickwork.hosts.plays.words import told
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.rules.asking import Asking
from tickwork.kernel.systems.rules.planning import planned
from tickwork.kernel.systems.rules.previews import Run
from tickwork.kernel.systems.rules.results import Outcome
from tickwork.messages.errors import GameFault
from tickwork.messages.game import TICKS_PER_SECOND

PATIENCE_TICKS = 60 * TICKS_PER_SECOND


def run_lines(stage: Stage, lines: list[Node]) -> None:
    for line in lines:
        if line.kind != "outcome":
            _settle(stage)
        _count(stage, line)
        stage.expectations += line.kind in expecting.LINES
        if line.kind in orders.LINES and line.kind != "let":
            stage.recent = len(stage.events)
        try:
            _LINES[line.kind](stage, line)
            if line.kind not in expecting.LINES:
                _pass(stage, line)
        except GameFault as fault:
            if line.kind in expecting.LINES:
                raise Mistake(f"this cannot be worked out: {fault}", line) from None
            stage.came_to(line, fault)
        except WorldError as error:
            raise Mistake(str(error), line) from None
        except GivingUp as error:
            raise error.mistake from None
    _settle(stage)


def _count(stage: Stage, line: Node) -> None:
    stage.lines += 1
    if stage.lines > LINES_MAX:
        raise Mistake(f"a play can run {LINES_MAX:,} lines at most. Repeat less.", line)


def _pass(stage: Stage, line: Node) -> None:
    stage.gather()
    if not stage.previews:
        stage.shake()
        stage.hashes.append((line, stage.world.hash()))


def _settle(stage: Stage) -> None:
    """What the last line came to can be expected no longer."""
    last, stage.outcome = stage.outcome, None
    if last and not stage.is_expected:
        line, outcome = last
        if not isinstance(outcome, Outcome):
            raise Mistake(f"the rules stopped here: {outcome}", line)
        if not outcome:
            remedy = "If that is meant, follow it with `expect refused`."
            raise Mistake(f"this was {told(outcome)} {remedy}", line)


def _wait(stage: Stage, line: Node) -> None:
    for _ in range(stage.count(line.parts[0])):
        stage.tick(line)
    stage.recent = len(stage.events)


def _until(stage: Stage, line: Node) -> None:
    node, patience = line.parts[0], [stage.count(extra.parts[0]) for extra in line.extras]
    pattern = pattern_of(stage, node) if node.kind == "pattern" else None
    test = None if pattern else stage.formulas.compiled(node, Type.TRUTH)
    for waited in range((most := patience[0] if patience else PATIENCE_TICKS) + 1):
        if waited:
            stage.tick(line)
        fresh, stage.recent = stage.events[stage.recent :], len(stage.events)
        if (
            stage.formulas.result(test).word
            if test
            else pattern and any(map(pattern.matches, fresh))
        ):
            return
    found = expecting.readings(stage, node) if test else "none came"
    raise Mistake(f"waited {most:,} ticks for {node.written}, but {found}.", node)


def _forget(stage: Stage, line: Node) -> None:
    stage.horizon = stage.recent = len(stage.events)


def _again(stage: Stage, line: Node) -> None:
    for _ in range(stage.count(line.parts[0])):
        _count(stage, line)
        run_lines(stage, line.parts[1].parts)


def _through(stage: Stage, line: Node) -> None:
    members, block = line.parts
    naming = [extra.words[0] for extra in members.extras if extra.words[1:] == ["in"]]
    if not naming:
        raise Mistake("name each one, as in `for each body in Body`.", members)
    orders.check_name(stage, naming[0], line)
    names = stage.formulas.names
    outer = names.get(naming[0])
    for actor in stage.formulas.read(members, Type.SET).words:
        _count(stage, line)
        names[naming[0]] = Found(Type.ACTOR, (actor,))
        run_lines(stage, block.parts)
    names.pop(naming[0], None)
    names.update({naming[0]: outer} if outer else {})


def _preview(stage: Stage, line: Node) -> None:
    order = orders.activation(stage, line, "as") if line.kind == "forecast" else None
    side = next((stage.actor(each.parts[0]) for each in line.extras if each.words == ["as"]), None)
    with stage.preview(line, side), suppress(expecting.Ended):
        if order:
            forecast = stage.rules.forecast(order)
            if forecast.outcome and not forecast.fault:  # so that formulas read how it ends
                ask = Asking(stage.world)
                Run(ask, order, planned(ask, order)).follow(forecast.ticks + 1, 0)
            stage.foresee(forecast.entries)
            stage.came_to(line, GameFault(forecast.fault) if forecast.fault else forecast.outcome)
        run_lines(stage, line.parts[-1].parts)
    stage.outcome = None


_LINES: dict[str, Line] = {
    **orders.LINES,
    **expecting.LINES,
    **dict.fromkeys(OPENINGS, lambda stage, line: None),
    "wait": _wait,
    "until": _until,
    "forget": _forget,
    "again": _again,
    "through": _through,
    "preview": _preview,
    "forecast": _preview,
}
