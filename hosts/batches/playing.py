"""Playing the worlds of a batch, in whichever process that falls to."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from tickwork.hosts.authoring import loading
from tickwork.hosts.authoring.faults import game_fault
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.batches.parameters import Parameters, Variant
from tickwork.hosts.batches.readings import Reading, Readings
from tickwork.hosts.batches.values import cell, key_in
from tickwork.hosts.levels.given import Given
from tickwork.hosts.playtest.errors import runs_game
from tickwork.hosts.playtest.playtest import Playtest
from tickwork.hosts.recordings.records import Fault
from tickwork.hosts.ticking.session import SCRIPT
from tickwork.kernel.journal import Entry
from tickwork.messages.errors import ContentError
from tickwork.messages.game import GameInfo
from tickwork.services.script.reading import read_store, with_value

Record = str | Path | None


class Script(NamedTuple):
    """What is the same for every world."""

    ticks: int
    until: str | Reading | None
    columns: Mapping[str, str | Reading]
    play: Callable[..., object] | None
    autopilot: bool


class Case(NamedTuple):
    values: Mapping[str, Any]
    level: Given | None = None


class Job(NamedTuple):
    row: int
    seed: int
    case: Case


class Result(NamedTuple):
    row: int
    tick: int | None
    hash: str
    ended: str
    columns: dict[str, Any]
    error: str = ""


class Played(Playtest):
    """One row's world. It counts its events, by name."""

    def __init__(self, variant: Variant, seed: int, autopilot: bool, counts_rules: bool) -> None:
        self._info = variant.info
        super().__init__(variant.game, seed, autopilot=autopilot, states=variant.states)
        self.counts: Counter[str] = Counter()
        self._cursor = None
        if counts_rules:
            from tickwork.kernel.systems.rules.journal import Cursor

            self._cursor = Cursor()

    def _describe(self, game: Game) -> GameInfo:
        return self._info

    @runs_game
    def set_lua(self, values: Mapping[str, Any]) -> None:
        """After the first tick, which is when Lua makes its table and runs its first `init`."""
        self._advance()
        for name, value in values.items():
            store = self.world.stores[SCRIPT]
            table: Any = read_store(store.tables, int)
            *steps, last = name.split(".")
            for step in steps:
                table = table[key_in(table, step, name)]
            key = key_in(table, last, name)
            if isinstance(table[key], dict):
                raise ContentError(f"{name} is a table. Set one of its fields.")
            value = float(value) if (type(table[key]), type(value)) == (float, int) else value
            store.write({table.id: with_value(store.tables[table.id], key, value)})
        heard = self._heard
        self._jump(self.world)
        self._heard = heard

    @runs_game
    def run(self, ticks: int, until: Reading | None) -> str:
        """Returns why it ended."""
        while not (until and until(self)):
            if self.tick >= ticks or self.has_quit:
                return "quit" if self.has_quit else "ticks"
            if not self._why_not_waiting():
                return "waits"
            self._advance()
        return "until"

    @contextmanager
    def recording(self, path: Path) -> Iterator[None]:
        if not self.game.file or self.game.file.name not in self.game.content.hashes:
            raise ContentError("to record a row, give the game as its file or its folder")
        session, fault = self._session, None
        session.chronicle.record(path, full=False)
        try:
            yield
        except Exception as error:
            attempted: Any = session.attempted
            fault = Fault(attempted or [], str(game_fault(error)), attempted is None)
            raise
        finally:
            session.chronicle.close(fault)
        if session.chronicle.failure:
            raise ContentError(session.chronicle.failure)

    def _advance(self) -> Entry:
        entry = super()._advance()
        emitted = [event.name for event in entry.events]
        if self._cursor:
            from tickwork.kernel.systems.rules.handle import Rules

            kinds = [row.kind for row in Rules(self.world).read(self._cursor) if not row.prevented]
            emitted = kinds + [name for name in emitted if name not in kinds]
        self.counts.update(emitted)
        return entry


class Player:
    """Keeps a game, and that game as the last case had it."""

    def __init__(self, load: Callable[[], Game]) -> None:
        self._load, self.parameters = load, Parameters(load())
        self._last: tuple[object, Variant] | None = None

    def results(
        self, script: Script, jobs: Sequence[Job], record: Record = None
    ) -> Iterator[Result]:
        until, columns, counts_rules = self.readings(script)
        for job in jobs:
            played = None
            try:
                played = self.begin(script, job, counts_rules)
                ended = self.finish(played, script, job, until, record)
                state_hash = played.world.hash()
                cells = {name: cell(read(played)) for name, read in columns.items()}
                result = Result(job.row, played.tick, state_hash, ended, cells)
            except (Exception, SystemExit) as error:
                tick = played.tick if played else None
                result = Result(job.row, tick, "", "error", {}, self._told(error))
                # It may have left anything in the game's modules.
                self.parameters, self._last = Parameters(self._load()), None
            yield result

    def readings(self, script: Script) -> tuple[Reading | None, dict[str, Reading], bool]:
        readings = Readings(self.parameters.game)

        def made(wanted: Any) -> Any:
            return readings.of(wanted) if isinstance(wanted, str) else wanted

        columns = {name: made(wanted) for name, wanted in script.columns.items()}
        return made(script.until), columns, readings.counts_rules

    def variant(self, case: Case) -> Variant:
        # By its text, since 1, 1.0 and True are equal.
        key = repr(case.values), case.level
        if not self._last or self._last[0] != key:
            self._last = key, self.parameters.variant(case.values, case.level)
        return self._last[1]

    def begin(self, script: Script, job: Job, counts_rules: bool) -> Played:
        return Played(self.variant(job.case), job.seed, script.autopilot, counts_rules)

    def finish(
        self, played: Played, script: Script, job: Job, until: Reading | None, record: Record
    ) -> str:
        """Returns why it ended."""
        if record:
            with played.recording(Path(record).expanduser()):
                return self.finish(played, script, job, until, None)
        if lua := self.variant(job.case).lua:
            played.set_lua(lua)
        if script.play:
            names = arguments_of(script.play)
            script.play(played, **{n: v for n, v in job.case.values.items() if n in names})
            if not script.ticks:
                return "played"
        return played.run(script.ticks, until)

    def _told(self, error: BaseException) -> str:
        """Without the game's folder, which is another on each worker."""
        folder = self.parameters.game.content.folder
        return str(game_fault(error)).replace(f"{folder}/", "")


def arguments_of(play: Callable[..., object] | None) -> list[str]:
    return [*inspect.signature(play).parameters][1:] if play else []


@lru_cache(maxsize=1)
def _player_of(entry: Path) -> Player:
    return Player(lambda: loading.load(entry, trust=True))


def play_chunk(entry: Path, chunk: tuple[Script, list[Job]]) -> tuple[list[Result], float]:
    """On a worker. Gives the seconds that it took too."""
    results = _player_of(entry).results(*chunk)
    started = perf_counter()
    return [*results], perf_counter() - started
