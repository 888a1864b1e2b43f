"""`tw.batch`."""

import re
import sys
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tickwork.content.mods import Mods, mod_choice
from tickwork.hosts.authoring import loading
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.batches.planning import Cases, Plan
from tickwork.hosts.batches.playing import Job, Played, Player, Result, Script
from tickwork.hosts.batches.readings import Reading
from tickwork.hosts.batches.spreading import spread
from tickwork.hosts.batches.table import Row, Table
from tickwork.hosts.batches.tally import Tally
from tickwork.hosts.cluster.cluster import open_cluster
from tickwork.hosts.cluster.flags import WORKERS_MAX, Where
from tickwork.hosts.playtest.playtest import count_of
from tickwork.hosts.progress import Progress
from tickwork.hosts.saves.replacing import check_replaceable
from tickwork.hosts.ticking.piloting import has_autopilot
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from distributed import Client

TICKS, TICKS_UNTIL = 3600, 36_000
Columns = Mapping[str, str | Reading] | Iterable[str | Reading] | str
_LABELLED = re.compile(r"\s*(\w+)\s*=(?!=)(.+)", re.DOTALL)


def batch(
    game: Game | str | Path,
    seeds: int | Iterable[int] = 100,
    *,
    grid: Mapping[str, Any] = {},
    cases: Cases = None,
    ticks: int | None = None,
    until: str | Reading | None = None,
    columns: Columns = (),
    play: Callable[..., object] | None = None,
    autopilot: bool | None = None,
    workers: int | None = None,
    client: "Client | None" = None,
    seconds_max: float = 600,
    progress: bool = True,
    mods: Mods = (),
    trust: bool = False,
) -> Table:
    """Play a world for each seed, each of the `cases` and each point of the `grid`.

    `until` and each of the `columns` are a text, such as "Match.score[0] >= 5", or a function of
    the `tw.Playtest`. `play` is given that, and those of the parameters that it names. `workers=0`
    stays in this process. After Ctrl-C, the table has the rows so far.
    """
    planned = Batch(game, mods, trust)
    planned.plan(seeds, grid, cases, ticks, until, columns, play, autopilot)
    return planned.run(Where(workers=workers), client, seconds_max, progress)


class Batch:
    def __init__(self, game: Game | str | Path, mods: Mods, trust: bool) -> None:
        if loading.is_loading():
            raise ContentError(
                'a game\'s file can call tw.batch only under `__name__ == "__main__"`'
            )
        if isinstance(game, Game):
            game.info()
            self._mods, self._trust = game.content.mods, True
            self.player = Player(lambda: game)
        else:
            self._mods, self._trust = mod_choice(mods), trust
            self.player = Player(partial(loading.load_with, game, self._mods, trust))

    def plan(
        self,
        seeds: int | Iterable[int],
        grid: Mapping[str, Any],
        cases: Cases,
        ticks: int | None,
        until: str | Reading | None,
        columns: Columns,
        play: Callable[..., object] | None = None,
        autopilot: bool | None = None,
    ) -> None:
        game = self.player.parameters.game
        if autopilot and not has_autopilot(game):
            raise game.no_autopilot()
        if ticks is None:
            ticks = TICKS_UNTIL if until else 0 if play else TICKS
        is_piloted = has_autopilot(game) and not play if autopilot is None else autopilot
        self._script = Script(count_of(ticks, None), until, _named(columns), play, is_piloted)
        self._plan = Plan(self.player, self._script, seeds, grid, cases)
        asked = ["tick", "hash", "ended", *self._script.columns, "error"]
        self.names = ["row", "seed", *self._plan.names, *asked]
        if twice := next((name for name in self.names if self.names.count(name) > 1), None):
            raise ContentError(f"two columns are named {twice}. Name yours, as in last={twice}")

    def run(
        self, where: Where, client: "Client | None", seconds_max: float, shows_progress: bool
    ) -> Table:
        if where.workers not in (None, *range(WORKERS_MAX + 1)):
            raise ContentError(f"workers must be from 0 to {WORKERS_MAX}, not {where.workers!r}")
        if not seconds_max > 0:
            raise ContentError(f"seconds_max must be above 0, not {seconds_max!r}")
        results, total = [], len(self._plan.jobs)
        tally = Tally(total)
        try:
            with (
                Progress(tally.line) if shows_progress else nullcontext(),
                closing(self._results(where, client, seconds_max)) as coming,
            ):
                for result in coming:
                    results.append(result)
                    tally.count(bool(result.error))
        except KeyboardInterrupt:
            print(f"interrupted after {len(results):,} of {total:,} worlds", file=sys.stderr)
        return self._table(results, total)

    def one_row(self, row: int, record: str | Path | None) -> Table:
        check_replaceable(record and Path(record).expanduser(), "recording")
        return self._table([*self.player.results(self._script, [self._job(row)], record)], 1)

    def repeat(self, row: int, record: str | Path | None) -> Played:
        check_replaceable(record and Path(record).expanduser(), "recording")
        until, _, counts_rules = self.player.readings(self._script)
        played = self.player.begin(self._script, job := self._job(row), counts_rules)
        self.player.finish(played, self._script, job, until, record)
        return played

    def _job(self, row: int) -> Job:
        if row not in range(count := len(self._plan.jobs)):
            raise ContentError(f"there is no row {row!r}. They go from 0 to {count - 1}.")
        return self._plan.jobs[row]

    def _results(
        self, where: Where, client: "Client | None", seconds_max: float
    ) -> Generator[Result, None, None]:
        game, jobs = self.player.parameters.game, self._plan.jobs
        is_loaded = game.file is not None and game.file.name in game.content.hashes
        if where.workers == 0 and (client or where.scheduler):
            raise ContentError("0 workers means this process, so give no scheduler or client")
        if where.workers == 0 or (where == Where() and not (client or is_loaded)):
            yield from self.player.results(self._script, jobs)
            return
        if game.file is None:
            raise ContentError(f"workers load a game from its file, and {game.name} has none")
        with open_cluster(where, client) as cluster:
            cargo = cluster.ship(game.file, self._mods, self._trust)
            yield from spread(cluster, cargo, self._script, jobs, seconds_max)

    def _table(self, results: list[Result], planned: int) -> Table:
        rows = [self._row(result) for result in sorted(results, key=lambda result: result.row)]
        asked = [*self._script.columns]
        return Table(self.names, rows, self._plan.names, asked, planned, self.repeat)

    def _row(self, result: Result) -> Row:
        job = self._plan.jobs[result.row]
        return {
            "row": job.row,
            "seed": job.seed,
            **self._plan.shown(job),
            "tick": result.tick,
            "hash": result.hash,
            "ended": result.ended,
            **{name: result.columns.get(name) for name in self._script.columns},
            "error": result.error,
        }


def _named(columns: Columns) -> dict[str, str | Reading]:
    if isinstance(columns, Mapping):
        return dict(columns)
    named: dict[str, str | Reading] = {}
    for each in [columns] if isinstance(columns, str) else columns:
        name = each.strip() if isinstance(each, str) else each.__name__
        if isinstance(each, str) and (found := _LABELLED.fullmatch(each)):
            name, each = found[1], found[2]
        if name in named:
            raise ContentError(f"two columns are named {name}. Give each a name of its own.")
        named[name] = each
    return named
