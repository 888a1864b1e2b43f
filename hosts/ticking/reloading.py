"""Bringing a running world over to its game's files as they are now."""

import sys
from contextlib import suppress
from pathlib import Path

from tickwork.content.files import Content
from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.loading import admit, load_content
from tickwork.hosts.authoring.modding import tell_problems
from tickwork.hosts.saves.fitting import world_from
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.systems.compute.stored import has_tickets
from tickwork.kernel.systems.levels.sources import carry_given, given_files
from tickwork.messages.errors import ContentError


class Reloader:
    def __init__(self, session: Session, entry: Path) -> None:
        self._session, self._entry = session, entry
        # What the last try read, whether or not it worked.
        self.content = session.simulation.game.content
        self.is_broken = False
        # A game that loaded, but that the running world could not be carried over to.
        self.unfitted: Game | None = None

    def reload(self, forgiving: bool) -> bool:
        """Whether there was anything to do. If `forgiving`, what the game has lost is dropped."""
        was_broken, self.is_broken = self.is_broken, True
        old = self._session.simulation.game
        running = old.content
        # One that only made an earlier release's ticks again gives way, even to the same files.
        was_broken |= not old.stacks_lua and bool(old.lua_scene)
        skipped = self.content.skipped_mods
        self.content = content = Content(self._entry.parent, mods=running.mods)
        content.game_name = old.name
        try:
            admit(content, self._entry.name, self._session.link.plan.settings.trust)
            content.pin_assets()
        except OSError as error:  # as when the folder is being replaced
            raise ContentError(f"{error.filename}: {error.strerror}") from None
        carry_given(given_files(running), content)
        for path in running.hashes:
            with suppress(ContentError):  # it is gone, which matters only if it is asked for
                content.read(path)
        if content.hashes == running.hashes and not was_broken:
            self.is_broken = False
            if content.skipped_mods != skipped:
                tell_problems(content)
            return False
        self.unfitted = None
        self.unfitted = game = load_content(content, self._entry.name)
        save = self._session.simulation.save()
        if game.name != save.head.game:
            raise ContentError(f"{self._entry}: a game cannot change its name as it runs. Press R.")
        states = self._session.outside.states(game)
        world = world_from(save, game, self._entry, _tell_loss if forgiving else None, states)
        if has_tickets(world):
            from tickwork.kernel.systems.compute.landing import cancel_faulted  # only its users pay

            cancel_faulted(self._session.simulation.world, world)
        self.unfitted = None
        self._session.switch(game, world, "reload")
        tell_problems(content)
        self.is_broken = False
        return True

    def restart(self, seed: int) -> None:
        """Begin the game that the world could not be carried over to."""
        game = self.unfitted
        assert game
        with games_code():
            world = game.world(seed, states=self._session.outside.states(game))
        self.unfitted = None
        self._session.switch(game, world, "restart")
        self.is_broken = False


def _tell_loss(what: str) -> None:
    print(f"{what} is no longer in the game, and is dropped from the world", file=sys.stderr)
