"""Finding a field's last change. Ticks are made again, so one that was soon undone is found too."""

from collections.abc import Generator

from tickwork.hosts.history.causes import write_of, writes_during
from tickwork.hosts.history.course import Course, Forgotten, Work
from tickwork.hosts.history.fields import Watched, value_of
from tickwork.hosts.history.side import Side
from tickwork.messages.history import Cause, Change, Search


class Searcher:
    def __init__(self, course: Course, side: Side, watched: Watched, start: int) -> None:
        self._course, self._side, self._watched, self.start = course, side, watched, start
        self.found = Search(False, start)

    def work(self) -> Work:
        course, found = self._course, self.found
        try:
            while found.reached > course.first and found.change is None:
                yield
                if course.era_at(found.reached).position == found.reached:
                    found.change = yield from self._over_jump(found.reached)
                    found.reached -= found.change is None
                else:
                    yield from self._back_to_keyframe()
        except Forgotten:  # while it was being searched
            pass
        if found.change:
            found.reached = found.change.position
        found.is_done = True

    def _read_at(self, position: int) -> Generator[None, None, bytes]:
        yield from self._side.seek(position)
        return self._watched.read(self._side.world)

    def _over_jump(self, position: int) -> Generator[None, None, Change | None]:
        new = yield from self._read_at(position)
        old = yield from self._read_at(position - 1)
        if old == new:
            return None
        era = self._course.era_at(position)
        write = write_of(Cause("jump", era.reason), old, new)
        return Change(position, era.tick, value_of(old), value_of(new), [write])

    def _back_to_keyframe(self) -> Work:
        course, side, watched, end = self._course, self._side, self._watched, self.found.reached
        start, changed = course.keyframe_before(end - 1), None
        if not ((around := course.kept_around(end)) and watched.is_untouched(*around)):
            reading = yield from self._read_at(start)
            for position in range(start + 1, end + 1):
                side.step()
                if (new := watched.read(side.world)) != reading:
                    changed, reading = position, new
                yield
        if changed is None:
            self.found.reached = start
            return
        old = yield from self._read_at(changed - 1)
        writes = writes_during(side.step, side.world, watched)
        new = watched.read(side.world)
        self.found.change = Change(changed, side.world.tick, value_of(old), value_of(new), writes)
