"""The world that a live run begins with: a new one, a save's, or what a state folder holds."""

import sys
from pathlib import Path
from typing import NamedTuple

from tickwork.content.files import Content
from tickwork.content.mods import OWN_MODS
from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.loading import load_content, load_with
from tickwork.hosts.authoring.modding import tell_problems
from tickwork.hosts.monitoring import log
from tickwork.hosts.outside.progress import Progress
from tickwork.hosts.recordings.chronicle import Note
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.recordings.state_folder import StateFolder
from tickwork.hosts.saves.fitting import stacks_lua, world_from
from tickwork.hosts.saves.quicksaves import read_save, save_path
from tickwork.hosts.supervision.plan import Plan, Settings
from tickwork.kernel.snapshot import SIMULATION_VERSION
from tickwork.kernel.systems.levels.sources import carry_given
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError
from tickwork.messages.orders import Order


class Opening(NamedTuple):
    game: Game
    world: World
    # From a state folder: its checkpoint's note, and the sources' orders for each tick since.
    note: Note | None = None
    ticks: list[list[Order]] = []
    # Whether `game` is as the folder kept it, and its files may have changed since.
    is_outdated: bool = False
    # What gave a new or a loaded world the user's profile.
    progress: Progress | None = None


def open_world(plan: Plan, game: Game | None, state: StateFolder | None) -> Opening:
    """`game` is given where no file makes it."""
    settings = plan.settings
    if state and (journal := state.latest()):
        return _recovered(plan, journal)
    game, progress = _game_for(settings, game), Progress(settings)
    tell_problems(game.content)
    if settings.level:
        from tickwork.hosts.levels.given import start_in  # only its users pay

        start_in(game, settings.level, settings.seed)
    states = progress.states(game, loading=bool(settings.load))
    if settings.load:
        path = save_path(game.name, settings.load)
        world = world_from(read_save(path), game, path, states=states)
        log.note("load", f"starting from {path}", path=path, tick=world.tick)
    else:
        with games_code():
            world = game.world(settings.seed, states=states)
    return Opening(game, world, progress=progress)


def _game_for(settings: Settings, game: Game | None) -> Game:
    if game and settings.mods != OWN_MODS and not game.content.choose_mods(settings.mods):
        if settings.game:  # its script read the frames before the flags were known
            game = None
        else:
            print(
                "the game read its frames before `run`, so it takes no more mods", file=sys.stderr
            )
    if game is None:
        return load_with(settings.game, settings.mods, settings.trust)
    game.info()  # which finds its classes, as loading does
    return game


def _recovered(plan: Plan, journal: Recording) -> Opening:
    stretch, note = journal.stretches[0], Note.of(journal)
    same_run = note.run == plan.supervisor_route
    ticks = [journal.tick(stretch, position).orders for position in range(stretch.end)]
    if ticks and journal.simulation != SIMULATION_VERSION:
        lost = f"the {len(ticks)} ticks since its checkpoint cannot be made again"
        print(f"{journal.path}: another release wrote it, so {lost}", file=sys.stderr)
        ticks = []
    save = journal.keyframe(stretch, 0)
    game = None if same_run else _game_for(plan.settings, None)
    if game and game.name != save.head.game:
        raise ContentError(
            f"{journal.path.parent}: this is the state of {save.head.game!r}, not of "
            f"{game.name!r}. Name another folder."
        )
    if game and not ticks:
        tell_problems(game.content)
    if game:
        carry_given(journal.files(stretch), game.content)
    # Ticks are made again with the files that made them.
    if game is None or ticks:
        content = Content(
            Path(plan.settings.game).parent, journal.files(stretch), plan.settings.mods
        )
        game = load_content(content, stretch.segment.entry, stacks_lua(save))
    world = world_from(save, game, journal.path)
    if not same_run:
        folder, tick = journal.path.parent, world.tick + len(ticks)
        log.tell("load", f"resuming {folder} at tick {tick}", path=folder, tick=tick)
    return Opening(game, world, note, ticks, is_outdated=bool(ticks) and not same_run)
