"""The widgets that only show: pools, casts, stats and effects."""

from collections.abc import Callable, Sequence

from tickwork.hosts.authoring import shape_arguments as given
from tickwork.hosts.kit import words
from tickwork.hosts.kit.bar_painting import paint_note
from tickwork.hosts.kit.brush import FOE, FRIEND, SHADOW, Brush, Perch, box_at
from tickwork.hosts.kit.console import Console
from tickwork.hosts.kit.readings import Effect, Readings
from tickwork.hosts.kit.stage import Stage
from tickwork.hosts.menus.layout import Box, Point
from tickwork.hosts.menus.painting import faded
from tickwork.kernel.entity import Entity
from tickwork.messages.drawing import Anchor, ColorLike, pack_color

_EFFECTS_MAX = 12
_PICTURE = Perch(0.0, 0.0)


class Gauges:
    """Each draws nothing for an actor that is None, gone or unseen, and with no `at`, over it."""

    def __init__(self, console: Console, brush: Brush, stage: Stage) -> None:
        self._console, self._brush, self._stage = console, brush, stage
        self.read: Readings = stage.read
        # By id, how high the widgets over each actor are stacked.
        self._stacked: dict[int, float] = {}

    def pool_bar(
        self,
        actor: Entity | None,
        pool: str,
        at: Point | None = None,
        size: Point | None = None,
        anchor: Anchor = "top_left",
        color: ColorLike | None = None,
        label: str | None = None,
    ) -> None:
        """In the picture it has its name and amount, unless `label` is empty."""
        if actor is None or (reading := self.read.pool(actor, pool)) is None:
            return
        label = (pool if at else "") if label is None else label
        tint = self._pool_color(pool, color, self.read.is_foe(actor))
        self._bar(actor, at, size, anchor, reading.share, tint, label, reading.text)

    def pool_bars(
        self,
        mark: str,
        pool: str,
        size: Point | None = None,
        color: ColorLike | None = None,
        foe_color: ColorLike | None = None,
        hide_full: bool = False,
    ) -> None:
        """One over each seen actor that has the mark."""
        foe_color = color if foe_color is None else foe_color
        tints = self._pool_color(pool, color, False), self._pool_color(pool, foe_color, True)
        for actor, share, is_foe in self.read.shares(mark, pool, hide_full, self._stage.in_sight()):
            self._bar(actor, None, size, "top_left", share, tints[is_foe])

    def cast_bar(
        self,
        actor: Entity | None,
        at: Point | None = None,
        size: Point | None = None,
        anchor: Anchor = "top_left",
        color: ColorLike | None = None,
    ) -> None:
        """Draw how far the actor's cast has come. Draws nothing while there is none."""
        if actor is None or (cast := self.read.cast(actor)) is None:
            return
        usual = self._brush.color(cast.ability, usual=0xD99A2BFF)
        tint = usual if color is None else pack_color(color)
        self._bar(actor, at, size, anchor, cast.share, tint, cast.title if at else "", cast.text)

    def cast_bars(
        self, mark: str, size: Point | None = None, color: ColorLike | None = None
    ) -> None:
        """One over each seen actor that has the mark, and is casting."""
        for actor in self.read.casters(mark):
            self.cast_bar(actor, None, size, color=color)

    def stat(
        self,
        actor: Entity | None,
        name: str,
        at: Point | None = None,
        anchor: Anchor = "top_left",
        label: str | None = None,
        color: ColorLike | None = None,
    ) -> None:
        """Draw a stat's name and value, unless the side may not know it."""
        if actor is None or (value := self.read.stat(actor, name)) is None:
            return
        brush = self._brush
        text = f"{name if label is None else label} {words.amount(value)}".strip()
        size = brush.small if at else brush.tiny
        ink = brush.theme.text if color is None else pack_color(color)
        if placed := self._placed(actor, at, (brush.m.width(text, size), size * 1.25), anchor):
            with brush.on(placed[1], self._stage.zoom):
                brush.write(text, placed[0].center, size, ink, "center", shadow=True)

    def effects(
        self,
        actor: Entity | None,
        at: Point | None = None,
        anchor: Anchor = "top_left",
        *,
        only: Callable[[Effect], object] | None = None,
        without: Sequence[str] = (),
    ) -> None:
        """Those that pass `only` and have no mark in `without`. Hovering shows the text of one."""
        effects = [each for each in self.read.effects(actor, without) if not only or only(each)]
        if actor is None or not effects:
            return
        brush, shown = self._brush, effects[:_EFFECTS_MAX]
        is_named = at is not None or actor.id in self._stage.boxes
        side, gap = round(brush.size * (1.7 if is_named else 0.8)), brush.m.gap if is_named else 1
        more = f"+{len(effects) - len(shown)}" if len(effects) > len(shown) else ""
        size = (len(shown) + bool(more)) * (side + gap) - gap, side + brush.tiny * 1.2 * is_named
        if not (placed := self._placed(actor, at, size, anchor)):
            return
        whole, perch = placed
        boxes = [Box(whole.x + n * (side + gap), whole.y, side, side) for n in range(len(shown))]
        with brush.on(perch, self._stage.zoom):
            for effect, box in zip(shown, boxes, strict=True):
                self._chip(effect, box, is_named)
            if more:
                end = whole.right, whole.y + side / 2
                brush.write(more, end, brush.tiny, brush.theme.text, "right", shadow=True)
        if not perch.in_world:
            self._explain(shown, [Box(b.x + perch.x, b.y + perch.y, side, side) for b in boxes])

    def _chip(self, effect: Effect, box: Box, is_named: bool) -> None:
        brush, theme = self._brush, self._brush.theme
        tint, radius = brush.color(effect.effect, effect.tags), brush.radius * 0.6
        brush.fill(box, theme.background, radius)
        left = box.height * effect.share
        brush.fill(Box(box.x, box.bottom - left, box.width, left), faded(tint, 0.6), radius)
        if icon := brush.icon(effect.effect, effect.tags):
            brush.image(icon, box.inset(1, 1))
        elif is_named or effect.stacks == 1:
            letters, size = (2, brush.small) if is_named else (1, box.height * 0.8)
            brush.write(effect.title[:letters], box.center, size, theme.text, "center")
        brush.fill(box, tint, radius, max(brush.size / 20, 0.5))
        if effect.stacks > 1 and is_named:
            corner = box.right - 1, box.y + 1
            brush.circle(*corner, brush.tiny * 0.58, SHADOW | 0xFF)
            brush.write(str(effect.stacks), corner, brush.tiny, theme.accent, "center")
        elif effect.stacks > 1:
            brush.write(str(effect.stacks), box.center, box.height * 0.8, theme.text, "center")
        if is_named and effect.left:
            under = box.center[0], box.bottom
            brush.write(words.short(effect.left), under, brush.tiny, theme.text, "top", shadow=True)

    def _explain(self, effects: list[Effect], boxes: list[Box]) -> None:
        brush, theme = self._brush, self._brush.theme
        self._console.declaring(brush.screen).hints += boxes
        for effect, box in zip(effects, boxes, strict=True):
            if box == self._console.hovered:
                stacks = f"{effect.stacks} stacks" if effect.stacks > 1 else ""
                terms = " · ".join(filter(None, (stacks, effect.left and f"{effect.left} left")))
                lines = [(effect.title, brush.size, theme.accent), (terms, brush.tiny, theme.faint)]
                whole = box._replace(height=box.height + brush.tiny)
                paint_note(brush, [*lines, (effect.text, brush.small, theme.text)], whole)

    def _pool_color(self, pool: str, chosen: ColorLike | None, is_foe: bool) -> int:
        usual = (FOE if is_foe else FRIEND) if pool == self.read.damage_pool else 0
        return self._brush.color(pool, usual=usual) if chosen is None else pack_color(chosen)

    def _bar(
        self,
        actor: Entity,
        at: Point | None,
        size: Point | None,
        anchor: Anchor,
        share: float,
        tint: int,
        label: str = "",
        text: str = "",
    ) -> None:
        brush, unit = self._brush, self._brush.size
        usual = (9 * unit, round(1.15 * unit)) if at or label else (2.2 * unit, max(unit / 3, 3))
        if placed := self._placed(actor, at, given.point(size) if size else usual, anchor):
            box, perch = placed
            with brush.on(perch, self._stage.zoom):
                brush.gauge(box, share, faded(tint, 0.68) if label else tint)
                if label:
                    self._label(box, str(label), text)

    def _label(self, box: Box, label: str, text: str) -> None:
        brush = self._brush
        size, ink = min(brush.small, max(box.height * 0.8, brush.tiny)), brush.theme.text
        inside, middle = box.inset(brush.m.gap * 1.5, 0), box.center[1]
        label = brush.cut(label, max(inside.width - len(text) * size / 2, size), size, 1)
        brush.write(label, (inside.x, middle), size, ink, "left", shadow=True)
        brush.write(text, (inside.right, middle), size, ink, "right", shadow=True)

    def _placed(
        self, actor: Entity, at: Point | None, size: Point, anchor: Anchor
    ) -> tuple[Box, Perch] | None:
        """None for one that is to go over an actor which stands nowhere."""
        if at is not None:
            return box_at(at, size, anchor), _PICTURE
        if (perch := self._stage.perch(actor)) is None:
            return None
        width, height = size
        top = self._stacked.get(actor.id, perch.half[1] + self._brush.m.gap) + height
        self._stacked[actor.id] = top + 1
        return Box(-width / 2, -top, width, height), perch
