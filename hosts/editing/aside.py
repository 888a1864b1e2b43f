"""The run's own world, put aside while a level takes its place."""

from tickwork.hosts.ticking.session import Session
from tickwork.kernel.systems.levels import sources


class Aside:
    def __init__(self, session: Session, paused: bool) -> None:
        self._session, self.paused = session, paused
        self.game, self._world = session.simulation.game, session.simulation.world.snapshot()
        self._levels = self._pinned()

    @property
    def was_played(self) -> bool:
        return self._world.tick > 0

    def _pinned(self) -> dict[str, bytes]:
        content = self.game.content
        return {p: content.read(p) for p in content.hashes if p.startswith(sources.FOLDER)}

    def bring_back(self) -> None:
        """With the levels that it was played with."""
        for path in self._pinned().keys() - self._levels.keys():
            self.game.content.unpin(path)
        for path, data in self._levels.items():
            self.game.content.pin(path, data)
        self._session.restore(self._world, "edit")
        self._session.lockstep.held = True
