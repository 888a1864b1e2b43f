"""From what was asked to a list of worlds. Every mistake that can be found early is found here."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from operator import index
from pathlib import Path
from typing import Any

from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.batches.cases import read_cases
from tickwork.hosts.batches.parameters import LEVEL, is_lua
from tickwork.hosts.batches.playing import Case, Job, Player, Script, arguments_of
from tickwork.hosts.batches.values import ROWS_MAX, cell, literal
from tickwork.hosts.levels import given
from tickwork.kernel.systems.levels.code import Request
from tickwork.kernel.world import SEED_MAX
from tickwork.messages.errors import ContentError

SEED, LABEL = "seed", "case"
Cases = Iterable[Mapping[str, Any]] | str | Path | None


class Plan:
    """Rows go case by case, then through the grid with its last name fastest, then by seed."""

    def __init__(
        self, player: Player, script: Script, seeds: Any, grid: Mapping[str, Any], cases: Cases
    ) -> None:
        self._player, self._script = player, script
        self._own = [LABEL, *arguments_of(script.play)]
        self._accepted: dict[tuple[str, str], Any] = {}
        self._levels: dict[str | None, given.Given | None] = {None: None}
        self.names: list[str] = []
        all_seeds, listed = _seeds(seeds), self._listed(cases)
        axes = self._axes(grid)
        count = math.prod(map(len, axes.values()))
        count *= sum(1 if SEED in case else len(all_seeds) for case in listed)
        if count > ROWS_MAX:
            raise ContentError(f"that is {count:,} worlds, and a batch has {ROWS_MAX:,} at most")
        self.jobs = [
            Job(row, seed, case)
            for row, (seed, case) in enumerate(self._worlds(listed, axes, all_seeds))
        ]
        self._try_out()

    def _worlds(
        self, listed: list[dict[str, Any]], axes: dict[str, list[Any]], seeds: Sequence[int]
    ) -> Iterator[tuple[int, Case]]:
        for fixed, *point in product(listed, *axes.values()):
            values = fixed | dict(zip(axes, point, strict=True))
            own_seeds = [values.pop(SEED)] if SEED in values else seeds
            case = Case(values, self._levels[values.get(LEVEL)])
            yield from ((seed, case) for seed in own_seeds)

    def _listed(self, cases: Cases) -> list[dict[str, Any]]:
        if cases is None:
            return [{}]
        place = f"{cases}: " if isinstance(cases, str | Path) else ""
        listed = []
        for number, case in enumerate(read_cases(cases) if place else cases, 1):  # type: ignore[arg-type]
            try:
                listed.append(self._case(case))
            except ContentError as error:
                raise ContentError(f"{place}case {number}: {error}") from None
        if not listed:
            raise ContentError("there are no cases. Give one or more, or leave `cases` out.")
        return listed

    def _case(self, case: Any) -> dict[str, Any]:
        if not isinstance(case, Mapping):
            raise ContentError(f"it is {case!r}, and not a dict of names and values")
        named = {self._named(name): value for name, value in case.items()}
        if len(named) < len(case):
            raise ContentError("it sets one parameter twice. Keep one.")
        self.names += [name for name in named if name != SEED and name not in self.names]
        return {n: self._accept(n, value) for n, value in named.items() if value is not None}

    def _axes(self, grid: Mapping[str, Any]) -> dict[str, list[Any]]:
        axes = {}
        for written, values in grid.items():
            if (name := self._named(written)) == SEED:
                raise ContentError("give the seeds with --seeds, or as `seeds`")
            if name in self.names:
                raise ContentError(f"{name} is set twice. Keep one.")
            self.names.append(name)
            is_one = isinstance(values, str | Path) or not isinstance(values, Iterable)
            axes[name] = [self._accept(name, each) for each in _few([values] if is_one else values)]
            if not axes[name]:
                raise ContentError(f"{name} has no values. Give one or more.")
        return axes

    def _named(self, name: str) -> str:
        if name in self._own:
            return name
        folded = str(name).strip().lower()
        return folded if folded in (SEED, LABEL) else self._player.parameters.named(str(name))

    def _accept(self, name: str, value: Any) -> Any:
        if name == SEED:
            return _seed(literal(value) if isinstance(value, str) else value)
        if name in self._own:
            return value
        if (key := (name, repr(value))) not in self._accepted:
            self._accepted[key] = accepted = self._player.parameters.accept(name, value)
            if name == LEVEL:
                game = self._player.parameters.game
                self._levels[accepted] = level = given.find(game, accepted)
                given.vet(game, level, Request(level.name, 0, {}))
            elif isinstance(accepted, str):  # as a formula may be wrong, and a number cannot
                self._player.variant(Case({name: accepted}))
        return self._accepted[key]

    def _try_out(self) -> None:
        """Only a world can say what is in Lua's `game`."""
        _, _, counts_rules = self._player.readings(self._script)
        self._player.variant(self.jobs[0].case)
        for name in filter(is_lua, self.names):
            if job := next((job for job in self.jobs if name in job.case.values), None):
                with games_code():
                    played = self._player.begin(self._script, job, counts_rules)
                    played.set_lua(self._player.variant(job.case).lua)

    def shown(self, job: Job) -> dict[str, Any]:
        """A row's parameters. A function, such as a strategy, goes by its name."""
        values = (job.case.values.get(name) for name in self.names)
        cells = (getattr(each, "__name__", None) or _shown(each) for each in values)
        return dict(zip(self.names, cells, strict=True))


def _shown(value: Any) -> Any:
    try:
        return cell(value)
    except TypeError:
        return str(value)


def _few(values: Iterable[Any]) -> list[Any]:
    if len(found := [*islice(values, ROWS_MAX + 1)]) > ROWS_MAX:
        raise ContentError(f"a batch has {ROWS_MAX:,} worlds at most")
    return found


def _seeds(seeds: Any) -> list[int]:
    listed = [*map(_seed, _few(seeds if isinstance(seeds, Iterable) else range(_seed(seeds))))]
    if not listed:
        raise ContentError("there are no seeds. Give a count from 1, or a range.")
    return listed


def _seed(value: Any) -> int:
    if not (hasattr(value, "__index__") and 0 <= index(value) <= SEED_MAX):
        raise ContentError(f"a seed is a whole number from 0 to {SEED_MAX}, not {value!r}")
    return index(value)
