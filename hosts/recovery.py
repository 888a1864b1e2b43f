"""The world that a live run begins with: a new one, a save's, or what a state folder holds."""

import sys
from pathlib import Path
from typing import NamedTuple

from tickwork.content.files import Content
from tickwork.hosts.chronicle import Note
from tickwork.hosts.faults import games_code
from tickwork.hosts.game import Game
from tickwork.hosts.loading import load, load_content
from tickwork.hosts.outside.progress import Progress
from tickwork.hosts.plan import Plan
from tickwork.hosts.quicksaves import read_save, save_path
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.saves.fitting import stacks_lua, world_from
from tickwork.hosts.state_folder import StateFolder
from tickwork.kernel.snapshot import SIMULATION_VERSION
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
    if game:
        game.info()  # which finds its classes, as loading does
    game, progress = game or load(settings.game), Progress(settings)
    states = progress.states(game, loading=bool(settings.load))
    if settings.load:
        path = save_path(game.name, settings.load)
        world = world_from(read_save(path), game, path, states=states)
    else:
        with games_code():
            world = game.world(settings.seed, states=states)
    return Opening(game, world, progress=progress)


def _recovered(plan: Plan, journal: Recording) -> Opening:
    stretch, note = journal.stretches[0], Note.of(journal)
    same_run = note.run == plan.supervisor_route
    ticks = [journal.tick(stretch, position).orders for position in range(stretch.end)]
    if ticks and journal.simulation != SIMULATION_VERSION:
        lost = f"the {len(ticks)} ticks since its checkpoint cannot be made again"
        print(f"{journal.path}: another release wrote it, so {lost}", file=sys.stderr)
        ticks = []
    save = journal.keyframe(stretch, 0)
    game = None if same_run else load(plan.settings.game)
    if game and game.name != save.head.game:
        raise ContentError(
            f"{journal.path.parent}: this is the state of {save.head.game!r}, not of "
            f"{game.name!r}. Name another folder."
        )
    # Ticks are made again with the files that made them.
    if game is None or ticks:
        content = Content(Path(plan.settings.game).parent, journal.files(stretch))
        game = load_content(content, stretch.segment.entry, stacks_lua(save))
    world = world_from(save, game, journal.path)
    if not same_run:
        print(f"resuming {journal.path.parent} at tick {world.tick + len(ticks)}", file=sys.stderr)
    return Opening(game, world, note, ticks, is_outdated=bool(ticks) and not same_run)
