"""One generator's work on a tick when it has some: making frames, and letting enemies come."""

from functools import partial
from math import inf
from typing import Any

from tickwork.content.worldgen.definitions import Frame, FrameObstacle
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.worldgen import events, memory, pcg, starting
from tickwork.kernel.systems.worldgen.components import WorldGen
from tickwork.kernel.systems.worldgen.memory import Memory, Waiting
from tickwork.kernel.systems.worldgen.picking import pool_of
from tickwork.messages.game import TICKS_PER_SECOND

LOOK_AHEAD_PX = 400
# How far beyond the view an enemy comes if its own place has scrolled into sight.
ENTRY_PX = 64
# Past this in one tick, the next frame waits for the next tick.
EVENTS_A_TICK_MAX = 8192
# Past this, the enemies that have waited longest come early.
WAITING_MAX = 4096
_NEVER = 2**63 - 1


class Turn:
    def __init__(self, entity: Entity) -> None:
        self._entity, self._world, self._row = entity, entity.world, entity[WorldGen]
        row, self._library = self._row, starting.library(entity.world)
        if not row.memory:
            starting.settle(self._world, row)
        level = self._library.level(row.level) if row.level else None
        self._listed = level.listed if level else row.playlist
        self._memory = memory.decode(row.memory) if row.memory else self._first_memory()

    def take(self) -> None:
        row, kept = self._row, self._memory
        made_max = self._made() + EVENTS_A_TICK_MAX
        self._release()
        while row.scroll >= self._next_frame_scroll() and self._made() < made_max:
            if frame := self._pick() if row.is_endless else self._next_listed():
                self._make(frame)
            else:
                kept.is_spent = True
        self._release()
        if kept.is_spent and not (kept.waiting or row.ended):
            row.ended = True
            self._emit(events.LevelEnd, row.end, level=row.level)
        unseen = [each.frame_x for each in kept.waiting if each.due_age is None]
        ages = [each.due_age for each in kept.waiting if each.due_age is not None]
        row.wake_scroll = min([self._next_frame_scroll(), *unseen])
        row.wake_age, row.memory = min(ages, default=_NEVER), memory.encode(kept)

    def _first_memory(self) -> Memory:
        row = self._row
        if row.seed < 0:
            high, low = self._world.stream("tw:worldgen").randint(0, 2**31 - 1, size=2).tolist()
            row.seed = high << 31 | low
        self._ramp()
        return Memory(pcg.seeded(row.seed))

    def _made(self) -> int:
        """Events so far, with those that wait."""
        return self._memory.serial + len(self._memory.waiting)

    def _next_frame_scroll(self) -> float:
        return inf if self._memory.is_spent else self._row.end - LOOK_AHEAD_PX

    def _ramp(self) -> None:
        row, ramp = self._row, self._library.config.endless_mode
        risen = row.start_difficulty + row.frames * ramp.difficulty_increase_rate
        row.difficulty = min(risen, ramp.max_difficulty) if row.is_endless else row.start_difficulty

    def _pick(self) -> Frame | None:
        kept, pool = self._memory, pool_of(self._library, self._listed)
        if not pool.frames:
            return None
        bits, kept.random = pcg.draw(kept.random)
        frame = pool.pick(self._row.difficulty, kept.recent, kept.last_tags, bits)
        kept.recent, kept.last_tags = pool.after(kept.recent, frame), frame.tags
        return frame

    def _next_listed(self) -> Frame | None:
        kept, listed = self._memory, self._listed
        while kept.place < len(listed):
            kept.place += 1
            if frame := self._library.frame(listed[kept.place - 1]):
                return frame
        return None

    def _make(self, frame: Frame) -> None:
        row, left, uuid = self._row, self._row.end, frame.uuid
        self._open(frame, left)
        for obstacle in frame.obstacles:
            self._place(obstacle, frame, left)
        for enemy in frame.enemies:
            at = enemy.position
            coming = Waiting(uuid, left, enemy.tag, left + at.x, at.y, enemy.spawn_delay)
            if coming.delay:
                self._memory.waiting.append(coming)
            else:
                self._send(coming, coming.x)
        row.end = left + frame.width
        self._emit(events.FrameEnd, row.end, frame=uuid, number=row.frames)
        row.frames += 1
        self._ramp()

    def _open(self, frame: Frame, left: float) -> None:
        image = partial(self._library.image, frame)
        layers = [
            events.Layer(each.sprite, *image(each.sprite), each.parallax_factor, each.scroll_speed)
            for each in frame.background.layers
        ]
        self._emit(
            events.FrameStart,
            left,
            frame=frame.uuid,
            name=frame.name,
            number=self._row.frames,
            width=frame.width,
            difficulty=frame.difficulty,
            tags=frame.tags,
            background=layers,
        )

    def _place(self, obstacle: FrameObstacle, frame: Frame, left: float) -> None:
        picture = self._library.image(frame, obstacle.sprite)
        self._emit(
            events.Obstacle,
            left + obstacle.position.x,
            frame=frame.uuid,
            y=obstacle.position.y,
            type=obstacle.type,
            sprite=obstacle.sprite,
            image=picture.name,
            image_size=picture.size,
            width=obstacle.size.width,
            height=obstacle.size.height,
            collides=obstacle.collision.enabled,
            damage=obstacle.collision.damage,
            health=obstacle.health,
        )

    def _release(self) -> None:
        """A delay runs from when the frame's left edge comes into view."""
        scroll, age, kept = self._row.scroll, self._row.age, self._memory
        surplus, still = len(kept.waiting) - WAITING_MAX, []
        for index, enemy in enumerate(kept.waiting):
            if enemy.due_age is None and scroll >= enemy.frame_x:
                enemy.due_age = age + round(enemy.delay * TICKS_PER_SECOND)
            if index < surplus or (enemy.due_age is not None and age >= enemy.due_age):
                self._send(enemy, max(enemy.x, scroll + ENTRY_PX))
            else:
                still.append(enemy)
        kept.waiting = still

    def _send(self, enemy: Waiting, x: float) -> None:
        self._emit(events.Enemy, x, frame=enemy.frame, y=enemy.y, tag=enemy.tag, delay=enemy.delay)

    def _emit(self, kind: type[events.Placed], x: float, **fields: Any) -> None:
        serial, screen_x = self._memory.serial, self._row.screen_x(x)
        self._memory.serial += 1
        self._world.emit(
            kind.NAME, generator=self._entity, serial=serial, x=x, screen_x=screen_x, **fields
        )
