"""Running a play twice, and saying how it went."""

import re
from contextlib import suppress
from dataclasses import dataclass

from tickwork.content.plays.reading import OPENINGS, Play, located
from tickwork.content.rules.catalog import Catalog
from tickwork.content.rules.syntax import Mistake, Node
from tickwork.hosts.plays.expecting import Ended
from tickwork.hosts.plays.lines import run_lines
from tickwork.hosts.plays.stage import Stage
from tickwork.messages.errors import GameFault

EVENTS_SHOWN = 8
_SEED = re.compile(r"[0-9]{1,18}")


@dataclass(frozen=True, slots=True)
class Result:
    play: Play
    # With its file and line, or nothing if it passed.
    failure: str
    # None if the rules could not begin.
    stage: Stage | None

    def journal(self) -> list[str]:
        return [self.stage.words.row(each) for each in self.stage.events] if self.stage else []

    def receipts(self) -> list[str]:
        stage = self.stage
        return [line for sort in stage.sorts for line in stage.words.sort(sort)] if stage else []


def run_play(catalog: Catalog, play: Play) -> Result:
    stage = None
    try:
        stage = _stage(catalog, play, is_shaken=False)
        _perform(stage, play)
        _compare(stage, _stage(catalog, play, is_shaken=True), play)
    except Mistake as mistake:
        return Result(play, _failure(mistake, play, stage), stage)
    return Result(play, "", stage)


def _stage(catalog: Catalog, play: Play, is_shaken: bool) -> Stage:
    openings = [line for line in play.setup + play.lines if line.kind in OPENINGS]
    seeds = [line.parts[0] for line in openings if line.kind == "seed"]
    for seed in seeds:
        if not _SEED.fullmatch(seed.written):
            raise Mistake("a seed is a whole number of up to 18 digits.", seed)
    starts = all(line.kind != "without" for line in openings)
    try:
        return Stage(catalog, int(seeds[-1].written) if seeds else 0, starts, is_shaken)
    except GameFault as fault:
        raise Mistake(f"the rules stopped as they began: {fault}", play.node) from None


def _perform(stage: Stage, play: Play) -> None:
    with suppress(Ended):
        run_lines(stage, play.setup)
        stage.horizon = stage.recent = len(stage.events)
        stage.expectations = 0
        run_lines(stage, play.lines)
    if not stage.expectations:
        raise Mistake("none of this play's `expect` lines ran, so it cannot fail.", play.node)


def _compare(stage: Stage, twin: Stage, play: Play) -> None:
    """A difference is no mistake of the play's or of the rules'."""

    def parted(how: str, line: Node) -> Mistake:
        cause = "restored from a snapshot after each line, which is a fault in Tickwork"
        return Mistake(f"it passes, but not when it is {cause}: {how}", line)

    try:
        _perform(twin, play)
    except Mistake as mistake:
        raise parted(str(mistake), mistake.node) from None
    for (line, first), (_, second) in zip(stage.hashes, twin.hashes, strict=False):
        if first != second:
            raise parted("the world's hash differs after this one.", line)


def _failure(mistake: Mistake, play: Play, stage: Stage | None) -> str:
    events = stage.events[-EVENTS_SHOWN:] if stage else []
    rows = [stage.words.row(each) for each in events] if stage else []
    heading = f'  in the play "{play.name}"{", whose last events were:" * bool(rows)}'
    return "\n".join([located(mistake), heading, *(f"  {row}" for row in rows)])
